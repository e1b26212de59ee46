/* glovebench's method `tiny`. Rows are averaged into steps, and a small network scores the last
 * steps. That work is cut into jobs, which are shared among the rows of the next step. */
#include "glove_words.h"

#include <math.h>
#include <string.h>

#ifdef __AVR__
#include <avr/pgmspace.h>
#define TABLE PROGMEM
#define BYTE(entry) pgm_read_byte(&(entry))
#define LONG(entry) ((int32_t)pgm_read_dword(&(entry)))
#define FLOAT(entry) pgm_read_float(&(entry))
#else
#define TABLE
#define BYTE(entry) ((uint8_t)(entry))
#define LONG(entry) (entry)
#define FLOAT(entry) (entry)
#endif

#include "glove_tables.h"

#define MIDDLE 128
#define MOTION_STEPS 8
#define QUIET 48
#define AGREEMENT 96
#define CHECKED_MEAN 1
#define GAP_STEPS 3
#define MOVED_STEPS 2
#define SCORES (1 + GLOVE_WORDS) /* the first is for no sign */
#define JOBS (GLOVE_CHANNELS + GLOVE_PAIRS + GLOVE_HIDDEN + SCORES)
#define JOBS_A_ROW ((JOBS + GLOVE_STEP_ROWS - 1) / GLOVE_STEP_ROWS)

static uint16_t distance(int16_t a, int16_t b) { return (uint16_t)(a < b ? b - a : a - b); }

static uint8_t mean(const uint8_t *levels, uint8_t count) {
  uint16_t sum = 0;
  for (uint8_t n = 0; n < count; n++) sum += levels[n];
  return (uint8_t)(sum / count);
}

static uint16_t spread(const uint8_t *past, uint8_t centre) {
  uint16_t sum = 0;
  for (uint8_t age = 0; age < GLOVE_STEPS; age++) sum += distance(past[age], centre);
  return sum;
}

/* Rounded down, and at most 127. */
static int8_t root(uint16_t square) {
  uint8_t found = 0;
  for (uint8_t bit = 64; bit; bit >>= 1) {
    uint8_t tried = found | bit;
    if ((uint16_t)(tried * tried) <= square) found = tried;
  }
  return (int8_t)found;
}

static void describe_channel(const uint8_t *past, int8_t *features) {
  for (uint8_t age = 0, count; age < GLOVE_STEPS; age += count) {
    count = age < 4 ? 2 : 4;
    *features++ = (int8_t)(mean(past + age, count) - MIDDLE);
  }
  uint16_t motion = 0;
  for (uint8_t age = 0; age < MOTION_STEPS; age++) motion += distance(past[age], past[age + 1]);
  features[0] = root(4 * spread(past, mean(past, GLOVE_STEPS)));
  features[1] = root(8 * motion);
}

#if GLOVE_PAIRS
/* Positive if two channels rise and fall together. */
static int8_t agreement(const uint8_t *first, const uint8_t *second) {
  uint8_t first_mean = mean(first, GLOVE_STEPS), second_mean = mean(second, GLOVE_STEPS);
  int16_t agreed = 0;
  for (uint8_t age = 0; age < GLOVE_STEPS; age++) {
    int16_t a = first[age] - first_mean, b = second[age] - second_mean;
    agreed += (int16_t)distance(a, -b) - (int16_t)distance(a, b);
  }
  int16_t most = (int16_t)(spread(first, first_mean) + spread(second, second_mean) + QUIET);
  return (int8_t)((int32_t)AGREEMENT * agreed / most);
}
#endif

/* No weight is -128, so two products fit in 16 bits, which an AVR adds far sooner. */
static int32_t weighed(const int8_t *inputs, const int8_t *weights, uint16_t count, int32_t sum) {
  if (count % 2) sum += *inputs++ * (int8_t)BYTE(*weights++);
  for (count /= 2; count; count--) {
    int16_t two = (int16_t)(*inputs++ * (int8_t)BYTE(*weights++));
    two += (int16_t)(*inputs++ * (int8_t)BYTE(*weights++));
    sum += two;
  }
  return sum;
}

static void do_job(glove_words *w, uint16_t n) {
  if (n < GLOVE_CHANNELS) {
    describe_channel(w->past[n], w->features + n * GLOVE_CHANNEL_FEATURES);
    return;
  }
  n -= GLOVE_CHANNELS;
#if GLOVE_PAIRS
  if (n < GLOVE_PAIRS) {
    w->features[GLOVE_FEATURES - GLOVE_PAIRS + n] =
        agreement(w->past[LONG(PAIRS[n][0])], w->past[LONG(PAIRS[n][1])]);
    return;
  }
  n -= GLOVE_PAIRS;
#endif
  if (n < GLOVE_HIDDEN) {
    int32_t sum = weighed(w->features, HIDDEN_WEIGHTS[n], GLOVE_FEATURES, LONG(HIDDEN_BIASES[n]));
    w->hidden[n] = (int8_t)(sum < 0 ? 0 : sum > INT16_MAX ? INT8_MAX : sum >> 8);
    return;
  }
  n -= GLOVE_HIDDEN;
  int32_t score = weighed(w->hidden, SCORE_WEIGHTS[n], GLOVE_HIDDEN, LONG(SCORE_BIASES[n]));
  if (!n) w->best = INT32_MIN;
  if (score > w->best) {
    w->second = w->best;
    w->best = score;
    w->ahead = n;
  } else if (score > w->second) {
    w->second = score;
  }
}

