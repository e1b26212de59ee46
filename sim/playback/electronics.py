"""The sensors, MUX and converter, applied to takes that have been through their own already."""

import numpy as np

from glovebench.sim.electronics.parts import FlexParts, ImuErrors, hall_errors
from glovebench.sim.electronics.scan import settled
from glovebench.sim.electronics.sensors import MuxInputs
from glovebench.sim.playback.units import Units
from glovebench.sim.randomness import Noise, generator
from glovebench.sim.scenario import Scenario

_MUX_KEYS = {"settle_us", "mux_ohms", "capacitance_pf"}
_IMU_COUNTS = 32768  # from zero to the end of its range
_TREMOR_HZ = 8.0, 12.0


class Electronics:
    """Only the keys that are set act, on top of what the takes hold."""

    def __init__(self, units: Units, scenario: Scenario, identity: int, seed: int) -> None:
        self._units, self._scenario = units, scenario
        flex, hall = scenario.flex.only_as_set(), scenario.hall.only_as_set()
        imu, adc = scenario.imu.only_as_set(), scenario.adc.only_as_set()
        signer = scenario.signer.only_as_set()
        rng, names = generator(identity, "parts"), units.layout.names
        self._flex, self._hall = units.known("flex"), units.known("hall")
        self._analog = sorted(self._flex + self._hall)
        self._flex_parts = (
            FlexParts(flex, len(self._flex), rng) if flex.tolerance or flex.drift else None
        )
        self._hall_gain, self._hall_zero = hall_errors(hall, len(self._hall), rng)
        self._imus = [
            (axes, *ImuErrors(imu, rng).of(kind))
            for kind in ("accel", "gyro")
            for axes in units.triples(kind)
            if np.isfinite(units.size[axes[0]]) and imu.model_fields_set
        ]
        self._gyros = units.known("gyro") * bool(signer.tremor_deg)
        self._tremor_rad_s = 2 * np.pi * rng.uniform(*_TREMOR_HZ, len(self._gyros))
        self._tremor = signer.tremor_deg * self._tremor_rad_s * units.size[self._gyros]

        sigma = np.zeros(len(names))
        by_kind = {"flex": flex.noise_counts, "hall": hall.noise_counts}
        for kind, own in (
            by_kind | {"accel": imu.accel_noise_g, "gyro": imu.gyro_noise_dps}
        ).items():
            columns = units.known(kind)
            sigma[columns] = (
                np.hypot(own, adc.noise_counts * (kind in by_kind)) * units.size[columns]
            )
        described = {channel.name: channel.noise for channel in scenario.channels}
        more = [(described.get(name, 0), scenario.extra_noise.get(name, 0)) for name in names]
        self._sigma = np.hypot(sigma, np.hypot(*np.transpose(more)))
        self._noise = Noise(len(names), seed, "playback")

        self._limits = np.full((2, len(names)), np.inf) * [[-1], [1]]
        counted = [at for at in self._analog if units.size[at] == 1]
        if flex.model_fields_set or hall.model_fields_set or adc.model_fields_set:
            self._limits[:, counted] = units.rails[:, counted]
        self._ranged: list[int] = []
        for kind, key in ("accel", "accel_range_g"), ("gyro", "gyro_range_dps"):
            if key in imu.model_fields_set:
                self._ranged += (columns := units.known(kind))
                self._limits[:, columns] = np.outer(
                    [-1, 1], getattr(imu, key) * units.size[columns]
                )

    def sense(self, values: np.ndarray, time_s: np.ndarray) -> None:
        """What the sensors make of `values[n, channels]`, in place."""
        low, high = self._units.rails
        span = np.maximum(high - low, 1e-12)
        if self._flex_parts:
            own = self._flex
            level = ((values[:, own] - low[own]) / span[own]).clip(0, 1)
            ohms = level * self._flex_parts.scale(time_s)
            values[:, own] += span[own] * (ohms / (ohms + 1 - level) - level)
        if own := self._hall:
            middle = (low[own] + high[own]) / 2
            values[:, own] += (values[:, own] - middle) * (self._hall_gain - 1)
            values[:, own] += span[own] * (self._hall_zero - 0.5)
        for axes, gain, bias in self._imus:
            values[:, axes] = values[:, axes] @ gain + bias * self._units.size[axes]
        if self._gyros:
            values[:, self._gyros] += self._tremor * np.cos(time_s[:, None] * self._tremor_rad_s)
        if self._sigma.any():
            values += self._sigma * self._noise.normal(time_s)

    def convert(self, values: np.ndarray) -> None:
        """What the MUX and the converters make of them, in place."""
        scenario, own = self._scenario, self._analog
        low, span = self._units.rails[0, own], np.ptp(self._units.rails[:, own], axis=0).clip(1e-12)
        if own and _MUX_KEYS & scenario.adc.model_fields_set:
            level = (values[:, own] - low) / span
            inputs = MuxInputs(level, level.clip(0, 1) * scenario.flex.divider_ohms)
            values[:, own] = low + span * settled(inputs, scenario.adc)
        bits = scenario.board.adc_bits
        if (
            "adc_bits" in scenario.board.model_fields_set
            and (coarser := self._units.bits[own] > bits).any()
        ):
            # Each step reads as its middle, on the takes' own scale.
            steps = np.floor((values[:, own] - low) / span * (1 << bits)).clip(0, (1 << bits) - 1)
            values[:, own] = np.where(
                coarser, low + span * (steps + 0.5) / (1 << bits), values[:, own]
            )
        step = self._limits[1, self._ranged] / _IMU_COUNTS
        values[:, self._ranged] = np.round(values[:, self._ranged] / step) * step
        values.clip(*self._limits, out=values)
