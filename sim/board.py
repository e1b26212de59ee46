"""The seam between sensors and link, and the Python board that fills it by default."""

import math
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from glovebench.core.data import FaultKind
from glovebench.core.formats import protocol
from glovebench.core.formats.protocol import Command, Reply, SelfTest
from glovebench.sim.body.schedule import Schedule
from glovebench.sim.electronics.output import FrameOutput, LineOutput
from glovebench.sim.electronics.packed_output import PackedOutput
from glovebench.sim.electronics.scan import Scanner
from glovebench.sim.electronics.sensors import HandSensors
from glovebench.sim.faults import Fault, of_kind
from glovebench.sim.link.pipe import BITS_PER_BYTE, Burst, Pipe
from glovebench.sim.randomness import generator
from glovebench.sim.scenario import Scenario

_BANNER = b"Glove starting...\r\n"
_CHATTER = (b"battery 3.91 V\r\n", b"DEBUG: loop took 3412 us\r\n", b"MPU6050 connection ok\r\n")
_FIRST_BLOCK_ROWS = 256


class Board(Protocol):
    """One microcontroller and its UART, powered up at time 0. Times are the source's."""

    @property
    def baud(self) -> int: ...

    def advance(self, until_s: float) -> list[Burst]:
        """Run to `until_s`, and return what was newly given to the UART, in order."""

    def receive(self, data: bytes) -> None:
        """Take bytes from the host, at the time last advanced to."""

    def reset(self, silent_s: float) -> None:
        """Lose power now, and start again after `silent_s`."""

    def stream_time_s(self, time_s: float) -> float:
        """The board's clock at `time_s`: 0 at its first sample, and running on through resets."""

    def close(self) -> object: ...


@dataclass(frozen=True)
class Rig:
    """What the board of one link is wired to. `sensors` is empty when takes are played."""

    scenario: Scenario
    seed: int
    link: int
    sensors: tuple[HandSensors, ...]
    scanner: Scanner
    wearer: Schedule
    faults: list[Fault]

    @property
    def clock_rate(self) -> float:
        """Seconds on the board's clock in one true second."""
        error = generator(self.seed, "clock", self.link).triangular(-1, 0, 1)
        return 1 + error * self.scenario.board.clock_ppm * 1e-6


BoardFactory = Callable[[Rig], Board]


