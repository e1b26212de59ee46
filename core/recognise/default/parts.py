"""All that the default method has learned, and what it has learned of one wearer."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from glovebench.core.recognise.default.namer import Namer
from glovebench.core.recognise.default.scorer import Scorer
from glovebench.core.recognise.default.sentences import standardise
from glovebench.core.recognise.default.stillness import Stillness
from glovebench.core.recognise.default.summary import summarise
from glovebench.core.recognise.spans import Grammar


@dataclass(frozen=True, eq=False)
class Moves:
    """Finds signs by their course, and names them."""

    namer: Namer
    scorer: Scorer
    grammar: Grammar
    longest_steps: int
    min_support: float


@dataclass(frozen=True, eq=False)
class Holds:
    """Names held poses. Its own label n is the model's `labels[n]`.

    That one `waits[n]` more blocks, where another sign pauses in the same pose.
    """

    namer: Namer
    labels: np.ndarray
    waits: np.ndarray
    knows_rest: bool


@dataclass(frozen=True, eq=False)
class Parts:
    """A model of single rows has no `moves`, and one of 0.1.0 has only those.

    `fit[2, channels]` are the gain and offset that make a wearer's rows look like training's.
    """

    centre: np.ndarray
    gain: np.ndarray
    moves: Moves | None
    stillness: Stillness | None = None
    holds: Holds | None = None
    fit: np.ndarray | None = None

    @property
    def namer(self) -> Namer:
        """Of whole takes."""
        part = self.moves or self.holds
        assert part
        return part.namer

    def scaled(self, rows: np.ndarray) -> np.ndarray:
        return standardise(rows, self.centre, self.gain)

    def fitted(self, rows: np.ndarray) -> np.ndarray:
        return rows if self.fit is None else rows * self.fit[0] + self.fit[1]

    def features(self, takes: Sequence[np.ndarray]) -> np.ndarray:
        return summarise(takes) if self.moves else np.array(list(map(self._pose, takes)))

    def _pose(self, take: np.ndarray) -> np.ndarray:
        held = self.stillness.held(take) if self.stillness and len(take) > 1 else take
        return np.median(take, axis=0) if held is None else held.mean(axis=0)

    def meeting(self, takes: Sequence[np.ndarray], given: np.ndarray) -> Parts:
        features = self.features(takes)
        namer = self.namer.meeting(features, given)
        met, holds = replace(self, fit=namer.channel_scaling(features)), self.holds
        if not self.moves:
            return replace(met, holds=holds and replace(holds, namer=namer))
        assert namer.wearer
        if holds and (own := namer.wearer.shares[:, holds.labels].sum(axis=1) > 0.5).any():
            poses = np.array([self._pose(takes[at]) for at in np.flatnonzero(own).tolist()])
            shares = namer.wearer.shares[own][:, holds.labels]
            labels = np.where(shares.max(axis=1) > 0.7, shares.argmax(axis=1), -1)
            holds = replace(holds, namer=holds.namer.meeting(poses, labels))
        return replace(met, moves=replace(self.moves, namer=namer), holds=holds)


def votes(scores: np.ndarray, labels: int) -> np.ndarray:
    """`[steps, labels]`: the scorer's belief in each label, whatever its phase."""
    return np.exp(scores[:, 1:].clip(-60)).reshape(len(scores), -1, labels).sum(axis=1)
