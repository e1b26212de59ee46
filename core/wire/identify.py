"""Chooses and sets up a decoder from a link's first bytes."""

from __future__ import annotations

from dataclasses import dataclass

from glovebench.core.errors import InputError, unknown
from glovebench.core.stream.description import Description
from glovebench.core.stream.layout import DEFAULT_RATE_HZ, MAX_RATE_HZ, Layout
from glovebench.core.wire.binary import BinaryDecoder, find_frames, introductions
from glovebench.core.wire.columns import assign_columns
from glovebench.core.wire.dialect import Style
from glovebench.core.wire.protocol import FRAME_BYTES
from glovebench.core.wire.samples import Decoder
from glovebench.core.wire.sniff import sniff
from glovebench.core.wire.text import TextDecoder

_STYLES: dict[str, Style | None] = {
    "auto": None, "binary": None, "text": None, "csv": "delimited", "plotter": "plotter",
    "lucidgloves": "alpha", "lucidgloves-legacy": "delimited",
}  # fmt: skip
FORMATS = tuple(_STYLES)


@dataclass(frozen=True)
class StreamOptions:
    """What is known of a stream beforehand.

    `rate_hz` times text that has no time column. `expected` is a model's layout, which names
    nameless columns if their number agrees, and `expected_rate_hz` is the model's rate.
    """

    description: Description | None = None
    format: str | None = None
    rate_hz: float | None = None
    expected: Layout | None = None
    expected_rate_hz: float | None = None

    def __post_init__(self) -> None:
        if self.wire_format not in FORMATS:
            raise unknown("format", self.wire_format, FORMATS)
        if self.rate_hz is not None and not 0.1 <= self.rate_hz <= MAX_RATE_HZ:
            raise InputError(f"the rate must be 0.1 to {MAX_RATE_HZ:g} Hz, not {self.rate_hz:g}")

    @property
    def wire_format(self) -> str:
        return self.format or (self.description and self.description.format) or "auto"

    @property
    def known_rate_hz(self) -> float | None:
        described = self.description.rate_hz if self.description else None
        return self.rate_hz or described or self.expected_rate_hz


def identify(data: bytes, final: bool, options: StreamOptions, live: bool) -> Decoder | None:
    """A decoder for a link that starts with `data`, or `None` if that shows no format so far.

    Once there is an answer, more data would have given the same one.
    """
    wanted, description = options.wire_format, options.description
    starts, frames = find_frames(data if wanted in ("auto", "binary") else b"")
    before_frames = data[: starts[0] + FRAME_BYTES] if len(starts) else data
    if wanted != "binary":
        whole = final and not len(starts)
        if whole and live:
            before_frames = before_frames[: before_frames.rfind(b"\n") + 1]
        decimal = description.decimal if description else None
        if table := sniff(before_frames, whole, _STYLES[wanted], decimal):
            count = len(options.expected) if options.expected else None
            wired = (
                description if description and (description.wires or description.roles) else None
            )
            columns = assign_columns(table.dialect, table.header, table.rows, wired, count)
            if columns.channels:
                return TextDecoder(table, columns, options.known_rate_hz or DEFAULT_RATE_HZ, live)
    hellos = introductions(frames, final)
    return BinaryDecoder(hellos) if hellos else None
