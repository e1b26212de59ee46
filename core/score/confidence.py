"""Whether confidences are as often right as they say."""

import numpy as np
from numpy.typing import ArrayLike

_BINS = 10


def calibration_error(confidences: ArrayLike, are_right: ArrayLike) -> float:
    """The mean gap between confidence and accuracy, over equal bins of confidence."""
    said = np.asarray(confidences, float)
    bins = np.minimum((said * _BINS).astype(int), _BINS - 1)
    return float(np.abs(np.bincount(bins, said - np.asarray(are_right, float))).sum() / len(said))
