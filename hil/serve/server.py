"""Plays a source to whoever connects, and passes their commands back."""

import logging
import math
import os
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing

from glovebench.core.data import End, chunks_of
from glovebench.core.errors import InputError
from glovebench.hil.connection import Source
from glovebench.hil.prompts import inbox_at
from glovebench.hil.serve.outlet import Outlet, TcpOutlet
from glovebench.hil.sources.paced import Paced
from glovebench.sim.glove import VirtualGlove

_TICK_S = 0.002  # so that frames leave one by one, as a glove's do
_LONGEST_READ_S = 5.0
_READING_S = 0.5
_MESSAGE_BYTES = 8192  # the largest datagram that every system sends


def serve(
    source: Source,
    announce: Callable[[str], None],
    port: int | None = None,
    speed: float = 1.0,
    seconds: float = math.inf,
    addresses: Sequence[str] = (),
    wearer: VirtualGlove | None = None,
) -> None:
    """Serve each link at its address, on `port` and the next, or on a pty.

    It waits while nobody listens. A `wearer` follows the prompts of a client on this machine.
    """
    if addresses and len(addresses) != source.links:
        raise InputError(f"the source has {source.links} links: give --on once for each")
    with ExitStack() as stack:
        outlets = [
            stack.enter_context(
                closing(outlet_at(addresses[link]) if addresses else _outlet(port, link))
            )
            for link in range(source.links)
        ]
        inbox = stack.enter_context(inbox_at(outlets[0].address)) if wearer else None

        def follow() -> None:
            for request in inbox.requests() if inbox else ():
                assert wearer
                _obey(wearer, request, _READING_S * speed)

        for outlet in outlets:
            announce(outlet.address)
        paced = Paced(source, speed)
        while True:
            for outlet in outlets:
                outlet.await_client()
            follow()
            if wearer and not wearer.improvises and wearer.busy_until_s > source.now_s:
                source.read(wearer.busy_until_s)  # the new client is spared the last one's signs
            paced.resume()
            try:
                _play(paced, outlets, seconds, bool(addresses), follow)
                break
            except ConnectionError:
                continue
        for outlet in outlets:
            outlet.drain()


def outlet_at(address: str) -> Outlet:
    """The glove's end of that SOURCE."""
    scheme = address.partition("://")[0].lower()
    if scheme == "ble":
        from glovebench.hil.serve.ble import BleOutlet

        return BleOutlet(address)
    from glovebench.hil.serve import network

    outlets: dict[str, Callable[[str], Outlet]] = {
        "udp": network.UdpOutlet,
        "post": network.PostOutlet,
        "ws": network.WebSocketOutlet,
    }
    if scheme not in outlets:
        raise InputError(f"--on takes a ble://, udp://, post:// or ws:// address, not {address!r}")
    return outlets[scheme](address)


def _outlet(port: int | None, link: int) -> Outlet:
    if port is not None:
        return TcpOutlet(port and port + link)
    if os.name != "posix":
        raise InputError("this system has no ptys: use --port")
    from glovebench.hil.serve.pty import PtyOutlet

    return PtyOutlet()


def _obey(wearer: VirtualGlove, request: list, reading_s: float) -> None:
    """As a person does, after a moment to read the prompt. What cannot be done is not."""
    action, *arguments = request
    if action == "improvise":
        if (known := [word for word in wearer.words if word in arguments]) or not arguments:
            wearer.improvise_from(known)
        return
    wearer.improvise_from(())
    busy_s = max(0.0, wearer.busy_until_s - wearer.now_s)
    wearer.wait(max(0.0, min(reading_s, _LONGEST_READ_S) - busy_s))
    try:
        wearer.sign(*arguments) if action == "sign" else wearer.hold(*arguments)
    except InputError as error:
        logging.getLogger("glovebench").warning(f"The wearer keeps still: {error}")


def _play(
    source: Paced,
    outlets: list[Outlet],
    seconds: float,
    by_message: bool,
    follow: Callable[[], None],
) -> None:
    while source.now_s < seconds:
        follow()
        for link, outlet in enumerate(outlets):
            if command := outlet.receive():
                source.write(link, command)
        events = source.read(min(seconds, source.now_s + _LONGEST_READ_S), _TICK_S)
        for link, outlet in enumerate(outlets):
            pieces = [each.data for each in chunks_of(events, link)]
            for data in filter(None, pieces if by_message else [b"".join(pieces)]):
                for at in range(0, len(data), _MESSAGE_BYTES):
                    outlet.send(data[at : at + _MESSAGE_BYTES])
        if events and isinstance(events[-1], End):
            return
