/* A stand-in for the ESP32 and ESP8266 Arduino cores, with what glove sketches use of them.
 * Where versions 2 and 3 of the ESP32 core differ, both forms are accepted. */
#ifndef Arduino_h
#define Arduino_h

#include <assert.h>
#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "binary.h"
#include "pgmspace.h"
#include "runtime.h"
#include "stdlib_noniso.h"
#include "esp_system.h"
#include "freertos/FreeRTOS.h"
#include "esp32-hal-gpio.h"
#include "esp32-hal-timer.h"

typedef bool boolean;
typedef uint8_t byte;
typedef unsigned int word;

#define PI 3.1415926535897932384626433832795
#define HALF_PI (PI / 2)
#define TWO_PI (PI * 2)
#define DEG_TO_RAD (PI / 180)
#define RAD_TO_DEG (180 / PI)
#define EULER 2.718281828459045235360287471352
#define _min(a, b) ((a) < (b) ? (a) : (b))
#define _max(a, b) ((a) > (b) ? (a) : (b))
#define constrain(x, low, high) ((x) < (low) ? (low) : (x) > (high) ? (high) : (x))
#define radians(angle) ((angle) * DEG_TO_RAD)
#define degrees(angle) ((angle) * RAD_TO_DEG)
#define sq(x) ((x) * (x))
#define lowByte(w) ((uint8_t)(w))
#define highByte(w) ((uint8_t)((w) >> 8))
#define bit(n) (1UL << (n))
#define _BV(n) (1UL << (n))
#define bitRead(value, n) ((value) >> (n) & 1)
#define bitSet(value, n) ((value) |= 1UL << (n))
#define bitClear(value, n) ((value) &= ~(1UL << (n)))
#define bitWrite(value, n, is_set) ((is_set) ? bitSet(value, n) : bitClear(value, n))
#define interrupts() gb_hold_tasks(-1000)
#define noInterrupts() gb_hold_tasks(1)
#define sei() interrupts()
#define cli() noInterrupts()

/* In 32 bits, as on the chip, which also answers an empty range with -1. */
static inline long map(long x, long in_low, long in_high, long out_low, long out_high) {
  if (in_high == in_low) return -1;
  return (int32_t)((x - in_low) * (out_high - out_low)) / (int32_t)(in_high - in_low) + out_low;
}

#ifdef __cplusplus
#include <algorithm>
#include <cmath>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "WCharacter.h"
#include "WString.h"
#include "Stream.h"
#include "IPAddress.h"
#include "Client.h"
#include "Server.h"
#include "Udp.h"
#include "HardwareSerial.h"
#include "Esp.h"

using std::abs;
using std::isfinite;
using std::isinf;
using std::isnan;
using std::max;
using std::min;
using std::round;

// Types that are one and the same on the chip, such as uint32_t and unsigned long, differ here.
#define GB_MIXED(A, B) std::enable_if_t<!std::is_same_v<A, B>, std::common_type_t<A, B>>
template <class A, class B> GB_MIXED(A, B) min(A a, B b) { return b < a ? b : a; }
template <class A, class B> GB_MIXED(A, B) max(A a, B b) { return a < b ? b : a; }

inline long random(long high) { return high > 0 ? esp_random() % high : 0; }
inline long random(long low, long high) { return low + random(high - low); }
inline void randomSeed(unsigned long seed) { srandom(seed); }
inline uint16_t makeWord(uint16_t whole) { return whole; }
inline uint16_t makeWord(uint8_t high, uint8_t low) { return high << 8 | low; }
#define word(...) makeWord(__VA_ARGS__)

void setup();
void loop();
#endif
#endif
