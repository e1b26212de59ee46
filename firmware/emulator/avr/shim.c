/* Runs an ATmega328P in libsimavr, within the circuit that board.py describes.
 * It is built on the user's machine, as libsimavr is GPL-3.
 *
 *   shim FLASH_IMAGE CLOCK_HZ BOOT_ADDRESS */
#include <simavr/avr_adc.h>
#include <simavr/avr_extint.h>
#include <simavr/avr_ioport.h>
#include <simavr/avr_twi.h>
#include <simavr/avr_uart.h>
#include <simavr/sim_avr.h>

static avr_t *avr;
static uint64_t skipped; /* cycles spent without power */

static uint64_t now(void) { return avr->cycle + skipped; }

#include "../circuit/messages.h"
#include "../circuit/serial.h"
#include "../circuit/pins.h"
#include "../circuit/i2c.h"

enum { TWBR = 0xB8, TWSR = 0xB9, TWDR = 0xBB, TWCR = 0xBC, ADCSRA = 0x7A, MCUSR = 0x54 };
enum { UCSR0A = 0xC0, UCSR0B = 0xC1, UBRR0L = 0xC4, UBRR0H = 0xC5 };
enum { TWINT = 0x80, TWEA = 0x40, TWSTA = 0x20, TWSTO = 0x10, TWEN = 0x04, EXTRF = 2 };
enum { SUPPLY_MV = 5000, READ_AHEAD = 32, FIRST_ANALOG_PIN = 14, RAM_START = 0x100 };
enum { UNTOUCHED = 0xC5 }; /* what RAM holds at power-up, so that its use shows: see memory.py */
enum { WILD_STORE, WILD_JUMP, DEAD_SLEEP };

static avr_uart_t *uart;
static avr_twi_t *twi;

/* UART. simavr spends 11 bits on a byte; 8N1 has 10. */

static uint8_t inbox[1 << 16];
static uint16_t inbox_first, inbox_end;

static uint32_t byte_cycles(void) {
  uint32_t divisor = (avr->data[UBRR0H] & 15) * 256 + avr->data[UBRR0L] + 1;
  return uart->cycles_per_byte = 10 * divisor * (avr->data[UCSR0A] & 2 ? 8 : 16);
}

static void on_sent(avr_irq_t *irq, uint32_t byte, void *unused) {
  /* simavr starts with the transmitter on, where the chip sends nothing until it is set up. */
  int is_set_up = avr->data[UBRR0L] || avr->data[UBRR0H] || avr->data[UCSR0B] & 0x10;
  if (is_set_up) send_byte(SERIAL0, now(), byte_cycles(), byte);
}

static avr_cycle_count_t deliver(avr_t *avr, avr_cycle_count_t when, void *unused) {
  if (inbox_first == inbox_end) return 0;
  avr_raise_irq(uart->io.irq + UART_IRQ_INPUT, inbox[inbox_first++]);
  return when + byte_cycles();
}

/* Pins, by their Arduino numbers. */

static struct port {
  char name;
  int first_pin, count;
  avr_ioport_t *io;
  avr_io_write_t write[3]; /* simavr's own, for PINx, DDRx and PORTx */
} ports[] = {{'D', 0, 8}, {'B', 8, 6}, {'C', 14, 6}};

static void follow(struct port *port) {
  avr_ioport_t *io = port->io;
  uint8_t driving = avr->data[io->r_ddr], high = avr->data[io->r_port];
  uint8_t outside = io->external.pull_mask & ~driving;
  uint8_t levels = (high & ~outside) | (io->external.pull_value & outside);
  for (int bit = 0; bit < port->count; bit++) {
    int is_high = high >> bit & 1;
    set_mode(port->first_pin + bit, driving >> bit & 1 ? is_high : is_high ? PULLED_UP : FLOATING);
    if ((avr->data[io->r_pin] ^ levels) >> bit & 1) avr_raise_irq(io->io.irq + bit, levels >> bit & 1);
  }
  avr->data[io->r_pin] = levels;
}

static void on_port_write(avr_t *avr, avr_io_addr_t address, uint8_t value, void *own) {
  struct port *port = own;
  port->write[address - port->io->r_pin](avr, address, value, port->io);
  follow(port);
}

static void drive(int pin, int level) {
  struct port *port = ports + (pin >= 8) + (pin >= 14);
  uint8_t mask = 1 << (pin - port->first_pin);
  port->io->external.pull_mask = (port->io->external.pull_mask & ~mask) | (level == FLOATING ? 0 : mask);
  port->io->external.pull_value = (port->io->external.pull_value & ~mask) | (level == OUT_HIGH ? mask : 0);
  follow(port);
}

