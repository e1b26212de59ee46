/* What runtime.c gives to the stand-in for the ESP32 core. Times are virtual nanoseconds. */
#pragma once
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* As in outputs.py. */
enum { GB_SERIAL, GB_SERIAL1, GB_SERIAL2, GB_SOFTSERIAL, GB_BLUETOOTH, GB_TCP };
enum { GB_BLE = 6, GB_UDP, GB_POST, GB_WS, GB_ESPNOW, GB_GET, GB_OUTPUTS };
enum { GB_LOW, GB_HIGH, GB_FLOATING, GB_PULLED_UP, GB_PULLED_DOWN };
enum { GB_STORE_BYTES = 1 << 16 };
#define GB_NEVER UINT64_MAX
#define GB_MS 1000000ull

uint64_t gb_uptime(void);
void gb_spend(uint64_t time);
void gb_poll(void); /* a look at a clock or an input, which takes longer the more often it is repeated */
int gb_await(uint64_t uptime); /* until `gb_signal`; false once that time has come */
void gb_signal(void);
void gb_hold_tasks(int change);
void *gb_start_task(void (*run)(void *), void *argument);
void *gb_this_task(void);
void gb_pause_task(void *task, int is_paused);
uint32_t *gb_task_notes(void *task);
void gb_restart(uint64_t after) __attribute__((noreturn));
void gb_refuse(const char *what) __attribute__((noreturn));
uint8_t *gb_store(void); /* outlasts a restart */

void gb_set_mode(int pin, int mode);
int gb_mode(int pin);
int gb_level(int pin);
uint32_t gb_convert(int pin, int bits);
void gb_on_edges(int pin, int rising, int falling, void (*run)(void *), void *argument);

void gb_send(int output, uint32_t baud, const uint8_t *data, size_t size);
void gb_drain(int output);
void gb_send_message(int output, int channel, const void *data, size_t size);
int gb_waiting(int output);
int gb_receive(int output, int takes); /* -1 if nothing waits */

int gb_i2c_write(int address, uint32_t hertz, const uint8_t *data, size_t size); /* as endTransmission */
size_t gb_i2c_read(int address, uint32_t hertz, uint8_t *data, size_t size);

#ifdef __cplusplus
}
#endif
