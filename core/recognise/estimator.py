"""A user's own classifier as a method. The default method finds the signs that it names."""

from __future__ import annotations

import copy
from collections.abc import Callable, Sequence
from dataclasses import replace
from types import SimpleNamespace
from typing import Any, Protocol

import numpy as np

from glovebench.core.data import Frames
from glovebench.core.errors import InputError
from glovebench.core.recognise.contract import Prediction, Recogniser
from glovebench.core.recognise.corpus import Corpus
from glovebench.core.recognise.default.engine import DefaultEngine
from glovebench.core.recognise.default.summary import summarise
from glovebench.core.recognise.model import Tensors
from glovebench.core.recognise.paper.features import cubic_rows
from glovebench.core.recognise.segmented import SegmentedRecogniser


class Estimator(Protocol):
    def fit(self, X: Any, y: np.ndarray, /) -> object: ...

    def predict(self, X: Any, /) -> Any: ...


def fitter(estimator: Estimator) -> Callable[[Corpus, np.random.Generator], EstimatorEngine]:
    if isinstance(estimator, type) or not all(hasattr(estimator, m) for m in ("fit", "predict")):
        raise InputError(
            f"{estimator!r} is neither a method's name nor an object with fit and predict"
        )
    return lambda corpus, rng: EstimatorEngine(estimator, corpus, rng)


class EstimatorEngine:
    """Offers the takes in each form in turn, and keeps to the first that the estimator accepts."""

    def __init__(self, estimator: Estimator, corpus: Corpus, rng: np.random.Generator) -> None:
        self._estimator, self._corpus = estimator, corpus
        self._segmenter = replace(DefaultEngine.fit(corpus, rng), guesses=True)
        # aeon and sktime would read a take's rows as channels, and never complain.
        wants_panel = "capability:multivariate" in getattr(estimator, "get_tags", dict)()
        self._forms = ["panels"] if wants_panel else ["series", "flat features"]
        self._fitted: dict[bool, Estimator] = {}
        self._is_settled = False

    def __str__(self) -> str:
        return f"{type(self._estimator).__name__} on {self._forms[0]}"

    def _inputs(self, takes: Sequence[np.ndarray]) -> list[np.ndarray] | np.ndarray:
        if self._forms[0] == "series":
            return list(takes)
        if self._forms[0] == "panels":
            return np.array([cubic_rows(take).T for take in takes], np.float64)
        return summarise(list(map(self._segmenter.parts.scaled, takes)))

    def _predict(self, takes: Sequence[np.ndarray], calibrated: bool) -> list[int]:
        corpus = self._corpus
        if calibrated not in self._fitted:
            examples = (
                list(map(corpus.calibrated, corpus.examples)) if calibrated else corpus.examples
            )
            fresh = copy.deepcopy(self._estimator)
            labels = np.array([corpus.labels[each.label] for each in examples])
            fresh.fit(self._inputs([each.take for each in examples]), labels)
            self._fitted[calibrated] = fresh
        answers = np.asarray(self._fitted[calibrated].predict(self._inputs(takes))).astype(str)
        if answers.shape != (len(takes),) or not set(answers) <= set(corpus.labels):
            raise InputError(
                f"{self} must predict one of the labels for each take, not {answers[:3]}"
            )
        return list(map(corpus.labels.index, answers))

    def probabilities(self, takes: Sequence[np.ndarray], calibrated: bool) -> np.ndarray:
        try:
            numbers = self._predict(takes, calibrated)
        except (ValueError, TypeError, AttributeError, IndexError, InputError):
            if self._is_settled or len(self._forms) == 1:
                raise
            self._forms, self._fitted = self._forms[1:], {}
            numbers = self._predict(takes, calibrated)  # if it fails too, both errors show
        self._is_settled = True
        return np.eye(len(self._corpus.labels))[numbers]

    def recogniser(self, labels: Sequence[str], rate_hz: float, calibrated: bool) -> Recogniser:
        def classify(takes: Sequence[Frames]) -> list[Prediction]:
            odds = self.probabilities([each.values for each in takes], calibrated)
            return [Prediction(labels[row.argmax()], 1.0) for row in odds]

        segmenter = self._segmenter.recogniser(labels, rate_hz, calibrated)
        return SegmentedRecogniser(segmenter, SimpleNamespace(classify=classify))

    def tensors(self) -> Tensors:
        raise InputError("a model file holds no code, so it cannot hold your own estimator")
