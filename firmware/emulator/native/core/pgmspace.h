/* Constants lie in ordinary memory. */
#pragma once
#include <stdint.h>
#include <string.h>

#define PROGMEM
#define PGM_P const char *
#define PSTR(text) (text)
#define FPSTR(text) (reinterpret_cast<const __FlashStringHelper *>(text))
#define pgm_read_byte(at) (*(const uint8_t *)(at))
#define pgm_read_word(at) (*(const uint16_t *)(at))
#define pgm_read_dword(at) (*(const uint32_t *)(at))
#define pgm_read_float(at) (*(const float *)(at))
#define pgm_read_ptr(at) (*(void *const *)(at))
#define pgm_read_byte_near pgm_read_byte
#define pgm_read_word_near pgm_read_word
#define pgm_read_dword_near pgm_read_dword
#define pgm_read_float_near pgm_read_float
#define memcmp_P memcmp
#define memcpy_P memcpy
#define snprintf_P snprintf
#define sprintf_P sprintf
#define strcat_P strcat
#define strcmp_P strcmp
#define strcpy_P strcpy
#define strlen_P strlen
#define strncmp_P strncmp
#define strncpy_P strncpy
#define strstr_P strstr
#define vsnprintf_P vsnprintf
