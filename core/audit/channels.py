"""Channels that are dead or at a rail, in some takes or in all."""

import warnings
from collections.abc import Sequence

import numpy as np

from glovebench.core.audit.flaw import Flaw
from glovebench.core.data import Take

_LEAST_ROWS = 8
_STUCK = 0.5  # of a take's rows, on one value
_RARE = 0.25  # of a label's takes may be stuck so, before that is just how the sign reads
_SELDOM = 0.02  # of all takes: a channel that noise nearly always moves
_CONVERTER_ENDS = 1023, 4095, 32767, -32768, 65535


def channel_flaws(takes: Sequence[Take]) -> tuple[list[Flaw], dict[int, Flaw]]:
    """Those of the whole dataset, and those of single takes."""
    layout = takes[0].frames.layout
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)  # a channel may be missing throughout
        lows, middles, highs = np.transpose(
            [_levels(each.frames.values) for each in takes], (1, 0, 2)
        )
        low, high = np.nanmin(lows, axis=0), np.nanmax(highs, axis=0)
        spread = np.nanmedian(np.abs(middles - np.nanmedian(middles, axis=0)), axis=0)
        spread += np.nanmedian(highs - lows, axis=0)
    shares = np.array(
        [(t.frames.values == m).mean(axis=0) for t, m in zip(takes, middles, strict=True)]
    )
    is_long = np.array([len(each.frames) >= _LEAST_ROWS for each in takes])[:, None]
    is_flat = is_long & ~(highs > lows)
    at_end = (middles == low) | (middles == high)
    is_railed = is_long & at_end & (shares >= _STUCK)
    everywhere: list[Flaw] = []
    found: dict[int, Flaw] = {}
    labels = np.array([each.label for each in takes])
    for at, name in enumerate(layout.names):
        if not high[at] > low[at]:
            everywhere.append(Flaw.of_several(takes, "dead-channel", f"{name} never changes"))
            continue
        at_rail = (shares[:, at] >= _STUCK) & np.isin(middles[:, at], _CONVERTER_ENDS)
        if at_rail.mean() > _RARE:
            said = f"{name} is at its converter's end in {at_rail.sum()} of {len(takes)} takes"
            everywhere.append(Flaw.of_several(takes, "railed-channel", said))
            continue
        is_stuck = is_flat[:, at] | is_railed[:, at]
        for number in np.flatnonzero(is_stuck).tolist():
            own = labels == takes[number].label
            others = middles[own & ~is_stuck, at]
            is_far = (
                bool(len(others))
                and not np.abs(others - middles[number, at]).min() <= spread[at] / 2
            )
            # A sign may take a finger to its end, but hardly from its first row to its last.
            is_alone = (
                is_flat[number, at]
                and middles[number, at] == high[at]
                and is_flat[:, at][middles[:, at] == high[at]].sum() < 2 + _SELDOM * len(takes)
            )
            if is_stuck.mean() < _SELDOM or (is_far and is_stuck[own].mean() <= _RARE) or is_alone:
                value = middles[number, at]
                is_rail = at_end[number, at] and (value != 0 or not is_flat[number, at])
                said = f"has no {name}" if np.isnan(value) else f"has {name} stuck at {value:g}"
                flaw = Flaw.of_take(
                    takes[number], "railed-channel" if is_rail else "dead-channel", said
                )
                found.setdefault(number, flaw)
    return everywhere, found


def _levels(rows: np.ndarray) -> np.ndarray:
    """`[3, channels]`: the lowest, a middle and the highest reading."""
    ranked, known = np.sort(rows, axis=0), np.isfinite(rows).sum(axis=0)
    return np.take_along_axis(ranked, np.array([0 * known, known // 2, known - 1]), axis=0)
