"""Connects to a glove's WebSocket."""

from contextlib import ExitStack

from websockets.exceptions import ConnectionClosed, WebSocketException
from websockets.sync.client import connect

from glovebench.core.errors import LinkError
from glovebench.core.formats.bodies import json_as_lines
from glovebench.hil.transports.messages import MAX_MESSAGE_BYTES, MessageLink
from glovebench.hil.transports.serial import patience_s

_OPEN_S = 3.0
_PING_S, _PONG_S = 1.0, 3.0  # a glove that loses power closes nothing


class Link(MessageLink):
    def __init__(self, address: str, baud: int) -> None:
        super().__init__()
        self.patience_s, stack = patience_s(address), ExitStack()
        self.close = stack.close
        try:
            opening = connect(
                address,
                proxy=None,  # a glove's readings go to no third machine
                compression=None,
                open_timeout=_OPEN_S,
                ping_interval=_PING_S,
                ping_timeout=_PONG_S,
                close_timeout=0.2,
                max_size=MAX_MESSAGE_BYTES,
            )
            self._socket = stack.enter_context(opening)
        except (OSError, ValueError, WebSocketException) as error:
            is_refused = isinstance(error, ConnectionRefusedError)
            why = "nothing is listening there" if is_refused else f"cannot connect ({error})"
            raise LinkError(f"{address}: {why}") from error

    def receive(self, wait_s: float) -> bytes:
        try:
            return json_as_lines(self._socket.recv(wait_s, decode=False))
        except TimeoutError:
            return b""
        except ConnectionClosed as error:
            raise ConnectionError(f"the WebSocket closed: {error}") from error

    def send(self, data: bytes) -> None:
        try:
            self._socket.send(data, text=data.isascii() and data.strip().decode().isprintable())
        except ConnectionClosed as error:
            raise ConnectionError(str(error)) from error
