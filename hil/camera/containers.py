"""Whether a video file is shorter than its container says. Its count of frames cannot tell."""

from pathlib import Path
from typing import BinaryIO

_MATROSKA = b"\x1a\x45\xdf\xa3"
_UNKNOWN = 0, 0xFFFFFFFF  # the sizes that a recorder leaves when it streams


def missing_bytes(path: Path) -> int:
    """Of an AVI, MP4, MOV, MKV or WebM file. Any other has none."""
    size = path.stat().st_size
    with path.open("rb") as file:
        head = file.read(8)
        if head.startswith(b"RIFF"):
            length = int.from_bytes(head[4:], "little")
            end = 0 if length in _UNKNOWN else 8 + length
        elif head.startswith(_MATROSKA):
            end = _end_of_segment(file)
        else:
            end = _end_of_media(file, size) if head[4:] == b"ftyp" else 0
    return max(0, end - size)


def _end_of_segment(file: BinaryIO) -> int:
    """A header and then the segment, each a name of four bytes and a size of one to eight."""
    end = 0
    for _ in range(2):
        file.seek(end + 4)
        data = file.read(8).ljust(8, b"\0")
        width = min(8, 9 - data[0].bit_length())
        all_ones = (1 << 7 * width) - 1
        if (length := int.from_bytes(data[:width], "big") & all_ones) == all_ones:
            return 0
        end += 4 + width + length
    return end


def _end_of_media(file: BinaryIO, size: int) -> int:
    """Phones put data of their own after the boxes, so only those of the media are believed."""
    start = end = 0
    while start + 8 <= size:
        file.seek(start)
        head = file.read(16)
        length = int.from_bytes(head[:4], "big")
        length = int.from_bytes(head[8:], "big") if length == 1 else length
        if length < 8:
            break
        start += length
        end = start if head[4:8] == b"mdat" else end
    return end
