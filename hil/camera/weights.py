"""MediaPipe's two hand models, taken once from Google's own release of it and then kept."""

import hashlib
import logging
import subprocess
import sys
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path

from glovebench.core.errors import InputError
from glovebench.core.store.files import cache_folder, write_atomically

PALM, LANDMARKS = "palm_detection_full.tflite", "hand_landmark_full.tflite"
_RELEASE = "mediapipe==0.10.14"  # its package holds the models, under Apache 2.0
_SHA256 = {
    PALM: "1b14e9422c6ad006cde6581a46c8b90dd573c07ab7f3934b5589e7cea3f89a54",
    LANDMARKS: "11c272b891e1a99ab034208e23937a8008388cf11ed2a9d776ed3d01d0ba00e3",
}
# Always the same wheel, whatever this computer is. It is only unpacked, and never installed.
_WHEEL = "--only-binary=:all:", "--python-version=3.12", "--platform=manylinux2014_x86_64"


def weights(name: str) -> bytes:
    folder = cache_folder() / "hands"
    with suppress(OSError):
        if _is_right(name, content := (folder / name).read_bytes()):
            return content
    logging.getLogger("glovebench").warning(
        f"Downloading Google's two hand models with pip, once: they are in {_RELEASE} (36 MB), "
        f"and are kept in {folder}. Nothing of yours is sent."
    )
    found = _download(folder)
    with suppress(InputError, OSError):  # a read-only home only costs time
        for each, content in found.items():
            write_atomically(folder / each, content)
    return found[name]


def _is_right(name: str, content: bytes) -> bool:
    return hashlib.sha256(content).hexdigest() == _SHA256[name]


def _download(folder: Path) -> dict[str, bytes]:
    with tempfile.TemporaryDirectory() as scratch:
        pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-input", "--retries=1"]
        done = subprocess.run(
            [*pip, "--no-deps", *_WHEEL, _RELEASE], cwd=scratch, capture_output=True, check=False
        )
        if done.returncode:
            said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise InputError(
                f"the hand models could not be downloaded ({said}): go online, or copy {folder} "
                "from a computer that has them"
            )
        with zipfile.ZipFile(next(Path(scratch).glob("*.whl"))) as wheel:
            paths = {each.rpartition("/")[2]: each for each in wheel.namelist()}
            found = {name: wheel.read(paths[name]) if name in paths else b"" for name in _SHA256}
    for name, content in found.items():
        if not _is_right(name, content):
            raise InputError(f"the downloaded {name} is not Google's own file: check pip's index")
    return found
