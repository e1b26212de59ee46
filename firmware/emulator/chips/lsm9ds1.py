"""The LSM9DS1, which is two chips on the bus: motion, and a magnetometer."""

import math

from glovebench.firmware.emulator.chips.registers import MotionSensor

_WHO_AM_I = 0x0F


class Lsm9ds1(MotionSensor):
    _GYRO_CONFIG, _GYRO, _ACCEL_CONFIG, _CONTROL, _ACCEL, _FIFO = 0x10, 0x18, 0x20, 0x22, 0x28, 0x2F
    _STATUS = 0x17, 0x27
    _GYRO_HZ = 0, 14.9, 59.5, 119, 238, 476, 952, 0
    _ACCEL_HZ = 0, 10, 50, 119, 238, 476, 952, 0
    _MILLI_DPS, _MILLI_G = (8.75, 17.5, 17.5, 70), (0.061, 0.732, 0.122, 0.244)  # a count

    def power_up(self) -> None:
        self.registers[:] = bytes(256)
        self.registers[_WHO_AM_I], self.registers[self._CONTROL] = 0x68, 0x04
        self._sample, self._read = 0, {self._GYRO: 0, self._ACCEL: 0}

    def store(self, time_s: float, register: int, byte: int) -> None:
        if register == self._CONTROL and byte & 0x81:
            self.power_up()
        elif register != _WHO_AM_I:
            self.registers[register] = byte

    def refresh(self, time_s: float) -> None:
        registers = self.registers
        gyro, accel = registers[self._GYRO_CONFIG], registers[self._ACCEL_CONFIG]
        if not (rate_hz := self._GYRO_HZ[gyro >> 5] or self._ACCEL_HZ[accel >> 5]):
            return
        self._sample = math.floor(time_s * rate_hz)
        values = self.readings.inertial(self._sample / rate_hz)
        self.put(self._ACCEL, [1000 * g / self._MILLI_G[accel >> 3 & 3] for g in values[:3]])
        if gyro >> 5:
            self.put(self._GYRO, [1000 * v / self._MILLI_DPS[gyro >> 3 & 3] for v in values[3:]])
        has_accel, has_gyro = (self._sample > self._read[at] for at in (self._ACCEL, self._GYRO))
        for each in self._STATUS:
            registers[each] = has_accel | (has_gyro and gyro >= 0x20) << 1 | 0x04
        registers[self._FIFO] = has_accel or has_gyro

    def take(self, count: int) -> None:
        if self.pointer in self._read:
            self._read[self.pointer] = self._sample
        super().take(count)


class Lsm9ds1Magnetometer(MotionSensor):
    _RATE, _RANGE, _MODE, _STATUS, _DATA = 0x20, 0x21, 0x22, 0x27, 0x28
    _MICROTESLA = 0.014, 0.029, 0.043, 0.058  # a count

    def power_up(self) -> None:
        self.registers[:] = bytes(256)
        self.registers[_WHO_AM_I], self.registers[self._RATE], self.registers[self._MODE] = (
            0x3D,
            0x10,
            3,
        )
        self._sample = self._read = 0

    def store(self, time_s: float, register: int, byte: int) -> None:
        if register == self._RANGE and byte & 0x0C:
            self.power_up()
        elif register != _WHO_AM_I:
            self.registers[register] = byte

    def refresh(self, time_s: float) -> None:
        registers = self.registers
        if registers[self._MODE] & 2:  # powered down
            return
        rate_hz = 0.625 * (1 << (registers[self._RATE] >> 2 & 7))
        self._sample = math.floor(time_s * rate_hz)
        x, y, z = self.readings.magnetic_ut(self._sample / rate_hz)
        size = self._MICROTESLA[registers[self._RANGE] >> 5 & 3]
        self.put(self._DATA, [-x / size, y / size, z / size])  # its x runs against the others'
        registers[self._STATUS] = 0x0F * (self._sample > self._read)

    def take(self, count: int) -> None:
        if self.pointer == self._DATA:
            self._read = self._sample
        super().take(count)
