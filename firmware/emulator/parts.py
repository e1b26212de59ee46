"""The MUX and the MPU-6050, as the emulated chip meets them."""

from __future__ import annotations

import math
import struct
from enum import IntEnum

import numpy as np

from glovebench.core.stream.faults import FaultKind
from glovebench.firmware.emulator.wiring import SENSORS, Wiring
from glovebench.sim.board import Rig
from glovebench.sim.faults import of_kind
from glovebench.sim.randomness import Noise
from glovebench.sim.sensors import FULL_SCALE

_STEP_S = 1e-3
_BLOCK_STEPS = 250


class Readings:
    """The sensors on a 1 ms grid, a block at a time, since NumPy is slow for one value."""

    def __init__(self, rig: Rig) -> None:
        self._rig, (self._sensors,) = rig, rig.sensors
        self._noise = Noise(len(SENSORS), rig.seed, "adc", self._sensors.hand)
        self._block = (-1, -1)

    def row(self, time_s: float) -> int:
        """Makes `fraction`, `tau_s`, `adc_noise`, `imu` and `imu_missing` hold that time."""
        block, row = divmod(round(time_s / _STEP_S), _BLOCK_STEPS)
        if (block, self._rig.wearer.revision) != self._block:
            self._block = block, self._rig.wearer.revision
            times_s = (block * _BLOCK_STEPS + np.arange(_BLOCK_STEPS)) * _STEP_S
            self._rig.wearer.plan(float(times_s[0]), float(times_s[-1]))
            adc = self._rig.scenario.adc
            self.fraction, ohms = self._sensors.analog(times_s)
            self.tau_s = (ohms + adc.mux_ohms) * adc.capacitance_pf * 1e-12
            self.adc_noise = adc.noise_counts * self._noise.normal(times_s)
            self.imu = self._sensors.imu(times_s) * self._sensors.imu_units
            self.imu_missing = self._sensors.imu_missing(times_s)
        return row


class Mux:
    """The common pin charges towards the selected input. Unused inputs and pins are grounded."""

    def __init__(self, readings: Readings, wiring: Wiring) -> None:
        self._readings = readings
        self._sensor_on: dict[int | str, int] = {
            place: SENSORS.index(name) for name, place in wiring.inputs.items()
        }
        self._common_pin = wiring.mux_pin if wiring.select_pins else None
        self._sensor = self._sensor_on.get(0)
        self._level = self._since_s = 0.0

    def select(self, time_s: float, channel: int) -> None:
        self._level, self._since_s = self._level_at(time_s, self._readings.row(time_s)), time_s
        self._sensor = self._sensor_on.get(channel)

    def _level_at(self, time_s: float, row: int) -> float:
        if self._sensor is None:
            return 0.0
        goal = self._readings.fraction.item(row, self._sensor)
        tau_s = self._readings.tau_s.item(row, self._sensor)
        return goal + (self._level - goal) * math.exp(min(0, self._since_s - time_s) / tau_s)

    def convert(self, time_s: float, pin: int) -> int:
        """The code for analog pin `pin`, sampled at `time_s`."""
        row = self._readings.row(time_s)
        if f"A{pin}" == self._common_pin:
            sensor, level = self._sensor, self._level_at(time_s, row)
        else:
            sensor = self._sensor_on.get(f"A{pin}")
            level = 0.0 if sensor is None else self._readings.fraction.item(row, sensor)
        noise = self._readings.adc_noise.item(row, sensor or 0)
        return min(max(int(level * FULL_SCALE + noise), 0), FULL_SCALE - 1)


class Answer(IntEnum):
    NACK = 0
    ACK = 1
    HUNG = 2


class Mpu6050:
    """Power, ranges, identity and data. Other registers only keep what is written to them."""

    _GYRO_CONFIG, _ACCEL_CONFIG, _INT_STATUS, _DATA, _POWER, _WHO_AM_I = (
        0x1B, 0x1C, 0x3A, 0x3B, 0x6B, 0x75,
    )  # fmt: skip
    _ASLEEP, _RESET = 0x40, 0x80
    _TEMPERATURE = -3920  # 25 degrees, at 340 counts a degree from 36.53

    def __init__(self, readings: Readings, rig: Rig, address: int) -> None:
        self._readings, self._address = readings, address
        self._hangs = of_kind(rig.faults, FaultKind.I2C_HANG)
        self._pointer, self._expects_pointer = 0, False
        self.power_up()

    def power_up(self) -> None:
        self._registers = bytearray(128)
        self._registers[self._POWER], self._registers[self._WHO_AM_I] = self._ASLEEP, 0x68

    def addressed(self, time_s: float, byte: int, read_last_time: int) -> Answer:
        self._pointer = (self._pointer + read_last_time) % 128
        if any(fault.is_active(time_s) for fault in self._hangs):
            return Answer.HUNG
        row = self._readings.row(time_s)
        if self._readings.imu_missing[row]:
            self.power_up()
            return Answer.NACK
        if byte >> 1 != self._address:
            return Answer.NACK
        self._expects_pointer = not byte & 1
        if byte & 1 and not self._registers[self._POWER] & self._ASLEEP:
            self._latch(self._readings.imu[row].tolist())
        return Answer.ACK

    def _latch(self, values: list[float]) -> None:
        accel_g = 2 << (self._registers[self._ACCEL_CONFIG] >> 3 & 3)
        gyro_dps = 250 << (self._registers[self._GYRO_CONFIG] >> 3 & 3)
        counts = [
            min(max(round(value * 32768 / limit), -32768), 32767)
            for value, limit in zip(values, [accel_g] * 3 + [gyro_dps] * 3, strict=True)
        ]
        struct.pack_into(
            ">7h", self._registers, self._DATA, *counts[:3], self._TEMPERATURE, *counts[3:]
        )
        self._registers[self._INT_STATUS] = 1  # data ready

    def write(self, byte: int) -> None:
        if self._expects_pointer:
            self._pointer, self._expects_pointer = byte % 128, False
            return
        if self._pointer == self._POWER and byte & self._RESET:
            self.power_up()
        elif self._pointer != self._WHO_AM_I:
            self._registers[self._pointer] = byte
        self._pointer = (self._pointer + 1) % 128

    def read(self, offset: int, count: int) -> bytes:
        first = (self._pointer + offset) % 128
        return bytes((self._registers * 2)[first : first + count])
