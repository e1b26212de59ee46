// Requests to the host, which answers each with 200 and no body after 30 ms.
#pragma once
#include "WiFi.h"

enum { HTTP_CODE_OK = 200, HTTP_CODE_CREATED, HTTP_CODE_MOVED_PERMANENTLY = 301, HTTP_CODE_FOUND, HTTPC_ERROR_CONNECTION_REFUSED = -1 };
enum { HTTPC_STRICT_FOLLOW_REDIRECTS = 1, HTTPC_FORCE_FOLLOW_REDIRECTS };

class HTTPClient {
 public:
  bool begin(const String &given, const char *certificate = nullptr) { return url = given, is_form = false, true; }
  bool begin(const String &host, uint16_t port, const String &path = "/") { return begin(path); }
  template <class... Rest> bool begin(WiFiClient &, const Rest &...rest) { return begin(rest...); }
  void addHeader(const String &name, const String &value) { is_form |= value.indexOf("x-www-form-urlencoded") >= 0; }
  int POST(const String &body) { return POST((const uint8_t *)body.c_str(), body.length()); }
  int PUT(const String &body) { return POST(body); }
  int PATCH(const String &body) { return POST(body); }
  String getString() { return ""; }
  int getSize() { return 0; }
  bool connected() { return WiFi.isUp(); }
  static String errorToString(int error) { return "connection refused"; }
  GB_ACCEPTED(end) GB_ACCEPTED(setTimeout) GB_ACCEPTED(setConnectTimeout) GB_ACCEPTED(setReuse)
  GB_ACCEPTED(setFollowRedirects) GB_ACCEPTED(setAuthorization) GB_ACCEPTED(setUserAgent)

  // Its query is heard as a form.
  int GET() { return is_form = true, POST(url.indexOf('?') < 0 ? "" : url.substring(url.indexOf('?') + 1)); }

  int POST(const uint8_t *body, size_t size) {
    if (!WiFi.isUp()) return delay(1), HTTPC_ERROR_CONNECTION_REFUSED;
    if (size) gb_send_message(GB_POST, is_form, body, size);
    return delay(30), HTTP_CODE_OK;
  }

 private:
  String url;
  bool is_form = false;
};
