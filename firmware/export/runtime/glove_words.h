/* Recognises signs on the glove, in portable C99 with no heap and no I/O.
 *
 *     static glove_words words;
 *     int word = glove_words_feed(&words, row);    at GLOVE_RATE_HZ
 *
 * glove_model.h lists the channels of a row. */
#ifndef GLOVE_WORDS_H
#define GLOVE_WORDS_H

#include <stdint.h>

#include "glove_model.h"

#ifdef __cplusplus
extern "C" {
#endif

#define GLOVE_NO_WORD (-1)

#define GLOVE_STEPS 16
#define GLOVE_CHANNEL_FEATURES 7
#define GLOVE_FEATURES (GLOVE_CHANNELS * GLOVE_CHANNEL_FEATURES + GLOVE_PAIRS)

/* Start it zeroed. Its fields are the runtime's own. */
typedef struct {
  int32_t best, second, evidence;
  uint16_t jobs_left, missing_rows, ahead, leader, spoken;
  uint16_t sums[GLOVE_CHANNELS];
  uint8_t rows, steps, gap, has_begun, has_pose, is_guessed;
  uint8_t level[GLOVE_CHANNELS], pose[GLOVE_CHANNELS];
  int8_t features[GLOVE_FEATURES], hidden[GLOVE_HIDDEN];
  uint8_t past[GLOVE_CHANNELS][GLOVE_STEPS]; /* the newest first */
} glove_words;

/* Takes GLOVE_CHANNELS readings, in the units of the training takes, and NAN for any that could
 * not be read. Returns the number of a word, or GLOVE_NO_WORD. */
int glove_words_feed(glove_words *words, const float *row);

/* Call it when the rows stop. Returns a word that was still being worked out, and starts afresh. */
int glove_words_flush(glove_words *words);

/* Writes a word as UTF-8 to `text`, which has room for GLOVE_TEXT_BYTES, and returns `text`.
 * GLOVE_NO_WORD gives an empty one. */
char *glove_words_text(int word, char *text);

#ifdef __cplusplus
}
#endif
#endif
