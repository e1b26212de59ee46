// Stored values. They outlast a restart, and start empty each time that the glove is opened.
#pragma once
#include <Arduino.h>

#define GB_PREFERENCE(Name, Type, usual)                                                      \
  size_t put##Name(const char *key, Type value) { return putBytes(key, &value, sizeof value); } \
  Type get##Name(const char *key, Type value = usual) { return getBytes(key, &value, sizeof value), value; }

class Preferences {
 public:
  bool begin(const char *name, bool reads_only = false, const char *partition = nullptr) {
    space = name, is_writable = !reads_only;
    return space.size() <= LONGEST_KEY;
  }

  void end() { space = "", is_writable = false; }
  bool isKey(const char *key) { return find(key); }
  size_t getBytesLength(const char *key) { return isKey(key) ? find(key)->size : 0; }

  bool remove(const char *key) {
    if (!is_writable || !isKey(key)) return false;
    Entry *gone = find(key), *next = gone->next();
    return memmove(gone, next, limit() - (uint8_t *)next), true;
  }

  bool clear() {
    for (Entry *each = first(); is_writable && *each->space;)
      if (space == each->space) remove(std::string(each->key).c_str());
      else each = each->next();
    return is_writable;
  }

  size_t putBytes(const char *key, const void *value, size_t size) {
    if (!is_writable || strlen(key) > LONGEST_KEY || space.size() > LONGEST_KEY) return 0;
    remove(key);
    Entry *last = first();
    while (*last->space) last = last->next();
    if (last->bytes + size + sizeof *last > limit()) return 0;
    strcpy(last->space, space.c_str()), strcpy(last->key, key);
    memcpy(last->bytes, value, last->size = size);
    *last->next()->space = 0;
    return gb_spend(2 * GB_MS), size;
  }

  size_t getBytes(const char *key, void *value, size_t room) {
    size_t size = getBytesLength(key);
    return size && size <= room ? memcpy(value, find(key)->bytes, size), size : 0;
  }

  size_t putString(const char *key, const String &text) { return putBytes(key, text.c_str(), text.length() + 1) ? text.length() : 0; }
  String getString(const char *key, const String &usual = "") { return isKey(key) ? String((char *)find(key)->bytes) : usual; }
  size_t getString(const char *key, char *text, size_t room) { return getBytes(key, text, room); }
  GB_PREFERENCE(Bool, bool, false)
  GB_PREFERENCE(Char, int8_t, 0)
  GB_PREFERENCE(UChar, uint8_t, 0)
  GB_PREFERENCE(Short, int16_t, 0)
  GB_PREFERENCE(UShort, uint16_t, 0)
  GB_PREFERENCE(Int, int32_t, 0)
  GB_PREFERENCE(UInt, uint32_t, 0)
  GB_PREFERENCE(Long, int32_t, 0)
  GB_PREFERENCE(ULong, uint32_t, 0)
  GB_PREFERENCE(Long64, int64_t, 0)
  GB_PREFERENCE(ULong64, uint64_t, 0)
  GB_PREFERENCE(Float, float, NAN)
  GB_PREFERENCE(Double, double, NAN)

 private:
  enum { LONGEST_KEY = 15, EEPROM_BYTES = 4096 };
  struct __attribute__((packed)) Entry {
    char space[LONGEST_KEY + 1], key[LONGEST_KEY + 1];
    uint16_t size;
    uint8_t bytes[0];
    Entry *next() { return (Entry *)(bytes + size); }
  };
  std::string space;
  bool is_writable = false;

  static Entry *first() { return (Entry *)(gb_store() + EEPROM_BYTES); }
  static uint8_t *limit() { return gb_store() + GB_STORE_BYTES; }

  Entry *find(const char *key) {
    for (Entry *each = first(); *each->space; each = each->next())
      if (space == each->space && !strcmp(key, each->key)) return each;
    return nullptr;
  }
};
