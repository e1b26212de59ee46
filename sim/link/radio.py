"""The radio between a board's UART and the host: delay, bursts, loss and link faults."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from operator import itemgetter

import numpy as np

from glovebench.core.data import Chunk, FaultKind
from glovebench.sim.faults import Fault
from glovebench.sim.link.pipe import BITS_PER_BYTE, Burst, Pipe
from glovebench.sim.link.row_clock import RowClock
from glovebench.sim.randomness import draws, generator
from glovebench.sim.settings import LinkSettings

OUTAGES = (FaultKind.DISCONNECT, FaultKind.BUSY_PORT, FaultKind.SILENT_PORT)
_FAULT_BURST_S = 0.1
_RUN_GROWTH = 30  # a good link loses single packets, and a fading one long runs
_OVERLOAD = 1.5  # offered bytes over carried bytes, on a saturated link
_WRONG_BAUD_RATIO = 4  # 38,400 against 9,600, the usual mistake


class Radio:
    """A port's bytes keep their order. What becomes of a burst never depends on when the host
    reads."""

    def __init__(
        self,
        link: int,
        settings: LinkSettings,
        baud: int,
        seed: int,
        faults: Sequence[Fault] = (),
        rows: RowClock | None = None,
    ) -> None:
        self._rows = rows
        self._link, self._settings = link, settings
        self._uart_byte_s = BITS_PER_BYTE / baud
        self._faults = [fault for fault in faults if fault.kind.target == "link"]
        self._junk = [fault for fault in faults if fault.kind is FaultKind.JUNK_ON_OPEN]
        core, tail, loss, damage = (
            generator(seed, "link", link, part) for part in ("core", "tail", "loss", "damage")
        )

        def delays_s(size: int) -> np.ndarray:
            delay_ms = settings.latency_ms + settings.jitter_ms * core.standard_normal(size)
            delay_ms += (tail.random(size) < settings.tail) * tail.exponential(
                settings.tail_ms, size
            )
            return np.maximum(delay_ms, 0) / 1000

        self._luck = zip(draws(delays_s), draws(loss.random), draws(damage.random), strict=True)
        self._overtakings = draws(generator(seed, "link", link, "order").random)
        self._overtaken: bytes | None = None
        self._air = Pipe(settings.buffer_bytes)
        self._offered_bytes, self._is_losing = 0, False
        self._in_flight: list[Chunk] = []
        self._last_arrival_s = 0.0

    def uplink_delay_s(self, size: int) -> float:
        return self._settings.latency_ms / 1000 + size * self._uart_byte_s

    def is_out(self, time_s: float) -> bool:
        """Whether nothing that the host sends can be understood."""
        kinds = (*OUTAGES, FaultKind.WRONG_BAUD)
        return any(fault.kind in kinds and fault.is_active(time_s) for fault in self._faults)

    def carry(self, bursts: Iterable[Burst]) -> None:
        settings, in_flight = self._settings, self._in_flight
        loss, corruption, is_losing = settings.loss, settings.corruption, self._is_losing
        # Gilbert's two states: the chances that a run of losses goes on, and that one begins.
        goes_on = max(1 - 1 / (settings.loss_run or 1 + _RUN_GROWTH * loss), loss)
        begins = loss * (1 - goes_on) / (1 - loss) if loss < 1 else 1.0
        is_hindered = self._faults or settings.bytes_per_s or settings.burst_ms
        if settings.packet_bytes:
            bursts = self._packets(bursts)
        for (sent_s, sent, sampled_s), luck in zip(bursts, self._luck, strict=False):
            delay_s, lose, damage = luck
            is_losing = lose < (goes_on if is_losing else begins)
            data = b"" if is_losing else sent
            if damage < corruption and data:
                data = _flip_bit(data, damage / corruption)
            arrival_s = sent_s + delay_s
            if is_hindered and data:
                arrival_s, data = self._hindered(sent_s, delay_s, data)
            if self._rows and sampled_s is not None:
                self._rows.note(sampled_s, sent, max(arrival_s, self._last_arrival_s), data)
            if not data:
                continue
            if settings.kind != "serial":
                self._carry_message(arrival_s, data)
            elif arrival_s <= self._last_arrival_s and in_flight:
                in_flight[-1] = in_flight[-1]._replace(data=in_flight[-1].data + data)
            else:
                self._last_arrival_s = arrival_s
                in_flight.append(tuple.__new__(Chunk, (self._link, arrival_s, data)))
        self._is_losing = is_losing

    def _carry_message(self, arrival_s: float, data: bytes) -> None:
        """Messages are never joined, and one may wait for the next."""
        if not self._overtaken and next(self._overtakings) < self._settings.reordering:
            self._overtaken = data
            return
        self._last_arrival_s = max(arrival_s, self._last_arrival_s)
        for each in filter(None, (data, self._overtaken)):
            self._in_flight.append(Chunk(self._link, self._last_arrival_s, each))
        self._overtaken = None

    def deliver(self, until_s: float) -> list[Chunk]:
        count = bisect_right(self._in_flight, until_s, key=itemgetter(1))
        arrived = self._in_flight[:count]
        del self._in_flight[:count]
        return arrived

    def _packets(self, bursts: Iterable[Burst]) -> Iterable[Burst]:
        size = self._settings.packet_bytes
        for end_s, data, sampled_s in bursts:
            for at in range(0, len(data), size):
                still_to_come = max(0, len(data) - at - size)
                sent_s = end_s - still_to_come * self._uart_byte_s
                yield Burst(sent_s, data[at : at + size], sampled_s)

    def _hindered(self, sent_s: float, delay_s: float, data: bytes) -> tuple[float, bytes]:
        """The arrival time and what is left of `data`, given the capacity and the faults."""
        active = {fault.kind: fault for fault in self._faults if fault.is_active(sent_s)}
        self._offered_bytes += len(data)
        byte_s = 1 / self._settings.bytes_per_s if self._settings.bytes_per_s else 0.0
        if FaultKind.SATURATED_LINK in active:
            byte_s = max(byte_s, _OVERLOAD * sent_s / max(self._offered_bytes, 1))
        aired_s, data, _ = self._air.send(sent_s, data, byte_s)
        arrival_s = aired_s + delay_s
        if FaultKind.STALL in active:
            arrival_s = max(arrival_s, active[FaultKind.STALL].end_s)
        interval_s = (
            _FAULT_BURST_S if FaultKind.BURSTS in active else self._settings.burst_ms / 1000
        )
        if interval_s:
            arrival_s = math.ceil(arrival_s / interval_s) * interval_s
        arrival_s = max(arrival_s, self._last_arrival_s)
        if FaultKind.WRONG_BAUD in active:
            data = misread(data, _WRONG_BAUD_RATIO)
        if self._junk and sent_s >= self._junk[0].start_s:
            del self._junk[0]
            data = b"\x00\x00\xff\x00\xff\xfe\x00\xff" + data[len(data) // 2 :]
        for fault in self._faults:
            began_s = arrival_s - len(data) * self._uart_byte_s
            if fault.kind in OUTAGES and arrival_s >= fault.start_s and began_s < fault.end_s:
                # The link dies in mid-frame: the bytes that were through by then still count.
                data = data[: max(0, int((fault.start_s - began_s) / self._uart_byte_s))]
                arrival_s = fault.start_s
                if arrival_s <= sent_s:
                    data = b""
        return arrival_s, data


def _flip_bit(data: bytes, where: float) -> bytes:
    at, bit = divmod(int(where * 8 * len(data)), 8)
    return data[:at] + bytes([data[at] ^ 1 << bit]) + data[at + 1 :]


def misread(data: bytes, ratio: int) -> bytes:
    """What a UART receives when it runs `ratio` times as fast as the sender."""
    bits = "".join(f"0{f'{byte:08b}'[::-1]}1" for byte in data)
    line = "1" + "".join(bit * ratio for bit in bits) + "1" * BITS_PER_BYTE
    received, at = bytearray(), 0
    while (edge := line.find("10", at)) >= 0:
        received.append(int(line[edge + 2 : edge + 10][::-1], 2))
        at = edge + BITS_PER_BYTE
    return bytes(received)
