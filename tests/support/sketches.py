"""Firmware with a mistake patched in."""

import shutil

from glovebench.firmware.build.avr import build_for_avr
from glovebench.firmware.build.sketch import REFERENCE, Sketch


def patched(folder, *changes, original=REFERENCE, **build):
    """The ELF file of a sketch in which each (old, new) was replaced in exactly one place."""
    sketch = shutil.copytree(original, folder / "sketch")
    for old, new in changes:
        (path,) = (each for each in sketch.iterdir() if old in each.read_text())
        assert path.read_text().count(old) == 1
        path.write_text(path.read_text().replace(old, new))
    return build_for_avr(Sketch.at(sketch), **build)
