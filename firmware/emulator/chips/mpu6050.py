"""The MPU-6050 accelerometer and gyroscope, and the chips that answer as it does."""

import math
import struct

from glovebench.firmware.emulator.chips.readings import Readings
from glovebench.firmware.emulator.chips.registers import MotionSensor, as_words

_ACCEL_OFFSETS, _GYRO_OFFSETS, _DIVIDER, _FILTER = 0x06, 0x13, 0x19, 0x1A
_GYRO_CONFIG, _ACCEL_CONFIG, _MOTION_MG, _FIFO_SOURCES = 0x1B, 0x1C, 0x1F, 0x23
_PIN_CONFIG, _INT_ENABLE, _INT_STATUS, _DATA = 0x37, 0x38, 0x3A, 0x3B
_SIGNAL_RESET, _CONTROL, _POWER, _CYCLE_RATE = 0x68, 0x6A, 0x6B, 0x6C
_BANK, _PLACE, _MEMORY = 0x6D, 0x6E, 0x6F
_DMP_START, _FIFO_COUNT, _FIFO, _WHO_AM_I = 0x70, 0x72, 0x74, 0x75
_RESET, _ASLEEP, _CYCLING = 0x80, 0x40, 0x20
_DMP_ON, _FIFO_ON, _FIFO_RESET = 0x80, 0x40, 0x04
_READY, _DMP_READY, _OVERFLOW, _MOTION = 0x01, 0x02, 0x10, 0x40
_ACCEL_START_S, _GYRO_START_S = 0.02, 0.06  # what Linux's driver allows; until then, zeros
_FIFO_BYTES = 1024
_TEMPERATURE = -3920  # 25 degrees, at 340 counts a degree from 36.53


