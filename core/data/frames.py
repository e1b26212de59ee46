"""Decoded sensor values in stream time."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from glovebench.core.data.layout import listed
from glovebench.core.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

from glovebench.core.data.layout import Layout


def column_names(rows: object) -> list[str]:
    """Of a data frame, unless they are only numbers."""
    return [name for name in getattr(rows, "columns", ()) if isinstance(name, str)]


@dataclass(frozen=True, eq=False)
class Frames:
    """`time_s[n]`, rising, and float32 `values[n, channels]`, where missing is NaN.

    `breaks[n]` is true for a frame that follows a reset, a disconnect or a long hole.
    No word spans a break.
    """

    layout: Layout
    time_s: np.ndarray
    values: np.ndarray
    breaks: np.ndarray

    @classmethod
    def unbroken(cls, layout: Layout, time_s: np.ndarray, values: np.ndarray) -> Frames:
        return cls(
            layout,
            np.asarray(time_s, np.float64),
            np.asarray(values, np.float32),
            np.zeros(len(time_s), bool),
        )

    @classmethod
    def at_rate(cls, layout: Layout, rate_hz: float, values: np.ndarray) -> Frames:
        return cls.unbroken(layout, np.arange(len(values)) / rate_hz, values)

    @classmethod
    def of_array(cls, rows: Any, layout: Layout, rate_hz: float) -> Frames:
        """From a user's `[rows, channels]`, one row of `[channels]`, or a data frame."""
        try:
            values = np.atleast_2d(np.asarray(rows, np.float32))
        except (ValueError, TypeError) as error:
            raise InputError(f"a take must be rows of numbers: {error}") from error
        if values.shape[1:] != (len(layout),) or not len(values):
            wanted = f"[rows, {len(layout)}] for {listed(layout.names)}"
            raise InputError(f"a take's shape must be {wanted}, not {list(values.shape)}")
        if (names := column_names(rows)) and not layout.is_numbered:
            values = values[:, Layout.named(names).columns(layout.names)]
        return cls.at_rate(layout, rate_hz, values)

    @classmethod
    def empty(cls, layout: Layout) -> Frames:
        return cls.unbroken(layout, np.empty(0), np.empty((0, len(layout))))

    @classmethod
    def concatenate(cls, pieces: Sequence[Frames]) -> Frames:
        """One or more pieces of the same layout, end to end."""
        if len(pieces) == 1:
            return pieces[0]
        return cls(
            pieces[0].layout,
            np.concatenate([piece.time_s for piece in pieces]),
            np.concatenate([piece.values for piece in pieces]),
            np.concatenate([piece.breaks for piece in pieces]),
        )

    def __repr__(self) -> str:
        span = f", {self.time_s[0]:.2f} to {self.time_s[-1]:.2f} s" if len(self) else ""
        return f"<Frames: {len(self)} rows of {listed(self.layout.names)}{span}>"

    def plot(self) -> Figure:
        """A panel for each kind of sensor."""
        from glovebench.core.data.plots import plot_series

        return plot_series(self.layout, {"": [(self.time_s, self.values)]})

    def __len__(self) -> int:
        return len(self.time_s)

    def __getitem__(self, rows: slice | np.ndarray) -> Frames:
        return Frames(self.layout, self.time_s[rows], self.values[rows], self.breaks[rows])

    @property
    def content(self) -> bytes:
        """The same for a copy, also after it was saved with the seven digits that we write."""
        some = self.values[:: 1 + len(self.values) // 24].ravel().tolist()
        text = ("%.7g," * len(some)) % tuple(some)
        return hashlib.blake2b(f"{len(self.values)}:{text}".encode(), digest_size=16).digest()

    def channel(self, name: str) -> np.ndarray:
        """`values[n]` of one channel."""
        return self.values[:, self.layout.columns([name])[0]]

    def select(self, layout: Layout) -> Frames:
        """The channels of `layout`, matched by name, in its order."""
        if layout is self.layout:
            return self
        columns = self.layout.columns(layout.names)
        return Frames(layout, self.time_s, self.values[:, columns], self.breaks)

    def on_own_turn(self) -> Frames:
        """With each angle moved by whole turns to between its `low` and `high`."""
        values = self.values
        for at, channel in enumerate(self.layout.channels):
            if channel.period and channel.low is not None:
                values = values.copy() if values is self.values else values
                values[:, at] = (values[:, at] - channel.low) % channel.period + channel.low
        return Frames(self.layout, self.time_s, values, self.breaks)

    def between(self, start_s: float, end_s: float) -> Frames:
        """The frames from `start_s` to `end_s`, both included to within a microsecond."""
        first, stop = np.searchsorted(self.time_s, [start_s - 1e-6, end_s + 1e-6])
        return self[first:stop]

    def runs(self) -> list[Frames]:
        """The stretches between breaks. Only the first frame of each can be marked as one."""
        edges = [0, *(np.flatnonzero(self.breaks[1:]) + 1), len(self)]
        return [self[a:b] for a, b in pairwise(edges) if b > a]
