"""The limits of a bench run, and those of them that judge its link."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from glovebench.core.data import LinkDown
from glovebench.core.formats.binary import BinaryDecoder
from glovebench.core.inspect.finding import Finding
from glovebench.core.inspect.observation import Observation, Trace, keeps_beat
from glovebench.core.inspect.timing import extra_delay_s, left_lag_s
from glovebench.hil.glove import Glove

_FIXES = {
    "word-error": ". Mend any failure of the link first; then run --explain says why a sign failed",
    "latency": "mend any failure of the link first; then train on takes that end with their sign",
    "rate": "time the loop by micros(), not by delay(), and raise the baud rate if lines are long",
    "loss": "move the radio nearer, raise the baud rate, or send fewer frames",
    "jitter": "take slow work out of the loop, and move the radio nearer",
    "resets": "check the battery and its wires, and the radio's supply, at those times",
    "skew": "give both hands the same firmware, rate and kind of link",
}


@dataclass(frozen=True)
class Limits:
    word_error: float = 0.1
    latency_s: float = 0.5
    loss: float = 0.01
    rate_error: float = 0.05
    jitter_s: float = 0.05
    skew_s: float = 0.06


def judged(
    code: str, seen: float | None, limit: float, form: str, why_not: str, at_s: Iterable[float] = ()
) -> Finding:
    """`at_s` are the times to blame, if it fails."""
    expected = f"at most {form.format(limit)}"
    if seen is None:
        return Finding(code, "skip", why_not, expected)
    if seen <= limit:
        return Finding(code, "pass", form.format(seen), expected)
    times_s = tuple(sorted(set(map(float, at_s))))
    return Finding(code, "fail", form.format(seen), expected, fix=_FIXES[code], at_s=times_s)


def _times_s(traces: Sequence[Trace], chosen: Iterable[np.ndarray]) -> list[float]:
    """Of the frames that `chosen` marks in each trace."""
    both = zip(traces, chosen, strict=False)
    return [time_s for trace, rows in both for time_s in trace.frames.time_s[rows].tolist()]


def link_findings(
    glove: Glove, seen: Observation, downs: Sequence[LinkDown], limits: Limits
) -> Iterator[Finding]:
    traces, untimed = seen.traces, "the frames have no arrival times"
    timed = bool(traces) and all(trace.has_arrivals and len(trace.frames) > 2 for trace in traces)
    # The silence after a port has closed is no loss, but the end of the stream.
    until_s = downs[-1].arrival_s if downs and glove.feed.ended else glove.source.now_s
    is_binary = bool(traces) and isinstance(traces[0].decoder, BinaryDecoder)
    promised_hz = (
        glove.feed.receiver.rate_hz if is_binary else glove.feed.receiver.options.known_rate_hz
    )
    errors = [
        abs(trace.rate_hz / promised_hz - 1) for trace in traces if trace.rate_hz and promised_hz
    ]
    why = (
        "neither a hello, the layout nor --rate gives a rate"
        if not promised_hz
        else "the frames have no times that advance"
    )
    yield judged("rate", max(errors, default=None), limits.rate_error, "{:.2%} off", why)
    has_clock = bool(traces) and all(trace.decoder.has_clock for trace in traces)
    described = glove.feed.receiver.options.spec
    if traces and described and "time" in described.roles and not has_clock:
        yield Finding("clock", "fail", "it stands still", "the layout's time column to advance")
    loss = max((_loss(seen, trace, until_s) for trace in traces), default=None)
    if loss is not None and loss <= limits.loss and not all(map(_shows_losses, traces)):
        loss = None
    why = "without a steady time column, a line that never came leaves no trace"
    # A gap is timed by the last frame before it, as is a silence at the end.
    silent = [_silent_s(trace, until_s) > 0 for trace in traces]
    lost_s = _times_s(
        traces, (np.r_[t.lost[1:] > 0, s] for t, s in zip(traces, silent, strict=True))
    )
    found = judged("loss", loss, limits.loss, "{:.2%}", why if traces else "no frames came", lost_s)
    if found.status == "fail" and any(silent):
        *_, dead = compress(traces, silent)
        who, last_s = f"the {dead.hand} hand" if dead.hand else "it", dead.frames.time_s[-1]
        fix = f"{who} stopped for good at {last_s:.1f} s: try glovebench doctor"
        found = replace(found, fix=fix)
    yield found
    delays_s = [extra_delay_s(trace) for trace in traces] if timed else []
    jitter_s = max((float(np.percentile(each, 99)) for each in delays_s), default=None)
    yield judged(
        "jitter",
        jitter_s,
        limits.jitter_s,
        "{:.3f} s",
        untimed,
        _times_s(traces, (each > limits.jitter_s for each in delays_s)),
    )
    breaks = max((int(trace.frames.breaks.sum()) for trace in traces), default=0)
    # A link that never came back is followed by no frame to mark.
    breaks = max(
        breaks, len(downs) - (glove.feed.ended and not glove.feed.stopped) * glove.source.links
    )
    resets = breaks if breaks or has_clock or timed else None
    ends = (np.r_[t.frames.breaks[1:], s] for t, s in zip(traces, silent, strict=True))
    form, why = "{} resets or disconnects", "the frames have no times"
    yield judged("resets", resets, 0, form, why, _times_s(traces, ends))
    skew_s, apart_s = left_lag_s(seen.frames), []
    if len(delays_s) == 2:
        left_s = np.interp(traces[0].arrival_s, traces[1].arrival_s, delays_s[1])
        apart_s = _times_s(traces, [np.abs(left_s - delays_s[0]) > limits.skew_s])
        skew_s = max(abs(skew_s or 0), float(np.percentile(np.abs(left_s - delays_s[0]), 95)))
    skew_s = None if skew_s is None else abs(skew_s)
    yield judged(
        "skew", skew_s, limits.skew_s, "{:.3f} s", "there are not two hands to compare", apart_s
    )


def _shows_losses(trace: Trace) -> bool:
    return trace.decoder.has_sequence or (
        trace.decoder.has_clock and keeps_beat(np.diff(trace.frames.time_s))
    )


def _loss(seen: Observation, trace: Trace, until_s: float) -> float:
    damaged = sum(link == trace.link and line.kind == "damaged" for link, line in seen.skipped)
    lost = max(int(trace.lost.sum()), damaged * (not trace.decoder.has_sequence))
    empty = int(np.isnan(trace.frames.values).all(axis=1).sum())
    lost += round(_silent_s(trace, until_s) * trace.decoder.rate_hz)
    return (lost + empty) / (lost + len(trace.frames))


def _silent_s(trace: Trace, until_s: float) -> float:
    """For how long nothing came at the end, if that was long enough to count."""
    silent_s = until_s - trace.arrival_s[-1] if trace.has_arrivals else 0.0
    return float(silent_s) if 0.5 < silent_s < math.inf and until_s else 0.0
