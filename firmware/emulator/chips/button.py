"""Push buttons, with a resistor that holds each pin at its other level."""

from collections.abc import Mapping

from glovebench.core.errors import InputError
from glovebench.firmware.emulator.chips.pins import FLOATING, HIGH, LOW, PULLED_UP, Pins
from glovebench.firmware.emulator.wiring import Button
from glovebench.firmware.processors import Pin, Processor


class Buttons:
    def __init__(self, pins: Pins, processor: Processor, named: Mapping[str, Button]) -> None:
        self._pins, self._processor, self._named = pins, processor, named
        self._pressed = {
            processor.pin(each.pin): LOW if each.pressed == "low" else HIGH
            for each in named.values()
        }
        for each in named.values():
            pin = processor.pin(each.pin)
            pins.drive(0.0, pin, self._pressed[pin] if each.held else HIGH - self._pressed[pin])

    def hold(self, time_s: float, name: str) -> None:
        pin = self._processor.pin(self._named[name].pin)
        self._pins.drive(time_s, pin, self._pressed[pin])

    def press(self, time_s: float, name: Pin, seconds: float) -> None:
        """By its name or its pin. One that is not listed works against the pin's own pull-up."""
        try:
            named = self._named.get(str(name))
            pin = self._processor.pin(named.pin if named else name)
        except InputError as error:
            known = f"; the buttons are {', '.join(self._named)}" if self._named else ""
            raise InputError(f"{error}{known}") from None
        pins, level = self._pins, self._pressed.get(pin)
        if level is None:
            pins.drive(time_s, pin, lambda: LOW if pins.modes[pin] == PULLED_UP else HIGH)
        else:
            pins.drive(time_s, pin, level)
        pins.drive(time_s + seconds, pin, FLOATING if level is None else HIGH - level)
