"""The records of an MCAP file, chunked or not, up to wherever it was cut.

The library's own reader takes a cut record for a whole one, and is several times slower.
"""

import io
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

from mcap.data_stream import ReadDataStream
from mcap.exceptions import McapError
from mcap.opcode import Opcode
from mcap.records import Channel, Chunk, Metadata
from mcap.stream_reader import get_chunk_data_stream

from glovebench.core.errors import InputError
from glovebench.core.store.files import PathLike

MAGIC = b"\x89MCAP0\r\n"
MESSAGE, MESSAGE_HEAD = int(Opcode.MESSAGE), struct.Struct("<H4xQ8x")  # channel, log time

_RECORD_HEAD = struct.Struct("<BQ")
_pack_head, _HEAD_BYTES = struct.Struct("<BQH4xQQ").pack, MESSAGE_HEAD.size
_CHUNK = int(Opcode.CHUNK)
_ENDS = (0, int(Opcode.DATA_END))  # a power cut can leave zeros in place of the last writes
_LARGEST_RECORD = 1 << 26


def message(channel: int, time_s: float, data: bytes) -> bytes:
    """A whole record. The library's writer takes six times as long over one."""
    time_ns = round(time_s * 1e9)
    return _pack_head(MESSAGE, _HEAD_BYTES + len(data), channel, time_ns, time_ns) + data


def is_mcap(path: PathLike) -> bool:
    with Path(path).open("rb") as file:
        return file.read(len(MAGIC)) == MAGIC


def mcap_records(path: PathLike) -> Iterator[tuple[int, bytes]]:
    """The opcode and body of each whole record. A chunk's own records stand in for it."""
    with Path(path).open("rb") as file:
        if file.read(len(MAGIC)) == MAGIC:
            yield from _records(file, unpack=True)


def parsed(kind: type[Channel | Chunk | Metadata], body: bytes) -> Any:
    try:
        return kind.read(ReadDataStream(io.BytesIO(body)))
    except (McapError, ValueError, OverflowError, struct.error) as error:
        raise InputError(f"the capture is damaged in a {kind.__name__.lower()} record") from error


def _records(file: BinaryIO, unpack: bool) -> Iterator[tuple[int, bytes]]:
    while len(head := file.read(_RECORD_HEAD.size)) == _RECORD_HEAD.size:
        kind, size = _RECORD_HEAD.unpack(head)
        if kind in _ENDS:
            return
        if size > _LARGEST_RECORD or (kind == MESSAGE and size < MESSAGE_HEAD.size):
            raise InputError(f"the capture is damaged at byte {file.tell()}")
        if len(body := file.read(size)) < size:
            return
        if kind == _CHUNK and unpack:
            yield from _records(_unpacked(parsed(Chunk, body)), unpack=False)
        else:
            yield kind, body


def _unpacked(chunk: Chunk) -> BinaryIO:
    if chunk.uncompressed_size > _LARGEST_RECORD:
        raise InputError("the capture has a chunk of over 64 MiB: write it in smaller ones")
    try:
        stream, size = get_chunk_data_stream(chunk, validate_crc=True)
    except Exception as error:  # each compressor raises its own kind
        raise InputError("the capture is damaged in a chunk") from error
    if size != chunk.uncompressed_size:
        raise InputError(f"the capture has a chunk that {chunk.compression!r} does not unpack")
    return io.BytesIO(stream.read(size))
