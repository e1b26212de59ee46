"""The one loop from a glove to words, with its guards and notices."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from glovebench.core.data import Frames
from glovebench.core.errors import InputError
from glovebench.core.recognise.contract import Explanation, Recogniser, Word
from glovebench.core.recognise.model import Discerning, Model
from glovebench.core.score.stream import feed_timed
from glovebench.core.stream.batch import Batch
from glovebench.core.stream.calibration import Calibration
from glovebench.hil.feed import Feed
from glovebench.hil.watch.notices import Notices
from glovebench.hil.watch.sensors import MissingWatch, StuckWatch
from glovebench.hil.watch.stream import StreamWatch
from glovebench.hil.watch.unfamiliar import UnfamiliarWatch


class Piece(NamedTuple):
    """One read, and the words that it completed. `out_s` is when the timed ones came out."""

    batch: Batch
    words: list[Word]
    out_s: list[float]


def expect(feed: Feed, model: Model) -> None:
    """What the model needs helps with text that has no header or no times."""
    played_hz = feed.connection.assumed_rate_hz
    if played_hz and abs(played_hz / model.rate_hz - 1) > 0.15:
        raise InputError(
            f"the takes have no times, and would be played at {played_hz:g} Hz to a model of "
            f"{model.rate_hz:g} Hz: add their rate to the address, as in &rate={model.rate_hz:g}"
        )
    feed.connection.improvise_for(model.labels)
    feed.receiver.options = replace(
        feed.receiver.options,
        expected=model.layout,
        expected_rate_hz=model.rate_hz,
        counts_rows=model.rate_is_assumed,
    )


class Listener:
    """Troubles go to `notices`, if any. The first `timed_rows` are fed one by one."""

    def __init__(
        self,
        feed: Feed,
        recogniser: Model | Recogniser,
        calibration: Calibration | None = None,
        notices: Notices | None = None,
        timed_rows: int = 0,
        explain: Callable[[Explanation], None] | None = None,
    ) -> None:
        self._feed, self._timed_rows = feed, timed_rows
        self._model = model = recogniser if isinstance(recogniser, Model) else None
        if isinstance(recogniser, Model):
            expect(feed, recogniser)
            is_watched = notices and isinstance(recogniser.engine, Discerning)
            watch = UnfamiliarWatch(notices, explain) if notices and is_watched else explain
            recogniser = recogniser.recogniser(calibration, watch)
        elif calibration:
            raise InputError("a calibration goes with a model, not with a recogniser of your own")
        self._recogniser = recogniser
        self._batches = StreamWatch(feed, notices).batches if notices else feed.batches
        self._channels: list[MissingWatch | StuckWatch] = []
        if notices:
            self._channels = [MissingWatch(notices)]
            self._channels += [StuckWatch(model.layout, model.reference, notices)] if model else []

    def pieces(self, until_s: float = math.inf) -> Iterator[Piece]:
        """Up to that time on the feed's clock. Words that are held back stay so."""
        for batch in self._batches(until_s):
            yield Piece(batch, *self._hear(batch.frames) if len(batch.frames) else ([], []))

    def last_piece(self) -> Piece:
        return Piece(Batch(Frames.empty(self._feed.receiver.layout)), self._recogniser.flush(), [])

    def to_end(self, until_s: float = math.inf) -> Iterator[Piece]:
        yield from self.pieces(until_s)
        yield self.last_piece()

    def _hear(self, frames: Frames) -> tuple[list[Word], list[float]]:
        used = frames
        if model := self._model:
            try:
                model.check_fits(frames.layout)
                model.check_rate(self._feed.receiver.rate_hz)
            except InputError as error:
                name = self._feed.connection.name
                raise InputError(f"the model does not fit {name}: {error}") from error
            used = frames.select(model.layout)
        for watch in self._channels:
            watch.see(used)
        timed_rows, self._timed_rows = self._timed_rows, max(0, self._timed_rows - len(frames))
        return feed_timed(self._recogniser, frames, timed_rows)
