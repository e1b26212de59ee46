"""Two dense layers with a byte for each weight."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from glovebench.core.nets.network import Network
from glovebench.core.recognise.tiny.window import LEVELS_A_SPREAD

HIDDEN_SHIFT = 8
_BYTE = 127


@dataclass(frozen=True, eq=False)
class ByteNetwork:
    """Weights are `[units, inputs]`. A score times `nats` is a log probability, but for a
    constant."""

    hidden_weights: np.ndarray
    hidden_biases: np.ndarray
    score_weights: np.ndarray
    score_biases: np.ndarray
    nats: float

    @classmethod
    def of(cls, network: Network, features: np.ndarray) -> ByteNetwork:
        """`network` takes features in spreads, and `features[n, inputs]` show how large they
        get."""
        first, _, last = network.layers
        weights = first.weight.T / LEVELS_A_SPREAD
        largest = np.percentile(features @ weights.T + first.bias, 99.9, axis=0).clip(1e-3)
        # A rectifier passes any scale on, so each unit gets the largest that its bytes can hold.
        scale = _BYTE / np.maximum(np.abs(weights).max(axis=1), largest / 2**HIDDEN_SHIFT)
        onward = last.weight.T * 2**HIDDEN_SHIFT / scale
        onward -= onward.mean(axis=0)
        nats = max(float(np.abs(onward).max()), 1e-9) / _BYTE
        return cls(
            np.rint(weights * scale[:, None]).astype(np.int8),
            np.rint(first.bias * scale + 2 ** (HIDDEN_SHIFT - 1)).astype(np.int32),
            np.rint(onward / nats).astype(np.int8),
            np.rint(last.bias / nats).astype(np.int32),
            nats,
        )

    def scores(self, features: np.ndarray) -> np.ndarray:
        """`[n, 1 + labels]`, with no sign first."""
        sums = _products(features, self.hidden_weights) + self.hidden_biases
        hidden = (sums >> HIDDEN_SHIFT).clip(0, _BYTE)
        return _products(hidden, self.score_weights) + self.score_biases


def _products(inputs: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Doubles hold these sums exactly, and BLAS is quicker than NumPy's integer loop."""
    return (inputs.astype(float) @ weights.T.astype(float)).astype(np.int64)