class Mpu6050(MotionSensor):
    """Offsets that are written before any reading is taken are taken to be this chip's own trim.

    Its motion processor gives the hand's true attitude, in the packets of MotionApps 2.0 or 6.12.
    """

    def __init__(self, readings: Readings, identity: int = 0x68) -> None:
        self._identity = identity
        super().__init__(readings)

    def power_up(self) -> None:
        self.registers[:] = bytes(256)
        self.registers[_WHO_AM_I] = self._identity
        self.registers[_POWER] = _ASLEEP if self._identity == 0x68 else 1
        self._memory, self._fifo = bytearray(1 << 13), bytearray()
        self._woken_s = self._filled_s = self._sampled_s = 0.0
        self._trim: tuple[int, ...] | None = None
        self._configure()

    def store(self, time_s: float, register: int, byte: int) -> None:
        registers = self.registers
        if register == _POWER and byte & _RESET:
            self.power_up()
            return
        if register == _MEMORY:
            self._memory[self._memory_at] = byte
            return
        if register == _POWER and registers[_POWER] & _ASLEEP:
            self._woken_s = time_s
        if register in (_CONTROL, _FIFO_SOURCES):
            self._fill(time_s)
        if register == _CONTROL and byte & _FIFO_RESET:
            self._fifo.clear()
        if register not in (_WHO_AM_I, _SIGNAL_RESET, _FIFO):
            registers[register] = byte & 0xF0 if register == _CONTROL else byte
        self._configure()

    def peek(self, time_s: float, offset: int, count: int) -> bytes:
        if self.pointer == _MEMORY:
            return bytes(self._memory[self._memory_at + offset :][:count]).ljust(count, b"\0")
        if self.pointer == _FIFO:
            return bytes(self._fifo[offset : offset + count]).ljust(count, b"\0")
        return super().peek(time_s, offset, count)

    def take(self, count: int) -> None:
        if self.pointer == _MEMORY:
            self.registers[_PLACE] = (self.registers[_PLACE] + count) % 256
        elif self.pointer == _FIFO:
            del self._fifo[:count]
        else:
            if self.pointer <= _INT_STATUS < self.pointer + count:
                self.registers[_INT_STATUS] = 0
            super().take(count)

    def refresh(self, time_s: float) -> None:
        registers, pointer = self.registers, self.pointer
        if registers[_POWER] & _ASLEEP:
            return
        if pointer in (_INT_STATUS, _FIFO_COUNT, _FIFO_COUNT + 1):
            self._fill(time_s)
            struct.pack_into(">H", registers, _FIFO_COUNT, len(self._fifo))
        sampled_s = math.floor(time_s * self._rate_hz) / self._rate_hz
        if _INT_STATUS <= pointer < _DATA + 14 and sampled_s > self._sampled_s:
            self._sampled_s = sampled_s
            self.put(_DATA, self._counts(sampled_s), ">")
            registers[_INT_STATUS] |= _READY | _MOTION * self._has_moved(sampled_s)

    @property
    def _memory_at(self) -> int:
        return (self.registers[_BANK] & 0x1F) << 8 | self.registers[_PLACE]

    def _configure(self) -> None:
        registers = self.registers
        self._rate_hz = (1000 if 0 < registers[_FILTER] & 7 < 7 else 8000) / (
            1 + registers[_DIVIDER]
        )
        if registers[_POWER] & _CYCLING:
            self._rate_hz = (1.25, 5, 20, 40)[registers[_CYCLE_RATE] >> 6]
        self._packet_hz = self._rate_hz
        if registers[_CONTROL] & _DMP_ON:
            self._packet_hz /= 1 + self._memory[0x217]
        is_signalled = registers[_INT_ENABLE] & (_READY | _DMP_READY)
        self.pulse_hz = min(self._packet_hz, 1000) if is_signalled else 0.0
        self.pulses_low = registers[_PIN_CONFIG] >= 0x80
        self._per_g = 16384 >> (registers[_ACCEL_CONFIG] >> 3 & 3)
        self._per_dps = 131.072 / (1 << (registers[_GYRO_CONFIG] >> 3 & 3))
        accel = registers[0x77:0x79] + registers[0x7A:0x7C] + registers[0x7D:0x7F]
        accel = registers[_ACCEL_OFFSETS:][:6] if self._identity == 0x68 else accel
        self._offsets = struct.unpack(">6h", accel + registers[_GYRO_OFFSETS:][:6])

    def _motion(self, time_s: float) -> list[float]:
        """In g and deg/s. The offsets count at the ranges of 16 g and 1,000 deg/s."""
        values, self._trim = self.readings.inertial(time_s), self._trim or self._offsets
        if self._trim != self._offsets:
            for axis, (now, trim) in enumerate(zip(self._offsets, self._trim, strict=True)):
                values[axis] += (now - trim) / (2048 if axis < 3 else 32.768)
        if time_s < self._woken_s + _GYRO_START_S:
            first = 0 if time_s < self._woken_s + _ACCEL_START_S else 3
            values[first:] = [0.0] * (6 - first)
        return values

    def _counts(self, time_s: float) -> list[float]:
        ax, ay, az, gx, gy, gz = self._motion(time_s)
        per_g, per_dps = self._per_g, self._per_dps
        warmth = _TEMPERATURE * (
            self._identity == 0x68 and time_s >= self._woken_s + _ACCEL_START_S
        )
        return [
            ax * per_g,
            ay * per_g,
            az * per_g,
            warmth,
            gx * per_dps,
            gy * per_dps,
            gz * per_dps,
        ]

    def _has_moved(self, time_s: float) -> bool:
        if not self.registers[_INT_ENABLE] & _MOTION:
            return False
        now, before = (self.readings.inertial(each)[:3] for each in (time_s, time_s - 0.1))
        moved_g = max(abs(a - b) for a, b in zip(now, before, strict=True))
        return moved_g > 0.002 * self.registers[_MOTION_MG] + 0.02  # beyond its own noise

    def _fill(self, time_s: float) -> None:
        first, last = (math.floor(each * self._packet_hz) for each in (self._filled_s, time_s))
        self._filled_s, registers = time_s, self.registers
        if not registers[_CONTROL] & _FIFO_ON or registers[_POWER] & _ASLEEP or first == last:
            return
        size = len(self._packet(time_s)) or _FIFO_BYTES
        for number in range(max(first, last - _FIFO_BYTES // size - 1) + 1, last + 1):
            self._fifo += self._packet(number / self._packet_hz)
        registers[_INT_STATUS] |= _DMP_READY if registers[_CONTROL] & _DMP_ON else 0
        if len(self._fifo) > _FIFO_BYTES:
            del self._fifo[:-_FIFO_BYTES]
            registers[_INT_STATUS] |= _OVERFLOW

    def _packet(self, time_s: float) -> bytes:
        if not self.registers[_CONTROL] & _DMP_ON:
            counts, sources = self._counts(time_s), self.registers[_FIFO_SOURCES]
            wanted = zip(counts, (0x08, 0x08, 0x08, 0x80, 0x40, 0x20, 0x10), strict=True)
            return as_words([count for count, bit in wanted if sources & bit], ">")
        motion = self._motion(time_s)
        attitude = [each * 16384 for each in self.readings.quaternion(time_s)]
        gyro = [each * self._per_dps for each in motion[3:]]
        if self.registers[_DMP_START] == 4:
            return _widened(attitude) + as_words([*(g * 16384 for g in motion[:3]), *gyro], ">")
        return _widened([*attitude, *gyro, *(g * 8192 for g in motion[:3])]) + bytes(2)


def _widened(values: list[float]) -> bytes:
    return b"".join(as_words([each, 0], ">") for each in values)
