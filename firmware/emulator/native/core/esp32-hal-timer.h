/* Clocks, delays and timers. */
#pragma once

static inline int64_t esp_timer_get_time(void) { return gb_poll(), gb_uptime() / 1000; }
/* Where they wrap on the chip, these go on: an unsigned long has 64 bits here. */
static inline unsigned long micros(void) { return esp_timer_get_time(); }
static inline unsigned long millis(void) { return esp_timer_get_time() / 1000; }
static inline void delay(uint32_t ms) { gb_spend(ms ? ms * GB_MS : 1000); }
static inline void delayMicroseconds(uint32_t us) { gb_spend(us * 1000ull); }
static inline void yield(void) { gb_poll(); }
static inline void optimistic_yield(uint32_t us) { gb_poll(); }

typedef struct gb_timer {
  void (*run)(void *), *argument, *task;
  uint64_t due, period; /* a period of 0 rings once */
  double tick;
  uint64_t ticks;
  bool repeats;
} hw_timer_t, *esp_timer_handle_t;

static inline void gb_keep_time(void *own) {
  for (struct gb_timer *timer = (struct gb_timer *)own;;) {
    while (gb_await(timer->due)) {}
    timer->due = timer->period ? timer->due + timer->period : GB_NEVER;
    if (timer->run) timer->run(timer->argument);
    gb_spend(1000);
  }
}

static inline esp_err_t gb_set_timer(struct gb_timer *timer, uint64_t time, bool repeats) {
  timer->due = time == GB_NEVER ? GB_NEVER : gb_uptime() + time, timer->period = repeats ? time : 0;
  if (!timer->task) timer->task = gb_start_task(gb_keep_time, timer);
  return gb_signal(), ESP_OK;
}

typedef enum { ESP_TIMER_TASK } esp_timer_dispatch_t;
typedef struct {
  void (*callback)(void *), *arg;
  esp_timer_dispatch_t dispatch_method;
  const char *name;
  bool skip_unhandled_events;
} esp_timer_create_args_t;

static inline esp_err_t esp_timer_create(const esp_timer_create_args_t *given, esp_timer_handle_t *made) {
  *made = (hw_timer_t *)calloc(1, sizeof **made);
  (*made)->run = given->callback, (*made)->argument = given->arg;
  return ESP_OK;
}

#define esp_timer_start_periodic(timer, us) gb_set_timer(timer, 1000ull * (us), true)
#define esp_timer_start_once(timer, us) gb_set_timer(timer, 1000ull * (us), false)
#define esp_timer_stop(timer) gb_set_timer(timer, GB_NEVER, false)

#ifdef __cplusplus
inline hw_timer_t *timerBegin(uint32_t hertz) { return new hw_timer_t{.tick = 1e9 / hertz}; }
inline hw_timer_t *timerBegin(uint8_t number, uint16_t divider, bool counts_up) { return timerBegin(80000000 / divider); }
inline void timerAttachInterrupt(hw_timer_t *timer, void (*run)(), bool on_edge = true) { timer->run = (void (*)(void *))run; }
inline void timerDetachInterrupt(hw_timer_t *timer) { timer->run = nullptr; }
inline void timerAlarmWrite(hw_timer_t *timer, uint64_t ticks, bool repeats) { timer->ticks = ticks, timer->repeats = repeats; }
inline void timerAlarmEnable(hw_timer_t *timer) { gb_set_timer(timer, timer->ticks * timer->tick, timer->repeats); }
inline void timerAlarmDisable(hw_timer_t *timer) { esp_timer_stop(timer); }
inline void timerStop(hw_timer_t *timer) { esp_timer_stop(timer); }
inline void timerEnd(hw_timer_t *timer) { esp_timer_stop(timer); }
inline void timerStart(hw_timer_t *timer) { if (timer->ticks) timerAlarmEnable(timer); }

inline void timerAlarm(hw_timer_t *timer, uint64_t ticks, bool repeats, uint64_t reloads) {
  timerAlarmWrite(timer, ticks, repeats);
  timerAlarmEnable(timer);
}
#endif
