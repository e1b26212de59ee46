"""Arduino libraries' own example sketches, and what each must say of a driven hand."""

import re
import shutil
from functools import cache, partial
from pathlib import Path

import numpy as np
import pytest

from glovebench.firmware.build.toolchain import built
from glovebench.hil.sources.address import open_glove
from support.real_data import DATA

EXACT = "imu.accel_bias_g=0&imu.gyro_bias_dps=0&imu.scale_error=0&imu.cross_axis=0"
EXACT += "&link.loss=0&link.corruption=0&signer.tremor_deg=0"
G = 9.81
# The line to read, and its first numbers with the hand level and with its fingers pointing up.
TILTS = {
    "Adafruit_MPU6050/examples/basic_readings": ("Acceleration", (0, 0, G), (G, 0, 0)),
    "Adafruit_MPU6050/examples/plotter": ("AccelX", (0, 0, G), (G, 0, 0)),
    "Adafruit_MPU6050/examples/mpu6050_unifiedsensors": ("Accel X", (0, 0, G), (G, 0, 0)),
    "MPU6050/examples/MPU6050_raw": ("a/g", (0, 0, 16384), (16384, 0, 0)),
    "MPU6050/examples/MPU6050_DMP6": ("ypr", (0, 0), (None, 90)),
    "MPU6050/examples/MPU6050_DMP6_using_DMP_V6.12": ("ypr", (0, 0), (None, 90)),
    "MPU6050_tockn/examples/GetAllData": ("accX", (0, 0, 1), (1, 0, 0)),
    "MPU6050_tockn/examples/GetAngle": ("angleX", (0, 0), (0, -90)),
    "Adafruit_ADXL345/examples/sensortest": ("X:", (0, 0, 10), (10, 0, 0)),
    "Arduino_LSM9DS1/examples/SimpleAccelerometer": ("\t", (0, 0, 1), (1, 0, 0)),
    "Arduino_LSM9DS1/examples/SimpleMagnetometer": ("\t", (-17.5, 0, -38.4), (38.4, 0, -17.5)),
    "Adafruit_BNO055/examples/rawdata": ("X:", (None, 0, 0), (None, 90)),
    "Adafruit_BNO055/examples/sensorapi": ("X:", (None, 0, 0), (None, 90)),
}


@cache
def libraries():
    archive = DATA.parent / "arduino-libraries.tar.xz"
    return (
        built("examples", archive.stat().st_size, partial(shutil.unpack_archive, archive))
        / "libraries"
    )


def example(scheme, name, more=""):
    (main,) = (libraries() / name).glob("*.ino")
    return open_glove(f"{scheme}://?sketch={main}&libraries={libraries()}&{EXACT}{more}")


def numbers(line):
    return [float(each) for each in re.findall(r"(?<![A-Za-z^\d])-?\d+\.?\d*", line)]


def check_tilt(scheme, name):
    mark, *expected = TILTS[name]
    near = 0.03 * max(abs(value or 0) for each in expected for value in each)
    with example(scheme, name) as glove:
        for pose, own in zip(("open", "tilt-right-x"), expected, strict=True):
            glove.hold(pose, 5)
            seen = numbers([line for line in glove.printed() if mark in line][-1])
            for value, wanted in zip(seen, own, strict=False):
                assert wanted is None or value == pytest.approx(wanted, abs=near), (pose, seen)


def check_turn(scheme, name="Arduino_LSM9DS1/examples/SimpleGyroscope"):
    """A smooth quarter turn about z in 2 s, which at its fastest is 1.875 times its mean."""
    with example(scheme, name) as glove:
        glove.hold("open", 1)
        glove.printed()
        glove.hold("turn-right-z", 2)
        # The library takes a count for 61 thousandths of a deg/s, where the datasheet has 70.
        rows = np.array([numbers(line) for line in glove.printed()])
        assert rows[:, 2].max() == pytest.approx(1.875 * 45 * 61 / 70, abs=2)


def check_converter(scheme, name, folder):
    """Each reads input 0, less input 1 if it takes a difference, at 3 mV a count."""
    board = Path(folder) / "board.toml"
    board.write_text(
        '[inputs]\nflex_index = "ADS0"\n[counts]\nflex_index = { open = 4000, bent = 16000 }'
    )
    with example(scheme, f"Adafruit_ADS1X15/examples/{name}", f"&board={board}") as glove:
        for pose, counts in ("open", 250), ("fist", 1000):
            glove.hold(pose, 3)
            lines = [each for each in glove.printed() if re.match(r"(AIN0|Differential): ", each)]
            assert numbers(lines[-1])[0] == pytest.approx(counts, abs=25)


def check_display(scheme):
    with example(scheme, "LiquidCrystal/examples/HelloWorld") as glove:
        glove.hold("open", 3)
        first, second = glove.displayed()
        assert (first, int(second)) == ("hello, world!", pytest.approx(glove.feed.now_s, abs=1.1))
