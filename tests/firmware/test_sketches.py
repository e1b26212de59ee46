"""Sketches as people write them, with no board file."""

from pathlib import Path

import numpy as np
import pytest

import glovebench as gb
from glovebench.core.errors import GlovebenchError
from glovebench.core.store.dataset import save_dataset

pytestmark = pytest.mark.needs("arduino-builder")
BOTH = pytest.mark.parametrize("scheme", ["avr", "native"])
WORD_GLOVE = Path(__file__).parents[2] / "examples" / "word_glove"
CLEAN = "link.loss=0&link.corruption=0"


@pytest.fixture
def source(tmp_path):
    def made(scheme, top="", setup="", loop="", board="", more=""):
        (tmp_path / "my glove.ino").write_text(
            f"{top}\nvoid setup() {{ Serial.begin(115200); {setup} }}\nvoid loop() {{\n{loop}\n}}\n"
        )
        (tmp_path / "board.toml").write_text(board)
        return f"{scheme}://?sketch={tmp_path}&board={tmp_path}/board.toml&{CLEAN}{more}"

    return made


def last_numbers(glove, pose, separator=","):
    glove.hold(pose, 1)
    return np.array(glove.printed()[-1].split(separator), float)


@BOTH
def test_pins_are_wired_by_their_names_and_read_the_given_counts(source, scheme, caplog):
    top = "const int pinky = A0, xpin = A3, batteryPin = A5;\n#define THUMB_PIN A4"
    loop = "".join(
        f"Serial.print(analogRead({pin})); Serial.print(',');"
        for pin in ("pinky", "THUMB_PIN", "xpin")
    )
    board = (
        "[counts]\nflex_little = { open = 900, bent = 700 }\naccel_x = { zero = 500, per_g = 100 }"
    )
    address = source(
        scheme, top, loop=loop + "Serial.println(analogRead(batteryPin)); delay(50);", board=board
    )
    with gb.open_glove(address + "&imu.accel_bias_g=0&imu.scale_error=0") as glove:
        opened, little, up = (
            last_numbers(glove, e) for e in ("open", "bent:little", "tilt-right-x")
        )
    assert (opened[0], little[0]) == pytest.approx((900, 700), abs=35)
    assert little[1:] == pytest.approx(opened[1:], abs=35)
    assert (opened[2], up[2]) == pytest.approx((500, 600), abs=8)
    assert opened[3] == (512 if scheme == "avr" else 2048)
    assert "flex_little on " in caplog.text


def test_a_mux_is_found_and_the_board_file_gives_the_same_run(source, cli, tmp_path):
    loop = """for (int n = 0; n < 5; n++) {
      for (int bit = 0; bit < 3; bit++) digitalWrite(9 - bit, n >> bit & 1);
      delay(1); Serial.print(analogRead(A2)); Serial.print(n < 4 ? ',' : '\\n'); }"""
    address = source("avr", setup="for (int p = 7; p < 10; p++) pinMode(p, OUTPUT);", loop=loop)
    with gb.open_glove(address) as glove:
        rise = -last_numbers(glove, "open") + last_numbers(glove, "bent:ring")
    assert list(rise > 100) == [False, False, False, True, False]
    before = cli("decode", address, "--seconds", 1).out
    assert cli("board", address, "-o", tmp_path / "b.toml").status == 0
    assert cli("decode", f"{address}&board={tmp_path}/b.toml", "--seconds", 1).out == before


@BOTH
def test_a_button_a_pin_an_led_and_an_i2c_display(source, scheme, real_data):
    from support.examples import libraries

    top = (
        "#include <LiquidCrystal_I2C.h>\nLiquidCrystal_I2C lcd(0x27, 16, 2); int key = 4, presses;"
    )
    setup = "lcd.init(); pinMode(key, INPUT_PULLUP); pinMode(13, OUTPUT);"
    loop = """if (!digitalRead(key)) { presses++; while (!digitalRead(key)); }
      digitalWrite(13, presses == 2); lcd.clear(); lcd.print("Presses "); lcd.print(presses);
      lcd.setCursor(2, 1); lcd.print(analogRead(A0)); delay(200);"""
    with gb.open_glove(source(scheme, top, setup, loop, more=f"&libraries={libraries()}")) as glove:
        glove.press("key")
        assert not glove.pin(13)
        glove.press(4)
        glove.set_pin("A0", 777)
        assert (glove.displayed(), glove.pin(13)) == (["Presses 2", "  777"], True)
        assert glove.printed()[-2:] == ["Presses 2", "777"]


