"""What the transports that carry messages share."""

import errno
import math
import queue
import socket
from urllib.parse import urlsplit

from glovebench.core.errors import InputError, LinkError, PortBusyError

MAX_MESSAGE_BYTES = 1 << 16
_MOST_RIVALS = 8
_QUEUED_MESSAGES = 4096


class MessageLink:
    """`inbox` is for those whose library calls back. An error in it says that the link is lost."""

    baud: int | None = None
    patience_s, has_messages = math.inf, True
    descriptor: int | None = None

    def __init__(self) -> None:
        self.rivals: list[str] = []
        self.inbox: queue.Queue[bytes | OSError] = queue.Queue(_QUEUED_MESSAGES)

    def receive(self, wait_s: float) -> bytes:
        try:
            message = self.inbox.get(timeout=wait_s)
        except queue.Empty:
            return b""
        if isinstance(message, OSError):
            raise message
        return message

    def turn_away(self, remark: str) -> None:
        if remark not in self.rivals and len(self.rivals) < _MOST_RIVALS:
            self.rivals.append(remark)


def host_and_port(address: str) -> tuple[str, int]:
    """Of `SCHEME://[HOST]:PORT`, on loopback unless it names a host."""
    try:
        parts = urlsplit(address)
        if parts.port is None or parts.query or parts.path.strip("/"):
            raise ValueError
    except ValueError:
        scheme = address.partition(":")[0]
        raise InputError(
            f"{address}: give a port and no more, as in {scheme}://0.0.0.0:5005"
        ) from None
    return parts.hostname or "127.0.0.1", parts.port


def family_of(host: str) -> socket.AddressFamily:
    return socket.AF_INET6 if ":" in host else socket.AF_INET


def cannot_listen(address: str, error: OSError) -> LinkError:
    if error.errno == errno.EADDRINUSE:
        return PortBusyError(f"{address}: the port is busy: close the program that listens on it")
    hint = "HOST is this computer's address, or 0.0.0.0 for all of them, and not the glove's"
    why = error.strerror if isinstance(error, PermissionError) else hint
    return LinkError(f"{address}: cannot listen there: {why}")
