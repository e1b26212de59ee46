"""How like its label's training takes a take is, which tells a known sign from an unknown one."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from glovebench.core.recognise.default.discriminant import (
    covariance,
    discriminant,
    group_means,
    sphere,
)
from glovebench.core.recognise.default.samples import Samples

_WEAR = 0.15  # of another hand's difference, as the glove never sits quite the same
_SHRINKAGE = 0.3
_LEAST_DIMENSIONS, _DIMENSIONS = 8, 128
_ODD = 0.02  # with few labels, an odd take must show in directions that part none


@dataclass(frozen=True, eq=False)
class Prototypes:
    """Each label's mean in the directions that part labels, and the log of its usual distance."""

    centre: np.ndarray
    projection: np.ndarray
    points: np.ndarray
    usual: np.ndarray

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
        floor = _WEAR * np.square((samples.worn - samples.cut) @ projection).sum(axis=1).mean()
        distances = np.log(np.square(residuals @ projection).sum(axis=1) + 0.1 * floor + 1e-9)
        usual = group_means(distances - distances.mean(), labels, samples.count)
        points = np.where(is_known[:, None], (means - centre) @ projection, 1e3)
        return cls(centre, projection, points.astype(np.float32), usual.astype(np.float32))

    def evidence(self, features: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """`[n, 4]`: logs of the distance to that label, to the next, to the centre, and its
        usual."""
        points, rows = (features - self.centre) @ self.projection, np.arange(len(features))
        size = np.square(points).sum(axis=1)
        distances = size[:, None] - 2 * points @ self.points.T + np.square(self.points).sum(axis=1)
        own = distances[rows, labels]
        distances[rows, labels] = np.inf
        other = distances.min(axis=1) if len(self.points) > 1 else np.ones(len(rows))
        return np.c_[np.log(np.c_[own, other, size].clip(1e-4)), self.usual[labels]]
