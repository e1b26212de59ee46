"""The plots of reports, but for those against time."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from glovebench.app.ui.panels import COLOURS
from glovebench.app.ui.plots import BAD, REAL, new_figure
from glovebench.app.ui.report.render import Picture, Plot
from glovebench.core.text import printable

if TYPE_CHECKING:
    from glovebench.app.studies.sweep.plan import Result
    from glovebench.app.studies.sweep.trial import Point

_SHOWN_LABELS = 12  # as many as a phone has room for
_DIGITS = [[0, *range(base, base + 4)] for base in (1, 5, 9, 13, 17)] + [[2, 5, 9, 13, 17]]
_MARKERS, _MARKS = "os^Dv<>P", "●■▲◆▼◀▶✚"
_LINES = "-", "--", ":", "-.", "--", ":", "-.", ":"  # so that a curve shows through those above it
_MOST_PICTURES = 6
_LIMIT_COLOUR = "#1c2128"


def poses(hands: Sequence[tuple[str, np.ndarray]]) -> Plot:
    """`points[21, 3]` of each, in the simulator's axes."""

    def draw(width_in: float) -> Figure:
        rows = 1 + (width_in < len(hands))
        figure = new_figure(width_in, 1.6 * rows)
        for number, (label, points) in enumerate(hands, 1):
            axes = figure.add_subplot(rows, -(-len(hands) // rows), number)
            # Half turned from the viewer, so that bent fingers show.
            across, up = ((points - points.mean(axis=0)) @ [[0.6, 0], [0.8, 0], [0, 1]]).T
            for digit in _DIGITS:
                axes.plot(across[digit], up[digit], ".-", color=REAL, linewidth=2)
            axes.set(title=printable(label), xlim=(-0.12, 0.12), ylim=(-0.12, 0.12), aspect=1)
            axes.set_axis_off()
        return figure

    caption = (
        "The simulated right hand in the middle of the first signs. Each square is 24 cm wide."
    )
    return Plot(
        "Handshapes", caption, [Picture(draw, [("bones, with a dot for each joint", REAL)])]
    )


def most_confused(pairs: Counter[tuple[str, str]]) -> list[str]:
    """From counts of (signed, heard): only the labels that took part in a mistake."""
    mistakes: Counter[str] = Counter()
    for (signed, heard), count in pairs.items():
        mistakes.update(dict.fromkeys((signed, heard), count * (signed != heard)))
    return [label for label, _ in (+mistakes).most_common()]


def draw_confusions(
    figure: Figure, pairs: Counter[tuple[str, str]], labels: Sequence[str]
) -> Figure:
    counts = np.array([[pairs[signed, heard] for heard in labels] for signed in labels])
    is_right, shade = np.eye(len(labels), dtype=bool), np.sqrt(counts)
    axes = figure.subplots()
    axes.imshow(np.ma.array(shade, mask=is_right), "Reds", vmin=0, vmax=max(1, 1.6 * shade.max()))
    axes.imshow(np.ma.array(shade, mask=~is_right), "Blues", vmin=0, vmax=max(1, 2 * shade.max()))
    size = 9 if counts.max() < 100 else 8
    for row, column in np.argwhere(counts):
        axes.text(column, row, counts[row, column], ha="center", va="center", fontsize=size)
    names = [printable(each if len(each) < 13 else f"{each[:11]}…") for each in labels]
    axes.set_xticks(range(len(labels)), names, rotation=90 * (max(map(len, names)) > 2), fontsize=9)
    axes.set_yticks(range(len(labels)), names, fontsize=9)
    axes.set(xlabel="heard", ylabel="signed")
    return figure


def confusions(pairs: Counter[tuple[str, str]]) -> list[Plot]:
    """No plot, if there was no mistake."""
    if not (confused := most_confused(pairs)):
        return []
    labels = sorted(confused[:_SHOWN_LABELS])

    def draw(width_in: float) -> Figure:
        side_in = min(width_in, 2.4 + 0.3 * len(labels))
        return draw_confusions(new_figure(side_in, side_in), pairs, labels)

    which = f"the {len(labels)} most confused of " * (len(confused) > len(labels))
    caption = f"Counts, for {which}the {len(confused)} signs that took part in a mistake."
    key = [("heard right", "#6baed6"), ("mistaken", "#fb6a4a")]
    return [Plot("Confusions", caption, [Picture(draw, key)])]


def timing(seconds: Mapping[str, Sequence[float] | np.ndarray], caption: str) -> list[Plot]:
    """A histogram for each quantity that has any values, or no plot if none has."""

    def draw(name: str, width_in: float) -> Figure:
        figure, values_ms = new_figure(min(width_in, 6), 1.9), 1000 * np.array(seconds[name])
        axes = figure.subplots()
        axes.hist(np.round(values_ms, 2), 30, color=REAL, log=len(values_ms) > 300)
        axes.axvline(np.percentile(values_ms, 95), color=_LIMIT_COLOUR, linestyle="--")
        axes.yaxis.set(major_formatter="{x:g}", minor_formatter="")
        if len(values_ms) <= 300:
            axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
        axes.set(xlabel=f"{name} (ms)", ylabel="count")
        return figure

    pictures = [
        Picture(partial(draw, name), [(name, REAL), ("95% lie below the dashes", _LIMIT_COLOUR)])
        for name, values in seconds.items()
        if len(values)
    ]
    return [Plot("Timing", caption, pictures)] if pictures else []


def robustness(
    results: Sequence[Result],
    limit: float | None,
    baseline: Mapping[Point, Result],
    failed: set[Point],
) -> Plot:
    """Word error against the first setting, with a curve for each value of the others."""
    curves = defaultdict(list)
    for each in results:
        curves[", ".join(f"{key}={value}" for key, value in each.point[1:])].append(each)
    setting = results[0].point[0][0] if results[0].point else ""
    values = list(dict.fromkeys(map(_first_value, results)))
    try:
        places, is_numeric = dict(zip(values, map(float, values), strict=True)), True
    except ValueError:
        places, is_numeric = dict(zip(values, range(len(values)), strict=True)), False

    def draw(names: Sequence[str], width_in: float) -> Figure:
        figure = new_figure(min(width_in, 8), 3.4)
        axes = figure.subplots()
        apart = (np.ptp(list(places.values())) or 1) * 0.07 / min(width_in, 8)
        for number, name in enumerate(names):
            own = sorted(curves[name], key=lambda each: places[_first_value(each)])
            x = [places[_first_value(e)] + apart * (number - (len(names) - 1) / 2) for e in own]
            y, colour = np.array([each.rate for each in own]), COLOURS[number]
            spread = np.abs(np.array([(each.low, each.high) for each in own]).T - y)
            line = _MARKERS[number] + _LINES[number] * is_numeric
            axes.errorbar(x, y, spread, fmt=line, color=colour, capsize=2, ms=5)
            before = [baseline[e.point].rate if e.point in baseline else np.nan for e in own]
            axes.plot(x, before, "x", color=colour)
            worse = [each.rate if each.point in failed else np.nan for each in own]
            axes.plot(x, worse, "o", ms=14, color=BAD, fillstyle="none")
        if limit is not None:
            axes.axhline(limit, color=_LIMIT_COLOUR, linestyle="--", linewidth=1)
        if not is_numeric:
            axes.set_xticks(range(len(values)), list(map(printable, values)), rotation=90)
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.set(xlabel=setting, ylabel="word error", ylim=(0, None))
        return figure

    extra = [("dashes: the limit", _LIMIT_COLOUR)] * (limit is not None)
    extra += [("ringed: failed", BAD)] * bool(failed)
    pictures = []
    for first in range(0, len(curves), len(COLOURS))[:_MOST_PICTURES]:
        names = list(curves)[first : first + len(COLOURS)]
        own = zip(_MARKS, names, COLOURS, strict=False)
        key = [(f"{mark} {name or 'word error'}", colour) for mark, name, colour in own]
        pictures.append(Picture(partial(draw, names), key + extra))
    caption = "Bars are 95% intervals over signers and their noise."
    caption += " Crosses are the baseline." * bool(baseline)
    caption += " Curves are set a little apart sideways, so that none hides another." * (
        len(curves) > 1
    )
    if len(curves) > (most := _MOST_PICTURES * len(COLOURS)):
        caption += f" Only the first {most} of {len(curves)} are drawn."
    return Plot("Robustness", caption, pictures)


def _first_value(result: Result) -> str:
    return result.point[0][1] if result.point else result.name
