"""All that was seen of a glove for a while, gathered for those who judge it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from glovebench.core.data import Event, Frames, Hand
from glovebench.core.formats.contract import Decoder, Skipped
from glovebench.core.formats.lines.decoder import TextDecoder
from glovebench.core.formats.protocol import Hello
from glovebench.core.formats.table import StreamOptions
from glovebench.core.stream.batch import Batch, Reading
from glovebench.core.stream.receiver import Receiver


@dataclass(frozen=True, eq=False)
class Trace:
    """One sender's `n` frames in its own time. `arrival_s[n]` is NaN where nobody noted it.

    `end[n]` is where each frame ends among the link's bytes, and `lost[n]` how many are known to
    be missing just before it.
    """

    link: int
    hand: Hand | None
    decoder: Decoder
    frames: Frames
    arrival_s: np.ndarray
    end: np.ndarray
    lost: np.ndarray

    @classmethod
    def of(cls, readings: Sequence[Reading], decoder: Decoder) -> Trace:
        frames = Frames.concatenate([each.frames for each in readings])
        arrival_s = np.concatenate([each.arrival_s for each in readings])
        ends = np.concatenate([each.samples.end for each in readings])
        counted = [each.samples.lost for each in readings if each.samples.lost is not None]
        lost = np.concatenate(counted) if counted else np.zeros(len(frames), np.int64)
        if not counted and decoder.has_clock and len(frames) > 2:
            lost[1:] = lost_by_clock(np.diff(frames.time_s)) * ~frames.breaks[1:]
        return cls(readings[0].link, readings[0].hand, decoder, frames, arrival_s, ends, lost)

    @property
    def is_text(self) -> bool:
        return isinstance(self.decoder, TextDecoder)

    @property
    def has_arrivals(self) -> bool:
        return bool(np.isfinite(self.arrival_s).all())

    @cached_property
    def adjacent(self) -> np.ndarray:
        """`[n - 1]`: whether each frame directly follows the one before it."""
        return ~self.frames.breaks[1:] & (self.lost[1:] == 0)

    @cached_property
    def rate_hz(self) -> float | None:
        """Measured by the sender's clock, or else by arrivals. `None` without either."""
        if not (self.decoder.has_clock or self.has_arrivals):
            return None
        steps_s = np.diff(self.frames.time_s if self.decoder.has_clock else self.arrival_s)
        steps_s = steps_s[self.adjacent]
        if self.decoder.has_clock and len(steps_s):
            steps_s = steps_s[steps_s <= 5 * np.median(steps_s)]
        return len(steps_s) / float(steps_s.sum()) if steps_s.sum() > 0 else None


def _beats(steps_s: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each step in whole periods, and whether it is close to that."""
    periods = steps_s / max(float(np.median(steps_s)), 1e-9)
    return np.rint(periods), np.abs(periods - np.rint(periods)) < 0.2


def keeps_beat(steps_s: np.ndarray) -> bool:
    """Only a clock that keeps close to its period can tell a lost line from a late one."""
    return len(steps_s) > 1 and bool(_beats(steps_s)[1].mean() > 0.9)


def lost_by_clock(steps_s: np.ndarray) -> np.ndarray:
    whole, on_beat = _beats(steps_s)
    return np.maximum(whole - 1, 0) * on_beat * keeps_beat(steps_s)


@dataclass(frozen=True, eq=False)
class Observation:
    """`frames` has both hands joined. `skipped` and `hellos` start with their link's number."""

    name: str
    frames: Frames
    traces: tuple[Trace, ...]
    skipped: tuple[tuple[int, Skipped], ...]
    hellos: tuple[tuple[int, int, Hello], ...]

    @classmethod
    def of(cls, name: str, receiver: Receiver, batches: Iterable[Batch]) -> Observation:
        batches = list(batches)
        readings = [reading for batch in batches for reading in batch.readings]
        by_track = (
            [each for each in readings if (each.link, each.hand) == (track.link, track.hand)]
            for track in receiver.tracks
        )
        filled = [batch.frames for batch in batches if len(batch.frames)]
        return cls(
            name,
            Frames.concatenate(filled or [Frames.empty(receiver.layout)]),
            tuple(Trace.of(own, receiver.decoders[own[0].link]) for own in by_track if own),
            tuple(each for batch in batches for each in batch.skipped),
            tuple(each for batch in batches for each in batch.hellos),
        )

    @classmethod
    def of_events(
        cls, name: str, links: int, events: Sequence[Event], options: StreamOptions | None = None
    ) -> Observation:
        receiver = Receiver(links, options)
        return cls.of(name, receiver, [receiver.feed(events)])
