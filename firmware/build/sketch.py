"""A sketch's own files, and where its libraries are sought."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from glovebench.core.errors import InputError
from glovebench.core.store.files import PathLike, about

REFERENCE = Path(__file__).parents[1] / "glove"
TABS = (".ino", ".pde")
SOURCES = (*TABS, ".c", ".cpp", ".cc", ".h", ".hpp", ".hh", ".s", ".tpp", ".ipp")
_COMMENT_OR_TEXT = re.compile(
    r'//[^\n]*|/\*.*?\*/|("(?:\\.|[^"\\\n])*"|\'(?:\\.|[^\'\\\n])+\')', re.S
)


@dataclass(frozen=True)
class Sketch:
    """`files` begin with the main one. `libraries` are folders of them, the preferred last."""

    files: tuple[Path, ...]
    libraries: tuple[Path, ...]

    @classmethod
    def at(cls, path: PathLike, libraries: Sequence[PathLike] = ()) -> Sketch:
        """Another `.ino` file with a `setup` of its own is another sketch, and is left out."""
        main = _main_file(Path(path).resolve(), path)
        others = [*main.parent.iterdir(), *(main.parent / "src").rglob("*")]
        own = (
            each
            for each in sorted(others)
            if each.suffix.lower() in SOURCES and each.is_file() and not each.name.startswith(".")
        )
        files = (each for each in own if each != main and not (_is_tab(each) and _has_setup(each)))
        for each in libraries:
            if not Path(each).is_dir():
                raise InputError(f"{each}: is no folder of libraries")
        nearby = (each / "libraries" for each in (*_sketchbooks(), *main.parents[1::-1]))
        # A library's example is built with that library, even where an older copy is installed.
        own_library = (
            each for each in main.parents[2:3] if (each / "library.properties").is_file()
        )
        folders = [*filter(Path.is_dir, nearby), *own_library, *map(Path, libraries)]
        return cls((main, *files), tuple(dict.fromkeys(each.resolve() for each in folders)))

    @property
    def folder(self) -> Path:
        return self.files[0].parent

    @cached_property
    def code(self) -> str:
        """All of it, without comments."""
        return "\n".join(map(_code, self.files))


def _main_file(path: Path, given: PathLike) -> Path:
    if path.is_file() and _is_tab(path):
        return path
    if not path.is_dir():
        raise InputError(f"{given}: is no .ino file and no sketch folder")
    tabs = [each for each in sorted(path.iterdir()) if _is_tab(each) and each.is_file()]
    if not tabs:
        raise InputError(f"{given}: is no sketch folder, as it holds no .ino file")
    mains = [each for each in tabs if each.stem == path.name] or list(filter(_has_setup, tabs))
    if len(mains) > 1:
        names = ", ".join(each.name for each in mains)
        raise InputError(f"{given}: holds several sketches, so name one of them: {names}")
    return (mains or tabs)[0]


def _is_tab(path: Path) -> bool:
    return path.suffix.lower() in TABS


def _has_setup(path: Path) -> bool:
    return bool(re.search(r"\bvoid\s+setup\s*\([^)]*\)\s*\{", _code(path)))


def _code(path: Path) -> str:
    with about(path):
        return _COMMENT_OR_TEXT.sub(lambda m: m[1] or " ", path.read_text("utf-8-sig", "replace"))


def _sketchbooks() -> Iterator[Path]:
    """The one that a setting names, or else the IDE's usual ones."""
    named = [os.environ.get("ARDUINO_DIRECTORIES_USER", "")]
    for settings, pattern in (
        (".arduinoIDE/arduino-cli.yaml", r"^\s+user: *(.+)"),
        (".arduino15/arduino-cli.yaml", r"^\s+user: *(.+)"),
        (".arduino15/preferences.txt", r"^sketchbook\.path=(.+)"),
    ):
        with suppress(OSError):
            named += re.findall(
                pattern, (Path.home() / settings).read_text("utf-8", "replace"), re.M
            )
    if first := next(filter(None, named), ""):
        yield Path(first.strip(" \"'"))
    else:
        yield from (Path.home() / each for each in ("sketchbook", "Documents/Arduino", "Arduino"))
