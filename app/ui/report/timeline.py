"""A stream's readings against time, with its words, gaps and failures."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from glovebench.app.ui.panels import COLOURS, Panel, panels
from glovebench.app.ui.plots import BAD, REAL, SIMULATED
from glovebench.app.ui.report.render import Picture, Plot
from glovebench.core.data import Frames, Span
from glovebench.core.inspect.gaps import Gap, follows_gap, gaps_in
from glovebench.core.recognise.contract import Word
from glovebench.core.text import printable

_MOST_PANELS, _BINS_AN_INCH = 12, 50
_LEFT_IN, _RIGHT_IN, _BELOW_IN = 0.72, 0.1, 0.42
_LETTER_IN = 0.072
_GAP_COLOUR = "#f3c4c7"
_CLOSE_UP_S = 10.0


@dataclass(frozen=True)
class Timeline:
    """`failures` are each check that failed, with its times."""

    frames: Frames
    signed: Sequence[Span] = ()
    heard: Sequence[Word] = ()
    failures: Sequence[tuple[str, Sequence[float]]] = ()
    end_s: float = 0.0  # if the run went on after its last frame

    @property
    def span_s(self) -> tuple[float, float]:
        times_s = [self.end_s, *self.frames.time_s[-1:], *(each.end_s for each in self.heard[-1:])]
        return float(self.frames.time_s[0]) if len(self.frames) else 0.0, max(times_s)

    def whole(self) -> Plot:
        start_s, end_s = self.span_s
        return self._plot("The whole run", f"All {end_s - start_s:.1f} s.", start_s, end_s)

    def close_up(self, title: str, time_s: float) -> Plot:
        first_s, last_s = self.span_s
        start_s = max(first_s, min(time_s - _CLOSE_UP_S / 3, last_s - _CLOSE_UP_S))
        end_s = min(last_s, start_s + _CLOSE_UP_S)
        shown = f"Only {start_s:.1f} to {end_s:.1f} s, of {last_s:.1f}."
        is_all = (start_s, end_s) == (first_s, last_s)
        return self._plot(
            title, f"All {end_s - start_s:.1f} s." if is_all else shown, start_s, end_s
        )

    def _plot(self, title: str, caption: str, start_s: float, end_s: float) -> Plot:
        window = start_s, max(end_s, start_s + 1e-3)
        gaps, groups = gaps_in(self.frames), panels(self.frames.layout) if len(self.frames) else []
        if len(self.frames) and self.end_s > (last_s := float(self.frames.time_s[-1])) + 1:
            gaps.append(Gap(last_s, self.end_s))
        gap_key = [("no frames", _GAP_COLOUR)] * bool(gaps)
        pictures = [
            Picture(
                partial(self._draw_panel, panel, window, gaps),
                [*zip(panel.names, COLOURS, strict=False), *gap_key],
            )
            for panel in groups[:_MOST_PANELS]
        ]
        if rows := self._rows():
            key = list(dict.fromkeys((name, colour) for _, name, colour, _ in rows))
            pictures.insert(0, Picture(partial(self._draw_marks, window, gaps), key + gap_key))
        caption += " A word is named where there is room." * bool(self.signed or self.heard)
        caption += " A trace stops wherever its readings do." * bool(groups)
        if len(groups) > _MOST_PANELS:
            caption += (
                f" Only the first {_MOST_PANELS} of {len(groups)} groups of channels are drawn."
            )
        return Plot(title, caption, pictures)

    def _rows(self) -> list[tuple[str, str, str, list[tuple[float, float, str]]]]:
        """Each row's label, its name in the key, its colour and its marks."""
        signed = [(each.start_s, each.end_s, each.label) for each in self.signed]
        heard = [(each.start_s, each.end_s, each.text) for each in self.heard]
        rows = [("signed", "a sign", REAL, signed), ("heard", "a word", SIMULATED, heard)]
        for check, times_s in self.failures:
            rows.append((check, "a failure", BAD, [(each, each, "") for each in times_s]))
        return [each for each in rows if each[3]]

    def _draw_marks(self, window: tuple[float, float], gaps: list[Gap], width_in: float) -> Figure:
        rows = self._rows()
        figure, axes = _strip(width_in, 0.15 + 0.36 * len(rows), window, gaps)
        inch_s = (window[1] - window[0]) / (width_in - _LEFT_IN - _RIGHT_IN)
        for row, (_, _, colour, marks) in enumerate(rows):
            marks = [each for each in marks if each[1] >= window[0] and each[0] <= window[1]]
            bars = [(start_s, max(end_s - start_s, 0.02 * inch_s)) for start_s, end_s, _ in marks]
            axes.broken_barh(bars, (row + 0.05, 0.35), color=colour, linewidth=0)
            next_s = [*(each[0] for each in marks[1:]), window[1]]
            for (start_s, _, text), free_s in zip(marks, next_s, strict=False):
                if text and start_s + len(text) * _LETTER_IN * inch_s <= free_s:
                    at_s = max(start_s, window[0])
                    axes.text(at_s, row, printable(text), va="bottom", fontsize=9, clip_on=True)
        names = [each[0].replace("-", "\n") for each in rows]
        axes.set_yticks(np.arange(len(rows)) + 0.1, names)
        axes.set_ylim(len(rows) - 0.45, -0.65)
        return figure

    def _draw_panel(
        self, panel: Panel, window: tuple[float, float], gaps: list[Gap], width_in: float
    ) -> Figure:
        figure, axes = _strip(width_in, 1.05, window, gaps)
        frames = self.frames.between(*window)
        if len(frames):
            time_s, values = _outline(frames, panel.columns, round(_BINS_AN_INCH * width_in))
            axes.set_prop_cycle(color=COLOURS)
            axes.plot(time_s, values, linewidth=0.8)
        unit = panel.unit or "as sent"
        axes.set_title(printable(f"{panel.title} ({unit})"), loc="left", fontsize=9, pad=3)
        return figure


