// Serial ports, and the base of every other stream to the host.
#pragma once
#include <Arduino.h>

class GbStream : public Stream {
 public:
  explicit GbStream(int output) : output(output) {}
  int available() override { return gb_poll(), rate ? gb_waiting(output) : 0; }
  int peek() override { return gb_receive(output, 0); }
  int read() override { return gb_poll(), gb_receive(output, 1); }
  int availableForWrite() override { return 128; }
  void flush() override { gb_drain(output); }
  size_t write(uint8_t value) override { return write(&value, 1); }
  size_t write(int value) { return write((uint8_t)value); }
  size_t write(unsigned value) { return write((uint8_t)value); }
  size_t write(long value) { return write((uint8_t)value); }
  size_t write(unsigned long value) { return write((uint8_t)value); }
  using Print::write;
  void end() { rate = 0; }

  size_t write(const uint8_t *data, size_t size) override {
    if (!rate) return gb_poll(), 0;
    return gb_send(output, rate, data, size), size;
  }

  size_t read(uint8_t *data, size_t size) {
    size_t count = 0;
    while (count < size && gb_waiting(output)) data[count++] = read();
    return count;
  }

 protected:
  int output;
  uint32_t rate = 0;  // in baud, once begun
};

enum { SERIAL_8N1 = 0x800001c };

class HardwareSerial : public GbStream {
 public:
  HardwareSerial(int number) : GbStream(number) {}
  void begin(unsigned long baud, uint32_t config = SERIAL_8N1, int rx = -1, int tx = -1, bool inverts = false) { rate = baud; }
  void updateBaudRate(unsigned long baud) { rate = baud; }
  uint32_t baudRate() { return rate; }
  void setDebugOutput(bool) {}
  size_t setRxBufferSize(size_t size) { return size; }
  size_t setTxBufferSize(size_t size) { return size; }
  void setTxTimeoutMs(uint32_t) {}
  operator bool() const { return true; }
};

inline HardwareSerial Serial(0), Serial1(1), Serial2(2);
#define Serial0 Serial
