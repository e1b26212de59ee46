/* What the program does with its pins, and the voltages on them. The sensors come as a table with
 * a row for each millisecond, since asking for every conversion would cost more than all the rest. */
#include <math.h>

enum { OUT_LOW, OUT_HIGH, FLOATING, PULLED_UP, PULLED_DOWN }; /* as in chips/pins.py */
enum { TABLE_ROWS = 500, PROBED_SAMPLES = 2000 };
static const float PULL_OHMS = 35e3; /* the ATmega328P's lie between 20 and 50 kOhm */

typedef struct {
  float level, ohms; /* a share of the supply, behind a resistance */
} source;

static uint8_t modes[PINS];
static uint64_t sampled_pins, high_pins;
static source table[TABLE_ROWS * (PINS + MUX_INPUTS)];
static int64_t table_block = -1;
static struct {
  uint64_t since;
  float level;
  int input;
} mux;

static source source_at(int column, uint64_t cycle) {
  if (column == NONE) return (source){0, 0}; /* grounded */
  int64_t row = llround(cycle / wired.row_cycles);
  if (row / TABLE_ROWS != table_block) {
    tell(LEVELS, table_block = row / TABLE_ROWS, 0);
    hear(table, sizeof *table * TABLE_ROWS * wired.columns);
  }
  return table[row % TABLE_ROWS * wired.columns + column];
}

static float loaded(source from, int pin) {
  if (modes[pin] == FLOATING) return from.level;
  if (modes[pin] <= OUT_HIGH) return modes[pin];
  return (from.level * PULL_OHMS + (modes[pin] == PULLED_UP) * from.ohms) / (PULL_OHMS + from.ohms);
}

/* The MUX's common pin charges towards the selected input. */
static float mux_level(uint64_t cycle) {
  source from = source_at(wired.column_of_input[mux.input], cycle);
  float goal = loaded(from, wired.mux_pin);
  double waited = cycle > mux.since ? cycle - mux.since : 0;
  return goal + (mux.level - goal) * exp(-waited / ((from.ohms + wired.mux_ohms) * wired.cycles_per_ohm));
}

static uint32_t convert(int pin, uint64_t cycle, int bits) {
  static int probed;
  if (!(sampled_pins >> pin & 1) || (wired.is_probing && probed++ < PROBED_SAMPLES))
    tell_at(now(), SAMPLED, 0, pin, &high_pins, sizeof high_pins);
  sampled_pins |= 1ull << pin;
  float level = pin == wired.mux_pin ? mux_level(cycle) : loaded(source_at(wired.column_of_pin[pin], cycle), pin);
  float code = level * (1 << bits);
  return code < 0 ? 0 : code >= 1 << bits ? (1u << bits) - 1 : (uint32_t)code;
}

static void set_mode(int pin, int mode) {
  if (modes[pin] == mode) return;
  modes[pin] = mode;
  int is_high = mode == OUT_HIGH || mode == PULLED_UP;
  high_pins = (high_pins & ~(1ull << pin)) | (uint64_t)is_high << pin;
  if (wired.watched >> pin & 1) tell(PIN, mode, pin);
  if (pin == wired.soft_tx_pin) on_soft_level(mode != OUT_LOW);
  for (int bit = 0; bit < SELECT_PINS; bit++)
    if (pin == wired.select_pins[bit] && is_high != (mux.input >> bit & 1)) {
      mux.level = mux_level(now()), mux.since = now();
      mux.input ^= 1 << bit;
    }
}

static void float_all_pins(void) {
  memset(modes, FLOATING, sizeof modes);
  high_pins = mux.input = 0;
}

/* Also whenever the sensors' future has changed. */
static void rewire(const void *given) {
  memcpy(&wired, given, sizeof wired);
  table_block = -1;
}

/* Each change of mode is not reported, so the host is told of them all when a run ends. */
static void finish_run(void) {
  close_idle_packets();
  tell_at(now(), DONE, 0, 0, modes, sizeof modes);
}
