"""What an ATmega328P's RAM shows: how much is in use, and where it keeps its times."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

_UNTOUCHED = b"\xc5"  # as in avr/shim.c
_TICK_CYCLES = 64 * 256  # between two overflows of Timer0, which micros() counts
_WRAP = 1 << 32
_STALE_S = 2.2  # how far behind the clock a stored time may be


class Snapshot(NamedTuple):
    """`time_s` is on the chip's own clock, since power-up."""

    time_s: float
    clock_hz: int
    ram: bytes


def free_stretch(ram: bytes) -> range:
    """The longest that was never written, which lies between the heap and the stack."""
    stretches = (range(*each.span()) for each in re.finditer(_UNTOUCHED + b"+", ram))
    return max(stretches, key=len, default=range(0))


def clock_jump(clock: str, snapshots: Sequence[Snapshot], ahead_s: float) -> "Jump | None":
    """What puts `millis` or `micros` so far short of its wrap. `None` if it is not found.

    Every word that kept step with the clock is moved with it, so that the sketch sees no jump.
    """
    rams = np.array([np.frombuffer(each.ram, np.uint8) for each in snapshots], np.int64)
    words = sum(rams[:, byte : rams.shape[1] - 3 + byte] << 8 * byte for byte in range(4))
    assert isinstance(words, np.ndarray)
    time_s = np.array([each.time_s for each in snapshots])[:, None]
    tick_s = _TICK_CYCLES / snapshots[0].clock_hz
    lag = time_s / tick_s - words
    is_ticks = (np.ptp(lag, axis=0) < 2) & (np.abs(lag[0]) < 100)
    if clock == "millis":
        lag_s = time_s - words / 1000
        is_own = (np.abs(lag_s) < 3 * _STALE_S).all(axis=0) & (words[-1] > words[0]) & ~is_ticks
        counters = is_own & (np.abs(lag_s) < 0.1).all(axis=0)
        return (
            Jump(dict.fromkeys(np.flatnonzero(is_own).tolist(), 1), 1e-3, _WRAP, ahead_s)
            if counters.any()
            else None
        )
    gone_s = (words - words[0]) % _WRAP / 1e6
    is_own = (np.abs(gone_s - (time_s - time_s[0])) < _STALE_S).all(axis=0)
    tick_us = round(tick_s * 1e6)
    steps = dict.fromkeys(np.flatnonzero(is_own).tolist(), tick_us)
    steps |= dict.fromkeys(np.flatnonzero(is_ticks).tolist(), 1)
    return Jump(steps, tick_s, _WRAP // tick_us, ahead_s) if is_ticks.any() else None


class Jump(NamedTuple):
    """The clock counts to `wrap`, once in `count_s`. `steps` is what each word gains with it."""

    steps: dict[int, int]
    count_s: float
    wrap: int
    ahead_s: float

    def writes(self, now: Snapshot) -> dict[int, bytes]:
        counts = self.wrap - round((now.time_s + self.ahead_s) / self.count_s)
        words = {at: int.from_bytes(now.ram[at : at + 4], "little") for at in self.steps}
        return {
            at: ((word + counts * self.steps[at]) % _WRAP).to_bytes(4, "little")
            for at, word in words.items()
        }
