"""How far one wearer's sensors travel, measured from unlabelled motion."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from glovebench.core.data import Channel, Frames, Layout, listed
from glovebench.core.errors import InputError

_PERCENTILES = (2, 98)  # the ends of the travel, without the odd overshoot
_MEDIAN_ROWS = 5  # removes spikes of one or two frames
_MIN_NOISE_STEPS = 5  # white noise alone spans 2 of its mean steps after the median
_MIN_SHARE_OF_LIMITS = 0.01  # less is drift, not movement
_MIN_SHARE_OF_PEERS = 0.05  # less is a neighbour's pull on a dead sensor


@dataclass(frozen=True, eq=False)
class Adaptation:
    """What the model with that mark has learned of one wearer. `takes` counts them by label."""

    model: str
    takes: Mapping[str, int]
    arrays: Mapping[str, np.ndarray] = field(repr=False)


@dataclass(frozen=True)
class Calibration:
    """The (low, high) readings of one wearer by channel name, or an adaptation in their place."""

    ranges: Mapping[str, tuple[float, float]]
    adaptation: Adaptation | None = None

    def __post_init__(self) -> None:
        for name, (low, high) in self.ranges.items():
            if not (math.isfinite(low) and math.isfinite(high) and low < high):
                raise InputError(f"{name} cannot range from {low} to {high}: calibrate again")

    def onto(self, target: Calibration, layout: Layout) -> tuple[np.ndarray, np.ndarray]:
        """`gain[channels]` and `offset[channels]` that move these ranges onto `target`'s.

        A channel that either of them lacks is left as it is.
        """
        gain, offset = np.ones(len(layout), np.float32), np.zeros(len(layout), np.float32)
        for name, (low, high) in self.ranges.items():
            if name in layout:
                (column,) = layout.columns([name])
                new_low, new_high = target.ranges.get(layout.names[column], (low, high))
                gain[column] = (new_high - new_low) / (high - low)
                offset[column] = new_low - gain[column] * low
        return gain, offset


def calibrate(recordings: Sequence[Frames]) -> Calibration:
    """The ranges of the channels that depend on the hand. Refuses any that barely moved."""
    if not any(len(each) for each in recordings):
        raise InputError("there are no frames to calibrate from")
    layout = recordings[0].layout
    calibration, stuck = measure_ranges(layout, [each.select(layout).values for each in recordings])
    # Much signing never brings a fingertip to the magnet, so an idle hall sensor is only left be.
    halls = {layout.names[column] for column in layout.of_kind("hall")}
    if stuck := [name for name in stuck if name not in halls]:
        raise InputError(
            f"{listed(stuck)} barely moved: open and close the hand fully, or check the wiring"
        )
    if not calibration.ranges:
        raise InputError(f"none of {listed(layout.names)} is a flex or hall sensor to calibrate")
    return calibration


def measure_ranges(layout: Layout, pieces: Sequence[np.ndarray]) -> tuple[Calibration, list[str]]:
    """The ranges in `pieces[][n, channels]`, and the names left out because they barely moved.

    Inertial channels read the same on every hand, so only flex and hall channels are measured,
    or those of unknown kind if there are none.
    """
    columns = layout.analog_columns()
    values = np.concatenate([piece[:, columns] for piece in pieces])
    travel = {
        layout.channels[column]: _travel(readings[np.isfinite(readings)])
        for column, readings in zip(columns, values.T, strict=True)
    }

    def least(channel: Channel) -> float:
        """The shortest travel that counts as movement."""
        peers = [high - low for each, (low, high, _) in travel.items() if each.kind == channel.kind]
        limits = 0.0 if channel.low is None or channel.high is None else channel.high - channel.low
        return max(
            _MIN_NOISE_STEPS * travel[channel][2],
            _MIN_SHARE_OF_LIMITS * limits,
            # Channels of unknown kind need not share a unit.
            0.0 if channel.kind == "other" else _MIN_SHARE_OF_PEERS * float(np.median(peers)),
        )

    moved = {
        each.name: (low, high)
        for each, (low, high, _) in travel.items()
        if high - low > least(each)
    }
    return Calibration(moved), [each.name for each in travel if each.name not in moved]


def _travel(readings: np.ndarray) -> tuple[float, float, float]:
    """Low, high, and the usual step from one frame to the next."""
    if len(readings) < _MEDIAN_ROWS:
        return 0.0, 0.0, 0.0
    windows = np.lib.stride_tricks.sliding_window_view(readings, _MEDIAN_ROWS)
    low, high = np.percentile(np.sort(windows)[:, _MEDIAN_ROWS // 2], _PERCENTILES)
    steps = np.abs(np.diff(readings))
    return float(low), float(high), float(steps[steps <= np.percentile(steps, 90)].mean())
