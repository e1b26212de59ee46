"""Builds for the ATmega328P."""

import re
from pathlib import Path

from glovebench.core.data import Hand
from glovebench.firmware.build.arduino import Target, compile_sketch, installed_avr_core
from glovebench.firmware.build.sketch import REFERENCE, Sketch

_OF_ESP = re.compile(r"ESP8266|BluetoothSerial|BLEDevice|^esp_|^Preferences|^HTTPClient|^WiFi\.h")


def lacks_library(header: str) -> str:
    return (
        f"no library has {header}: install it in your sketchbook, "
        "or name its folder with libraries=DIR"
    )


def _lacks(header: str) -> str:
    if _OF_ESP.search(header):
        return f"{header} is for an ESP32 or ESP8266: run the sketch on native://"
    return lacks_library(header)


def build_for_avr(
    sketch: Sketch | None = None,
    clock_hz: int = 8_000_000,
    hand: Hand = "right",
    is_uno: bool = False,
) -> Path:
    """The ELF file, by default of the reference sketch. An Uno's bootloader leaves more room."""
    is_fast = clock_hz == 16_000_000
    board = "uno" if is_uno and is_fast else f"pro:cpu={16 if is_fast else 8}MHzatmega328"
    # Debian's core needs the first with Debian's compiler.
    flags = ["-DDECIMAL_DIG=__DECIMAL_DIG__", f"-DGLOVE_HAND=GLOVE_{hand.upper()}"]
    flags += ["-UF_CPU", f"-DF_CPU={clock_hz}L"]
    target = Target(f"arduino:avr:{board}", installed_avr_core(), _lacks, tuple(flags))
    return compile_sketch(sketch or Sketch(Sketch.at(REFERENCE).files, ()), target)
