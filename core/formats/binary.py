"""The decoder of the binary protocol."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType

import numpy as np

from glovebench.core.data import HANDS, Hand, Layout, reference_layout
from glovebench.core.formats.contract import Decoded, Samples, Skipped, Tally
from glovebench.core.formats.protocol import (
    ANALOG_CHANNELS,
    FRAME_BYTES,
    HELLO_BIT,
    IMU_CHANNELS,
    IMU_FAULT_BIT,
    LEFT_BIT,
    POWER_UP_TIME_US,
    SAMPLE,
    SYNC,
    TIME_WRAP_US,
    VERSION,
    Hello,
    frame_crcs,
    unpack_counts,
)

_REPEAT_US = 500_000  # a restart takes longer than this, so a shorter step back is a repeat
_BOOT_US = 30_000_000  # a clock that jumps to within this of power-up has restarted
_LONGEST_WAIT_FRAMES = 256  # for a hello; several are overdue by then


def find_frames(data: bytes) -> tuple[np.ndarray, np.ndarray]:
    """Where each intact frame starts, and those frames as an array of `SAMPLE`.

    Every position is tried on its own, so damage to one frame cannot hide another.
    """
    if len(data) < FRAME_BYTES:
        return np.empty(0, np.int64), np.empty(0, SAMPLE)
    windows = np.ndarray((len(data) - FRAME_BYTES + 1, FRAME_BYTES), np.uint8, data, 0, (1, 1))
    starts = np.flatnonzero(windows[:, 0] == SYNC[0])
    starts = starts[windows[:, 1][starts] == SYNC[1]]
    raw = windows[starts]
    frames = raw.view(SAMPLE)[:, 0]
    intact = (frames["crc"] == frame_crcs(raw)) & (frames["header"] >> 2 == VERSION << 2)
    return (starts, frames) if intact.all() else (starts[intact], frames[intact])


def signed_us(step: np.ndarray | int) -> np.ndarray:
    """A difference of device times, taken the short way round the wrap."""
    return np.asarray((step + TIME_WRAP_US // 2) % TIME_WRAP_US - TIME_WRAP_US // 2)


def introductions(frames: np.ndarray, final: bool) -> dict[Hand, Hello] | None:
    """The hands among a link's first frames, each with its hello, or `None` if it is too soon.

    A host that joins late waits up to a second for the hellos, which hold the sensors' ranges.
    """
    hellos: dict[Hand, Hello] = {}
    first_us: dict[Hand, int] = {}
    for count, frame in enumerate(frames, 1):
        hand = HANDS[frame["header"] & LEFT_BIT]
        if frame["header"] & HELLO_BIT:
            hellos.setdefault(hand, Hello.decode(frame.tobytes()))
        time_us = int(frame["time_us"])
        waited_us = signed_us(time_us - first_us.setdefault(hand, time_us))
        alone = len(first_us) == 1 and hand in hellos and hellos[hand].hands_on_link == 1
        if len(hellos) == 2 or (alone and count >= 8):
            break
        if waited_us > 3_500_000 or (waited_us > 1_200_000 and not hellos):
            break
        if count >= _LONGEST_WAIT_FRAMES:
            break
    else:
        if not final:
            return None
    return {hand: hellos.get(hand, Hello(hand)) for hand in HANDS if hand in first_us} or None


@dataclass
class _Sender:
    """One hand's counters as of its newest accepted sample."""

    hello: Hello
    sequence: int = -1
    time_us: int = 0
    unwrapped_us: int = 0


