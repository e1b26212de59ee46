"""One string opens any source."""

from __future__ import annotations

import math
import os
import re
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from urllib.parse import quote

from glovebench.core.data import GloveSpec
from glovebench.core.errors import InputError
from glovebench.core.formats.packing import FrameShape
from glovebench.core.formats.protocol import DEFAULT_BAUD
from glovebench.core.formats.table import StreamOptions
from glovebench.core.store.files import PathLike, about
from glovebench.core.store.tables import file_options
from glovebench.hil.connection import Connection, SourceKind
from glovebench.hil.glove import Glove
from glovebench.hil.sources.files import open_recorded
from glovebench.hil.sources.paced import Paced, with_arrival_times

# Any other scheme is a transport's.
_KINDS: dict[str, SourceKind] = {
    "sim": "simulated", "avr": "simulated", "native": "simulated", "": "recorded",
}  # fmt: skip
_PORT_NAME = re.compile(r"(\\\\\.\\)?COM\d+$", re.IGNORECASE)


@dataclass(frozen=True)
class Address:
    """A SOURCE, and what can be told of it without opening it. A file has no scheme."""

    text: str
    scheme: str

    @classmethod
    def of(cls, address: PathLike) -> Address:
        text = os.fspath(address)
        if found := re.match(r"(\w+)://", text):
            return cls(text, found[1].lower())
        if _PORT_NAME.match(text):  # Windows would open it in order to stat it
            return cls(text, "serial")
        is_device = text.startswith("/dev/") and not Path(text).is_file()
        return cls(text, "serial" if is_device or Path(text).is_char_device() else "")

    @property
    def kind(self) -> SourceKind:
        return _KINDS.get(self.scheme, "live")

    def with_query(self, *queries: str, **keys: object) -> str:
        """Leaving out keys that are `None`."""
        items = [*queries, *(f"{k}={quote(str(v))}" for k, v in keys.items() if v is not None)]
        return self.text + ("&" if "?" in self.text else "?") * bool(items) + "&".join(items)

    def files(self) -> list[Path]:
        """The files and folders that opening it would read."""
        if self.kind != "simulated":
            return [Path(self.text)] if self.kind == "recorded" else []
        from glovebench.hil.sources.simulated import Query

        return Query.of(self.text).files()


def connect(
    address: PathLike,
    left: PathLike | None = None,
    *,
    baud: int | None = None,
    reconnect_s: float | None = None,
    improvise: bool = True,
) -> Connection:
    """`left` adds a second link. With `improvise`, a simulated wearer signs without being asked."""
    addresses = [Address.of(each) for each in (address, left) if each is not None]
    first = addresses[0]
    if left is not None and (first.kind != addresses[1].kind or first.kind == "simulated"):
        raise InputError(
            "--left joins two ports or two files; for two simulated links use sim://?board.links=2"
        )
    if first.kind == "recorded":
        if (path := Path(first.text)).suffix.lower() == ".ino" or any(path.glob("*.ino")):
            raise InputError(f'{path} is a sketch: run it as "avr://?sketch={path}", or native://')
        return open_recorded([each.text for each in addresses])
    if first.kind == "simulated":
        from glovebench.hil.sources.simulated import open_simulated

        return open_simulated(first.text, improvise)
    from glovebench.hil.prompts import ask_served, is_served
    from glovebench.hil.sources.live import LiveSource
    from glovebench.hil.transports.table import open_transport

    openers = [partial(open_transport, a.scheme, a.text, baud or DEFAULT_BAUD) for a in addresses]
    ask = partial(ask_served, first.text) if is_served(first.text) else None
    source = LiveSource(openers, reconnect_s)
    return Connection(
        source,
        "live",
        first.text,
        baud=lambda: source.baud,
        messages=source.messages,
        rivals=source.rivals,
        ask_served=ask,
        is_improvised=improvise,
    )


def stream_options(
    layout: PathLike | None = None,
    format: str | None = None,
    rate_hz: float | None = None,
    decimal: str | None = None,
) -> StreamOptions:
    if decimal not in (None, ".", ","):
        raise InputError(f"the decimal mark must be . or , and not {decimal!r}")
    options = StreamOptions(GloveSpec(decimal=decimal) if decimal else None, format, rate_hz)
    if layout is None:
        return options
    from glovebench.core.store.layout import load_layout

    with about(layout):
        spec = load_layout(layout)
        return replace(options, spec=replace(spec, decimal=decimal or spec.decimal))


def _check_start_shows(options: StreamOptions, connection: Connection) -> None:
    if options.spec and options.spec.packed and not FrameShape(options.spec.packed).shows_its_start:
        connection.source.close()
        raise InputError(
            f"{connection.name}: on a port, packed frames need sync bytes, end bytes or a checksum "
            "to show where each one starts"
        )


def open_glove(
    address: PathLike = "sim://",
    left: PathLike | None = None,
    *,
    layout: PathLike | None = None,
    format: str | None = None,
    baud: int | None = None,
    rate_hz: float | None = None,
    seconds: float | None = None,
    speed: float | None = None,
    reconnect_s: float | None = None,
    improvise: bool = False,
) -> Glove:
    """Open a SOURCE. A recording or simulation runs flat out, or at `speed` times real time."""
    options = stream_options(layout, format, rate_hz)
    baud = baud or (options.spec.baud if options.spec else None)
    connection = connect(address, left, baud=baud, reconnect_s=reconnect_s, improvise=improvise)
    if connection.kind == "live" and len(connection.messages) < connection.source.links:
        _check_start_shows(options, connection)
    if capture := connection.capture:
        options = capture.as_recorded(options)
        seconds = min(math.inf if seconds is None else seconds, capture.seconds)
    elif not connection.has_clock:
        options = file_options(address, options)
    if speed and connection.kind != "live":
        connection = with_arrival_times(connection, options)
        connection = replace(connection, source=Paced(connection.source, speed))
    return Glove(connection, options, seconds)
