/* I2C transfers, which chips/bus.py answers. A chip that always answers is not asked again whether
 * it will, so that a register costs one question to read and none to write. */

enum { NACK, ACK, HUNG, ALWAYS };

static uint8_t always_answers[128];

static int i2c_address(int address) {
  uint8_t answer = ALWAYS;
  if (!always_answers[address]) {
    tell(ADDRESS, 0, address);
    hear(&answer, 1);
  }
  always_answers[address] = answer == ALWAYS;
  return answer == ALWAYS ? ACK : answer;
}

static void i2c_written(int address, const uint8_t *data, int size) {
  tell_at(now(), WRITTEN, 0, address, data, size);
}

/* Bytes that may be taken, from `offset` in this transfer. `i2c_taken` says how many were. */
static void i2c_peek(int address, int offset, uint8_t *data, int size) {
  tell(READ, offset << 16 | size, address);
  hear(data, size);
}

static void i2c_taken(int address, int count) { tell(TAKEN, count, address); }
