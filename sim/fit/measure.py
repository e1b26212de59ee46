"""The figures that a twin should share with its glove, measured alike on both."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from glovebench.core.data import Layout
from glovebench.core.errors import InputError
from glovebench.core.inspect.observation import Observation, Trace
from glovebench.core.inspect.signals import WINDOW_ROWS, railed, rails, spikes, stretches
from glovebench.core.stream.resample import max_hole_s

_WINDOWS_POOLED = 5
_STILL_RATIO = 2.5  # of a channel's usual spread, which noise alone rarely reaches
_MOST_DECIMALS = 6
_LEAST_RUNS = 5
_LONGEST_RUN_S = 1.0  # a longer hole is an outage, unless the link has many


@dataclass(frozen=True)
class LeftOut:
    """A faulty stretch of one recording, in its stream time. `channel` is empty for the link."""

    source: str
    channel: str
    reason: str
    start_s: float
    end_s: float


@dataclass(frozen=True, eq=False)
class Measured:
    """Arrays are `[channels]`, and NaN for a channel that was never both sound and still.

    `noise` is that of the steps between frames; `floor` is its white part, without tremor.
    `intervals_s` are between the arrivals of adjacent frames, and empty if those are unknown.
    """

    layout: Layout
    rest: np.ndarray
    noise: np.ndarray
    floor: np.ndarray
    decimals: list[int]
    rate_hz: float | None
    intervals_s: np.ndarray
    missing: float
    loss_run: float | None  # frames in a row, if enough runs were seen
    damaged: float
    left_out: tuple[LeftOut, ...]


def measure(observations: Sequence[Observation]) -> Measured:
    if not observations or not observations[0].traces:
        raise InputError("there are no frames to fit to")
    first = observations[0]
    layout = sum((trace.frames.layout for trace in first.traces), Layout(()))
    windows: dict[str, list[np.ndarray]] = {name: [] for name in layout.names}
    left_out: list[LeftOut] = []
    intervals_s, rates_hz = [], []
    runs: list[int] = []
    frames = lost = damaged = 0
    for observation in observations:
        if observation.frames.layout.names != first.frames.layout.names:
            raise InputError(f"{observation.name} has other channels than {first.name}")
        for trace in observation.traces:
            for name, still in _still_windows(observation.name, trace, left_out).items():
                windows[name].append(still)
            outage = _outages(observation.name, trace, left_out)
            frames += len(trace.frames)
            gaps = _runs(trace, outage)
            lost += int(gaps.sum())
            runs += gaps[gaps > 0].tolist()
            if trace is observation.traces[0]:
                intervals_s.append(np.diff(_arrivals(trace))[trace.adjacent & ~outage])
                rates_hz += [trace.rate_hz] if trace.rate_hz else []
        damaged += sum(line.kind == "damaged" for _, line in observation.skipped)
    rest, noise, floor = np.array([_summary(windows[name]) for name in layout.names]).T
    if np.isnan(noise).all():
        why = "too many frames were lost" if lost > frames / 4 else "too short"
        raise InputError(f"{first.name}: {why} to fit: record the glove held still for 10 s")
    intervals = np.concatenate(intervals_s)
    values = np.concatenate([each.frames.values[:2000] for each in observations[:20]])
    return Measured(
        layout,
        rest,
        noise,
        floor,
        [_decimals(column) for column in values.T],
        float(np.median(rates_hz)) if rates_hz else None,
        intervals[np.isfinite(intervals)],
        lost / (frames + lost),
        float(np.mean(runs)) if len(runs) >= _LEAST_RUNS else None,
        damaged / (frames + lost),
        tuple(left_out),
    )


def _runs(trace: Trace, outage: np.ndarray) -> np.ndarray:
    """The frames lost at each step. Outages count too, where they are the link's habit."""
    steps_s = np.diff(trace.frames.time_s)
    is_hole = outage & (np.abs(np.diff(_arrivals(trace)) - steps_s) < 0.2) & trace.decoder.has_clock
    holes = np.rint(steps_s[is_hole] * trace.decoder.rate_hz).astype(int) - 1
    return np.r_[trace.lost[1:][~outage], holes if len(holes) >= _LEAST_RUNS else holes[:0]]


def _arrivals(trace: Trace) -> np.ndarray:
    """A log's only time column is usually the host's, and so its arrival times."""
    is_log = not trace.has_arrivals and trace.is_text and trace.decoder.has_clock
    return trace.frames.time_s if is_log else trace.arrival_s


