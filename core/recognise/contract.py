"""What every recogniser promises, and the two parts from which one can be assembled."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from glovebench.core.data import Frames


@dataclass(frozen=True)
class Word:
    """A recognised sign from its first frame to its last, in stream time."""

    text: str
    start_s: float
    end_s: float
    confidence: float


class Prediction(NamedTuple):
    """The label of one take, with a confidence from 0 to 1."""

    label: str
    confidence: float


@dataclass(frozen=True)
class Explanation:
    """Why a movement or a held pose did or did not become a `word`.

    `likeliest` has labels with their shares of the belief. `departures` are the channels that
    differ most from the first one's training takes: each name, how, and by how many deviations.
    """

    start_s: float
    end_s: float
    word: Word | None
    reason: str
    likeliest: tuple[tuple[str, float], ...]
    departures: tuple[tuple[str, str, float], ...]


class Segment(NamedTuple):
    """A sign not yet named, from its first frame to its last, in stream time."""

    start_s: float
    end_s: float


class Recogniser(Protocol):
    """Turns one stream into words: in order, never across a break, however the stream is cut."""

    @property
    def delay_s(self) -> float:
        """A word is out once the frames up to this long after its `end_s` have been fed."""

    def feed(self, frames: Frames) -> list[Word]: ...

    def flush(self) -> list[Word]:
        """The words still held back when the stream ends."""


class Segmenter(Protocol):
    """Finds the signs in one stream: in order, disjoint and never across a break."""

    @property
    def delay_s(self) -> float:
        """A segment is out once the frames up to this long after its `end_s` have been fed."""

    def feed(self, frames: Frames) -> list[Segment]: ...

    def flush(self) -> list[Segment]:
        """The segments still held back when the stream ends."""


class TakeClassifier(Protocol):
    """Names takes that each hold one sign. A `Model` is one."""

    def classify(self, takes: Sequence[Frames]) -> list[Prediction]: ...
