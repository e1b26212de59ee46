"""A letter model as one safetensors file."""

from __future__ import annotations

import json

from glovebench.core.errors import unknown
from glovebench.core.letters.model import LandmarkModel
from glovebench.core.spell.paper_cnn import PaperCnn
from glovebench.core.store.files import PathLike
from glovebench.core.store.tensors import LETTERS, reading_tensors, write_tensors

LetterModel = LandmarkModel | PaperCnn
METHODS: dict[str, type[LandmarkModel] | type[PaperCnn]] = {
    "default": LandmarkModel,
    "cnn": PaperCnn,
}


def letter_method(name: str) -> type[LandmarkModel] | type[PaperCnn]:
    if name not in METHODS:
        raise unknown("method", name, METHODS)
    return METHODS[name]


def save_letters(model: LetterModel, path: PathLike) -> None:
    method = next(name for name, kind in METHODS.items() if isinstance(model, kind))
    metadata = {"method": method, "labels": json.dumps(model.labels)}
    write_tensors(path, LETTERS, metadata, model.tensors())


def load_letters(path: PathLike) -> LetterModel:
    with reading_tensors(path, LETTERS) as (metadata, tensors):
        labels = tuple(json.loads(metadata["labels"]))
        return letter_method(metadata["method"]).restore(labels, tensors)
