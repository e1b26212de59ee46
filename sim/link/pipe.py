"""A channel of limited speed with a finite buffer before it."""

from typing import NamedTuple

BITS_PER_BYTE = 10  # 8N1


class Burst(NamedTuple):
    """Bytes sent back to back, the last of them complete at `end_s`. Empty if all were lost.

    `sampled_s` is when the readings in them were ready, if they hold any and the board knows.
    """

    end_s: float
    data: bytes
    sampled_s: float | None = None


class Pipe:
    def __init__(self, buffer_bytes: int) -> None:
        self._buffer_bytes = buffer_bytes
        self._free_s = 0.0

    def send(
        self, time_s: float, data: bytes, byte_s: float, sampled_s: float | None = None
    ) -> Burst:
        """Queue `data`. Behind a backlog, what does not fit is dropped silently, as in an HC-05."""
        if self._free_s > time_s:
            if byte_s:
                room = self._buffer_bytes - (self._free_s - time_s) / byte_s
                if room < len(data):
                    data = data[: max(0, int(room))]
            time_s = self._free_s
        self._free_s = end_s = time_s + len(data) * byte_s
        return tuple.__new__(Burst, (end_s, data, sampled_s))  # twice as quick as Burst()
