"""Calibration files: one wearer's range on each channel, or a model's adaptation, as TOML."""

from typing import Literal

import numpy as np
import tomli_w

from glovebench.core.errors import InputError
from glovebench.core.store.files import PathLike, about, read_toml, write_atomically
from glovebench.core.store.schema import Strict, validated
from glovebench.core.stream.calibration import Adaptation, Calibration


class _AdaptationTable(Strict):
    """An array is a line of numbers for each of its rows."""

    model: str
    takes: dict[str, int]
    arrays: dict[str, list[str]]


class _CalibrationFile(Strict):
    version: Literal[1] = 1
    ranges: dict[str, tuple[float, float]]
    adaptation: _AdaptationTable | None = None


def load_calibration(path: PathLike) -> Calibration:
    with about(path):
        file = validated(_CalibrationFile, read_toml(path))
        if not (table := file.adaptation):
            return Calibration(file.ranges)
        try:
            arrays = {
                k: np.array([r.split() for r in v], np.float32) for k, v in table.arrays.items()
            }
        except ValueError as error:
            raise InputError("its adaptation is damaged: calibrate again") from error
        return Calibration(file.ranges, Adaptation(table.model, table.takes, arrays))


def save_calibration(calibration: Calibration, path: PathLike) -> None:
    table = None
    if own := calibration.adaptation:
        arrays = {
            name: [" ".join(map(str, row)) for row in each] for name, each in own.arrays.items()
        }
        table = _AdaptationTable(model=own.model, takes=dict(own.takes), arrays=arrays)
    file = _CalibrationFile(ranges=dict(calibration.ranges), adaptation=table)
    write_atomically(path, tomli_w.dumps(file.model_dump(exclude_none=True)).encode())
