"""Captures: every byte of a run with its arrival time, as unchunked MCAP."""

from __future__ import annotations

import json
import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import IO, Any

from mcap.records import Channel, Message, Metadata
from mcap.stream_reader import StreamReader
from mcap.writer import IndexType, Writer

from glovebench.core.errors import InputError
from glovebench.core.store.files import PathLike, about, check_version, refuse_overwrite
from glovebench.core.stream.source import (
    Chunk,
    Event,
    FaultSpan,
    LinkDown,
    LinkUp,
    Sent,
    Span,
    Truth,
)

FORMAT_VERSION = 1
MAGIC = b"\x89MCAP0\r\n"
_LARGEST_RECORD = 1 << 26
_LONGEST_SILENCE_S = 86_400


Record = Chunk | LinkUp | LinkDown | Sent | Truth


class CaptureWriter:
    """Appends as things happen, so that a crash keeps all up to the last `flush`."""

    def __init__(
        self, path: PathLike, links: int, notes: Mapping[str, str], force: bool = False
    ) -> None:
        refuse_overwrite(path, force)
        self._path = path
        with about(path):
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            self._file = Path(path).open("wb")  # noqa: SIM115 - open until close()
            self._writer = Writer(self._file, index_types=IndexType.NONE, use_chunking=False)
            self._writer.start(library="glovebench")
            about_it = {**notes, "version": str(FORMAT_VERSION), "links": str(links)}
            self._writer.add_metadata("glovebench", about_it)
            topics = {f"/link{n}/{way}": "" for n in range(links) for way in ("in", "out")}
            topics |= {"/events": "json", "/truth": "json"}
            self._topics = {
                topic: self._writer.register_channel(topic, encoding or "bytes", 0)
                for topic, encoding in topics.items()
            }
        self.flush()

    def add(self, records: Iterable[Event | Sent]) -> None:
        with about(self._path):
            for record in records:
                if isinstance(record, Chunk):
                    self._add(f"/link{record.link}/in", record.arrival_s, record.data)
                elif isinstance(record, Sent):
                    self._add(f"/link{record.link}/out", record.time_s, record.data)
                elif isinstance(record, LinkUp | LinkDown):
                    said = {"link": record.link, "up": isinstance(record, LinkUp)}
                    said_why = said | {"reason": getattr(record, "reason", "")}
                    self._add("/events", record.arrival_s, json.dumps(said_why).encode())

    def add_truth(self, now_s: float, truth: Truth) -> None:
        with about(self._path):
            self._add("/truth", now_s, json.dumps(asdict(truth)).encode())

    def _add(self, topic: str, time_s: float, data: bytes) -> None:
        time_ns = round(time_s * 1e9)
        self._writer.add_message(self._topics[topic], time_ns, data, time_ns)

    def flush(self) -> None:
        with about(self._path):
            self._file.flush()

    def close(self) -> None:
        if not self._file.closed:
            with about(self._path), self._file:
                self._writer.finish()


class _CutShortError(Exception):
    """The file ends in the middle of a record."""


class _WholeReads:
    """The MCAP reader takes a short read for a whole one, which would invent half a message."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file

    def read(self, size: int) -> bytes:
        if not 0 <= size <= _LARGEST_RECORD:
            raise ValueError("a record's length is wrong")
        data = self._file.read(size)
        if len(data) < size:
            raise _CutShortError
        return data


class CaptureReader:
    """`notes` and `links` come from the file's head; `records()` reads the rest as it goes."""

    def __init__(self, path: PathLike) -> None:
        self._path = path
        with about(path):
            head = (each for each in self._mcap_records() if isinstance(each, Metadata | Message))
            first = next(head, None)
            if not isinstance(first, Metadata) or first.name != "glovebench":
                raise InputError("is not a glovebench capture, or is cut short before its data")
            self.notes: dict[str, str] = first.metadata
            version = self.notes.get("version", "")
            check_version(int(version) if version.isdecimal() else version, FORMAT_VERSION)
            if self.notes.get("links") not in ("1", "2"):
                raise InputError("the capture is damaged: it names neither one link nor two")
            self.links = int(self.notes["links"])

    def _mcap_records(self) -> Iterator[Any]:
        with Path(self._path).open("rb") as file:
            stream: Any = _WholeReads(file)
            try:
                yield from StreamReader(stream, emit_chunks=True).records
            except _CutShortError:
                return
            except OSError:
                raise
            except Exception as error:  # the reader raises whatever struct or codecs do
                raise InputError(f"the capture is damaged at byte {file.tell()}") from error

    def records(self) -> Iterator[Record]:
        topics: dict[int, str] = {}
        newest_s = 0.0
        incoming = {f"/link{link}/in": link for link in range(self.links)}
        with about(self._path):
            for record in self._mcap_records():
                if isinstance(record, Message):
                    topic, time_s = topics.get(record.channel_id, ""), record.log_time / 1e9
                    if time_s > newest_s + _LONGEST_SILENCE_S:
                        raise InputError("the capture is damaged: an arrival time is wrong")
                    newest_s = max(newest_s, time_s)
                    if topic in incoming:
                        yield Chunk(incoming[topic], time_s, record.data)
                    elif other := self._other(topic, time_s, record.data):
                        yield other
                elif isinstance(record, Channel):
                    topics[record.id] = record.topic

    def _other(self, topic: str, time_s: float, data: bytes) -> Record | None:
        if topic in ("/link0/out", "/link1/out"):
            return Sent(int(topic[5]), time_s, data)
        try:
            if topic == "/truth":
                said = json.loads(data)
                words = tuple(Span(**word) for word in said["words"])
                if not all(math.isfinite(word.end_s - word.start_s) for word in words):
                    raise ValueError
                return Truth(words, tuple(FaultSpan(**fault) for fault in said["faults"]))
            if topic == "/events":
                said = json.loads(data)
                link = range(self.links).index(said["link"])
                return (
                    LinkUp(link, time_s) if said["up"] else LinkDown(link, time_s, said["reason"])
                )
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"the capture is damaged in {topic} at {time_s:.1f} s") from error
        return None
