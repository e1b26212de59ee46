"""All that the tiny method learns, as it goes into a model file and onto the glove."""

from __future__ import annotations

from dataclasses import dataclass, fields

import numpy as np

from glovebench.core.recognise.model import Tensors
from glovebench.core.recognise.tiny import window
from glovebench.core.recognise.tiny.network import ByteNetwork

CHECKED_MEAN = 1  # of a channel's means, the one that must be like the word's training takes


@dataclass(frozen=True, eq=False)
class Tables:
    """`gain` and `offset` turn readings into levels. The hand has left a pose once a level is
    more than `tolerance[channels]` from it.

    A word needs leads that sum to `evidence`, each counting for at most `most_lead`, and comes no
    sooner than `first_step`. Its channels may lie outside `bounds[labels, channels, 2]` by
    `slack` levels in all. `lengths[labels]` are in steps, and `is_held[labels]` marks still signs.

    `extent[channels, 2]` holds the takes' lowest and highest readings, which hint at their units.
    """

    gain: np.ndarray
    offset: np.ndarray
    step_rows: int
    pairs: np.ndarray
    network: ByteNetwork
    tolerance: np.ndarray
    most_lead: int
    evidence: int
    first_step: int
    bounds: np.ndarray
    slack: int
    lengths: np.ndarray
    is_held: np.ndarray
    extent: np.ndarray

    def levels(self, rows: np.ndarray) -> np.ndarray:
        return window.levels(rows, self.gain, self.offset, self.step_rows)

    def is_familiar(self, features: np.ndarray, labels: np.ndarray) -> np.ndarray:
        means, bounds = checked_means(features, len(self.gain)), self.bounds[labels]
        outside = np.maximum(bounds[..., 0] - means, means - bounds[..., 1]).clip(0)
        return np.asarray(outside.sum(axis=1) <= self.slack)

    def tensors(self) -> Tensors:
        named = vars(self) | vars(self.network)
        return {name: np.atleast_1d(value) for name, value in named.items() if name != "network"}

    @classmethod
    def restore(cls, tensors: Tensors) -> Tables:
        def values(kind: type) -> dict:
            own = (each for each in fields(kind) if each.name != "network")
            return {
                f.name: tensors[f.name] if f.type == "np.ndarray" else tensors[f.name].item()
                for f in own
            }

        return cls(network=ByteNetwork(**values(ByteNetwork)), **values(cls))


def checked_means(features: np.ndarray, channels: int) -> np.ndarray:
    size = window.CHANNEL_FEATURES
    return features[:, CHECKED_MEAN : channels * size : size].astype(np.int16)
