"""Steady ranges on which to draw channels, so that noise looks like noise."""

import numpy as np

from glovebench.core.data import Frames, Layout

# What signing reaches, in each unit that says so.
_USUAL_REACH = {"g": 5.0, "m/s2": 50.0, "m/s^2": 50.0, "m/s²": 50.0, "deg/s": 1e3, "rad/s": 20.0}
_NOISE_STEPS = 40  # a range is at least so many times the channel's step at its quietest
_BLOCK_ROWS = 16
_ROUND = np.array([1, 2, 5, 10])


class Scales:
    """A channel's range is the layout's, or else round, with zero in it and all that was seen."""

    def __init__(self, layout: Layout) -> None:
        channels = layout.channels
        self._limits = np.array([(each.low, each.high) for each in channels], float).T
        self._usual = np.array([_USUAL_REACH.get(each.unit, 0.0) for each in channels])
        self._is_signed = np.array([each.kind in ("accel", "gyro") for each in channels])
        self._seen = np.zeros((2, len(channels)))
        self._noise = np.full(len(channels), np.nan)
        self._rows = np.empty((0, len(channels)))

    def see(self, frames: Frames) -> None:
        values = np.where(np.isfinite(frames.values), frames.values, np.nan)
        both = np.r_[self._seen, values]
        self._seen = np.array([np.fmin.reduce(both), np.fmax.reduce(both)])
        self._rows = np.r_[self._rows, values][-_BLOCK_ROWS:]
        step = np.abs(np.diff(self._rows, axis=0)).sum(axis=0) / _BLOCK_ROWS
        if len(self._rows) == _BLOCK_ROWS:
            self._noise = np.fmin(self._noise, np.where(step > 0, step, np.nan))

    def ends(self) -> np.ndarray:
        """`[2, channels]`: low and high."""
        least = np.where(self._usual, self._usual, _NOISE_STEPS * self._noise)
        reach = np.fmax(np.abs(self._seen).max(axis=0), least)
        reach = np.where(reach > 0, reach, 1)
        decade = 10 ** np.floor(np.log10(reach))
        high = decade * _ROUND[np.searchsorted(_ROUND, reach / decade).clip(0, 3)]
        rounded = np.array([-high * (self._is_signed | (self._seen[0] < 0)), high]) + 0.0
        return np.where(np.isnan(self._limits), rounded, self._limits)
