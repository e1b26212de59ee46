"""Checks of firmware that prints text, against what its layout file promises."""

from dataclasses import dataclass

import numpy as np

from glovebench.core.formats.packed import PackedDecoder
from glovebench.core.inspect.observation import Observation, Trace
from glovebench.hil.conform import driven
from glovebench.hil.conform.verdict import Breach, Check, Untestable

_RADIO_S = 0.06  # Bluetooth may hold a line back this long


@dataclass(frozen=True)
class Lines:
    """One sender's lines among a link's `data`, with the `rate_hz` and `baud` that are promised."""

    observation: Observation
    trace: Trace
    data: bytes
    rate_hz: float | None
    baud: int | None

    def line(self, row: int | np.integer) -> bytes:
        if isinstance(decoder := self.trace.decoder, PackedDecoder):
            return self.data[: self.trace.end[row]][-decoder.shape.size :]
        return self.data[: self.trace.end[row]][-400:].splitlines(keepends=True)[-1]

    def promised_hz(self) -> float:
        if not self.rate_hz:
            raise Untestable("neither the layout nor --rate gives a rate")
        return self.rate_hz


def field_count(lines: Lines) -> str:
    trace = lines.trace
    wrong = [
        line
        for link, line in lines.observation.skipped
        if link == trace.link and line.kind == "damaged" and line.start > trace.end[0]
    ]
    if len(wrong) > 2 + 0.02 * len(trace.frames):
        seen = f"{len(wrong)} of {len(wrong) + len(trace.frames)} lines differ"
        raise Breach(seen, lines.data[wrong[0].start : wrong[0].end])
    return f"{len(trace.frames.layout)} channels in {len(trace.frames)} lines"


def ranges(lines: Lines) -> str:
    frames = lines.trace.frames
    limited = [c for c in frames.layout.channels if c.low is not None or c.high is not None]
    if not limited:
        raise Untestable("the layout gives no channel a low or a high")
    for channel in frames.layout.channels:
        readings = frames.channel(channel.name)
        low = -np.inf if channel.low is None else channel.low
        high = np.inf if channel.high is None else channel.high
        outside = ~((readings >= np.float32(low)) & (readings <= np.float32(high)))
        if outside.sum() > 1 + 0.005 * len(frames):  # text has no CRC against the radio
            seen = f"{readings[outside][0]:g} lies outside {low:g} to {high:g}"
            raise Breach(seen, lines.line(outside.argmax()), channel.name)
    return f"{len(limited)} channels are within theirs"


def _measured_hz(lines: Lines) -> float:
    if not lines.trace.rate_hz or len(lines.trace.frames) < 20:
        raise Untestable("it takes 20 lines with times, or with arrival times")
    return lines.trace.rate_hz


def rate(lines: Lines) -> str:
    seen = f"{_measured_hz(lines):.2f} Hz, where {lines.promised_hz():g} is promised"
    if abs(_measured_hz(lines) / lines.promised_hz() - 1) > 0.05:
        raise Breach(seen, lines.line(-1))
    return seen


def jitter(lines: Lines) -> str:
    trace, period_s = lines.trace, 1 / _measured_hz(lines)
    if trace.decoder.has_clock:
        errors_s = np.abs(np.diff(trace.frames.time_s) - period_s) * trace.adjacent
        limit_s = max(0.1 * period_s, 0.002)
    else:
        errors_s, limit_s = np.diff(trace.arrival_s) - period_s, _RADIO_S + 0.1 * period_s
    if np.percentile(errors_s, 99) > limit_s:
        raise Breach(f"up to {1000 * errors_s.max():.0f} ms", lines.line(errors_s.argmax() + 1))
    return f"{1000 * np.percentile(errors_s, 99):.1f} ms"


def link_budget(lines: Lines) -> str:
    if not lines.baud:
        raise Untestable("neither the layout nor --baud gives the baud rate")
    size = float(np.median(np.diff(lines.trace.end)))
    share = 10 * size * lines.promised_hz() / lines.baud
    seen = f"{size:.0f} bytes at {lines.promised_hz():g} Hz fill {share:.0%} of {lines.baud} baud"
    if share > 0.96:
        raise Breach(seen, lines.line(-1))
    return seen


def restart(after: tuple[Lines, float]) -> str:
    lines, restarted_s = after
    rows = np.flatnonzero(lines.trace.arrival_s > restarted_s)
    if len(rows) < 5:
        raise Breach("no lines of the same shape follow it", lines.data[-100:])
    return f"lines follow after {lines.trace.arrival_s[rows[0]] - restarted_s:.2f} s"


CHECKS = (
    Check("T1", "the layout's fields on every line", field_count),
    Check("T2", "numbers within the layout's low and high", ranges),
    Check("T3", "the layout's rate, within 5%", rate),
    Check("T4", "an even pace: as R11 by a time column, else within 60 ms of radio delay", jitter),
    Check("T5", "lines that fill at most 96% of the link", link_budget),
)
RESTART = Check("T6", "the same lines after a restart", restart)
ORDER = Check("T7", "each channel to follow the sensor that it is named for", driven.channel_order)
