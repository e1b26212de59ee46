"""Writes a build to an ATmega328P through its serial bootloader, with avrdude."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from glovebench.core.errors import InputError, LinkError
from glovebench.core.store.files import PathLike
from glovebench.firmware.build.image import PRO_MINI_ROOM_BYTES, UNO_ROOM_BYTES, load_image
from glovebench.firmware.build.toolchain import not_installed

# An Uno or a newer Nano, then a Pro Mini or an older Nano.
_ROOM_AT_BAUD = {115_200: UNO_ROOM_BYTES, 57_600: PRO_MINI_ROOM_BYTES}
_GIVE_UP = re.compile(r"attempt 2 of")  # avrdude itself would try for a minute


def flash(path: PathLike, port: str, baud: int | None = None) -> str:
    """What was done. `baud` is the bootloader's, and without it both usual ones are tried."""
    image = load_image(path)
    if "://" in port:
        raise InputError(f"{port} is no serial port, so it cannot be flashed")
    if not shutil.which("avrdude"):
        raise not_installed("avrdude")
    said = ""
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "image.hex").write_bytes(image.as_hex())
        for each in [baud] if baud else _ROOM_AT_BAUD:
            if len(image.flash) > (room := _ROOM_AT_BAUD.get(each, UNO_ROOM_BYTES)):
                raise InputError(
                    f"{path}: its {len(image.flash)} bytes are more than the {room} that "
                    f"a bootloader at {each} baud leaves free"
                )
            is_done, said = _avrdude(folder, port, each)
            if is_done:
                return f"Wrote and verified {len(image.flash)} bytes on {port}, at {each} baud."
            if "not in sync" not in said:
                break
    if "not in sync" in said:
        raise LinkError(
            f"{port}: no bootloader answers: unplug a radio from pins 0 and 1, and if the "
            "adapter has no DTR wire, press reset as flashing starts"
        )
    errors = [line for line in said.splitlines() if re.search("error|can't|cannot", line, re.I)]
    causes = [line for line in errors if "TIOCM" not in line] or ["no reason given"]
    raise LinkError(f"{port}: flashing failed: {causes[0].strip()}")


def _avrdude(folder: str, port: str, baud: int) -> tuple[bool, str]:
    where = str(Path(port).absolute()) if Path(port).exists() else port
    command = ["avrdude", "-q", "-p", "m328p", "-c", "arduino", f"-P{where}", f"-b{baud}", "-D"]
    with subprocess.Popen(
        [*command, "-Uflash:w:image.hex:i"],
        cwd=folder,
        env={**os.environ, "LC_ALL": "C"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
    ) as process:
        said = ""
        for line in process.stdout or ():
            said += line
            if _GIVE_UP.search(line):
                process.kill()
    return process.returncode == 0, said
