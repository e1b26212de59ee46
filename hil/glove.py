"""A glove as tests and programs use it: a source with its receiver."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from types import TracebackType

from glovebench.core.errors import InputError, LinkError
from glovebench.core.inspect.observation import Observation
from glovebench.core.stream.frames import Frames
from glovebench.core.stream.layout import Layout
from glovebench.core.stream.receiver import Batch, Receiver
from glovebench.core.stream.source import Driven, End, Event, Sent, Source, Truth
from glovebench.core.wire.identify import StreamOptions

Traffic = Sequence[Event | Sent]

_READ_S = 20.0
_FIRST_FRAME_S = 10.0  # a board that resets when its port opens is silent for up to 3 s
_SETTLE_S = 1.0
_WEARER_S = (2.0, 2.0)  # to read the prompt, and for each word


def _prompt_on_terminal(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


class Glove:
    """Decodes one source, and closes it at the end of a `with` block.

    `seconds` ends the stream at that stream time. `prompt` shows a real wearer what to sign.
    Each of `taps` is called with all that is read or sent.
    """

    def __init__(
        self,
        source: Source,
        options: StreamOptions | None = None,
        *,
        name: str = "the glove",
        seconds: float | None = None,
        prompt: Callable[[str], None] = _prompt_on_terminal,
    ) -> None:
        self.source = source
        self.name = name
        self.receiver = Receiver(source.links, options)
        self.is_recording: bool = getattr(source, "is_recording", False)
        self.ended = False
        self.taps: list[Callable[[Traffic], None]] = []
        self._seconds = math.inf if seconds is None else seconds
        self._prompt = prompt
        self._due_s: float | None = None
        self.stopped = False

    def __enter__(self) -> Glove:
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.close()

    def close(self) -> None:
        self.source.close()

    def stop(self) -> None:
        """End the stream at the next read. Safe to call from a signal handler."""
        self.stopped = True

    def send(self, data: bytes, link: int | None = None) -> None:
        """Write to one link, or to every one."""
        for each in range(self.source.links) if link is None else [link]:
            self.source.write(each, data)
            for tap in self.taps:
                tap([Sent(each, self.source.now_s, data)])

    def sign(self, *words: str) -> None:
        """Have a sentence signed: by the simulated wearer, or by a real one at a prompt."""
        self._ask(lambda wearer: wearer.sign(*words), f"Sign: {' '.join(words)}", len(words))

    def hold(self, pose: str, seconds: float = 1.0) -> None:
        """Have a still pose held, such as `rest`."""
        text = f"Hold for {seconds:g} s: {pose}"
        self._ask(lambda wearer: wearer.hold(pose, seconds), text, seconds / _WEARER_S[1])

    def truth(self) -> Truth:
        """What was really signed, if the source is simulated or was recorded from one."""
        return getattr(self.source, "truth", Truth)()

    def _ask(self, drive: Callable[[Driven], None], text: str, words: float) -> None:
        if isinstance(self.source, Driven):
            drive(self.source)
            self._due_s = self.source.busy_until_s + _SETTLE_S
        elif not self.is_recording:
            self._prompt(text)
            start_s = max(self._due_s or 0.0, self.source.now_s + _WEARER_S[0])
            self._due_s = start_s + words * _WEARER_S[1]

    def frames(
        self, layout: Layout | None = None, rate_hz: float | None = None
    ) -> Iterator[Frames]:
        """Frames until what was asked of the wearer is over, or else until the stream ends.

        A model passes its `layout` and `rate_hz`, for text that has no header or no times.
        """
        if not self.receiver.tracks and layout:
            options = replace(self.receiver.options, expected=layout, expected_rate_hz=rate_hz)
            self.receiver.options = options
        due_s, self._due_s = self._due_s, None
        for batch in self.batches(math.inf if due_s is None else due_s):
            if len(batch.frames):
                yield batch.frames

    def read(self, seconds: float | None = None) -> Frames:
        """All of `frames()` at once, or those of the next `seconds`."""
        if seconds is not None:
            self._due_s = self.source.now_s + seconds
        return Frames.concatenate(list(self.frames()) or [Frames.empty(self.receiver.layout)])

    def observe(self, seconds: float | None = None) -> Observation:
        """Everything decoded in the next `seconds`, or until the stream ends."""
        until_s = math.inf if seconds is None else self.source.now_s + seconds
        return Observation.of(self.name, self.receiver, self.batches(until_s))

    def batches(self, until_s: float = math.inf) -> Iterator[Batch]:
        """Everything decoded, read by read, until `until_s` on the source's clock."""
        source = self.source
        # Stream time normally ends the stream; the source's clock does if the glove falls silent.
        last_s = self._seconds * 1.02 + 3.0
        while not self.ended and source.now_s < until_s:
            goal_s = self._seconds + 0.5 if source.now_s < self._seconds else last_s
            if self.stopped or source.now_s >= last_s:
                yield self.digest([End(source.now_s)])
            else:
                yield self.digest(source.read(min(until_s, goal_s, source.now_s + _READ_S)))

    def undecoded(self, seconds: float) -> Iterator[list[Event]]:
        """Each read of the next `seconds` on the source's clock. Only the taps see them too."""
        until_s = self.source.now_s + seconds
        while not (self.ended or self.stopped) and self.source.now_s < until_s:
            events = self.source.read(min(until_s, self.source.now_s + _READ_S))
            self._tap(events)
            yield events

    def let_pass(self, seconds: float) -> None:
        for _ in self.undecoded(seconds):
            pass

    def collect(self, seconds: float) -> list[Event]:
        return [event for events in self.undecoded(seconds) for event in events]

    def summary(self) -> Iterator[str]:
        """A line of counts for each link, and any assumption that was made."""
        for link, decoder in sorted(self.receiver.decoders.items()):
            counts = ", ".join(f"{count} {name}" for name, count in vars(decoder.tally).items())
            yield f"link {link}: {counts}" if self.source.links > 1 else counts
            if not decoder.has_clock and not self.receiver.options.known_rate_hz:
                yield f"The lines have no times, so {decoder.rate_hz:g} Hz is assumed: see --rate."

    def _tap(self, events: list[Event]) -> None:
        for tap in self.taps:
            tap(events)
        self.ended = bool(events) and isinstance(events[-1], End)

    def digest(self, events: list[Event]) -> Batch:
        """Decode events that were read from the source."""
        self._tap(events)
        try:
            batch = self.receiver.feed(events)
        except InputError as error:
            raise InputError(f"{self.name}: {error}") from error
        if len(batch.frames) and batch.frames.time_s[-1] >= self._seconds:
            batch.frames = batch.frames[batch.frames.time_s < self._seconds]
            self.ended = True
        overdue = self.source.now_s > _FIRST_FRAME_S or max(self.receiver.received) > 1 << 20
        if not self.receiver.tracks and not self.stopped and (self.ended or overdue):
            raise self._nothing_decoded()
        return batch

    def _nothing_decoded(self) -> LinkError:
        receiver = self.receiver
        link = next(at for at in range(self.source.links) if at not in receiver.decoders)
        where = self.name + (" (left hand)" if link else "")
        if self.is_recording:
            return LinkError(f"{where}: holds no glove frames and no rows of numbers as UTF-8 text")
        if not receiver.received[link]:
            return LinkError(f"{where}: nothing arrived: check the glove's power and pairing")
        return LinkError(
            f"{where}: none of {receiver.received[link]} bytes made a frame: check --baud"
        )
