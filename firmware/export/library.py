"""Writes a model of the method `tiny` as an Arduino library."""

import os
import re
import unicodedata
import zlib
from dataclasses import dataclass
from pathlib import Path

from glovebench.core.errors import unknown
from glovebench.core.recognise.model import Model
from glovebench.core.store.files import PathLike, refuse_overwrite, write_atomically
from glovebench.core.stream.calibration import Calibration
from glovebench.firmware.export import examples
from glovebench.firmware.export.cost import Cost, estimate, fitting_cost, slowest_clock_hz
from glovebench.firmware.export.portable import PortableModel
from glovebench.firmware.export.sources import FILES, c_files

CHIPS = ("atmega328p", "esp32")
_PROPERTIES = """\
name={name}
version=1.0.0
author=
maintainer=
sentence=Recognises {words} signs on the glove.
paragraph=Exported by glovebench.
category=Data Processing
url=
architectures=*
includes={header}
"""


@dataclass(frozen=True)
class Export:
    """`sketches` are the examples' folders. `clock_hz` is the slowest that an ATmega may have."""

    rate_hz: float
    cost: Cost
    clock_hz: int | None
    sketches: tuple[Path, ...]
    header: str
    cautions: tuple[str, ...]


def library_paths(folder: Path) -> list[Path]:
    """All that an export may write."""
    sources = (Path("src", each) for each in (_header(folder), *FILES))
    shown = (p for name in (examples.OWN, examples.REFERENCE) for p in examples.example_paths(name))
    return [folder / each for each in (Path("library.properties"), *sources, *shown)]


def export(
    model: Model,
    folder: PathLike,
    calibration: Calibration | None = None,
    chip: str = "atmega328p",
    rate_hz: float | None = None,
    force: bool = False,
) -> Export:
    """The sketch reads at most `rate_hz` rows a second. Only `force` replaces a file."""
    if (chip := chip.lower()) not in CHIPS:
        raise unknown("chip", chip, CHIPS)
    portable, folder = PortableModel.of(model, calibration), Path(folder)
    portable = portable if rate_hz is None else portable.at_most(rate_hz)
    for path in filter(Path.exists, library_paths(folder)):
        refuse_overwrite(path, force)
    is_avr, header = chip == CHIPS[0], _header(folder)
    cost = fitting_cost(portable) if is_avr else estimate(portable)
    files = {Path("src", name): text for name, text in c_files(portable).items()}
    # Each library has a header of its own name, so that the IDE cannot take another's model.
    files[Path("src", header)] = '#include "glove_words.h"\n'
    files[Path("library.properties")] = _PROPERTIES.format(
        name=_name(folder), words=len(model.labels), header=header
    )
    files |= examples.example_files(portable, header)
    for path, text in files.items():
        write_atomically(folder / path, text.encode())
    return Export(
        portable.rate_hz,
        cost,
        slowest_clock_hz(portable, cost) if is_avr else None,
        tuple(folder / each.parent for each in files if each.suffix == ".ino"),
        header,
        tuple(examples.cautions(portable, is_avr)),
    )


def _name(folder: Path) -> str:
    name = folder.resolve().name
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    return (
        re.sub(r"[^A-Za-z0-9]+", "_", plain).strip("_")[:50]
        or f"my{zlib.crc32(os.fsencode(name)):x}"
    )


def _header(folder: Path) -> str:
    return f"{_name(folder)}_signs.h"
