#include "glove_frame.h"

#include <string.h>

#define VERSION 1

/* CRC-16/CCITT-FALSE a byte at a time, which needs no table in RAM. */
static uint16_t crc16(const uint8_t *bytes, uint8_t count) {
  uint16_t crc = 0xFFFF;
  while (count--) {
    uint16_t top = (uint8_t)(crc >> 8) ^ *bytes++;
    top ^= top >> 4;
    crc = (uint16_t)(crc << 8 ^ top << 12 ^ top << 5 ^ top);
  }
  return crc;
}

static uint8_t *put(uint8_t *at, uint32_t value, uint8_t bytes) {
  for (; bytes; bytes--, value >>= 8) *at++ = (uint8_t)value;
  return at;
}

static uint8_t *begin(uint8_t *frame, const glove_stamp *stamp, uint8_t is_hello) {
  memset(frame, 0, GLOVE_FRAME_BYTES);
  frame[0] = 0xA5;
  frame[1] = 0x5A;
  frame[2] = (uint8_t)(VERSION << 4 | is_hello << 1 | (stamp->hand & 1));
  frame[3] = stamp->sequence;
  return put(frame + 4, stamp->time_us, 4);
}

static void seal(uint8_t *frame) {
  uint16_t crc = crc16(frame + 2, 32);
  frame[34] = (uint8_t)(crc >> 8);
  frame[35] = (uint8_t)crc;
}

void glove_encode_sample(uint8_t *frame, const glove_stamp *stamp, const glove_sample *sample) {
  uint8_t *at = begin(frame, stamp, 0);
  for (uint8_t n = 0; n < GLOVE_ANALOG_CHANNELS; n++) {
    uint8_t bit = (uint8_t)(10 * n);
    uint16_t shifted = (uint16_t)((sample->analog[n] & 1023) << bit % 8);
    at[bit / 8] |= (uint8_t)shifted;
    at[bit / 8 + 1] |= (uint8_t)(shifted >> 8);
  }
  if (sample->imu_fault) at[13] |= 0x40;
  at += 14;
  for (uint8_t n = 0; n < GLOVE_IMU_CHANNELS; n++) at = put(at, (uint16_t)sample->imu[n], 2);
  seal(frame);
}

void glove_encode_hello(uint8_t *frame, const glove_stamp *stamp, const glove_hello *hello) {
  uint8_t *at = begin(frame, stamp, 1);
  for (uint8_t n = 0; n < 3; n++) *at++ = hello->firmware[n];
  *at++ = hello->rate_hz;
  *at++ = hello->max_rate_hz;
  *at++ = hello->adc_bits;
  *at++ = hello->accel_range_g;
  at = put(at, hello->gyro_range_dps, 2);
  *at++ = hello->self_test;
  *at++ = hello->streaming;
  at = put(at, hello->baud, 4);
  *at++ = hello->hands_on_link;
  *at++ = hello->command;
  *at = hello->reply;
  seal(frame);
}

int glove_parse(glove_parser *parser, uint8_t byte, uint8_t *command, uint8_t *argument) {
  uint8_t *last = parser->last;
  memmove(last, last + 1, 5);
  last[5] = byte;
  if (last[0] != 0xA5 || last[1] != 0x5A) return 0;
  if (crc16(last + 2, 4) != 0) return 0; /* a message followed by its CRC sums to 0 */
  *command = last[2];
  *argument = last[3];
  memset(last, 0, 6);
  return 1;
}

uint8_t glove_max_rate_hz(uint32_t baud, uint8_t hands_on_link) {
  uint32_t frames = baud * 96 / 1000 / GLOVE_FRAME_BYTES / hands_on_link;
  return (uint8_t)(frames > 100 ? 100 : frames ? frames - 1 : 0);
}
