"""Captures: every byte of a run with its arrival time, as unchunked MCAP."""

from __future__ import annotations

import io
import json
import math
import struct
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from mcap.data_stream import ReadDataStream
from mcap.exceptions import McapError
from mcap.opcode import Opcode
from mcap.records import Channel, Metadata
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
_RECORD_HEAD = struct.Struct("<BQ")
_MESSAGE, _MESSAGE_HEAD = int(Opcode.MESSAGE), struct.Struct("<H4xQ8x")  # channel, log time
_ENDS = (0, int(Opcode.DATA_END))  # a power cut can leave zeros in place of the last writes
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


def _parsed(kind: type[Channel] | type[Metadata], body: bytes) -> Any:
    try:
        return kind.read(ReadDataStream(io.BytesIO(body)))
    except (McapError, ValueError, struct.error) as error:
        raise InputError("the capture is damaged in its head") from error


class CaptureReader:
    """`notes` and `links` come from the file's head; `records()` reads the rest as it goes."""

    def __init__(self, path: PathLike) -> None:
        self._path = path
        with about(path):
            kind, body = next((r for r in self._mcap_records() if r[0] != Opcode.HEADER), (0, b""))
            first = _parsed(Metadata, body) if kind == Opcode.METADATA else None
            if not first or first.name != "glovebench":
                raise InputError("is not a glovebench capture, or is cut short before its data")
            self.notes: dict[str, str] = first.metadata
            version = self.notes.get("version", "")
            check_version(int(version) if version.isdecimal() else version, FORMAT_VERSION)
            if self.notes.get("links") not in ("1", "2"):
                raise InputError("the capture is damaged: it names neither one link nor two")
            self.links = int(self.notes["links"])

    def _mcap_records(self) -> Iterator[tuple[int, bytes]]:
        """The opcode and body of each whole record.

        The library's reader takes a cut record for a whole one, and is several times slower.
        """
        with Path(self._path).open("rb") as file:
            if file.read(len(MAGIC)) != MAGIC:
                return
            while len(head := file.read(_RECORD_HEAD.size)) == _RECORD_HEAD.size:
                kind, size = _RECORD_HEAD.unpack(head)
                if kind in _ENDS:
                    return
                if size > _LARGEST_RECORD or (kind == _MESSAGE and size < _MESSAGE_HEAD.size):
                    raise InputError(f"the capture is damaged at byte {file.tell()}")
                if len(body := file.read(size)) == size:
                    yield kind, body

    def records(self) -> Iterator[Record]:
        topics: dict[int, str] = {}
        newest_s = 0.0
        incoming = {f"/link{link}/in": link for link in range(self.links)}
        with about(self._path):
            for kind, body in self._mcap_records():
                if kind == _MESSAGE:
                    channel, time_ns = _MESSAGE_HEAD.unpack_from(body)
                    topic, time_s = topics.get(channel, ""), time_ns / 1e9
                    if time_s > newest_s + _LONGEST_SILENCE_S:
                        raise InputError("the capture is damaged: an arrival time is wrong")
                    newest_s, data = max(newest_s, time_s), body[_MESSAGE_HEAD.size :]
                    if topic in incoming:
                        yield Chunk(incoming[topic], time_s, data)
                    elif other := self._other(topic, time_s, data):
                        yield other
                elif kind == Opcode.CHANNEL:
                    declared = _parsed(Channel, body)
                    topics[declared.id] = declared.topic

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
