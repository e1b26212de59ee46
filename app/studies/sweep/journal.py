"""A sweep's results, a trial a line. It lets a killed sweep resume, and serves as a baseline."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path

from glovebench.app.studies.sweep.trial import Trial
from glovebench.core.errors import InputError
from glovebench.core.store.claim import ClaimedError, claimed
from glovebench.core.store.files import about, cache_folder, check_version, write_atomically

FORMAT_VERSION = 1
_FORMAT = "glovebench-sweep"


def read_journal(path: Path) -> tuple[str, list[Trial]]:
    """The job's fingerprint, and the trials. A last line that a kill cut short is left out."""
    with about(path):
        *lines, last = path.read_text(encoding="utf-8-sig").split("\n")
        try:
            head, *rows = map(json.loads, filter(str.strip, lines + [last] * last.endswith("}}")))
            if head["format"] != _FORMAT:
                raise ValueError
            check_version(head["version"], FORMAT_VERSION)
            return head["job"], [
                Trial(
                    tuple(row["point"].items()),
                    int(row["seed"]),
                    int(row["errors"]),
                    int(row["words"]),
                    tuple(map(str, row.get("takes", ()))),
                )
                for row in rows
            ]
        except (ValueError, LookupError, TypeError, AttributeError):
            raise InputError("is not the results of a sweep") from None


class Journal:
    def __init__(self, path: Path, fingerprint: str, force: bool = False) -> None:
        self.path = path
        self.trials: list[Trial] = []
        if path.exists() and not force:
            found, self.trials = read_journal(path)
            if found != fingerprint:
                raise InputError(
                    f"{path} holds another sweep, or one of files that have changed since: "
                    "choose another name, or pass --force"
                )
        head = json.dumps({"format": _FORMAT, "version": FORMAT_VERSION, "job": fingerprint})
        write_atomically(path, f"{head}\n{_lines(self.trials)}".encode())

    def add(self, trials: Sequence[Trial]) -> None:
        self.trials += trials
        with about(self.path), self.path.open("a", encoding="utf-8") as file:
            file.write(_lines(trials))


@contextmanager
def open_journal(
    path: Path | None, fingerprint: str, asked: object, force: bool = False
) -> Iterator[Journal]:
    """Without a `path` it lies in the cache, under all that was `asked`, until the end."""
    if path:
        yield Journal(path, fingerprint, force)
        return
    name = hashlib.sha256(repr((fingerprint, asked)).encode()).hexdigest()[:24]
    with ExitStack() as stack:
        for twin in count():  # the very same sweep may be running already
            with suppress(ClaimedError):
                stack.enter_context(claimed(path := cache_folder() / f"sweep-{name}-{twin}.jsonl"))
                break
        assert path
        yield Journal(path, fingerprint, force)
        path.unlink()


def _lines(trials: Sequence[Trial]) -> str:
    rows = (
        {"seed": t.seed, "errors": t.errors, "words": t.words}
        | ({"takes": t.takes} if t.takes else {})
        | {"point": dict(t.point)}
        for t in trials
    )
    return "".join(json.dumps(row) + "\n" for row in rows)
