"""A model as one safetensors file."""

from __future__ import annotations

import hashlib
import json
from dataclasses import asdict
from pathlib import Path

import numpy as np
import safetensors.numpy

from glovebench.core.errors import InputError
from glovebench.core.recognise.methods import method_named
from glovebench.core.recognise.model import Model, Tensors
from glovebench.core.store.files import PathLike, about, check_version, write_atomically
from glovebench.core.stream.calibration import Calibration
from glovebench.core.stream.frames import Frames
from glovebench.core.stream.layout import Channel, Layout

FORMAT_VERSION = 1
_FORMAT = "glovebench-model"
_DAMAGED = "the model is damaged: copy it or train it again"


def save_model(model: Model, path: PathLike) -> None:
    tensors = {name: np.array(each, order="C") for name, each in model.engine.tensors().items()}
    metadata = {
        "format": _FORMAT,
        "version": str(FORMAT_VERSION),
        "method": model.method,
        "rate_hz": repr(model.rate_hz),
        "labels": json.dumps(model.labels),
        "channels": json.dumps([asdict(channel) for channel in model.layout.channels]),
        "reference": json.dumps(dict(model.reference.ranges)),
    }
    metadata["sha256"] = _digest(metadata, tensors)
    write_atomically(path, safetensors.numpy.save(tensors, metadata))


def load_model(path: PathLike) -> Model:
    with about(path):
        data = Path(path).read_bytes()
        metadata = _metadata(data)
        try:
            check_version(int(metadata["version"]), FORMAT_VERSION)
            restore = method_named(metadata["method"]).restore
            tensors = safetensors.numpy.load(data)
            if metadata.pop("sha256") != _digest(metadata, tensors):
                raise InputError(_DAMAGED)
            ranges = json.loads(metadata["reference"])
            model = Model(
                Layout(tuple(Channel(**fields) for fields in json.loads(metadata["channels"]))),
                float(metadata["rate_hz"]),
                tuple(json.loads(metadata["labels"])),
                metadata["method"],
                Calibration({name: (low, high) for name, (low, high) in ranges.items()}),
                restore(tensors),
            )
            # Parts that do not fit together fail here, rather than in the middle of a stream.
            model.classify([Frames.at_rate(model.layout, 1, np.zeros((1, len(model.layout))))])
        except (safetensors.SafetensorError, LookupError, TypeError, ValueError) as error:
            raise InputError(_DAMAGED) from error
        return model


def _metadata(data: bytes) -> dict[str, str]:
    """The library reads metadata only from a path, and not at all from a cut file."""
    try:
        metadata = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])["__metadata__"]
        if metadata["format"] == _FORMAT:
            return dict(metadata)
    except (LookupError, TypeError, ValueError, RecursionError):
        pass
    raise InputError("not a glovebench model: make one with `glovebench train`")


def _digest(metadata: dict[str, str], tensors: Tensors) -> str:
    digest = hashlib.sha256(json.dumps(metadata, sort_keys=True).encode())
    for name, tensor in sorted(tensors.items()):
        digest.update(f"{name} {tensor.dtype} {tensor.shape}".encode())
        digest.update(tensor.tobytes())
    return digest.hexdigest()
