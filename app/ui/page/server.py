"""Serves the page on loopback, under a secret path that no other site or user can guess."""

import json
import re
import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from glovebench.app.ui.page.stage import Stage
from glovebench.core.errors import LinkError

_HERE = Path(__file__).parent
_FILES = {
    "": (_HERE / "index.html", "text/html"),
    "design.css": (_HERE.parent / "design.css", "text/css"),
    "page.css": (_HERE / "page.css", "text/css"),
    "page.js": (_HERE / "page.js", "text/javascript"),
    "input.js": (_HERE / "input.js", "text/javascript"),
}
_LARGEST_REQUEST = 4096


@contextmanager
def serving(stage: Stage, port: int = 0) -> Iterator[str]:
    """The page's address, for as long as the block lasts."""
    root = f"/{secrets.token_urlsafe(12)}/"

    class Handler(BaseHTTPRequestHandler):
        timeout = 10

        def do_GET(self) -> None:
            name = self._name()
            if name == "state":
                asked = self._number("at", -1), self._number("source"), self._number("rows")
                self._reply(json.dumps(stage.state(*asked)).encode(), "application/json")
                stage.was_read.set()
            elif name == "picture":
                self._reply(stage.picture(), "image/jpeg")
            elif name is not None and name in _FILES:
                self._reply(_FILES[name][0].read_bytes(), _FILES[name][1])
            else:
                self.send_error(404)

        def do_POST(self) -> None:
            name, size = self._name(), self.headers.get("Content-Length", "0")
            if not name or not size.isdecimal() or int(size) > _LARGEST_REQUEST:
                self.send_error(404)
                return
            text = self.rfile.read(int(size)).decode(errors="replace")
            stage.act(name, text, self._number("at", -1))
            self._reply(b"", "text/plain")

        def _number(self, key: str, default: int = 0) -> int:
            found = re.search(rf"[?&]{key}=([0-9]{{1,15}})(&|$)", self.path)
            return int(found[1]) if found else default

        def _name(self) -> str | None:
            path = self.path.partition("?")[0]
            is_ours = secrets.compare_digest(path[: len(root)].encode(), root.encode())
            return path[len(root) :] if is_ours else None

        def _reply(self, body: bytes, kind: str) -> None:
            self.send_response(200)
            self.send_header("Content-Type", kind + "; charset=utf-8" * kind.startswith("text"))
            self.send_header("Content-Length", str(len(body)))
            self.send_header("Cache-Control", "no-store")
            self.send_header(
                "Content-Security-Policy",
                "default-src 'self'; img-src data:; frame-ancestors 'none'",
            )
            with suppress(ConnectionError):
                self.end_headers()
                self.wfile.write(body)

        def log_message(self, format: str, *arguments: object) -> None:
            pass

    try:
        server = ThreadingHTTPServer(("127.0.0.1", port), Handler)
    except OSError as error:
        raise LinkError(f"cannot listen on port {port}: {error.strerror}") from error
    with server:
        threading.Thread(target=server.serve_forever, args=(0.1,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}{root}"
        finally:
            server.shutdown()
