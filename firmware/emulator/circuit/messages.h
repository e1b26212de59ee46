/* What a running program and child.py say to each other. Both the AVR shim and the native runtime
 * include the headers of this folder, after they have declared `now`. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { RUN = 1, WIRE, RECEIVE, DRIVE, RESET, PEEK, POKE };                    /* orders */
enum { DONE = 16, SENT, PIN, SAMPLED, WRITTEN, TAKEN, MEMORY, CRASHED };      /* reports */
enum { LEVELS = 32, ADDRESS, READ };                                          /* questions */
enum { PINS = 64, MUX_INPUTS = 16, SELECT_PINS = 4, NONE = 255 };

typedef struct { /* `size` bytes follow it */
  uint64_t cycle;
  uint32_t value;
  uint8_t kind, extra;
  uint16_t size;
} record;

typedef struct {
  uint64_t watched; /* pins whose changes are reported */
  double row_cycles, mux_ohms, cycles_per_ohm, soft_bit_cycles;
  uint8_t column_of_pin[PINS], column_of_input[MUX_INPUTS], select_pins[SELECT_PINS];
  uint8_t mux_pin, soft_tx_pin, columns, is_probing;
} wiring;

static wiring wired;
static int from_host, to_host;
static uint8_t outbox[1 << 17], payload[1 << 16];
static size_t outbox_used;

static void open_pipes(void) {
  const char *pipes = getenv("GLOVEBENCH_PIPES");
  if (!pipes || sscanf(pipes, "%d %d", &from_host, &to_host) != 2) exit(2);
}

static void flush_outbox(void) {
  for (size_t done = 0; done < outbox_used;) {
    ssize_t count = write(to_host, outbox + done, outbox_used - done);
    if (count <= 0) _exit(0);
    done += count;
  }
  outbox_used = 0;
}

static void tell_at(uint64_t cycle, int kind, uint32_t value, int extra, const void *data, uint16_t size) {
  record said = {cycle, value, kind, extra, size};
  if (outbox_used + sizeof said + size > sizeof outbox) flush_outbox();
  memcpy(outbox + outbox_used, &said, sizeof said);
  if (size) memcpy(outbox + outbox_used + sizeof said, data, size);
  outbox_used += sizeof said + size;
}

static void tell(int kind, uint32_t value, int extra) { tell_at(now(), kind, value, extra, NULL, 0); }

static void hear(void *answer, size_t size) {
  flush_outbox();
  for (size_t done = 0; done < size;) {
    ssize_t count = read(from_host, (char *)answer + done, size - done);
    if (count <= 0) _exit(0);
    done += count;
  }
}

/* Its bytes are left in `payload`. */
static record hear_order(void) {
  record order;
  hear(&order, sizeof order);
  hear(payload, order.size);
  return order;
}