static int is_familiar(const glove_words *w, uint16_t word) {
  int32_t outside = 0;
  for (uint16_t n = 0; n < GLOVE_CHANNELS; n++) {
    int8_t level = w->features[n * GLOVE_CHANNEL_FEATURES + CHECKED_MEAN];
    int8_t low = (int8_t)BYTE(BOUNDS[word][n][0]), high = (int8_t)BYTE(BOUNDS[word][n][1]);
    outside += level < low ? low - level : level > high ? level - high : 0;
  }
  return outside <= GLOVE_SLACK;
}

/* A word is spoken once it has led long and clearly enough, if the hand has moved since the last. */
static int decide(glove_words *w) {
  uint8_t counts = !(w->spoken && BYTE(IS_HELD[w->spoken - 1]));
  for (uint16_t n = 0; n < GLOVE_CHANNELS; n++) {
    const uint8_t *past = w->past[n];
    if (distance(past[0], w->pose[n]) > BYTE(TOLERANCE[n])) w->has_pose = 0;
    if (distance(past[0], past[MOVED_STEPS]) > BYTE(TOLERANCE[n])) counts = 1;
  }
  w->gap = w->ahead == w->spoken ? 0 : w->gap + (counts && w->gap < GAP_STEPS);
  if (w->gap == GAP_STEPS) w->spoken = 0;
  if (w->ahead != w->leader) w->evidence = 0;
  w->leader = w->ahead;
  w->evidence += w->best - w->second < GLOVE_MOST_LEAD ? w->best - w->second : GLOVE_MOST_LEAD;
  if (w->evidence < GLOVE_EVIDENCE) return GLOVE_NO_WORD;
  w->evidence = GLOVE_EVIDENCE;
  if (!w->leader || w->leader == w->spoken || w->has_pose || w->is_guessed ||
      w->steps < GLOVE_FIRST_STEP || !is_familiar(w, w->leader - 1)) {
    return GLOVE_NO_WORD;
  }
  w->spoken = w->leader;
  w->gap = 0;
  w->has_pose = 1;
  for (uint16_t n = 0; n < GLOVE_CHANNELS; n++) w->pose[n] = w->past[n][0];
  return w->leader - 1;
}

static int work(glove_words *w, uint16_t jobs) {
  if (!w->jobs_left) return GLOVE_NO_WORD;
  while (jobs-- && w->jobs_left) do_job(w, JOBS - w->jobs_left--);
  return w->jobs_left ? GLOVE_NO_WORD : decide(w);
}

static void end_step(glove_words *w) {
  for (uint16_t n = 0; n < GLOVE_CHANNELS; n++) {
    uint8_t *past = w->past[n];
    memmove(past + 1, past, GLOVE_STEPS - 1);
    /* The hand is taken to have kept still before the first step. */
    memset(past, (w->sums[n] + GLOVE_STEP_ROWS / 2u) / GLOVE_STEP_ROWS, w->steps ? 1 : GLOVE_STEPS);
    w->sums[n] = 0;
  }
  w->rows = 0;
  w->steps += w->steps < GLOVE_STEPS;
  w->is_guessed = w->missing_rows > 0;
  w->jobs_left = JOBS;
}

/* A missing reading keeps its last level. Returns whether there was none. */
static int take_levels(glove_words *w, const float *row) {
  int is_whole = 1;
  for (uint16_t n = 0; n < GLOVE_CHANNELS; n++) {
    float value = row[n];
    if (!isfinite(value)) {
      is_whole = 0;
      continue;
    }
#if GLOVE_HAS_TURNS
    float low = FLOAT(TURNS[n][0]), turn = FLOAT(TURNS[n][1]);
    if (turn > 0) value -= turn * floorf((value - low) / turn);
#endif
    value = value * FLOAT(GAIN[n]) + FLOAT(OFFSET[n]);
    w->level[n] = value >= 255 ? 255 : value > 0 ? (uint8_t)value : 0;
  }
  return is_whole;
}

int glove_words_feed(glove_words *w, const float *row) {
  if (take_levels(w, row)) {
    w->has_begun = 1;
    w->missing_rows = 0;
  } else if (!w->has_begun || ++w->missing_rows > GLOVE_HOLE_ROWS) {
    return glove_words_flush(w);
  }
  for (uint16_t n = 0; n < GLOVE_CHANNELS; n++) w->sums[n] += w->level[n];
  if (++w->rows == GLOVE_STEP_ROWS) end_step(w);
  return work(w, JOBS_A_ROW);
}

int glove_words_flush(glove_words *w) {
  int word = work(w, JOBS);
  memset(w, 0, sizeof *w);
  return word;
}

char *glove_words_text(int word, char *text) {
  char *end = text;
  if (word >= 0 && word < GLOVE_WORDS) {
    const uint8_t *at = TEXTS;
    for (; word; at++) word -= !BYTE(*at);
    for (; BYTE(*at); at++) *end++ = (char)BYTE(*at);
  }
  *end = 0;
  return text;
}
