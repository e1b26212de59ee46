"""Hands the firmware to the user: built for flashing, or as a sketch to edit."""

from collections.abc import Sequence
from pathlib import Path

from glovebench.core.data import Hand
from glovebench.core.errors import InputError
from glovebench.core.store.files import write_atomically
from glovebench.firmware.build.avr import build_for_avr
from glovebench.firmware.build.image import PRO_MINI_ROOM_BYTES, RAM_BYTES, load_image
from glovebench.firmware.build.sketch import REFERENCE, Sketch


def sketch_copies(folder: Path) -> dict[Path, Path]:
    """Each file of a copy of the reference sketch, with its original."""
    # The Arduino IDE wants a sketch to bear its folder's name.
    ino = f"{folder.resolve().name}.ino"
    return {
        folder / (ino if each.suffix == ".ino" else each.name): each for each in REFERENCE.iterdir()
    }


def export(
    output: Path, sketch: Path | None, libraries: Sequence[Path], clock_hz: int, hand: Hand
) -> str:
    """Write what the suffix of `output` asks for, and say what that was."""
    suffix = output.suffix.lower()
    if libraries and not sketch:
        raise InputError("--libraries goes with --sketch")
    if not suffix and not sketch:
        for copy, original in sketch_copies(output).items():
            write_atomically(copy, original.read_bytes())
        return f"Copied the sketch to {output}"
    if suffix not in (".hex", ".elf"):
        raise InputError(f"{output}: name a .hex or an .elf file")
    elf = build_for_avr(Sketch.at(sketch, libraries) if sketch else None, clock_hz, hand)
    image = load_image(elf)
    write_atomically(output, elf.read_bytes() if suffix == ".elf" else image.as_hex())
    return (
        f"{output}, for a board at {clock_hz // 1_000_000} MHz: {len(image.flash)} of "
        f"{PRO_MINI_ROOM_BYTES} bytes of flash, {image.ram_bytes} of {RAM_BYTES} of RAM"
    )
