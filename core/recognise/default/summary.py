"""A take of any length as one row of features."""

from collections.abc import Sequence
from functools import cache

import numpy as np

_ROWS = 32  # every take is brought to this length, so that tempo does not matter
_BINS = 8  # coarse enough that a sign's timing may differ from take to take
_RANKS = (1, 8, 16, 23, 30)  # of those rows: near the ends, the quartiles and the median
_MAX_PAIRS = 256


def traits(channels: int) -> np.ndarray:
    """`[2, channels]`: the columns of each channel's median, and of its spread."""
    return np.add.outer([(_BINS + 2) * channels, (_BINS + len(_RANKS)) * channels], range(channels))


def summarise(takes: Sequence[np.ndarray]) -> np.ndarray:
    """`[takes, features]`: each channel's course, quantiles and pace, and how channels covary."""
    rows = np.stack([_stretched(take) for take in takes])
    count, _, channels = rows.shape
    moving = rows - rows.mean(axis=1, keepdims=True)
    course = moving.reshape(count, _BINS, -1, channels).mean(axis=2)
    quantiles = np.sort(rows, axis=1)[:, _RANKS]
    spread = np.sqrt(np.square(moving).mean(axis=1, keepdims=True))
    pace = np.sqrt(np.abs(rows[:, 1:] - rows[:, :-1]).mean(axis=1, keepdims=True))
    parts = [course, quantiles, 3 * np.sqrt(spread), 6 * pace, _correlations(moving, spread)]
    return np.concatenate([part.reshape(count, -1) for part in parts], axis=1)


def _correlations(moving: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """`[takes, pairs]`, damped towards 0 for still channels. Neighbouring columns come first."""
    unit = moving / np.sqrt(_ROWS * (np.square(spread) + 0.05))
    first, second = _pairs(moving.shape[2])
    return (unit.transpose(0, 2, 1) @ unit)[:, first, second]


@cache
def _pairs(channels: int) -> tuple[np.ndarray, np.ndarray]:
    first, second = np.triu_indices(channels, 1)
    nearest = np.argsort(second - first, kind="stable")[:_MAX_PAIRS]
    return first[nearest], second[nearest]


def _stretched(take: np.ndarray) -> np.ndarray:
    """`[_ROWS, channels]`, each row the mean of an equal share of the take."""
    edges = np.arange(_ROWS + 1) * (len(take) / _ROWS)
    whole = np.minimum(edges.astype(int), len(take) - 1)
    sums = take.cumsum(axis=0, dtype=np.float64)[whole] + (edges - whole - 1)[:, None] * take[whole]
    return ((sums[1:] - sums[:-1]) * (_ROWS / len(take))).astype(np.float32)
