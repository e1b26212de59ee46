"""Layout files: the TOML that describes somebody's glove."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Literal

import tomli_w
from pydantic import Field, PositiveInt

from glovebench.core.errors import InputError
from glovebench.core.store.files import PathLike, about, tomllib, write_atomically
from glovebench.core.store.schema import Strict, validated
from glovebench.core.stream.description import Description, Wire
from glovebench.core.stream.layout import MAX_RATE_HZ, Channel, Hand, Kind, Layout

_Name = Annotated[str, Field(min_length=1)]
_Column = PositiveInt | _Name


class _ChannelEntry(Strict):
    name: _Name
    column: _Column | None = None
    kind: Kind | None = None
    hand: Hand | None = None
    unit: str = ""
    low: float | None = None
    high: float | None = None
    scale: float = 1.0
    offset: float = 0.0
    invert: bool = False

    def wire(self) -> Wire:
        guess = Channel.named(self.name)
        kind, hand = self.kind or guess.kind, self.hand or guess.hand
        channel = Channel(self.name, kind, hand, self.unit, self.low, self.high)
        if not self.invert:
            return Wire(channel, self.column, self.scale, self.offset)
        # Mirrored within the sensor's limits, so that counts stay counts.
        mirror = (self.low or 0.0) + (self.high or 0.0)
        return Wire(channel, self.column, -self.scale, mirror - self.offset)


class _LayoutFile(Strict):
    version: Literal[1] = 1
    format: str | None = None
    rate_hz: Annotated[float, Field(ge=0.1, le=MAX_RATE_HZ)] | None = None
    baud: PositiveInt | None = None
    decimal: Literal[".", ","] | None = None
    time_column: _Column | None = None
    time_unit: Literal["s", "ms", "us", "ns"] | None = None
    label_column: _Column | None = None
    signer_column: _Column | None = None
    session_column: _Column | None = None
    hand_column: _Column | None = None
    channel: list[_ChannelEntry] = Field(default_factory=list)


def load_layout(path: PathLike) -> Description:
    with about(path):
        return parse_layout(Path(path).read_text(encoding="utf-8-sig"))


def parse_layout(text: str) -> Description:
    file = validated(_LayoutFile, tomllib.loads(text))
    wires = tuple(entry.wire() for entry in file.channel)
    Layout(tuple(wire.channel for wire in wires))  # refuses a name used twice
    for channel in (wire.channel for wire in wires):
        if channel.low is not None and channel.high is not None and channel.low >= channel.high:
            raise InputError(f"{channel.name}: low must be below high; to flip it, use invert")
    roles = {key.removesuffix("_column"): at for key, at in file if key.endswith("_column") and at}
    return Description(
        wires, roles, file.time_unit, file.decimal, file.format, file.rate_hz, file.baud
    )


def save_layout(description: Description, path: PathLike) -> None:
    write_atomically(path, layout_text(description).encode())


def layout_text(description: Description) -> str:
    channels = [
        _ChannelEntry(
            **vars(wire.channel), column=wire.column, scale=wire.scale, offset=wire.offset
        )
        for wire in description.wires
    ]
    fields = {
        key: value for key, value in vars(description).items() if key not in ("wires", "roles")
    }
    fields |= {f"{role}_column": column for role, column in description.roles.items()}
    head = {"version": 1} | _LayoutFile(**fields).model_dump(exclude_defaults=True)
    parts = [tomli_w.dumps(head)]
    parts += [
        "[[channel]]\n" + tomli_w.dumps(c.model_dump(exclude_defaults=True)) for c in channels
    ]
    return "\n".join(parts)
