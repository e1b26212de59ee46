"""What a set of recorded takes holds, in the channels and units of the user's glove."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from glovebench.core.data import Channel, Dataset, Frames, Layout
from glovebench.core.errors import InputError
from glovebench.sim.settings import ChannelSettings

_SIGNIFICANT_DIGITS = 5


@dataclass(frozen=True, eq=False)
class Repertoire:
    """What is known of a glove that is not modelled. Arrays have one value per channel."""

    layout: Layout
    takes: dict[str, list[Frames]]
    rest: np.ndarray
    lowest: np.ndarray
    highest: np.ndarray
    decimals: list[int]
    sample: np.ndarray  # `[n, channels]`, from all over the takes
    signers: dict[str, list[str]] = field(default_factory=dict)  # of each of `takes`
    has_rest: bool = True  # the recordings hold stretches that are no sign

    @classmethod
    def described(cls, channels: Sequence[ChannelSettings]) -> Repertoire:
        """A glove that only rests."""
        named = [(each, Channel.named(each.name)) for each in channels]
        layout = Layout(
            tuple(Channel(each.name, each.kind or guess.kind, guess.hand) for each, guess in named)
        )
        rest = np.array([each.rest for each in channels])
        return cls(layout, {}, rest, rest, rest, [each.decimals for each in channels], rest[None])


@lru_cache(maxsize=2)
def repertoire_of(dataset: Dataset) -> Repertoire:
    """Rest is the median of what lies between the signs, or failing that of the takes' ends."""
    takes, signers = defaultdict(list), defaultdict(list)
    for take in dataset.takes:
        if len(complete := take.frames[np.isfinite(take.frames.values).all(axis=1)]):
            takes[take.label].append(complete)
            signers[take.label].append(take.recording.signer)
    if not takes:
        raise InputError("the dataset has no take with a value in every channel")
    played = [frames.values for each in takes.values() for frames in each]
    between = []
    for recording in dataset.recordings:
        frames = recording.frames
        idle = np.isfinite(frames.values).all(axis=1)
        for span in recording.spans:
            idle[slice(*np.searchsorted(frames.time_s, [span.start_s, span.end_s + 1e-6]))] = False
        between.append(frames.values[idle])
    resting = np.concatenate(between)
    if not (has_rest := len(resting) >= dataset.rate_hz):
        resting = np.concatenate([values[[0, -1]] for values in played])
    values = np.concatenate(played)
    sample = values[:: len(values) // 5000 + 1].astype(float)
    return Repertoire(
        dataset.layout,
        dict(sorted(takes.items())),
        np.median(resting, axis=0).astype(float),
        values.min(axis=0).astype(float),
        values.max(axis=0).astype(float),
        [_decimals(column) for column in sample.T],
        sample,
        dict(signers),
        has_rest,
    )


def _decimals(column: np.ndarray) -> int:
    """As few as keep every value, or else enough for the channel's range."""
    most = max(0, _SIGNIFICANT_DIGITS - int(np.ceil(np.log10(np.ptp(column) or 1.0))))
    exact = (d for d in range(most) if np.allclose(column.round(d), column, rtol=2e-7, atol=0))
    return next(exact, most)
