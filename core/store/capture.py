"""Captures: every byte of a run with its arrival time, as MCAP."""

import json
import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import get_args

from mcap.opcode import Opcode
from mcap.records import Channel, Metadata
from mcap.writer import IndexType, Writer

from glovebench.core.data import Chunk, Event, FaultSpan, LinkDown, LinkUp, Sent, Span, Truth
from glovebench.core.errors import InputError
from glovebench.core.formats.table import StreamOptions
from glovebench.core.origin import Origin
from glovebench.core.store.files import PathLike, about, check_version, refuse_overwrite
from glovebench.core.store.mcap_records import MESSAGE, MESSAGE_HEAD, mcap_records, message, parsed

FORMAT_VERSION = 1
_LONGEST_SILENCE_S = 86_400  # a damaged arrival time would make a replay wait for years


Record = Chunk | LinkUp | LinkDown | Sent | Truth


class CaptureWriter:
    """Appends as things happen, without chunks, so that a crash keeps all up to `flush`."""

    def __init__(
        self, path: PathLike, links: int, notes: Mapping[str, str], force: bool = False
    ) -> None:
        refuse_overwrite(path, force)
        self._path = path
        with about(path):
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            self._file = Path(path).open("wb")  # noqa: SIM115 - open until close()
            self._writer = Writer(
                self._file, index_types=IndexType.METADATA, use_chunking=False, use_statistics=False
            )
            self._writer.start(library="glovebench")
            topics = {f"/link{n}/{way}": "" for n in range(links) for way in ("in", "out")}
            topics |= {"/events": "json", "/truth": "json"}
            self._topics = {
                topic: self._writer.register_channel(topic, encoding or "bytes", 0)
                for topic, encoding in topics.items()
            }
            # Last, as this also writes out the channels, which must precede our own records.
            about_it = {**notes, "version": str(FORMAT_VERSION), "links": str(links)}
            self._writer.add_metadata("glovebench", about_it)
        self.flush()

    def add(self, records: Iterable[Event | Sent]) -> None:
        pieces, topics = [], self._topics
        inward = [topics.get(f"/link{link}/in", 0) for link in range(2)]
        with about(self._path):
            for record in records:
                if isinstance(record, Chunk):
                    link, arrival_s, data = record
                    pieces.append(message(inward[link], arrival_s, data))
                elif isinstance(record, Sent):
                    pieces.append(
                        message(topics[f"/link{record.link}/out"], record.time_s, record.data)
                    )
                elif isinstance(record, LinkUp | LinkDown):
                    said = {"link": record.link, "up": isinstance(record, LinkUp)}
                    said_why = said | {"reason": getattr(record, "reason", "")}
                    said_why |= {"busy": True} if getattr(record, "is_busy", False) else {}
                    pieces.append(
                        message(topics["/events"], record.arrival_s, json.dumps(said_why).encode())
                    )
            self._file.write(b"".join(pieces))

    def add_truth(self, now_s: float, truth: Truth) -> None:
        with about(self._path):
            self._file.write(
                message(self._topics["/truth"], now_s, json.dumps(asdict(truth)).encode())
            )

    def flush(self) -> None:
        with about(self._path):
            self._file.flush()

    def close(self) -> None:
        if not self._file.closed:
            with about(self._path), self._file:
                self._writer.finish()


def _notes(path: PathLike) -> dict[str, str]:
    """Our metadata. Tools that copy only messages drop it, and the topics then tell the links."""
    topics = set()
    for kind, body in mcap_records(path):
        if kind == Opcode.METADATA and (found := parsed(Metadata, body)).name == "glovebench":
            return dict(found.metadata)
        if kind == Opcode.CHANNEL:
            topics.add(parsed(Channel, body).topic)
    if "/link0/in" not in topics:
        raise InputError("is not a glovebench capture, or is cut short before its data")
    return {"version": "1", "links": "2" if "/link1/in" in topics else "1"}


class CaptureReader:
    """`notes` and `links` come from the file's metadata; `records()` reads the rest as it goes."""

    def __init__(self, path: PathLike) -> None:
        self._path = path
        with about(path):
            self.notes = _notes(path)
            version = self.notes.get("version", "")
            check_version(int(version) if version.isdecimal() else version, FORMAT_VERSION)
            if self.notes.get("links") not in ("1", "2"):
                raise InputError("the capture is damaged: it names neither one link nor two")
            self.links = int(self.notes["links"])
            noted = (each for each in get_args(Origin) if each == self.notes.get("origin"))
            self.origin: Origin | None = next(noted, None)
            try:
                self._rate_hz = float(self.notes.get("rate_hz", 0)) or None
                self.seconds = float(self.notes.get("seconds", math.inf))  # where the run was cut
                self.messages = tuple(map(int, self.notes.get("messages", "").split()))
                # Where a failed test stopped listening, each time.
                self.listens_s = list(map(float, json.loads(self.notes.get("listens_s", "[]"))))
            except (ValueError, TypeError) as error:
                raise InputError("the capture is damaged in its notes") from error

    def as_recorded(self, given: StreamOptions) -> StreamOptions:
        """The options that it was decoded with, unless others are given."""
        spec = given.spec
        with about(self._path):
            if not spec and "layout" in self.notes:
                from glovebench.core.store.layout import parse_layout

                spec = parse_layout(self.notes["layout"])
            return replace(
                given,
                spec=spec,
                format=given.format or self.notes.get("format"),
                rate_hz=given.rate_hz or self._rate_hz,
            )

    def records(self) -> Iterator[Record]:
        topics: dict[int, str] = {}
        newest_s = 0.0
        incoming = {f"/link{link}/in": link for link in range(self.links)}
        with about(self._path):
            for kind, body in mcap_records(self._path):
                if kind == MESSAGE:
                    channel, time_ns = MESSAGE_HEAD.unpack_from(body)
                    topic, time_s = topics.get(channel, ""), time_ns / 1e9
                    if time_s > newest_s + _LONGEST_SILENCE_S:
                        raise InputError("the capture is damaged: an arrival time is wrong")
                    newest_s, data = max(newest_s, time_s), body[MESSAGE_HEAD.size :]
                    if topic in incoming:
                        yield Chunk(incoming[topic], time_s, data)
                    elif other := self._other(topic, time_s, data):
                        yield other
                elif kind == Opcode.CHANNEL:
                    declared = parsed(Channel, body)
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
                if said["up"]:
                    return LinkUp(link, time_s)
                return LinkDown(link, time_s, said["reason"], bool(said.get("busy")))
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"the capture is damaged in {topic} at {time_s:.1f} s") from error
        return None
