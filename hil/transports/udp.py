"""Listens for a glove's datagrams."""

import select
import socket
import time
from contextlib import suppress

from glovebench.core.formats.bodies import json_as_lines
from glovebench.hil.transports.messages import (
    MAX_MESSAGE_BYTES,
    MessageLink,
    cannot_listen,
    family_of,
    host_and_port,
)

_RESTART_S = 1.0  # a glove that was silent this long may come back on another port
_BUFFER_BYTES = 1 << 22


class Link(MessageLink):
    def __init__(self, address: str, baud: int) -> None:
        super().__init__()
        host, port = host_and_port(address)
        self._socket = socket.socket(family_of(host), socket.SOCK_DGRAM)
        self.close = self._socket.close
        try:
            self._socket.bind((host, port))
        except OSError as error:
            self.close()
            raise cannot_listen(address, error) from error
        with suppress(OSError):
            self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, _BUFFER_BYTES)
        self._sender: tuple[str, int] | None = None
        self._before: tuple[str, int] | None = None
        self._keeps_port, self._heard_s = False, 0.0

    def receive(self, wait_s: float) -> bytes:
        if not select.select([self._socket], [], [], wait_s)[0]:
            return b""
        try:
            data, sender = self._socket.recvfrom(MAX_MESSAGE_BYTES)
        except ConnectionResetError:  # Windows, after a datagram of ours found nobody
            return b""
        return json_as_lines(data) if data and self._is_glove(sender[:2]) else b""

    def _is_glove(self, sender: tuple[str, int]) -> bool:
        """Some gloves send each datagram from a new port, and others take one at each start."""
        known, now_s = self._sender, time.monotonic()
        if known and sender != known:
            is_held = self._keeps_port and now_s - self._heard_s < _RESTART_S
            if sender[0] != known[0] or is_held:
                self.turn_away(
                    "Ignored {}:{}: this link keeps to its first sender.".format(*sender)
                )
                return False
        self._keeps_port = sender in (known, self._before)
        self._before = known if sender != known else self._before
        self._sender, self._heard_s = sender, now_s
        return True

    def send(self, data: bytes) -> None:
        if not self._sender:
            raise ConnectionError("no glove has sent anything yet")
        self._socket.sendto(data, self._sender)
