"""A real glove beside its twin, as rows of a table and as a plot."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from glovebench.app.ui.plots import REAL, SIMULATED, new_figure
from glovebench.sim.fit.twin import Twin

_MISSING = "frames missing (%)"


class Row(NamedTuple):
    quantity: str
    real: float
    simulated: float

    def differs_by(self, times: float) -> bool:
        """A ratio between a few missing frames is chance."""
        least, most = sorted((self.real, self.simulated))
        return most > times * least and not (self.quantity == _MISSING and most < 0.5)


def comparison(twin: Twin) -> Iterator[Row]:
    """All that could be measured of the real glove."""
    real, simulated = twin.real, twin.simulated
    if real.rate_hz and simulated.rate_hz:
        yield Row("rate (Hz)", real.rate_hz, simulated.rate_hz)
        yield Row(_MISSING, 100 * real.missing, 100 * simulated.missing)
    for share in (5, 50, 95) if len(real.intervals_s) else ():
        both = (1000 * float(np.percentile(each.intervals_s, share)) for each in (real, simulated))
        yield Row(f"arrival interval, {share}th percentile (ms)", *both)
    for name, *both_noises in zip(real.layout.names, real.noise, simulated.noise, strict=True):
        if np.isfinite(both_noises).all():
            yield Row(f"noise of {name}", *map(float, both_noises))


def left_out_lines(twin: Twin) -> Iterator[str]:
    groups = defaultdict(list)
    for each in twin.real.left_out:
        groups[each.channel or "the link", each.reason].append(each)
    for (channel, reason), found in groups.items():
        longest = max(found, key=lambda each: each.end_s - each.start_s)
        sources = len({each.source for each in found})
        yield (
            f"Left out {channel} ({reason}): {len(found)} stretch{'es' * (len(found) > 1)} in "
            f"{sources} recording{'s' * (sources > 1)}, "
            f"such as {longest.start_s:.1f} to {longest.end_s:.1f} s of {longest.source}"
        )


def plot_twin(twin: Twin, labels: tuple[str, str], width_in: float = 10) -> Figure:
    sides = (twin.real, REAL, labels[0]), (twin.simulated, SIMULATED, labels[1])
    names = twin.real.layout.names
    height_in = max(3.0, 0.8 + 0.18 * len(names))
    if width_in > 6:
        figure = new_figure(width_in, height_in)
        noise, arrivals = figure.subplots(1, 2)
    else:
        figure = new_figure(width_in, height_in + 2.6)
        parts = figure.subfigures(2, height_ratios=[height_in, 2.6], squeeze=False)
        noise, arrivals = (each.subplots() for each in parts.flat)
    for (side, colour, label), marker in zip(sides, "ox", strict=True):
        heard = np.where(side.noise > 0, side.noise, np.nan)
        noise.plot(heard, np.arange(len(names)), marker, color=colour, label=label)
        if len(side.intervals_s):
            shares = np.linspace(0.5, 99.5, 199)
            intervals_ms = 1000 * np.percentile(side.intervals_s, shares)
            arrivals.plot(intervals_ms, shares, color=colour, label=label)
    noise.set_yticks(np.arange(len(names)), names, fontsize=9)
    noise.set(xscale="log", xlabel="noise, in its unit", ylim=(len(names), -1))
    noise.xaxis.set(major_formatter="{x:g}", minor_formatter="")
    arrivals.set(xlabel="time between arrivals (ms)", ylabel="share of frames below (%)")
    figure.legend(*noise.get_legend_handles_labels(), loc="outside upper center", ncols=2)
    arrivals.set_visible(bool(len(twin.real.intervals_s)))
    return figure
