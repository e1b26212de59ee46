"""The per-step scorer: a network on pooled windows."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np

from glovebench.core.nets.network import Network
from glovebench.core.nets.numpy_trainer import fit_network
from glovebench.core.recognise.corpus import Corpus
from glovebench.core.recognise.default.sentences import SentenceMaker
from glovebench.core.recognise.default.tcn import fit_temporal
from glovebench.core.recognise.default.windows import Windows, running_sums
from glovebench.core.recognise.spans import Grammar

_HIDDEN = (256, 192)  # as large as trains in seconds on one core
_UPDATES = 650  # and more for each label; it sets the training time
_BATCH_STEPS = 256
_MAX_POOL_VALUES = 7_000_000  # bounds memory at high rates and with many channels
_POOL_STEPS = 12_000  # made at a time, so that memory does not grow with training


@dataclass(frozen=True, eq=False)
class Scorer:
    windows: Windows
    network: Network
    states: int

    @classmethod
    def fit(
        cls,
        corpus: Corpus,
        maker: SentenceMaker,
        windows: Windows,
        grammar: Grammar,
        rng: np.random.Generator,
        temporal: bool,
    ) -> Scorer:
        updates = min(_UPDATES + 15 * len(corpus.labels), 100 + 8 * len(corpus.examples), 3000)
        if temporal:
            network = fit_temporal(maker, windows, grammar, updates, rng)
            return cls(windows, network, grammar.states)
        batches = _batches(maker, windows, grammar, rng)
        first = next(batches)
        sizes = (first[0].shape[1], *_HIDDEN, grammar.states)
        return cls(
            windows, fit_network(sizes, chain([first], batches), updates, rng), grammar.states
        )


class ScoreStream:
    """Scores the rows of one unbroken stream, each step as soon as its look-ahead is there."""

    def __init__(self, scorer: Scorer, channels: int) -> None:
        self._windows, self._states = scorer.windows, scorer.states
        self._score = scorer.network.stream()
        self._sums = running_sums(np.empty((0, channels)))
        self._dropped = 0  # rows before `_sums[0]`
        self._steps = 0

    def feed(self, rows: np.ndarray, final: bool = False) -> np.ndarray:
        """Log probabilities `[steps, states]`. With `final`, no look-ahead is waited for."""
        stride, edges = self._windows.stride, self._windows.edges
        sums = self._sums = np.concatenate([self._sums[:-1], running_sums(rows, self._sums[-1])])
        count = len(sums) - 1
        last = count - (1 if final else edges[-1])
        at = np.arange(self._steps * stride - self._dropped, last + 1, stride)
        if not len(at):
            return np.empty((0, self._states), np.float32)
        features = self._windows.features(sums, at, 0, count)
        scores = self._score(features, self._steps)
        self._steps += len(at)
        spent = max(0, int(at[-1] + edges[0]))
        self._sums, self._dropped = sums[spent:], self._dropped + spent
        return scores


def _batches(
    maker: SentenceMaker, windows: Windows, grammar: Grammar, rng: np.random.Generator
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    while True:
        sentences, count = [], 0
        while count < min(_POOL_STEPS * windows.stride, _MAX_POOL_VALUES / len(maker.gain)):
            sentences.append(maker.sentence())
            count += len(sentences[-1].rows)
        rows, label, progress = (np.concatenate(part) for part in zip(*sentences, strict=True))
        sums, states = running_sums(rows), grammar.states_of(label, progress)
        lengths = np.array([len(each.rows) for each in sentences])
        stop = np.repeat(lengths.cumsum(), lengths)
        first = stop - np.repeat(lengths, lengths)
        middle = np.minimum(np.arange(count) + windows.stride // 2, stop - 1)
        batches = 1 + 2 * min(_POOL_STEPS, count) // _BATCH_STEPS
        for at in rng.integers(count, size=(batches, _BATCH_STEPS)):
            yield windows.features(sums, at, first[at], stop[at]), states[middle[at]]
