"""Which of its outputs a sketch uses for its readings or words, and from when."""

import re
from collections import Counter
from collections.abc import Sequence

from glovebench.core.formats.lines.prose import is_clean_text
from glovebench.firmware.emulator.outputs import Said

Channel = tuple[str, int]
# A radio is there to be listened to, and the USB port often carries only a log.
_PREFERRED = (
    "ble", "bluetooth", "udp", "post", "ws", "tcp", "get", "softserial", "serial1", "serial2",
    "serial", "lcd", "espnow",
)  # fmt: skip
_RUNNING_BYTES = 2000


def meaningful(said: Sequence[Said]) -> list[Said]:
    """Without the dots that mark time."""
    return [each for each in said if each.data.strip(b". \t\r\n")]


def best_channel(said: Sequence[Said], since_s: float) -> Channel:
    """One that is still talking at the end, in text if any is. One of several BLE characteristics
    is only a part of what the glove says."""
    late = Counter((each.output, each.characteristic) for each in said if each.time_s >= since_s)
    is_split = sum(output == "ble" for output, _ in late) > 1

    def merit(channel: Channel) -> tuple[int, ...]:
        data = b"".join(each.data for each in said if each[1:3] == channel)
        is_whole = not (is_split and channel[0] == "ble")
        # Bytes that run on with no line end and no pause cannot be cut into readings.
        has_ends = b"\n" in data or "serial" not in channel[0] or len(data) < _RUNNING_BYTES
        return (
            late[channel] > 1,
            is_clean_text(data),
            is_whole,
            has_ends,
            -_PREFERRED.index(channel[0]),
            len(data),
        )

    return max(
        dict.fromkeys((each.output, each.characteristic) for each in said),
        key=merit,
        default=("serial", 1),
    )


def steady_from_s(said: Sequence[Said], since_s: float) -> float:
    """When its greetings and its calibration are over: it then says what it says at the end."""

    def shape(each: Said) -> bytes:
        return re.sub(rb"[-\d.]+", b"0", each.data) if is_clean_text(each.data + b"  ok") else b"0"

    late = {shape(each) for each in said if each.time_s >= since_s}
    for before, each in zip([None, *said], said, strict=False):
        if shape(each) in late:
            # A word comes only when its sign does, which may be long after the sketch was ready.
            return each.time_s if b"0" in shape(each) else before.time_s if before else 0.0
    return 0.0