class PythonBoard:
    """The reference firmware's behaviour, with samples worked out ahead in blocks.

    "Uptime" is on the board's own clock. A text board ignores commands, as most sketches do.
    """

    def __init__(self, rig: Rig, block_rows: int = 4096) -> None:
        # Once glibc has freed this much at once, it keeps a block's arrays rather than remap them.
        np.empty(1 << 23, np.uint8)
        self._rig, self._block_rows = rig, block_rows
        self._settings = rig.scenario.board
        self._format: FrameOutput | LineOutput | PackedOutput
        if self._settings.layout:
            self._format = PackedOutput(rig.scanner, rig.scenario, rig.faults)
        elif self._settings.format == "binary":
            self._format = FrameOutput(rig.scanner, rig.scenario, rig.faults)
        else:
            self._format = LineOutput(rig.scanner, rig.scenario, rig.faults, rig.seed)
        self.baud = self._format.baud
        self._clock_rate = rig.clock_rate
        self._byte_s = BITS_PER_BYTE / self.baud / self._clock_rate
        self._uart = Pipe(self._settings.buffer_bytes)
        self._hangs = of_kind(rig.faults, FaultKind.I2C_HANG)
        self._chatter = of_kind(rig.faults, FaultKind.CHATTER)
        self._sent: list[Burst] = []
        self._now_s = 0.0
        self._silences: list[tuple[float, float]] = []
        self._has_sampled = self._has_reset = False
        # Two gloves are never switched on at the same instant.
        self._first_sample_s = (
            rig.link * generator(rig.seed, "phase").random() / self._settings.rate_hz
        )
        self._boot(self._first_sample_s)

    def advance(self, until_s: float) -> list[Burst]:
        while (tick_s := self._true_s(self._seconds_up)) <= until_s:
            self._send_samples(tick_s)
            self._now_s = tick_s
            self._each_second()
            self._seconds_up += 1
        self._send_samples(until_s)
        self._now_s = until_s
        sent, self._sent = self._sent, []
        return sent

    def receive(self, data: bytes) -> None:
        if not isinstance(self._format, FrameOutput) or self._now_s < self._boot_s:
            return
        for command, argument in self._parser.feed(data):
            reply = self._obey(command, argument, len(self._format.hands))
            self._say_hello(self._format, command, reply)

    def reset(self, silent_s: float) -> None:
        boot_s = max(self._now_s + silent_s, self._boot_s)
        if self._has_sampled:
            self._silences.append((max(self._now_s, self._boot_s), boot_s))
        else:
            self._first_sample_s = boot_s
        self._has_reset = True
        self._boot(boot_s)

    def stream_time_s(self, time_s: float) -> float:
        silent_s = sum(max(0.0, min(time_s, end) - start) for start, end in self._silences)
        return max(0.0, time_s - self._first_sample_s - silent_s) * self._clock_rate + silent_s

    def close(self) -> None:
        pass

    def _boot(self, time_s: float) -> None:
        self._boot_s = time_s
        self._seconds_up = 0
        self._sequence = 0
        self._streaming = True
        self._parser = protocol.CommandParser()
        self._schedule(0.0, self._settings.rate_hz)

    def _schedule(self, uptime_s: float, rate_hz: float) -> None:
        """Sample at `rate_hz` from `uptime_s` on."""
        self._origin_s, self._rate_hz, self._ticks = uptime_s, rate_hz, 0
        self._drop_block()

    def _drop_block(self) -> None:
        self._revision = self._rig.wearer.revision
        self._ready_s: list[float] = []
        self._payloads: list[tuple[bytes, ...]] = []
        self._next = 0

    def _true_s(self, uptime_s: float) -> float:
        return self._boot_s + uptime_s / self._clock_rate

    def _compute_block(self) -> None:
        # Blocks start small, since a request to the wearer throws the rest of one away.
        rows = min(self._block_rows, max(_FIRST_BLOCK_ROWS, 2 * len(self._ready_s)))
        uptime_s = self._origin_s + (self._ticks + np.arange(rows)) / self._rate_hz
        time_s = self._boot_s + uptime_s / self._clock_rate
        self._ready_s = (time_s + self._rig.scanner.scan_s).tolist()
        self._rig.wearer.plan(self._now_s, self._ready_s[-1])
        values = self._rig.scanner.scan(time_s)
        uptime_us = np.rint(uptime_s * 1e6).astype(np.int64)
        self._payloads = self._format.encode(values, time_s, uptime_us, self._sequence)
        self._next = 0

    def _send_samples(self, until_s: float) -> None:
        if self._revision != self._rig.wearer.revision:
            self._drop_block()
        while self._streaming:
            if self._next == len(self._ready_s):
                self._compute_block()
            first, stop = self._next, bisect_right(self._ready_s, until_s, self._next)
            send, byte_s = self._uart.send, self._byte_s
            rows = zip(self._ready_s[first:stop], self._payloads[first:stop], strict=True)
            self._sent += [
                send(time_s, payload, byte_s, time_s)
                for time_s, payloads in rows
                if not (self._hangs and self._is_hung(time_s))
                for payload in payloads
            ]
            self._next = stop
            self._has_sampled |= stop > first
            self._ticks += stop - first
            self._sequence += stop - first
            if stop < len(self._ready_s):
                return

    def _is_hung(self, time_s: float) -> bool:
        return any(fault.is_active(time_s) for fault in self._hangs)

    def _send(self, data: bytes) -> None:
        if data and not self._is_hung(self._now_s):
            self._sent.append(self._uart.send(self._now_s, data, self._byte_s))

    def _each_second(self) -> None:
        header = b""
        if isinstance(self._format, FrameOutput):
            self._say_hello(self._format)
        else:
            header = self._format.header
            if not self._seconds_up:
                self._send(_BANNER * (self._has_reset and not self._settings.layout) + header)
        if any(fault.is_active(self._now_s) for fault in self._chatter):
            self._send(_CHATTER[self._seconds_up % len(_CHATTER)])
            self._send(header * (self._seconds_up % 3 == 2))

    def _obey(self, command: int, argument: int, hands: int) -> Reply:
        uptime_s = (self._now_s - self._boot_s) * self._clock_rate
        if command == Command.SET_RATE:
            if not 1 <= argument <= protocol.max_rate_hz(self.baud, hands):
                return Reply.REFUSED
            if argument != self._rate_hz:
                self._schedule(uptime_s + 1 / argument, argument)
        elif command == Command.START:
            if not self._streaming:
                self._schedule(uptime_s, self._rate_hz)
            self._streaming = True
        elif command == Command.STOP:
            self._streaming = False
        elif command != Command.HELLO:
            return Reply.UNKNOWN
        return Reply.ACCEPTED

    def _say_hello(
        self, wire: FrameOutput, command: int = 0, reply: Reply = Reply.ACCEPTED
    ) -> None:
        # Never later than a scan in progress, so that device time does not step back on the wire.
        scan_s = self._origin_s + self._ticks / self._rate_hz if self._streaming else math.inf
        uptime_s = min((self._now_s - self._boot_s) * self._clock_rate, scan_s)
        imu = self._rig.scenario.imu
        for hand in wire.hands:
            missing = any(fault.is_active(self._now_s) for fault in wire.imu_missing(hand))
            hello = protocol.Hello(
                hand,
                self._sequence,
                protocol.POWER_UP_TIME_US + round(uptime_s * 1e6),
                rate_hz=round(self._rate_hz),
                max_rate_hz=protocol.max_rate_hz(self.baud, len(wire.hands)),
                adc_bits=self._settings.adc_bits,
                accel_range_g=imu.accel_range_g,
                gyro_range_dps=imu.gyro_range_dps,
                self_test=SelfTest.IMU_MISSING if missing else SelfTest.PASSED,
                streaming=self._streaming,
                baud=self.baud,
                hands_on_link=len(wire.hands),
                command=command,
                reply=reply,
            )
            self._send(hello.encode())
