import sys

import numpy as np
import pytest

from glovebench.firmware.build.avr import build_for_avr
from glovebench.firmware.build.image import load_image
from glovebench.hil.sources.address import open_glove
from support.sketches import patched

pytestmark = pytest.mark.needs("avr-gcc")

QUIET = "flex.noise_counts=0&hall.noise_counts=0&adc.noise_counts=0&imu.accel_noise_g=0"
QUIET += "&imu.gyro_noise_dps=0&signer.tremor_deg=0&link.loss=0&link.corruption=0&seed=2"


@pytest.mark.parametrize("mhz", [8, 16])
def test_the_reference_firmware_passes_every_check(cli, mhz):
    result = cli("conform", f"avr://?mhz={mhz}" + "&board.hands=left" * (mhz == 16), "--json")
    assert [each["status"] for each in result.objects] == ["pass"] * 37
    assert result.status == 0


def test_it_takes_under_half_of_the_flash_and_ram():
    image = load_image(build_for_avr())
    assert 1000 < len(image.flash) < 32_768 / 2
    assert 100 < image.ram_bytes < 2048 / 2


def test_it_agrees_with_the_python_board_within_a_count_and_on_the_words(model):
    held, words = {}, {}
    for scheme in "sim", "avr":
        with open_glove(f"{scheme}://?{QUIET}") as glove:
            glove.sign("ben", "ev", "gitmek")
            words[scheme] = [word.text for word in model.listen(glove)]
            for pose in "fist", "bend-left-ring", "touch-right-index", "tilt-right-y":
                glove.hold(pose, 0.3)
                counts = {
                    r.hand: r.samples.counts[-1]
                    for b in glove.feed.batches(glove.source.busy_until_s + 0.2)
                    for r in b.readings
                }
                held.setdefault(scheme, []).append([counts["right"], counts["left"]])
    assert np.abs(np.subtract(held["sim"], held["avr"])).max() <= 1
    assert np.ptp(held["avr"], axis=0).max() > 100
    assert words["sim"] == words["avr"] == ["ben", "ev", "gitmek"]


def test_the_bytes_do_not_depend_on_the_size_of_reads():
    def events(step_s):
        with open_glove("avr://?board.hands=left&fault=reset@0.5+0.3") as glove:
            return [
                e for n in range(1, round(2 / step_s) + 1) for e in glove.source.read(n * step_s)
            ]

    assert events(1 / 128) == events(2.0)
    assert len(events(2.0)) > 45


def test_a_hex_file_runs_like_its_elf(cli, tmp_path):
    for name in "glove.hex", "glove.elf":
        assert cli("firmware", "-o", tmp_path / name, "--mhz", 16).status == 0
    rows = [
        cli("decode", f"avr://?elf={tmp_path / name}&mhz=16", "--seconds", 1).out
        for name in ("glove.hex", "glove.elf")
    ]
    assert rows[0] == rows[1]
    assert len(rows[0].splitlines()) in (37, 38)


def test_a_wrong_binary_is_refused(cli, tmp_path):
    (tmp_path / "cut.elf").write_bytes(build_for_avr().read_bytes()[:300])
    (tmp_path / "junk.hex").write_bytes(np.random.default_rng(0).bytes(999))
    (tmp_path / "empty.hex").write_text(":00000001FF\n")
    for name in "cut.elf", "junk.hex", "empty.hex", "absent.elf":
        cli("decode", f"avr://?elf={tmp_path / name}").assert_refused(name)
    cli("decode", f"avr://?elf={sys.executable}").assert_refused("not for an AVR")


@pytest.mark.parametrize(
    ("code", "phrase"),
    [
        ("((void (*)())0x3000)();", "jumping outside its program after"),
        ("*(volatile char *)0xF000 = 1;", "crashed"),
        ("cli(); sleep_mode();", "interrupts off"),
        ("cli(); for (;;);", "nothing arrived"),
    ],
)
def test_a_crash_or_a_hang_is_a_clear_failure(cli, tmp_path, code, phrase):
    address = f"avr://?elf={patched(tmp_path, ('  Serial.begin(BAUD);', code))}"
    cli("decode", address).assert_refused(phrase)
    statuses = [each["status"] for each in cli("conform", address, "--json").objects]
    assert statuses == ["fail"] + ["skip"] * 36


def test_a_missing_toolchain_gives_the_install_line(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("GLOVEBENCH_CACHE", str(tmp_path))
    cli("decode", "avr://").assert_refused("arduino-builder is not installed", "apt-get install")
