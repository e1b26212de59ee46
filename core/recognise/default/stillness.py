"""When a hand keeps still, and which signs are a held pose."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from glovebench.core.recognise.default.discriminant import group_means

_BLOCK_S = 0.1
_HOLD_S = 0.5  # longer than a hand pauses on its way, or before a moving sign
_LEAST_TOLERANCE = 0.15  # of a channel's spread over all signs
_POSES_HOLD_S = 0.4  # where no sign moves
_MOVING_BLOCKS = 15  # enough to raise the hand into a pose, and to drop it
_HELD_SHARE = 0.4  # of a sign's length, for it to count as a pose


@dataclass(frozen=True, eq=False)
class Stillness:
    """A hand is still when the means of `blocks` blocks of `rows` lie within `tolerance[]`."""

    rows: int
    blocks: int
    tolerance: np.ndarray

    @classmethod
    def fit(cls, signs: Sequence[np.ndarray], cells: np.ndarray, rate_hz: float) -> Stillness:
        """`signs[][n, channels]` are standardised. Those of one signer and label share a cell."""
        rows = max(1, round(_BLOCK_S * rate_hz))
        hold_s = _HOLD_S if max(map(len, signs)) > 1 else _POSES_HOLD_S
        blocks = max(2, round(hold_s * rate_hz / rows))
        own, poses = cls(rows, blocks, np.empty(0)), np.array([each.mean(axis=0) for each in signs])
        some = (own.means(each) for each in signs[:: 1 + len(signs) // 600])
        ranges = [own._quietest(means) for means in some if len(means) > 2]
        if len(ranges) > min(len(signs), 600) / 4:
            quieter = sorted(ranges, key=np.sum)[: 1 + len(ranges) // 2]
            # Where all signs move, even the quietest would pass for still on telling channels.
            telling = group_means(poses, cells)[cells].var(axis=0).clip(0, 1)
            wander = np.minimum(
                2.2 * np.percentile(quieter, 90, axis=0), 0.25 + 3 * (1 - telling) ** 4
            )
        else:  # single rows show only how far they scatter
            variances = group_means(np.square(poses - group_means(poses, cells)[cells]), cells)
            wander = _LEAST_TOLERANCE + 3 * np.sqrt(variances.mean(axis=0))
        return cls(rows, blocks, (_LEAST_TOLERANCE + wander).astype(np.float32))

    def means(self, rows: np.ndarray) -> np.ndarray:
        """Of each whole block."""
        whole = rows[: len(rows) // self.rows * self.rows]
        return whole.reshape(-1, self.rows, rows.shape[1]).mean(axis=1)

    def ranges(self, means: np.ndarray, blocks: int) -> np.ndarray:
        """`[n - blocks + 1, channels]` over each run of that many."""
        runs = [means[first : len(means) - blocks + 1 + first] for first in range(blocks)]
        return np.max(runs, axis=0) - np.min(runs, axis=0)

    def are_still(self, means: np.ndarray) -> np.ndarray:
        """For each run of `blocks` means."""
        return np.asarray((self.ranges(means, self.blocks) <= self.tolerance).all(axis=1))

    def _quietest(self, means: np.ndarray) -> np.ndarray:
        ranges = self.ranges(means, min(len(means), self.blocks))
        return ranges[ranges.sum(axis=1).argmin()]

    def held(self, sign: np.ndarray) -> np.ndarray | None:
        """The rows in which a sign keeps still, if that is what it mostly does."""
        if len(sign) < 3:
            return sign
        if len(means := self.means(sign)) < 3:
            ends = [part.mean(axis=0) for part in np.array_split(sign, 3)]
            return sign if (np.ptp(ends, axis=0) <= self.tolerance / 2).all() else None
        # A hand that comes from rest and returns to it spends much of the take on its way.
        away, back = (np.linalg.norm(means[at] - means[0]) for at in (len(means) // 2, -1))
        share = (
            _HELD_SHARE / 2
            if away > max(2 * back, 2 * np.linalg.norm(self.tolerance))
            else _HELD_SHARE
        )
        blocks = int(max(3, share * len(means), len(means) - _MOVING_BLOCKS))
        worst = (self.ranges(means, blocks) / self.tolerance).max(axis=1)
        first = int(worst.argmin())
        return sign[first * self.rows : (first + blocks) * self.rows] if worst[first] <= 1 else None
