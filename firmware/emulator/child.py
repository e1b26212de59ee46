"""A running program as a child process, which keeps its crashes away from the caller.

The other end of its messages is circuit/messages.h.
"""

import os
import select
import struct
import subprocess
import tempfile
import weakref
from collections.abc import Callable, Iterator

from glovebench.core.errors import LinkError

RUN, WIRE, RECEIVE, DRIVE, RESET, PEEK, POKE = range(1, 8)
DONE, SENT, PIN, SAMPLED, WRITTEN, TAKEN, MEMORY, CRASHED = range(16, 24)
LEVELS, ADDRESS, READ = range(32, 35)
MOST_BYTES = 0xFFFF

_RECORD = struct.Struct("<QIBBH")
_PATIENCE_MS = 20_000  # of wall time, after which the program is taken to have hung

Report = tuple[int, int, int, int, bytes]  # cycle, value, kind, extra and data


class FirmwareCrashError(LinkError):
    """The firmware, or the emulator under it, stopped running."""


def _stop(process: subprocess.Popen[bytes], *pipes: int) -> None:
    process.kill()
    process.wait()
    for each in pipes:
        os.close(each)


class Child:
    """`command` is given the descriptor of a scratch file that holds `content`."""

    def __init__(self, command: Callable[[int], list[str]], content: bytes) -> None:
        (its_input, self._to), (self._from, its_output) = os.pipe(), os.pipe()
        with tempfile.TemporaryFile() as scratch:
            scratch.write(content)
            scratch.seek(0)
            process = subprocess.Popen(
                command(scratch.fileno()),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[scratch.fileno(), its_input, its_output],
                env={**os.environ, "GLOVEBENCH_PIPES": f"{its_input} {its_output}"},
                start_new_session=True,  # Ctrl-C is for us to handle
            )
        os.close(its_input)
        os.close(its_output)
        self._poll = select.poll()
        self._poll.register(self._from, select.POLLIN)
        self.close = weakref.finalize(self, _stop, process, self._to, self._from)

    def order(
        self, kind: int, cycle: int = 0, value: int = 0, extra: int = 0, data: bytes = b""
    ) -> None:
        self.answer(_RECORD.pack(cycle, value, kind, extra, len(data)) + data)

    def answer(self, data: bytes) -> None:
        try:
            while data:
                data = data[os.write(self._to, data) :]
        except OSError as error:
            raise FirmwareCrashError("the firmware has crashed the emulator") from error

    def reports(self, last: int) -> Iterator[Report]:
        """Up to one of the kind `last`. Those that ask need an `answer`."""
        data, unpack, size = b"", _RECORD.unpack_from, _RECORD.size
        while True:
            if not self._poll.poll(_PATIENCE_MS):
                raise FirmwareCrashError("the firmware has hung the emulator")
            if not (more := os.read(self._from, 1 << 16)):
                raise FirmwareCrashError("the firmware has crashed the emulator")
            data, at = data + more, 0
            while at + size <= len(data):
                cycle, value, kind, extra, count = unpack(data, at)
                if (end := at + size + count) > len(data):
                    break
                yield cycle, value, kind, extra, data[at + size : end]
                if kind == last:
                    return
                at = end
            data = data[at:]
