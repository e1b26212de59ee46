"""Each mistake that people make fails the check that names it."""

from pathlib import Path

import pytest

from support.sketches import patched

pytestmark = pytest.mark.needs("avr-gcc")

SAMPLE = "    sendSample();\n"
PARSE = "Serial.available() && glove_parse(&parser, Serial.read(), &command, &argument)"
BLOCKING = """bool next(uint8_t *c, uint8_t *a) {
  uint8_t bytes[6] = {0};
  bool found = false;
  Serial.readBytes(bytes, 6);
  for (uint8_t n = 0; n < 6; n++) found = glove_parse(&parser, bytes[n], c, a);
  return found;
}
void setup() {"""

MISTAKES = {
    "debug prints": ("framing", ("nextHelloUs += SECOND_US;", 'nextHelloUs += SECOND_US; Serial.println("loop alive");')),
    "println after each frame": ("framing", (SAMPLE, SAMPLE + "Serial.println();")),
    "sync sent as a 16-bit number": ("framing", ("frame[0] = 0xA5;", "frame[0] = 0x5A;"), ("frame[1] = 0x5A;", "frame[1] = 0xA5;")),
    "version in the wrong bits": ("header", ("VERSION << 4", "VERSION << 5")),
    "wrong CRC start value": ("crc", ("crc = 0xFFFF", "crc = 0")),
    "CRC low byte first": ("crc", ("frame[34] =", "frame[35]="), ("frame[35] =", "frame[34]=")),
    "CRC over the sync bytes": ("crc", ("crc16(frame + 2, 32)", "crc16(frame, 34)")),
    "waits to be started": ("streams-unasked", ("2000, 0, 1, BAUD", "2000, 0, 0, BAUD")),
    "IMU left asleep": ("ranges", ("writeImu(0x6B, 0x01)", "true"), ("return any != 0;", "return true;"), ("if (!any)", "if (0)")),
    "IMU byte order": ("ranges", ("high << 8 | low", "low << 8 | high")),
    "stuck counter": ("sequence", ("sequence++", "sequence")),
    "hellos use up numbers": ("sequence", ("{GLOVE_HAND, sequence, nowUs()}", "{GLOVE_HAND, sequence++, nowUs()}")),
    "counter modulo 255": ("sequence-wrap", (SAMPLE, SAMPLE + "sequence %= 255;")),
    "milliseconds for microseconds": ("time", ("sequence++, nowUs()}", "sequence++, millis()}")),
    "comparison that fails at the wrap": ("time-wrap", ("&& until(nextSampleUs) <= 0", "&& nowUs() >= nextSampleUs")),
    "drifting delay() loop": ("rate", ("nextSampleUs += periodUs;", "delay(periodUs / 1000); nextSampleUs = nowUs();")),
    "period in whole milliseconds": ("rate", ("SECOND_US / hertz", "1000 / hertz * 1000UL")),
    "blinks with delay()": ("jitter", ("nextHelloUs += SECOND_US;", "nextHelloUs += SECOND_US; delay(45);")),
    "9,600 baud": ("link-budget", ("BAUD = 38400", "BAUD = 9600")),
    "hello only at power-up": ("hello", ("if (idle &&", "if (0 &&")),
    "range given as its register code": ("hello-fields", ("10, 8, 2000", "10, 8, 3")),
    "never reads commands": ("command-hello", (PARSE, "Serial.read() == 999")),
    "stop does nothing": ("command-stop", ("status.streaming = 0;", "")),
    "start clears the counter": ("command-start", ("status.streaming = 1;", "status.streaming = 1; sequence = 0;")),
    "new rate only announced": ("set-rate", ("setRate(argument);", "status.rate_hz = argument;")),
    "any rate accepted": ("refuses-rate", (" || argument > status.max_rate_hz", "")),
    "unknown commands accepted": ("unknown-command", ("return GLOVE_UNKNOWN;", "return GLOVE_ACCEPTED;")),
    "command CRC unchecked": ("junk", ("crc16(last + 2, 4) != 0", "0")),
    "blocking command parser": ("half-command", ("void setup() {", BLOCKING), (PARSE, "Serial.available() && next(&command, &argument)")),
    "rate kept in EEPROM": ("restart", ("setRate(argument);", "setRate(argument); eeprom_write_byte(0, argument);"), ("setRate(START_RATE_HZ);", "setRate(status.rate_hz);"), ("  Serial.begin(BAUD);", "Serial.begin(BAUD); if (eeprom_read_byte(0) != 255) status.rate_hz = eeprom_read_byte(0);"), ("#include <Wire.h>", "#include <Wire.h>\n#include <avr/eeprom.h>")),
    "swapped select pins": ("channel-order", ("{2, 3, 4, 5}", "{3, 2, 4, 5}")),
    "temperature read as an axis": ("channel-order", ("if (n != 3)", "if (n != 6)")),
    "lost sign": ("sign", ("*values++ = value;", "*values++ = value & 0x7FFF;")),
    "inverted flex": ("sign", ("return analogRead", "return 1023 - analogRead")),
    "gyroscope range not as announced": ("scale", ("writeImu(0x1B, 0x18)", "writeImu(0x1B, 0x10)")),
    "8-bit readings": ("scale", ("analogRead(MUX_PIN)", "analogRead(MUX_PIN) >> 2")),
    "no settling": ("crosstalk", ("delayMicroseconds(SETTLE_US);", ""), ("bit = 0; bit < 4; bit++) digitalWrite(SELECT_PINS[bit], channel >> bit & 1);", "bit = 0; bit < 1; bit++) PORTD = (PORTD & 0xC3) | channel << 2;")),
    "IMU failure not flagged": ("imu-missing", ("sample.imu_fault = !readImu", "readImu")),
    "no I2C time-out": ("bus-hang", ("Wire.setWireTimeout(I2C_TIMEOUT_US, true);", "")),
    "another baud than the hello's": ("baud", ("Serial.begin(BAUD)", "Serial.begin(115200)")),
    "a pull-up on the MUX": ("scale", ("  Serial.begin(BAUD);", "Serial.begin(BAUD); pinMode(MUX_PIN, INPUT_PULLUP);")),
    "IMU read at once": ("imu-start", ("IMU_START_US = 70000", "IMU_START_US = 5000")),
    "bus never clocked": ("bus-clear", ("n < 9 &&", "n < 0 &&")),
    "a 16-bit time": ("short-timers", ("if (idle && until(nextHelloUs) <= 0) {", "static uint16_t lastHelloMs; if (millis() - lastHelloMs >= 1000) { lastHelloMs = millis();")),
    "a time that must rise, in millis()": ("millis-wrap", ("&& until(nextSampleUs) <= 0;", "&& millis() > lastMs && millis() - lastMs >= 28; if (sampled) lastMs = millis();"), ("uint8_t sequence;\nuint32_t periodUs", "uint8_t sequence; uint32_t lastMs, periodUs")),
    "a time that must rise, in micros()": ("micros-wrap", ("&& until(nextSampleUs) <= 0;", "&& micros() > lastUs && micros() - lastUs >= 27778; if (sampled) lastUs = micros();"), ("uint8_t sequence;\nuint32_t periodUs", "uint8_t sequence; uint32_t lastUs, periodUs")),
    "a stack that just fits": ("stack", ("void setup() {", "void __attribute__((noinline)) deep() { volatile char pad[1]; for (char *at = &__heap_start + 4; at < pad - 9; at++) *at = 0; }\nvoid setup() { deep();"), ("#include <Wire.h>", "#include <Wire.h>\nextern char __heap_start;")),
    "a leak": ("heap", ("nextHelloUs += SECOND_US;", "nextHelloUs += SECOND_US; *(volatile char *)malloc(4) = 0;")),
}  # fmt: skip


