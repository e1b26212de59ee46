"""Faults that show in the readings alone, whatever the wearer does."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from glovebench.core.data import Channel, FaultKind, Frames, Hand
from glovebench.core.formats.lines.decoder import TextDecoder
from glovebench.core.formats.lucidgloves import LEGACY_NAMES, LucidGloves
from glovebench.core.inspect.finding import Finding
from glovebench.core.inspect.observation import Trace
from glovebench.core.inspect.signals import ADC_TOPS, railed, rails, spikes
from glovebench.hil.doctor.remedies import found

_LEAST_ROWS = 4  # fewer are a glitch, not a fault
_WINDOW = 32
_QUICK_HZ = 24
# A 16-bit register's span, raw and in each range of an MPU-6050.
_SPANS = {"accel": (4, 8, 16, 32, 65536), "gyro": (500, 1000, 2000, 4000, 65536)}


def is_quick(trace: Trace) -> bool:
    """Whether a hand moves little from one frame to the next, so that a leap means a fault."""
    return (trace.rate_hz or 0) >= _QUICK_HZ


def _calm(values: np.ndarray) -> np.ndarray:
    """`[n]`: the rows around which most channels stand still."""
    if len(values) < 5 or values.shape[1] < 3:
        return np.zeros(len(values), bool)
    values = np.nan_to_num(values)
    steps = np.abs(np.diff(values, axis=0, prepend=values[:1]))
    moved = steps > 6 * np.percentile(steps, 25, axis=0) + 0.03 * np.ptp(values, axis=0)
    return np.convolve(moved.sum(axis=1) > 1, np.ones(3), "same") == 0


def sensor_faults(trace: Trace) -> Iterator[Finding]:
    layout = trace.frames.layout
    imu = layout.of_kind("accel", "gyro")
    # LucidGloves scales each finger to touch both rails.
    decoder = trace.decoder
    is_scaled = isinstance(decoder, TextDecoder) and (
        isinstance(decoder.dialect, LucidGloves) or decoder.columns.header == LEGACY_NAMES
    )
    unreadable = set()
    for column, name in enumerate(layout.names):
        count = int(np.isnan(trace.frames.values[:, column]).sum())
        if count > 1 and (trace.is_text or column not in imu):
            unreadable.add(name)
            bad = found(FaultKind.BAD_NUMBERS, name, f"{count} readings are nan, ovf, inf or empty")
            if count == len(trace.frames):
                bad = replace(bad, fix=f"if the header names no unused column, {bad.fix}")
            yield bad
    for hand in dict.fromkeys(channel.hand for channel in layout.channels):
        frames = trace.frames.select(layout.of_hand(hand))
        calm = np.ones(len(frames), bool) if is_quick(trace) else _calm(frames.values)
        faults = [
            *_imu_faults(frames, hand, is_quick(trace)),
            *_analog_faults(frames, hand, calm, is_scaled),
        ]
        yield from (each for each in faults if each.channel not in unreadable)


def _imu_faults(frames: Frames, hand: Hand | None, is_quick: bool) -> Iterator[Finding]:
    columns = frames.layout.of_kind("accel", "gyro")
    values = frames.values[:, columns]
    sound = np.ones(len(values), bool)
    if len(columns) >= 3:
        # All axes at -1 count are tiny negative numbers once scaled, and never change.
        frozen = np.append(False, (values[1:] == values[:-1]).all(axis=1))
        absent = np.isnan(values).all(axis=1) | (
            frozen & ((values < 0) & (values >= -1)).all(axis=1)
        )
        absent &= np.isnan(values[:, 0]) | (values[:, :3] == values[:, :1]).all(axis=1)
        asleep = (values == 0).all(axis=1)
        for kind, rows, reads in (
            (FaultKind.IMU_MISSING, absent, "-1 or nothing"),
            (FaultKind.IMU_ASLEEP, asleep, "0"),
        ):
            if rows.sum() >= _LEAST_ROWS:
                yield found(
                    kind, hand, f"every axis reads {reads} in {rows.mean():.0%} of the frames"
                )
                sound &= ~rows
    channels = [frames.layout.channels[column] for column in columns]
    for channel, readings in zip(channels, values[sound].T, strict=True):
        if _wraps_around(readings, _SPANS[channel.kind]):
            seen = f"{channel.name} jumps to {np.nanmax(readings):g} where it should go below 0"
            yield found(FaultKind.UNSIGNED_VALUES, hand or channel.name, seen)
            if hand:
                return
        others = readings[~spikes(readings) & np.isfinite(readings)]
        # Beyond all that the hand did, and by more than a knock would give.
        if len(others) > _WINDOW and is_quick and not _wraps_around(readings, _SPANS[channel.kind]):
            least = max(2 * float(np.ptp(np.percentile(others, [5, 95]))), 4.0)
            yield from _spike_fault(channel.name, spikes(readings, least))


def _wraps_around(readings: np.ndarray, spans: tuple[int, ...]) -> bool:
    for span in spans if len(readings) > _LEAST_ROWS else ():
        high = (readings > 0.9 * span) & (readings <= span)
        flips = np.abs(np.diff(readings)) > 0.9 * span
        if flips.sum() > 1 and sliding_window_view(high, _LEAST_ROWS).all(axis=1).any():
            return not (readings > span).any()
    return False


def _spike_fault(name: str, rows: np.ndarray) -> Iterator[Finding]:
    if rows.sum() >= 2 + 0.001 * len(rows):
        yield found(FaultKind.SPIKES, name, f"{rows.sum()} single readings leap far from the rest")


def _analog_faults(
    frames: Frames, hand: Hand | None, calm: np.ndarray, is_scaled: bool
) -> Iterator[Finding]:
    """Only raw counts have known rails and a known scale, so only those are judged."""
    layout = frames.layout
    columns = layout.analog_columns()
    limits = {at: rails(layout.channels[at], frames.values[:, at]) for at in columns}
    columns = [at for at in columns if limits[at] != (None, None)]
    columns = [at for at in columns if _is_sensor(layout.channels[at], frames.values[:, at])]
    values = frames.values[:, columns].astype(float)
    top = max([np.nanmax(values, initial=0), *(limits[at][1] or 0 for at in columns)])
    if len(values) < _LEAST_ROWS:
        return
    if top <= 255:
        for at, readings in zip(columns, values.T, strict=True):
            if layout.channels[at].kind == "flex" and not values.any():
                yield found(
                    FaultKind.STUCK_LOW,
                    layout.names[at],
                    f"it reads 0 in all {len(readings)} frames",
                )
        return
    span = 2 ** np.ceil(np.log2(top + 1))
    if (line := _loose_line(values)) is not None:
        yield found(
            FaultKind.SELECT_LINE, hand, f"S{line} is stuck: channel n reads n + {1 << line}"
        )
        return
    sound, rest_at_zero = [], sum(_is_pressed(each, span) for each in values.T) > 1
    for at, readings in zip(columns, values.T, strict=True):
        name, (low, high) = layout.names[at], limits[at]
        low = None if rest_at_zero and layout.channels[at].kind == "other" else low
        low, high = (None, None) if is_scaled and np.ptp(readings) else (low, high)
        faults = list(_channel_faults(name, readings, low, high, span, calm))
        sound += [] if faults else [readings]
        yield from faults[:1]
    if len(sound) >= 4 and _ghosts(np.column_stack(sound), span):
        yield found(
            FaultKind.GHOSTING, hand, "each analog channel carries part of the one before it"
        )


def _is_sensor(channel: Channel, readings: np.ndarray) -> bool:
    """Rather than a button, a sensor's number or a clock, if its name does not say."""
    if channel.kind != "other" or channel.high is not None:
        return True
    top = np.nanmax(readings, initial=0)
    return top <= ADC_TOPS[-1] and not (0 < top < 16 and len(np.unique(readings)) <= 8)


