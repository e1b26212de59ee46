"""The table of I2C parts, and the bus that they answer on."""

from collections.abc import Callable, Mapping

from glovebench.core.data import FaultKind
from glovebench.core.errors import InputError, unknown
from glovebench.firmware.emulator.chips.ads1115 import Ads1115
from glovebench.firmware.emulator.chips.adxl345 import Adxl345
from glovebench.firmware.emulator.chips.analog import AnalogInputs
from glovebench.firmware.emulator.chips.bno055 import Bno055
from glovebench.firmware.emulator.chips.lcd import Hd44780, LcdBackpack
from glovebench.firmware.emulator.chips.lsm9ds1 import Lsm9ds1, Lsm9ds1Magnetometer
from glovebench.firmware.emulator.chips.mpu6050 import Mpu6050
from glovebench.firmware.emulator.chips.registers import I2cChip
from glovebench.firmware.emulator.chips.stand_in import StandIn
from glovebench.firmware.emulator.chips.tca9548 import Tca9548
from glovebench.sim.faults import Fault, of_kind

# Each is made from the inputs and its address. "lcd" is wired by the bus itself.
I2C_PARTS: dict[str, Callable[[AnalogInputs, int], I2cChip]] = {
    "mpu6050": lambda analog, address: Mpu6050(analog.readings),
    "mpu6500": lambda analog, address: Mpu6050(analog.readings, 0x70),
    "mpu9250": lambda analog, address: Mpu6050(analog.readings, 0x71),
    "adxl345": lambda analog, address: Adxl345(analog.readings),
    "lsm9ds1": lambda analog, address: Lsm9ds1(analog.readings),
    "lsm9ds1-magnetometer": lambda analog, address: Lsm9ds1Magnetometer(analog.readings),
    "bno055": lambda analog, address: Bno055(analog.readings),
    "ads1115": lambda analog, address: Ads1115(analog, 4 * (address & 3)),
    "ads1015": lambda analog, address: Ads1115(analog, 4 * (address & 3), 12),
    "tca9548": lambda analog, address: Tca9548(),
    "stand-in": lambda analog, address: StandIn(analog.readings),
    "sink": lambda analog, address: I2cChip(),
}
_MOST_MISSED = 4
_NACK, _ACK, _HUNG, _ALWAYS = range(4)  # as in circuit/i2c.h


class I2cBus:
    """`used` are the addresses that bytes went to.

    While `held_clocks` are still needed, a chip holds SDA low.
    """

    def __init__(
        self,
        parts: Mapping[int, str],
        analog: AnalogInputs,
        lcd: Hd44780 | None,
        faults: list[Fault],
    ) -> None:
        self.chips: dict[int, I2cChip] = {}
        for address, part in parts.items():
            if not 8 <= address <= 0x77:
                raise InputError(f"an I2C address lies between 0x08 and 0x77, unlike {address:#x}")
            if part not in (*I2C_PARTS, "lcd"):
                raise unknown("part", part, (*I2C_PARTS, "lcd"))
            self.chips[address] = (
                LcdBackpack(lcd) if part == "lcd" and lcd else I2C_PARTS[part](analog, address)
            )
        self._hangs = of_kind(faults, FaultKind.I2C_HANG)
        self.used: set[int] = set()
        self.read: dict[int, float] = {}  # when each sensor was first read
        self._unanswered: dict[int, bool] = {}  # with whether that has been told
        self.held_clocks = 0

    def newly_missed(self) -> list[int]:
        """Addresses that nothing answered, unless they are so many as to be a scan of the bus."""
        fresh = [each for each, is_told in self._unanswered.items() if not is_told]
        self._unanswered = dict.fromkeys(self._unanswered, True)
        return fresh if len(self._unanswered) <= _MOST_MISSED else []

    def power_up(self) -> None:
        for each in self.chips.values():
            each.power_up()

    def answer(self, time_s: float, address: int) -> int:
        if self.held_clocks or any(fault.is_active(time_s) for fault in self._hangs):
            return _HUNG
        if not (chip := self.chips.get(address)):
            self._unanswered.setdefault(address, False)
            return _NACK
        if chip.always_answers and not self._hangs:
            return _ALWAYS
        return _ACK if chip.answers(time_s) else _NACK

    def write(self, time_s: float, address: int, data: bytes) -> None:
        if data:
            self.used.add(address)
        self.chips[address].write(time_s, data)

    def peek(self, time_s: float, address: int, offset: int, count: int) -> bytes:
        self.read.setdefault(address, time_s)
        return self.chips[address].peek(time_s, offset, count)

    def take(self, address: int, count: int) -> None:
        self.chips[address].take(count)
