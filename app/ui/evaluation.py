"""An evaluation in words and as fields."""

import textwrap
from collections.abc import Iterator, Sequence
from itertools import groupby

from glovebench.core.score.curve import CurvePoint
from glovebench.core.score.evaluation import CrossValidation
from glovebench.core.score.interval import wilson

_CAVEAT = ": this says nothing of how other signers would fare"
_LEFT_OUT = {
    "signer": "whole signers",
    "session": f"whole sessions{_CAVEAT}",
    "take": f"takes{_CAVEAT}",
    "time": f"stretches of time{_CAVEAT}",
    "end": "the last fifth of each held pose: this shows little, not even that a pose is known "
    "when it is made afresh. Record each sign several times.",
    "likeness": "groups of like rows, as the file's are in no order: this may still flatter, and "
    "says nothing of other signers",
}


def evaluation_facts(result: CrossValidation) -> Iterator[tuple[str, str]]:
    low, high = result.interval
    yield "Method", result.method
    yield "Left out", f"in {result.folds} folds, " * (result.folds > 1) + _LEFT_OUT[result.unit]
    yield (
        "Accuracy",
        f"{result.accuracy:.1%} of {result.takes} takes (95%: {low:.1%} to {high:.1%})",
    )
    if result.copies:
        copy, original = result.copies[0]
        yield (
            "Copies",
            f"{len(result.copies)} takes were left out as copies, such as {copy} of {original}",
        )
    if result.untrained:
        yield "Not scored", f"{result.untrained} takes, whose label no other fold has"
    if result.confidences:
        yield (
            "Confidence",
            f"{100 * result.calibration_error:.1f} points from the accuracy, on average",
        )
    spoken, tried = result.unknown
    if tried:
        low, high = wilson(spoken, tried)
        yield (
            "Unknown signs",
            f"{spoken / tried:.1%} of {tried} takes were spoken ({low:.0%} to {high:.0%}), with a "
            "third of the labels untaught",
        )
    if not result.are_poses:
        yield from _stream_facts(result)
    yield from _curve_facts(result.curve)
    for number, (signed, heard, count) in enumerate(result.confusions[:8]):
        yield "" if number else "Confusions", f"{signed} heard as {heard}: {count}"


def _curve_facts(curve: Sequence[CurvePoint]) -> Iterator[tuple[str, str]]:
    for what, group in groupby(curve, lambda each: each.what):
        points = list(group)
        if len(points) < 2:
            continue
        *_, fewer, most = points
        each_of = " of each sign" * (what == "takes")
        yield f"By {what}", ", ".join(f"{p.accuracy:.1%} with {p.size}" for p in points) + each_of
        if fewer.accuracy < most.interval[0]:
            yield (
                "",
                f"More {what} should help: the last step gained "
                f"{100 * (most.accuracy - fewer.accuracy):.1f} points.",
            )
        else:
            yield "", f"More {what} may not help: the last step gained no more than chance would."


def _stream_facts(result: CrossValidation) -> Iterator[tuple[str, str]]:
    streams = result.streams
    how = "takes joined in threes" if result.joined_takes else "the continuous recordings"
    yield "Word error", f"{streams.word_error_rate:.1%} on {how}"
    yield "False words", f"{streams.false_words_per_minute:.2f} a minute"
    if streams.boundary_error_s is not None:
        yield "Boundaries", f"{1000 * streams.boundary_error_s:.0f} ms from the labels on average"
    if streams.latency_s is not None:
        side = "after" if streams.latency_s >= 0 else "before"
        lag = f"{1000 * abs(streams.latency_s):.0f} ms {side}"
        yield "Latency", f"{lag} the label ends (95th percentile)"


def evaluation_text(result: CrossValidation) -> str:
    # With no-break spaces, so that a line ends only between signs.
    scores = (f"{e.label} {e.right}/{e.takes}".replace(" ", "\xa0") for e in result.signs)
    lines = textwrap.wrap(", ".join(scores), 86, break_long_words=False, break_on_hyphens=False)
    signs = [("" if n else "Signs right", e.replace("\xa0", " ")) for n, e in enumerate(lines)]
    return "\n".join(f"{what:14}{figure}" for what, figure in [*evaluation_facts(result), *signs])


def evaluation_fields(result: CrossValidation) -> dict[str, object]:
    streams = result.streams
    return {
        "method": result.method,
        "left_out": result.unit,
        "folds": result.folds,
        "takes": result.takes,
        "accuracy": result.accuracy,
        "interval": result.interval,
        "copies": len(result.copies),
        "not_scored": result.untrained,
        "word_error_rate": None if result.are_poses else streams.word_error_rate,
        "false_words_per_minute": None if result.are_poses else streams.false_words_per_minute,
        "boundary_error_s": streams.boundary_error_s,
        "latency_s": streams.latency_s,
        "calibration_error": result.calibration_error,
        "unknown_spoken": result.unknown[0] / result.unknown[1] if result.unknown[1] else None,
        "unknown_takes": result.unknown[1],
        "curve": [{"what": p.what, "count": p.size, "accuracy": p.accuracy} for p in result.curve],
        "signs": [{"label": e.label, "right": e.right, "takes": e.takes} for e in result.signs],
        "confusions": [{"signed": a, "heard": b, "count": n} for a, b, n in result.confusions],
    }
