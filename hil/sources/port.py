"""Real links: serial ports and pyserial URLs."""

from __future__ import annotations

import contextlib
import errno
import io
import math
import re
import select
import threading
import time
from collections import deque
from collections.abc import Sequence

import serial

from glovebench.core.errors import LinkError, PortBusyError
from glovebench.core.stream.source import Chunk, End, Event, LinkDown, LinkUp
from glovebench.core.wire.protocol import DEFAULT_BAUD

_TICK_S = 0.2
_GATHER_S = 0.025  # decoding a few frames at once costs no more than decoding one
_RETRY_S = 0.1
_BACKLOG_BYTES = 1 << 20
_READ_BYTES = 1 << 14


def default_patience_s(address: str) -> float:
    """How long to keep trying after a disconnect. A real glove may always come back."""
    if re.fullmatch(r"/dev/(pts/\d+|ttys\d+)", address):
        return 0.0  # the next terminal to open gets this name, and is no glove
    return 5.0 if re.match(r"socket://(127\.|localhost|\[::1\])", address) else math.inf


def open_port(address: str, baud: int) -> serial.SerialBase:
    try:
        port = serial.serial_for_url(
            address, baud, timeout=0, write_timeout=1, exclusive=True, do_not_open=True
        )
        if address.startswith("socket://"):
            # A new connection holds nothing stale, and pyserial would discard its first bytes.
            port.reset_input_buffer = lambda: None
        port.open()
    except (OSError, ValueError, TypeError, KeyError, OverflowError) as error:
        raise _explained(address, error) from error
    return port


def _explained(address: str, error: Exception) -> LinkError:
    code, text = getattr(error, "errno", None), str(error)
    # On Windows pyserial gives no errno, and a port in use reads as "Access is denied".
    if code in (errno.EBUSY, errno.EAGAIN) or "PermissionError(13" in text:
        return PortBusyError(f"{address}: the port is busy: close the program that has it open")
    if code in (errno.ENOENT, errno.ENODEV, errno.ENXIO) or "FileNotFoundError" in text:
        why = "no such port: plug in or pair the glove; glovebench doctor lists the ports"
    elif code == errno.EACCES:
        why = "permission denied: add yourself to the port's group, usually dialout"
    else:
        why = "nothing is listening there" if "refused" in text else f"is no port ({text})"
    return LinkError(f"{address}: {why}")


class PortSource:
    """One or two ports, each drained by a thread so that arrival times hold while the caller works.

    A link that drops is reopened for `patience_s`; what is written meanwhile is sent on its return.
    """

    def __init__(
        self, addresses: Sequence[str], baud: int = DEFAULT_BAUD, patience_s: float | None = None
    ) -> None:
        self.links = len(addresses)
        self._addresses, self._baud, self._patience_s = addresses, baud, patience_s
        self._ports: list[serial.SerialBase] = []
        try:
            for address in addresses:
                self._ports.append(open_port(address, baud))
        except LinkError:
            for port in self._ports:
                port.close()
            raise
        self._start = time.monotonic()
        self._changed = threading.Condition()
        self._closing = threading.Event()
        self._events: deque[Event] = deque()
        self._backlog = 0
        self._open_links = self.links
        self._unsent = [b""] * self.links
        self._writing = threading.Lock()
        self._threads = [
            threading.Thread(target=self._serve, args=(link,), daemon=True)
            for link in range(self.links)
        ]
        for thread in self._threads:
            thread.start()

    @property
    def now_s(self) -> float:
        return time.monotonic() - self._start

    def read(self, until_s: float) -> list[Event]:
        with self._changed:
            self._changed.wait_for(
                lambda: self._backlog >= _BACKLOG_BYTES, min(until_s - self.now_s, _GATHER_S)
            )
            self._changed.wait_for(
                lambda: self._events or not self._open_links, min(until_s - self.now_s, _TICK_S)
            )
            events = list(self._events)
            self._events.clear()
            self._backlog = 0
            self._changed.notify_all()
            return events if self._open_links else [*events, End(self.now_s)]

    def write(self, link: int, data: bytes) -> None:
        with self._writing:
            self._unsent[link] = (self._unsent[link] + data)[-_READ_BYTES:]
            if self._unsent[link]:
                with contextlib.suppress(OSError, TypeError, ValueError):  # down, or closed
                    self._ports[link].write(self._unsent[link])
                    self._unsent[link] = b""

    def close(self) -> None:
        self._closing.set()
        with self._changed:
            self._changed.notify_all()
        for thread in self._threads:
            thread.join()

    def _serve(self, link: int) -> None:
        try:
            while True:
                try:
                    self._drain(link)
                    return
                except OSError as error:  # SerialException is one; a pty raises the bare kind
                    self._post(LinkDown(link, 0.0, str(error)))
                finally:
                    with self._writing, contextlib.suppress(OSError):
                        self._ports[link].close()
                if not self._reopen(link):
                    return
                self._post(LinkUp(link, 0.0))
                self.write(link, b"")
        finally:
            with self._changed:
                self._open_links -= 1
                self._changed.notify_all()

    def _drain(self, link: int) -> None:
        port = self._ports[link]
        try:
            waitable = [port.fileno()]
        except io.UnsupportedOperation:  # Windows ports, loop:// and rfc2217://
            waitable = []
        while not self._closing.is_set():
            if data := port.read(_READ_BYTES):
                self._post(Chunk(link, 0.0, data))
            elif waitable:
                select.select(waitable, [], [], 0.05)
            else:
                time.sleep(0.002)

    def _reopen(self, link: int) -> bool:
        address = self._addresses[link]
        patience_s = default_patience_s(address) if self._patience_s is None else self._patience_s
        give_up_s = self.now_s + patience_s
        while self.now_s < give_up_s and not self._closing.wait(_RETRY_S):
            with contextlib.suppress(LinkError):
                self._ports[link] = open_port(address, self._baud)
                return True
        return False

    def _post(self, event: Chunk | LinkUp | LinkDown) -> None:
        with self._changed:
            # Stamped under the lock, so that two links' events stay in order of time.
            self._events.append(event._replace(arrival_s=self.now_s))
            self._backlog += len(event.data) if isinstance(event, Chunk) else 0
            if len(self._events) == 1 or self._backlog >= _BACKLOG_BYTES:
                self._changed.notify_all()
            while self._backlog >= _BACKLOG_BYTES and not self._closing.is_set():
                self._changed.wait()
