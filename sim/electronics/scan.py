"""The reference board's scan of its sensors: MUX, ADC and IMU."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from glovebench.core.data import Layout, reference_layout
from glovebench.core.formats.protocol import ANALOG_CHANNELS
from glovebench.sim.electronics.sensors import FULL_SCALE, HandSensors, MuxInputs
from glovebench.sim.randomness import Noise
from glovebench.sim.scenario import Scenario
from glovebench.sim.settings import AdcSettings

_IMU_READ_S = 0.5e-3  # 17 bytes of I2C at 400 kHz, with the library's overhead
_DECIMALS = {"accel": 4, "gyro": 2}


class Scanner(Protocol):
    """Where a Python board gets its readings."""

    @property
    def layout(self) -> Layout: ...

    @property
    def decimals(self) -> Sequence[int]:
        """How many digits each channel is printed with after the point."""

    @property
    def scan_s(self) -> float:
        """How long one scan takes."""

    def scan(self, time_s: np.ndarray) -> np.ndarray:
        """`values[n, channels]`, in the units a host decodes, of scans that start at `time_s`."""


def settled(inputs: MuxInputs, adc: AdcSettings) -> np.ndarray:
    """`fraction[n, channels]` on the hold capacitor, which starts from the channel before."""
    tau_us = (inputs.ohms.T + adc.mux_ohms) * (adc.capacitance_pf * 1e-6)
    left_over = np.exp(np.maximum(-adc.settle_us / tau_us, -40))
    held = inputs.fraction.T.copy()
    # Channel 0 follows the last one, which has had the whole gap between scans to settle.
    for channel in range(len(held)):
        held[channel] += left_over[channel] * (held[channel - 1] - held[channel])
    return held.T


def quantised(counts: np.ndarray, bits: int) -> np.ndarray:
    """What a converter of `bits` makes of ideal 10-bit `counts`, on the same scale."""
    step = FULL_SCALE / (1 << bits)
    return np.floor(counts / step).clip(0, (1 << bits) - 1) * max(step, 1)


class ReferenceScanner:
    """Each hand has its own MUX, ADC and IMU, and all hands are scanned at once."""

    def __init__(self, hands: Sequence[HandSensors], scenario: Scenario, seed: int) -> None:
        self._hands = [(each, Noise(ANALOG_CHANNELS, seed, "adc", each.hand)) for each in hands]
        self._adc, self._bits = scenario.adc, scenario.board.adc_bits
        self._step_s = (self._adc.settle_us + self._adc.conversion_us) * 1e-6
        self.layout = reference_layout([each.hand for each in hands])
        self.decimals = [_DECIMALS.get(channel.kind, 0) for channel in self.layout.channels]
        self.scan_s = ANALOG_CHANNELS * self._step_s + _IMU_READ_S

    def scan(self, time_s: np.ndarray) -> np.ndarray:
        columns = []
        for sensors, noise in self._hands:
            counts = FULL_SCALE * settled(sensors.analog(time_s, self._step_s), self._adc)
            counts += self._adc.noise_counts * noise.normal(time_s)
            imu = sensors.imu(time_s + ANALOG_CHANNELS * self._step_s)
            columns += [quantised(counts, self._bits), imu * sensors.imu_units]
        return np.concatenate(columns, axis=1)
