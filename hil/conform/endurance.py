"""Checks of any sketch in the emulator: what happens after minutes, hours and weeks."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from glovebench.core.data import Chunk
from glovebench.firmware.emulator.board import FirmwareBoard
from glovebench.firmware.emulator.memory import Snapshot, clock_jump, free_stretch
from glovebench.hil.conform.verdict import Breach, Check, Untestable
from glovebench.sim.glove import VirtualGlove

_SIDE_S, _SETTLE_S, _STEP_S = 6.0, 2.0, 2.0  # it is watched for so long on each side of a wrap
_SHORT_WRAPS_S = 32.768, 65.536  # of milliseconds in an int and in an unsigned int
_LEAST_FREE_BYTES = 16  # an interrupt pushes about as many
_MALLOC_MARGIN_BYTES = 128 + 16  # avr-libc keeps the first between the heap and the stack


@dataclass
class LongRun:
    """One board, with a still hand. `wraps_s` has when each clock was made to wrap, if it was."""

    board: FirmwareBoard
    chunks: list[Chunk] = field(default_factory=list)
    snapshots: list[Snapshot] = field(default_factory=list)
    wraps_s: dict[str, float] = field(default_factory=dict)

    def between(self, start_s: float, end_s: float) -> np.ndarray:
        times_s = np.array([each.arrival_s for each in self.chunks])
        return times_s[(times_s >= start_s) & (times_s < end_s)]

    def pace(self, start_s: float) -> tuple[int, float]:
        """How many packets came in the stretch from then, and its longest silence."""
        times_s = self.between(start_s, start_s + _SIDE_S)
        return len(times_s), float(np.diff([start_s, *times_s, start_s + _SIDE_S]).max())


def run_long(glove: VirtualGlove) -> list[tuple[str, LongRun]]:
    """Past the 16-bit wraps in full, and then to each 32-bit one by moving the clock on."""
    runs = [LongRun(each) for each in glove.boards if isinstance(each, FirmwareBoard)]
    if not runs or runs[0].board.program.processor.is_native:
        raise Untestable("it takes the emulated chip: use avr://")

    def read(until_s: float) -> None:
        for event in glove.read(until_s):
            if isinstance(event, Chunk):
                runs[event.link].chunks.append(event)

    while glove.now_s < _SHORT_WRAPS_S[-1] + _SIDE_S:
        read(glove.now_s + _STEP_S)
        for each in runs:
            each.snapshots.append(each.board.snapshot())
    for clock in "millis", "micros":
        for each in runs:
            if each.board.jump_clock(clock_jump(clock, each.snapshots[-5:], _SETTLE_S + _SIDE_S)):
                each.wraps_s[clock] = glove.now_s + _SETTLE_S + _SIDE_S
        read(glove.now_s + _SETTLE_S + 2 * _SIDE_S)
    return list(zip(("right", "left") if len(runs) > 1 else ("",), runs, strict=True))


def _differs(before: tuple[int, float], after: tuple[int, float]) -> bool:
    return abs(after[0] - before[0]) > 2 + before[0] / 4 or after[1] > 3 * before[1] + 0.1


def _across(run: LongRun, wrap_s: float, when: str) -> str:
    before, after = run.pace(wrap_s - _SIDE_S - 0.5), run.pace(wrap_s - 0.5)
    if before[0] < 3:
        raise Untestable("with a still hand it says too little to tell")
    if _differs(before, after):
        said = b"".join(each.data for each in run.chunks if each.arrival_s < wrap_s + 1)[-72:]
        raise Breach(
            f"{when}, {before[0]} packets in {_SIDE_S:g} s became {after[0]}, "
            f"with {after[1]:.2f} s at most between two",
            said,
        )
    return "its pace holds"


def short_timers(run: LongRun) -> str:
    for wrap_s in _SHORT_WRAPS_S:
        _across(run, wrap_s, f"after {wrap_s:.1f} s")
    return "its pace holds"


def _long_wrap(run: LongRun, clock: str, when: str) -> str:
    if clock not in run.wraps_s:
        raise Untestable(f"the Arduino core's {clock}() was not found in its RAM")
    usual, wrap_s = run.pace(_SHORT_WRAPS_S[-1]), run.wraps_s[clock]
    if _differs(usual, run.pace(wrap_s - _SIDE_S - 0.5)):
        raise Untestable("its pace had changed before the wrap, by our jump or an earlier fault")
    return _across(run, wrap_s, when)


def millis_wrap(run: LongRun) -> str:
    return _long_wrap(run, "millis", "as millis() wraps, after 49.7 days")


def micros_wrap(run: LongRun) -> str:
    return _long_wrap(run, "micros", "as micros() wraps, after 71.6 minutes")


def _stretches(run: LongRun) -> Iterator[range]:
    if not run.chunks:
        raise Untestable("it says nothing, so it may never have left setup()")
    return (free_stretch(each.ram) for each in run.snapshots)


def stack(run: LongRun) -> str:
    *_, free = _stretches(run)
    if len(free) < _LEAST_FREE_BYTES:
        raise Breach(
            f"only {len(free)} bytes of RAM were never written", run.snapshots[-1].ram[-36:]
        )
    return f"{len(free)} bytes of RAM were never written"


def heap(run: LongRun) -> str:
    stretches, image = list(_stretches(run)), run.board.program.image
    tops, ram = [each.start for each in stretches], run.snapshots[-1].ram
    evidence = ram[max(0, tops[-1] - 36) : tops[-1]]
    if (np.diff(tops[len(tops) // 4 :: len(tops) // 4 - 1]) > 0).sum() >= 3:
        raise Breach(
            f"it grew by {tops[-1] - tops[0]} bytes in {run.snapshots[-1].time_s:.0f} s", evidence
        )
    size = tops[-1] - (image.ram_bytes if image and image.ram_bytes else tops[0])
    if size > 4 * _MALLOC_MARGIN_BYTES > 4 * len(stretches[-1]):
        raise Breach(f"it has taken {size} bytes, and no more can be had", evidence)
    return f"it stays at {max(size, 0)} bytes"


CHECKS = (
    Check("E1", "the same pace after 32.8 s and 65.5 s, when 16-bit times overflow", short_timers),
    Check("E2", "the same pace across the wrap of millis()", millis_wrap),
    Check("E3", "the same pace across the wrap of micros()", micros_wrap),
    Check("E4", f"at least {_LEAST_FREE_BYTES} bytes between the stack and the heap", stack),
    Check("E5", "a heap that stops growing, with room to spare", heap),
)
