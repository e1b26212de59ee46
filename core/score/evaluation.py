"""Cross-validation of a method, on single takes and on streams."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from glovebench.core.data import Dataset, Recording
from glovebench.core.origin import Origin
from glovebench.core.recognise.contract import Word
from glovebench.core.recognise.estimator import Estimator
from glovebench.core.recognise.methods import train
from glovebench.core.score.confidence import calibration_error
from glovebench.core.score.curve import CurvePoint
from glovebench.core.score.folds import Folds
from glovebench.core.score.interval import rate_interval
from glovebench.core.score.stream import StreamScore, joined, score_recording
from glovebench.core.score.unknown import unknown_spoken
from glovebench.core.stream.calibration import measure_ranges

_TIMED_ROWS = 6000  # of each fold
_SENTENCE = 3  # as in the glove paper


class SignScore(NamedTuple):
    """`heard_as` has the other labels that its takes got, the commonest first."""

    label: str
    right: int
    takes: int
    heard_as: list[tuple[str, int]]

    @property
    def accuracy(self) -> float:
        return self.right / self.takes


@dataclass(eq=False)
class CrossValidation:
    """`pairs` counts (signed, heard) over all takes. `sample` is one stream and its words."""

    unit: str
    folds: int
    method: str = ""
    origin: Origin = "real"
    copies: tuple[tuple[str, str], ...] = ()
    untrained: int = 0  # takes that were not scored, as their fold never learned their label
    are_poses: bool = False
    pairs: Counter[tuple[str, str]] = field(default_factory=Counter)
    right_by_group: list[int] = field(default_factory=list)
    takes_by_group: list[int] = field(default_factory=list)
    streams: StreamScore = field(default_factory=StreamScore)
    joined_takes: bool = False
    confidences: list[tuple[float, bool]] = field(default_factory=list, repr=False)
    unknown: tuple[int, int] = (0, 0)  # takes of untaught signs: spoken, and tried
    curve: list[CurvePoint] = field(default_factory=list)
    sample: tuple[Recording, list[Word]] | None = None

    @property
    def takes(self) -> int:
        return sum(self.takes_by_group)

    @property
    def accuracy(self) -> float:
        return sum(self.right_by_group) / self.takes

    @property
    def interval(self) -> tuple[float, float]:
        return rate_interval(self.right_by_group, self.takes_by_group)

    @property
    def calibration_error(self) -> float:
        return calibration_error(*np.transpose(self.confidences))

    @property
    def signs(self) -> list[SignScore]:
        """The worst first."""
        heard: dict[str, Counter[str]] = {}
        for (signed, label), count in self.pairs.items():
            heard.setdefault(signed, Counter())[label] = count
        scores = (
            SignScore(sign, own[sign], own.total(), [e for e in own.most_common() if e[0] != sign])
            for sign, own in sorted(heard.items())
        )
        return sorted(scores, key=lambda each: each.accuracy)

    @property
    def confusions(self) -> list[tuple[str, str, int]]:
        """(signed, heard, count), the most frequent first."""
        return [(a, b, count) for (a, b), count in self.pairs.most_common() if a != b]


def evaluate(
    folds: Folds,
    method: str | Estimator = "default",
    seed: int = 0,
    calibrated: bool = False,
    progress: Callable[[str], None] = lambda message: None,
) -> CrossValidation:
    """With `calibrated`, each group left out is scaled by its own motion, without its labels."""
    result = CrossValidation(
        folds.unit, folds.count, origin="synthetic" if folds.dataset.is_synthetic else "real"
    )
    result.copies, result.are_poses = folds.copies, any(r.poses for r in folds.dataset.recordings)
    rng = np.random.default_rng(seed)
    for number, (training, groups) in enumerate(folds, 1):
        progress(f"Fold {number} of {folds.count}: training on {len(training.takes)} takes")
        model = train(training, method, seed)
        timed_rows = _TIMED_ROWS
        for group in groups:
            test = replace(training, recordings=group)
            wearer = None
            if calibrated:
                wearer, _ = measure_ranges(test.layout, [each.frames.values for each in group])
            takes = [take for take in test.takes if take.label in model.labels]
            result.untrained += len(test.takes) - len(takes)
            if not takes and test.takes:
                continue
            signed = [take.label for take in takes]
            said = model.classify([t.frames for t in takes], wearer)
            heard = [each.label for each in said]
            result.confidences += (
                (p.confidence, p.label == s) for p, s in zip(said, signed, strict=True)
            )
            result.pairs.update(zip(signed, heard, strict=True))
            result.right_by_group.append(sum(map(str.__eq__, signed, heard)))
            result.takes_by_group.append(len(signed))
            result.joined_takes |= any(each.is_one_take for each in group)
            for stream in () if result.are_poses else _streams(test, model.labels, rng):
                make = partial(model.recogniser, wearer)
                words = score_recording(result.streams, stream, make, timed_rows)
                timed_rows = max(0, timed_rows - len(stream.frames))
                result.sample = result.sample or (stream, words)
        result.method = method if isinstance(method, str) else str(model.engine)
    if isinstance(method, str):
        progress("Training without some labels, to see if their signs are spoken")
        result.unknown = unknown_spoken(folds, method, seed)
    return result


def _streams(test: Dataset, labels: Sequence[str], rng: np.random.Generator) -> Iterator[Recording]:
    """Continuous recordings as they are, and single takes joined at random in threes."""
    yield from (each for each in test.recordings if not each.is_one_take)
    singles = [take for take in test.takes if take.recording.is_one_take and take.label in labels]
    order = rng.permutation(len(singles))
    for first in range(0, len(order), _SENTENCE):
        yield joined([singles[at] for at in order[first : first + _SENTENCE]], test.rate_hz)
