"""Whether more takes or more signers would help: accuracy when trained on less."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from glovebench.core.data import Dataset, Recording
from glovebench.core.recognise.estimator import Estimator
from glovebench.core.recognise.methods import train
from glovebench.core.score.folds import Folds, single_signs
from glovebench.core.score.interval import wilson

_FOLDS = 2
_SHARES = 0.25, 0.5, 1.0


class CurvePoint(NamedTuple):
    """Trained on `size` of `what`, which is "signers" or "takes" of each label by each signer."""

    what: str
    size: int
    right: int
    tested: int

    @property
    def accuracy(self) -> float:
        return self.right / self.tested

    @property
    def interval(self) -> tuple[float, float]:
        return wilson(self.right, self.tested)


def learning_curve(
    folds: Folds, method: str | Estimator, seed: int, progress: Callable[[str], None]
) -> list[CurvePoint]:
    """Every point is tested on the same takes."""
    totals: dict[tuple[str, float], list[int]] = {}
    for training, groups in islice(folds, _FOLDS):
        tested = replace(training, recordings=tuple(r for group in groups for r in group)).takes
        tested = tuple(each for each in tested if each.label in training.labels)
        scores: dict[int, int] = {}
        for what, share, count, recordings in _smaller(training, np.random.default_rng(seed)):
            if (key := 0 if share == 1 else len(scores) + 1) not in scores:
                progress(f"Curve by {what}: training on {count}")
                model = train(replace(training, recordings=recordings), method, seed)
                heard = model.predict([each.frames for each in tested])
                scores[key] = int(np.sum(heard == [each.label for each in tested]))
            total = totals.setdefault((what, share), [count, 0, 0])
            total[1:] = total[1] + scores[key], total[2] + len(tested)
    return [CurvePoint(what, *total) for (what, _), total in sorted(totals.items()) if total[2]]


def _smaller(
    training: Dataset, rng: np.random.Generator
) -> Iterator[tuple[str, float, int, tuple[Recording, ...]]]:
    pieces = [piece for each in training.recordings for piece in single_signs(each)]
    seen: Counter[tuple[str, str]] = Counter()
    places = []
    for each in pieces:
        cell = each.signer, each.spans[0].label if each.spans else ""
        places.append(seen[cell] * bool(each.spans))
        seen[cell] += 1
    signers = rng.permutation(sorted({each.signer for each in pieces})).tolist()
    for what, most in ("takes", int(np.median(list(seen.values())))), ("signers", len(signers)):
        counts = {max(1, round(share * most)): share for share in _SHARES}
        for count, share in counts.items() if len(counts) > 1 else ():
            kept = (
                each
                for each, place in zip(pieces, places, strict=True)
                if (place < count if what == "takes" else each.signer in signers[:count])
            )
            yield what, share, count, training.recordings if share == 1 else tuple(kept)
