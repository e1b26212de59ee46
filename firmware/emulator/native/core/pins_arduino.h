/* The names of pins: a DevKit's on the ESP32, and a NodeMCU's on the ESP8266. processors.py has the same. */
#pragma once

#ifdef ESP8266
#define GB_ADC_BITS 10
static const uint8_t A0 = 17, SDA = 4, SCL = 5, SS = 15, MOSI = 13, MISO = 12, SCK = 14;
#else
#define GB_ADC_BITS 12
static const uint8_t A0 = 36, A3 = 39, A4 = 32, A5 = 33, A6 = 34, A7 = 35, A10 = 4, A11 = 0, A12 = 2;
static const uint8_t A13 = 15, A14 = 13, A15 = 12, A16 = 14, A17 = 27, A18 = 25, A19 = 26;
static const uint8_t T0 = 4, T1 = 0, T2 = 2, T3 = 15, T4 = 13, T5 = 12, T6 = 14, T7 = 27, T8 = 33, T9 = 32;
static const uint8_t SDA = 21, SCL = 22, SS = 5, MOSI = 23, MISO = 19, SCK = 18;

typedef enum {
  GPIO_NUM_0, GPIO_NUM_1, GPIO_NUM_2, GPIO_NUM_3, GPIO_NUM_4, GPIO_NUM_5, GPIO_NUM_6, GPIO_NUM_7,
  GPIO_NUM_8, GPIO_NUM_9, GPIO_NUM_10, GPIO_NUM_11, GPIO_NUM_12, GPIO_NUM_13, GPIO_NUM_14, GPIO_NUM_15,
  GPIO_NUM_16, GPIO_NUM_17, GPIO_NUM_18, GPIO_NUM_19, GPIO_NUM_20, GPIO_NUM_21, GPIO_NUM_22, GPIO_NUM_23,
  GPIO_NUM_25 = 25, GPIO_NUM_26, GPIO_NUM_27, GPIO_NUM_32 = 32, GPIO_NUM_33, GPIO_NUM_34, GPIO_NUM_35,
  GPIO_NUM_36, GPIO_NUM_37, GPIO_NUM_38, GPIO_NUM_39
} gpio_num_t;
#endif

/* Names that only some boards have, and that the sketch uses without declaring them. */
#ifdef GB_MORE_PINS
static const uint8_t GB_MORE_PINS;
#endif
