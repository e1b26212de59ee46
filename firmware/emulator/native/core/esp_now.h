// ESP-NOW, with the host as every peer. Nothing comes back.
#pragma once
#include "WiFi.h"

enum { ESP_NOW_ETH_ALEN = 6, ESP_NOW_MAX_DATA_LEN = 250, ESP_ERR_ESPNOW_EXIST = 0x306b };
enum { ESP_NOW_ROLE_IDLE, ESP_NOW_ROLE_CONTROLLER, ESP_NOW_ROLE_SLAVE, ESP_NOW_ROLE_COMBO };
typedef enum { ESP_NOW_SEND_SUCCESS, ESP_NOW_SEND_FAIL } esp_now_send_status_t;

typedef struct {
  uint8_t peer_addr[6], lmk[16], channel;
  wifi_interface_t ifidx;
  bool encrypt;
} esp_now_peer_info_t;

typedef struct esp_now_recv_info {
  uint8_t *src_addr, *des_addr;
} esp_now_recv_info_t, esp_now_send_info_t, wifi_tx_info_t;

typedef void (*esp_now_send_cb_t)(const uint8_t *, esp_now_send_status_t);
typedef void (*esp_now_recv_cb_t)(const esp_now_recv_info_t *, const uint8_t *, int);
inline std::function<void(uint8_t *)> gb_on_sent;

#define esp_now_init() gb_done()
#define esp_now_add_peer(...) gb_done()
#define esp_now_set_self_role(role) gb_done()
#define esp_now_register_recv_cb(callback) gb_done()
#define esp_now_is_peer_exist(address) true

// The cores differ on whether the callback is given an address, or a structure that holds one.
template <class Peer, class Status> esp_err_t esp_now_register_send_cb(void (*callback)(Peer *, Status)) {
  gb_on_sent = [callback](uint8_t *address) {
    wifi_tx_info_t both = {address, address};
    callback(sizeof(Peer) == 1 ? (Peer *)address : (Peer *)&both, (Status)0);
  };
  return ESP_OK;
}

inline esp_err_t esp_now_send(const uint8_t *address, const uint8_t *data, size_t size) {
  if (size > ESP_NOW_MAX_DATA_LEN) return ESP_FAIL;
  uint8_t nobody[6] = {};
  gb_send_message(GB_ESPNOW, 0, data, size), gb_spend(GB_MS);
  if (gb_on_sent) gb_on_sent(address ? (uint8_t *)address : nobody);
  return ESP_OK;
}