static void on_conversion(avr_irq_t *irq, uint32_t value, void *unused) {
  union { avr_adc_mux_t mux; uint32_t value; } input = {.value = value};
  if (input.mux.kind != ADC_MUX_SINGLE) return;
  /* The input is sampled 1.5 ADC clocks into a conversion. */
  uint32_t code = convert(FIRST_ANALOG_PIN + input.mux.src, now() + (3 << (avr->data[ADCSRA] & 7)) / 2, 10);
  /* simavr turns millivolts back into a code by rounding down. */
  avr_raise_irq(avr_io_getirq(avr, AVR_IOCTL_ADC_GETIRQ, input.mux.src), (code * SUPPLY_MV + 1022) / 1023);
}

/* An I2C master by the datasheet's status codes. simavr's own ignores the bit rate, and gives the
 * wrong status after an address. */

static enum { IDLE, STARTED, WRITING, READING, UNANSWERED } phase;
static uint8_t status, chip, moved[4096];
static int moved_count;

static avr_cycle_count_t finish(avr_t *avr, avr_cycle_count_t when, void *unused) {
  avr->data[TWSR] = status | (avr->data[TWSR] & 3);
  avr_raise_interrupt(avr, &twi->twi);
  return 0;
}

static void finish_after(int bits, uint8_t code) {
  status = code;
  int bit_cycles = 16 + (2 * avr->data[TWBR] << 2 * (avr->data[TWSR] & 3));
  avr_cycle_timer_register(avr, bits * bit_cycles, finish, NULL);
}

static void end_transfer(int next_phase) {
  if (phase == WRITING) i2c_written(chip, moved, moved_count);
  if (phase == READING) i2c_taken(chip, moved_count);
  phase = next_phase, moved_count = 0;
}

static void on_control(avr_t *avr, avr_io_addr_t address, uint8_t value, void *unused) {
  uint8_t go = value & TWINT;
  if (go) avr_clear_interrupt(avr, &twi->twi);
  avr->data[TWCR] = (value & ~(TWINT | TWSTO)) | (go ? 0 : avr->data[TWCR] & TWINT);
  if (!(value & TWEN) || (go && value & TWSTO)) {
    avr_cycle_timer_cancel(avr, finish, NULL);
    end_transfer(IDLE);
  }
  if (!go || !(value & TWEN)) return;
  if (value & TWSTA) {
    finish_after(1, phase == IDLE ? 0x08 : 0x10);
    end_transfer(STARTED);
  } else if (phase == STARTED) {
    int reads = avr->data[TWDR] & 1, answer = i2c_address(chip = avr->data[TWDR] >> 1);
    phase = answer != ACK ? UNANSWERED : reads ? READING : WRITING;
    if (answer != HUNG) finish_after(9, (reads ? 0x40 : 0x18) + (answer == ACK ? 0 : 8));
  } else if (phase == WRITING) {
    if (moved_count == sizeof moved) end_transfer(WRITING);
    moved[moved_count++] = avr->data[TWDR];
    finish_after(9, 0x28);
  } else if (phase == READING) {
    if (moved_count % READ_AHEAD == 0) i2c_peek(chip, moved_count & 0xFFFF, moved, READ_AHEAD);
    avr->data[TWDR] = moved[moved_count++ % READ_AHEAD];
    finish_after(9, value & TWEA ? 0x50 : 0x58);
  } else if (phase == UNANSWERED) {
    avr->data[TWDR] = 0xFF;
    finish_after(9, status >= 0x40 ? 0x58 : 0x30);
  }
}

/* Running. */

static void stay_awake(avr_t *avr, avr_cycle_count_t cycles) {}
static void keep_quiet(avr_t *avr, const int level, const char *format, va_list arguments) {}
static avr_cycle_count_t wake(avr_t *avr, avr_cycle_count_t when, void *unused) { return 0; }

/* With where it happened, and where the last call came from. */
static void crash(int how) {
  uint16_t top = avr->data[R_SPL] | avr->data[R_SPH] << 8;
  uint64_t places[] = {avr->pc - 2, 2 * (avr->data[top + 1] << 8 | avr->data[top + 2]) - 2};
  tell_at(now(), CRASHED, top, how, places + (how == WILD_JUMP), sizeof *places);
  flush_outbox();
  exit(0);
}

