"""A multilayer perceptron in NumPy, and its trainer."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

import numpy as np

# Log probabilities [n, classes] for a stream's next [n, features], and the first one's number.
StepScores = Callable[[np.ndarray, int], np.ndarray]

# Hears the training loss from time to time, and the validation loss if there is one.
LossReport = Callable[[float, float | None], None]

_REPORTS = 40
_BLOCK_ROWS = 16
_PEAK_RATE = 4e-3
_WARM_UP = 0.08
_WEIGHT_DECAY = 0.05
_SMOOTHING = 0.02


def log_softmax(scores: np.ndarray) -> np.ndarray:
    shifted = scores - scores.max(axis=-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))


@dataclass(frozen=True, eq=False)
class Network:
    """Dense layers with a rectifier between them: `weights[][in, out]` and `biases[][out]`."""

    weights: tuple[np.ndarray, ...]
    biases: tuple[np.ndarray, ...]

    def tensors(self, prefix: str = "") -> dict[str, np.ndarray]:
        return {
            f"{prefix}{part}.{depth}": layer
            for part, layers in vars(self).items()
            for depth, layer in enumerate(layers)
        }

    @classmethod
    def restore(cls, tensors: Mapping[str, np.ndarray], prefix: str = "") -> Network:
        depths = range(sum(name.startswith(f"{prefix}weights.") for name in tensors))
        return cls(
            tuple(tensors[f"{prefix}weights.{depth}"] for depth in depths),
            tuple(tensors[f"{prefix}biases.{depth}"] for depth in depths),
        )

    def activations(self, inputs: np.ndarray) -> list[np.ndarray]:
        """The inputs, then the output of each layer."""
        layers = [inputs]
        for weight, bias in zip(self.weights, self.biases, strict=True):
            if len(layers) > 1:
                np.maximum(layers[-1], 0, out=layers[-1])
            layers.append(layers[-1] @ weight + bias)
        return layers

    def stream(self) -> StepScores:
        return lambda inputs, first_row: log_softmax(
            in_blocks(lambda block: self.activations(block)[-1], inputs, first_row)
        )


def in_blocks(
    compute: Callable[[np.ndarray], np.ndarray], inputs: np.ndarray, first_row: int
) -> np.ndarray:
    """`compute` on `inputs[n, features]`, which are a stream's rows from `first_row` on.

    BLAS rounds differently for each shape. So every row is given a fixed place in a block
    of fixed size, and gets the same bits however the stream is cut.
    """
    skip = first_row % _BLOCK_ROWS
    rows = slice(skip, skip + len(inputs))
    padded = np.zeros((rows.stop + -rows.stop % _BLOCK_ROWS, inputs.shape[1]), np.float32)
    padded[rows] = inputs
    return compute(padded.reshape(-1, _BLOCK_ROWS, inputs.shape[1])).reshape(len(padded), -1)[rows]


def fit_network(
    sizes: Sequence[int],
    batches: Iterable[tuple[np.ndarray, np.ndarray]],
    updates: int,
    rng: np.random.Generator,
    report: LossReport | None = None,
) -> Network:
    """AdamW on the cross entropy of `updates` batches of (`inputs[n, features]`, `classes[n]`)."""
    network = Network(
        tuple(rng.standard_normal((a, b), np.float32) / a**0.5 for a, b in pairwise(sizes)),
        tuple(np.zeros(size, np.float32) for size in sizes[1:]),
    )
    parameters = (*network.weights, *network.biases)
    moments = [(np.zeros_like(each), np.zeros_like(each)) for each in parameters]
    for update, (inputs, classes) in enumerate(islice(batches, updates), 1):
        progress = update / (updates + 1)
        rate = _PEAK_RATE * min(progress / _WARM_UP, (1 - progress) / (1 - _WARM_UP))
        # The moments are plain decaying sums; their scale and start-up bias are undone here.
        step = rate * 0.1 / (1 - 0.9**update) * ((1 - 0.99**update) / 0.01) ** 0.5
        if report and (update - 1) % (1 + updates // _REPORTS) == 0:
            odds = log_softmax(network.activations(inputs)[-1])
            report(float(-odds[range(len(classes)), classes].mean()), None)
        gradients = _gradients(network, inputs, classes)
        for parameter, gradient, (mean, square) in zip(parameters, gradients, moments, strict=True):
            gradient += 1e-12  # keeps the moments of dead units out of slow subnormal numbers
            mean *= 0.9
            mean += gradient
            square *= 0.99
            square += np.square(gradient, out=gradient)
            change = np.sqrt(square, out=gradient)
            change += 1e-7
            np.divide(mean, change, out=change)
            change *= step
            parameter *= 1 - rate * _WEIGHT_DECAY
            parameter -= change
    return network


def _gradients(network: Network, inputs: np.ndarray, classes: np.ndarray) -> list[np.ndarray]:
    """For the weights, then the biases."""
    *layers, scores = network.activations(inputs)
    error = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), -30))
    error /= error.sum(axis=1, keepdims=True)
    error -= _SMOOTHING / scores.shape[1]
    error[np.arange(len(classes)), classes] -= 1 - _SMOOTHING
    error /= len(classes)
    weights, biases = [], []
    for depth in reversed(range(len(layers))):
        weights.append(layers[depth].T @ error)
        biases.append(error.sum(axis=0))
        if depth:
            error = error @ network.weights[depth].T
            error *= layers[depth] > 0
    return weights[::-1] + biases[::-1]
