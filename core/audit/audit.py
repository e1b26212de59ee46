"""Runs every check of a dataset."""

from dataclasses import replace

import numpy as np

from glovebench.core.audit.channels import channel_flaws
from glovebench.core.audit.flaw import Flaw
from glovebench.core.audit.lengths import copied, cut_short
from glovebench.core.audit.likeness import Likeness
from glovebench.core.data import Dataset, Take
from glovebench.core.errors import InputError


def audit(dataset: Dataset) -> list[Flaw]:
    """Each take is blamed once, and then plays no part in judging the others."""
    if not isinstance(dataset, Dataset):
        raise InputError("audit takes a Dataset: see load_dataset")
    if not dataset.labels:
        raise InputError("the dataset has no labelled takes to audit")
    takes = [each for each in _takes(dataset) if len(each.frames)]
    flaws: list[Flaw] = []

    def sift(found: dict[int, Flaw]) -> None:
        flaws.extend(found.values())
        takes[:] = [each for at, each in enumerate(takes) if at not in found]

    sift(copied(takes))
    if not all(each.poses for each in dataset.recordings):
        sift(cut_short(takes))
    everywhere, found = channel_flaws(takes)
    sift(found)
    takes = [replace(t, frames=t.frames[np.isfinite(t.frames.values).all(axis=1)]) for t in takes]
    takes = [own for each in takes if len(each.frames) for own in _apart(each)]
    if len({each.label for each in takes}) < 2:
        return everywhere + flaws
    likeness = Likeness(takes)
    return [*everywhere, *likeness.odd_sessions(), *flaws, *likeness.mislabels_and_twins()]


def _takes(dataset: Dataset) -> list[Take]:
    """A held pose is one take here, however many rows it has."""
    held = [Take(r.frames, r.spans[0].label, r) for r in dataset.recordings if r.poses]
    others = replace(dataset, recordings=tuple(r for r in dataset.recordings if not r.poses))
    return [*others.takes, *held]


def _apart(take: Take) -> list[Take]:
    """Shuffled rows were only gathered by their label, so each is judged by itself."""
    own, lines = take.recording, take.recording.rows.split()
    if own.poses != "shuffled":
        return [take]
    lines = lines if len(lines) == len(take.frames) else [""] * len(take.frames)
    return [
        Take(take.frames[at : at + 1], take.label, replace(own, rows=line))
        for at, line in enumerate(lines)
    ]
