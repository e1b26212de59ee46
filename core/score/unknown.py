"""How often a method speaks a word for a sign that it was never taught."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from glovebench.core.data import Dataset, Frames, Recording
from glovebench.core.recognise.methods import train
from glovebench.core.score.folds import Folds, single_signs

_LEAST_LABELS = 3
_MOST_TAKES = 300
_HELD_S = 1.5


def unknown_spoken(folds: Folds, method: str, seed: int) -> tuple[int, int]:
    """(spoken, tried). The first fold is trained again without a third of its labels."""
    training, groups = next(iter(folds))
    labels = training.labels
    if len(labels) < _LEAST_LABELS:
        return 0, 0
    strange = set(np.random.default_rng(seed).permutation(labels)[: len(labels) // 3].tolist())

    def of(recordings: Sequence[Recording], is_strange: bool) -> list[Recording]:
        # Were only their spans dropped, those signs would be learned as no sign.
        pieces = (piece for each in recordings for piece in single_signs(each))
        return [p for p in pieces if any(s.label in strange for s in p.spans) == is_strange]

    model = train(replace(training, recordings=tuple(of(training.recordings, False))), method, seed)
    tried, spoken = of([each for group in groups for each in group], True), 0
    streams = [each for piece in tried for each in _as_streams(piece, training)]
    streams = streams[:: 1 + len(streams) // _MOST_TAKES]
    for frames in streams:
        recogniser = model.recogniser()
        spoken += bool(recogniser.feed(frames) + recogniser.flush())
    return spoken, len(streams)


def _as_streams(recording: Recording, dataset: Dataset) -> list[Frames]:
    if not recording.poses:
        return [recording.frames]
    rows = recording.frames.values[:: 1 + len(recording.frames) // 10]
    count = 4 + int(_HELD_S * dataset.rate_hz)
    return [Frames.at_rate(dataset.layout, dataset.rate_hz, np.tile(r, (count, 1))) for r in rows]
