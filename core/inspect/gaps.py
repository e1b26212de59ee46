"""The stretches of a stream that hold no frames."""

from typing import NamedTuple

import numpy as np

from glovebench.core.data import Frames, Layout
from glovebench.core.stream.receiver import Receiver
from glovebench.core.stream.resample import max_hole_s


class Gap(NamedTuple):
    """From the last frame before it to the first after it, in stream time."""

    start_s: float
    end_s: float


def follows_gap(frames: Frames, rate_hz: float | None = None) -> np.ndarray:
    """`[n]`: whether a frame comes after a break, or after a hole too long to be bridged."""
    steps_s = np.diff(frames.time_s)
    if not len(steps_s):
        return np.zeros(len(frames), bool)
    rate_hz = rate_hz or 1 / max(float(np.median(steps_s)), 1e-6)
    return np.r_[False, frames.breaks[1:] | (steps_s > max_hole_s(rate_hz))]


def gaps_in(frames: Frames, rate_hz: float | None = None) -> list[Gap]:
    rows = np.flatnonzero(follows_gap(frames, rate_hz))
    return list(map(Gap, frames.time_s[rows - 1].tolist(), frames.time_s[rows].tolist()))


class GapFinder:
    """For a stream that comes in pieces. A row that lacks one of the `needed` channels is none."""

    def __init__(self, receiver: Receiver, needed: Layout | None = None) -> None:
        self._receiver, self._needed = receiver, needed
        self._last: list[Frames] = []

    def feed(self, frames: Frames) -> list[Gap]:
        if self._needed and len(frames):
            frames = frames[np.isfinite(frames.select(self._needed).values).all(axis=1)]
        if not len(frames):
            return []
        both, self._last = Frames.concatenate([*self._last, frames]), [frames[-1:]]
        return gaps_in(both, self._receiver.rate_hz)
