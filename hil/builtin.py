"""The built-in models: trained on simulated signers at first use, and then kept in a cache."""

import contextlib
import time
from collections.abc import Callable, Sequence
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import TypeVar

from glovebench.core.errors import InputError
from glovebench.core.letters.model import train_landmarks
from glovebench.core.letters.training import LetterModel
from glovebench.core.recognise.methods import train
from glovebench.core.recognise.model import Model
from glovebench.core.store.files import PathLike, cache_folder, content_digest
from glovebench.core.store.letters import load_letters, save_letters
from glovebench.core.store.model import load_model, save_model

STARTER_SIGNERS = 16
_FOLDERS = ("core", "fixtures", "sim", "hil", "app/studies")
_STALE_S = 7 * 86_400  # younger models may belong to another installation

Kind = TypeVar("Kind")


@cache
def code_digest() -> str:
    """Changes with any code or data of ours that bears on what is simulated, trained or scored."""
    top = Path(__file__).parents[1]
    files = (path for folder in _FOLDERS for path in sorted((top / folder).rglob("*")))
    return content_digest(path for path in files if path.suffix in (".py", ".toml"))


@cache
def library_versions() -> str:
    """Those whose arithmetic and random numbers a result depends on."""
    return "-".join(map(version, ("numpy", "scipy", "simpy")))


def _opened(
    path: PathLike | None,
    name: str,
    make: Callable[[], Kind],
    load: Callable[[PathLike], Kind],
    save: Callable[[Kind, PathLike], None],
) -> Kind:
    """The model in a file, or the built-in one for `None` or `builtin`."""
    if path is not None and (path != "builtin" or Path(path).exists()):
        return load(path)
    cached = cache_folder() / f"{name}-{code_digest()}-{library_versions()}.safetensors"
    with contextlib.suppress(InputError):
        return load(cached)
    from filelock import FileLock

    with contextlib.ExitStack() as stack:
        with contextlib.suppress(OSError):  # a read-only home only costs time
            cached.parent.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(cached.parent / f"{name}.lock"))
        with contextlib.suppress(InputError):
            return load(cached)  # another process has made it meanwhile
        model = make()
        with contextlib.suppress(InputError, OSError):
            save(model, cached)
            for each in set(cached.parent.glob(f"{name}-*.safetensors")) - {cached}:
                if each.stat().st_mtime < time.time() - _STALE_S:
                    each.unlink()
    return model


def train_on_simulated(words: Sequence[str] | None = None, seed: int = 0) -> Model:
    """A model of `words`, by default the first of the built-in vocabulary."""
    from glovebench.sim.glove import STARTER_WORDS, VirtualGlove
    from glovebench.sim.study import simulate_dataset

    words = words or VirtualGlove().words[:STARTER_WORDS]
    dataset = simulate_dataset(signers=STARTER_SIGNERS, words=words, repetitions=3, seed=seed)
    return train(dataset, seed=seed)


def open_model(path: PathLike | None = None) -> Model:
    if path == "device" and not Path(path).exists():
        raise InputError("the model device is for run, bench and sweep; in a test, use printed()")
    return _opened(path, "words", train_on_simulated, load_model, save_model)


def open_spelling_model(path: PathLike | None = None) -> Model:
    """A glove model whose labels are letters."""

    def make() -> Model:
        from glovebench.sim.letters import spelling_dataset

        return train(spelling_dataset())

    return _opened(path, "glove-letters", make, load_model, save_model)


def open_letter_model(path: PathLike | None = None) -> LetterModel:
    """A model of pictures."""

    def make() -> LetterModel:
        from glovebench.sim.letters import simulated_letters

        return train_landmarks([], simulated_letters())

    return _opened(path, "letters", make, load_letters, save_letters)
