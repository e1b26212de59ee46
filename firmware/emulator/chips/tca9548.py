"""The TCA9548A switch. Each of its ports leads to the same parts, so all read the same hand."""

from glovebench.firmware.emulator.chips.registers import I2cChip


class Tca9548(I2cChip):
    _ports = 0

    def write(self, time_s: float, data: bytes) -> None:
        self._ports = data[-1] if data else self._ports

    def peek(self, time_s: float, offset: int, count: int) -> bytes:
        return bytes([self._ports]) * count
