// Members that the ESP32's String has and the AVR's lacks. build.py includes this in the class.
explicit String(long long value, unsigned char base = 10) : String((long)value, base) {}
explicit String(unsigned long long value, unsigned char base = 10) : String((unsigned long)value, base) {}
String(const char *text, unsigned size) : String() {
  if (reserve(size)) memcpy(buffer, text, size), buffer[len = size] = 0;
}
String(const unsigned char *text, unsigned size) : String((const char *)text, size) {}
String &operator+=(long long value) { return *this += (long)value; }
String &operator+=(unsigned long long value) { return *this += (unsigned long)value; }
bool isEmpty() const { return !len; }
void clear() { *this = ""; }
