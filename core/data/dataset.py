"""Recordings with labelled spans."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from glovebench.core.data.frames import Frames, column_names
from glovebench.core.data.layout import DEFAULT_RATE_HZ, Layout, listed
from glovebench.core.data.signs import Span
from glovebench.core.errors import InputError, unknown

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False)
class Recording:
    """Frames and the signs in them, in order. Whatever lies outside every span is no sign."""

    frames: Frames
    spans: tuple[Span, ...] = field(repr=False)
    signer: str = ""
    session: str = ""
    name: str = ""
    source: str = ""  # the file that it was first imported from, and its `rows` there
    rows: str = ""
    poses: Literal["", "held", "shuffled"] = ""  # each row is a take, in the order recorded or not

    @property
    def content(self) -> bytes:
        return self.frames.content

    @property
    def is_one_take(self) -> bool:
        """Whether a single span covers it from end to end."""
        time_s, spans = self.frames.time_s, self.spans
        return (
            len(spans) == 1
            and spans[0].start_s < time_s[0] + 1e-6
            and spans[0].end_s > time_s[-1] - 1e-6
        )

    @classmethod
    def of_take(
        cls, frames: Frames, label: str, signer: str = "", session: str = "", name: str = ""
    ) -> Recording:
        """A recording that is one sign from its first frame to its last."""
        span = Span(label, float(frames.time_s[0]), float(frames.time_s[-1]))
        return cls(frames, (span,), signer, session, name)


@dataclass(frozen=True, eq=False)
class Take:
    """One span of a recording, cut out."""

    frames: Frames
    label: str
    recording: Recording


@dataclass(frozen=True, eq=False)
class Dataset:
    """Recordings that share `layout`. `rate_hz` is their nominal rate; times may be uneven.

    The rate is assumed if the files had no times and nobody gave one.
    """

    layout: Layout
    rate_hz: float
    recordings: tuple[Recording, ...]
    rate_is_assumed: bool = False
    is_synthetic: bool = False  # known only of captures

    @classmethod
    def from_arrays(
        cls,
        X: Sequence[np.ndarray],
        y: Sequence[object],
        groups: Sequence[object] | None = None,
        *,
        rate_hz: float | None = None,
        channels: Sequence[str] | None = None,
    ) -> Dataset:
        """The reverse of `arrays`. A take of `[channels]` is one still pose."""
        labels = _texts("y", y)
        signers = [""] * len(labels) if groups is None else _texts("groups", groups)
        if not len(X) == len(labels) == len(signers) > 0:
            raise InputError(f"there are {len(X)} takes, {len(y)} labels and {len(signers)} groups")
        takes = X if isinstance(X, Sequence) else list(np.asarray(X))
        numbered = [f"ch{n + 1}" for n in range(np.atleast_1d(takes[0]).shape[-1])]
        named = column_names(X) or column_names(takes[0]) or numbered
        layout = Layout.named(named if channels is None else channels)
        rate = rate_hz or DEFAULT_RATE_HZ
        recordings = (
            Recording.of_take(Frames.of_array(rows, layout, rate), label, signer)
            for rows, label, signer in zip(takes, labels, signers, strict=True)
        )
        marked = (replace(r, poses="held") if len(r.frames) == 1 else r for r in recordings)
        return cls(layout, rate, tuple(marked), not rate_hz)

    def __repr__(self) -> str:
        signers = len({each.signer for each in self.recordings})
        counts = f"{len(self.takes)} takes, {len(self.labels)} labels, {signers} signers"
        return f"<Dataset: {counts}, {listed(self.layout.names)} at {self.rate_hz:g} Hz>"

    @property
    def is_untimed(self) -> bool:
        """Whether its rate is a guess that matters. A still pose is the same at any rate."""
        return self.rate_is_assumed and not all(each.poses for each in self.recordings)

    def at_expected_rate(self, rate_hz: float) -> Dataset:
        """If its own was only a guess."""
        if not self.rate_is_assumed:
            return self
        scale = self.rate_hz / rate_hz
        recordings = (
            replace(
                each,
                frames=replace(each.frames, time_s=each.frames.time_s * scale),
                spans=tuple(Span(s.label, s.start_s * scale, s.end_s * scale) for s in each.spans),
            )
            for each in self.recordings
        )
        return replace(self, rate_hz=rate_hz, recordings=tuple(recordings))

    def arrays(self) -> tuple[list[np.ndarray], np.ndarray, np.ndarray]:
        """`X[takes][rows, channels]` as recorded, with each take's label and signer."""
        names = np.array([(take.label, take.recording.signer) for take in self.takes])
        return [take.frames.values for take in self.takes], names[:, 0], names[:, 1]

    def plot(self, labels: Sequence[str] = (), takes: int = 3) -> Figure:
        """The first `takes` of each of `labels`, by default the first six, over one another."""
        from glovebench.core.data.plots import plot_series

        columns = {}
        for label in _texts("labels", np.atleast_1d(labels)) or self.labels[:6]:
            if not (own := [take.frames for take in self.takes if take.label == label]):
                raise unknown("label", label, self.labels)
            columns[label] = [(each.time_s - each.time_s[0], each.values) for each in own[:takes]]
        return plot_series(self.layout, columns)

    @cached_property
    def takes(self) -> tuple[Take, ...]:
        return tuple(
            Take(frames, span.label, each)
            for each in self.recordings
            for span in each.spans
            for frames in (
                (each.frames[row : row + 1] for row in range(len(each.frames)))
                if each.poses
                else [each.frames.between(span.start_s, span.end_s)]
            )
        )

    @cached_property
    def labels(self) -> tuple[str, ...]:
        return tuple(sorted({span.label for each in self.recordings for span in each.spans}))

    def select(self, only: Collection[str] = (), exclude: Collection[str] = ()) -> Dataset:
        """The recordings whose signer or session is in `only`, if given, and not in `exclude`."""
        only, exclude = ([each] if isinstance(each, str) else each for each in (only, exclude))
        known = {name for each in self.recordings for name in (each.signer, each.session) if name}
        folded = {name.casefold(): name for name in known}
        only, exclude = (
            [n if n in known else folded.get(n.casefold(), n) for n in each]
            for each in (only, exclude)
        )
        for name in (*only, *exclude):
            if name not in known:
                raise unknown("signer or session", name, sorted(known))
        kept = tuple(
            each
            for each in self.recordings
            if (not only or each.signer in only or each.session in only)
            and each.signer not in exclude
            and each.session not in exclude
        )
        if not kept:
            raise InputError("--only and --exclude leave no recordings")
        return replace(self, recordings=kept)


def _texts(what: str, values: Any) -> list[str]:
    cells = np.asarray(values, object)
    if cells.size != len(cells) or any(each is None or each != each for each in cells.flat):
        raise InputError(f"{what} must hold one name or number for each take, with none missing")
    return [str(each) for each in cells.flat]
