"""Listens for a glove's HTTP POSTs, on any path. What we send goes in the next answer."""

import os
import queue
import socketserver
import threading
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler

from glovebench.core.formats.bodies import posted
from glovebench.hil.transports.messages import (
    MAX_MESSAGE_BYTES,
    MessageLink,
    cannot_listen,
    family_of,
    host_and_port,
)

_IDLE_S = 10.0  # until a connection that is kept open and unused is closed


class Link(MessageLink):
    def __init__(self, address: str, baud: int) -> None:
        super().__init__()
        self._sender, self._answer, self._lock = "", b"", threading.Lock()
        self.is_closed = False
        try:
            self._server = _Server(host_and_port(address), self)
        except OSError as error:
            raise cannot_listen(address, error) from error
        threading.Thread(target=self._server.serve_forever, args=(0.2,), daemon=True).start()

    def is_glove(self, sender: str) -> bool:
        with self._lock:
            self._sender = self._sender or sender
        if sender != self._sender:
            self.turn_away(f"Ignored {sender}: this link keeps to its first sender.")
        return sender == self._sender

    def send(self, data: bytes) -> None:
        with self._lock:
            self._answer = (self._answer + data)[-MAX_MESSAGE_BYTES:]

    def take_answer(self) -> bytes:
        with self._lock:
            answer, self._answer = self._answer, b""
        return answer

    def close(self) -> None:
        self.is_closed = True
        self._server.shutdown()
        self._server.server_close()


class _Server(socketserver.ThreadingTCPServer):
    daemon_threads, request_queue_size = True, 32
    allow_reuse_address = os.name == "posix"  # on Windows, it would let two programs listen

    def __init__(self, where: tuple[str, int], link: Link) -> None:
        self.link, self.address_family = link, family_of(where[0])
        super().__init__(where, _Handler)

    def handle_error(self, request: object, client_address: object) -> None:
        """A glove that hangs up in mid-request has lost that message, and no more."""


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    protocol_version, timeout = "HTTP/1.1", _IDLE_S
    disable_nagle_algorithm, wbufsize = True, -1

    def do_POST(self) -> None:
        link, size = self.server.link, self.headers.get("Content-Length", "0").strip()
        if "Origin" in self.headers or "Sec-Fetch-Site" in self.headers:
            return self._refuse(HTTPStatus.FORBIDDEN, "a web page made it")
        if "Transfer-Encoding" in self.headers or not (size.isascii() and size.isdecimal()):
            return self._refuse(HTTPStatus.LENGTH_REQUIRED, "it has no Content-Length")
        if int(size[:12]) > MAX_MESSAGE_BYTES:
            return self._refuse(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "it is larger than 64 kB")
        body = self.rfile.read(int(size))
        if link.is_closed or len(body) < int(size):
            return self.send_error(HTTPStatus.SERVICE_UNAVAILABLE)
        if not link.is_glove(self.client_address[0]):
            return self.send_error(HTTPStatus.CONFLICT)
        is_form = self.headers.get_content_type() == "application/x-www-form-urlencoded"
        query = self.path.partition("?")[2].encode("latin-1")
        try:
            link.inbox.put(posted(body or query, is_form or not body), timeout=_IDLE_S)
        except queue.Full:
            return self.send_error(HTTPStatus.SERVICE_UNAVAILABLE)
        answer = link.take_answer()
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Length", str(len(answer)))
        self.end_headers()
        self.wfile.write(answer)
        return None

    def do_GET(self) -> None:
        self._refuse(HTTPStatus.METHOD_NOT_ALLOWED, "it is a GET, and not a POST")

    def _refuse(self, status: HTTPStatus, why: str) -> None:
        self.server.link.turn_away(f"Refused a request from {self.client_address[0]}: {why}.")
        self.send_error(status, explain=why)

    def log_message(self, format: str, *args: object) -> None:
        pass