def _is_pressed(readings: np.ndarray, span: float) -> bool:
    """A pressure sensor reads exactly 0 until it is touched."""
    return bool(np.mean(readings == 0) > 0.5 and np.mean(readings > span / 10) > 0.1)


def _channel_faults(
    name: str,
    readings: np.ndarray,
    low: float | None,
    high: float | None,
    span: float,
    calm: np.ndarray,
) -> Iterator[Finding]:
    for kind, rail in (FaultKind.STUCK_HIGH, high), (FaultKind.STUCK_LOW, low):
        rows = railed(readings, rail)
        # Spikes reach a rail too, but leave it at once.
        if (
            rows.sum() >= _LEAST_ROWS
            and (np.abs(readings[rows] - (rail or 0)) < span / 10).mean() > 0.8
        ):
            first, last = np.flatnonzero(rows)[[0, -1]] + 1
            yield found(
                kind,
                name,
                f"it stays at or near {rail:g} in {rows.sum()} frames, from {first} to {last}",
            )
    if len(still := np.abs(np.diff(readings, 2))[calm[1:-1]]) > _WINDOW:
        bends = sliding_window_view(still, _WINDOW)[:: _WINDOW // 4]
        if (np.percentile(bends, 40, axis=1) > 0.08 * span).any():
            yield found(FaultKind.FLOATING, name, "it wanders wildly from one frame to the next")
    yield from _spike_fault(name, spikes(readings, span / 5) & calm)


def _loose_line(values: np.ndarray) -> int | None:
    """The select line whose every pair of inputs reads alike, though the channels differ."""
    count = values.shape[1]
    for window in np.array_split(values, max(1, len(values) // (2 * _WINDOW))):
        noise = np.median(np.abs(np.diff(window, axis=0)), axis=0)
        for line in range(4):
            pairs = [(n, n | 1 << line) for n in range(count) if n < n | 1 << line < count]
            if len(pairs) > 1 and np.ptp(window.mean(axis=0)) > 50:
                a, b = np.transpose(pairs)
                apart = window[:, a] - window[:, b]
                least = np.minimum(noise[a], noise[b]).clip(0.5, 8)
                is_alike = (np.abs(apart.mean(axis=0)) < 0.6 * least) & (
                    apart.std(axis=0) < 3 * least
                )
                if is_alike.all() and window[:, a].std(axis=0).any():
                    return line
    return None


def _ghosts(values: np.ndarray, span: float) -> bool:
    """Noise from the supply is shared by all channels; a ghost's, only by neighbours."""
    bends = np.diff(values[np.isfinite(values).all(axis=1)], 4, axis=0)
    for window in np.array_split(bends, max(1, len(bends) // 250)):
        size = np.abs(window).sum(axis=1)
        quiet = window[size <= 2 * np.median(size)] if len(window) >= 60 else window[:0]
        # On a slow glove, what is left is movement, which neighbouring fingers share too.
        if len(quiet) >= 50 and 0 < quiet.std(axis=0).min() <= quiet.std() < span / 8:
            likeness = np.corrcoef(quiet.T)
            near, far = np.diagonal(likeness, 1), np.median(np.diagonal(likeness, 3))
            if np.median(near) > max(0.28, far + 0.15) and np.percentile(near, 25) > 0.18:
                return True
    return False
