"""What every format provides, and what its decoder returns."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, Protocol

import numpy as np

from glovebench.core.data import Hand, Layout
from glovebench.core.formats.protocol import Hello

_FEW_READINGS = 16  # for which NumPy costs more to wake than it saves
_LATE_NS = 500_000_000  # a restart takes longer than this


@dataclass(frozen=True, eq=False)
class Samples:
    """`n` readings from one sender on a link: a hand, or `None` if the lines name none.

    `end[n]` counts the link's bytes up to the end of each reading. `device_ns[n]` is the sender's
    own clock without wraps, which may jump wherever `restarts[n]` is set. `lost[n]` readings went
    missing just before each. `counts[n, 17]` are a binary frame's raw numbers, and `notes` holds
    a text line's other columns by role: label, signer, session, take and arrival.
    """

    hand: Hand | None
    values: np.ndarray
    end: np.ndarray
    device_ns: np.ndarray
    restarts: np.ndarray
    lost: np.ndarray | None = None
    counts: np.ndarray | None = None
    notes: Mapping[str, np.ndarray] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.end)

    def __getitem__(self, rows: slice) -> Samples:
        columns: dict[str, Any] = {
            name: each[rows] for name, each in vars(self).items() if isinstance(each, np.ndarray)
        }
        return replace(self, **columns, notes={r: each[rows] for r, each in self.notes.items()})


def counted_ns(first: int, count: int, rate_hz: float) -> np.ndarray:
    """The times of `count` readings that have none, from the one numbered `first`."""
    period_ns = 1e9 / rate_hz
    if count <= _FEW_READINGS:
        return np.array([round(row * period_ns) for row in range(first, first + count)], np.int64)
    return np.rint(np.arange(first, first + count) * period_ns).astype(np.int64)


def not_late(device_ns: np.ndarray, newest_ns: int | None) -> tuple[np.ndarray, np.ndarray]:
    """Which readings a later one has not overtaken, and which of those follow a restart."""
    newest_ns = int(device_ns[0]) if newest_ns is None else newest_ns
    fresh, restarts = np.ones(len(device_ns), bool), np.zeros(len(device_ns), bool)
    if (np.diff(device_ns, prepend=newest_ns) < 0).any():
        for at, now_ns in enumerate(device_ns.tolist()):
            fresh[at] = not 0 < newest_ns - now_ns < _LATE_NS
            restarts[at] = now_ns < newest_ns
            newest_ns = now_ns if fresh[at] else newest_ns
    return fresh, restarts[fresh]


SkipKind = Literal["junk", "damaged", "blank", "start", "end", "header", "chatter"]


class Skipped(NamedTuple):
    """Bytes `start` to `end` of a link, which held no reading. `text` is a text line's content."""

    kind: SkipKind
    start: int
    end: int
    text: str = ""


@dataclass
class Decoded:
    samples: list[Samples] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    hellos: list[tuple[int, Hello]] = field(default_factory=list)  # with where each ends


@dataclass
class Tally:
    """A link's running counts. `damaged` counts stretches of bytes or lines, not bytes."""

    frames: int = 0
    lost: int = 0
    damaged: int = 0
    repeated: int = 0
    resets: int = 0
    chatter: int = 0


class Decoder(Protocol):
    """Bytes in, samples out. It never raises, and how the bytes are split never matters."""

    tally: Tally
    description: str
    doubt: str  # another reading that the user may have meant
    has_clock: bool  # the sender stamps its readings, rather than our counting them
    knows_rate: bool  # the stream itself shows it
    has_sequence: bool  # it numbers them, so that a lost one shows
    has_checksum: bool

    @property
    def layouts(self) -> Mapping[Hand | None, Layout]:
        """The senders on the link, right hand first."""

    @property
    def rate_hz(self) -> float:
        """The nominal rate of each sender."""

    @property
    def positions(self) -> Sequence[int]:
        """Where each channel stands in a line or frame, counted from 0."""

    @property
    def left_out(self) -> Mapping[str, str]:
        """What has come and is in no frame, and why."""

    @property
    def buffered(self) -> int: ...

    def feed(self, data: bytes) -> Decoded: ...

    def feed_messages(self, messages: Sequence[bytes]) -> Decoded:
        """As they arrived. On a link of messages, their boundaries may end records."""

    def cut(self, whole: bool) -> Decoded:
        """The bytes stop here. `whole` says that they were not torn off, as at a file's end."""


class FrameFormat(Protocol):
    """A format of binary frames. One of text lines is a `Dialect`."""

    def first_frame_end(self, data: bytes) -> int | None: ...

    def for_stream(self, data: bytes, final: bool) -> Decoder | None:
        """For a link that starts with `data`, or `None` if it takes more to tell."""
