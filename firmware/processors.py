"""The chips that firmware can run on, and the names of their pins."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from glovebench.core.errors import InputError

Pin = int | str


@dataclass(frozen=True)
class Processor:
    """`rare_names` are of pins that only some boards with this chip have."""

    name: str
    adc_bits: int
    supply_v: float
    pin_names: Mapping[str, int] = field(repr=False, compare=False)
    analog_pins: range
    rare_names: tuple[str, ...] = ()

    @property
    def is_native(self) -> bool:
        return self.name.startswith("esp")

    def pin(self, name: Pin) -> int:
        """Its Arduino number, from that or from a name such as A0, D2 or GPIO34."""
        text = str(name).strip().upper()
        numbered = re.fullmatch(r"(?:GPIO(?:_NUM_)?|D)?(\d{1,2})", text)
        number = self.pin_names.get(text, int(numbered[1]) if numbered else -1)
        if not 0 <= number < self.analog_pins.stop:
            raise InputError(f"the {self.name} has no pin {name!r}")
        return number

    def label(self, pin: int) -> str:
        if self.name == "esp32":
            return f"GPIO{pin}"
        return (
            f"A{pin - self.analog_pins.start}"
            if pin in self.analog_pins
            else f"GPIO{pin}"
            if self.is_native
            else f"D{pin}"
        )


def _numbered(letter: str, pins: range | tuple[int, ...]) -> dict[str, int]:
    return {f"{letter}{number}": pin for number, pin in enumerate(pins)}


_ESP32_ANALOG = 36, 37, 38, 39, 32, 33, 34, 35, 62, 63, 4, 0, 2, 15, 13, 12, 14, 27, 25, 26
_ESP32_D = _numbered("D", range(48, 62))  # boards differ, so these get numbers of their own
_NODEMCU_D = _numbered("D", (16, 5, 4, 0, 2, 14, 12, 13, 15, 3, 1))
_LED = {"LED_BUILTIN": 2, "BUILTIN_LED": 2}

ATMEGA = Processor(
    "atmega328p", 10, 5.0, {**_numbered("A", range(14, 22)), "LED_BUILTIN": 13}, range(14, 22)
)
ESP32 = Processor(
    "esp32",
    12,
    3.3,
    _numbered("A", _ESP32_ANALOG)
    | _numbered("T", (4, 0, 2, 15, 13, 12, 14, 27, 33, 32))
    | _ESP32_D
    | _LED,
    range(64),
    ("A1", "A2", "A8", "A9", *_ESP32_D, *_LED),
)
ESP8266 = Processor(
    "esp8266", 10, 3.3, {"A0": 17} | _NODEMCU_D | _LED, range(17, 18), (*_NODEMCU_D, *_LED)
)


def native_processor(code: str) -> Processor:
    """By what a sketch includes. One that is written for both is taken for an ESP32's."""
    is_8266 = re.search(r'#\s*include\s*[<"](ESP8266|espnow\.h)', code)
    return ESP8266 if is_8266 and not re.search(r"#\s*(el)?if.*ESP32", code) else ESP32
