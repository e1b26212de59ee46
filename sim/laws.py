"""What any segmenter or recogniser should do, as property tests. Needs the `test` extra."""

import gc
import tracemalloc
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import cycle, pairwise

import numpy as np
from hypothesis import HealthCheck, given, note, settings

from glovebench.core.data import Dataset, Frames, Span
from glovebench.core.errors import InputError
from glovebench.core.recognise.contract import Recogniser, Segment, Segmenter, Word
from glovebench.core.recognise.model import Model
from glovebench.core.store.files import PathLike
from glovebench.sim.strategies import Case, Stage, cases_on, stage_for

Make = Callable[[], Segmenter | Recogniser]
Found = Segment | Word

WORDS = ("ben", "ev", "gitmek")
_EXACT_S = 1e-6
_SHIFT_S = 0.2  # a shift moves the stream against any steps that the segmenter works in
_GROWTH_BYTES = 50_000  # far less than keeping a minute's frames would take


class BrokenLawError(AssertionError):
    """The segmenter broke a law on the case that the message names."""


@dataclass(frozen=True)
class Law:
    """`holds(make, case)` yields a complaint for each breach, and `adapt` fits a case to it."""

    holds: Callable[[Make, Case], Iterator[str]]
    adapt: Callable[[Case], Case] = lambda case: case

    def __str__(self) -> str:
        return self.holds.__name__.strip("_")

    def replay(self, make: Make, case: Case) -> None:
        for complaint in self.holds(make, case):
            raise BrokenLawError(f"{self}: {complaint}\n{case!r}")

    def check(
        self,
        make: Make,
        words: Sequence[str] | None = None,
        scenario: str = "typical",
        examples: int = 25,
        dataset: Dataset | PathLike | None = None,
    ) -> None:
        """Try it on fresh segmenters from `make`. A failure shrinks to a small `Case`.

        The signs are the takes of `dataset`, or else those of the glove that `--glove` names.
        """
        stage = stage_for(dataset, getattr(getattr(make, "__self__", None), "rate_hz", None))
        words = words or _usual_words(make, stage)

        @settings(max_examples=examples, deadline=None, suppress_health_check=list(HealthCheck))
        @given(cases_on(stage, words, scenario).map(self.adapt))
        def attempt(case: Case) -> None:
            note(f"As a SOURCE: {case.address}")
            self.replay(make, case)

        attempt()


def _usual_words(make: Make, stage: Stage) -> Sequence[str]:
    """A few that the glove can sign, and that a model knows if `make` is a model's."""
    words, model = stage.example.words, getattr(make, "__self__", None)
    if isinstance(model, Model):
        words = tuple(each for each in words if each in model.labels)
        if not words:
            raise InputError(
                f"{stage.address} signs none of the model's words: pass dataset=TAKES to check, "
                "or --glove sim://?dataset=TAKES to pytest"
            )
    return WORDS if set(WORDS) <= set(words) else words[:3]


def _pieces(frames: Frames, sizes: Sequence[int]) -> Iterator[Frames]:
    first = 0
    for size in cycle(sizes):
        if first >= len(frames):
            return
        yield frames[first : first + size]
        first += size


def _whole(make: Make, frames: Frames) -> list[Found]:
    segmenter = make()
    return [*segmenter.feed(frames), *segmenter.flush()]


def _facts(found: Sequence[Found]) -> list[tuple[float, float, str]]:
    return [(round(f.start_s, 6), round(f.end_s, 6), getattr(f, "text", "")) for f in found]


def _on(span: Span, found: Sequence[Found]) -> list[Found]:
    return [each for each in found if each.start_s < span.end_s and each.end_s > span.start_s]


def ordered_disjoint_and_in_range(make: Make, case: Case) -> Iterator[str]:
    frames, _ = case.played
    edges_s = [edge for each in _whole(make, frames) for edge in (each.start_s, each.end_s)]
    for a, b in pairwise([frames.time_s[0], *edges_s, frames.time_s[-1]] if edges_s else []):
        if not a <= b + _EXACT_S:
            yield f"{a:.3f} s comes before {b:.3f} s"


def piece_size_never_matters(make: Make, case: Case) -> Iterator[str]:
    frames, segmenter = case.played[0], make()
    found = [each for piece in _pieces(frames, case.read_sizes) for each in segmenter.feed(piece)]
    in_pieces, at_once = _facts([*found, *segmenter.flush()]), _facts(_whole(make, frames))
    if in_pieces != at_once:
        yield f"pieces give {in_pieces}, but one piece gives {at_once}"


