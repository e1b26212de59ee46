// One hand of the reference glove, for an Arduino Pro Mini (ATmega328P, 8 or 16 MHz).
// Wiring and flashing are in docs/firmware.md. It has run only in emulation.
#include <Wire.h>
#include <avr/sleep.h>

#include "glove_frame.h"

#ifndef GLOVE_HAND
#define GLOVE_HAND GLOVE_RIGHT  // or GLOVE_LEFT
#endif

const uint32_t BAUD = 38400;
const uint8_t START_RATE_HZ = 36;
const uint8_t SELECT_PINS[4] = {2, 3, 4, 5};  // S0 to S3 of the 74HC4067
const uint8_t MUX_PIN = A0;
const unsigned SETTLE_US = 60;  // with the ADC's own 12 us, 7 time constants of 25 kOhm and 400 pF
const uint8_t IMU = 0x68;
const uint32_t I2C_TIMEOUT_US = 2000;  // the longest transfer takes 0.7 ms
const uint32_t IMU_POWER_UP_MS = 100;  // before it takes register writes
const uint32_t IMU_START_US = 70000;   // its gyroscope: 60 ms in an MPU-6050, 70 in an MPU-6500
const uint32_t SECOND_US = 1000000;
const int32_t TICK_US = 64UL * 256 / (F_CPU / 1000000);  // Timer0 ends a sleep this often

glove_hello status = {{1, 0, 0}, START_RATE_HZ, 0, 10, 8, 2000, 0, 1, BAUD, 1, 0, 0};
glove_parser parser;
uint8_t sequence;
uint32_t periodUs, nextSampleUs, nextHelloUs, imuStartedUs;
bool imuIsStarting;

uint32_t nowUs() { return micros() + GLOVE_POWER_UP_TIME_US; }

// Negative once `when` has passed. A signed difference stays right across the clock's wrap.
int32_t until(uint32_t when) { return (int32_t)(when - nowUs()); }

void noteImuFailure() {
  status.self_test = Wire.getWireTimeoutFlag() ? GLOVE_IMU_BUS_HUNG : GLOVE_IMU_MISSING;
  Wire.clearWireTimeoutFlag();
}

bool writeImu(uint8_t reg, uint8_t value) {
  Wire.beginTransmission(IMU);
  Wire.write(reg);
  Wire.write(value);
  return Wire.endTransmission() == 0;
}

// A chip that lost count in mid-byte holds SDA low, until up to nine clocks have let it finish.
// The pins are only ever pulled low or let go, since the IMU may run on a lower supply.
void startBus() {
  Wire.end();
  for (uint8_t n = 0; n < 9 && !digitalRead(SDA); n++) {
    pinMode(SCL, OUTPUT);
    delayMicroseconds(5);
    pinMode(SCL, INPUT);
    delayMicroseconds(5);
  }
  Wire.begin();
  Wire.setClock(400000);
  Wire.setWireTimeout(I2C_TIMEOUT_US, true);
}

// WHO_AM_I is not checked: boards sold as the MPU-6050 give several answers and work alike.
void startImu() {
  startBus();
  bool started = writeImu(0x6B, 0x01)      // wake up, clocked by the X gyroscope
                 && writeImu(0x1A, 0x03)   // filter at 42 Hz
                 && writeImu(0x1B, 0x18)   // 2000 deg/s
                 && writeImu(0x1C, 0x10)   // 8 g
                 && writeImu(0x1D, 0x03);  // an MPU-6500 filters its accelerometer apart
  status.self_test = 0;
  imuIsStarting = true;
  imuStartedUs = nowUs() + IMU_START_US;
  if (!started) noteImuFailure();
}

