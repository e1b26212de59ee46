"""One thing that is wrong with a dataset, and where."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import takewhile
from pathlib import PurePath

from glovebench.core.data import Recording, Take


@dataclass(frozen=True)
class Flaw:
    """`file` is the original file, or the folder of several."""

    file: str
    code: str
    message: str

    @classmethod
    def of_take(cls, take: Take, code: str, message: str) -> "Flaw":
        own = take.recording
        where = f" in rows {own.rows}" if own.source and own.rows else ""
        when = f" at {take.frames.time_s[0]:.1f} s" * (len(own.spans) > 1)
        return cls(file_of(own), code, f"the take of {take.label!r}{where}{when} {message}")

    @classmethod
    def of_several(cls, takes: Iterable[Take], code: str, message: str) -> "Flaw":
        files = sorted({file_of(each.recording) for each in takes})
        parts = zip(*(PurePath(each).parts for each in files), strict=False)
        shared = [own[0] for own in takewhile(lambda own: len(set(own)) == 1, parts)]
        return cls(str(PurePath(*shared)) if shared else "", code, message)


def file_of(recording: Recording) -> str:
    return recording.source or recording.name
