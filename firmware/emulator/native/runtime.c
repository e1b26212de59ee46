/* Runs a sketch that was built for this computer in virtual time, within the circuit that board.py
 * describes. Each task runs as if it had a core to itself, and the one that is furthest behind goes
 * next, so a run is the same every time. */
#define _GNU_SOURCE
#include <execinfo.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <ucontext.h>

#include "core/runtime.h"

static struct { /* in a file, since a restart runs the program anew */
  uint64_t now, until, boot;
  uint8_t is_started, driven[64], wired[256], store[GB_STORE_BYTES];
} *kept;

static uint64_t now(void) { return kept->now; }

#include "../circuit/messages.h"
#include "../circuit/serial.h"
#include "../circuit/pins.h"
#include "../circuit/i2c.h"

enum { FIRST_POLL = 250, LONGEST_POLL = 128000, STACK_BYTES = 1 << 20, UART_FIFO = 128 };
enum { BLOCKS_A_SLICE = 4096, BLOCK_TIME = 25, STUCK_SLICES = 1024 };
enum { SIGNALLED, REFUSED };

typedef struct task {
  ucontext_t context;
  uint64_t wake;
  int is_waiting, is_paused;
  uint32_t notes;
  void (*run)(void *), *argument;
  struct task *next; /* in a ring */
} task;

static task first_task = {.next = &first_task}, *current = &first_task;
static uint64_t horizon, poll_time = FIRST_POLL; /* until the horizon, nothing else can happen */
static int holds, is_in_interrupt, blocks, slices;
static volatile unsigned progress;
static char **own_arguments;
static struct {
  int rising, falling;
  void (*run)(void *), *argument;
} edges[PINS];
static struct {
  uint8_t bytes[1 << 16];
  uint16_t first, end;
} inboxes[GB_OUTPUTS];

/* Orders. */

static void drive(int pin, int level) {
  int before = gb_level(pin);
  kept->driven[pin] = level;
  int after = gb_level(pin);
  if (after != before && (after ? edges[pin].rising : edges[pin].falling)) {
    is_in_interrupt = 1;
    edges[pin].run(edges[pin].argument);
    is_in_interrupt = 0;
  }
}

static void obey_until_run(void) {
  for (;;) {
    record order = hear_order();
    progress++;
    if (order.kind == RUN) {
      kept->until = order.cycle;
      return;
    } else if (order.kind == WIRE) {
      rewire(memcpy(kept->wired, payload, sizeof wired));
      memset(always_answers, 0, sizeof always_answers);
    } else if (order.kind == RECEIVE) {
      __typeof__(*inboxes) *inbox = inboxes + order.extra;
      for (int at = 0; at < order.size; at++) inbox->bytes[inbox->end++] = payload[at];
      gb_signal();
    } else if (order.kind == DRIVE) {
      drive(order.extra, order.value);
    } else if (order.kind == RESET) {
      gb_restart(order.cycle > now() ? order.cycle - now() : 0);
    }
  }
}

static void await_more_time(void) {
  if (kept->now < kept->until) kept->now = kept->until;
  finish_run();
  kept->until = GB_NEVER; /* no run is under way */
  obey_until_run();
}

/* Time and tasks. */

static uint64_t wake_of(task *each) { return each->is_paused && !holds ? GB_NEVER : each->wake; }

static void schedule(void) {
  for (;;) {
    task *next = holds ? current : current->next;
    horizon = kept->until;
    for (task *each = next->next; !holds && each != current->next; each = each->next) {
      task *later = wake_of(each) < wake_of(next) ? next : each;
      if (wake_of(later) < horizon) horizon = wake_of(later);
      if (later == next) next = each;
    }
    if (wake_of(next) >= kept->until) {
      await_more_time();
      continue;
    }
    if (next->wake > now()) kept->now = next->wake;
    task *last = current;
    if ((current = next) != last) swapcontext(&last->context, &next->context);
    return;
  }
}

static void pass(uint64_t time) {
  blocks = 0, progress++;
  if (is_in_interrupt || now() + time < horizon) {
    kept->now += time;
  } else {
    current->wake = now() + time;
    schedule();
  }
}

uint64_t gb_uptime(void) { return now() - kept->boot; }

