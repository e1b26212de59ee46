"""A sweep's results, a trial a line. It lets a killed sweep resume, and serves as a baseline."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path

from glovebench.app.studies.sweep.trial import Trial
from glovebench.core.errors import InputError
from glovebench.core.store.files import about, check_version, write_atomically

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
                    f"{path} holds another sweep: choose another name, or pass --force"
                )
        head = json.dumps({"format": _FORMAT, "version": FORMAT_VERSION, "job": fingerprint})
        write_atomically(path, f"{head}\n{_lines(self.trials)}".encode())

    def add(self, trials: Sequence[Trial]) -> None:
        self.trials += trials
        with about(self.path), self.path.open("a", encoding="utf-8") as file:
            file.write(_lines(trials))


def _lines(trials: Sequence[Trial]) -> str:
    rows = (
        {"seed": t.seed, "errors": t.errors, "words": t.words, "point": dict(t.point)}
        for t in trials
    )
    return "".join(json.dumps(row) + "\n" for row in rows)
