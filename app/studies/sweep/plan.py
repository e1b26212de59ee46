"""Which points a sweep visits, and what it concludes."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from glovebench.app.studies.sweep.journal import Journal
from glovebench.app.studies.sweep.trial import NOTHING, WITHOUT, Job, Point, Trial
from glovebench.app.studies.sweep.workers import Runner, Task
from glovebench.core.errors import InputError
from glovebench.core.inspect.finding import Status
from glovebench.core.score.interval import rate_interval, wilson

MAX_TRIALS = 1_000_000
_SENTENCES_A_TASK = 50  # enough work to outweigh sending it to a worker
_MOST_CHECKED = 200
_HALVINGS = 7  # finds the crossing to under 1% of the range


@dataclass(frozen=True)
class Result:
    """The word error rate at a point, and its 95% interval over seeds.

    With recorded takes, the interval is no narrower than their count allows, however often each
    was played. `signers` are then the real people who made them.
    """

    point: Point
    rate: float
    low: float
    high: float
    words: int
    takes: int = 0
    signers: int = 0

    @classmethod
    def of(cls, point: Point, trials: Iterable[Trial], job: Job | None = None) -> Result:
        *_, errors, words, played = zip(*sorted(trials), strict=True)
        rate, (low, high) = sum(errors) / sum(words), rate_interval(errors, words)
        if takes := set().union(*played):
            least, most = wilson(min(rate, 1) * len(takes), len(takes))
            low, high = min(low, least), max(high, most)
        signers = job.signers_of(takes) if job and takes else len(words)
        return cls(point, rate, low, high, sum(words), len(takes), signers)

    @property
    def name(self) -> str:
        return ", ".join(f"{key}={value}" for key, value in self.point) or "as it is"


@dataclass(frozen=True)
class Crossing:
    """The limit lies between `within` and `beyond`. Either is `None` if no value was on that side.

    `surely` are the nearest values whose intervals also lie on their sides.
    """

    key: str
    within: float | None
    beyond: float | None
    surely: tuple[float | None, float | None]


def grid(job: Job, axes: Sequence[str]) -> list[Point]:
    """Each axis is `KEY=A,B,C`, `KEY=FIRST:LAST:COUNT`, or `without=each`."""
    lists = []
    for axis in axes:
        key, _, text = (part.strip() for part in axis.partition("="))
        values = [each.strip() for each in text.split(",") if each.strip()]
        if not values:
            raise InputError(f"--vary {axis}: write KEY=A,B,C or KEY=FIRST:LAST:COUNT")
        if key == WITHOUT:
            names = job.model.layout.names if job.model else ()
            sensors = dict.fromkeys(name.rpartition(".")[2] for name in names)
            values = [NOTHING, *(sensors if values == ["each"] else values)]
        elif text.count(":") == 2 and key != "faults":
            first, last, count = _numbers(axis, text)
            spaced = np.linspace(first, last, int(min(max(count, 1), 10_000)))
            values = [_written(job, key, each) for each in spaced]
        lists.append([(key, value) for value in dict.fromkeys(values)])
    if math.prod(map(len, lists)) > MAX_TRIALS:
        raise InputError(f"a sweep may have at most {MAX_TRIALS:,} trials")
    return list(product(*lists))


def _numbers(axis: str, text: str) -> list[float]:
    try:
        numbers = [float(part) for part in text.split(":")]
    except ValueError:
        numbers = [math.nan]
    if not all(map(math.isfinite, numbers)):
        raise InputError(f"{axis}: {text} is not numbers joined by colons")
    return numbers


def _written(job: Job, key: str, value: float) -> str:
    section, _, name = key.partition(".")
    fields = getattr(type(getattr(job.scenario, section, None)), "model_fields", {})
    is_whole = name in fields and fields[name].annotation is int
    return str(round(value)) if is_whole or key == "board.rate_hz" else f"{value:.4g}"


class Sweep:
    """`progress` hears how many trials are done, and how many are planned so far."""

    def __init__(
        self,
        job: Job,
        seeds: Sequence[int],
        runner: Runner,
        journal: Journal,
        progress: Callable[[int, int], None] = lambda done, planned: None,
    ) -> None:
        self._job, self._seeds, self._runner = job, seeds, runner
        self._journal, self._progress = journal, progress
        self._planned = 0

    def measure(self, points: Sequence[Point]) -> list[Result]:
        if len(points) * len(self._seeds) > MAX_TRIALS:
            raise InputError(f"a sweep may have at most {MAX_TRIALS:,} trials")
        for point in _telling(points):
            self._job.check(point)
        done = {(each.point, each.seed) for each in self._journal.trials}
        tasks = [task for point in points for task in self._tasks(point, done)]
        self._planned += len(points) * len(self._seeds)
        left = sum(len(seeds) for _, seeds in tasks)
        self._progress(self._planned - left, self._planned)
        for trials in self._runner(tasks):
            self._journal.add(trials)
            left -= len(trials)
            self._progress(self._planned - left, self._planned)
        trials_at = {(each.point, each.seed): each for each in self._journal.trials}
        return [
            Result.of(p, (trials_at[p, seed] for seed in self._seeds), self._job) for p in points
        ]

    def _tasks(self, point: Point, done: set[tuple[Point, int]]) -> Iterator[Task]:
        seeds = [seed for seed in self._seeds if (point, seed) not in done]
        size = (
            len(seeds) if self._job.trains_at(point) else _SENTENCES_A_TASK // self._job.sentences
        )
        for first in range(0, len(seeds), max(size, 1)):
            yield point, seeds[first : first + max(size, 1)]

    def search(self, axis: str, limit: float) -> tuple[list[Result], Crossing]:
        """Halve `KEY=LOW:HIGH` around where the word error rate passes `limit`."""
        key, _, text = (part.strip() for part in axis.partition("="))
        if len(ends := _numbers(axis, text)) != 2:
            raise InputError(f"--search {axis}: write KEY=LOW:HIGH")
        results: dict[float, Result] = {}

        def visit(values: Iterable[float]) -> None:
            points = [((key, _written(self._job, key, value)),) for value in values]
            fresh = [point for point in dict.fromkeys(points) if float(point[0][1]) not in results]
            results.update((float(each.point[0][1]), each) for each in self.measure(fresh))

        visit(ends)
        good, bad = (pick(results, key=lambda value: results[value].rate) for pick in (min, max))
        for _ in range(_HALVINGS if results[good].rate <= limit < results[bad].rate else 0):
            middle = float(_written(self._job, key, (good + bad) / 2))
            visit([middle])
            good, bad = (middle, bad) if results[middle].rate <= limit else (good, middle)

        def nearest(holds: Callable[[Result], bool], to: float) -> float | None:
            return min(
                (v for v in results if holds(results[v])), key=lambda v: abs(v - to), default=None
            )

        crossing = Crossing(
            key,
            nearest(lambda each: each.rate <= limit, good),
            nearest(lambda each: each.rate > limit, bad),
            (
                nearest(lambda each: each.high <= limit, good),
                nearest(lambda each: each.low > limit, bad),
            ),
        )
        return [results[value] for value in sorted(results)], crossing


def _telling(points: Sequence[Point]) -> list[Point]:
    """Those to check before any is run. Of a large grid, some with each key's values in turn."""
    if len(points) <= _MOST_CHECKED:
        return list(points)
    first_with = {pair: point for point in reversed(points) for pair in point}
    own = list(dict.fromkeys(first_with.values()))
    return [points[0], *own[:: 1 + len(own) // _MOST_CHECKED], points[-1]]


def check_comparable(points: Iterable[Point], baseline: Sequence[Trial]) -> None:
    if not set(points) & {each.point for each in baseline}:
        raise InputError("the baseline has none of this sweep's points")


@dataclass(frozen=True)
class Judgement:
    """`failed` says why of each point that did. A `limit` that is only sought judges none."""

    limit: float | None
    baseline: Mapping[Point, Result]
    judged: frozenset[Point]
    failed: Mapping[Point, list[str]]

    @classmethod
    def of(
        cls,
        results: Sequence[Result],
        before: Sequence[Trial],
        tolerance: float,
        limit: float | None,
        is_search: bool,
    ) -> Judgement:
        trials: dict[Point, list[Trial]] = {}
        for trial in before:
            trials.setdefault(trial.point, []).append(trial)
        baseline = {
            e.point: Result.of(e.point, trials[e.point]) for e in results if e.point in trials
        }
        most = None if is_search else limit
        failed: dict[Point, list[str]] = {}
        for each in results:
            old, said = baseline.get(each.point), f"{each.name}: {each.rate:.1%} word error"
            if old and each.rate > old.rate + tolerance:
                failed[each.point] = [f"{said}, {old.rate:.1%} in the baseline"]
            if most is not None and each.rate > most:
                failed.setdefault(each.point, []).append(f"{said}, above the limit of {most:.1%}")
        judged = baseline if most is None else (each.point for each in results)
        return cls(limit, baseline, frozenset(judged), failed)

    @property
    def lines(self) -> list[str]:
        return [line for own in self.failed.values() for line in own]

    def status(self, point: Point) -> Status:
        return "fail" if point in self.failed else "pass" if point in self.judged else "skip"
