// Wi-Fi and TCP. Any network is joined, and any address is the host: nothing leaves this process.
#pragma once
#include <Arduino.h>

typedef enum { WL_IDLE_STATUS, WL_NO_SSID_AVAIL, WL_SCAN_COMPLETED, WL_CONNECTED, WL_CONNECT_FAILED, WL_CONNECTION_LOST, WL_DISCONNECTED, WL_NO_SHIELD = 255 } wl_status_t;
typedef enum { WIFI_OFF, WIFI_STA, WIFI_AP, WIFI_AP_STA } wifi_mode_t, WiFiMode_t;
typedef enum { WIFI_IF_STA, WIFI_IF_AP } wifi_interface_t;
enum { WIFI_MODE_STA = WIFI_STA, WIFI_MODE_AP, WIFI_PS_NONE = 0, WIFI_NONE_SLEEP = 0, WIFI_SECOND_CHAN_NONE = 0 };
typedef enum { WIFI_POWER_19_5dBm = 78, WIFI_POWER_15dBm = 60, WIFI_POWER_11dBm = 44, WIFI_POWER_8_5dBm = 34 } wifi_power_t;
#define esp_wifi_set_ps(...) gb_done()
#define esp_wifi_set_channel(...) gb_done()
#define esp_wifi_set_promiscuous(...) gb_done()
#define GB_ACCEPTED(name) template <class... Any> bool name(const Any &...) { return true; }

inline class WiFiClass {
 public:
  template <class... Any> wl_status_t begin(const Any &...) { return joined = min(joined, gb_uptime() + 500 * GB_MS), status(); }
  template <class... Any> bool softAP(const Any &...) { return is_access_point = true; }
  template <class... Any> bool disconnect(Any...) { return joined = GB_NEVER, true; }
  bool reconnect() { return begin(), true; }
  wl_status_t status() { return gb_poll(), gb_uptime() >= joined ? WL_CONNECTED : WL_DISCONNECTED; }
  uint8_t waitForConnectResult(unsigned long timeout_ms = 0) { return delay(500), status(); }
  bool isConnected() { return status() == WL_CONNECTED; }
  bool isUp() { return isConnected() || is_access_point; }
  IPAddress localIP() { return {192, 168, 4, 2}; }
  IPAddress softAPIP() { return {192, 168, 4, 1}; }
  IPAddress gatewayIP() { return softAPIP(); }
  IPAddress dnsIP(int = 0) { return softAPIP(); }
  IPAddress broadcastIP() { return {192, 168, 4, 255}; }
  IPAddress subnetMask() { return {255, 255, 255, 0}; }
  int hostByName(const char *, IPAddress &found) { return found = softAPIP(), 1; }
  String macAddress() { return "02:00:00:00:00:01"; }
  String softAPmacAddress() { return macAddress(); }
  uint8_t *macAddress(uint8_t *bytes) { return (uint8_t *)memcpy(bytes, "\2\0\0\0\0\1", 6); }
  String SSID(int = 0) { return "glovebench"; }
  int RSSI(int = 0) { return -50; }
  int channel(int = 0) { return 1; }
  int softAPgetStationNum() { return is_access_point; }
  GB_ACCEPTED(mode) GB_ACCEPTED(config) GB_ACCEPTED(softAPConfig) GB_ACCEPTED(setSleep) GB_ACCEPTED(setSleepMode)
  GB_ACCEPTED(setHostname) GB_ACCEPTED(hostname) GB_ACCEPTED(setAutoReconnect) GB_ACCEPTED(persistent)
  GB_ACCEPTED(setTxPower) GB_ACCEPTED(setChannel)

 private:
  uint64_t joined = GB_NEVER;
  bool is_access_point = false;
} WiFi;

struct WiFiMulti {
  GB_ACCEPTED(addAP)
  uint8_t run(uint32_t timeout_ms = 0) { return WiFi.isConnected() ? WL_CONNECTED : (WiFi.begin(), WiFi.waitForConnectResult()); }
};
typedef WiFiMulti ESP8266WiFiMulti;

inline struct MDNSResponder {
  GB_ACCEPTED(begin) GB_ACCEPTED(addService) GB_ACCEPTED(update)
} MDNS;

class WiFiClient : public Client {
 public:
  int connect(IPAddress, uint16_t port) override { return delay(10), is_open = WiFi.isUp(); }
  int connect(const char *, uint16_t port) override { return connect(IPAddress(), port); }
  int connect(const String &, uint16_t port, int32_t timeout_ms = 0) { return connect(IPAddress(), port); }
  size_t write(uint8_t value) override { return write(&value, 1); }
  size_t write(const uint8_t *data, size_t size) override { return is_open ? gb_send(GB_TCP, 2000000, data, size), size : 0; }
  using Print::write;
  int available() override { return gb_poll(), gb_waiting(GB_TCP); }
  int read() override { return gb_poll(), gb_receive(GB_TCP, 1); }
  int read(uint8_t *data, size_t size) override { return readBytes(data, min(size, available())); }
  int peek() override { return gb_receive(GB_TCP, 0); }
  void flush() override {}
  void stop() override { is_open = false; }
  uint8_t connected() override { return gb_poll(), is_open; }
  operator bool() override { return connected(); }
  IPAddress remoteIP() { return WiFi.gatewayIP(); }
  IPAddress localIP() { return WiFi.localIP(); }
  uint16_t remotePort() { return 80; }
  GB_ACCEPTED(setNoDelay) GB_ACCEPTED(setInsecure) GB_ACCEPTED(setCACert)
  bool is_open = false;
};
typedef WiFiClient WiFiClientSecure, NetworkClient;

// The host connects as soon as it can, and again after it is cut off, but asks for nothing.
class WiFiServer {
 public:
  WiFiServer(uint16_t port = 80) {}
  void begin(uint16_t port = 0) { is_begun = true; }
  bool hasClient() { return is_begun && WiFi.isUp() && !is_taken; }
  WiFiClient accept() { return available(); }
  GB_ACCEPTED(setNoDelay)

  WiFiClient available() {
    WiFiClient client;
    is_taken |= client.is_open = is_begun && WiFi.isUp();
    return client;
  }

 private:
  bool is_begun = false, is_taken = false;
};

#include "WiFiUdp.h"
