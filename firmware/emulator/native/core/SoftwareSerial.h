// A serial port on any two pins, as the ESP8266 core and the EspSoftwareSerial library give.
#pragma once
#include <Arduino.h>

enum { SWSERIAL_8N1 };

class SoftwareSerial : public GbStream {
 public:
  SoftwareSerial(int rx = -1, int tx = -1, bool inverts = false) : GbStream(GB_SOFTSERIAL) {}
  void begin(uint32_t baud, int config = SWSERIAL_8N1, int rx = -1, int tx = -1, bool inverts = false) { rate = baud; }
  bool listen() { return true; }
  bool isListening() { return true; }
  operator bool() const { return true; }
};
