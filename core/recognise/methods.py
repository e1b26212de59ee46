"""The fixed table of methods. A model file names one of these, and never any code."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from glovebench.core.errors import InputError, unknown
from glovebench.core.recognise.corpus import Corpus
from glovebench.core.recognise.dataset import Dataset
from glovebench.core.recognise.default import DefaultEngine
from glovebench.core.recognise.model import Engine, Model, Tensors
from glovebench.core.stream.layout import MAX_RATE_HZ


@dataclass(frozen=True)
class Method:
    fit: Callable[[Corpus, np.random.Generator], Engine]
    restore: Callable[[Tensors], Engine]


METHODS: Mapping[str, Method] = {"default": Method(DefaultEngine.fit, DefaultEngine.restore)}


def method_named(name: str) -> Method:
    if name not in METHODS:
        raise unknown("method", name, METHODS)
    return METHODS[name]


def train(
    dataset: Dataset, method: str = "default", seed: int = 0, rate_hz: float | None = None
) -> Model:
    """A model that works at `rate_hz`, by default the dataset's. A seed fixes the result."""
    fit = method_named(method).fit
    rate_hz = float(dataset.rate_hz if rate_hz is None else rate_hz)
    if not 0 < rate_hz <= MAX_RATE_HZ:
        raise InputError(
            f"the rate must be above 0 and at most {MAX_RATE_HZ:g} Hz, not {rate_hz:g}"
        )
    if seed < 0:
        raise InputError(f"the seed must be 0 or more, not {seed}")
    corpus = Corpus.of(dataset, rate_hz)
    engine = fit(corpus, np.random.default_rng(seed))
    return Model(dataset.layout, rate_hz, corpus.labels, method, corpus.reference, engine)