def test_software_serial_talks_both_ways_and_is_preferred_to_a_log(source):
    top = "#include <SoftwareSerial.h>\nSoftwareSerial radio(10, 11);"
    loop = """Serial.println("log"); radio.println(analogRead(A0)); delay(100);
      if (radio.available()) radio.println(radio.readStringUntil('!'));"""
    address = source("avr", top, "radio.begin(19200);", loop)
    with gb.open_glove(address) as glove:
        assert last_numbers(glove, "fist") > last_numbers(glove, "open") + 100
        glove.source.read(glove.source.now_s + 0.03)
        for _ in range(3):  # it is deaf while it sends
            glove.send(b"!echo!")
            glove.source.read(glove.source.now_s + 0.04)
        assert "echo" in glove.printed(3)
    with gb.open_glove(address + "&output=serial") as glove:
        assert set(glove.printed(1)) == {"log"}


WIFI = 'WiFi.begin("a", "b"); while (WiFi.status() != WL_CONNECTED) delay(100);'
BLE = """BLEDevice::init("g"); auto *s = BLEDevice::createServer()->createService("1");
  out = s->createCharacteristic("2", BLECharacteristic::PROPERTY_NOTIFY); BLEDevice::startAdvertising();"""
OUTPUTS = {
    "bluetooth": ("#include <BluetoothSerial.h>\nBluetoothSerial out;", 'out.begin("g");', "out.println(line);"),
    "ble": ("#include <BLEDevice.h>\nBLECharacteristic *out;", BLE, "out->setValue(line.c_str()); out->notify();"),
    "udp": ("#include <WiFi.h>\nWiFiUDP out;", WIFI, 'out.beginPacket("h", 1); out.print(line); out.endPacket();'),
    "post": ("#include <ESP8266HTTPClient.h>", WIFI, 'HTTPClient h; h.begin("http://h"); h.POST(line);'),
}  # fmt: skip


@pytest.mark.parametrize("output", OUTPUTS)
def test_an_esp_is_heard_on_the_radio_that_it_uses(source, output, caplog):
    top, setup, send = OUTPUTS[output]
    loop = (
        f'String line = String(analogRead(A0)) + "," + 7; Serial.println("log"); {send} delay(20);'
    )
    with gb.open_glove(source("native", top, setup, loop)) as glove:
        glove.hold("open", 2)
        glove.hold("fist", 1)
        values = glove.read().values
    top_count = 1024 if output == "post" else 4096
    assert (values[0, 0], values[-1, 0]) / np.float64(top_count) == pytest.approx(
        (0.35, 0.65), abs=0.1
    )
    assert set(values[:, 1]) == {7}
    assert f"output={output}" in caplog.text


def test_tasks_timers_and_preferences_run_in_virtual_time(source):
    top = """#include <Preferences.h>
      volatile int ticks; QueueHandle_t queue;
      void count() { ticks++; }
      void feed(void *) { for (int n = 1;; n++) { vTaskDelay(250); xQueueSend(queue, &n, 0); } }"""
    setup = """Preferences kept; kept.begin("g"); kept.putInt("boots", kept.getInt("boots") + 1);
      Serial.printf("boot %ld\\n", kept.getInt("boots")); queue = xQueueCreate(2, sizeof(int));
      xTaskCreatePinnedToCore(feed, "", 2048, NULL, 1, NULL, 0);
      hw_timer_t *timer = timerBegin(0, 80, true); timerAttachInterrupt(timer, count, true);
      timerAlarmWrite(timer, 10000, true); timerAlarmEnable(timer); while (ticks < 3);"""
    loop = """int n; xQueueReceive(queue, &n, portMAX_DELAY); delay(5);
      Serial.printf("%d %d\\n", n, ticks); if (n == 2) delay(9), ESP.restart();"""
    with gb.open_glove(source("native", top, setup, loop)) as glove:
        assert glove.printed(1.2) == ["boot 1", "1 25", "2 50", "boot 2", "1 25"]


