"""What all plots share. No window ever opens."""

from __future__ import annotations

import io
from pathlib import Path

from matplotlib.figure import Figure

from glovebench.core.errors import unknown
from glovebench.core.store.files import write_atomically

REAL, SIMULATED = "#0b5fa5", "#d9730d"  # apart for the colour-blind too
_FORMATS = ("png", "svg", "pdf")


def new_figure(width_in: float, height_in: float) -> Figure:
    return Figure((width_in, height_in), dpi=100, layout="constrained")


def rendered(figure: Figure, kind: str = "png") -> bytes:
    if kind not in _FORMATS:
        raise unknown("picture format", kind, _FORMATS)
    out = io.BytesIO()
    figure.savefig(out, format=kind)
    return out.getvalue()


def save_figure(figure: Figure, path: Path) -> None:
    write_atomically(path, rendered(figure, path.suffix.lower().lstrip(".")))
