"""A scripted run of a glove against limits."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from glovebench.core.errors import InputError
from glovebench.core.inspect.finding import Finding
from glovebench.core.inspect.observation import Observation, Trace
from glovebench.core.inspect.timing import extra_delay_s, left_lag_s
from glovebench.core.recognise.contract import Word
from glovebench.core.recognise.model import Model
from glovebench.core.score.stream import StreamScore, feed_singly
from glovebench.core.score.words import word_errors
from glovebench.core.stream.calibration import Calibration
from glovebench.core.stream.source import LinkDown, Span
from glovebench.hil.glove import Glove

UNATTENDED_S = 20.0
_TIMED_ROWS = 10_000  # latency needs frames fed one at a time, which is ten times slower


@dataclass(frozen=True)
class Limits:
    word_error: float = 0.1
    latency_s: float = 0.5
    loss: float = 0.01
    rate_error: float = 0.05
    jitter_s: float = 0.05
    skew_s: float = 0.06


@dataclass(eq=False)
class BenchRun:
    observation: Observation
    findings: list[Finding]
    signed: Sequence[Span] = ()
    heard: Sequence[Word] = ()
    latencies_s: Sequence[float] = ()


def _judged(code: str, seen: float | None, limit: float, form: str, why_not: str = "") -> Finding:
    if seen is None:
        return Finding(code, "skip", why_not, f"at most {form.format(limit)}")
    expected = f"at most {form.format(limit)}"
    return Finding(code, "pass" if seen <= limit else "fail", form.format(seen), expected)


def bench_unattended(glove: Glove, limits: Limits, seconds: float | None = None) -> BenchRun:
    downs = _watch_downs(glove)
    seen = glove.observe(seconds or (None if glove.is_recording else UNATTENDED_S))
    return BenchRun(seen, list(_link_findings(glove, seen, downs, limits)))


def bench_signing(
    glove: Glove,
    model: Model,
    sentences: Sequence[Sequence[str]],
    limits: Limits,
    calibration: Calibration | None = None,
) -> BenchRun:
    """Without `sentences`, a recording is scored against its own ground truth."""
    downs, recogniser = _watch_downs(glove), model.recogniser(calibration)
    glove.expect(model.layout, model.rate_hz)
    batches, heard, heard_at_s = [], list[Word](), list[float]()
    asked: list[str] = []
    timed_rows = _TIMED_ROWS
    for sentence in [[w for each in sentences for w in each]] if glove.is_recording else sentences:
        if glove.ended:
            break
        glove.sign(*sentence)
        asked += sentence
        for batch in glove.batches():
            batches.append(batch)
            feed_singly(recogniser, batch.frames[:timed_rows], heard, heard_at_s)
            heard += recogniser.feed(batch.frames[timed_rows:])
            timed_rows = max(0, timed_rows - len(batch.frames))
    heard += recogniser.flush()
    seen = Observation.of(glove.name, glove.receiver, batches)
    asked = asked or [span.label for span in glove.truth().words]
    if not asked:
        raise InputError(f"{glove.name} holds no ground truth: say what was signed with --script")

    errors = word_errors(asked, [word.text for word in heard])
    score = StreamScore()
    score.add(glove.truth().words, heard, 0.0, heard_at_s)
    # A real wearer's last frame is not known, so there the word's own end stands in for it.
    delays_s = score.latencies_s or [
        at - word.end_s for word, at in zip(heard, heard_at_s, strict=False)
    ]
    latency_s = float(np.percentile(delays_s, 95)) if delays_s else None
    findings = [
        _judged("word-error", errors / len(asked), limits.word_error, "{:.1%}"),
        _judged("latency", latency_s, limits.latency_s, "{:.3f} s", "no word was heard"),
        *_link_findings(glove, seen, downs, limits),
    ]
    return BenchRun(seen, findings, glove.truth().words, heard, delays_s)


def _watch_downs(glove: Glove) -> list[LinkDown]:
    downs: list[LinkDown] = []
    glove.taps.append(lambda events: downs.extend(e for e in events if isinstance(e, LinkDown)))
    return downs


def _link_findings(
    glove: Glove, seen: Observation, downs: Sequence[LinkDown], limits: Limits
) -> Iterator[Finding]:
    traces, untimed = seen.traces, "the frames have no arrival times"
    timed = bool(traces) and all(trace.has_arrivals and len(trace.frames) > 2 for trace in traces)
    # A stream that ends by closing its port has not failed; one that falls silent has.
    until_s = downs[-1].arrival_s if downs and glove.ended else glove.source.now_s
    promised_hz = (
        glove.receiver.options.known_rate_hz
        if traces and traces[0].is_text
        else glove.receiver.rate_hz
    )
    errors = [
        abs(trace.rate_hz / promised_hz - 1) for trace in traces if trace.rate_hz and promised_hz
    ]
    why = "neither a hello, the layout nor --rate gives a rate" if not promised_hz else untimed
    yield _judged("rate", max(errors, default=None), limits.rate_error, "{:.2%} off", why)
    losses = [_loss(trace, until_s) for trace in traces]
    yield _judged("loss", max(losses, default=1.0), limits.loss, "{:.2%}")
    delays_s = [extra_delay_s(trace) for trace in traces] if timed else []
    jitter_s = max((float(np.percentile(each, 99)) for each in delays_s), default=None)
    yield _judged("jitter", jitter_s, limits.jitter_s, "{:.3f} s", untimed)
    breaks = max((int(trace.frames.breaks.sum()) for trace in traces), default=0)
    yield _judged("resets", breaks, 0, "{} resets or disconnects")
    skew_s = left_lag_s(seen.frames)
    if len(delays_s) == 2:
        left_s = np.interp(traces[0].arrival_s, traces[1].arrival_s, delays_s[1])
        skew_s = max(abs(skew_s or 0), float(np.percentile(np.abs(left_s - delays_s[0]), 95)))
    skew_s = None if skew_s is None else abs(skew_s)
    yield _judged("skew", skew_s, limits.skew_s, "{:.3f} s", "there are not two hands to compare")


def _loss(trace: Trace, until_s: float) -> float:
    lost = max(int(trace.lost.sum()), trace.decoder.tally.damaged * trace.is_text)
    silent_s = until_s - trace.arrival_s[-1] if trace.has_arrivals else 0.0
    if 0.5 < silent_s < math.inf and until_s:
        lost += round(silent_s * trace.decoder.rate_hz)
    return lost / (lost + len(trace.frames))
