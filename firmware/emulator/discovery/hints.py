"""What a sketch's own text says of its pins and parts."""

import re
from contextlib import suppress
from itertools import chain

from glovebench.core.errors import InputError
from glovebench.firmware.emulator.sensor_names import sensor_named
from glovebench.firmware.emulator.wiring import Button, Lcd, SoftSerial
from glovebench.firmware.processors import ATMEGA, Processor

_CALL = r"\s*\(([^()]*)\)"


class Hints:
    """A name is followed through `#define` and `=`, but not through arrays or arguments."""

    def __init__(self, code: str, processor: Processor) -> None:
        self._code, self._processor = code, processor
        pairs = re.findall(r"#\s*define[ \t]+(\w+)[ \t]+\(?(\w+)", code)
        pairs += re.findall(r"\b(\w+)\s*=\s*(\w+)\s*[;,]", code)
        self._values = dict(reversed(pairs))

    def mentions(self, pattern: str) -> bool:
        return bool(re.search(pattern, self._code, re.I))

    def roles(self) -> dict[int, str]:
        """The sensor on each analog pin that is named for one."""
        names: dict[int, list[str]] = {}
        for result, name in re.findall(
            r"(?:(\w+)\s*=[^=;]*?)?analogRead\s*\(\s*(\w+)\s*\)", self._code
        ):
            if (pin := self._analog_pin(name)) is not None:
                names.setdefault(pin, []).extend((name, result))
        for name, value in self._values.items():
            is_pin = re.fullmatch(r"A\d+", value) or re.search("pin|flex", name, re.I)
            if is_pin and (pin := self.pin(name)) is not None:
                names.setdefault(pin, []).append(name)
        found = {
            pin: [r for r in map(sensor_named, own) if r is not None] for pin, own in names.items()
        }
        return {pin: roles[0] for pin, roles in found.items() if roles}

    def buttons(self) -> dict[str, Button]:
        """Each pin that it reads by name. It is pressed low if it is pulled up or tested for
        that."""
        buttons: dict[int, tuple[str, Button]] = {}
        for name in dict.fromkeys(re.findall(r"digitalRead\s*\(\s*(\w+)\s*\)", self._code)):
            if (pin := self.pin(name)) is None or self.mentions(
                rf"pinMode\s*\(\s*{name}\s*,\s*OUT"
            ):
                continue
            read = rf"digitalRead\s*\(\s*{name}\s*\)"
            kept = "".join(rf"|\b{each}" for each in re.findall(rf"(\w+)\s*=\s*{read}", self._code))
            is_high = self.mentions(rf"{name}\s*,\s*INPUT_PULLDOWN|({read}{kept})\s*==\s*(HIGH|1)")
            is_low = self.mentions(
                rf"{name}\s*,\s*INPUT_PULLUP|digitalWrite\s*\(\s*{name}\s*,\s*HIGH"
            )
            is_low |= not is_high and self.mentions(rf"!\s*{read}|({read}{kept})\s*==\s*(LOW|0)")
            own = f"pin{name}" if name.isdecimal() else name
            buttons.setdefault(pin, (own, Button(pin=pin, pressed="low" if is_low else "high")))
        return dict(buttons.values())

    def interrupt_pin(self) -> int | None:
        pattern = r"attachInterrupt\s*\(\s*(digitalPinToInterrupt\s*\(\s*)?(\w+)"
        for by_pin, name in re.findall(pattern, self._code):
            if (number := self.pin(name)) is not None:
                return number + 2 * (self._processor == ATMEGA and not by_pin)
        return None

    def soft_serial(self) -> SoftSerial | None:
        """Of several, the one that is printed to most."""
        ports = re.findall(rf"SoftwareSerial\s+(\w+)\s*(?:=\s*SoftwareSerial)?{_CALL}", self._code)
        ports.sort(key=lambda port: -len(re.findall(rf"\b{port[0]}\.(print|write)", self._code)))
        for name, arguments in ports:
            if len(pins := self._pins(arguments.split(",")[:2])) == 2:
                rates = map(self._number, re.findall(rf"\b{name}\.begin\s*\(\s*(\w+)", self._code))
                baud = [each for each in rates if each and 300 <= each <= 115_200] or [9600]
                return SoftSerial(rx=pins[0], tx=pins[1], baud=baud[-1])
        return None

    def lcd(self) -> Lcd | None:
        found = re.search(rf"LiquidCrystal(_I2C)?\s+(\w+)\s*(?:=\s*\w+)?{_CALL}", self._code)
        if not found:
            return None
        is_i2c, name, arguments = found[1], found[2], found[3].split(",")
        begun = re.search(rf"\b{name}\.begin\s*\(([^,()]+,[^,()]+)", self._code)
        sizes = begun[1].split(",") if begun else arguments[1:] if is_i2c else []
        size = dict(zip(("columns", "rows"), map(self._number, sizes), strict=False))
        is_usual = (
            len(sizes) == 2 and size["columns"] in range(8, 41) and size["rows"] in range(1, 5)
        )
        pins = [] if is_i2c else self._pins(arguments)
        if len(pins) in (7, 11):
            del pins[1]  # it is only ever written to
        if not is_i2c and len(pins) not in (6, 10):
            return None
        return Lcd.model_validate((size if is_usual else {}) | ({"pins": pins} if pins else {}))

    def commands(self) -> list[str]:
        """What it may be waiting to be sent: any text that it compares something with."""
        if not self.mentions(r"\.\s*(available|read\w*|parseInt)\s*\(\s*\)|onWrite|readString"):
            return []
        compared = r"""(?:[=!]=|case|equals\w*\s*\(|startsWith\s*\()\s*['"](\w[^'"\\]{0,20})['"]"""
        texts = sorted(
            dict.fromkeys(re.findall(compared, self._code)),
            key=lambda text: not re.search("start|begin|stream|go|^[sg1]$", text, re.I),
        )
        return [each + "\n" * (len(each) > 1) for each in dict.fromkeys([*texts[:6], "1"])]

    def thresholds(self, top: int) -> list[int]:
        """The numbers that it compares with or maps from, among those that a converter could
        give."""
        tokens = re.findall(r"(?<![<>\-])[<>]=?\s*(\w+)\b(?![.(\[])", self._code)
        tokens += chain(*re.findall(r"\bmap\s*\([^,]+,\s*(\w+)\s*,\s*(\w+)", self._code))
        numbers = filter(None, map(self._number, tokens))
        return sorted(each for each in numbers if top // 50 <= each < top)

    def pin(self, token: str) -> int | None:
        with suppress(InputError):
            return self._processor.pin(self._resolved(token))
        return None

    def _analog_pin(self, token: str) -> int | None:
        pin, analog = self.pin(token), self._processor.analog_pins
        return pin if pin is None or pin in analog else pin + analog.start

    def _pins(self, tokens: list[str]) -> list[int]:
        pins = [self.pin(each) for each in tokens]
        return [] if None in pins else [each for each in pins if each is not None]

    def _number(self, token: str) -> int | None:
        digits = self._resolved(token).rstrip("ULul")
        return int(digits) if digits.isascii() and digits.isdecimal() else None

    def _resolved(self, token: str) -> str:
        token = token.strip()
        for _ in range(4):
            token = self._values.get(token, token)
        return token