def _strip(
    width_in: float, inner_in: float, window: tuple[float, float], gaps: list[Gap]
) -> tuple[Figure, Axes]:
    """All have the same margins, so that their times line up."""
    height_in = inner_in + _BELOW_IN + 0.2
    figure = Figure((width_in, height_in))
    inner = (width_in - _LEFT_IN - _RIGHT_IN) / width_in, inner_in / height_in
    axes = figure.add_axes((_LEFT_IN / width_in, _BELOW_IN / height_in, *inner))
    least_s = (window[1] - window[0]) / width_in / 60
    bars = [(start_s, max(end_s - start_s, least_s)) for start_s, end_s in gaps]
    axes.broken_barh(bars, (0, 1), transform=axes.get_xaxis_transform(), color=_GAP_COLOUR)
    axes.set_xlim(window)
    axes.set_xlabel("stream time (s)", fontsize=9, labelpad=1)
    axes.tick_params(labelsize=9)
    axes.locator_params(axis="y", nbins=3)
    return figure, axes


def _outline(frames: Frames, columns: list[int], bins: int) -> tuple[np.ndarray, np.ndarray]:
    """The lowest and highest reading of each bin, with NaN at gaps so that no line crosses one."""
    time_s, values, is_cut = frames.time_s, frames.values[:, columns], follows_gap(frames)
    if len(frames) > 2 * bins:
        size = -(-len(frames) // bins)
        firsts = np.flatnonzero(is_cut | (np.arange(len(frames)) % size == 0))
        ends = (each.reduceat(values, firsts) for each in (np.fmin, np.fmax))
        values = np.stack(list(ends), axis=1).reshape(-1, len(columns))
        time_s, is_cut = time_s[firsts].repeat(2), np.c_[is_cut[firsts], 0 * firsts].ravel()
    cuts = np.flatnonzero(is_cut)
    return np.insert(time_s, cuts, np.nan), np.insert(values, cuts, np.nan, axis=0)
