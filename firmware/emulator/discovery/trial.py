"""Runs a sketch for a while, to see what it uses."""

import math
from collections import Counter
from collections.abc import Callable
from itertools import cycle

from glovebench.core.data import Dataset
from glovebench.firmware.emulator.board import FirmwareBoard, Probe
from glovebench.firmware.emulator.child import FirmwareCrashError
from glovebench.firmware.emulator.discovery.output import meaningful
from glovebench.firmware.emulator.program import Program
from glovebench.firmware.emulator.wiring import Wiring
from glovebench.sim.glove import VirtualGlove
from glovebench.sim.scenario import load_scenario

_STEP_S, _QUIET_S, _PATIENCE_S, _LONGEST_S = 0.5, 3.0, 12.0, 45.0
_LIVELY = 4  # packets since anything new happened
_POSES = (
    "open", "fist", "bent:thumb", "bent:index", "bent:middle+ring+little", "bent:thumb+ring+little",
    "bent:middle", "bent:ring", "bent:little", "bent:index+middle+ring+little",
    "bent:thumb+middle+ring+little", "bent:index+middle+ring", "bent:middle+ring",
)  # fmt: skip


class Trial:
    """One run, of a wearer who bends fingers with the hand level, or else plays the takes."""

    def __init__(self, program: Program, wiring: Wiring, dataset: Dataset | None) -> None:
        self.wiring, self.seen = wiring, Probe()
        keys = {"signer.spread": 0, "flex.tolerance": 0, "board.hands": "right"}
        self._glove = VirtualGlove(
            load_scenario("typical", {} if dataset else keys),
            dataset=dataset,
            board=lambda rig: FirmwareBoard(rig, program, wiring, self.seen),
        )
        (board,) = self._glove.boards
        assert isinstance(board, FirmwareBoard)
        self.board, self._poses = board, cycle(self._glove.words if dataset else _POSES)
        if not dataset:
            self._glove.start_in("open", 1.0)
        self._holds_s = cycle((1.0, 1.0, 1.0, 3.0))  # some sketches speak only of a steady hand
        self._news: tuple[int, ...] = ()
        self.news_s, self.has_crashed = 0.0, False

    def close(self) -> None:
        self._glove.close()

    @property
    def now_s(self) -> float:
        return self._glove.now_s

    @property
    def first_read_s(self) -> float:
        times_s = [
            *(each[0] for each in self.seen.samples[:1]),
            *self.board.parts.bus.read.values(),
        ]
        return min(times_s, default=math.inf)

    @property
    def is_lively(self) -> bool:
        late = Counter(
            each.output for each in meaningful(self.seen.said) if each.time_s > self.news_s
        )
        enough = _LIVELY if self.now_s < self.news_s + _PATIENCE_S else 2
        is_reading = self.first_read_s < math.inf or bool(self.wiring.buttons)
        return is_reading and max(late.values(), default=0) >= enough

    @property
    def variety(self) -> int:
        """How many different things it has said since anything new happened."""
        return len({each.data for each in meaningful(self.seen.said) if each.time_s > self.news_s})

    def watch(self, expected: set[str], patience_s: float = _PATIENCE_S) -> None:
        """Until nothing new happens: soon if it is talking, and otherwise for `patience_s`."""
        end_s, start_s = self.now_s + _LONGEST_S, self.now_s
        while self.now_s < end_s and not self.has_crashed:
            self._step()
            quiet_s = self.now_s - max(self.news_s, start_s)
            is_all = expected <= {each.output for each in self.seen.said} | {
                "analog" * bool(self.seen.samples)
            }
            if "analog" in expected and not self.seen.samples and patience_s == _PATIENCE_S:
                quiet_s /= 2.5  # a slow start, or a calibration of another sensor, may come first
            if quiet_s >= patience_s or (
                quiet_s >= _QUIET_S and is_all and self.is_lively and self.variety > 1
            ):
                return

    def prod(self, action: Callable[[], None], expected: set[str]) -> bool:
        """Whether that gets it talking."""
        was_lively, before, self.news_s = self.is_lively, self._news, self.now_s
        said = len(self.seen.said)
        action()
        self.watch(expected, 1.5)
        if self._news != before or (len(self.seen.said) > said and not was_lively):
            self.watch(expected)
        return self.is_lively and (not was_lively or self._news != before)

    def _step(self) -> None:
        while self._glove.busy_until_s < self.now_s + 2 * _STEP_S:
            self._glove.hold(next(self._poses), next(self._holds_s))
        try:
            self._glove.read(self.now_s + _STEP_S)
        except FirmwareCrashError:  # the run itself meets it again, and says so
            self.has_crashed = True
        pins, outputs = {each[1] for each in self.seen.samples}, {e[1:3] for e in self.seen.said}
        if (news := (len(pins), len(outputs), len(self.board.parts.bus.used))) != self._news:
            self._news, self.news_s = news, self.now_s
