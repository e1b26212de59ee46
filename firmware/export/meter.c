/* Feeds an exported library two rows by turns on an ATmega328P, and sends its longest and its total
 * time, in ticks of 64 cycles. Built without WITH_LIBRARY, it shows what the meter itself takes. */
#include <avr/io.h>
#include <avr/pgmspace.h>

#include "glove_words.h"

static const float ROWS[2][GLOVE_CHANNELS] PROGMEM = METER_ROWS;
float row[GLOVE_CHANNELS];
char text[GLOVE_TEXT_BYTES];

static void send(uint32_t number) {
  for (uint8_t n = 0; n < 4; n++, number >>= 8) {
    loop_until_bit_is_set(UCSR0A, UDRE0);
    UDR0 = number;
  }
}

int main(void) {
  uint32_t longest = 0, total = 0;
  UBRR0 = 12;
  UCSR0B = 1 << TXEN0;
  TCCR1B = 1 << CS11 | 1 << CS10;
  for (uint16_t n = 0; n < METER_STEPS * GLOVE_STEP_ROWS; n++) {
    memcpy_P(row, ROWS[n / GLOVE_STEP_ROWS % 2], sizeof row);
    memcpy_P(text, ROWS, 1);
    uint16_t before = TCNT1;
#ifdef WITH_LIBRARY
    static glove_words words;
    glove_words_text(glove_words_feed(&words, row), text);
#endif
    uint16_t ticks = TCNT1 - before;
    total += ticks;
    if (ticks > longest) longest = ticks;
  }
  send(longest);
  send(total);
  for (;;) {
  }
}
