"""One hand's sensors, as a board's pins meet them, at any times and in any order."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from glovebench.core.data import HANDS, FaultKind, Hand, Layout, reference_layout
from glovebench.core.formats.protocol import ANALOG_CHANNELS
from glovebench.sim.body.motion import Motion
from glovebench.sim.body.skeleton import bends
from glovebench.sim.body.vocabulary import load_vocabulary
from glovebench.sim.electronics.channel_faults import HAND_LAG_S, spoil
from glovebench.sim.electronics.parts import FlexParts, ImuErrors, hall_errors, within
from glovebench.sim.faults import Fault, any_during, of_kind, on_channels
from glovebench.sim.randomness import Noise, generator
from glovebench.sim.scenario import Scenario

FULL_SCALE = 1024
_FLEX = 6
_HALL_OHMS = 50.0  # an amplified output
_HALL_HEADROOM_V = 1.0  # an SS49E saturates this far from either rail
_HALL_RATED_MV = 5000.0
_ANALOG_RAILS = np.repeat([[0.0], [1.0]], ANALOG_CHANNELS, axis=1)
_IMU_RAILS = np.repeat([[-32768.0], [32767.0]], 6, axis=1)
_SCAN_ORDER = np.linspace(0, 1, ANALOG_CHANNELS)


class MuxInputs(NamedTuple):
    """MUX channels 0-10 in layout order: `fraction[n, 11]` of the supply behind `ohms[n, 11]`."""

    fraction: np.ndarray
    ohms: np.ndarray


def reference_noise(scenario: Scenario) -> np.ndarray:
    """The standard deviation of one hand's 17 channels, each in its own unit."""
    flex, hall, imu = scenario.flex, scenario.hall, scenario.imu
    by_kind = [flex.noise_counts, hall.noise_counts, imu.accel_noise_g, imu.gyro_noise_dps]
    return np.repeat(by_kind, [_FLEX, 5, 3, 3])


