// Bytes that outlast a restart once committed. Fresh ones read 0xFF, so they are stored inverted.
#pragma once
#include <Arduino.h>

#define GB_STORED(Name, Type)                                                   \
  Type read##Name(int at) { Type value{}; return get(at, value); }              \
  size_t write##Name(int at, Type value) { return put(at, value), sizeof value; }

inline class EEPROMClass {
 public:
  bool begin(size_t size) {
    bytes.resize(min(size, 4096));
    for (size_t at = 0; at < bytes.size(); at++) bytes[at] = ~gb_store()[at];
    return size <= 4096;
  }

  bool commit() {
    for (size_t at = 0; at < bytes.size(); at++) gb_store()[at] = ~bytes[at];
    return gb_spend(5 * GB_MS), !bytes.empty();
  }

  void end() { commit(), bytes.clear(); }
  size_t length() { return bytes.size(); }
  uint8_t read(int at) { return readByte(at); }
  void write(int at, uint8_t value) { put(at, value); }
  template <class T> T &get(int at, T &value) { return fits(at, sizeof value) && memcpy(&value, &bytes[at], sizeof value), value; }
  template <class T> const T &put(int at, const T &value) { return fits(at, sizeof value) && memcpy(&bytes[at], &value, sizeof value), value; }
  GB_STORED(Byte, uint8_t)
  GB_STORED(Bool, bool)
  GB_STORED(Short, int16_t)
  GB_STORED(UShort, uint16_t)
  GB_STORED(Int, int32_t)
  GB_STORED(UInt, uint32_t)
  GB_STORED(Float, float)

 private:
  std::vector<uint8_t> bytes;
  bool fits(int at, size_t size) { return at >= 0 && at + size <= bytes.size(); }
} EEPROM;
