"""The default method and `tcn`: a scorer finds moving signs, stillness finds held ones."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from glovebench.core.nets.network import log_softmax
from glovebench.core.recognise.contract import Recogniser
from glovebench.core.recognise.corpus import Corpus
from glovebench.core.recognise.default import training
from glovebench.core.recognise.default.namer import SHARPNESS, Namer, Verdict
from glovebench.core.recognise.default.parts import Moves, Parts, votes
from glovebench.core.recognise.default.recogniser import DefaultRecogniser
from glovebench.core.recognise.default.scorer import Scorer, ScoreStream
from glovebench.core.recognise.default.sentences import SentenceMaker
from glovebench.core.recognise.default.stillness import Stillness
from glovebench.core.recognise.default.storage import adapted, parts_of, tensors_of
from glovebench.core.recognise.default.summary import summarise
from glovebench.core.recognise.default.windows import Windows
from glovebench.core.recognise.explain import Finding
from glovebench.core.recognise.model import Method, Tensors
from glovebench.core.recognise.spans import Grammar

_PHASES = 3  # onset, stroke and release: their order tells a repeat from a long sign
_SHORTEST = 0.65  # of a label's quicker takes, to leave room for a quicker signer
_MAX_PHASE_STEPS = 12  # bounds the decoder's states
_SETTLE_S = 0.06  # how long a decision must stand before its word is given out
_MIN_SUPPORT, _MAX_SUPPORT = 0.05, 0.25  # limits on what a span needs to become a word
_TRIED_TAKES = 256


@dataclass(frozen=True, eq=False)
class DefaultEngine:
    """One that `guesses` speaks unknown signs too. `tell` hears of all that a stream holds."""

    parts: Parts
    guesses: bool = False
    tell: Callable[[Finding], None] | None = None

    @classmethod
    def fit(cls, corpus: Corpus, rng: np.random.Generator, temporal: bool = False) -> DefaultEngine:
        maker = SentenceMaker(corpus, rng)
        moves = None if corpus.are_poses else _fit_moves(corpus, maker, rng, temporal)
        cells = training.numbered((each.signer, each.label) for each in corpus.examples)
        signs = [maker.scaled(each.sign) for each in corpus.examples]
        stillness = Stillness.fit(signs, cells, corpus.rate_hz)
        holds = training.fit_holds(corpus, maker, stillness, rng)
        # As from a file, whose arrays lie otherwise in memory and so round otherwise.
        return cls.restore(tensors_of(Parts(maker.centre, maker.gain, moves, stillness, holds)))

    @classmethod
    def restore(cls, tensors: Tensors) -> DefaultEngine:
        return cls(parts_of(tensors))

    def tensors(self) -> Tensors:
        return tensors_of(self.parts)

    def verdicts(self, takes: Sequence[np.ndarray], calibrated: bool) -> list[Verdict]:
        parts = self.parts
        rows = list(map(parts.scaled, takes))
        if parts.moves and parts.moves.scorer.network.has_memory:
            advice = np.array([self._advice(parts.moves, take) for take in rows])
            return parts.namer.verdicts(parts.features(rows), calibrated, advice)
        return parts.namer.verdicts(parts.features(rows), calibrated)

    def _advice(self, moves: Moves, take: np.ndarray) -> np.ndarray:
        scores = ScoreStream(moves.scorer, take.shape[1]).feed(self.parts.fitted(take), final=True)
        own = votes(scores, moves.grammar.labels)
        weights = own.sum(axis=1)  # steps at rest have no say
        return weights @ np.log(own / weights[:, None] + 1e-4) / weights.sum()

    def probabilities(self, takes: Sequence[np.ndarray], calibrated: bool) -> np.ndarray:
        """The likeliest label has its measured chance, and the others share the rest."""
        verdicts = self.verdicts(takes, calibrated)
        odds, rows = np.array([each.odds for each in verdicts], float), range(len(verdicts))
        labels, best = [v.label for v in verdicts], np.array([v.confidence for v in verdicts])
        odds[rows, labels] = -1e9
        shares = np.minimum(np.exp(log_softmax(odds)) * (1 - best[:, None]), 0.999 * best[:, None])
        shares[rows, labels] = best
        return shares

    def recogniser(self, labels: Sequence[str], rate_hz: float, calibrated: bool) -> Recogniser:
        return DefaultRecogniser(self.parts, labels, rate_hz, calibrated, self.guesses, self.tell)

    @property
    def mark(self) -> str:
        known = self.parts.namer.experience
        return hashlib.sha256(known.wearers.projection.tobytes()).hexdigest()[:16] if known else ""

    def variant(
        self, adaptation: Tensors | None, guesses: bool, tell: Callable[[Finding], None] | None
    ) -> DefaultEngine:
        parts = adapted(self.parts, adaptation) if adaptation else self.parts
        return DefaultEngine(parts, guesses, tell)


def _fit_moves(
    corpus: Corpus, maker: SentenceMaker, rng: np.random.Generator, temporal: bool
) -> Moves:
    namer = training.fit_takes(corpus, maker, rng)
    windows = Windows.for_signs(corpus.sign_rows(50), corpus.sign_rows(90), corpus.rate_hz)
    grammar = _grammar(corpus, windows.stride)
    scorer = Scorer.fit(corpus, maker, windows, grammar, rng, temporal)
    longest = 8 + int(2 * corpus.sign_rows(100) / windows.stride)
    return Moves(namer, scorer, grammar, longest, _min_support(corpus, maker, namer))


def _grammar(corpus: Corpus, stride: int) -> Grammar:
    """No word may be much shorter than its label's short takes."""
    lengths: list[list[int]] = [[] for _ in corpus.labels]
    for each in corpus.examples:
        lengths[each.label].append(len(each.sign))
    shortest = np.array([_SHORTEST * np.percentile(each, 20) / stride for each in lengths])
    phases = int(np.clip(np.median(shortest), 1, _PHASES))
    steps = (shortest / phases).astype(int).clip(1, _MAX_PHASE_STEPS)
    # A scorer that has seen no real rest is quicker to mistake it for a word.
    penalty, bonus = (6.0, 1.2) if corpus.idle else (13.0, 0.6)
    penalty = min(penalty, 2 * max(1.0, float(np.median(shortest))))  # brief signs earn less
    settle = int(np.clip(_SETTLE_S * corpus.rate_hz / stride, 1, 3))
    return Grammar(phases, tuple(steps.tolist()), penalty, bonus, settle)


def _min_support(corpus: Corpus, maker: SentenceMaker, namer: Namer) -> float:
    """The least product of the classifier's and the scorer's belief that makes a word.

    With no real rest to learn from, only unfamiliarity shows that something is no sign. The bar
    then rises as far as heavily varied takes still clear it.
    """
    if corpus.idle:
        return _MIN_SUPPORT
    some = corpus.examples[:: 1 + len(corpus.examples) // _TRIED_TAKES]
    takes = [
        maker.as_another_wearer(
            maker.as_another_wearer(maker.as_another_wearer(maker.scaled(each.sign)))
        )
        for each in some
    ]
    verdicts = namer.verdicts(summarise(takes), False)
    scores = [own.odds[each.label] / SHARPNESS for own, each in zip(verdicts, some, strict=True)]
    return float(np.clip(0.5 * np.percentile(scores, 5).clip(0) ** 2, _MIN_SUPPORT, _MAX_SUPPORT))


METHODS = {
    "default": Method(DefaultEngine.fit, DefaultEngine.restore),
    "tcn": Method(partial(DefaultEngine.fit, temporal=True), DefaultEngine.restore, True),
}
