"""The --report option."""

from collections.abc import Callable, Iterable
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Annotated, Any

from typer import Option

from glovebench.app.cli.output import say
from glovebench.core.errors import InputError

COMMAND = ContextVar("the command line that is running", default="")


@dataclass(frozen=True)
class ReportFlags:
    report: Annotated[
        Path | None, Option(metavar="FILE.html", help="Also write a self-contained page.")
    ] = None

    def __post_init__(self) -> None:
        # A report replaces an older one unasked, so it must never land on a recording.
        if self.report and self.report.suffix.lower() not in (".html", ".htm"):
            raise InputError(f"--report {self.report}: name an .html file")

    def write(
        self, title: str, synthetic: bool, parts: Callable[[ModuleType], Iterable[Any]]
    ) -> None:
        """`parts` is given the module of pages, which is slow to import."""
        if self.report:
            from glovebench.app.ui.report import pages
            from glovebench.app.ui.report.render import render
            from glovebench.core.store.files import write_atomically

            write_atomically(self.report, render(title, COMMAND.get(), synthetic, parts(pages)))
            say(f"Saved {self.report}")
