"""A character LCD with an HD44780, on parallel pins or behind a PCF8574 on I2C."""

import math
from collections.abc import Callable, Sequence
from functools import partial

from glovebench.firmware.emulator.chips.pins import Pins
from glovebench.firmware.emulator.chips.registers import I2cChip
from glovebench.firmware.emulator.wiring import Lcd

_SETTLE_S = 0.02  # without a write, after which the text is there to be read
_LONGEST_S = 0.25  # for a sketch that never stops writing
_LINE = 40
_GLYPHS = {0x7E: "→", 0x7F: "←", 0xDF: "°", 0xFF: "█", **dict.fromkeys(range(16), "▯")}


class Hd44780:
    """`rows` is the text as it last stood still. Each new row is also given to `show`."""

    def __init__(self, size: Lcd, show: Callable[[float, str], None]) -> None:
        self._size, self._show = size, show
        self.power_up()

    def power_up(self) -> None:
        self.rows = [""] * self._size.rows
        self._shown = list(self.rows)
        self._text = bytearray(b" " * 2 * _LINE)
        self._at = self._shift = 0
        self._step, self._scrolls, self._is_on, self._draws_glyphs = 1, False, False, False
        self._takes_nibbles, self._high_nibble = False, -1
        self._first_s = self._last_s = math.inf  # of the writes that have not settled

    def latch(self, time_s: float, is_text: bool, lines: int) -> None:
        """At the fall of its enable pin, with the levels of D7 to D0."""
        if self._takes_nibbles and self._high_nibble < 0:
            self._high_nibble = lines & 0xF0
            return
        byte = self._high_nibble | lines >> 4 if self._takes_nibbles else lines
        self._high_nibble = -1
        self.settle(time_s)
        starts_anew = not is_text and (
            byte == 1 or (byte == 0x80 and time_s > self._first_s + _LONGEST_S)
        )
        if starts_anew and self._last_s < math.inf:
            self._publish(time_s)
        self._first_s, self._last_s = min(self._first_s, time_s), time_s
        if not is_text:
            self._obey(byte)
        elif not self._draws_glyphs:
            self._text[self._at] = byte
            self._at = (self._at + self._step) % len(self._text)
            self._shift += self._step * self._scrolls

    def settle(self, now_s: float) -> None:
        if now_s >= (settled_s := min(self._last_s + _SETTLE_S, self._first_s + 4 * _LONGEST_S)):
            self._publish(settled_s)

    def _obey(self, command: int) -> None:
        if command >= 0x80:
            self._at = _LINE * (command >> 6 & 1) + (command & 0x3F) % _LINE
            self._draws_glyphs = False
        elif command >= 0x40:
            self._draws_glyphs = True
        elif command >= 0x20:
            self._takes_nibbles = not command & 0x10
        elif command >= 0x18:
            self._shift += -1 if command & 4 else 1
        elif command >= 0x10:
            self._at = (self._at + (1 if command & 4 else -1)) % len(self._text)
        elif command >= 0x08:
            self._is_on = bool(command & 4)
        elif command >= 0x04:
            self._step, self._scrolls = 1 if command & 2 else -1, bool(command & 1)
        elif command:
            self._at = self._shift = 0
            self._draws_glyphs = False
            if command == 1:
                self._text[:], self._step = b" " * len(self._text), 1
                self._shown = [""] * self._size.rows

    def _publish(self, time_s: float) -> None:
        self._first_s = self._last_s = math.inf
        self.rows = [self._row(each) if self._is_on else "" for each in range(self._size.rows)]
        for row, before in zip(self.rows, self._shown, strict=True):
            if row and row != before:
                self._show(time_s, row.strip())
        self._shown = list(self.rows)

    def _row(self, number: int) -> str:
        """The third and fourth rows go on from the first and second."""
        first = self._shift + self._size.columns * (number // 2)
        places = (_LINE * (number % 2) + (first + at) % _LINE for at in range(self._size.columns))
        codes = (self._text[at] for at in places)
        return "".join(_GLYPHS.get(c, chr(c) if 32 <= c < 126 else "?") for c in codes).rstrip()


class ParallelLcd:
    """On RS, enable, and then the last four or all eight data pins."""

    def __init__(self, lcd: Hd44780, pins: Pins, numbers: Sequence[int]) -> None:
        select, enable, *data = numbers
        self._lcd, self._levels = lcd, 0x1FF
        for bit, pin in enumerate([*data, select], 8 - len(data)):
            pins.watch(pin, partial(self._on_level, bit))
        pins.watch(enable, self._on_enable)
        self._has_risen = False

    def _on_level(self, bit: int, time_s: float, is_high: bool) -> None:
        self._levels = self._levels & ~(1 << bit) | is_high << bit

    def _on_enable(self, time_s: float, is_high: bool) -> None:
        if self._has_risen and not is_high:
            self._lcd.latch(time_s, self._levels > 0xFF, self._levels & 0xFF)
        self._has_risen = is_high


class LcdBackpack(I2cChip):
    """The usual wiring: RS, read, enable and the light on P0 to P3, and data on P4 to P7."""

    def __init__(self, lcd: Hd44780) -> None:
        self._lcd, self._levels = lcd, 0

    def write(self, time_s: float, data: bytes) -> None:
        for levels in data:
            if self._levels & 6 == 4 and not levels & 4:
                self._lcd.latch(time_s, bool(self._levels & 1), self._levels & 0xF0)
            self._levels = levels
