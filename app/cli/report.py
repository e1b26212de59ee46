"""The --report option."""

import shlex
import shutil
import sys
from collections.abc import Callable, Iterable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Annotated, Any

from typer import Option

from glovebench.app import kinds
from glovebench.app.cli.paths import Writes
from glovebench.app.cli.terminal import say
from glovebench.core.origin import ORIGIN_NOTES, Origin
from glovebench.core.store.files import write_atomically

COMMAND = ContextVar[list[str]]("the arguments of the command that is running")


def _again(more: Sequence[str] = (), without: str = "") -> str:
    """The command that is running, by a name that works here, and `without` one option."""
    program = sys.argv[0] if Path(sys.argv[0]).stem == "glovebench" else "glovebench"
    words, given = ["glovebench" if shutil.which("glovebench") else program], iter(COMMAND.get())
    for word in given:
        if word.partition("=")[0] != without or not without:
            words.append(word)
        elif word == without:
            next(given, None)
    return shlex.join([*words[:2], *more, *words[2:]])


def _unfinished(why: str) -> bytes:
    from glovebench.app.ui.report.render import Verdict, render

    verdict = Verdict("fail", f"There is no result: {why}")
    return render(f"{COMMAND.get()[0]} did not finish", _again(), "", [verdict])


@dataclass(frozen=True)
class ReportFlags:
    report: Annotated[
        Path | None,
        Option(metavar="FILE.html", help="Also write a self-contained page."),
        Writes(kinds.REPORT, unfinished=_unfinished),
    ] = None

    def write(
        self,
        title: str,
        origin: Origin,
        parts: Callable[[ModuleType], Iterable[Any]],
        more: Sequence[str] = (),
        without: str = "",
    ) -> None:
        """`parts` is given the module of pages, which is slow to import.

        To run again where its outputs now exist, the command needs `more`, or goes `without`.
        """
        if self.report:
            from glovebench.app.ui.report import pages
            from glovebench.app.ui.report.render import render

            page = render(title, _again(more, without), ORIGIN_NOTES[origin], parts(pages))
            write_atomically(self.report, page)
            say(f"Saved {self.report}")
