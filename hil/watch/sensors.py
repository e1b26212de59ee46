"""Notices channels that have dropped out, or that are stuck."""

from dataclasses import dataclass

import numpy as np

from glovebench.core.data import HANDS, Frames, Layout, listed
from glovebench.core.inspect.signals import ADC_TOPS, stretches
from glovebench.core.stream.calibration import Calibration
from glovebench.hil.watch.notices import PATIENCE_S, Notices

_GONE_S = 0.5  # twice the longest hole that is filled in
_NEAR_RAIL = 0.05  # of the range: noise lifts a grounded input this far off its rail
_ON_RAIL_SHARE = 0.2  # of the frames near it
_LARGEST_BYTE = 255  # smaller numbers are scaled ones, which may well rest at 0
_IMU_RAIL = 32_767


class MissingWatch:
    def __init__(self, notices: Notices, consequence: str = "No words without") -> None:
        self._notices, self._consequence = notices, consequence
        self._known_s: np.ndarray | None = None
        self._gone = ""

    def see(self, frames: Frames) -> None:
        if self._known_s is None:
            self._known_s = np.full(len(frames.layout), frames.time_s[0])
        # After a gap in all channels, each has its time again in which to come back.
        follows_gap = np.diff(frames.time_s, prepend=self._known_s.max()) > _GONE_S
        is_known = np.isfinite(frames.values) | (follows_gap[:, None] & (not self._gone))
        known_s = np.where(is_known, frames.time_s[:, None], -np.inf)
        known_s = np.maximum(np.maximum.accumulate(known_s), self._known_s)
        self._known_s = known_s[-1]
        missing = np.isnan(frames.values) & (frames.time_s[:, None] - known_s > _GONE_S)
        for row in np.flatnonzero(np.append(True, (missing[1:] != missing[:-1]).any(axis=1))):
            gone = _named(frames.layout, missing[row])
            if gone != self._gone:
                self._gone, at = gone, f"at {frames.time_s[row]:.1f} s"
                self._notices.end(self, "" if gone else f"All channels are back {at}.")
                if gone:
                    since = f"dropped out at {known_s[row, missing[row]].max():.1f} s"
                    self._notices.begin(self, f"{self._consequence} {gone}, which {since}.")


def _named(layout: Layout, missing: np.ndarray) -> str:
    names = [layout.names[column] for column in np.flatnonzero(missing)]
    for hand in HANDS if names else ():
        if tuple(names) == layout.of_hand(hand).names:
            return f"the {hand} hand"
    return listed(names) if names else ""


@dataclass
class _Spell:
    """A run of frames near a rail, which may go on in the next piece."""

    start_s: float
    rows: int = 0
    on_rail: int = 0


class StuckWatch:
    """For frames of `layout`. A rail within `usual`, the training signers' ranges, is no fault."""

    def __init__(self, layout: Layout, usual: Calibration, notices: Notices) -> None:
        self._notices = notices
        self._columns = layout.analog_columns()
        channels = [layout.channels[at] for at in self._columns]
        self._names = [each.name for each in channels]
        self._limits = np.array([(c.low, c.high) for c in channels], float).reshape(-1, 2).T
        ranges = [usual.ranges.get(name, (np.nan, np.nan)) for name in self._names]
        self._usual = np.array(ranges, float).reshape(-1, 2).T
        self._largest = 0.0
        self._imus: dict[str, list[int]] = {}
        for at in layout.of_kind("accel"):
            hand = layout.channels[at].hand
            self._imus.setdefault(f"The {hand} IMU" if hand else "The IMU", []).append(at)
        self._axes = {layout.names[at]: at for at in layout.of_kind("accel", "gyro")}
        self._spells: dict[str, _Spell] = {}

    def see(self, frames: Frames) -> None:
        # A frame that one hand lost says nothing of whether its channels have come free.
        if not len(frames := frames[np.isfinite(frames.values).all(axis=1)]):
            return
        time_s, values = frames.time_s, frames.values[:, self._columns]
        rails = self._rails(values)
        reach = _NEAR_RAIL * (rails[1] - rails[0])
        rails[np.abs(self._usual - rails) <= reach] = np.nan
        distance = np.fmin(np.abs(values - rails[0]), np.abs(values - rails[1]))
        self._follow(self._names, time_s, values, distance <= reach, distance == 0)
        axes = frames.values[:, list(self._axes.values())]
        at_end = (np.abs(axes) >= _IMU_RAIL) & (np.abs(axes) <= _IMU_RAIL + 1)
        self._follow(list(self._axes), time_s, axes, at_end, at_end)
        for name, columns in self._imus.items():
            # Asleep it reads 0 on every axis, and unplugged -1. Gravity never does that.
            pull = frames.values[:, columns]
            alike = (pull == pull[:, :1]).all(axis=1, keepdims=True) & (len(columns) > 2)
            self._follow([name], time_s, pull, alike, alike)

    def _rails(self, values: np.ndarray) -> np.ndarray:
        """`[2, channels]`: the layout's limits, else an ADC's if the readings are raw counts."""
        if not np.isnan(self._limits).any():
            return self._limits.copy()
        is_counts = (values >= 0).all() and (values == np.rint(values)).all()
        self._largest = max(float(values.max()), self._largest) if is_counts else np.inf
        top = next((top for top in ADC_TOPS if _LARGEST_BYTE < self._largest <= top), np.nan)
        return np.where(np.isnan(self._limits), [[0.0], [top]], self._limits)

    def _follow(
        self,
        names: list[str],
        time_s: np.ndarray,
        values: np.ndarray,
        near: np.ndarray,
        on: np.ndarray,
    ) -> None:
        """`near[n, names]` and `on[n, names]` say how close each reading is to a rail."""
        is_near = np.logical_or.reduce(near)
        for at, name in enumerate(names):
            if name in self._spells and not near[0, at]:
                self._free(name, time_s[0])
            for first, last in stretches(near[:, at]) if is_near[at] else ():
                spell = self._spells.setdefault(name, _Spell(time_s[first]))
                hits = first + np.flatnonzero(on[first : last + 1, at])
                spell.rows += last + 1 - first
                spell.on_rail += len(hits)
                is_long = time_s[last] - spell.start_s >= PATIENCE_S
                if len(hits) and is_long and spell.on_rail >= _ON_RAIL_SHARE * spell.rows:
                    self._notices.begin(
                        name,
                        f"{name} has been stuck at {values[hits[-1], at]:.4g} since "
                        f"{spell.start_s:.1f} s, so words may be wrong or missed: check its wires.",
                    )
                if last + 1 < len(time_s):
                    self._free(name, time_s[last + 1])

    def _free(self, name: str, time_s: float) -> None:
        del self._spells[name]
        self._notices.end(name, f"{name} moves again at {time_s:.1f} s.")
