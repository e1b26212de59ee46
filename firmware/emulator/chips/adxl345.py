"""The ADXL345 accelerometer."""

from glovebench.firmware.emulator.chips.registers import MotionSensor

_OFFSETS, _RATE, _POWER, _INT_SOURCE, _FORMAT, _DATA = 0x1E, 0x2C, 0x2D, 0x30, 0x31, 0x32
_MEASURING, _FULL_RESOLUTION, _LEFT_JUSTIFIED = 0x08, 0x08, 0x04


class Adxl345(MotionSensor):
    POINTER_MASK = 0x3F

    def power_up(self) -> None:
        self.registers[:] = bytes(256)
        self.registers[0], self.registers[_RATE] = 0xE5, 0x0A

    def refresh(self, time_s: float) -> None:
        registers = self.registers
        if not registers[_POWER] & _MEASURING:
            return
        doublings = registers[_FORMAT] & 3  # of the range of 2 g
        bits = 10 + doublings * bool(registers[_FORMAT] & _FULL_RESOLUTION)
        top, period_s = 1 << bits - 1, 2 ** (15 - (registers[_RATE] & 15)) / 3200
        offsets = memoryview(registers)[_OFFSETS : _OFFSETS + 3].cast("b")
        in_g = self.readings.inertial(time_s - time_s % period_s)[:3]
        counts = [
            min(max(round((g + offset / 64) * top / (2 << doublings)), -top), top - 1)
            for g, offset in zip(in_g, offsets.tolist(), strict=True)
        ]
        shift = (16 - bits) * bool(registers[_FORMAT] & _LEFT_JUSTIFIED)
        self.put(_DATA, [each << shift for each in counts])
        registers[_INT_SOURCE] = 0x82
