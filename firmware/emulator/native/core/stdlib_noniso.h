/* Conversions that the chip's C library has, and this computer's lacks. */
#pragma once
#include <stdio.h>
#include <string.h>

static inline char *ultoa(unsigned long value, char *text, int base) {
  int count = 1;
  for (unsigned long rest = value / base; rest; rest /= base) count++;
  for (text[count] = 0; count--; value /= base) text[count] = "0123456789abcdefghijklmnopqrstuvwxyz"[value % base];
  return text;
}

static inline char *ltoa(long value, char *text, int base) {
  if (value >= 0 || base != 10) return ultoa(value < 0 ? (unsigned)value : value, text, base);
  *text = '-';
  return ultoa(-(unsigned long)value, text + 1, base) - 1;
}

static inline char *utoa(unsigned value, char *text, int base) { return ultoa(value, text, base); }
static inline char *itoa(int value, char *text, int base) { return ltoa(value, text, base); }

static inline char *dtostrf(double value, int width, unsigned decimals, char *text) {
  /* String's own buffers hold no more digits than this. */
  sprintf(text, value > -1e15 && value < 1e15 ? "%*.*f" : "%*.*g", width, decimals, value);
  return text;
}

static inline size_t gb_strlcpy(char *to, const char *from, size_t size) { return snprintf(to, size, "%s", from); }
#define strlcpy gb_strlcpy
