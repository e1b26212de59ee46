// Bluetooth's serial profile. The host is connected from the moment that it begins.
#pragma once
#include <Arduino.h>

typedef enum { ESP_SPP_CLOSE_EVT = 27, ESP_SPP_DATA_IND_EVT = 30, ESP_SPP_SRV_OPEN_EVT = 34 } esp_spp_cb_event_t;
typedef struct {} esp_spp_cb_param_t;
typedef void (*esp_spp_cb_t)(esp_spp_cb_event_t, esp_spp_cb_param_t *);

class BluetoothSerial : public GbStream {
 public:
  BluetoothSerial() : GbStream(GB_BLUETOOTH) {}
  bool begin(String name = "", bool is_master = false, bool frees_ble = false) { return rate = 1000000, announce(), true; }
  bool begin(unsigned long baud) { return begin(); }
  bool hasClient() { return gb_poll(), rate; }
  bool connected(int timeout_ms = 0) { return hasClient(); }
  template <class... Any> bool connect(Any...) { return hasClient(); }
  bool disconnect() { return true; }  // and the host connects again at once
  template <class... Any> bool setPin(Any...) { return true; }
  void enableSSP() {}
  esp_err_t register_callback(esp_spp_cb_t given) { return callback = given, announce(), ESP_OK; }
  operator bool() const { return true; }

 private:
  esp_spp_cb_t callback = nullptr;

  void announce() {
    esp_spp_cb_param_t nothing;
    if (callback && rate) callback(ESP_SPP_SRV_OPEN_EVT, &nothing);
  }
};
