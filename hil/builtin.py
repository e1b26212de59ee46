"""The built-in model: trained on simulated signers at first use, and then kept in a cache."""

from __future__ import annotations

import contextlib
import hashlib
import os
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

from glovebench import core, fixtures, sim
from glovebench.core.errors import InputError
from glovebench.core.recognise.model import Model
from glovebench.core.store.files import cache_folder
from glovebench.core.store.model import load_model, save_model

STARTER_WORDS = 24
STARTER_SIGNERS = 16


@cache
def code_digest() -> str:
    """Changes with anything that could change what is simulated or trained."""
    digest = hashlib.sha256()
    for package in core, fixtures, sim:
        for path in sorted(Path(package.__path__[0]).rglob("*")):
            if path.suffix in (".py", ".toml"):
                digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


def cached_model(name: str, make: Callable[[], Model]) -> Model:
    path = cache_folder() / f"{name}-{code_digest()}.safetensors"
    with contextlib.suppress(InputError):
        return load_model(path)
    model = make()
    with contextlib.suppress(InputError):  # a read-only home only costs time
        save_model(model, path)
    return model


def train_on_simulated(words: Sequence[str] | None = None, seed: int = 0) -> Model:
    """A model of `words`, by default the first of the built-in vocabulary."""
    from glovebench.core.recognise.methods import train
    from glovebench.sim.glove import VirtualGlove
    from glovebench.sim.study import simulate_dataset

    words = words or VirtualGlove().words[:STARTER_WORDS]
    dataset = simulate_dataset(signers=STARTER_SIGNERS, words=words, repetitions=3, seed=seed)
    return train(dataset, seed=seed)


def builtin_model() -> Model:
    return cached_model("words", train_on_simulated)


def open_model(path: str | os.PathLike[str] | None) -> Model:
    """The model in a file, or the built-in one for `None` or `builtin`."""
    if path is None or (path == "builtin" and not Path(path).exists()):
        return builtin_model()
    return load_model(path)
