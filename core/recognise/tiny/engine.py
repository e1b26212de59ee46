"""The method `tiny`: a small network on the last few steps, made to stream on an ATmega328P."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from glovebench.core.nets.network import log_softmax
from glovebench.core.recognise.contract import Recogniser
from glovebench.core.recognise.corpus import Corpus
from glovebench.core.recognise.explain import Finding
from glovebench.core.recognise.model import Method, Tensors
from glovebench.core.recognise.tiny import window
from glovebench.core.recognise.tiny.recogniser import TinyRecogniser
from glovebench.core.recognise.tiny.tables import Tables
from glovebench.core.recognise.tiny.training import at_least, fit_tables

_AFTER_STEPS = 1  # for which a take's last row is held, as the net answers best at a sign's end


@dataclass(frozen=True, eq=False)
class TinyEngine:
    """One that `guesses` speaks unfamiliar signs too. `tell` hears of each that it nearly spoke."""

    tables: Tables
    guesses: bool = False
    tell: Callable[[Finding], None] | None = None
    mark = ""  # it does not adapt

    @classmethod
    def fit(cls, corpus: Corpus, rng: np.random.Generator) -> TinyEngine:
        return cls(fit_tables(corpus, rng))

    @classmethod
    def restore(cls, tensors: Tensors) -> TinyEngine:
        return cls(Tables.restore(tensors))

    def tensors(self) -> Tensors:
        return self.tables.tensors()

    def probabilities(self, takes: Sequence[np.ndarray], calibrated: bool) -> np.ndarray:
        """Each step has a say, as far as it is taken for a sign."""
        tables, pieces = self.tables, []
        for rows in takes:
            steps = len(rows) // tables.step_rows + _AFTER_STEPS
            levels = tables.levels(at_least(rows, steps * tables.step_rows))
            own = window.windows(window.padded(levels))
            pieces.append(own[:, min(tables.first_step, steps) - 1 :])
        features = window.features(np.concatenate(pieces, axis=1), tables.pairs)
        scores = tables.network.scores(features) * tables.network.nats
        firsts = np.cumsum([0, *(each.shape[1] for each in pieces[:-1])])
        votes = np.add.reduceat(np.exp(log_softmax(scores)[:, 1:]), firsts) + 1e-300
        return votes / votes.sum(axis=1, keepdims=True)

    def recogniser(self, labels: Sequence[str], rate_hz: float, calibrated: bool) -> Recogniser:
        return TinyRecogniser(self.tables, labels, rate_hz, self.guesses, self.tell)

    def variant(
        self, adaptation: Tensors | None, guesses: bool, tell: Callable[[Finding], None] | None
    ) -> TinyEngine:
        return TinyEngine(self.tables, guesses, tell)


METHODS = {"tiny": Method(TinyEngine.fit, TinyEngine.restore)}
