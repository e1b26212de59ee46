// SPI with nothing on it: displays just run, and whatever must answer is not found.
#pragma once
#include <Arduino.h>

#define SPI_HAS_TRANSACTION
#define SPI_LSBFIRST 0
#define SPI_MSBFIRST 1
#define SPI_MODE0 0
#define SPI_MODE1 1
#define SPI_MODE2 2
#define SPI_MODE3 3
#define SPI_CLOCK_DIV2 2
#define SPI_CLOCK_DIV4 4
#define SPI_CLOCK_DIV8 8
#define FSPI 1
#define HSPI 2
#define VSPI 3

struct SPISettings {
  SPISettings(uint32_t hertz = 1000000, uint8_t order = MSBFIRST, uint8_t mode = SPI_MODE0) : _clock(hertz) {}
  uint32_t _clock;
};

class SPIClass {
 public:
  SPIClass(uint8_t bus = VSPI) {}
  void begin(int sck = -1, int miso = -1, int mosi = -1, int ss = -1) {}
  void end() {}
  void beginTransaction(SPISettings settings) { setFrequency(settings._clock); }
  void endTransaction() {}
  void setFrequency(uint32_t given) { hertz = given ? given : hertz; }
  void setBitOrder(uint8_t) {}
  void setDataMode(uint8_t) {}
  void setClockDivider(uint32_t) {}
  void writeBytes(const uint8_t *data, uint32_t size) { gb_spend(8e9 * size / hertz); }
  void writePixels(const void *data, uint32_t size) { writeBytes(nullptr, size); }
  void writePattern(const uint8_t *data, uint8_t size, uint32_t count) { writeBytes(data, size * count); }
  void write(uint8_t) { writeBytes(nullptr, 1); }
  void write16(uint16_t) { writeBytes(nullptr, 2); }
  void write32(uint32_t) { writeBytes(nullptr, 4); }
  uint8_t transfer(uint8_t value) { return write(value), 0; }
  uint16_t transfer16(uint16_t value) { return write16(value), 0; }
  void transfer(void *data, uint32_t size) { transferBytes(nullptr, (uint8_t *)data, size); }

  void transferBytes(const uint8_t *data, uint8_t *answer, uint32_t size) {
    if (answer) memset(answer, 0, size);
    writeBytes(data, size);
  }

 private:
  uint32_t hertz = 1000000;
};

inline SPIClass SPI;
