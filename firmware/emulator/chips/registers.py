"""What every I2C chip does, and the common kind: a pointer into byte-wide registers."""

import struct
from collections.abc import Sequence
from typing import Literal

from glovebench.firmware.emulator.chips.readings import Readings


class I2cChip:
    """By itself, it takes whatever is written and reads as zeros, as an OLED display may.

    While `pulse_hz` is set, its ready pin pulses that often.
    """

    pulse_hz, pulses_low = 0.0, False

    @property
    def always_answers(self) -> bool:
        return True

    def answers(self, time_s: float) -> bool:
        return True

    def power_up(self) -> None:
        pass

    def write(self, time_s: float, data: bytes) -> None:
        pass

    def peek(self, time_s: float, offset: int, count: int) -> bytes:
        """Bytes that may be taken, from `offset` in this transfer."""
        return bytes(count)

    def take(self, count: int) -> None:
        """The transfer has ended, after so many bytes."""


class MotionSensor(I2cChip):
    """Its pointer steps on with each byte. The fault `imu-missing` takes it off the bus."""

    POINTER_MASK = 0x7F

    def __init__(self, readings: Readings) -> None:
        self.readings, self.pointer = readings, 0
        self.registers = bytearray(256)
        self.power_up()

    @property
    def always_answers(self) -> bool:
        return not self.readings.missing

    def answers(self, time_s: float) -> bool:
        if is_missing := any(fault.is_active(time_s) for fault in self.readings.missing):
            self.power_up()
        return not is_missing

    def write(self, time_s: float, data: bytes) -> None:
        self.pointer = data[0] & self.POINTER_MASK if data else self.pointer
        for byte in data[1:]:
            self.store(time_s, self.pointer, byte)
            self.take(1)

    def peek(self, time_s: float, offset: int, count: int) -> bytes:
        if not offset:
            self.refresh(time_s)
        size = self.POINTER_MASK + 1
        first = (self.pointer + offset) % size
        return bytes((self.registers[:size] * (2 + count // size))[first : first + count])

    def take(self, count: int) -> None:
        self.pointer = (self.pointer + count) & self.POINTER_MASK

    def store(self, time_s: float, register: int, byte: int) -> None:
        self.registers[register] = byte

    def refresh(self, time_s: float) -> None:
        """Bring the registers that are about to be read up to date."""

    def put(self, register: int, values: Sequence[float], order: Literal["<", ">"] = "<") -> None:
        self.registers[register : register + 2 * len(values)] = as_words(values, order)


def as_words(values: Sequence[float], order: str) -> bytes:
    """As 16-bit numbers, which clip."""
    counts = [
        -32768 if each < -32768 else 32767 if each > 32767 else round(each) for each in values
    ]
    return struct.pack(f"{order}{len(counts)}h", *counts)
