"""Puts what a recogniser found into the user's own labels and channels."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from glovebench.core.nets.network import log_softmax
from glovebench.core.recognise.contract import Explanation, Word

UNFAMILIAR = "it is unlike the training takes, so it may be an unknown sign"
NO_COURSE = "no sign's course was found in it"
_SHOWN = 3
_WAYS = ("reads lower", "reads higher"), ("moves less", "moves more")


class Finding(NamedTuple):
    """`odds[labels]` are logarithms. `departures[kinds, channels]` are of level, then of spread."""

    start_s: float
    end_s: float
    word: Word | None
    reason: str
    odds: np.ndarray
    departures: np.ndarray | None


def explained(finding: Finding, labels: Sequence[str], channels: Sequence[str]) -> Explanation:
    shares = np.exp(log_softmax(finding.odds[None]))[0]
    best = (at for at in np.argsort(-shares)[:_SHOWN] if np.isfinite(finding.odds[at]))
    departures = []
    if (sizes := finding.departures) is not None:
        for at in np.argsort(-np.abs(sizes).max(axis=0))[:_SHOWN]:
            size = float(sizes[(kind := np.abs(sizes[:, at]).argmax()), at])
            departures.append((channels[at], _WAYS[kind][size > 0], abs(size)))
    return Explanation(
        finding.start_s,
        finding.end_s,
        finding.word,
        finding.reason or "it is like that word's training takes",
        tuple((labels[at], float(shares[at])) for at in best),
        tuple(departures),
    )
