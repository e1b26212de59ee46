"""A scripted run of a glove against limits."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from glovebench.core.data import LinkDown, Span
from glovebench.core.errors import InputError
from glovebench.core.formats.binary import BinaryDecoder
from glovebench.core.inspect.finding import NEARLY_ALL_S, Finding, unfinished
from glovebench.core.inspect.observation import Observation, Trace, keeps_beat
from glovebench.core.inspect.timing import extra_delay_s, left_lag_s
from glovebench.core.recognise.contract import Word
from glovebench.core.recognise.model import Model
from glovebench.core.score.stream import StreamScore
from glovebench.core.score.words import right_words, word_errors
from glovebench.core.stream.calibration import Calibration
from glovebench.hil.device import DeviceListener
from glovebench.hil.glove import Glove
from glovebench.hil.listener import Listener, Piece
from glovebench.hil.watch.notices import Notices

UNATTENDED_S = 20.0
_TIMED_ROWS = 10_000  # latency needs frames fed one at a time, which is ten times slower
_SHOWN_WORDS = 30
_MOST_WORD_ERROR = 0.5  # beyond it, the words that were right are a lucky few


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
    wanted_s = UNATTENDED_S if seconds is None and not glove.connection.is_fixed else seconds
    seen = glove.observe(wanted_s)
    findings = list(_link_findings(glove, seen, downs, limits))
    if glove.feed.stopped or (wanted_s and glove.feed.now_s < wanted_s - NEARLY_ALL_S):
        of_wanted = f" of {wanted_s:g}" if wanted_s else ""
        findings = unfinished(
            f"{glove.feed.ending} after {glove.feed.now_s:.1f}{of_wanted} s", findings
        )
    elif not seen.traces:
        findings = unfinished("no frames came: try glovebench doctor", findings)
    elif all(each.status == "skip" for each in findings):
        findings = unfinished("no check can be made of it: bench the port or a capture", findings)
    return BenchRun(seen, findings)


def bench_signing(
    glove: Glove,
    model: Model | None,
    sentences: Sequence[Sequence[str]],
    limits: Limits,
    calibration: Calibration | None = None,
    notices: Notices | None = None,
) -> BenchRun:
    """Without `sentences`, a recording is scored against its own ground truth.

    Without a `model`, the words are those that the glove prints.
    """
    downs = _watch_downs(glove)
    listener = (
        Listener(glove.feed, model, calibration, notices, _TIMED_ROWS)
        if model
        else DeviceListener(glove.feed, chain(*sentences), notices)
    )
    pieces: list[Piece] = []
    done, in_full = 0, 0
    script = [[w for each in sentences for w in each]] if glove.connection.is_fixed else sentences
    for sentence in script:
        glove.sign(*sentence)
        pieces += listener.pieces(glove.wearer.done_s())
        if glove.feed.stopped or (glove.feed.ended and not glove.connection.is_fixed):
            break
        done, in_full = done + 1, len(pieces)
    # The sentence that was cut off counts neither for the glove nor against it.
    counted = [*pieces, listener.last_piece()] if done == len(script) else pieces[:in_full]
    heard = [word for each in counted for word in each.words]
    heard_at_s = [time_s for each in counted for time_s in each.out_s]
    seen = Observation.of(glove.name, glove.feed.receiver, (each.batch for each in pieces))
    signed = [span for span in glove.truth().words if span.end_s <= glove.feed.seconds]
    asked = [word for each in script[:done] for word in each]
    if done == len(script) and not (asked := asked or [span.label for span in signed]):
        raise InputError(f"{glove.name} holds no ground truth: say what was signed with --script")

    if model and notices and (strange := [word for word in asked if word not in model.labels]):
        examples = ", ".join(list(dict.fromkeys(strange))[:4])
        said = f"{len(strange)} of the {len(asked)} signed words are outside the model ({examples})"
        notices.begin("outside", f"{said}, so they count as errors.")
    errors = word_errors(asked, [word.text for word in heard]) / len(asked) if asked else None
    delays_s = _delays_s(asked, signed, heard, heard_at_s)
    findings = [
        _judged("word-error", errors, limits.word_error, "{:.1%}", "no sentence was finished"),
        _latency(delays_s, errors, limits.latency_s),
        *_link_findings(glove, seen, downs, limits),
    ]
    if findings[0].status == "fail":
        both = (
            " ".join(each[:_SHOWN_WORDS]) or "nothing" for each in (asked, [w.text for w in heard])
        )
        findings[0] = replace(
            findings[0],
            fix="compare what was signed, {}, with what was heard, {}".format(*map(repr, both)),
        )
    if not model:
        why = "the glove's own words have no frames or times to judge"
        findings[1:] = (
            each if each.status == "fail" else replace(each, status="skip", message=why)
            for each in findings[1:]
        )
    if done < len(script):
        count = (
            f"{glove.feed.now_s:.1f} s"
            if glove.connection.is_fixed
            else f"{done} of {len(script)} sentences"
        )
        findings = unfinished(f"{glove.feed.ending} after {count}", findings)
    return BenchRun(seen, findings, signed, heard, delays_s)


def _delays_s(
    asked: Sequence[str], signed: Sequence[Span], heard: Sequence[Word], heard_at_s: Sequence[float]
) -> list[float]:
    """From the end of each sign that was heard right, and timed, until its word came out."""
    if signed:
        score = StreamScore()
        score.add(signed, heard, 0.0, heard_at_s)
        return score.latencies_s
    # A real wearer's last frame is not known, so there the word's own end stands in for it.
    right = right_words(asked, [word.text for word in heard])
    return [heard_at_s[at] - heard[at].end_s for at in right if at < len(heard_at_s)]


def _latency(delays_s: Sequence[float], word_error: float | None, limit_s: float) -> Finding:
    latency_s = float(np.percentile(delays_s, 95)) if delays_s else None
    finding = _judged("latency", latency_s, limit_s, "{:.3f} s", "no word was heard right")
    if finding.status == "pass" and (word_error or 0) > _MOST_WORD_ERROR:
        return replace(finding, status="skip", message="too few words were heard right to tell")
    return finding


def _watch_downs(glove: Glove) -> list[LinkDown]:
    downs: list[LinkDown] = []
    glove.feed.taps.append(
        lambda events: downs.extend(e for e in events if isinstance(e, LinkDown))
    )
    return downs


def _link_findings(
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
    yield _judged("rate", max(errors, default=None), limits.rate_error, "{:.2%} off", why)
    has_clock = bool(traces) and all(trace.decoder.has_clock for trace in traces)
    described = glove.feed.receiver.options.spec
    if traces and described and "time" in described.roles and not has_clock:
        yield Finding("clock", "fail", "it stands still", "the layout's time column to advance")
    loss = max((_loss(seen, trace, until_s) for trace in traces), default=None)
    if loss is not None and loss <= limits.loss and not all(map(_shows_losses, traces)):
        loss = None
    why = "without a steady time column, a line that never came leaves no trace"
    yield _judged("loss", loss, limits.loss, "{:.2%}", why if traces else "no frames came")
    delays_s = [extra_delay_s(trace) for trace in traces] if timed else []
    jitter_s = max((float(np.percentile(each, 99)) for each in delays_s), default=None)
    yield _judged("jitter", jitter_s, limits.jitter_s, "{:.3f} s", untimed)
    breaks = max((int(trace.frames.breaks.sum()) for trace in traces), default=0)
    # A link that never came back is followed by no frame to mark.
    breaks = max(
        breaks, len(downs) - (glove.feed.ended and not glove.feed.stopped) * glove.source.links
    )
    resets = breaks if breaks or has_clock or timed else None
    yield _judged("resets", resets, 0, "{} resets or disconnects", "the frames have no times")
    skew_s = left_lag_s(seen.frames)
    if len(delays_s) == 2:
        left_s = np.interp(traces[0].arrival_s, traces[1].arrival_s, delays_s[1])
        skew_s = max(abs(skew_s or 0), float(np.percentile(np.abs(left_s - delays_s[0]), 95)))
    skew_s = None if skew_s is None else abs(skew_s)
    yield _judged("skew", skew_s, limits.skew_s, "{:.3f} s", "there are not two hands to compare")


def _shows_losses(trace: Trace) -> bool:
    return trace.decoder.has_sequence or (
        trace.decoder.has_clock and keeps_beat(np.diff(trace.frames.time_s))
    )


def _loss(seen: Observation, trace: Trace, until_s: float) -> float:
    damaged = sum(link == trace.link and line.kind == "damaged" for link, line in seen.skipped)
    lost = max(int(trace.lost.sum()), damaged * (not trace.decoder.has_sequence))
    empty = int(np.isnan(trace.frames.values).all(axis=1).sum())
    silent_s = until_s - trace.arrival_s[-1] if trace.has_arrivals else 0.0
    if 0.5 < silent_s < math.inf and until_s:
        lost += round(silent_s * trace.decoder.rate_hz)
    return (lost + empty) / (lost + len(trace.frames))
