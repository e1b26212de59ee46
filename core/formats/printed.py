"""What a glove prints, as lines of text."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from glovebench.core.data import Chunk, Event
from glovebench.core.formats.messages import BLE_PACKET_BYTES

_PAUSE_S = 0.25  # ends a line too, as many sketches print a letter with no newline
_LONGEST_BYTES = 1 << 12


class Line(NamedTuple):
    """`time_s` is when its last byte arrived."""

    time_s: float
    link: int
    text: str


class LineSplitter:
    """For one link. If it carries `messages`, each that does not fill a BLE packet ends a line."""

    def __init__(self, link: int, of_messages: bool) -> None:
        self._link, self._of_messages = link, of_messages
        self._tail, self._last_s = b"", math.nan

    def feed(self, events: Sequence[Event], now_s: float) -> Iterator[Line]:
        for event in events:
            is_chunk = isinstance(event, Chunk)
            if isinstance(event, Chunk) and event.link != self._link:
                continue
            if not is_chunk or event.arrival_s > self._last_s + _PAUSE_S:
                yield from self._lines(self._tail)
            if isinstance(event, Chunk):
                data, self._last_s = self._tail + event.data, event.arrival_s
                is_whole = self._of_messages and len(event.data) != BLE_PACKET_BYTES
                is_whole |= len(data) > _LONGEST_BYTES and not event.data.count(b"\n")
                end = len(data) if is_whole else max(map(data.rfind, (b"\n", b"\r"))) + 1
                yield from self._lines(data[:end], data[end:])
        if now_s > self._last_s + _PAUSE_S:
            yield from self._lines(self._tail)

    def _lines(self, data: bytes, tail: bytes = b"") -> list[Line]:
        """Control characters are spelt out, so that none reaches a terminal."""
        self._tail = tail
        texts = (each.decode(errors="backslashreplace").rstrip() for each in data.splitlines())
        return [
            Line(
                self._last_s,
                self._link,
                "".join(map(_shown, text)) if not text.isprintable() else text,
            )
            for text in texts
            if text
        ]


def _shown(character: str) -> str:
    is_safe = character.isprintable() or character == "\t"
    return character if is_safe else character.encode("unicode_escape").decode()
