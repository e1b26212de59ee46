"""A board's scan of recorded takes, with their faults."""

from collections.abc import Sequence

import numpy as np

from glovebench.core.data import HANDS, FaultKind, Layout, reference_layout
from glovebench.core.errors import InputError
from glovebench.sim.electronics.channel_faults import HAND_LAG_S, spoil
from glovebench.sim.faults import Fault, of_kind
from glovebench.sim.playback.electronics import Electronics
from glovebench.sim.playback.performer import Playback
from glovebench.sim.playback.takes import Repertoire
from glovebench.sim.playback.units import units_of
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
        identity: int,
        seed: int,
        faults: Sequence[Fault],
    ) -> None:
        self._playback, self.repertoire, self._whole = playback, repertoire, repertoire.layout
        self._seed, self._faults = seed, faults
        self._columns = self._whole.columns(layout.names)
        self._hands = {hand: self._whole.columns(self._whole.of_hand(hand).names) for hand in HANDS}
        if (
            of_kind(faults, FaultKind.SWAPPED_HANDS)
            and len(set(map(len, self._hands.values()))) > 1
        ):
            raise InputError("the fault swapped-hands needs as many channels on each hand")
        self.layout, self.units = layout, units_of(repertoire)
        self._whole, self._rails = self.units.layout, self.units.rails.copy()
        self._electronics = Electronics(self.units, scenario, identity, seed)
        self.decimals = [repertoire.decimals[column] for column in self._columns]
        if is_reference(self._whole):
            self._whole = Layout(tuple(c for c in _REFERENCE.channels if c.name in self._whole))
            for kind, top in (
                ("accel", scenario.imu.accel_range_g),
                ("gyro", scenario.imu.gyro_range_dps),
            ):
                self._rails[:, self.units.known(kind)] = [[-top], [top]]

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
        self._electronics.sense(values, time_s)
        spoil(values, time_s, self._whole, self._rails, self._faults, self._seed)
        self._electronics.convert(values)
        return values[:, self._columns]