void gb_spend(uint64_t time) {
  poll_time = FIRST_POLL, slices = 0;
  pass(time);
}

void gb_poll(void) {
  uint64_t time = poll_time;
  if (poll_time < LONGEST_POLL) poll_time += poll_time / 4;
  slices = 0;
  pass(time);
}

/* The compiler calls this in each block of the sketch, so that even `while (1);` takes time. */
void __sanitizer_cov_trace_pc(void) {
  if (++blocks < BLOCKS_A_SLICE) return;
  pass((uint64_t)BLOCKS_A_SLICE * BLOCK_TIME * (++slices > STUCK_SLICES ? 100 : 1));
}

/* The compiler leaves that call out of an empty loop, so a task that makes no progress while the
 * process works is in one, and will never leave it. */
static void on_cpu_tick(int number) {
  static unsigned seen, still_ticks;
  still_ticks = progress == seen ? still_ticks + 1 : 0, seen = progress;
  if (still_ticks == 3) still_ticks = 0, current->wake = GB_NEVER, schedule();
}

int gb_await(uint64_t uptime) {
  if (is_in_interrupt || gb_uptime() >= uptime) return 0;
  current->wake = uptime == GB_NEVER ? GB_NEVER : kept->boot + uptime, current->is_waiting = 1;
  schedule();
  current->is_waiting = 0;
  return 1;
}

void gb_signal(void) {
  task *each = current;
  do {
    if (each->is_waiting) each->wake = now(), horizon = 0;
  } while ((each = each->next) != current);
}

void gb_hold_tasks(int change) { holds = holds + change < 0 ? 0 : holds + change, horizon = 0; }

static void enter_task(void) {
  current->run(current->argument);
  gb_refuse("a task returned, which aborts an ESP32: end it with vTaskDelete(NULL)");
}

void *gb_start_task(void (*run)(void *), void *argument) {
  task *made = calloc(1, sizeof *made);
  getcontext(&made->context);
  made->context.uc_stack.ss_sp = mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  made->context.uc_stack.ss_size = STACK_BYTES;
  mprotect(made->context.uc_stack.ss_sp, 1 << 16, PROT_NONE);
  makecontext(&made->context, enter_task, 0);
  made->run = run, made->argument = argument, made->wake = now(), made->next = current->next;
  horizon = 0;
  return current->next = made;
}

void *gb_this_task(void) { return current; }
uint32_t *gb_task_notes(void *which) { return &((task *)which)->notes; }

void gb_pause_task(void *which, int is_paused) {
  ((task *)which)->is_paused = is_paused, horizon = 0;
  pass(0);
}

void gb_restart(uint64_t after) {
  for (int output = 0; output < STREAMS; output++) close_packet(output, 0);
  flush_outbox();
  kept->boot = after == GB_NEVER ? GB_NEVER : now() + after;
  setitimer(ITIMER_VIRTUAL, &(struct itimerval){}, NULL);
  execv(own_arguments[0], own_arguments);
  _exit(1);
}

uint8_t *gb_store(void) { return kept->store; }

/* Pins. */

void gb_set_mode(int pin, int mode) {
  if (pin < PINS) set_mode(pin, mode);
  gb_spend(150);
}

int gb_mode(int pin) { return pin < PINS ? modes[pin] : FLOATING; }

int gb_level(int pin) {
  if (gb_mode(pin) <= OUT_HIGH) return modes[pin];
  return pin < PINS && (kept->driven[pin] == FLOATING ? modes[pin] == PULLED_UP : kept->driven[pin]);
}

uint32_t gb_convert(int pin, int bits) {
  if (pin >= PINS) return 0;
  gb_spend(20000);
  uint32_t code = convert(pin, now(), bits);
  gb_spend(40000);
  return code;
}

void gb_on_edges(int pin, int rising, int falling, void (*run)(void *), void *argument) {
  if (pin < PINS) edges[pin] = (__typeof__(*edges)){rising, falling, run, argument};
}

/* Links. */

static void await_line(int output, uint64_t backlog) {
  uint64_t free = lines[output].free_cycle;
  gb_spend(free > now() + backlog ? free - now() - backlog : 500);
}

