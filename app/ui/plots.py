"""What all plots share. No window ever opens."""

import io
import warnings
from collections.abc import Sequence
from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure

from glovebench.core.data.plots import plain_text
from glovebench.core.store.files import write_atomically

REAL, SIMULATED = "#0b5fa5", "#d9730d"  # apart for the colour-blind too
BAD = "#c1121f"
_METADATA: dict[str, dict] = {"png": {"Software": "glovebench"}, "svg": {"Date": None}, "pdf": {}}


def new_figure(width_in: float, height_in: float) -> Figure:
    return Figure((width_in, height_in), dpi=100, layout="constrained")


def rendered(figure: Figure, kind: str = "png") -> bytes:
    out = io.BytesIO()
    with (
        warnings.catch_warnings(),
        rc_context({"svg.fonttype": "none", "svg.hashsalt": "glovebench"}),
    ):
        warnings.filterwarnings("ignore", "Glyph")  # in SVG, the viewer's own fonts draw the text
        plain_text(figure).savefig(out, format=kind, metadata=_METADATA[kind])
    return out.getvalue()


def save_figure(figure: Figure, path: Path) -> None:
    write_atomically(path, rendered(figure, path.suffix.lower().lstrip(".")))


def plot_losses(losses: Sequence[tuple[float, float | None]]) -> Figure:
    figure = new_figure(6, 3.5)
    axes = figure.subplots()
    sides = zip(
        zip(*losses, strict=True), ("training", "validation"), (REAL, SIMULATED), strict=True
    )
    for values, name, colour in sides:
        if None not in values:
            axes.plot(range(1, len(values) + 1), values, ".-", color=colour, label=name)
    axes.set(xlabel="round", ylabel="cross entropy", ylim=(0, None))
    axes.legend()
    return figure
