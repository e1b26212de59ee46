"""A scripted run of a glove against limits."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from glovebench.core.data import LinkDown, Span
from glovebench.core.errors import InputError
from glovebench.core.inspect.finding import NEARLY_ALL_S, Finding, unfinished
from glovebench.core.inspect.observation import Observation
from glovebench.core.recognise.contract import Word
from glovebench.core.recognise.model import Model
from glovebench.core.score.stream import StreamScore
from glovebench.core.score.words import Pair, right_words, timed_pairs, word_errors
from glovebench.core.stream.calibration import Calibration
from glovebench.hil.device import DeviceListener
from glovebench.hil.glove import Glove
from glovebench.hil.guided.limits import Limits, judged, link_findings
from glovebench.hil.listener import Listener, Piece
from glovebench.hil.watch.notices import Notices

UNATTENDED_S = 20.0
_TIMED_ROWS = 10_000  # latency needs frames fed one at a time, which is ten times slower
_SHOWN_WORDS = 30
_MOST_WORD_ERROR = 0.5  # beyond it, the words that were right are a lucky few


@dataclass(eq=False)
class BenchRun:
    observation: Observation
    findings: list[Finding]
    signed: Sequence[Span] = ()
    heard: Sequence[Word] = ()
    latencies_s: Sequence[float] = ()
    pairs: Sequence[Pair] = ()
    end_s: float = 0.0


def bench_unattended(glove: Glove, limits: Limits, seconds: float | None = None) -> BenchRun:
    downs = _watch_downs(glove)
    wanted_s = UNATTENDED_S if seconds is None and not glove.connection.is_fixed else seconds
    seen = glove.observe(wanted_s)
    findings = list(link_findings(glove, seen, downs, limits))
    if glove.feed.stopped or (wanted_s and glove.feed.now_s < wanted_s - NEARLY_ALL_S):
        of_wanted = f" of {wanted_s:g}" if wanted_s else ""
        findings = unfinished(
            f"{glove.feed.ending} after {glove.feed.now_s:.1f}{of_wanted} s", findings
        )
    elif not seen.traces:
        findings = unfinished("no frames came: try glovebench doctor", findings, fix="")
    elif all(each.status == "skip" for each in findings):
        findings = unfinished(
            "no check can be made of it: bench the port or a capture", findings, fix=""
        )
    return BenchRun(seen, findings, end_s=_end_s(glove, seen))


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
    done, in_full, due_s = 0, 0, list[float]()
    script = [[w for each in sentences for w in each]] if glove.connection.is_fixed else sentences
    for sentence in script:
        start_s = glove.feed.now_s
        glove.sign(*sentence)
        pieces += listener.pieces(glove.wearer.done_s())
        due_s += np.linspace(start_s, glove.feed.now_s, len(sentence) + 2)[1:-1].tolist()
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
    # A real wearer's times are not known, so their signs are spread evenly over each sentence.
    is_known = [span.label for span in signed[: len(asked)]] == asked
    pairs = timed_pairs(asked, [span.start_s for span in signed] if is_known else due_s, heard)
    delays_s = _delays_s(asked, signed, heard, heard_at_s)
    wrong_s, why = [e.time_s for e in pairs if not e.is_right], "no sentence was finished"
    findings = [
        judged("word-error", errors, limits.word_error, "{:.1%}", why, wrong_s),
        _latency(delays_s, errors, limits.latency_s),
        *link_findings(glove, seen, downs, limits),
    ]
    if findings[0].status == "fail":
        both = (
            " ".join(each[:_SHOWN_WORDS]) or "nothing" for each in (asked, [w.text for w in heard])
        )
        compare = "compare what was signed, {}, with what was heard, {}".format(*map(repr, both))
        findings[0] = replace(findings[0], fix=compare + findings[0].fix * bool(model))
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
    latencies_s = [each for _, each in delays_s]
    return BenchRun(seen, findings, signed, heard, latencies_s, pairs, _end_s(glove, seen))


def _end_s(glove: Glove, seen: Observation) -> float:
    """The stream time at which the run ended, which is later than its last frame's if that died."""
    arrivals_s = [each.arrival_s[-1] for each in seen.traces if each.has_arrivals]
    if not arrivals_s or not len(seen.frames) or not np.isfinite(glove.feed.now_s):
        return 0.0
    return float(seen.frames.time_s[-1] + glove.feed.now_s - max(arrivals_s))


def _delays_s(
    asked: Sequence[str], signed: Sequence[Span], heard: Sequence[Word], heard_at_s: Sequence[float]
) -> list[tuple[float, float]]:
    """For each sign that was heard right, and timed: when its word came out, and how long after."""
    if signed:
        score = StreamScore()
        score.add(signed, heard, 0.0, heard_at_s)
        return list(zip(score.out_s, score.latencies_s, strict=True))
    # A real wearer's last frame is not known, so there the word's own end stands in for it.
    right = right_words(asked, [word.text for word in heard])
    timed = (at for at in right if at < len(heard_at_s))
    return [(heard_at_s[at], heard_at_s[at] - heard[at].end_s) for at in timed]


def _latency(
    delays_s: Sequence[tuple[float, float]], word_error: float | None, limit_s: float
) -> Finding:
    latency_s = float(np.percentile([e for _, e in delays_s], 95)) if delays_s else None
    late_s = [time_s for time_s, each in delays_s if each > limit_s]
    finding = judged("latency", latency_s, limit_s, "{:.3f} s", "no word was heard right", late_s)
    if finding.status == "pass" and (word_error or 0) > _MOST_WORD_ERROR:
        return replace(finding, status="skip", message="too few words were heard right to tell")
    return finding


def _watch_downs(glove: Glove) -> list[LinkDown]:
    downs: list[LinkDown] = []
    glove.feed.taps.append(
        lambda events: downs.extend(e for e in events if isinstance(e, LinkDown))
    )
    return downs