class BinaryDecoder:
    """Decodes the hands in `hellos`, holding back at most 35 bytes."""

    description, doubt = "binary protocol", ""
    has_clock = knows_rate = has_sequence = has_checksum = True
    left_out: Mapping[str, str] = MappingProxyType({})
    positions = range(ANALOG_CHANNELS + IMU_CHANNELS)

    def __init__(self, hellos: Mapping[Hand, Hello]) -> None:
        self.tally = Tally()
        self.layouts: dict[Hand | None, Layout] = {
            hand: reference_layout([hand]) for hand in hellos
        }
        self._senders = {hand: _Sender(hellos.get(hand, Hello(hand))) for hand in HANDS}
        self._leader = next(iter(hellos))
        self._tail = b""
        self._received = 0
        self._accounted = 0
        self._in_step = False

    @staticmethod
    def first_frame_end(data: bytes) -> int | None:
        return next((int(start) + FRAME_BYTES for start in find_frames(data)[0]), None)

    @classmethod
    def for_stream(cls, data: bytes, final: bool) -> BinaryDecoder | None:
        return cls(hellos) if (hellos := introductions(find_frames(data)[1], final)) else None

    @property
    def rate_hz(self) -> float:
        return float(self._senders[self._leader].hello.rate_hz or Hello.rate_hz)

    @property
    def buffered(self) -> int:
        return len(self._tail)

    def feed_messages(self, messages: Sequence[bytes]) -> Decoded:
        return self.feed(b"".join(messages))

    def feed(self, data: bytes) -> Decoded:
        buffer = self._tail + data
        self._received += len(data)
        starts, frames = find_frames(buffer)
        self._tail = buffer[1 - FRAME_BYTES :]
        decoded = Decoded()
        if not len(starts):
            return decoded
        ends = starts + (self._received - len(buffer) + FRAME_BYTES)
        previous = np.concatenate([[self._accounted], ends[:-1]])
        for at in np.flatnonzero(ends - previous > FRAME_BYTES).tolist():
            self._in_step |= at > 0
            self._skip(decoded, int(previous[at]), int(ends[at]) - FRAME_BYTES)
        self._accounted, self._in_step = int(ends[-1]), True

        kinds = frames["header"] & (HELLO_BIT | LEFT_BIT)
        first = 0
        for at in np.flatnonzero(kinds & HELLO_BIT).tolist():
            hello = Hello.decode(frames[at].tobytes())
            decoded.hellos.append((int(ends[at]), hello))
            if _settings(hello) != _settings(self._senders[hello.hand].hello):
                self._take(decoded, frames[first:at], kinds[first:at], ends[first:at])
                self._senders[hello.hand].hello, first = hello, at
        self._take(decoded, frames[first:], kinds[first:], ends[first:])
        return decoded

    def cut(self, whole: bool) -> Decoded:
        decoded = Decoded()
        self._in_step = False
        if self._received > self._accounted:
            self._skip(decoded, self._accounted, self._received)
        self._tail, self._accounted = b"", self._received
        return decoded

    def _skip(self, decoded: Decoded, start: int, end: int) -> None:
        """Half a frame at either end of a connection is junk, not damage."""
        self.tally.damaged += self._in_step
        decoded.skipped.append(Skipped("damaged" if self._in_step else "junk", start, end))

    def _take(
        self, decoded: Decoded, frames: np.ndarray, kinds: np.ndarray, ends: np.ndarray
    ) -> None:
        for kind, hand in enumerate(HANDS):
            rows = np.flatnonzero(kinds == kind)
            if len(rows) and (samples := self._samples(hand, frames.take(rows), ends[rows])):
                decoded.samples.append(samples)

    def _samples(self, hand: Hand, frames: np.ndarray, ends: np.ndarray) -> Samples | None:
        sender = self._senders[hand]
        time_us, sequence = frames["time_us"].astype(np.int64), frames["sequence"].astype(np.int64)
        if sender.sequence < 0:
            sender.sequence, sender.time_us = (int(sequence[0]) - 1) % 256, int(time_us[0]) - 1
        step_us = signed_us(time_us - np.concatenate([[sender.time_us], time_us[:-1]]))
        if step_us.min() <= 0:
            fresh = _not_repeated(sender, time_us, sequence)
            self.tally.repeated += len(fresh) - int(fresh.sum())
            if not fresh.any():
                return None
            frames, ends, time_us, sequence = (a[fresh] for a in (frames, ends, time_us, sequence))
            step_us = signed_us(time_us - np.concatenate([[sender.time_us], time_us[:-1]]))
        lost = (sequence - np.concatenate([[sender.sequence], sequence[:-1]]) - 1) & 255
        restarts = step_us < 0
        if lost.any() or step_us.max() > 1_000_000:
            # After 36 minutes, the jump to the power-up time is the short way forwards.
            just_booted = (time_us - POWER_UP_TIME_US) % TIME_WRAP_US < _BOOT_US
            restarts |= just_booted & (step_us > 2 * _BOOT_US)
            lost = _lost_by_time(lost, step_us * 1e-6 * sender.hello.rate_hz)
        lost[restarts] = 0
        unwrapped_us = sender.unwrapped_us + np.cumsum(step_us)
        sender.sequence, sender.time_us = int(sequence[-1]), int(time_us[-1])
        sender.unwrapped_us = int(unwrapped_us[-1])
        self.tally.frames += len(frames)
        self.tally.lost += int(lost.sum())
        self.tally.resets += int(np.count_nonzero(restarts))

        counts = unpack_counts(frames)
        values = counts * _scales(sender.hello)
        values[frames["analog"][:, -1] & IMU_FAULT_BIT > 0, ANALOG_CHANNELS:] = np.nan
        return Samples(hand, values, ends, unwrapped_us * 1000, restarts, lost, counts)


def _settings(hello: Hello) -> tuple[int, int, int]:
    return hello.rate_hz, hello.accel_range_g, hello.gyro_range_dps


def _scales(hello: Hello) -> np.ndarray:
    imu = [hello.accel_range_g / 32768] * 3 + [hello.gyro_range_dps / 32768] * 3
    return np.array([1] * ANALOG_CHANNELS + imu, np.float32)


def _not_repeated(sender: _Sender, time_us: np.ndarray, sequence: np.ndarray) -> np.ndarray:
    newest_us, newest_sequence = sender.time_us, sender.sequence
    fresh = []
    for now_us, now_sequence in zip(time_us.tolist(), sequence.tolist(), strict=True):
        behind_us = (newest_us - now_us) % TIME_WRAP_US
        fresh.append(not (behind_us < _REPEAT_US and (newest_sequence - now_sequence) % 256 < 128))
        if fresh[-1]:
            newest_us, newest_sequence = now_us, now_sequence
    return np.array(fresh)


def _lost_by_time(by_sequence: np.ndarray, periods: np.ndarray) -> np.ndarray:
    """The sequence number counts losses modulo 256; the clock says how many turns it made."""
    turned = by_sequence + 256 * np.rint((periods - 1 - by_sequence) / 256).astype(np.int64)
    agrees = (np.abs(turned + 1 - periods) < 2 + 0.01 * periods) & (turned >= 0)
    plausible = by_sequence <= 4 * periods
    return np.where(agrees, turned, by_sequence * plausible)
