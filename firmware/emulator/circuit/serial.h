/* Gathers a serial line's bytes into the packets that a radio would send, and hears the bytes that
 * a program makes by toggling a pin. */

enum { SERIAL0, SERIAL1, SERIAL2, SOFTSERIAL, BLUETOOTH, TCP, STREAMS }; /* as in outputs.py */
enum { LONGEST_PACKET = 128, FRAME_BYTES = 36, IDLE_BYTES = 3 };

static struct {
  uint64_t free_cycle; /* when the last byte is through */
  uint32_t byte_cycles;
  uint8_t packet[LONGEST_PACKET], used;
} lines[STREAMS];

static void close_packet(int output, int idle_bytes) {
  __typeof__(*lines) *line = lines + output;
  uint64_t end = line->free_cycle + (uint64_t)idle_bytes * line->byte_cycles;
  if (line->used) tell_at(end, SENT, line->byte_cycles, output, line->packet, line->used);
  line->used = 0;
}

static void close_if_idle(int output, uint64_t cycle) {
  if (cycle > lines[output].free_cycle + (uint64_t)IDLE_BYTES * lines[output].byte_cycles)
    close_packet(output, IDLE_BYTES);
}

static void send_byte(int output, uint64_t cycle, uint32_t byte_cycles, uint8_t byte) {
  __typeof__(*lines) *line = lines + output;
  close_if_idle(output, cycle);
  line->byte_cycles = byte_cycles;
  line->free_cycle = (cycle > line->free_cycle ? cycle : line->free_cycle) + byte_cycles;
  line->packet[line->used++] = byte;
  int is_frame = line->used > 1 && line->packet[0] == 0xA5 && line->packet[1] == 0x5A;
  if ((is_frame ? line->used == FRAME_BYTES : byte == '\n') || line->used == LONGEST_PACKET)
    close_packet(output, 0);
}

static struct {
  uint64_t start;
  int is_busy, level, bit, byte;
} soft;

/* Samples the middle of each bit that has passed. Bit 9 is the stop bit. */
static void sample_soft_bits(void) {
  for (; soft.is_busy && soft.start + (soft.bit + 0.5) * wired.soft_bit_cycles < now(); soft.bit++) {
    if (soft.bit < 9) soft.byte |= soft.level << soft.bit;
    else if (soft.is_busy = 0, soft.level)
      send_byte(SOFTSERIAL, soft.start, 10 * wired.soft_bit_cycles, soft.byte >> 1);
  }
}

static void on_soft_level(int level) {
  sample_soft_bits();
  if (!soft.is_busy && soft.level && !level)
    soft.start = now(), soft.is_busy = 1, soft.bit = soft.byte = 0;
  soft.level = level;
}

static void close_idle_packets(void) {
  sample_soft_bits();
  for (int output = 0; output < STREAMS; output++)
    close_if_idle(output, output == SOFTSERIAL && soft.is_busy ? soft.start : now());
}
