"""A library's own example, unchanged, reports what is driven. benchmarks/examples.py has them
all."""

import pytest

from support import examples

pytestmark = [
    pytest.mark.needs("arduino-builder"),
    pytest.mark.usefixtures("real_data"),
    pytest.mark.parametrize("scheme", ["avr", "native"]),
]


@pytest.mark.parametrize(
    "name",
    [
        "MPU6050/examples/MPU6050_DMP6",
        "MPU6050_tockn/examples/GetAllData",
        "Adafruit_ADXL345/examples/sensortest",
        "Arduino_LSM9DS1/examples/SimpleAccelerometer",
        "Adafruit_BNO055/examples/rawdata",
    ],
)
def test_a_motion_sensor_shows_which_way_is_up(scheme, name):
    examples.check_tilt(scheme, name)


def test_a_gyroscope_shows_the_speed_of_a_turn(scheme):
    examples.check_turn(scheme)


def test_a_converter_that_signals_on_a_pin_reads_the_given_counts(scheme, tmp_path):
    examples.check_converter(scheme, "continuous", tmp_path)


def test_a_parallel_display_shows_its_text(scheme):
    examples.check_display(scheme)
