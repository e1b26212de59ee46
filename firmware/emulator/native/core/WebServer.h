// A web server, whose page of readings the host asks for ten times a second. That is the first
// route with a name such as /data, and else the root.
#pragma once
#include "WiFi.h"

typedef enum { HTTP_ANY, HTTP_GET, HTTP_POST, HTTP_PUT, HTTP_DELETE, HTTP_OPTIONS } HTTPMethod;

class WebServer {
 public:
  WebServer(int port = 80) {}
  void begin(int port = 0) { due = 0; }
  void on(const String &path, std::function<void()> handler) { on(path, HTTP_ANY, handler); }
  void send(int status, const String &type = "", const String &body = "") { sendContent(body); }
  void send_P(int status, const char *type, const char *body) { sendContent(body); }
  void sendContent(const String &body) { if (body.length()) gb_send_message(GB_GET, 0, body.c_str(), body.length()); }
  template <class Name> String arg(const Name &) { return ""; }
  bool hasArg(const String &) { return false; }
  int args() { return 0; }
  String uri() { return route; }
  HTTPMethod method() { return HTTP_GET; }
  GB_ACCEPTED(onNotFound) GB_ACCEPTED(sendHeader) GB_ACCEPTED(enableCORS) GB_ACCEPTED(setContentLength)

  void on(const String &path, HTTPMethod method, std::function<void()> handler) {
    bool has_readings = false;
    for (const char *name : {"data", "sensor", "reading", "value", "json", "gesture", "flex", "message"})
      has_readings |= strcasestr(path.c_str(), name) != nullptr;
    if (method <= HTTP_GET && route.length() <= 1 && (has_readings || path == "/")) route = path, page = handler;
  }

  void handleClient() {
    if (WiFi.isUp() && page && gb_uptime() >= due) due = gb_uptime() + 100 * GB_MS, page(), delay(5);
  }

 private:
  String route;
  std::function<void()> page;
  uint64_t due = GB_NEVER;
};
typedef WebServer ESP8266WebServer;
