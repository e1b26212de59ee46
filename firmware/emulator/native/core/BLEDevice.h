// The BLE server classes. The host connects soon after advertising starts, subscribes to
// everything, and writes to the first characteristic that allows it.
#pragma once
#include <Arduino.h>

// A value is a std::string in version 2 of the core, and a String in version 3.
struct GbValue : String {
  GbValue(const std::string &bytes) : String(bytes.data(), bytes.size()) {}
  operator std::string() const { return std::string(c_str(), length()); }
  size_t size() const { return length(); }
  bool empty() const { return !length(); }
  const char *data() const { return c_str(); }
};

struct GbText : std::string {
  GbText(const char *text) : std::string(text) {}
  GbText(const std::string &text) : std::string(text) {}
  GbText(const String &text) : std::string(text.c_str(), text.length()) {}
  GbText(const GbValue &text) : GbText((const String &)text) {}
};

struct BLEUUID {
  BLEUUID(const char *text = "") : text(text) {}
  BLEUUID(const std::string &text) : text(text) {}
  BLEUUID(const String &text) : text(text.c_str()) {}
  BLEUUID(uint16_t number) : text(String(number, HEX).c_str()) {}
  GbValue toString() const { return text; }
  bool equals(const BLEUUID &other) const { return !strcasecmp(text.c_str(), other.text.c_str()); }
  std::string text;
};

struct BLEAddress {
  GbValue toString() const { return std::string("02:00:00:00:00:01"); }
};

typedef uint8_t esp_bd_addr_t[6];
typedef struct {
  struct { uint16_t conn_id; esp_bd_addr_t remote_bda; } connect, disconnect;
  struct { uint16_t conn_id, mtu; } mtu;
} esp_ble_gatts_cb_param_t;
enum { ESP_GATT_PERM_READ = 1, ESP_GATT_PERM_WRITE = 16 };
typedef enum { ESP_PWR_LVL_N12, ESP_PWR_LVL_N9, ESP_PWR_LVL_N6, ESP_PWR_LVL_N3, ESP_PWR_LVL_N0, ESP_PWR_LVL_P3, ESP_PWR_LVL_P6, ESP_PWR_LVL_P9 } esp_power_level_t;
typedef enum { ESP_BLE_PWR_TYPE_ADV = 9, ESP_BLE_PWR_TYPE_SCAN, ESP_BLE_PWR_TYPE_DEFAULT } esp_ble_power_type_t;
#define esp_ble_tx_power_set(...) gb_done()
#define GB_IGNORED(name) template <class... Any> void name(const Any &...) {}

struct BLEDescriptor {
  BLEDescriptor(BLEUUID uuid, uint16_t longest = 100) {}
  GB_IGNORED(setValue) GB_IGNORED(setAccessPermissions)
};

struct BLE2902 : BLEDescriptor {
  BLE2902() : BLEDescriptor("2902") {}
  bool getNotifications() { return true; }
  GB_IGNORED(setNotifications) GB_IGNORED(setIndications)
};

struct BLE2901 : BLEDescriptor {
  BLE2901() : BLEDescriptor("2901") {}
  GB_IGNORED(setDescription)
};

class BLECharacteristic;
class BLEServer;

struct BLECharacteristicCallbacks {
  virtual ~BLECharacteristicCallbacks() {}
  virtual void onRead(BLECharacteristic *) {}
  virtual void onNotify(BLECharacteristic *) {}
  virtual void onWrite(BLECharacteristic *) {}
  virtual void onWrite(BLECharacteristic *own, esp_ble_gatts_cb_param_t *) { onWrite(own); }
};

struct BLEServerCallbacks {
  virtual ~BLEServerCallbacks() {}
  virtual void onConnect(BLEServer *) {}
  virtual void onConnect(BLEServer *, esp_ble_gatts_cb_param_t *) {}
  virtual void onDisconnect(BLEServer *) {}
  virtual void onDisconnect(BLEServer *, esp_ble_gatts_cb_param_t *) {}
  virtual void onMtuChanged(BLEServer *, esp_ble_gatts_cb_param_t *) {}
};

inline struct {
  std::vector<BLECharacteristic *> characteristics;
  BLEServer *server;
  void *host;
  bool is_connected;
} gb_ble;

class BLECharacteristic {
 public:
  static const uint32_t PROPERTY_READ = 1, PROPERTY_WRITE = 2, PROPERTY_NOTIFY = 4;
  static const uint32_t PROPERTY_BROADCAST = 8, PROPERTY_INDICATE = 16, PROPERTY_WRITE_NR = 32;
  BLECharacteristic(BLEUUID uuid, uint32_t properties = 0) : uuid(uuid), properties(properties) {}
  void setCallbacks(BLECharacteristicCallbacks *given) { callbacks = given; }
  void setValue(const void *data, size_t size) { value.assign((const char *)data, size); }
  void setValue(GbText text) { value = text; }
  void setValue(uint16_t number) { setValue(&number, 2); }
  void setValue(uint32_t number) { setValue(&number, 4); }
  void setValue(int number) { setValue(&number, 4); }
  void setValue(float number) { setValue(&number, 4); }
  void setValue(double number) { setValue(&number, 8); }
  GbValue getValue() { return value; }
  uint8_t *getData() { return (uint8_t *)value.data(); }
  size_t getLength() { return value.size(); }
  BLEUUID getUUID() { return uuid; }
  void indicate() { notify(); }
  GB_IGNORED(addDescriptor) GB_IGNORED(setAccessPermissions) GB_IGNORED(setNotifyProperty)
  GB_IGNORED(setReadProperty) GB_IGNORED(setIndicateProperty)

