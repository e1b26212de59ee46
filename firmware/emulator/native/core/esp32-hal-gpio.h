/* Pins, the converter, and the outputs that only have to run: PWM, tones and LED strips. */
#pragma once

#define LOW 0
#define HIGH 1
#define INPUT 0x01
#define OUTPUT 0x03
#define INPUT_PULLUP 0x05
#define INPUT_PULLDOWN 0x09
#define OUTPUT_OPEN_DRAIN 0x13
#define ANALOG 0xC0
#define RISING 1
#define FALLING 2
#define CHANGE 3
#define LSBFIRST 0
#define MSBFIRST 1
#define NOT_AN_INTERRUPT -1
#define digitalPinToInterrupt(pin) (pin)

#include "pins_arduino.h"

/* The level last written to each pin, which it takes on becoming an output. */
__attribute__((weak)) uint8_t gb_latched[256];
__attribute__((weak)) int gb_adc_bits = GB_ADC_BITS;

static inline void pinMode(uint8_t pin, uint8_t mode) {
  int pulled = mode == INPUT_PULLUP ? GB_PULLED_UP : mode == INPUT_PULLDOWN ? GB_PULLED_DOWN : GB_FLOATING;
  gb_set_mode(pin, (mode & OUTPUT) == OUTPUT ? gb_latched[pin] : pulled);
}

static inline void digitalWrite(uint8_t pin, uint8_t level) {
  gb_latched[pin] = level != LOW;
  gb_set_mode(pin, gb_mode(pin) <= GB_HIGH ? gb_latched[pin] : gb_mode(pin));
}

static inline int digitalRead(uint8_t pin) { return gb_poll(), gb_level(pin); }

static inline void shiftOut(uint8_t data_pin, uint8_t clock_pin, uint8_t order, uint8_t value) {
  for (int at = 0; at < 8; at++) {
    digitalWrite(data_pin, value >> (order == LSBFIRST ? at : 7 - at) & 1);
    digitalWrite(clock_pin, HIGH);
    digitalWrite(clock_pin, LOW);
  }
}

static inline void attachInterruptArg(uint8_t pin, void (*run)(void *), void *argument, int mode) {
  gb_on_edges(pin, mode & RISING, mode & FALLING, run, argument);
}

static inline void attachInterrupt(uint8_t pin, void (*run)(void), int mode) {
  attachInterruptArg(pin, (void (*)(void *))run, NULL, mode);
}

static inline void detachInterrupt(uint8_t pin) { gb_on_edges(pin, 0, 0, NULL, NULL); }

/* Libraries that bang bits through the ports' registers write to nothing. */
__attribute__((weak)) volatile uint32_t gb_no_port;
#define digitalPinToPort(pin) 0
#define digitalPinToBitMask(pin) (1UL << ((pin) & 31))
#define portOutputRegister(port) (&gb_no_port)
#define portInputRegister(port) (&gb_no_port)
#define portModeRegister(port) (&gb_no_port)

/* The converter is linear from 0 to 3.3 V, whatever the attenuation. */
typedef enum { ADC_0db, ADC_2_5db, ADC_6db, ADC_11db } adc_attenuation_t;

static inline uint32_t gb_analog(uint8_t pin, int bits) {
#ifdef ESP8266
  pin = A0; /* its only analog pin also answers to 0 */
#endif
  if (gb_mode(pin) != GB_FLOATING) gb_set_mode(pin, GB_FLOATING); /* as the core does */
  return (uint64_t)gb_convert(pin, GB_ADC_BITS) << bits >> GB_ADC_BITS;
}

static inline uint16_t analogRead(uint8_t pin) { return gb_analog(pin, gb_adc_bits); }
static inline uint32_t analogReadMilliVolts(uint8_t pin) { return gb_analog(pin, 12) * 3300 / 4095; }
static inline void analogReadResolution(uint8_t bits) { gb_adc_bits = bits; }
static inline void analogSetWidth(uint8_t bits) { gb_adc_bits = bits; }
static inline void analogSetAttenuation(adc_attenuation_t attenuation) {}
static inline void analogSetPinAttenuation(uint8_t pin, adc_attenuation_t attenuation) {}
static inline bool adcAttachPin(uint8_t pin) { return true; }

/* A pad reads lower when touched. It is wired as an analog input, so a bent finger touches it. */
static inline uint16_t touchRead(uint8_t pin) {
  int counts = 130 - (int)gb_analog(pin, 12) * 180 / 4096;
  return counts < 0 ? 0 : counts;
}

static inline void analogWrite(uint8_t pin, int duty) { gb_spend(2000); }
#define analogWriteResolution(...) gb_done()
#define analogWriteFrequency(...) gb_done()
#define analogWriteFreq(...) gb_done()
#define analogWriteRange(...) gb_done()
#define dacWrite(...) gb_spend(2000)
#define neopixelWrite(...) gb_spend(50000)
#define rgbLedWrite(...) gb_spend(50000)

static inline uint32_t ledcSetup(uint8_t channel, uint32_t hertz, uint8_t bits) { return hertz; }
static inline bool ledcAttach(uint8_t pin, uint32_t hertz, uint8_t bits) { return true; }
static inline bool ledcAttachChannel(uint8_t pin, uint32_t hertz, uint8_t bits, uint8_t channel) { return true; }
static inline bool ledcDetach(uint8_t pin) { return true; }
static inline void ledcAttachPin(uint8_t pin, uint8_t channel) {}
static inline void ledcDetachPin(uint8_t pin) {}
static inline bool ledcWrite(uint8_t channel, uint32_t duty) { return gb_spend(2000), true; }
static inline uint32_t ledcWriteTone(uint8_t channel, uint32_t hertz) { return gb_spend(2000), hertz; }
static inline void noTone(uint8_t pin) {}

typedef struct {
  uint32_t duration0 : 15, level0 : 1, duration1 : 15, level1 : 1;
} rmt_data_t;
#define rmtInit(...) true
#define rmtDeinit(pin) gb_done()
#define rmtWrite(pin, data, count, timeout) gb_spend(1250ull * (count))

#ifdef __cplusplus
inline void tone(uint8_t pin, unsigned hertz, unsigned long ms = 0) {}

inline unsigned long pulseIn(uint8_t pin, uint8_t level, unsigned long timeout_us = 1000000) {
  uint64_t end = gb_uptime() + 1000ull * timeout_us, start = 0;
  for (int phase = 0; phase < 3; phase++) {
    start = gb_uptime();
    while ((digitalRead(pin) == level) == (phase != 1))
      if (gb_uptime() > end) return 0;
  }
  return (gb_uptime() - start) / 1000;
}
#endif