bool readImu(int16_t *values) {
  if (imuIsStarting && until(imuStartedUs) <= 0) imuIsStarting = false;
  if (status.self_test || imuIsStarting) return false;
  Wire.beginTransmission(IMU);
  Wire.write(0x3B);
  if (Wire.endTransmission(false) != 0 || Wire.requestFrom(IMU, (uint8_t)14) != 14) {
    noteImuFailure();
    return false;
  }
  uint16_t any = 0;
  for (uint8_t n = 0; n < 7; n++) {
    uint8_t high = Wire.read(), low = Wire.read();
    int16_t value = (uint16_t)high << 8 | low;
    if (n != 3) *values++ = value;  // the fourth word is the temperature
    any |= value;
  }
  // All zeros, once it has had time to start: a dip in its supply has put it back to sleep.
  if (!any) status.self_test = GLOVE_IMU_MISSING;
  return any != 0;
}

uint16_t readMux(uint8_t channel) {
  for (uint8_t bit = 0; bit < 4; bit++) digitalWrite(SELECT_PINS[bit], channel >> bit & 1);
  delayMicroseconds(SETTLE_US);
  return analogRead(MUX_PIN);
}

void sendSample() {
  glove_stamp stamp = {GLOVE_HAND, sequence++, nowUs()};
  glove_sample sample = {};
  for (uint8_t n = 0; n < GLOVE_ANALOG_CHANNELS; n++) sample.analog[n] = readMux(n);
  sample.imu_fault = !readImu(sample.imu);
  uint8_t frame[GLOVE_FRAME_BYTES];
  glove_encode_sample(frame, &stamp, &sample);
  Serial.write(frame, sizeof frame);
}

void sendHello(uint8_t command, uint8_t reply) {
  glove_stamp stamp = {GLOVE_HAND, sequence, nowUs()};
  status.command = command;
  status.reply = reply;
  uint8_t frame[GLOVE_FRAME_BYTES];
  glove_encode_hello(frame, &stamp, &status);
  Serial.write(frame, sizeof frame);
}

void setRate(uint8_t hertz) {
  status.rate_hz = hertz;
  periodUs = SECOND_US / hertz;
  nextSampleUs = nowUs();
}

uint8_t obey(uint8_t command, uint8_t argument) {
  switch (command) {
    case GLOVE_HELLO:
      return GLOVE_ACCEPTED;
    case GLOVE_START:
      if (!status.streaming) nextSampleUs = nowUs();
      status.streaming = 1;
      return GLOVE_ACCEPTED;
    case GLOVE_STOP:
      status.streaming = 0;
      return GLOVE_ACCEPTED;
    case GLOVE_SET_RATE:
      if (argument == 0 || argument > status.max_rate_hz) return GLOVE_REFUSED;
      setRate(argument);
      return GLOVE_ACCEPTED;
  }
  return GLOVE_UNKNOWN;
}

void setup() {
  for (uint8_t bit = 0; bit < 4; bit++) pinMode(SELECT_PINS[bit], OUTPUT);
  Serial.begin(BAUD);
  delay(IMU_POWER_UP_MS);
  startImu();
  delay(IMU_START_US / 1000 + 1);
  status.max_rate_hz = glove_max_rate_hz(BAUD, 1);
  sendHello(0, GLOVE_ACCEPTED);
  setRate(START_RATE_HZ);
  nextHelloUs = nowUs() + SECOND_US;
}

void loop() {
  uint8_t command, argument;
  if (Serial.available() && glove_parse(&parser, Serial.read(), &command, &argument)) {
    sendHello(command, obey(command, argument));
  }

  bool sampled = status.streaming && until(nextSampleUs) <= 0;
  if (sampled) {
    sendSample();
    nextSampleUs += periodUs;
    if (until(nextSampleUs) < -(int32_t)periodUs) nextSampleUs = nowUs();  // never rush to catch up
  }

  // Straight after a sample or well before one, so that the hello cannot delay it.
  bool idle = sampled || !status.streaming || until(nextSampleUs) > 8000;
  if (idle && until(nextHelloUs) <= 0) {
    nextHelloUs += SECOND_US;
    if (status.self_test) startImu();
    sendHello(0, GLOVE_ACCEPTED);
  }

  if (!Serial.available() && (!status.streaming || until(nextSampleUs) > TICK_US)) {
    set_sleep_mode(SLEEP_MODE_IDLE);
    sleep_mode();
  }
}
