/* The chip as a whole: its versions, errors, logging, watchdogs, power and sleep. */
#pragma once
#include <stdint.h>
#include <stdlib.h>

#include "runtime.h"

#ifdef ESP32
#define ESP_IDF_VERSION_VAL(major, minor, patch) ((major) << 16 | (minor) << 8 | (patch))
#define ESP_IDF_VERSION ESP_IDF_VERSION_VAL(5, 1, 4)
#define ESP_IDF_VERSION_MAJOR 5
#define ESP_ARDUINO_VERSION_VAL ESP_IDF_VERSION_VAL
#define ESP_ARDUINO_VERSION ESP_IDF_VERSION_VAL(3, 0, 7)
#define ESP_ARDUINO_VERSION_MAJOR 3
#define CONFIG_IDF_TARGET_ESP32 1
#define CONFIG_BT_ENABLED 1
#define CONFIG_BLUEDROID_ENABLED 1
#define CONFIG_BT_SPP_ENABLED 1
#define F_CPU 240000000L
#else
#define F_CPU 80000000L
#endif

#define IRAM_ATTR
#define DRAM_ATTR
#define ARDUINO_ISR_ATTR
#define ICACHE_RAM_ATTR
#define ICACHE_FLASH_ATTR

typedef int esp_err_t;
enum { ESP_OK, ESP_FAIL = -1, ESP_ERR_INVALID_STATE = 0x103 };
#define ESP_ERROR_CHECK(call) ((call) == ESP_OK ? (void)0 : abort())
static inline const char *esp_err_to_name(esp_err_t error) { return error ? "ESP_FAIL" : "ESP_OK"; }

/* The IDE's default debug level is none. */
#define log_e(...)
#define log_w(...)
#define log_i(...)
#define log_d(...)
#define log_v(...)
#define ESP_LOGE(...)
#define ESP_LOGW(...)
#define ESP_LOGI(...)
#define ESP_LOGD(...)

/* Watchdogs never bite, and the supply never sags. */
typedef struct {
  uint32_t timeout_ms, idle_core_mask;
  int trigger_panic;
} esp_task_wdt_config_t;
static inline esp_err_t gb_done(void) { return ESP_OK; }
#define esp_task_wdt_init(...) gb_done()
#define esp_task_wdt_reconfigure(...) gb_done()
#define esp_task_wdt_deinit() gb_done()
#define esp_task_wdt_add(task) gb_done()
#define esp_task_wdt_delete(task) gb_done()
#define esp_task_wdt_reset() gb_done()
#define disableCore0WDT() gb_done()
#define disableCore1WDT() gb_done()
#define disableLoopWDT() gb_done()
#define WRITE_PERI_REG(name, value) GB_WRITE_##name
#define GB_WRITE_RTC_CNTL_BROWN_OUT_REG gb_done()
#define setCpuFrequencyMhz(megahertz) (gb_done() == ESP_OK)
#define getCpuFrequencyMhz() (F_CPU / 1000000)
#define btStart() (gb_done() == ESP_OK)
#define btStop() (gb_done() == ESP_OK)

static inline uint32_t esp_random(void) { return (uint32_t)random() << 16 ^ random(); }
static inline uint32_t esp_get_free_heap_size(void) { return 250000; }
static inline void esp_restart(void) { gb_restart(300 * GB_MS); }

typedef enum { ESP_SLEEP_WAKEUP_UNDEFINED, ESP_SLEEP_WAKEUP_EXT0 = 2, ESP_SLEEP_WAKEUP_EXT1, ESP_SLEEP_WAKEUP_TIMER } esp_sleep_wakeup_cause_t;
#define esp_sleep_get_wakeup_cause() ESP_SLEEP_WAKEUP_UNDEFINED
#define esp_sleep_enable_timer_wakeup(...) gb_done()
#define esp_sleep_enable_ext0_wakeup(...) gb_done()
#define esp_sleep_enable_ext1_wakeup(...) gb_done()
#define esp_deep_sleep_start() gb_refuse("it calls esp_deep_sleep_start, and native:// does not provide sleep")
#define esp_light_sleep_start() gb_refuse("it calls esp_light_sleep_start, and native:// does not provide sleep")
