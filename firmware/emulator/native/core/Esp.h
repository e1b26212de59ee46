// The ESP object.
#pragma once

inline struct EspClass {
  void restart() { esp_restart(); }
  void reset() { esp_restart(); }
  uint32_t getFreeHeap() { return esp_get_free_heap_size(); }
  uint32_t getMinFreeHeap() { return esp_get_free_heap_size(); }
  uint32_t getHeapSize() { return 320000; }
  uint32_t getFlashChipSize() { return 4 << 20; }
  uint32_t getCpuFreqMHz() { return getCpuFrequencyMhz(); }
  uint32_t getCycleCount() { return gb_poll(), gb_uptime() * getCpuFrequencyMhz() / 1000; }
  uint32_t getChipId() { return 1; }
  uint64_t getEfuseMac() { return 0x010000000002; }
  const char *getChipModel() { return "native"; }
  void wdtFeed() {}
  void wdtDisable() {}
  void wdtEnable(uint32_t) {}
} ESP;
