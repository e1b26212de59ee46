"""The linear algebra that the default method's parts share."""

import numpy as np

_MOST_FEATURES = 640  # beyond them, a covariance would cost more than all else


def covariance(residuals: np.ndarray) -> np.ndarray:
    return (residuals.T @ residuals).astype(np.float64) / max(1, len(residuals))


def group_means(values: np.ndarray, groups: np.ndarray, count: int | None = None) -> np.ndarray:
    """`[groups, features]`, with zeros for a group that has no row."""
    from scipy.sparse import csr_array

    sizes = np.bincount(groups, minlength=count or 0)
    shares = (1 / sizes[groups]).astype(values.dtype)
    return csr_array((shares, (groups, np.arange(len(groups)))), (len(sizes), len(groups))) @ values


def sphere(matrix: np.ndarray) -> np.ndarray:
    """As large as a covariance, and the same in all directions."""
    return np.eye(len(matrix)) * (np.trace(matrix) / len(matrix) + 1e-6)


def discriminant(
    between: np.ndarray, within: np.ndarray, most: int
) -> tuple[np.ndarray, np.ndarray]:
    """`axes[features, most]` on which `within` is 1 and `between` largest, and its size on each."""
    variances, axes = np.linalg.eigh(within)
    whiten = axes / np.sqrt(variances.clip(1e-9))
    ratios, axes = np.linalg.eigh(whiten.T @ between @ whiten)
    return whiten @ axes[:, -most:], ratios[-most:].clip(0)


def main_axes(features: np.ndarray, rng: np.random.Generator) -> np.ndarray | None:
    """`[features, fewer]` that hold most of what varies, or None if there are few enough."""
    if features.shape[1] <= _MOST_FEATURES:
        return None
    some = features[rng.permutation(len(features))[: 4 * _MOST_FEATURES]]
    some = some - some.mean(axis=0)
    sizes, mixes = np.linalg.eigh(some @ some.T)
    kept = np.flatnonzero(sizes > 1e-5 * sizes[-1])[-_MOST_FEATURES:]
    return (
        (some.T @ (mixes[:, kept] / np.sqrt(sizes[kept]))).astype(np.float32) if len(kept) else None
    )
