"""What goes into each command's report."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from glovebench.app.ui.evaluation import evaluation_facts
from glovebench.app.ui.findings import tally
from glovebench.app.ui.report import charts
from glovebench.app.ui.report.render import Facts, Part, Plot, Table
from glovebench.app.ui.sweep import conclusion, header, result_rows
from glovebench.app.ui.twin import comparison, left_out_lines, plot_twin
from glovebench.core.inspect.finding import Finding
from glovebench.core.score.evaluation import CrossValidation
from glovebench.core.score.stream import StreamScore
from glovebench.core.score.words import aligned

if TYPE_CHECKING:
    from glovebench.app.studies.demo import Demo
    from glovebench.app.studies.sweep.plan import Crossing, Result
    from glovebench.hil.guided.bench import BenchRun
    from glovebench.sim.fit.twin import Twin


def _stream_timing(score: StreamScore) -> list[Plot]:
    return charts.timing({"latency": score.latencies_s, "boundary error": score.boundary_errors_s})


def demo(result: Demo) -> Iterator[Part]:
    rate = f"{result.word_error_rate:.1%} in {len(result.truth.words)} words, from an unseen signer"
    yield Facts("Result", [("Word error", rate), ("Frames", str(len(result.frames)))])
    heard = [word for each in result.sentences for word in each.heard]
    yield charts.signals(result.frames, result.truth.words, heard)
    yield charts.poses(result.poses)
    yield from _stream_timing(result.timing)
    texts = [(each.signed, [word.text for word in each.heard]) for each in result.sentences]
    yield charts.confusions(Counter(pair for both in texts for pair in aligned(*both)))
    rows = [(" ".join(a), " ".join(b), "pass" if list(a) == b else "fail") for a, b in texts]
    yield Table("Sentences", ["signed", "heard", ""], rows)


def evaluation(result: CrossValidation) -> Iterator[Part]:
    yield Facts("Result", evaluation_facts(result))
    if result.sample:
        recording, heard = result.sample
        yield charts.signals(recording.frames, recording.spans, heard)
    yield charts.confusions(result.pairs)
    yield from _stream_timing(result.streams)


def checks(findings: Sequence[Finding]) -> Iterator[Part]:
    yield Facts("Result", [("Checks", tally(findings))])
    rows = (
        (
            f"{each.number} {each.code}",
            each.status,
            each.expected,
            "\n".join(filter(None, (each.channel, each.message, each.evidence.hex(" ")))),
        )
        for each in findings
    )
    yield Table("Checks", ["check", "status", "expected", "seen"], rows)


def bench(run: BenchRun) -> Iterator[Part]:
    yield from checks(run.findings)
    if len(run.observation.frames):
        yield charts.signals(run.observation.frames, run.signed, run.heard)
    between = {
        f"between {trace.hand or 'frame'} arrivals": np.diff(trace.arrival_s)[trace.adjacent]
        for trace in run.observation.traces
        if trace.has_arrivals
    }
    yield from charts.timing({**between, "latency": run.latencies_s})


def fit(twin: Twin, sides: tuple[str, str]) -> Iterator[Part]:
    yield Plot(" beside ".join(sides).capitalize(), plot_twin(twin, sides))
    yield Table("Figures", ["", *sides], comparison(twin))
    if lines := list(left_out_lines(twin)):
        yield Table("Faulty stretches", [""], [[line] for line in lines])


def sweep(
    results: Sequence[Result],
    crossing: Crossing | None,
    limit: float,
    worse: Sequence[str],
    notes: Sequence[str],
) -> Iterator[Part]:
    if worse:
        yield Table("Failed", ["", ""], [("fail", line) for line in worse])
    if crossing:
        yield Facts("Result", [("Limit", conclusion(crossing, limit))])
    yield charts.robustness(results, limit if crossing else None)
    yield Table("Points", header(results), result_rows(results))
    if notes:
        yield Table("Notes", [""], [[note] for note in notes])
