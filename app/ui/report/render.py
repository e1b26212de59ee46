"""A report is a verdict and a list of parts. This makes it a page that needs no other file."""

from __future__ import annotations

import base64
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

import jinja2

if TYPE_CHECKING:
    from matplotlib.figure import Figure

WIDE_IN, NARROW_IN = 10.0, 3.7  # a picture is drawn twice, so that a phone does not shrink its text


class Failure(NamedTuple):
    what: str
    details: Sequence[str]
    fix: str


@dataclass(frozen=True)
class Verdict:
    """A `result` was held against no limit."""

    status: Literal["pass", "fail", "result"]
    text: str
    failures: Sequence[Failure] = ()


@dataclass(frozen=True)
class Facts:
    title: str
    pairs: Iterable[tuple[str, str]]


@dataclass(frozen=True)
class Table:
    """A cell that says pass, fail or skip is coloured to match."""

    title: str
    header: Sequence[str]
    rows: Iterable[Sequence[object]]
    caption: str = ""


@dataclass(frozen=True)
class Picture:
    """`draw` is given a width in inches. `key` has names with their colours."""

    draw: Callable[[float], Figure]
    key: Sequence[tuple[str, str]]

    def address(self, is_narrow: bool) -> str:
        from glovebench.app.ui.plots import rendered  # a page without plots needs no matplotlib

        svg = rendered(self.draw(NARROW_IN if is_narrow else WIDE_IN), "svg")
        return "data:image/svg+xml;base64," + base64.b64encode(svg).decode()


@dataclass(frozen=True)
class Plot:
    title: str
    caption: str
    pictures: Sequence[Picture]


Part = Verdict | Facts | Table | Plot


def render(title: str, command: str, note: str, parts: Iterable[Part]) -> bytes:
    """The first of `parts` is the verdict."""
    here = Path(__file__).parent
    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined
    )
    verdict, *others = parts
    page = environment.from_string((here / "report.html").read_text("utf-8")).render(
        design=(here.parent / "design.css").read_text("utf-8"),
        title=title,
        date=datetime.now().astimezone().strftime("%Y-%m-%d %H:%M %Z"),
        command=command,
        note=note,
        verdict=verdict,
        parts=[(type(part).__name__, part) for part in others],
        version=version("glovebench"),
    )
    return page.encode(errors="replace")
