"""Recordings as sources. They replay as fast as they are read."""

from __future__ import annotations

import json
import math
from collections.abc import Sequence
from pathlib import Path

from glovebench.core.errors import InputError
from glovebench.core.store.capture import MAGIC, CaptureReader
from glovebench.core.store.files import about
from glovebench.core.stream.source import Chunk, End, Event, LinkDown, LinkUp, Truth
from glovebench.core.wire.identify import StreamOptions

_PIECE_BYTES = 1 << 18


def is_capture(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(MAGIC)) == MAGIC


class PlainFiles:
    """A log or a dump of raw bytes for each link. There are no arrival times, and so no clock."""

    is_recording = True
    now_s = 0.0

    def __init__(self, paths: Sequence[Path]) -> None:
        self.links = len(paths)
        self._files = []
        for path in paths:
            with about(path):
                self._files.append(path.open("rb"))

    def read(self, until_s: float) -> list[Event]:
        pieces = [file.read(_PIECE_BYTES) for file in self._files]
        chunks: list[Event] = [
            Chunk(link, math.nan, data) for link, data in enumerate(pieces) if data
        ]
        return chunks or [End(0.0)]

    def write(self, link: int, data: bytes) -> None:
        pass

    def close(self) -> None:
        for file in self._files:
            file.close()


class CaptureSource:
    """A capture, on the clock that it was recorded by."""

    is_recording = True

    def __init__(self, path: Path) -> None:
        self._reader = CaptureReader(path)
        self.links = self._reader.links
        self.notes = self._reader.notes
        self.now_s = 0.0
        self.listens_s: list[float] = []  # where a failed test stopped listening, each time
        self._records = self._reader.records()
        self._truth: Truth | None = None
        self._next = self._next_event()

    def as_recorded(self, given: StreamOptions) -> tuple[StreamOptions, float | None]:
        """The options that it was decoded with, unless others are given, and where it was cut."""
        notes, description = self.notes, given.description
        if not description and "layout" in notes:
            from glovebench.core.store.layout import parse_layout

            description = parse_layout(notes["layout"])
        try:
            rate_hz, seconds = (
                float(notes[key]) if key in notes else None for key in ("rate_hz", "seconds")
            )
            self.listens_s = [float(each) for each in json.loads(notes.get("listens_s", "[]"))]
        except (ValueError, TypeError) as error:
            raise InputError("the capture is damaged in its notes") from error
        wire_format = given.format or notes.get("format")
        return StreamOptions(description, wire_format, given.rate_hz or rate_hz), seconds

    def _next_event(self) -> Event | None:
        for record in self._records:
            if isinstance(record, Chunk | LinkUp | LinkDown):
                return record
            if isinstance(record, Truth):
                self._truth = record
        self._truth = self._truth or Truth()
        return None

    def read(self, until_s: float) -> list[Event]:
        events = []
        while self._next and self._next.arrival_s <= until_s:
            events.append(self._next)
            self.now_s = max(self.now_s, self._next.arrival_s)
            self._next = self._next_event()
        if not self._next:
            return [*events, End(self.now_s)]
        self.now_s = max(self.now_s, until_s)
        return events

    def truth(self) -> Truth:
        if self._truth is None:
            truths = (each for each in self._reader.records() if isinstance(each, Truth))
            self._truth = next(truths, Truth())
        return self._truth

    def write(self, link: int, data: bytes) -> None:
        pass

    def close(self) -> None:
        self._records = iter(())
