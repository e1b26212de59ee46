"""What a layout file says of a glove, and how that maps a decoder's channels to the user's."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from glovebench.core.errors import InputError, unknown
from glovebench.core.stream.layout import Channel, Hand, Layout, listed

TIME_UNITS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}


@dataclass(frozen=True)
class Wire:
    """`channel` is `reading * scale + offset` of `column`: a name, or a position counted from 1.

    Without a column it is the input's channel of the same name, or else the next in order.
    """

    channel: Channel
    column: str | int | None = None
    scale: float = 1.0
    offset: float = 0.0


@dataclass(frozen=True)
class Description:
    """`roles` gives the columns that are no channels: time, label, signer, session."""

    wires: tuple[Wire, ...] = ()
    roles: Mapping[str, str | int] = field(default_factory=dict)
    time_unit: str | None = None
    decimal: str | None = None
    format: str | None = None
    rate_hz: float | None = None
    baud: int | None = None

    def positions(self, header: Sequence[str]) -> list[int]:
        """The fields of a line that some wire asks for outright, counted from 0."""
        folded = [name.casefold() for name in header]
        asked = [wire.column or wire.channel.name for wire in self.wires]
        return [
            column - 1 if isinstance(column, int) else folded.index(column.casefold())
            for column in asked
            if isinstance(column, int) or column.casefold() in folded
        ]

    def rewire(self, found: Layout, positions: Sequence[int], hand: Hand | None) -> Rewiring:
        """For one sender, whose channels lie at `positions` of a line or frame.

        `hand` is given when there are two senders. Each then gets its own hand's wires, or all of
        them if they describe a single hand.
        """
        wires = self.wires or tuple(map(Wire, found.channels))
        if hand and len({wire.channel.hand for wire in wires}) > 1:
            wires = tuple(wire for wire in wires if _sending_hand(wire) == hand)
        elif hand:
            wires = tuple(Wire(w.channel.on(hand), w.column, w.scale, w.offset) for w in wires)
        named = found.on(hand) if hand else found
        by_name = all(wire.column or wire.channel.name in named for wire in wires)
        if not by_name and len(wires) != len(found):
            raise InputError(
                f"the layout has {len(wires)} channels, but the input has {listed(found.names)}: "
                "list them all in order, or give each a column"
            )
        columns = []
        for order, wire in enumerate(wires):
            column = wire.column or (wire.channel.name if by_name else None)
            if column is None:
                columns.append(order)
            elif isinstance(column, str):
                if column not in found and column not in named:
                    raise unknown("column", column, found.names)
                columns += (found if column in found else named).columns([column])
            elif column - 1 in positions:
                columns.append(positions.index(column - 1))
            else:
                raise InputError(
                    f"{wire.channel.name}: column {column} of the input holds no numbers"
                )
        return Rewiring(
            Layout(tuple(wire.channel for wire in wires)),
            columns,
            np.array([wire.scale for wire in wires], np.float32),
            np.array([wire.offset for wire in wires], np.float32),
        )


def _sending_hand(wire: Wire) -> Hand | None:
    source = Channel.named(wire.column).hand if isinstance(wire.column, str) else None
    return source or wire.channel.hand


@dataclass(frozen=True, eq=False)
class Rewiring:
    layout: Layout
    columns: list[int]
    scale: np.ndarray
    offset: np.ndarray

    def __call__(self, values: np.ndarray) -> np.ndarray:
        return values[:, self.columns] * self.scale + self.offset
