/* The glovebench wire protocol, version 1, in portable C99 with no allocation and no I/O.
 * Copy this file and glove_frame.c into any firmware. PROTOCOL.md is the specification. */
#ifndef GLOVE_FRAME_H
#define GLOVE_FRAME_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GLOVE_FRAME_BYTES 36
#define GLOVE_ANALOG_CHANNELS 11
#define GLOVE_IMU_CHANNELS 6
#define GLOVE_POWER_UP_TIME_US 4290967296UL /* 4 s short of the wrap */

enum { GLOVE_RIGHT, GLOVE_LEFT };
enum { GLOVE_HELLO = 1, GLOVE_START, GLOVE_STOP, GLOVE_SET_RATE };
enum { GLOVE_ACCEPTED, GLOVE_REFUSED, GLOVE_UNKNOWN };
enum { GLOVE_IMU_MISSING = 1, GLOVE_IMU_BUS_HUNG = 2 };

typedef struct {
  uint8_t hand, sequence;
  uint32_t time_us;
} glove_stamp;

typedef struct {
  uint16_t analog[GLOVE_ANALOG_CHANNELS]; /* 0 to 1023 */
  int16_t imu[GLOVE_IMU_CHANNELS];
  uint8_t imu_fault;
} glove_sample;

typedef struct {
  uint8_t firmware[3], rate_hz, max_rate_hz, adc_bits, accel_range_g;
  uint16_t gyro_range_dps;
  uint8_t self_test, streaming;
  uint32_t baud;
  uint8_t hands_on_link, command, reply;
} glove_hello;

/* Start it zeroed. */
typedef struct {
  uint8_t last[6];
} glove_parser;

/* Each fills `frame` with GLOVE_FRAME_BYTES. */
void glove_encode_sample(uint8_t *frame, const glove_stamp *stamp, const glove_sample *sample);
void glove_encode_hello(uint8_t *frame, const glove_stamp *stamp, const glove_hello *hello);

/* Takes one byte from the host. Returns 1, and sets both outputs, if it completes a command. */
int glove_parse(glove_parser *parser, uint8_t byte, uint8_t *command, uint8_t *argument);

uint8_t glove_max_rate_hz(uint32_t baud, uint8_t hands_on_link);

#ifdef __cplusplus
}
#endif
#endif
