"""The ways by which firmware can say something."""

from typing import NamedTuple

from glovebench.core.formats.bodies import json_as_lines, posted

# In the order of their numbers in circuit/serial.h and native/core/runtime.h, and then ours.
OUTPUTS = (
    "serial", "serial1", "serial2", "softserial", "bluetooth", "tcp",
    "ble", "udp", "post", "ws", "espnow", "get", "lcd",
)  # fmt: skip
AVR_OUTPUTS = ("serial", "softserial", "lcd")
STREAMS = OUTPUTS[:6]
# The simulated link that carries each. It is a serial radio for all others.
LINK_KINDS = {
    "ble": "ble",
    "udp": "udp",
    "espnow": "udp",
    "post": "post",
    "get": "post",
    "ws": "ws",
}


class Said(NamedTuple):
    """One packet or message. `characteristic` counts BLE's from 1, and is otherwise 1."""

    time_s: float
    output: str
    characteristic: int
    data: bytes


def as_received(output: str, data: bytes, is_form: bool) -> bytes:
    """What our own transport would make of a message."""
    if output == "post":
        return posted(data, is_form)
    return json_as_lines(data) if output in ("ws", "get") else data
