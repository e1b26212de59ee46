// The installed AVR core's portable classes, and the Arduino main loop.
#include <Arduino.h>

#include "IPAddress.cpp"
#include "Print.cpp"
#include "Stream.cpp"
#include "WString.cpp"

void serialEvent() __attribute__((weak));

int main() {
  setup();
  for (;;) {
    loop();
    if (serialEvent && Serial.available()) serialEvent();
    gb_poll();
  }
}