def failures(result):
    return {each["check"]: each for each in result.objects if each["status"] == "fail"}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_fails_the_check_that_names_it(cli, tmp_path, mistake):
    check, *changes = MISTAKES[mistake]
    result = cli("conform", f"avr://?elf={patched(tmp_path, *changes)}", "--json", "--check", check)
    assert result.status == 1
    failure = failures(result)[check]
    assert all(failure[part] for part in ("expected", "message", "evidence", "fix"))


TEXT_GLOVE = Path(__file__).parent / "text_glove"
TEXT_MISTAKES = {
    "a field left out": ("field-count", ("input > 3", "input > 4")),
    "a field now and then": ("field-count", ("  Serial.println();", 'Serial.println(last % 400 ? "" : ",1");')),
    "unsigned IMU values": ("ranges", ("(int)(high", "(unsigned)(high")),
    "a slow loop": ("rate", ("last += 40;", "delay(10); last = millis();")),
    "a pause each second": ("jitter", ("last += 40;", "last += 40; if (last % 1000 == 0) delay(150);")),
    "9,600 baud": ("link-budget", ("begin(57600)", "begin(9600)"), ("baud = 57_600", "")),
    "calibrates only once": ("restart", ("  Wire.begin();", "Wire.begin(); while (eeprom_read_byte(0) == 1); eeprom_write_byte(0, 1);"), ("#include <Wire.h>", "#include <Wire.h>\n#include <avr/eeprom.h>")),
    "select pins reversed": ("channel-order", ("10 - bit", "8 + bit")),
}  # fmt: skip


def conform_text(cli, folder, *changes, check=""):
    elf = patched(folder, *changes, original=TEXT_GLOVE, clock_hz=16_000_000)
    address = f"avr://?elf={elf}&board={folder / 'sketch/board.toml'}"
    return cli(
        "conform", address, "--layout", TEXT_GLOVE / "layout.toml", "--json", "--check", check
    )


def test_a_differently_wired_text_sketch_passes_every_check(cli, tmp_path):
    assert [each["status"] for each in conform_text(cli, tmp_path).objects] == ["pass"] * 7 + [
        "skip"
    ] + ["pass"] * 5


@pytest.mark.parametrize("mistake", TEXT_MISTAKES)
def test_a_mistake_in_text_firmware_fails_the_check_that_names_it(cli, tmp_path, mistake):
    check, *changes = TEXT_MISTAKES[mistake]
    assert check in failures(conform_text(cli, tmp_path, *changes, check=check))


def test_a_glove_at_two_hertz_is_listened_to_for_long_enough(cli, tmp_path):
    elf = patched(
        tmp_path, ("< 40)", "< 500)"), ("+= 40", "+= 500"), original=TEXT_GLOVE, clock_hz=16_000_000
    )
    address = f"avr://?elf={elf}&board={TEXT_GLOVE / 'board.toml'}"
    options = "--layout", TEXT_GLOVE / "layout.toml", "--rate", 2, "--check", "T3,T4,T6,T7"
    assert [each["status"] for each in cli("conform", address, *options, "--json").objects] == [
        "pass"
    ] * 4
