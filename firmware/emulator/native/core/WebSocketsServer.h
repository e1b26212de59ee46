// In place of the arduinoWebSockets library, whichever end the glove is. The host connects at once.
#pragma once
#include "WiFi.h"

typedef enum { WStype_ERROR, WStype_DISCONNECTED, WStype_CONNECTED, WStype_TEXT, WStype_BIN, WStype_FRAGMENT_TEXT_START, WStype_FRAGMENT_BIN_START, WStype_FRAGMENT, WStype_FRAGMENT_FIN, WStype_PING, WStype_PONG } WStype_t;

class GbWebSocket {
 public:
  template <class... Any> void begin(const Any &...) { is_begun = true; }
  template <class... Any> void beginSSL(const Any &...) { is_begun = true; }
  bool isConnected() { return gb_poll(), is_open; }
  GB_ACCEPTED(setReconnectInterval) GB_ACCEPTED(enableHeartbeat)

  void loop() {
    std::string said;
    if (!is_open && is_begun && WiFi.isUp()) is_open = true, report(WStype_CONNECTED, "/");
    for (gb_poll(); gb_waiting(GB_WS);) said += (char)gb_receive(GB_WS, 1);
    if (!said.empty()) report(WStype_TEXT, said);
  }

 protected:
  std::function<void(WStype_t, uint8_t *, size_t)> handler;
  bool is_begun = false, is_open = false;
  void report(WStype_t type, std::string data) { if (handler) handler(type, (uint8_t *)data.data(), data.size()); }
  bool send(const String &text) { return send(text.c_str()); }
  bool send(const char *text) { return send(text, strlen(text)); }

  bool send(const void *data, size_t size) {
    if (is_open) gb_send_message(GB_WS, 0, data, size);
    return gb_spend(GB_MS), is_open;
  }
};

class WebSocketsClient : public GbWebSocket {
 public:
  void onEvent(std::function<void(WStype_t, uint8_t *, size_t)> given) { handler = given; }
  template <class... Data> bool sendTXT(const Data &...data) { return send(data...); }
  template <class... Data> bool sendBIN(const Data &...data) { return send(data...); }
};

class WebSocketsServer : public GbWebSocket {
 public:
  WebSocketsServer(uint16_t port, const String &origin = "", const String &protocol = "") {}
  template <class... Data> bool broadcastTXT(const Data &...data) { return send(data...); }
  template <class... Data> bool broadcastBIN(const Data &...data) { return send(data...); }
  template <class... Data> bool sendTXT(uint8_t client, const Data &...data) { return send(data...); }
  template <class... Data> bool sendBIN(uint8_t client, const Data &...data) { return send(data...); }
  int connectedClients(bool pings = false) { return isConnected(); }
  IPAddress remoteIP(uint8_t client) { return WiFi.gatewayIP(); }

  void onEvent(std::function<void(uint8_t, WStype_t, uint8_t *, size_t)> given) {
    handler = [given](WStype_t type, uint8_t *data, size_t size) { given(0, type, data, size); };
  }
};
