"""A glove as tests and programs use it."""

from __future__ import annotations

import logging

from glovebench.core.data import Frames, Truth
from glovebench.core.errors import InputError
from glovebench.core.formats.table import StreamOptions
from glovebench.core.inspect.observation import Observation
from glovebench.core.recognise.contract import Recogniser, Word
from glovebench.core.recognise.model import Model
from glovebench.core.stream.calibration import Calibration
from glovebench.hil.connection import Connection
from glovebench.hil.feed import Feed
from glovebench.hil.listener import Listener
from glovebench.hil.printout import Printout
from glovebench.hil.watch.notices import Notices
from glovebench.hil.wearer import Wearer


class Glove:
    """Joins a `feed` to its `wearer`, who gets `word_s` for each word if real.

    `source` is the virtual glove itself, where there is one. A `with` block closes it.
    """

    def __init__(
        self,
        connection: Connection,
        options: StreamOptions | None = None,
        seconds: float | None = None,
    ) -> None:
        self.connection, self.name, self.origin = connection, connection.name, connection.origin
        self.source = connection.wearer or connection.source
        self.feed = Feed(connection, options, seconds)
        self.wearer = Wearer(self.feed)
        self.word_s = 2.0
        self._printout = Printout(self.feed)
        self._unread_lines: list[str] = []

    def __repr__(self) -> str:
        return f"<Glove {self.name!r}: {self.connection.kind}, at {self.feed.now_s:.1f} s>"

    def __enter__(self) -> Glove:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self.feed.source.close()

    def send(self, data: bytes, link: int | None = None) -> None:
        """Write to one link, or to every one."""
        for each in range(self.source.links) if link is None else [link]:
            self.feed.send(data, each)

    def sign(self, *words: str) -> None:
        """Have a sentence signed: by the simulated wearer, or by a real one at a prompt."""
        self.wearer.sign(words, self.word_s)

    def hold(self, pose: str, seconds: float = 1.0, text: str = "") -> None:
        """Have a still pose held, such as `rest`. `text` words it for a real wearer."""
        self.wearer.hold(pose, seconds, text)

    def press(self, button: int | str, seconds: float = 0.3) -> None:
        """Have a button pressed, by its pin or its name in the board file."""
        self.wearer.press(button, seconds)

    def set_pin(self, pin: int | str, value: float | bool, seconds: float = 1.0) -> None:
        """Put a level (`True` or `False`) or analog counts on the firmware's pin, for good.

        That comes after what was asked before, and `seconds` pass until the next request.
        """
        self.wearer.set_pin(pin, value, seconds)

    def pin(self, pin: int | str) -> bool:
        """Whether the firmware drives that pin high, once the wearer is done."""
        parts = self.wearer.parts()
        self._catch_up()
        return parts.is_high(pin)

    def printed(self, seconds: float | None = None) -> list[str]:
        """The lines of text in the next `seconds`, or until the wearer is done."""
        lines, self._unread_lines = self._unread_lines, []
        if seconds is not None or not lines or self.wearer.is_busy:
            lines += (
                e.text for more in self._printout.lines(self.wearer.done_s(seconds)) for e in more
            )
        return lines

    def displayed(self) -> list[str]:
        """The rows of the firmware's LCD, once the wearer is done."""
        if not (lcd := self.wearer.parts().lcd):
            raise InputError(f"{self.name} has no LCD: describe it in a board file")
        self._catch_up()
        return list(lcd.rows)

    def _catch_up(self) -> None:
        if self.wearer.is_busy or not self.feed.now_s:
            self._unread_lines = self.printed()

    def truth(self) -> Truth:
        """What was really signed, if the source is simulated or was recorded from one."""
        return self.connection.truth()

    def read(self, seconds: float | None = None) -> Frames:
        """The next `seconds`, or all until the wearer is done, or else the stream is."""
        batches = self.feed.batches(self.wearer.done_s(seconds))
        pieces = [batch.frames for batch in batches if len(batch.frames)]
        return Frames.concatenate(pieces or [Frames.empty(self.feed.receiver.layout)])

    def observe(self, seconds: float | None = None) -> Observation:
        """The same stretch, with arrival times, losses and skipped lines."""
        until_s = self.wearer.done_s() if seconds is None else self.feed.now_s + seconds
        return Observation.of(self.name, self.feed.receiver, self.feed.batches(until_s))

    def listen(
        self, recogniser: Model | Recogniser, calibration: Calibration | None = None
    ) -> list[Word]:
        """The words in the same stretch, by a model or a recogniser of your own."""
        notices = Notices(logging.getLogger("glovebench").warning)
        pieces = Listener(self.feed, recogniser, calibration, notices).to_end(self.wearer.done_s())
        return [word for piece in pieces for word in piece.words]
