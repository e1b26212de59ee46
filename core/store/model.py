"""A glove model as one safetensors file."""

import json
from dataclasses import asdict

import numpy as np

from glovebench.core.data import Channel, Frames, Layout
from glovebench.core.recognise.methods import method_named
from glovebench.core.recognise.model import Model
from glovebench.core.store.files import PathLike
from glovebench.core.store.tensors import WORDS, reading_tensors, tensors_digest, write_tensors
from glovebench.core.stream.calibration import Calibration


def _metadata(model: Model) -> dict[str, str]:
    return {
        "method": model.method,
        "rate_hz": repr(model.rate_hz),
        "rate_is_assumed": json.dumps(model.rate_is_assumed),
        "labels": json.dumps(model.labels),
        "channels": json.dumps([asdict(channel) for channel in model.layout.channels]),
        "reference": json.dumps(dict(model.reference.ranges)),
        **({} if model.learned is None else {"learned": " ".join(sorted(model.learned))}),
    }


def save_model(model: Model, path: PathLike) -> None:
    write_tensors(path, WORDS, _metadata(model), model.engine.tensors())


def model_digest(model: Model) -> str:
    """Of all that its file would hold."""
    return tensors_digest(_metadata(model), model.engine.tensors())


def load_model(path: PathLike) -> Model:
    with reading_tensors(path, WORDS) as (metadata, tensors):
        ranges = json.loads(metadata["reference"])
        model = Model(
            Layout(tuple(Channel(**fields) for fields in json.loads(metadata["channels"]))),
            float(metadata["rate_hz"]),
            tuple(json.loads(metadata["labels"])),
            metadata["method"],
            Calibration({name: (low, high) for name, (low, high) in ranges.items()}),
            method_named(metadata["method"]).restore(tensors),
            json.loads(metadata["rate_is_assumed"]),
            frozenset(metadata["learned"].split()) if "learned" in metadata else None,
        )
        # Parts that do not fit together fail here, rather than in the middle of a stream.
        model.classify([Frames.at_rate(model.layout, 1, np.zeros((1, len(model.layout))))])
        return model
