"""A build always reflects every file that it reads."""

import shutil

import pytest

from glovebench.firmware.build.avr import build_for_avr
from glovebench.firmware.build.toolchain import ToolchainError

pytestmark = pytest.mark.needs("avr-gcc")


@pytest.mark.parametrize("header", ["src/config.h", "../config.h"])
def test_a_changed_header_changes_the_hex_wherever_it_lies(cli, tmp_path, header):
    sketch, built = tmp_path / "mine", tmp_path / "mine" / "mine.hex"
    (sketch / "src").mkdir(parents=True)
    (sketch / "mine.ino").write_text(
        f'#include "{header}"\nvoid setup() {{ Serial.begin(BAUD); }}\nvoid loop() {{}}'
    )
    images = set()
    for baud in 9600, 57600:
        (sketch / header).write_text(f"#define BAUD {baud}")
        assert cli("firmware", "--sketch", sketch, "-o", built, "--force").status == 0
        images.add(built.read_text())
    assert len(images) == 2
    (sketch / header).write_text("#error no glove")
    cli("firmware", "--sketch", sketch, "-o", built, "--force").assert_refused("no glove")


def test_a_changed_header_of_the_arduino_core_is_compiled(tmp_path, monkeypatch):
    core = shutil.copytree("/usr/share/arduino/hardware/arduino/avr", tmp_path / "avr")
    monkeypatch.setenv("GLOVEBENCH_ARDUINO", str(core))
    assert build_for_avr().exists()
    (core / "cores/arduino/Print.h").write_text("#error another core")
    with pytest.raises(ToolchainError, match="another core"):
        build_for_avr()
