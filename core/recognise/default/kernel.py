"""Kernel ridge regression with a capped number of landmarks, so that its memory is linear."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from glovebench.core.recognise.default.discriminant import (
    covariance,
    discriminant,
    group_means,
    sphere,
)

_DIMENSIONS = 128  # at least as many as a usual vocabulary has labels
_SHRINKAGE = 0.5  # a few takes give a poor covariance, so it is pulled towards a sphere
_FAMILIAR = 0.02  # keeps some directions that part no labels, in which an odd take shows
_RIDGE = 0.3  # smooths over single odd takes
_CHUNK = 2048


@dataclass(frozen=True, eq=False)
class KernelRidge:
    """Scores are near 1 for the right label, and near 0 for others and for anything unfamiliar."""

    centre: np.ndarray
    projection: np.ndarray
    landmarks: np.ndarray
    weights: np.ndarray

    @classmethod
    def fit(
        cls,
        features: np.ndarray,
        labels: np.ndarray,
        count: int,
        rng: np.random.Generator,
        most_landmarks: int,
    ) -> KernelRidge:
        """`labels[n]` are below `count`; a negative one marks a row that is no sign."""
        from scipy.linalg import cho_factor, cho_solve

        signs = labels >= 0
        centre = features[signs].mean(axis=0)
        projection = _projection(features[signs] - centre, labels[signs])
        points = (features - centre) @ projection
        landmarks = points[rng.permutation(len(points))[:most_landmarks]]
        gram = _RIDGE * _kernel(landmarks, landmarks).astype(np.float64)
        moments = np.zeros((len(landmarks), count))
        for first in range(0, len(points), _CHUNK):
            kernel = _kernel(points[first : first + _CHUNK], landmarks).astype(np.float64)
            gram += kernel.T @ kernel
            moments += kernel.T @ (labels[first : first + _CHUNK, None] == range(moments.shape[1]))
        gram[np.diag_indices_from(gram)] += 1e-4  # landmarks may coincide
        weights = cho_solve(cho_factor(gram, overwrite_a=True), moments)
        return cls(centre, projection, landmarks, weights.astype(np.float32))

    def scores(self, features: np.ndarray) -> np.ndarray:
        """`[takes, labels]`."""
        return _kernel((features - self.centre) @ self.projection, self.landmarks) @ self.weights


def _projection(features: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """`[features, dimensions]`: a shrunk discriminant analysis, scaled to unit total variance."""
    means = group_means(features, labels)[labels]
    between, within = covariance(means), covariance(features - means)
    # Directions that part no labels keep a little weight: they show what is unfamiliar.
    axes, ratios = discriminant(
        between + _FAMILIAR * within, within + _SHRINKAGE * sphere(within), _DIMENSIONS
    )
    projection = axes * np.sqrt(ratios / (ratios + 1))
    variance = np.sum(projection * ((between + within) @ projection))
    return (projection / np.sqrt(variance + 1e-6)).astype(np.float32)


def _kernel(points: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    exponent = 2 * points @ landmarks.T
    exponent -= np.einsum("ij,ij->i", points, points)[:, None]
    exponent -= np.einsum("ij,ij->i", landmarks, landmarks)
    return np.exp(np.maximum(exponent, -30, out=exponent), out=exponent)