def test_a_sketch_that_waits_for_a_command_is_sent_it(source, caplog):
    setup = 'while (Serial.readStringUntil(10) != "START");'
    address = source("native", setup=setup, loop="Serial.println(analogRead(34)); delay(100);")
    with gb.open_glove(address) as glove:
        assert last_numbers(glove, "fist") > 2000
    assert "waits to be sent 'START\\n'" in caplog.text


@pytest.mark.parametrize(
    ("scheme", "top", "loop", "phrase"),
    [
        ("avr", "#include <Absent.h>", "", "no library has Absent.h"),
        ("avr", "#include <BluetoothSerial.h>", "", "run the sketch on native://"),
        ("avr", "", "nothing();", r"my glove.ino:4:\d+: error: 'nothing' was not declared"),
        ("avr", "void bad() { *(volatile char *)0xF000 = 1; }", "bad();", "in bad at my glove.ino:1"),
        ("avr", "const char big[32000] PROGMEM = {1};", "Serial.print(pgm_read_byte(big + millis()));", "bootloader"),
        ("native", "#include <SPIFFS.h>", "", "does not provide SPIFFS.h"),
        ("native", "#include <sys/socket.h>", "if (millis() > 1e12) socket(0, 0, 0);", "does not provide socket"),
        ("native", "int part(int n) { return 9 / n; }", "part(0);", "by zero after .* in part at my glove.ino:1"),
    ],
)  # fmt: skip
def test_what_goes_wrong_is_named(source, scheme, top, loop, phrase):
    with (
        pytest.raises(GlovebenchError, match=phrase),
        gb.open_glove(source(scheme, top, loop=loop)) as g,
    ):
        g.printed(1)


def test_a_part_that_is_not_modelled_is_named(source, cli, caplog):
    setup = "Wire.begin(); Wire.beginTransmission(0x4d); if (Wire.endTransmission()) for (;;);"
    result = cli("decode", source("native", "#include <wire.h>", setup), "--text")
    assert (result.status, "printed nothing" in result.err) == (2, True)
    assert "I2C address 0x4d" in caplog.text


def test_the_takes_drive_the_pins_and_the_firmwares_own_words_are_scored(cli, tmp_path):
    poses = {"yes": [310, 310, 310], "one": [310, 240, 310], "two": [310, 240, 240]}
    for name, own in (
        ("right", poses),
        ("swapped", poses | {"one": poses["two"], "two": poses["one"]}),
    ):
        takes = [np.array([[240] * 3] * 30 + [row] * 40 + [[240] * 3]) for row in own.values()]
        save_dataset(
            gb.Dataset.from_arrays(takes, list(own), channels=["thumb", "index", "middle"]),
            tmp_path / name,
        )
    address = f"avr://?sketch={WORD_GLOVE}&{CLEAN}&dataset={tmp_path}/"
    run = cli("run", f"{address}right&words=one,yes,two", "--model", "device", "--json")
    assert [each["word"] for each in run.objects] == ["one", "yes", "two"]
    for name, status in ("right", 0), ("swapped", 1):
        assert cli("bench", address + name, "--model", "device", "--sentences", 1).status == status
    options = "--model", "device", "--seeds", 1, "--sentences", 1, "--jobs", 1, "--json"
    quiet, noisy = cli(
        "sweep", address + "right", "--vary", "extra_noise.index=0,200", *options
    ).objects
    assert quiet["word_error_rate"] == 0 < noisy["word_error_rate"]


def test_arduino_cli_is_used_if_it_is_there(source, tmp_path, monkeypatch):
    tool = tmp_path / "bin" / "arduino-cli"
    tool.parent.mkdir()
    tool.write_text('#!/bin/sh\necho "error: asked to $1 for $4"; exit 1')
    tool.chmod(0o755)
    monkeypatch.setenv("PATH", str(tool.parent), prepend=":")
    with pytest.raises(GlovebenchError, match="asked to compile for arduino:avr:uno"):
        gb.open_glove(source("avr"))
