// A hobbyist's glove, wired unlike the reference: an 8-input MUX on A3, the thumb straight on A1,
// and the IMU at 0x69. It prints comma-separated text at 25 Hz.
#include <Wire.h>

unsigned long last;

void setup() {
  Serial.begin(57600);
  for (int pin = 8; pin <= 10; pin++) pinMode(pin, OUTPUT);
  Wire.begin();
  Wire.beginTransmission(0x69);
  Wire.write(0x6B);
  Wire.write(0);
  Wire.endTransmission();
  Serial.println("My glove v2");
}

void loop() {
  if (millis() - last < 40) return;
  last += 40;
  Serial.print(analogRead(A1));
  for (int input = 7; input > 3; input--) {
    for (int bit = 0; bit < 3; bit++) digitalWrite(10 - bit, input >> bit & 1);
    delayMicroseconds(100);
    Serial.print(',');
    Serial.print(analogRead(A3));
  }
  Wire.beginTransmission(0x69);
  Wire.write(0x3B);
  Wire.endTransmission(false);
  Wire.requestFrom(0x69, 6);
  for (int axis = 0; axis < 3; axis++) {
    int high = Wire.read();
    Serial.print(',');
    Serial.print((int)(high << 8 | Wire.read()));
  }
  Serial.println();
}
