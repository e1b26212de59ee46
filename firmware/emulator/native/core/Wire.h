// I2C. Both of the chip's buses reach the same parts.
#pragma once
#include <Arduino.h>

#define I2C_BUFFER_LENGTH 128
#ifdef ESP8266
#define BUFFER_LENGTH 128
#endif

class TwoWire : public Stream {
 public:
  TwoWire(uint8_t number = 0) {}
  bool begin(int sda = -1, int scl = -1, uint32_t given = 0) { return setClock(given ? given : hertz); }
  bool end() { return true; }
  bool setPins(int sda, int scl) { return true; }
  bool setClock(uint32_t given) { return hertz = given ? given : 100000, true; }
  uint32_t getClock() { return hertz; }
  void setTimeOut(uint16_t ms) {}
  void setClockStretchLimit(uint32_t us) {}
  size_t setBufferSize(size_t size) { return limit = min(size, sizeof sent); }
  void beginTransmission(int given) { address = given, sent_count = 0; }
  uint8_t endTransmission(bool stops = true) { return gb_i2c_write(address, hertz, sent, std::exchange(sent_count, 0)); }
  size_t write(uint8_t value) override { return sent_count < limit ? sent[sent_count++] = value, 1 : 0; }
  size_t write(int value) { return write((uint8_t)value); }
  size_t write(unsigned value) { return write((uint8_t)value); }
  size_t write(long value) { return write((uint8_t)value); }
  size_t write(unsigned long value) { return write((uint8_t)value); }
  using Print::write;
  int available() override { return count == taken ? gb_poll(), 0 : count - taken; }
  int peek() override { return taken < count ? received[taken] : -1; }
  int read() override { return taken < count ? received[taken++] : -1; }

  size_t requestFrom(int from, size_t size, int stops = true) {
    return taken = 0, count = gb_i2c_read(from, hertz, received, min(size, limit));
  }

 private:
  uint32_t hertz = 100000;
  uint8_t address = 0, sent[2048], received[2048];
  size_t limit = I2C_BUFFER_LENGTH, sent_count = 0, count = 0, taken = 0;
};

inline TwoWire Wire, Wire1;
