"""What goes into each command's report. Each begins with its verdict."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from glovebench.app.ui import findings as shown
from glovebench.app.ui.evaluation import evaluation_facts
from glovebench.app.ui.plots import REAL, SIMULATED
from glovebench.app.ui.report import charts
from glovebench.app.ui.report.render import Facts, Failure, Part, Picture, Plot, Table, Verdict
from glovebench.app.ui.report.timeline import Timeline
from glovebench.app.ui.sweep import conclusion, header, result_rows
from glovebench.app.ui.twin import comparison, left_out_lines, plot_twin
from glovebench.core.inspect.finding import Finding
from glovebench.core.score.evaluation import CrossValidation, SignScore
from glovebench.core.score.stream import StreamScore
from glovebench.core.score.words import aligned

if TYPE_CHECKING:
    from glovebench.app.studies.demo import Demo
    from glovebench.app.studies.sweep.plan import Crossing, Judgement, Result
    from glovebench.hil.guided.bench import BenchRun
    from glovebench.sim.fit.twin import Twin

_POOR, _SHOWN_FAILURES = 0.5, 10
_LONG_S, _SHOWN_WORDS = 15.0, 1000
_ALIKE = 1.5  # times
_LATENCY = "Latency runs from a sign's end until its word is out, for the words that were right."


def _stream_timing(score: StreamScore) -> list[Plot]:
    seconds = {"latency": score.latencies_s, "boundary error": score.boundary_errors_s}
    return charts.timing(seconds, f"{_LATENCY} Boundaries are a word's start and end.")


def _of(count: int, whole: int, what: str) -> str:
    return f"{count} of {whole} {what}{'s' * (whole != 1)}"


def _listed(what: str, lines: Sequence[str], fix: str) -> list[Failure]:
    more = [f"and {len(lines) - _SHOWN_FAILURES} more"] * (len(lines) > _SHOWN_FAILURES)
    return [Failure(what, [*lines[:_SHOWN_FAILURES], *more], fix)] if lines else []


def demo(result: Demo) -> Iterator[Part]:
    words = len(result.truth.words)
    rate = f"{result.word_error_rate:.1%}"
    yield Verdict("result", f"{rate} word error in {words} words, from an unseen signer")
    heard = [word for each in result.sentences for word in each.heard]
    texts = [(each.signed, [word.text for word in each.heard]) for each in result.sentences]
    rows = [(" ".join(a), " ".join(b), "pass" if list(a) == b else "fail") for a, b in texts]
    yield Table("Sentences", ["signed", "heard", ""], rows)
    timeline = Timeline(result.frames, result.truth.words, heard)
    yield timeline.close_up("Signals, with true and detected boundaries", 0)
    yield charts.poses(result.poses)
    yield from _stream_timing(result.timing)
    yield from charts.confusions(Counter(pair for both in texts for pair in aligned(*both)))


def _heard_as(sign: SignScore) -> str:
    return ", ".join(f"{label} ({count})" for label, count in sign.heard_as[:4])


def evaluation(result: CrossValidation) -> Iterator[Part]:
    poor = [each for each in result.signs if each.accuracy < _POOR]
    text = f"{result.accuracy:.1%} of {result.takes} takes were named right"
    text += f", but {_of(len(poor), len(result.signs), 'sign')} mostly failed" * bool(poor)
    fix = "check their takes with glovebench audit, record more, or make the signs less alike."
    lines = [f"{e.label}: {e.right} of {e.takes} right, heard as {_heard_as(e)}" for e in poor]
    yield Verdict("result", text, _listed("Signs that mostly failed", lines, fix))
    yield Facts("Result", evaluation_facts(result))
    rows = (
        (e.label, f"{e.accuracy:.0%}", f"{e.right} of {e.takes}", _heard_as(e))
        for e in result.signs
    )
    yield Table("Every sign, worst first", ["sign", "accuracy", "right", "heard as"], rows)
    yield from charts.confusions(result.pairs)
    if result.sample and len((recording := result.sample[0]).frames):
        timeline = Timeline(recording.frames, recording.spans, result.sample[1])
        first_s = recording.spans[0].start_s if recording.spans else 0
        yield timeline.close_up("One of the streams, with true and detected boundaries", first_s)
    yield from _stream_timing(result.streams)


def _checks_verdict(findings: Sequence[Finding]) -> Verdict:
    failures = [
        Failure(
            " ".join(filter(None, (each.number, each.code, each.channel))),
            [*shown.observed(each), *shown.evidence(each)],
            each.fix,
        )
        for each in findings
        if each.status == "fail"
    ]
    counts = Counter(each.status for each in findings)
    others = f"{counts['pass']} passed, {counts['skip']} skipped"
    if failures:
        return Verdict(
            "fail", f"Failed {_of(len(failures), len(findings), 'check')}: {others}", failures
        )
    return Verdict("pass", f"No check failed: {others}")


def _checks_table(findings: Sequence[Finding]) -> Table:
    rows = (
        (
            f"{each.number} {each.code}",
            each.status,
            each.expected,
            "\n".join(filter(None, (each.channel, each.message))),
        )
        for each in findings
    )
    caption = "A check that was skipped says nothing either way." * any(
        e.status == "skip" for e in findings
    )
    return Table("Every check", ["check", "status", "expected", "seen"], rows, caption)


def checks(findings: Sequence[Finding]) -> Iterator[Part]:
    yield _checks_verdict(findings)
    yield _checks_table(findings)


def bench(run: BenchRun) -> Iterator[Part]:
    yield from checks(run.findings)
    failures = [(each.code, each.at_s) for each in run.findings if each.at_s]
    timeline = Timeline(run.observation.frames, run.signed, run.heard, failures, run.end_s)
    if len(timeline.frames) or run.heard:
        yield timeline.whole()
        if failures and np.ptp(timeline.span_s) > _LONG_S:
            yield timeline.close_up("The first failure", min(each[0] for _, each in failures))
    if pairs := run.pairs:
        caption = ""
        if len(pairs) > _SHOWN_WORDS:
            pairs = [each for each in pairs if not each.is_right][:_SHOWN_WORDS]
            caption = f"Of {len(run.pairs)} words, only mistakes are listed, up to {_SHOWN_WORDS}."
        rows = (
            (f"{e.time_s:.1f}", e.signed, e.heard, "pass" if e.is_right else "fail") for e in pairs
        )
        yield Table("Signed beside heard", ["at (s)", "signed", "heard", ""], rows, caption)
    between = {
        f"between {trace.hand or 'frame'} arrivals": np.diff(trace.arrival_s)[trace.adjacent]
        for trace in run.observation.traces
        if trace.has_arrivals
    }
    caption = "Arrivals are of frames that directly follow one another. " * bool(between)
    caption += _LATENCY * bool(run.latencies_s)
    yield from charts.timing({**between, "latency": run.latencies_s}, caption)


def fit(twin: Twin, sides: tuple[str, str]) -> Iterator[Part]:
    rows = list(comparison(twin))
    telling = [each for each in rows if each.real or each.simulated]
    far, faults = [each for each in telling if each.differs_by(_ALIKE)], list(left_out_lines(twin))
    fix = "record for longer, with the hand at rest for some of it, or edit the scenario file."
    lines = [f"{e.quantity}: {e.real:.3g}, and {e.simulated:.3g} in the twin" for e in far]
    failures = _listed("Faulty stretches", faults, "find their cause with glovebench doctor.")
    failures += _listed("Figures that differ", lines, fix)
    near = _of(len(telling) - len(far), len(telling), "figure")
    text = f"The twin is within {_ALIKE} times of its glove in {near}"
    yield Verdict("result", text + ", but faulty readings were left out" * bool(faults), failures)
    caption = "Each channel's noise, and how regularly frames arrive. In a good twin the two agree."
    key = [(f"● {sides[0]}", REAL), (f"✕ {sides[1]}", SIMULATED)]
    picture = Picture(partial(plot_twin, twin, sides), key)
    yield Plot(" beside ".join(sides).capitalize(), caption, [picture])
    yield Table("Figures", ["", *sides], rows, "Noise is in each channel's own unit.")
    if len(faults) > _SHOWN_FAILURES:
        yield Table("Every faulty stretch", [""], [[line] for line in faults])


def sweep(
    results: Sequence[Result], crossing: Crossing | None, judged: Judgement, notes: Sequence[str]
) -> Iterator[Part]:
    yield _sweep_verdict(results, crossing, judged)
    yield charts.robustness(results, judged.limit, judged.baseline, set(judged.failed))
    names, rows = list(header(results)), [list(each) for each in result_rows(results)]
    if judged.baseline:
        names.append("baseline")
        for row, each in zip(rows, results, strict=True):
            before = judged.baseline.get(each.point)
            row.append(f"{before.rate:.1%}" if before else "none")
    if judged.judged:
        names.append("")
        for row, each in zip(rows, results, strict=True):
            row.append(judged.status(each.point))
    yield Table("Points", names, rows)
    if notes:
        yield Table("Notes", [""], [[note] for note in notes])


def _sweep_verdict(
    results: Sequence[Result], crossing: Crossing | None, judged: Judgement
) -> Verdict:
    if judged.failed:
        fix = (
            "find what changed in the model, scenario or firmware. If it is meant, save a new "
            "baseline with -o."
            if judged.baseline
            else "keep to the settings that pass, or train for these with --retrain."
        )
        failures = _listed("Too many word errors", judged.lines, fix)
        return Verdict(
            "fail", f"Failed at {_of(len(judged.failed), len(judged.judged), 'point')}", failures
        )
    if crossing and judged.limit is not None:
        return Verdict("result", conclusion(crossing, judged.limit))
    if judged.judged:
        return Verdict("pass", f"Passed at {_of(len(judged.judged), len(results), 'point')}")
    best, worst = (pick(results, key=lambda each: each.rate) for pick in (min, max))
    if len(results) == 1:
        return Verdict("result", f"{best.rate:.1%} word error")
    return Verdict(
        "result", f"Word error is from {best.rate:.1%} to {worst.rate:.1%}, at {worst.name}"
    )
