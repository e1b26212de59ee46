// Datagrams to and from the host.
#pragma once
#include "WiFi.h"

class WiFiUDP : public UDP {
 public:
  uint8_t begin(uint16_t port) override { return 1; }
  uint8_t begin(IPAddress, uint16_t port) { return 1; }
  void stop() override {}
  int beginPacket() { return packet.clear(), WiFi.isUp(); }
  int beginPacket(IPAddress, uint16_t port) override { return beginPacket(); }
  int beginPacket(const char *, uint16_t port) override { return beginPacket(); }
  size_t write(uint8_t value) override { return write(&value, 1); }
  size_t write(const uint8_t *data, size_t size) override { return packet.append((const char *)data, size), size; }
  using Print::write;
  int parsePacket() override { return available(); }
  int available() override { return gb_poll(), gb_waiting(GB_UDP); }
  int read() override { return gb_receive(GB_UDP, 1); }
  int read(unsigned char *data, size_t size) override { return readBytes(data, min(size, available())); }
  int read(char *data, size_t size) override { return read((unsigned char *)data, size); }
  int peek() override { return gb_receive(GB_UDP, 0); }
  void flush() override {}
  IPAddress remoteIP() override { return WiFi.gatewayIP(); }
  uint16_t remotePort() override { return 4210; }

  int endPacket() override {
    if (WiFi.isUp()) gb_send_message(GB_UDP, 0, packet.data(), packet.size());
    return packet.clear(), gb_spend(500000), WiFi.isUp();
  }

 private:
  std::string packet;
};
