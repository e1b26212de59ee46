"""The fixed table of methods. A model file names one of these, and never any code."""

from collections.abc import Mapping
from importlib.util import find_spec

import numpy as np

from glovebench.core.data import Dataset
from glovebench.core.data.layout import MAX_RATE_HZ
from glovebench.core.errors import InputError, needs_extra, unknown
from glovebench.core.recognise.corpus import Corpus
from glovebench.core.recognise.default import engine as default
from glovebench.core.recognise.estimator import Estimator, fitter
from glovebench.core.recognise.model import Method, Model, take_mark
from glovebench.core.recognise.paper import engine as paper
from glovebench.core.recognise.tiny import engine as tiny

METHODS: Mapping[str, Method] = default.METHODS | tiny.METHODS | paper.METHODS


def method_named(name: str) -> Method:
    if name not in METHODS:
        raise unknown("method", name, METHODS)
    return METHODS[name]


def check_trainable(name: str) -> str:
    """`name`, if that is a method that can be trained here."""
    if method_named(name).trains_in_torch and not find_spec("torch"):
        raise needs_extra(f"training {name}", "torch")
    return name


def train(
    dataset: Dataset,
    method: str | Estimator = "default",
    seed: int = 0,
    rate_hz: float | None = None,
) -> Model:
    """A model that works at `rate_hz`, by default the dataset's. A seed fixes the result."""
    if not isinstance(dataset, Dataset):
        raise InputError("train takes a Dataset: see load_dataset and Dataset.from_arrays")
    fit = METHODS[check_trainable(method)].fit if isinstance(method, str) else fitter(method)
    rate_hz = float(dataset.rate_hz if rate_hz is None else rate_hz)
    if not 0 < rate_hz <= MAX_RATE_HZ:
        raise InputError(
            f"the rate must be above 0 and at most {MAX_RATE_HZ:g} Hz, not {rate_hz:g}"
        )
    if seed < 0:
        raise InputError(f"the seed must be 0 or more, not {seed}")
    corpus = Corpus.of(dataset, rate_hz)
    engine = fit(corpus, np.random.default_rng(seed))
    assumed = dataset.is_untimed
    name = method if isinstance(method, str) else type(method).__name__
    marks = frozenset(take_mark(each.frames) for each in dataset.takes)
    return Model(
        dataset.layout, rate_hz, corpus.labels, name, corpus.reference, engine, assumed, marks
    )
