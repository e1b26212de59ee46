"""How a recogniser does on labelled streams."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from glovebench.core.data import Frames, Recording, Span, Take
from glovebench.core.recognise.contract import Recogniser, Word
from glovebench.core.score.words import match_spans, word_errors

_JOIN_SHARE = 0.1  # of a take's length


@dataclass
class StreamScore:
    """Sums over streams. A false word overlaps no sign. Lists have an entry for each right word."""

    words: int = 0
    errors: int = 0
    false_words: int = 0
    seconds: float = 0.0
    boundary_errors_s: list[float] = field(default_factory=list, repr=False)
    latencies_s: list[float] = field(default_factory=list, repr=False)
    out_s: list[float] = field(default_factory=list, repr=False)  # for each latency

    def add(
        self,
        signed: Sequence[Span],
        heard: Sequence[Word],
        seconds: float,
        heard_at_s: Sequence[float] = (),
    ) -> None:
        """`heard_at_s` is the stream time at which each of the first words came out."""
        self.words += len(signed)
        self.errors += word_errors([span.label for span in signed], [word.text for word in heard])
        self.seconds += seconds
        starts_s, ends_s = (
            np.array([(each.start_s, each.end_s) for each in signed]).reshape(-1, 2).T
        )
        self.false_words += sum(
            not ((starts_s <= word.end_s) & (ends_s >= word.start_s)).any() for word in heard
        )
        out_s = dict(zip(heard, heard_at_s, strict=False))
        for span, word in match_spans(signed, heard, min_iou=1e-9).pairs:
            errors_s = abs(word.start_s - span.start_s) + abs(word.end_s - span.end_s)
            self.boundary_errors_s.append(errors_s / 2)
            if word in out_s:
                self.latencies_s.append(out_s[word] - span.end_s)
                self.out_s.append(out_s[word])

    @property
    def word_error_rate(self) -> float:
        return self.errors / max(self.words, 1)

    @property
    def false_words_per_minute(self) -> float:
        return 60 * self.false_words / max(self.seconds, 1e-9)

    @property
    def boundary_error_s(self) -> float | None:
        return float(np.mean(self.boundary_errors_s)) if self.boundary_errors_s else None

    @property
    def latency_s(self) -> float | None:
        """The 95th percentile."""
        return float(np.percentile(self.latencies_s, 95)) if self.latencies_s else None


def feed_timed(
    recogniser: Recogniser, frames: Frames, timed_rows: int
) -> tuple[list[Word], list[float]]:
    """The words, and for each that one of the first `timed_rows` brought out, that row's time."""
    heard: list[Word] = []
    out_s: list[float] = []
    for row, time_s in enumerate(frames.time_s[:timed_rows].tolist()):
        heard += recogniser.feed(frames[row : row + 1])
        out_s += [time_s] * (len(heard) - len(out_s))
    return heard + (recogniser.feed(frames[timed_rows:]) if timed_rows < len(frames) else []), out_s


def score_recording(
    score: StreamScore, recording: Recording, make: Callable[[], Recogniser], timed_rows: int
) -> list[Word]:
    """Add one stream. Its first `timed_rows` are fed singly, to see when each word comes out."""
    frames, recogniser = recording.frames, make()
    heard, heard_at_s = feed_timed(recogniser, frames, timed_rows)
    heard += recogniser.flush()
    score.add(recording.spans, heard, float(np.ptp(frames.time_s)), heard_at_s)
    return heard


def joined(takes: Sequence[Take], rate_hz: float) -> Recording:
    """Single takes as one stream, with a straight line from each to the next."""
    pieces: list[Frames] = []
    spans, now_s = [], 0.0
    for take in takes:
        frames = take.frames
        if pieces:
            now_s += max(1 / rate_hz, min(_JOIN_SHARE * float(np.ptp(frames.time_s)), 0.2))
        time_s = frames.time_s - frames.time_s[0] + now_s
        pieces.append(Frames.unbroken(frames.layout, time_s, frames.values))
        spans.append(Span(take.label, now_s, float(time_s[-1])))
        now_s = spans[-1].end_s
    # The recogniser's resampler draws the lines, as the holes are short.
    return Recording(Frames.concatenate(pieces), tuple(spans))
