"""The default take classifier: kernel ridge regression on a summary of each take."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from glovebench.core.recognise.corpus import label_means

_ROWS = 32
_BINS = 8
_RANKS = (1, 8, 16, 23, 30)
_DIMENSIONS = 128
_SHRINKAGE = 1.0
_WIDTH = 1.0
_RIDGE = 1e-2
_LANDMARKS = 2000  # capped, so that memory is linear in the number of takes
_CHUNK = 2048


def summarise(takes: Sequence[np.ndarray]) -> np.ndarray:
    """`[takes, features]`: the course of each channel about its mean, its quantiles and pace."""
    rows = np.stack([_stretched(take) for take in takes])
    count, _, channels = rows.shape
    mean = rows.mean(axis=1, keepdims=True)
    course = rows.reshape(count, _BINS, -1, channels).mean(axis=2) - mean
    quantiles = np.sort(rows, axis=1)[:, _RANKS]
    spread = np.sqrt(rows.std(axis=1, keepdims=True))
    pace = np.sqrt(np.abs(rows[:, 1:] - rows[:, :-1]).mean(axis=1, keepdims=True))
    parts = [course, quantiles, 2 * spread, 4 * pace]
    return np.concatenate(parts, axis=1).reshape(count, -1)


def _stretched(take: np.ndarray) -> np.ndarray:
    """`[_ROWS, channels]`, each row the mean of an equal share of the take."""
    edges = np.arange(_ROWS + 1) * (len(take) / _ROWS)
    whole = np.minimum(edges.astype(int), len(take) - 1)
    sums = take.cumsum(axis=0, dtype=np.float64)[whole] + (edges - whole - 1)[:, None] * take[whole]
    return ((sums[1:] - sums[:-1]) * (_ROWS / len(take))).astype(np.float32)


@dataclass(frozen=True, eq=False)
class KernelRidge:
    """Scores are near 1 for the right label, and near 0 for others and for anything unfamiliar."""

    centre: np.ndarray
    projection: np.ndarray
    landmarks: np.ndarray
    weights: np.ndarray

    @classmethod
    def fit(cls, features: np.ndarray, labels: np.ndarray, rng: np.random.Generator) -> KernelRidge:
        """`labels[n]` count from 0; a negative one marks a row that is no sign."""
        from scipy.linalg import cho_factor, cho_solve

        signs = labels >= 0
        centre = features[signs].mean(axis=0)
        projection = _projection(features[signs] - centre, labels[signs])
        points = (features - centre) @ projection
        landmarks = points[rng.permutation(len(points))[:_LANDMARKS]]
        gram = _RIDGE * _kernel(landmarks, landmarks).astype(np.float64)
        moments = np.zeros((len(landmarks), labels.max() + 1))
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
    """`[features, dimensions]`, which shrinks the directions in which takes of one label differ."""
    residual = features - label_means(features, labels)
    within = (residual.T @ residual).astype(np.float64) / len(features)
    variances, axes = np.linalg.eigh(within)
    whiten = axes / np.sqrt(variances + _SHRINKAGE * variances.mean() + 1e-6)
    total = whiten.T @ (features.T @ features / len(features)) @ whiten
    variances, axes = np.linalg.eigh(total)
    scale = _WIDTH * np.sqrt(variances[-_DIMENSIONS:].sum() + 1e-6)
    return (whiten @ axes[:, -_DIMENSIONS:] / scale).astype(np.float32)


def _kernel(points: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    exponent = 2 * points @ landmarks.T
    exponent -= np.einsum("ij,ij->i", points, points)[:, None]
    exponent -= np.einsum("ij,ij->i", landmarks, landmarks)
    return np.exp(np.maximum(exponent, -30, out=exponent), out=exponent)