def _outages(source: str, trace: Trace, left_out: list[LeftOut]) -> np.ndarray:
    """`[n - 1]`: the steps that are a reset, a stall or an outage, or the rush after one."""
    time_s, hole_s = trace.frames.time_s, max_hole_s(trace.decoder.rate_hz)
    waited_s = np.diff(_arrivals(trace))
    outage = trace.frames.breaks[1:] | (np.diff(time_s) > max(_LONGEST_RUN_S, hole_s))
    outage |= waited_s > np.where(trace.adjacent, hole_s, max(_LONGEST_RUN_S, hole_s))
    for at in np.flatnonzero(outage).tolist():
        left_out.append(LeftOut(source, "", "gap", float(time_s[at]), float(time_s[at + 1])))
        rush = waited_s[at + 1 :] < 0.2 / trace.decoder.rate_hz
        outage[at + 1 : at + 1 + int(np.argmin(np.append(rush, False)))] = True
    return outage


def _still_windows(source: str, trace: Trace, left_out: list[LeftOut]) -> dict[str, np.ndarray]:
    """For each channel, `[windows, WINDOW_ROWS]` in which it was sound and the hand was still."""
    frames = trace.frames
    values = frames.values.astype(float)
    for channel, readings in zip(frames.layout.channels, values.T, strict=True):
        low, high = rails(channel, readings)
        # A quick sign's jolt can last one frame too, but stays within what the others reach.
        is_inertial = channel.kind in ("accel", "gyro") and np.isfinite(readings).any()
        least = 2 * np.ptp(np.nanpercentile(readings, [1, 99])) if is_inertial else 0.0
        faults = {"missing": np.isnan(readings), "spike": spikes(readings, least)}
        if channel.kind != "other" or np.nanmax(readings, initial=0) > 255:
            faults |= {"at its low rail": railed(readings, low)}
            faults |= {"at its high rail": railed(readings, high)}
        for reason, rows in faults.items():
            readings[rows] = np.nan
            for first, last in stretches(rows):
                start_s, end_s = frames.time_s[[first, last]].tolist()
                left_out.append(LeftOut(source, channel.name, reason, start_s, end_s))
    # Windows never straddle a lost frame, which would look like a step.
    edges = [0, *(np.flatnonzero(~trace.adjacent) + 1), len(values)]
    starts = [at for a, b in pairwise(edges) for at in range(a, b - WINDOW_ROWS + 1, WINDOW_ROWS)]
    count = len(starts)
    windows = values[np.array(starts, int)[:, None] + np.arange(WINDOW_ROWS)]
    if count:
        # Movement shows as a spread well above the channel's usual one, in a quarter of them.
        spread = windows.std(axis=1)
        ranked = np.sort(spread, axis=0)
        usual, quietest = ranked[count // 4], ranked[count // 25]
        # In a recording of signing, fewer than a quarter of them are still.
        usual = np.where((quietest > 0) & (usual > _STILL_RATIO * quietest), quietest, usual)
        moving = np.sum(spread > _STILL_RATIO * usual, axis=1, where=usual > 0)
        own = ~(spread > 2 * _STILL_RATIO * np.where(usual > 0, usual, np.inf))
        windows = np.where(own[:, None], windows, np.nan)[moving < max(1, len(frames.layout) / 4)]
    by_channel = windows.transpose(2, 0, 1)
    return {
        name: own[np.isfinite(own).all(axis=1)]
        for name, own in zip(frames.layout.names, by_channel, strict=True)
    }


def _summary(by_recording: Sequence[np.ndarray]) -> tuple[float, float, float]:
    """Rest, noise and floor: medians over pools of windows, which no odd stretch can sway."""
    pools = [
        pool
        for windows in by_recording
        if len(windows)
        for pool in np.array_split(windows, max(1, len(windows) // _WINDOWS_POOLED))
    ]
    if not pools:
        return np.nan, np.nan, np.nan
    noise = np.median([np.diff(pool).std() for pool in pools]) / np.sqrt(2)
    quiet = [pool for pool in pools if np.diff(pool).std() <= 2 * np.sqrt(2) * noise]
    return float(np.median(np.concatenate(pools))), float(noise), _floor(np.concatenate(quiet))


def _floor(windows: np.ndarray) -> float:
    """Level, drift and tremor fill a few eigenvectors of the lag covariance; noise fills all."""
    rows = sliding_window_view(windows, 12, axis=1).reshape(-1, 12)
    rows = rows - rows.mean(axis=1, keepdims=True)
    quietest = np.linalg.eigh(rows.T @ rows)[1][:, 1:4]  # the first is the level, just removed
    return float(np.median(np.abs(rows @ quietest)) / 0.6745)


def _decimals(readings: np.ndarray) -> int:
    known = readings[np.isfinite(readings)].astype(float)
    fits = (np.allclose(known, known.round(n), 2e-7, 0) for n in range(_MOST_DECIMALS))
    return next((n for n, fit in enumerate(fits) if fit), _MOST_DECIMALS)
