"""Noise and faults for played-back takes, whose electronics are unknown."""

from collections.abc import Sequence

import numpy as np

from glovebench.core.data import HANDS, FaultKind, Layout, reference_layout
from glovebench.core.errors import InputError
from glovebench.sim.electronics.channel_faults import HAND_LAG_S, spoil
from glovebench.sim.electronics.sensors import FULL_SCALE, reference_noise
from glovebench.sim.faults import Fault, of_kind
from glovebench.sim.playback.takes import Playback, Repertoire
from glovebench.sim.randomness import Noise
from glovebench.sim.scenario import Scenario

_REFERENCE = reference_layout()
_SCAN_S = 1e-3


def is_reference(layout: Layout) -> bool:
    """Whether these are the reference glove's channels, on one hand or both."""
    hands = (HANDS, HANDS[:1], HANDS[1:])
    return any(layout.names == reference_layout(each).names for each in hands)


class PlaybackScanner:
    """A `Scanner` of the channels in `layout`, which are all or one hand's of `repertoire`."""

    scan_s = _SCAN_S

    def __init__(
        self,
        playback: Playback,
        repertoire: Repertoire,
        layout: Layout,
        scenario: Scenario,
        seed: int,
        faults: Sequence[Fault],
    ) -> None:
        self._playback, self.repertoire, self._whole = playback, repertoire, repertoire.layout
        self._seed, self._faults = seed, faults
        self._columns = self._whole.columns(layout.names)
        self._noise = Noise(len(self._whole), seed, "playback")
        self._hands = {hand: self._whole.columns(self._whole.of_hand(hand).names) for hand in HANDS}
        if (
            of_kind(faults, FaultKind.SWAPPED_HANDS)
            and len(set(map(len, self._hands.values()))) > 1
        ):
            raise InputError("the fault swapped-hands needs as many channels on each hand")
        self.layout = layout
        self.decimals = [repertoire.decimals[column] for column in self._columns]
        if is_reference(self._whole):
            self._whole = Layout(tuple(c for c in _REFERENCE.channels if c.name in self._whole))
            self._rails, own = _reference_rails_and_noise(self._whole, scenario)
        else:
            self._rails, own = _guessed_rails_and_noise(repertoire, scenario)
        described = {channel.name: channel.noise for channel in scenario.channels}
        names = self._whole.names
        own = np.array([described.get(name, sigma) for name, sigma in zip(names, own, strict=True)])
        self._sigma = np.hypot(own, [scenario.extra_noise.get(name, 0.0) for name in names])

    def scan(self, time_s: np.ndarray) -> np.ndarray:
        values = self._playback.values(time_s)
        for fault in of_kind(self._faults, FaultKind.HAND_LAG):
            columns = self._hands["left" if fault.target == "left" else "right"] or self._columns
            late = self._playback.values(time_s - HAND_LAG_S * fault.during(time_s))
            values[:, columns] = late[:, columns]
        for fault in of_kind(self._faults, FaultKind.SWAPPED_HANDS):
            rows, (right, left) = (
                np.flatnonzero(fault.during(time_s))[:, None],
                self._hands.values(),
            )
            values[rows, right + left] = values[rows, left + right]
        values += self._sigma * self._noise.normal(time_s)
        spoil(values, time_s, self._whole, self._rails, self._faults, self._seed)
        return values[:, self._columns]


def _reference_rails_and_noise(layout: Layout, scenario: Scenario) -> tuple[np.ndarray, np.ndarray]:
    ranges = {"accel": scenario.imu.accel_range_g, "gyro": scenario.imu.gyro_range_dps}
    rails = [
        (-ranges[each.kind], ranges[each.kind]) if each.kind in ranges else (0, FULL_SCALE - 1)
        for each in layout.channels
    ]
    return np.array(rails, float).T, np.resize(reference_noise(scenario), len(layout))


def _guessed_rails_and_noise(
    repertoire: Repertoire, scenario: Scenario
) -> tuple[np.ndarray, np.ndarray]:
    """Unknown rails are the next power of two, and a count is 1/1024 of the range in the takes."""
    rails = []
    for channel, lowest, highest, decimals in zip(
        repertoire.layout.channels,
        repertoire.lowest,
        repertoire.highest,
        repertoire.decimals,
        strict=True,
    ):
        is_whole = decimals == 0
        top = 2 ** np.ceil(np.log2(max(highest + is_whole, -lowest, 1)))
        low = channel.low if channel.low is not None else -top if lowest < 0 else 0
        rails.append((low, top - is_whole if channel.high is None else channel.high))
    sigma = scenario.flex.noise_counts / FULL_SCALE * (repertoire.highest - repertoire.lowest)
    sigma[repertoire.layout.of_kind("button")] = 0
    return np.array(rails, float).T, sigma
