"""No real chip: it gives a sketch the takes' own values, for sensors that it cannot read yet."""

import struct

from glovebench.core.errors import InputError
from glovebench.firmware.emulator.chips.readings import Blocks, Readings
from glovebench.firmware.emulator.chips.registers import I2cChip

STAND_IN_ADDRESS = 0x55


class StandIn(I2cChip):
    """Two bytes name a channel. Each four that are read are a float, and step to the next."""

    def __init__(self, readings: Readings) -> None:
        self._rig, self._channel = readings.rig, 0
        self._values = Blocks(readings.rig, readings.rig.scanner.scan)

    def power_up(self) -> None:
        self._channel = 0

    def write(self, time_s: float, data: bytes) -> None:
        self._channel = int.from_bytes(data[:2], "little") if data else self._channel

    def peek(self, time_s: float, offset: int, count: int) -> bytes:
        if self._rig.sensors:
            raise InputError(
                "the sketch has stand-ins for channels that only your takes hold: add dataset=TAKES"
            )
        block, row = self._values.at(time_s)
        if self._channel >= block.shape[1]:
            raise InputError(f"the sketch reads more channels than the takes' {block.shape[1]}")
        values = block[row, self._channel :].tolist()
        return struct.pack(f"<{len(values)}f", *values)[offset:][:count].ljust(count, b"\xff")

    def take(self, count: int) -> None:
        self._channel += count // 4