class HandSensors:
    """The parts and the fit of the glove follow from `identity`, and the noise from `seed`."""

    def __init__(
        self,
        motion: Motion,
        hand: Hand,
        scenario: Scenario,
        identity: int,
        seed: int,
        faults: Sequence[Fault] = (),
    ) -> None:
        self.hand = hand
        self.layout = layout = reference_layout([hand])
        self._analog_layout = Layout(layout.channels[:ANALOG_CHANNELS])
        self._imu_layout = Layout(layout.channels[ANALOG_CHANNELS:])
        self._motion, self._scenario, self._seed = motion, scenario, seed
        self._faults = on_channels(faults, layout)
        flex, hall, imu = scenario.flex, scenario.hall, scenario.imu

        rng = generator(identity, "parts", hand)

        self._flex_parts = FlexParts(flex, _FLEX, rng)
        self._fit_gain = np.exp(within(0.25 * scenario.signer.spread, _FLEX, rng))
        self._fit_offset = within(0.08 * scenario.signer.spread, _FLEX, rng)
        gain, self._hall_zero = hall_errors(hall, 5, rng)
        self._hall_gain = hall.mv_per_gauss / _HALL_RATED_MV * gain
        self._hall_swing = 0.5 - _HALL_HEADROOM_V / scenario.board.supply_v

        self.imu_units = np.repeat([imu.accel_range_g, imu.gyro_range_dps], 3) / 32768
        errors = ImuErrors(imu, rng)
        self._imu_gain, self._imu_bias = errors.gain / self.imu_units, errors.bias / self.imu_units

        extra = [scenario.extra_noise.get(name, 0.0) for name in layout.names]
        sigma = np.hypot(reference_noise(scenario), extra)
        self._analog_sigma = sigma[:ANALOG_CHANNELS] / FULL_SCALE
        self._imu_sigma = sigma[ANALOG_CHANNELS:] / self.imu_units
        self._analog_noise = Noise(ANALOG_CHANNELS, seed, "analog", hand)
        self._imu_noise = Noise(6, seed, "imu", hand)
        self._divider_gain, self._divider_offset = np.ones(_FLEX), np.zeros(_FLEX)

    def rescale(self, name: str, open_level: float, bent_level: float) -> None:
        """Give a flex sensor another divider: these levels, for a nominal part and wearer."""
        flex, (column,) = self._scenario.flex, self.layout.columns([f"{self.hand}.{name}"])
        shapes = load_vocabulary(self._scenario.vocabulary).handshapes
        bend = bends(np.array([shapes["open"], shapes["fist"]]))[:, column]
        ohms = flex.flat_ohms + (flex.bent_ohms - flex.flat_ohms) * bend
        opened, bent = ohms / (ohms + flex.divider_ohms)
        self._divider_gain[column] = gain = (bent_level - open_level) / ((bent - opened) or 1)
        self._divider_offset[column] = open_level - gain * opened

    def analog(self, time_s: np.ndarray, skew_s: float = 0.0) -> MuxInputs:
        """The inputs at `time_s[n]`, each channel `skew_s` later than the one before it."""
        when_s, hand = self._felt(time_s)
        if skew_s:
            when_s = np.concatenate([when_s, when_s + skew_s * (ANALOG_CHANNELS - 1)])
            hand = hand if isinstance(hand, int) else np.tile(hand, 2)
        bend, metres = self._motion.fingers(when_s, hand)
        if skew_s:
            # A scan is so short that the motion within it is a straight line.
            count = len(time_s)
            bend = bend[:count] + _SCAN_ORDER[:_FLEX] * (bend[count:] - bend[:count])
            metres = metres[:count] + _SCAN_ORDER[_FLEX:] * (metres[count:] - metres[:count])

        flex, hall = self._scenario.flex, self._scenario.hall
        bend = np.maximum(bend * self._fit_gain + self._fit_offset, 0)
        strip_ohms = flex.flat_ohms + (flex.bent_ohms - flex.flat_ohms) * bend
        strip_ohms = np.maximum(strip_ohms * self._flex_parts.scale(time_s), 1)
        # The field on the axis of a disc magnet, taken to hold in every direction.
        falloff = 1 + (metres * (1000 / hall.magnet_radius_mm)) ** 2
        gauss = hall.magnet_gauss / (falloff * np.sqrt(falloff))

        fraction = np.empty((len(time_s), ANALOG_CHANNELS))
        fraction[:, :_FLEX] = strip_ohms / (strip_ohms + flex.divider_ohms)
        fraction[:, _FLEX:] = self._hall_zero + np.minimum(
            self._hall_gain * gauss, self._hall_swing
        )
        ohms = np.full_like(fraction, _HALL_OHMS)
        ohms[:, :_FLEX] = fraction[:, :_FLEX] * flex.divider_ohms
        fraction[:, :_FLEX] = fraction[:, :_FLEX] * self._divider_gain + self._divider_offset
        fraction += self._analog_sigma * self._analog_noise.normal(time_s)
        spoil(fraction, time_s, self._analog_layout, _ANALOG_RAILS, self._faults, self._seed)
        return MuxInputs(fraction.clip(0, 1), ohms)

    def imu(self, time_s: np.ndarray) -> np.ndarray:
        """int16 `counts[n, 6]` in the MPU-6050's registers: acceleration, then rotation."""
        counts = self._motion.inertial(*self._felt(time_s)) @ self._imu_gain + self._imu_bias
        counts += self._imu_sigma * self._imu_noise.normal(time_s)
        spoil(counts, time_s, self._imu_layout, _IMU_RAILS, self._faults, self._seed)
        return np.rint(counts).clip(-32768, 32767).astype(np.int16)

    def orientation(self, time_s: np.ndarray) -> np.ndarray:
        """`matrices[n, 3, 3]` that take the hand's frame to the world's."""
        return self._motion.orientation(time_s, HANDS.index(self.hand))

    def _felt(self, time_s: np.ndarray) -> tuple[np.ndarray, int | np.ndarray]:
        """The times and the hand whose motion reaches these sensors."""
        hand: int | np.ndarray = HANDS.index(self.hand)
        if swaps := of_kind(self._faults, FaultKind.SWAPPED_HANDS):
            hand = hand ^ any_during(swaps, time_s).astype(int)
        if lags := of_kind(self._faults, FaultKind.HAND_LAG):
            time_s = time_s - HAND_LAG_S * any_during(lags, time_s)
        return time_s, hand
