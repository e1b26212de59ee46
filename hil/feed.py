"""Reads a connection, as events or decoded."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace

from glovebench.core.data import LISTEN_ON_S, Chunk, End, Event, Sent, bytes_of
from glovebench.core.errors import (
    NO_FRAMES,
    GlovebenchError,
    InputError,
    LinkError,
    nothing_arrived,
)
from glovebench.core.formats.lines.prose import is_clean_text, quoted
from glovebench.core.formats.table import StreamOptions
from glovebench.core.stream.batch import Batch
from glovebench.core.stream.receiver import Receiver
from glovebench.hil.connection import Connection

Traffic = Sequence[Event | Sent]
Tap = Callable[[Traffic], None]

_READ_S = 20.0  # of virtual time at once: long enough to be cheap, and little memory
_BOOT_S = 3.0  # for which a board that resets when its port opens may be silent
_FIRST_FRAME_S = 10.0

_SLOW_START_S, _SLOW_LINES = 45.0, 64


class Feed:
    """`seconds` ends the stream at that stream time. Each of `taps` sees all that passes."""

    def __init__(
        self, connection: Connection, options: StreamOptions | None, seconds: float | None
    ) -> None:
        self.connection, self.source = connection, connection.source
        options = options or StreamOptions()
        options = replace(
            options, spec=options.spec or connection.spec, messages=connection.messages
        )
        self.receiver = Receiver(self.source.links, options)
        self.seconds = math.inf if seconds is None else seconds
        self.ended = self.stopped = False
        self.awaits_frames = True
        self.taps: list[Tap] = []
        self._unread: list[Event] = []
        # A plain file has no clock, so it is read ahead and handed out by its frames' own times.
        self._file_s = 0.0
        self._read_ahead: Batch | None = None

    @property
    def now_s(self) -> float:
        """How far the source has been read."""
        return self.source.now_s if self.connection.has_clock else self._file_s

    @property
    def ending(self) -> str:
        """Why no more comes, once that is so."""
        return "it was stopped" if self.stopped else "the stream ended"

    def stop(self) -> None:
        """End the stream at the next read. Safe to call from a signal handler."""
        self.stopped = True

    @contextmanager
    def tapped(self, *taps: Tap) -> Iterator[None]:
        self.taps += taps
        try:
            yield
        finally:
            self.taps = [each for each in self.taps if each not in taps]

    def send(self, data: bytes, link: int) -> None:
        self.source.write(link, data)
        for tap in self.taps:
            tap([Sent(link, self.source.now_s, data)])

    def await_start(self) -> None:
        """Until the glove has shown its format. What it sent is kept for the next read."""
        source, probe = self.source, Receiver(self.source.links, self.receiver.options)
        events = list(self._unread)
        with suppress(GlovebenchError):  # the next read meets it again
            while not self.receiver.tracks:
                probe.feed(events, source.now_s)
                is_over = self.stopped or any(isinstance(each, End) for each in events)
                patience_s = _patience_s(probe) if self.awaits_frames else _BOOT_S
                if probe.tracks or is_over or source.now_s > patience_s:
                    return
                self._unread += (events := source.read(source.now_s + LISTEN_ON_S))

    def skip_backlog(self) -> None:
        self.decode(self._read(self.source.now_s))

    def batches(self, until_s: float = math.inf) -> Iterator[Batch]:
        """Everything decoded, read by read, until `now_s` is `until_s` or the stream ends."""
        source = self.source
        if not self.connection.has_clock:
            yield from self._file_batches(until_s)
            return
        # Stream time normally ends the stream; the source's clock does if the glove falls silent.
        last_s = self.seconds * 1.02 + 3.0
        while not self.ended and source.now_s < until_s:
            goal_s = self.seconds + 0.5 if source.now_s < self.seconds else last_s
            is_over = self.stopped or source.now_s >= last_s
            yield self.decode([End(source.now_s)] if is_over else self._read(min(until_s, goal_s)))

    def events(self, seconds: float) -> Iterator[Event]:
        """The next `seconds`, without decoding them."""
        if not self.connection.has_clock and seconds < math.inf:
            yield from self._file_events(seconds)
            return
        until_s = self.source.now_s + seconds
        while not (self.ended or self.stopped) and self.source.now_s < until_s:
            yield from self._tap(self._read(until_s))

    def decode(self, events: list[Event]) -> Batch:
        """For events that were read from the source."""
        try:
            batch = self.receiver.feed(self._tap(events), self.source.now_s)
        except InputError as error:
            raise InputError(f"{self.connection.name}: {error}") from error
        batch, beyond = batch.split(self.seconds)
        self.ended |= beyond is not None
        for each in beyond.readings if beyond else ():
            self.receiver.decoders[each.link].tally.frames -= len(each.frames)
        if not self.receiver.tracks and not self.stopped:
            overdue = (
                self.source.now_s > _patience_s(self.receiver)
                or max(self.receiver.received) > 1 << 20
            )
            if self.ended or overdue:
                raise _nothing_decoded(self.connection, self.receiver)
        return batch

    def _read(self, until_s: float) -> list[Event]:
        unread, self._unread = self._unread, []
        return unread or self.source.read(min(until_s, self.source.now_s + _READ_S))

    def _tap(self, events: list[Event]) -> list[Event]:
        for tap in self.taps:
            tap(events)
        self.ended = bool(events) and isinstance(events[-1], End)
        return events

    def _file_batches(self, until_s: float) -> Iterator[Batch]:
        while (self._read_ahead or not self.ended) and self._file_s < until_s:
            whole = self._read_ahead or self.decode([End(0.0)] if self.stopped else self._read(0))
            batch, self._read_ahead = whole.split(until_s)
            if self._read_ahead:
                self._file_s = until_s
            elif len(batch.frames):
                self._file_s = float(batch.frames.time_s[-1])
            yield batch

    def _file_events(self, seconds: float) -> Iterator[Event]:
        """Only decoding shows where those seconds end in a plain file."""
        seen: list[Event | Sent] = []
        ends: dict[int, int] = {}
        # The caller judges bytes that make no frames.
        with self.tapped(seen.extend), suppress(GlovebenchError):
            for each in (r for batch in self.batches(self.now_s + seconds) for r in batch.readings):
                ends[each.link] = max(int(each.samples.end[-1]), ends.get(each.link, 0))
        for link in range(self.source.links):
            end = ends.get(link) if self._read_ahead else None
            yield Chunk(link, math.nan, bytes_of(seen, link)[:end])


def _patience_s(receiver: Receiver) -> float:
    """A glove that prints a line a second, or first calibrates, takes long to show its form."""
    heads = map(receiver.head, range(len(receiver.received)))
    is_slow = any(is_clean_text(each) and each.count(b"\n") < _SLOW_LINES for each in heads)
    return _SLOW_START_S if is_slow else _FIRST_FRAME_S


def _nothing_decoded(connection: Connection, receiver: Receiver) -> LinkError:
    link = next(at for at in range(connection.source.links) if at not in receiver.decoders)
    count = receiver.received[link]
    why = f"none of {count} bytes made a frame: check --baud, or run glovebench doctor"
    why = NO_FRAMES if connection.is_fixed else why if count else nothing_arrived(connection.name)
    if is_clean_text(head := receiver.head(link)):
        why = f"{NO_FRAMES if connection.is_fixed else 'no readings came'}: it says {quoted(head)}"
        why += " (see decode --text)"
    elif connection.firmware and not count:
        why = f"nothing arrived on its output {connection.firmware.wiring.output}"
    why = receiver.unexplained(link) or why
    return LinkError(f"{connection.name}{' (left hand)' * link}: {why}")
