"""The `tcn` method's scorer: a causal, dilated, residual network, trained in torch."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from glovebench.core.nets.layers import Layer, Op
from glovebench.core.recognise.joins import Joiner
from glovebench.core.recognise.network import StepScores, in_blocks, log_softmax
from glovebench.core.recognise.spans import Grammar
from glovebench.core.recognise.windows import Windows, running_sums

_WIDTH = 192
_DILATIONS = (1, 2, 4, 8)
_BATCH_STEPS = 1024
_SEQUENCE_STEPS = 64


@dataclass(frozen=True, eq=False)
class TemporalNetwork:
    layers: tuple[Layer, ...]

    @classmethod
    def fit(
        cls,
        joiner: Joiner,
        windows: Windows,
        grammar: Grammar,
        updates: int,
        rng: np.random.Generator,
    ) -> TemporalNetwork:
        from glovebench.core.nets.training import train_layers

        features = next(_batches(joiner, windows, grammar))[0].shape[-1]
        layers = [
            Layer.fresh(Op.DENSE, features, _WIDTH, rng),
            Layer(Op.RELU),
            *(Layer.fresh(Op.CAUSAL, _WIDTH, _WIDTH, rng, gap) for gap in _DILATIONS),
            Layer(Op.DROPOUT, 0.1),
            Layer.fresh(Op.DENSE, _WIDTH, grammar.states, rng),
        ]
        batches = _batches(joiner, windows, grammar)
        return cls(train_layers(layers, batches, 2 * updates, rng, 2.5e-3, smoothing=0.02))

    def stream(self) -> StepScores:
        pasts = [np.zeros((layer.reach, len(layer.bias)), np.float32) for layer in self.layers]

        def score(x: np.ndarray, first_step: int) -> np.ndarray:
            for depth, layer in enumerate(self.layers):
                if layer.op is Op.CAUSAL:
                    steps = np.concatenate([pasts[depth], x])
                    pasts[depth] = steps[len(x) :].copy()
                    dense = Layer(Op.DENSE, 0, layer.weight, layer.bias)
                    x = x + np.maximum(in_blocks(dense, layer.taps(steps), first_step), 0)
                else:
                    x = in_blocks(layer, x, first_step) if layer.op is Op.DENSE else layer(x)
            return log_softmax(x)

        return score


def _batches(
    joiner: Joiner, windows: Windows, grammar: Grammar
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """`[sequences, steps, features]`. Sentences run into one another, as they do in a stream."""
    while True:
        features, states, count = [], [], 0
        while count < _BATCH_STEPS:
            rows, label, progress = joiner.sentence()
            at = np.arange(0, len(rows), windows.stride)
            middle = np.minimum(at + windows.stride // 2, len(rows) - 1)
            features.append(windows.features(running_sums(rows), at, 0, len(rows)))
            states.append(grammar.states_of(label[middle], progress[middle]))
            count += len(at)
        inputs, targets = (np.concatenate(part)[:_BATCH_STEPS] for part in (features, states))
        yield (
            inputs.reshape(-1, _SEQUENCE_STEPS, inputs.shape[1]),
            targets.reshape(-1, _SEQUENCE_STEPS),
        )