  void notify(bool needs_no_answer = true) {
    if (callbacks) callbacks->onNotify(this);
    auto &all = gb_ble.characteristics;
    int number = std::find(all.begin(), all.end(), this) - all.begin() + 1;
    if (gb_ble.is_connected) gb_send_message(GB_BLE, number, value.data(), min(value.size(), 512));
    gb_spend(GB_MS);
  }

  BLEUUID uuid;
  uint32_t properties;
  std::string value;
  BLECharacteristicCallbacks *callbacks = nullptr;
};

struct BLEService {
  BLEUUID uuid;
  BLEUUID getUUID() { return uuid; }
  void addCharacteristic(BLECharacteristic *given) { gb_ble.characteristics.push_back(given); }
  GB_IGNORED(start) GB_IGNORED(stop)

  BLECharacteristic *createCharacteristic(BLEUUID own, uint32_t properties) {
    return addCharacteristic(new BLECharacteristic(own, properties)), gb_ble.characteristics.back();
  }
};

struct BLEAdvertisementData {
  GB_IGNORED(setName) GB_IGNORED(setShortName) GB_IGNORED(setFlags) GB_IGNORED(setCompleteServices)
  GB_IGNORED(setManufacturerData) GB_IGNORED(setAppearance)
};

inline struct BLEAdvertising {
  inline bool start();
  GB_IGNORED(stop) GB_IGNORED(addServiceUUID) GB_IGNORED(setScanResponse) GB_IGNORED(setMinPreferred)
  GB_IGNORED(setMaxPreferred) GB_IGNORED(setMinInterval) GB_IGNORED(setMaxInterval) GB_IGNORED(setAppearance)
  GB_IGNORED(setAdvertisementData) GB_IGNORED(setScanResponseData) GB_IGNORED(setName)
} gb_advertising;

class BLEServer {
 public:
  BLEServerCallbacks *callbacks = nullptr;
  void setCallbacks(BLEServerCallbacks *given) { callbacks = given; }
  BLEService *createService(BLEUUID uuid, uint32_t handles = 15, uint8_t instance = 0) { return new BLEService{uuid}; }
  BLEAdvertising *getAdvertising() { return &gb_advertising; }
  void startAdvertising() { gb_advertising.start(); }
  uint32_t getConnectedCount() { return gb_poll(), gb_ble.is_connected; }
  uint16_t getConnId() { return 0; }
  uint16_t getPeerMTU(uint16_t connection) { return 517; }
  GB_IGNORED(updateConnParams) GB_IGNORED(updatePeerMTU) GB_IGNORED(disconnect)
};

struct BLEDevice {
  static bool init(GbText name = "") { return gb_spend(300 * GB_MS), true; }
  static void deinit(bool frees = false) { gb_ble.is_connected = false; }
  static BLEServer *createServer() { return gb_ble.server = new BLEServer; }
  static BLEAdvertising *getAdvertising() { return &gb_advertising; }
  static void startAdvertising() { gb_advertising.start(); }
  static void stopAdvertising() {}
  static esp_err_t setMTU(uint16_t) { return ESP_OK; }
  static uint16_t getMTU() { return 517; }
  static BLEAddress getAddress() { return {}; }
  static void setPower(esp_power_level_t, esp_ble_power_type_t = ESP_BLE_PWR_TYPE_DEFAULT) {}
};

inline void gb_be_central(void *) {
  esp_ble_gatts_cb_param_t details = {};
  gb_spend(100 * GB_MS);
  gb_ble.is_connected = true;
  if (BLEServerCallbacks *callbacks = gb_ble.server ? gb_ble.server->callbacks : nullptr)
    callbacks->onConnect(gb_ble.server), callbacks->onConnect(gb_ble.server, &details);
  for (;;) {
    std::string written;
    while (!gb_waiting(GB_BLE)) gb_await(GB_NEVER);
    while (gb_waiting(GB_BLE)) written += (char)gb_receive(GB_BLE, 1);
    for (BLECharacteristic *each : gb_ble.characteristics)
      if (each->properties & (each->PROPERTY_WRITE | each->PROPERTY_WRITE_NR)) {
        each->value = written;
        if (each->callbacks) each->callbacks->onWrite(each, &details);
        break;
      }
  }
}

bool BLEAdvertising::start() { return gb_ble.host = gb_ble.host ? gb_ble.host : gb_start_task(gb_be_central, nullptr); }
