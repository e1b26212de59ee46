"""Ways to keep test data out of training, from the most honest that a dataset allows."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from glovebench.core.data import Dataset, Recording
from glovebench.core.errors import InputError, unknown

UNITS = ("signer", "session", "take", "time")
_KNOWN_SHARE = 0.9  # of the takes must have a label that their fold trains on
_TRAINED_TO, _TESTED_FROM = 0.7, 0.8  # of a held pose; the rows between are too like both


@dataclass(frozen=True, eq=False)
class Folds:
    """`groups` are kept whole, and dealt to `count` folds in turn. `unit` says what they are.

    Every fold also trains on `trained`. `copies` are the names of takes that were left out as such.
    """

    dataset: Dataset
    unit: str
    groups: tuple[tuple[Recording, ...], ...]
    count: int
    trained: tuple[Recording, ...] = ()
    copies: tuple[tuple[str, str], ...] = ()

    def __iter__(self) -> Iterator[tuple[Dataset, tuple[tuple[Recording, ...], ...]]]:
        """For each fold, the training set and the groups left out of it."""
        for fold in range(self.count):
            kept = [group for at, group in enumerate(self.groups) if at % self.count != fold]
            recordings = (*self.trained, *(each for group in kept for each in group))
            yield replace(self.dataset, recordings=recordings), self.groups[fold :: self.count]

    def untrained(self) -> tuple[float, str]:
        """The share of takes whose fold never learns their label, and one such label."""
        known: Counter[bool] = Counter()
        example = ""
        for training, groups in self:
            for each in (each for group in groups for each in group):
                for span in each.spans:
                    is_known = span.label in training.labels and len(training.labels) > 1
                    known[is_known] += len(each.frames) if each.poses else 1
                    example = example if is_known else span.label
        return known[False] / max(1, known.total()), example


def make_folds(dataset: Dataset, count: int = 5, unit: str | None = None) -> Folds:
    if count < 2:
        raise InputError(f"there must be at least 2 folds, not {count}")
    if unit is not None and unit not in UNITS:
        raise unknown("unit to leave out", unit, UNITS)
    if len(dataset.labels) < 2:
        raise InputError("the dataset has only one label, so any method would score 100%")
    dataset, copies = _without_copies(dataset)
    why = (
        f"the dataset has too few {unit or 'take'}s to leave any out: it has "
        f"{len(dataset.takes)} takes of {len(dataset.labels)} labels"
    )
    for candidate in [unit] if unit else UNITS:
        folds = deal(dataset, candidate, count)
        if len(folds.groups) > 1:
            share, label = folds.untrained()
            if share <= 1 - _KNOWN_SHARE:
                return replace(folds, copies=copies)
            why = f"leaving out each {candidate} would test signs never trained, such as {label!r}"
    raise InputError(why + f"; {len(copies)} takes are copies of others" * bool(copies))


def _without_copies(dataset: Dataset) -> tuple[Dataset, tuple[tuple[str, str], ...]]:
    """A copy would be tested on after its original was trained on."""
    first: dict[bytes, Recording] = {}
    kept, copies = [], []
    for each in dataset.recordings:
        # Two takes that are short or quite still may be the same by chance.
        values = each.frames.values
        could_differ = len(np.unique(values[:200], axis=0)) > 2
        if (original := first.setdefault(each.content, each) if could_differ else each) is each:
            kept.append(each)
        else:
            copies.append((each.source or each.name, original.source or original.name))
    return replace(dataset, recordings=tuple(kept)) if copies else dataset, tuple(copies)


def deal(dataset: Dataset, unit: str, count: int) -> Folds:
    """Without asking whether the score would mean anything."""
    recordings = dataset.recordings
    kinds = {each.poses for each in recordings}
    if "shuffled" in kinds and unit in ("take", "time"):
        unit, groups = "likeness", _by_likeness(recordings, count)
    elif kinds == {"held"} and unit == "time":
        ends = [
            _rows(each, np.arange(len(each.frames))[int(_TESTED_FROM * len(each.frames)) :])
            for each in recordings
        ]
        starts = [
            _rows(each, np.arange(int(_TRAINED_TO * len(each.frames)))) for each in recordings
        ]
        tested = tuple((each,) for each in ends if each)
        return Folds(dataset, "end", tested, 1, tuple(filter(None, starts)))
    else:
        groups = _groups(recordings, unit, count)
    return Folds(dataset, unit, tuple(map(tuple, groups)), min(count, len(groups)))


def _rows(recording: Recording, rows: np.ndarray) -> Recording | None:
    if not len(rows):
        return None
    frames = recording.frames[rows]
    return replace(
        recording, frames=frames, spans=Recording.of_take(frames, recording.spans[0].label).spans
    )


def _by_likeness(recordings: Sequence[Recording], count: int) -> list[list[Recording]]:
    """Shuffling hides which rows were one held pose, but those are the ones most alike."""
    spread = np.nanstd(np.concatenate([each.frames.values for each in recordings]), axis=0) + 1e-9
    groups: list[list[Recording]] = [[] for _ in range(count)]
    for each in recordings:
        rows = np.nan_to_num((each.frames.values - np.nanmean(each.frames.values, axis=0)) / spread)
        along = rows @ np.linalg.eigh(rows.T @ rows)[1][:, -1]
        for group, own in zip(groups, np.array_split(np.argsort(along), count), strict=True):
            group += filter(None, [_rows(each, np.sort(own))])
    return list(filter(None, groups))


def _groups(recordings: Sequence[Recording], unit: str, count: int) -> list[list[Recording]]:
    if unit == "time":
        stretches = zip(*(_stretches(each, count) for each in recordings), strict=True)
        groups = [[piece for piece in group if len(piece.frames)] for group in stretches]
        return [group for group in groups if any(piece.spans for piece in group)]
    if unit == "take":
        if max(len(each.spans) for each in recordings) > 1 and len(recordings) < count:
            return []
        # Each fold gets a run of every label's takes, as neighbours in time are much alike.
        labels = [each.spans[0].label if len(each.spans) == 1 else "" for each in recordings]
        totals, seen = Counter(labels), Counter[str]()
        count = min(count, max(totals.values()))
        keys: list[object] = []
        for label in labels:
            keys.append(seen[label] * count // totals[label])
            seen[label] += 1
    else:
        keys = [getattr(each, unit) for each in recordings]
    by_key: dict[object, list[Recording]] = {}
    for key, each in zip(keys, recordings, strict=True):
        by_key.setdefault(key, []).append(each)
    return list(by_key.values())


def _stretches(recording: Recording, count: int) -> Iterator[Recording]:
    """`count` stretches with equal shares of the signs, cut half way between two."""
    spans, time_s = recording.spans, recording.frames.time_s
    between_s = [(a.end_s + b.start_s) / 2 for a, b in pairwise(spans)]
    rows = [0, *np.searchsorted(time_s, between_s).tolist(), len(time_s)]
    for first, stop in pairwise(np.linspace(0, max(len(spans), 1), count + 1).astype(int)):
        yield replace(
            recording, frames=recording.frames[rows[first] : rows[stop]], spans=spans[first:stop]
        )


def single_signs(recording: Recording) -> list[Recording]:
    """Cut half way between each two."""
    count = len(recording.spans)
    return list(_stretches(recording, count)) if count > 1 else [recording]