def emitted_words_never_change(make: Make, case: Case) -> Iterator[str]:
    segmenter = make()
    found: list[Found] = []
    as_emitted = []
    for piece in _pieces(case.played[0], case.read_sizes):
        fresh = segmenter.feed(piece)
        found += fresh
        as_emitted += _facts(fresh)
    found += segmenter.flush()
    if _facts(found)[: len(as_emitted)] != as_emitted:
        yield f"{as_emitted} later read {_facts(found)}"
    if len({each.start_s for each in found}) < len(found):
        yield f"a segment was given again: {_facts(found)}"


def rest_yields_nothing(make: Make, case: Case) -> Iterator[str]:
    if found := _whole(make, case.played[0]):
        yield f"a resting hand gave {_facts(found)}"


def leading_rest_only_shifts(make: Make, case: Case) -> Iterator[str]:
    frames, rest = case.played[0], replace(case, sentences=()).played[0]
    lead = rest[: 40 + sum(case.read_sizes) % 200]
    shift_s = float(rest.time_s[len(lead)])
    later = Frames.concatenate([lead, replace(frames, time_s=frames.time_s + shift_s)])
    before, after = _whole(make, frames), _whole(make, later)
    moved_s = [
        (b.start_s - a.start_s, b.end_s - a.end_s) for a, b in zip(before, after, strict=False)
    ]
    if len(before) != len(after) or not np.allclose(moved_s, shift_s, rtol=0, atol=_SHIFT_S):
        yield f"{_facts(before)} became {_facts(after)} after {shift_s:.2f} s more rest"


def separated_signs_yield_one_segment_each(make: Make, case: Case) -> Iterator[str]:
    frames, signs = case.played
    found = _whole(make, frames)
    for sign in signs:
        own = _on(sign, found)
        if len(own) != 1 or sum(bool(_on(other, own)) for other in signs) > 1:
            yield f"{sign} lies under {_facts(own)}"


def delay_is_bounded(make: Make, case: Case) -> Iterator[str]:
    frames, segmenter = case.played[0], make()
    fed_s = -np.inf
    for piece in [*_pieces(frames, [1]), None]:
        for each in segmenter.feed(piece) if piece else segmenter.flush():
            if fed_s > each.end_s + segmenter.delay_s + _EXACT_S:
                yield f"{each} was held until {fed_s:.2f} s, but delay_s is {segmenter.delay_s:g}"
        fed_s = piece.time_s[-1] if piece else fed_s


def memory_is_bounded(make: Make, case: Case) -> Iterator[str]:
    frames, segmenter = case.played[0], make()
    lap_s = float(frames.time_s[-1] + frames.time_s[1])
    laps, held = max(1, round(45 / lap_s)), []
    tracemalloc.start()
    try:
        for lap in range(3 * laps):
            segmenter.feed(
                replace(frames, time_s=frames.time_s + lap * lap_s, values=+frames.values)
            )
            if lap in (laps - 1, 3 * laps - 1):
                gc.collect(1)
                held.append(tracemalloc.get_traced_memory()[0])
    finally:
        tracemalloc.stop()
    if held[1] - held[0] > _GROWTH_BYTES:
        yield f"it grew by {held[1] - held[0]} bytes in {2 * laps * lap_s:.0f} s"


def recovers_after_a_gap_or_reset(make: Make, case: Case) -> Iterator[str]:
    frames, signs = case.played
    found = _whole(make, frames)
    for resumed_s in frames.time_s[frames.breaks]:
        if across := [each for each in found if each.start_s + _EXACT_S < resumed_s <= each.end_s]:
            yield f"{_facts(across)} spans the break at {resumed_s:.2f} s"
    if not _on(signs[-1], found):
        yield f"{signs[-1]} was missed after {case.faults[0]}"


def _healthy(case: Case) -> Case:
    return replace(case, faults=())


def _separated(case: Case) -> Case:
    """A word at a time and without noise, so that only a wrong design fails, not bad luck."""
    words = tuple((word,) for sentence in case.sentences for word in sentence)
    return replace(case, sentences=words, faults=(), scenario="ideal")


def _interrupted(case: Case) -> Case:
    kind = ("reset", "disconnect")[case.seed % 2]
    case = _separated(case)
    fault = f"{kind}@{0.6 + case.seed % 11 / 10:.1f}+0.5"
    return replace(case, sentences=case.sentences[:1] * 2 + case.sentences, faults=(fault,))


LAWS = (
    Law(ordered_disjoint_and_in_range),
    Law(piece_size_never_matters),
    Law(emitted_words_never_change),
    Law(rest_yields_nothing, lambda case: replace(case, sentences=(), faults=())),
    Law(leading_rest_only_shifts, _separated),
    Law(separated_signs_yield_one_segment_each, _separated),
    Law(delay_is_bounded),
    Law(memory_is_bounded, _healthy),
    Law(recovers_after_a_gap_or_reset, _interrupted),
)
