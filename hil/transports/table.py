"""What a transport does, and which one each scheme names."""

from importlib import import_module
from typing import Protocol

# Each scheme's module, which has a class `Link`. Port names and other URLs go to pyserial.
TRANSPORTS = {
    "serial": "glovebench.hil.transports.serial",
    "ble": "glovebench.hil.transports.ble",
    "udp": "glovebench.hil.transports.udp",
    "post": "glovebench.hil.transports.post",
    "ws": "glovebench.hil.transports.websocket",
}


class Transport(Protocol):
    """One opened link. Making one raises `LinkError` if it cannot be opened."""

    baud: int | None  # if it has one that matters
    patience_s: float  # how long it is worth reopening, once lost
    has_messages: bool  # each `receive` gives one, whose end may end a record
    descriptor: int | None  # a file descriptor that is readable when `receive` has something
    rivals: list[str]  # a line on each other sender or reader that it has noticed

    def __init__(self, address: str, baud: int) -> None: ...

    def receive(self, wait_s: float) -> bytes:
        """What has come, or nothing after `wait_s`. Raises `OSError` once the link is lost."""

    def send(self, data: bytes) -> None: ...

    def close(self) -> None: ...


def open_transport(scheme: str, address: str, baud: int) -> Transport:
    return import_module(TRANSPORTS.get(scheme, TRANSPORTS["serial"])).Link(address, baud)