static void run_until(uint64_t cycle) {
  /* A sleeping chip skips to its next timer, which must not lie beyond the goal. */
  if (cycle > avr->cycle) avr_cycle_timer_register(avr, cycle - avr->cycle, wake, NULL);
  while (avr->cycle < cycle) {
    uart->flags = 0;              /* else it prints, and sleeps by the wall clock */
    avr->run_cycle_limit = 20000; /* else it returns after each instruction; a reset undoes both */
    int state = avr_run(avr);
    if (avr->pc > avr->codeend) crash(WILD_JUMP);
    if (state == cpu_Crashed || state == cpu_Done) crash(state == cpu_Done ? DEAD_SLEEP : WILD_STORE);
  }
}

static void power_up(void) {
  /* Otherwise simavr polls pins 2 and 3 on every cycle while they are low, and never skips a sleep. */
  for (int number = 0; number < 2; number++) avr_extint_set_strict_lvl_trig(avr, number, 0);
  memset(avr->data + RAM_START, UNTOUCHED, avr->ramend + 1 - RAM_START);
  if (avr->reset_pc) avr->data[MCUSR] = EXTRF; /* a bootloader listens only after the reset pin */
  phase = IDLE, inbox_first = inbox_end;
  float_all_pins();
  for (int at = 0; at < 3; at++) follow(ports + at);
}

static void *peripheral(const char *kind, char name) {
  avr_io_t *io = avr->io_port;
  while (strcmp(io->kind, kind) || (name && ((avr_ioport_t *)io)->name != name)) io = io->next;
  return io;
}

static void obey(record order) {
  if (order.kind == RUN) {
    if (order.cycle > skipped) run_until(order.cycle - skipped);
    finish_run();
  } else if (order.kind == WIRE) {
    rewire(payload);
    memset(always_answers, 0, sizeof always_answers);
  } else if (order.kind == RECEIVE) {
    for (int at = 0; at < order.size; at++) inbox[inbox_end++] = payload[at];
    if (!avr_cycle_timer_status(avr, deliver, NULL)) avr_cycle_timer_register(avr, 1, deliver, NULL);
  } else if (order.kind == DRIVE) {
    drive(order.extra, order.value);
  } else if (order.kind == RESET) {
    uint64_t before = now();
    avr_reset(avr);
    skipped = (order.cycle > before ? order.cycle : before) - avr->cycle;
    power_up();
  } else if (order.kind == PEEK) {
    tell_at(now(), MEMORY, 0, 0, avr->data + RAM_START, avr->ramend + 1 - RAM_START);
  } else if (order.kind == POKE) {
    memcpy(avr->data + RAM_START + order.value, payload, order.size);
  }
}

int main(int count, char **arguments) {
  static uint8_t flash[32768];
  FILE *image = count == 4 ? fopen(arguments[1], "rb") : NULL;
  if (!image) return 2;
  /* Beyond the program, each word jumps to itself, so that a wild jump is found where it landed. */
  for (size_t at = 0; at < sizeof flash; at += 2) flash[at] = 0xFF, flash[at + 1] = 0xCF;
  size_t size = fread(flash, 1, sizeof flash, image);
  open_pipes();

  avr_global_logger_set(keep_quiet);
  avr = avr_make_mcu_by_name("atmega328p");
  avr_init(avr);
  /* simavr reports a store beyond RAM, and then makes it. */
  avr->data = realloc(avr->data, (1 << 16) + 2);
  avr->frequency = atol(arguments[2]);
  avr->vcc = avr->avcc = avr->aref = SUPPLY_MV;
  avr->sleep = stay_awake;
  avr_loadcode(avr, flash, sizeof flash, 0);
  avr->codeend = size;
  avr->pc = avr->reset_pc = atol(arguments[3]);

  uart = peripheral("uart", 0), twi = peripheral("twi", 0);
  avr_irq_register_notify(uart->io.irq + UART_IRQ_OUTPUT, on_sent, NULL);
  avr_irq_register_notify(avr_io_getirq(avr, AVR_IOCTL_ADC_GETIRQ, ADC_IRQ_OUT_TRIGGER), on_conversion, NULL);
  avr->io[AVR_DATA_TO_IO(TWCR)].w.c = on_control;
  for (struct port *port = ports; port < ports + 3; port++) {
    port->io = peripheral("port", port->name);
    for (int at = 0; at < 3; at++) {
      __typeof__(avr->io->w) *hook = &avr->io[AVR_DATA_TO_IO(port->io->r_pin + at)].w;
      port->write[at] = hook->c;
      hook->c = on_port_write, hook->param = port;
    }
  }
  power_up();
  for (;;) obey(hear_order());
}
