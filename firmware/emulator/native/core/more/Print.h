// Members that the ESP32's Print has and the AVR's lacks. build.py includes this in the class.
size_t print(long long value, int base = DEC) { return print((long)value, base); }
size_t print(unsigned long long value, int base = DEC) { return print((unsigned long)value, base); }
size_t println(long long value, int base = DEC) { return println((long)value, base); }
size_t println(unsigned long long value, int base = DEC) { return println((unsigned long)value, base); }
virtual ~Print() {}

size_t printf(const char *format, ...) {
  // A long has 32 bits on the chip, and is what a sketch may pass an int32_t for.
  char own[strlen(format) + 1], *end = own, *text;
  for (const char *at = format; *at;) {
    if ((*end++ = *at++) != '%') continue;
    while (*at && strchr("-+ #.*0123456789", *at)) *end++ = *at++;
    if (at[0] == 'l' && at[1] != 'l') at++;
    if (*at) *end++ = *at++;
  }
  *end = 0;
  va_list values;
  va_start(values, format);
  int size = vasprintf(&text, own, values);
  va_end(values);
  if (size < 0) return 0;
  size = write(text, size);
  free(text);
  return size;
}
