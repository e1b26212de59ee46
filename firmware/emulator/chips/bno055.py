"""The BNO055, which fuses its own sensors. Here it is always calibrated, and never drifts."""

import math

from glovebench.firmware.emulator.chips.registers import MotionSensor
from glovebench.sim.body.motion import G

_PAGE, _ACCEL, _MAGNET, _GYRO, _EULER, _QUATERNION = 0x07, 0x08, 0x0E, 0x14, 0x1A, 0x20
_LINEAR, _GRAVITY, _TEMPERATURE, _STATUS, _UNITS, _MODE = 0x28, 0x2E, 0x34, 0x39, 0x3B, 0x3D
_TRIGGER, _RESET, _FIRST_FUSING_MODE, _RATE_HZ = 0x3F, 0x20, 8, 100


class Bno055(MotionSensor):
    def power_up(self) -> None:
        self.registers[:], self._sample = bytes(256), (-1, 0, 0)
        self.registers[:7] = bytes([0xA0, 0xFB, 0x32, 0x0F, 0x11, 0x03, 0x15])
        self.registers[_TEMPERATURE : _TEMPERATURE + 3] = bytes([25, 0xFF, 0x0F])

    def store(self, time_s: float, register: int, byte: int) -> None:
        if self.registers[_PAGE] and register != _PAGE:
            return  # the second page sets ranges and interrupts, which fusion overrides
        if register == _TRIGGER and byte & _RESET:
            self.power_up()
        elif register == _PAGE or register >= _UNITS:
            self.registers[register] = byte

    def refresh(self, time_s: float) -> None:
        mode, units = self.registers[_MODE] & 15, self.registers[_UNITS]
        self.registers[_STATUS] = 0 if not mode else 5 if mode >= _FIRST_FUSING_MODE else 6
        if not mode or not _ACCEL <= self.pointer < _TEMPERATURE:
            return
        if (sample := (math.floor(time_s * _RATE_HZ), mode, units)) == self._sample:
            return
        self._sample, time_s = sample, sample[0] / _RATE_HZ
        per_g = 1000 if units & 1 else 100 * G
        per_dps, per_degree = (900 * math.pi / 180 if units & bit else 16 for bit in (2, 4))
        values = self.readings.inertial(time_s)
        self.put(_ACCEL, [per_g * each for each in values[:3]])
        self.put(_MAGNET, [16 * each for each in self.readings.magnetic_ut(time_s)])
        self.put(_GYRO, [per_dps * each for each in values[3:]])
        if mode < _FIRST_FUSING_MODE:
            return
        north, west, up = self.readings.orientation(time_s).tolist()
        heading = math.degrees(math.atan2(-west[0], north[0])) % 360
        roll = math.degrees(math.asin(min(max(up[0], -1), 1)))
        pitch = math.degrees(math.atan2(-up[1], up[2]))
        self.put(_EULER, [per_degree * each for each in (heading, roll, pitch)])
        self.put(_QUATERNION, [16384 * each for each in self.readings.quaternion(time_s)])
        self.put(_LINEAR, [per_g * (g - own) for g, own in zip(values, up, strict=False)])
        self.put(_GRAVITY, [per_g * each for each in up])
