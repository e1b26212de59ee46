// Callbacks after a time, or at a rate.
#pragma once
#include <Arduino.h>

class Ticker {
 public:
  template <class... Call> void attach(float seconds, Call... call) { set(seconds * 1e9, true, call...); }
  template <class... Call> void attach_ms(uint64_t ms, Call... call) { set(ms * GB_MS, true, call...); }
  template <class... Call> void once(float seconds, Call... call) { set(seconds * 1e9, false, call...); }
  template <class... Call> void once_ms(uint64_t ms, Call... call) { set(ms * GB_MS, false, call...); }
  void detach() { if (active()) esp_timer_stop(timer); }
  bool active() { return timer->task && timer->due != GB_NEVER; }
  ~Ticker() { detach(); }

 private:
  hw_timer_t *timer = new hw_timer_t{};
  std::function<void()> callback;

  template <class... Call> void set(uint64_t time, bool repeats, Call... call) {
    callback = std::bind(call...);
    timer->run = [](void *own) { ((Ticker *)own)->callback(); }, timer->argument = this;
    gb_set_timer(timer, time, repeats);
  }
};
