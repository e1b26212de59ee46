"""How like its label's training takes a take is, which tells a known sign from an unknown one."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from glovebench.core.recognise.default.discriminant import covariance, discriminant, sphere
from glovebench.core.recognise.default.samples import Samples

_WEAR = 0.1  # of another hand's difference, as the glove never sits quite the same
_SHRINKAGE = 0.3
_LEAST_DIMENSIONS, _DIMENSIONS = 8, 128
# From a known wearer's sign, in its usual squared distances. The scorer's vote allows farther.
_FARTHEST_HOLD, _FARTHEST, _FARTHER = 4.0, 4.0, 20.0
_CONTRAST = np.array([1, -0.2, -0.45])  # of the three distances: a far-off sign may stray further
_OF_MOVES, _OF_HOLDS = np.array([3, 0.5, 0.5]), np.array([0, 3, 0.5])  # of the three views
_MOVE_BAR, _HOLD_BAR = -5.5, 3.2
_LARGE = 0.04  # for each word past 20
_ROWS_SLACK = 0.8  # single rows show too little of how a pose varies when it is made afresh
_VOTE, _VOCABULARY = 4, 2  # the more signs a model knows, the fewer are left to be unknown
_ODD = 0.02  # with few labels, an odd take must show in directions that part none


@dataclass(frozen=True, eq=False)
class Prototypes:
    """Each label's mean in the directions that part labels."""

    centre: np.ndarray
    projection: np.ndarray
    points: np.ndarray

    @classmethod
    def fit(cls, samples: Samples) -> Prototypes:
        means, labels = samples.label_means(), samples.copy_labels
        is_known = np.isin(np.arange(samples.count), samples.labels)
        centre, residuals = means[is_known].mean(axis=0), samples.cut - means[labels]
        within = covariance(residuals) + _WEAR * samples.wear()
        most = int(np.clip(is_known.sum() - 1, _LEAST_DIMENSIONS, _DIMENSIONS))
        between = covariance(means[is_known] - centre) + _ODD * within
        axes, ratios = discriminant(between, within + _SHRINKAGE * sphere(within), most)
        projection = (axes * np.sqrt(ratios / (ratios + 1))).astype(np.float32)
        points = np.where(is_known[:, None], (means - centre) @ projection, 1e3)
        return cls(centre, projection, points.astype(np.float32))

    def evidence(self, features: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """`[n, 4]`: logs of the distance to that label, to the next, to the centre, and its
        usual."""
        points, rows = (features - self.centre) @ self.projection, np.arange(len(features))
        size = np.square(points).sum(axis=1)
        distances = size[:, None] - 2 * points @ self.points.T + np.square(self.points).sum(axis=1)
        own = distances[rows, labels]
        distances[rows, labels] = np.inf
        other = distances.min(axis=1) if len(self.points) > 1 else np.ones(len(rows))
        return np.log(np.c_[own, other, size].clip(1e-4))


def is_familiar(evidence: np.ndarray, vote: float | None, labels: int, of_rows: bool) -> bool:
    """Whether a `Verdict` is of a known sign. `vote` is the scorer's for a span, and None for a
    hold."""
    if len(evidence) < 2:
        return bool(
            (evidence < (_FARTHEST_HOLD if vote is None else _FARTHEST + _FARTHER * vote)).all()
        )
    strangeness = evidence.reshape(3, 3) @ _CONTRAST
    if vote is None:
        return bool(strangeness @ _OF_HOLDS < _HOLD_BAR + _ROWS_SLACK * of_rows)
    return bool(
        strangeness @ _OF_MOVES
        < _MOVE_BAR + _VOTE * vote + _VOCABULARY * np.log(labels) + _LARGE * max(0, labels - 20)
    )
