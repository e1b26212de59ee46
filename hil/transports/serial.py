"""Serial ports and pyserial's URLs."""

import errno
import io
import math
import os
import re
import select
import time
from contextlib import suppress

import serial

from glovebench.core.errors import LinkError, PortBusyError

_READ_BYTES = 1 << 14
_FULL_BYTES = 2048  # after a longer read, more is likely to be waiting
_STOLEN_READS = 3
_FAILURES: tuple[type[Exception], ...] = (OSError, ValueError, TypeError, KeyError, OverflowError)
if os.name == "posix":
    import termios

    _FAILURES += (termios.error,)  # pyserial lets it through as it sets a port up


class Link:
    has_messages = False

    def __init__(self, address: str, baud: int) -> None:
        self.patience_s = patience_s(address)
        self.rivals: list[str] = []
        is_remote = address.lower().startswith("rfc2217://")
        self.baud = None if "://" in address and not is_remote else baud
        try:
            self._port = port = serial.serial_for_url(
                address, baud, timeout=0, exclusive=True, do_not_open=True
            )
            # pyserial's RFC 2217 has no write timeout, and with no read timeout reads one byte.
            port.timeout, port.write_timeout = (0.002, None) if is_remote else (0, 1)
            if address.startswith("socket://"):
                # A new connection holds nothing stale, and pyserial would discard its first bytes.
                port.reset_input_buffer = lambda: None
            port.open()
        except _FAILURES as error:
            raise _explained(address, error) from error
        self.send, self.close = port.write, port.close
        self._is_terminal, self._stolen = "://" not in address, 0
        try:
            self._waitable = [port.fileno()]
        except io.UnsupportedOperation:  # Windows ports, loop:// and rfc2217://
            self._waitable = []
        self.descriptor = self._waitable[0] if self._waitable else None

    def receive(self, wait_s: float) -> bytes:
        if not self._waitable:
            time.sleep(0.002 * (not self._port.in_waiting))
        elif not select.select(self._waitable, [], [], wait_s)[0]:
            return b""
        elif os.name == "posix":  # pyserial's own read would wait again, at twice the cost
            try:
                pieces = [os.read(self._waitable[0], _READ_BYTES)]
            except BlockingIOError:
                return self._nothing_read()
            if 0 < len(pieces[0]) <= _FULL_BYTES:
                return pieces[0]
            with suppress(OSError):  # a terminal hands over a backlog 4 kB at a time
                while len(pieces[-1]) > _FULL_BYTES and len(pieces) < 32:
                    pieces.append(os.read(self._waitable[0], _READ_BYTES))
            return b"".join(pieces) or self._nothing_read()
        return self._port.read(_READ_BYTES)

    def _nothing_read(self) -> bytes:
        """Though there was something: the device has gone, or another reader was quicker."""
        if not (self._is_terminal and os.isatty(self._waitable[0])):
            raise ConnectionError("the other end closed")
        self._stolen += 1
        if self._stolen == _STOLEN_READS:
            self.rivals.append("Another program is reading the port, and takes some of its bytes.")
        return b""


def patience_s(address: str) -> float:
    """A real glove may always come back."""
    if re.fullmatch(r"/dev/(pts/\d+|ttys\d+)", address):
        return 0.0  # the next terminal to open gets this name, and is no glove
    return 5.0 if re.match(r"(socket|ws)://(127\.|localhost|\[::1\])", address) else math.inf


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
