"""Every example of a library for a modelled part, on both boards."""

import logging
import sys
import tempfile
from functools import partial
from pathlib import Path

from glovebench.core.errors import GlovebenchError

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support import examples

# These have no one right answer, so only what they last said is shown.
SHOWN = (
    "Adafruit_MPU6050/examples/motion_detection", "Adafruit_MPU6050/examples/sleep_demo",
    "MPU6050/examples/IMU_Zero", *(f"LiquidCrystal/examples/{each}" for each in (
        "Autoscroll", "Blink", "Cursor", "CustomCharacter", "Display", "Scroll", "SerialDisplay",
        "setCursor", "TextDirection",
    )),
)  # fmt: skip


def last_said(scheme, name):
    with examples.example(scheme, name) as glove:
        glove.hold("tilt-right-x", 2)
        lines = glove.printed(1)
        glove.send(b"glove")
        return (lines + glove.printed(3))[-2:]


if __name__ == "__main__":
    logging.disable()
    with tempfile.TemporaryDirectory() as folder:
        checks = {name: partial(examples.check_tilt, name=name) for name in examples.TILTS}
        checks |= {"SimpleGyroscope": examples.check_turn, "HelloWorld": examples.check_display}
        for name in "singleended", "differential", "continuous", "comparator", "nonblocking":
            checks[name] = partial(examples.check_converter, name=name, folder=folder)
        checks |= {name: partial(last_said, name=name) for name in SHOWN}
        for scheme in sys.argv[1:] or ("avr", "native"):
            for name, check in checks.items():
                try:
                    result = check(scheme) or ("right" if name not in SHOWN else "NOTHING")
                except (AssertionError, GlovebenchError, IndexError, ValueError) as error:
                    result = f"FAILED: {error!r}"
                print(f"{scheme} {name}: {result}", flush=True)
