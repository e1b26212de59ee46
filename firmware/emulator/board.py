"""A `Board` whose behaviour comes from firmware, emulated or native."""

import logging
import math
from collections.abc import Callable
from dataclasses import dataclass, field

from glovebench.core.errors import LinkError
from glovebench.firmware.emulator import child
from glovebench.firmware.emulator.child import Child, FirmwareCrashError
from glovebench.firmware.emulator.memory import Jump, Snapshot
from glovebench.firmware.emulator.outputs import OUTPUTS, STREAMS, Said, as_received
from glovebench.firmware.emulator.parts import Parts
from glovebench.firmware.emulator.program import Program
from glovebench.firmware.emulator.wiring import Wiring
from glovebench.sim.board import Rig
from glovebench.sim.link.pipe import BITS_PER_BYTE, Burst

BAUD_TOLERANCE = 0.045  # what a UART's sampling can absorb in a 10-bit frame
_LONGEST_RUN_S = 0.5
_warn = logging.getLogger("glovebench").warning


@dataclass
class Probe:
    """All that firmware did while it was watched. A sample is (time, pin, the pins then high)."""

    samples: list[tuple[float, int, int]] = field(default_factory=list)
    said: list[Said] = field(default_factory=list)


class FirmwareBoard:
    """Only the wiring's `output` reaches the link. `sent_baud` is that of its last packet."""

    def __init__(
        self, rig: Rig, program: Program, wiring: Wiring, probe: Probe | None = None
    ) -> None:
        self.program, self.wiring, self._probe = program, wiring, probe
        self.baud, self.sent_baud = wiring.baud or rig.scenario.board.baud, 0
        self._wearer, self._clock_rate = rig.wearer, rig.clock_rate
        self._cycles_hz = program.cycles_hz(wiring.clock_hz)
        self._cycle_s = 1 / (self._cycles_hz * self._clock_rate)
        self.parts = Parts(rig, program.processor, wiring, self._show)
        self._output = OUTPUTS.index(wiring.output)
        self._now_s = self._boot_s = 0.0
        self._first_sample_s: float | None = None
        self._sent: list[Burst] = []
        self._wired: object = None
        self._byte_cycles, self._why = 0, ""
        self._crash: FirmwareCrashError | None = None
        self.parts.for_child(self._cycle_s, False)  # it refuses a wrong pin
        self._child: Child = program.start(wiring.clock_hz)
        self.close: Callable[[], object] = self._child.close
        self.plan_text(wiring.start_text, wiring.start_s, wiring.repeat_s)

    def advance(self, until_s: float) -> list[Burst]:
        parts = self.parts
        while self._now_s < until_s:
            self._prepare()
            goals_s = until_s, self._now_s + _LONGEST_RUN_S, parts.next_s, self._start_text_s
            self._now_s = max(self._now_s, min(goals_s))
            self._run()
        if parts.lcd:
            parts.lcd.settle(self._now_s)
        for address in parts.bus.newly_missed() if not self._probe else ():
            _warn(f"The firmware asks for I2C address {address:#04x}, where no part is wired.")
        sent, self._sent = self._sent, []
        return sent

    def receive(self, data: bytes, output: str = "") -> None:
        output = output or self.wiring.output
        if self._now_s < self._boot_s:
            return
        if output == "softserial" and self.parts.soft_port:
            self.parts.soft_port.receive(self._now_s, data)
            return
        number = OUTPUTS.index("serial" if output == "lcd" else output)
        for at in range(0, len(data), child.MOST_BYTES):
            self._child.order(child.RECEIVE, extra=number, data=data[at : at + child.MOST_BYTES])

    def plan_text(self, text: str, time_s: float, repeat_s: float | None) -> None:
        """What the firmware waits to be sent, once or again and again."""
        self._text, self._repeat_s = text, repeat_s or math.inf
        self._start_text_s = time_s if text else math.inf

    def _send_text(self, text: str) -> None:
        """By every way that it could be waiting on."""
        is_native = self.program.processor.is_native
        for output in (
            OUTPUTS[:-1] if is_native else ["serial", *["softserial"] * bool(self.parts.soft_port)]
        ):
            self.receive(text.encode(), output)

    def reset(self, silent_s: float) -> None:
        self._boot_s = max(self._boot_s, self._now_s + silent_s)
        self._child.order(child.RESET, int(self._boot_s / self._cycle_s))
        self.parts.bus.power_up()
        if self.parts.lcd:
            self.parts.lcd.power_up()
        self.plan_text(
            self.wiring.start_text, self._boot_s + self.wiring.start_s, self.wiring.repeat_s
        )

    def stream_time_s(self, time_s: float) -> float:
        first_s = max(self._first_sample_s or 0.0, self.wiring.start_s)
        return max(0.0, time_s - first_s) * self._clock_rate

    def snapshot(self) -> Snapshot:
        """Of an AVR's RAM, from its first variable to the top of its stack."""
        self._child.order(child.PEEK)
        *_, (cycle, _, _, _, ram) = self._child.reports(child.MEMORY)
        return Snapshot(cycle / self._cycles_hz, self._cycles_hz, ram)

    def jump_clock(self, jump: Jump | None) -> bool:
        for offset, data in jump.writes(self.snapshot()).items() if jump else ():
            self._child.order(child.POKE, value=offset, data=data)
        return bool(jump)

    def _prepare(self) -> None:
        """Tell the child what has changed around it."""
        parts = self.parts
        if self._crash:
            raise self._crash
        state = self._wearer.revision, parts.analog.revision, parts.bus.held_clocks > 0
        if state != self._wired:
            self._wired = state
            self._child.order(child.WIRE, data=parts.for_child(self._cycle_s, bool(self._probe)))
        parts.act(self._now_s)
        for pin, level in parts.pins.due(self._now_s):
            self._child.order(child.DRIVE, value=level, extra=pin)
        if self._now_s >= self._start_text_s:
            self._start_text_s += self._repeat_s
            self._send_text(self._text)

    def _run(self) -> None:
        cycle_s, bus, answer = self._cycle_s, self.parts.bus, self._child.answer
        self._child.order(child.RUN, int(self._now_s / cycle_s))
        for cycle, value, kind, extra, data in self._child.reports(child.DONE):
            time_s = cycle * cycle_s
            if kind == child.SENT:
                self._on_sent(time_s, extra, value, data)
            elif kind == child.WRITTEN:
                bus.write(time_s, extra, data)
            elif kind == child.READ:
                answer(bus.peek(time_s, extra, value >> 16, value & 0xFFFF))
            elif kind == child.TAKEN:
                bus.take(extra, value)
            elif kind == child.PIN:
                self.parts.pins.changed(time_s, extra, value)
            elif kind == child.ADDRESS:
                answer(bytes([bus.answer(time_s, extra)]))
            elif kind == child.LEVELS:
                answer(self.parts.analog.table(value))
            elif kind == child.SAMPLED:
                self._on_sampled(time_s, extra, int.from_bytes(data, "little"))
            elif kind == child.DONE:
                self.parts.pins.modes = data
            elif kind == child.MEMORY:
                self._why = data.decode(errors="replace")
            else:
                self._crash = FirmwareCrashError(
                    self.program.crash(time_s, extra, value, data, self._why)
                )
                raise self._crash

    def _on_sampled(self, time_s: float, pin: int, high_pins: int) -> None:
        self._first_sample_s = self._first_sample_s or time_s
        if self._probe:
            self._probe.samples.append((time_s, pin, high_pins))
        elif not self.parts.analog.is_wired(pin):
            _warn(
                f"The firmware reads {self.program.processor.label(pin)}, where nothing is wired, "
                "so it gets 0."
            )

    def _on_sent(self, time_s: float, number: int, value: int, data: bytes) -> None:
        output = OUTPUTS[number]
        characteristic = value if output == "ble" else 1
        if number >= len(STREAMS):
            data = as_received(output, data, bool(value))
        if self._probe:
            self._probe.said.append(Said(time_s, output, characteristic, data))
        if number == self._output and (output != "ble" or value == self.wiring.characteristic):
            if number < len(STREAMS) and value != self._byte_cycles:
                self._byte_cycles = value
                self._check_baud(BITS_PER_BYTE * self._cycles_hz // value)
            self._sent.append(Burst(time_s, data))

    def _show(self, time_s: float, row: str) -> None:
        self._on_sent(time_s, OUTPUTS.index("lcd"), 0, row.encode() + b"\n")

    def _check_baud(self, baud: int) -> None:
        if self.wiring.baud and abs(baud / self.wiring.baud - 1) > BAUD_TOLERANCE:
            raise LinkError(
                f"the firmware sends at {baud} baud, but the board file says {self.wiring.baud}: "
                "check both, and clock_hz"
            )
        self.baud, self.sent_baud = self.wiring.baud or baud, baud
