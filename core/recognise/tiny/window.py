"""Readings to levels, a step at a time, and the last steps' levels to features.

firmware/export/runtime/glove_words.c does the same sums, and a test holds the two together.
"""

from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

STEPS = 16
AGES = 0, 2, 4, 8, 12, 16  # in steps: a mean is taken between each two
CHANNEL_FEATURES = len(AGES) + 1  # those means, the spread and the recent motion
MIDDLE, LEVELS_A_SPREAD = 128, 32  # so a byte spans four spreads either way
_MOTION_STEPS = 8
_QUIET = 48  # beneath so much summed spread, two channels agree only by chance
_AGREEMENT = 96
_ROOTS = np.sqrt(np.arange(4 * STEPS * 256)).astype(np.int16).clip(0, 127)


def levels(rows: np.ndarray, gain: np.ndarray, offset: np.ndarray, step_rows: int) -> np.ndarray:
    """`[steps, channels]` from 0 to 255: the mean of each whole step of `rows[n, channels]`."""
    whole = rows[: len(rows) // step_rows * step_rows].astype(np.float32, copy=False)
    with np.errstate(over="ignore"):
        each = (whole * gain + offset).clip(0, 255).astype(np.int32)
    sums = each.reshape(-1, step_rows, rows.shape[1]).sum(axis=1)
    return ((sums + step_rows // 2) // step_rows).astype(np.int16)


def padded(steps: np.ndarray) -> np.ndarray:
    """A stream is taken to have kept still before it began."""
    return np.concatenate([steps[:1].repeat(STEPS - 1, axis=0), steps])


def windows(steps: np.ndarray) -> np.ndarray:
    """`[age, n, channels]`, for each step of `steps[STEPS - 1 + n, channels]` that has a past."""
    return sliding_window_view(steps, STEPS, axis=0).transpose(2, 0, 1)[::-1]


def features(window: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """`[n, features]` in bytes: each channel's in turn, then one for each of `pairs[][2]`."""
    sums = [(window[a:b].sum(axis=0, dtype=np.int16), b - a) for a, b in pairwise(AGES)]
    means = [total // count - MIDDLE for total, count in sums]
    away = window - sum(total for total, _ in sums) // STEPS
    spread = np.abs(away).sum(axis=0, dtype=np.int16)
    motion = np.abs(np.diff(window[: _MOTION_STEPS + 1], axis=0)).sum(axis=0, dtype=np.int16)
    own = np.stack([*means, _ROOTS[4 * spread], _ROOTS[8 * motion]], axis=2)
    a, b = pairs.T
    first, second = away[..., a], away[..., b]
    # |x + y| - |x - y| is twice the lesser, with the sign of their product.
    agreed = (np.abs(first + second) - np.abs(first - second)).sum(axis=0, dtype=np.int32)
    agreement = np.sign(agreed) * (
        _AGREEMENT * np.abs(agreed) // (spread[:, a] + spread[:, b] + _QUIET)
    )
    return np.c_[own.reshape(len(own), -1), agreement].astype(np.int8)
