"""Runs compilers, and keeps what they made."""

import hashlib
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

from glovebench.core.errors import GlovebenchError
from glovebench.core.store.files import cache_folder, content_digest

INSTALL = (
    "sudo apt-get install g++ arduino-builder arduino-core-avr avrdude libsimavr-dev libelf-dev"
)
EMULATOR = Path(__file__).parents[1] / "emulator"
_UNUSED_S = 14 * 86_400


class ToolchainError(GlovebenchError):
    """A compiler or library is missing, or a build failed."""


def not_installed(what: str) -> ToolchainError:
    return ToolchainError(f"{what} is not installed. On Debian or Ubuntu: {INSTALL}")


def attempt(*command: object, env: Mapping[str, str] | None = None) -> tuple[int, str]:
    """The exit status, and all that it printed, in English."""
    if not shutil.which(str(command[0])):
        raise not_installed(str(command[0]))
    done = subprocess.run(
        list(map(str, command)),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env={**os.environ, "LC_ALL": "C", **(env or {})},
        check=False,
    )
    return done.returncode, done.stdout.decode(errors="replace")


def run(*command: object) -> str:
    status, said = attempt(*command)
    if status and "simavr/" in said:
        raise not_installed("libsimavr")
    if status:
        raise ToolchainError(f"build failed: {first_error(said)}")
    return said


def first_error(said: str) -> str:
    lines = [each.strip() for each in said.splitlines() if each.strip()] or ["no reason given"]
    marks = "error:", "undefined reference", "multiple definition", "Error"
    return next((line for line in lines if any(mark in line for mark in marks)), lines[-1])


def place_for(name: str, key: object) -> Path:
    """In the cache. Whatever has not been asked for in two weeks is dropped."""
    folder = cache_folder().absolute() / "builds"
    place = folder / f"{hashlib.sha256(repr(key).encode()).hexdigest()[:16]}-{name}"
    try:
        os.utime(place)
    except OSError:
        folder.mkdir(parents=True, exist_ok=True)
        for each in folder.iterdir():
            with suppress(OSError):  # another process may be doing the same
                if each.stat().st_mtime < time.time() - _UNUSED_S:
                    shutil.rmtree(each) if each.is_dir() else each.unlink()
    return place


def built(name: str, key: object, make: Callable[[Path], object]) -> Path:
    """A file or a folder, made once for each `key`."""
    if not (place := place_for(name, key)).exists():
        with tempfile.TemporaryDirectory(dir=place.parent) as scratch:
            make(made := Path(scratch) / name)
            with suppress(OSError):  # another process has made that folder meanwhile
                made.replace(place)
    return place


def content_of(*folders: Path) -> str:
    files = (path for each in folders for path in sorted(each.rglob("*")))
    return content_digest(each for each in files if each.is_file() and each.suffix != ".pyc")


@cache
def _shim_key() -> tuple[str, ...]:
    """Preprocessing brings in simavr's headers, whose structures differ between versions."""
    return run("cc", "--version"), run("cc", "-E", "-P", EMULATOR / "avr" / "shim.c")


def build_shim() -> Path:
    source = EMULATOR / "avr" / "shim.c"
    return built(
        "shim", _shim_key(), lambda out: run("cc", "-O2", source, "-o", out, "-lsimavr", "-lm")
    )