void gb_send(int output, uint32_t baud, const uint8_t *data, size_t size) {
  uint32_t byte_time = 10e9 / baud;
  for (size_t at = 0; at < size; at++) send_byte(output, now(), byte_time, data[at]);
  await_line(output, (uint64_t)UART_FIFO * byte_time);
}

void gb_drain(int output) { await_line(output, 0); }

void gb_send_message(int output, int channel, const void *data, size_t size) {
  tell_at(now(), SENT, channel, output, data, size < UINT16_MAX ? size : UINT16_MAX);
}

int gb_waiting(int output) { return (uint16_t)(inboxes[output].end - inboxes[output].first); }

int gb_receive(int output, int takes) {
  if (!gb_waiting(output)) return -1;
  inboxes[output].first += takes;
  return inboxes[output].bytes[(uint16_t)(inboxes[output].first - takes)];
}

static void clock_out(int answer, uint32_t hertz, size_t size) {
  gb_spend(answer == HUNG ? 50 * GB_MS : 50000 + 9e9 * (1 + (answer == ACK) * size) / hertz);
}

int gb_i2c_write(int address, uint32_t hertz, const uint8_t *data, size_t size) {
  int answer = i2c_address(address &= 127);
  if (answer == ACK) i2c_written(address, data, size);
  clock_out(answer, hertz, size);
  return answer == ACK ? 0 : answer == NACK ? 2 : 5;
}

size_t gb_i2c_read(int address, uint32_t hertz, uint8_t *data, size_t size) {
  int answer = i2c_address(address &= 127);
  if (answer == ACK && size) i2c_peek(address, 0, data, size), i2c_taken(address, size);
  clock_out(answer, hertz, size);
  return answer == ACK ? size : 0;
}

/* Starting and dying. */

static void __attribute__((noreturn)) die(int how, int number, const char *why) {
  static uint64_t places[40];
  void *frames[40];
  int count = backtrace(frames, 40);
  for (int at = 0; at < count; at++) places[at] = (uintptr_t)frames[at] - 1;
  if (why) tell_at(now(), MEMORY, 0, 0, why, strlen(why));
  tell_at(now(), CRASHED, number, how, places, count * sizeof *places);
  flush_outbox();
  _exit(0);
}

static void on_signal(int number) { die(SIGNALLED, number, NULL); }
void gb_refuse(const char *what) { die(REFUSED, 0, what); }

static ssize_t to_console(void *unused, const char *data, size_t size) {
  gb_send(SERIAL0, lines[SERIAL0].byte_cycles ? 10e9 / lines[SERIAL0].byte_cycles : 115200, (const uint8_t *)data, size);
  return size;
}

/* Before the sketch's own constructors, which may already use pins. */
__attribute__((constructor(101))) static void power_up(int count, char **arguments) {
  static char signal_stack[1 << 17];
  own_arguments = arguments;
  open_pipes();
  if (count != 2 || ftruncate(atoi(arguments[1]), sizeof *kept)) exit(2);
  kept = mmap(NULL, sizeof *kept, PROT_READ | PROT_WRITE, MAP_SHARED, atoi(arguments[1]), 0);
  sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, NULL);
  int fatal[] = {SIGSEGV, SIGFPE, SIGILL, SIGBUS, SIGABRT, SIGTRAP};
  for (size_t at = 0; at < sizeof fatal / sizeof *fatal; at++)
    sigaction(fatal[at], &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_ONSTACK}, NULL);
  sigaction(SIGVTALRM, &(struct sigaction){.sa_handler = on_cpu_tick, .sa_flags = SA_NODEFER | SA_RESTART}, NULL);
  setitimer(ITIMER_VIRTUAL, &(struct itimerval){{0, 50000}, {0, 50000}}, NULL);
  stdout = fopencookie(NULL, "w", (cookie_io_functions_t){.write = to_console}); /* as on the chip */
  setvbuf(stdout, NULL, _IOLBF, 128);
  float_all_pins();
  rewire(kept->wired);
  if (!kept->is_started) memset(kept->driven, FLOATING, sizeof kept->driven), kept->until = GB_NEVER;
  kept->is_started = 1;
  if (kept->until == GB_NEVER) obey_until_run();
  current->wake = kept->boot;
  schedule();
}
