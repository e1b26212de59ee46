"""Carries prompts to a served glove's wearer on this machine, beside its link.

Nothing is sent over the link, so a real glove never meets them.
"""

import hashlib
import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from glovebench.core.store.files import cache_folder


def _box_for(address: str) -> Path:
    """The same for both ends, however each spells this machine."""
    local = re.fullmatch(r"(\w+)://(?:localhost|127\.0\.0\.1|0\.0\.0\.0|)(:\d+).*", address)
    name = (
        "".join(local.groups())
        if local
        else address
        if "://" in address
        else os.path.realpath(address)
    )
    return cache_folder() / "served" / hashlib.sha256(name.encode()).hexdigest()[:16]


class Inbox:
    """Each request is a list: what to do, and then its arguments."""

    def __init__(self, path: Path) -> None:
        self._path, self._read = path, 0

    def requests(self) -> list[list]:
        with suppress(OSError):
            if self._path.stat().st_size > self._read:
                whole = self._path.read_bytes()[self._read :].rpartition(b"\n")[0]
                self._read += len(whole) + bool(whole)
                return [json.loads(line) for line in whole.splitlines()]
        return []


@contextmanager
def inbox_at(address: str) -> Iterator[Inbox]:
    """Its lock shows clients that the server lives."""
    path = _box_for(address)
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        path.write_bytes(b"")
        try:
            yield Inbox(path)
        finally:
            path.unlink(missing_ok=True)


def is_served(address: str) -> bool:
    if not (path := _box_for(address)).exists():
        return False
    try:
        with FileLock(path.with_suffix(".lock"), timeout=0):
            return False
    except Timeout:
        return True


def ask_served(address: str, *request: object) -> None:
    if is_served(address):
        with _box_for(address).open("a", encoding="utf-8") as box:
            box.write(json.dumps(request) + "\n")
