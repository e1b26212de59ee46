import pytest

from glovebench.firmware.build.image import Image
from support.bootloader import blank_board

pytestmark = pytest.mark.needs("avrdude")


def sketch_saying(cli, folder, word):
    (folder / "s.ino").write_text(
        "void setup() { Serial.begin(38400); }\n"
        f'void loop() {{ Serial.println("{word}"); delay(200); }}'
    )
    assert (
        cli("firmware", "--sketch", folder / "s.ino", "--mhz", 16, "-o", folder / "s.hex").status
        == 0
    )
    return folder / "s.hex"


def test_a_flashed_board_runs_the_build(cli, tmp_path):
    built = sketch_saying(cli, tmp_path, "flashed")
    with blank_board() as port:
        assert "Wrote and verified" in cli("flash", built, port).err
        assert "flashed" in cli("decode", port, "--text", "--seconds", 3).out.splitlines()


def test_the_plugin_flashes_before_the_tests(cli, pytester):
    built = sketch_saying(cli, pytester.path, "fresh")
    pytester.makepyfile("def test_it(glove):\n    assert 'fresh' in glove.printed(3)")
    with blank_board() as port:
        pytester.runpytest_subprocess(f"--glove={port}", f"--glove-flash={built}").assert_outcomes(
            passed=1
        )


def test_what_cannot_be_flashed_is_refused(cli, tmp_path):
    for name, size in ("whole.hex", 32_300), ("uno.hex", 31_000):
        (tmp_path / name).write_bytes(Image(b"\x0c\x94" + bytes(size)).as_hex())
    cli("flash", tmp_path / "whole.hex", tmp_path / "port").assert_refused("bootloader leaves free")
    cli("flash", tmp_path / "uno.hex", tmp_path / "port", "--baud", 57600).assert_refused("30720")
    cli("flash", tmp_path / "uno.hex", tmp_path / "port").assert_refused("flashing failed")
    cli("flash", tmp_path / "uno.hex", "sim://").assert_refused("no serial port")
