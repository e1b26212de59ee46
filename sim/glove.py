"""The virtual glove: a source of bytes in virtual time, whose wearer does as told."""

import math
from collections.abc import Callable, Generator, Sequence
from functools import partial
from operator import attrgetter

import numpy as np
import simpy

from glovebench.core.data import (
    HANDS,
    Dataset,
    End,
    Event,
    FaultKind,
    FaultSpan,
    Hand,
    Layout,
    LinkDown,
    LinkUp,
    Span,
    Truth,
)
from glovebench.core.errors import InputError, PortBusyError
from glovebench.sim.board import BoardFactory, PythonBoard
from glovebench.sim.body.schedule import MEMORY_S
from glovebench.sim.body.signer import Signer
from glovebench.sim.electronics.packed_output import packed_spec
from glovebench.sim.faults import Fault, of_kind
from glovebench.sim.link.radio import Radio
from glovebench.sim.link.row_clock import RowClock
from glovebench.sim.playback.performer import Playback
from glovebench.sim.rig import assemble
from glovebench.sim.scenario import Scenario, load_scenario

STARTER_WORDS = 24  # of the built-in vocabulary, which the built-in model knows
_DOWN_REASONS = {
    FaultKind.DISCONNECT: "the device disconnected",
    FaultKind.BUSY_PORT: "the port is held by another program",
}


class VirtualGlove:
    """A `Source`. The seed and the calls made fix every byte and arrival time.

    Undriven it rests, or with `improvise` signs random three-word sentences. A `dataset` replaces
    the synthetic motion with recorded takes. `board` makes what stands between sensors and link.
    """

    def __init__(
        self,
        scenario: Scenario | None = None,
        seed: int = 0,
        *,
        improvise: bool = False,
        dataset: Dataset | None = None,
        board: BoardFactory = PythonBoard,
    ) -> None:
        rigs, faults = assemble(scenario or load_scenario(), seed, improvise, dataset)
        self.scenario, self.seed = rigs[0].scenario, seed
        self.layout = sum((rig.scanner.layout for rig in rigs), Layout(()))
        self.rate_hz = self.scenario.board.rate_hz
        self.links, self.improvises, self.plays_takes = len(rigs), improvise, bool(dataset)
        self.messages = tuple(range(self.links)) * (self.scenario.link.kind != "serial")
        self.spec = packed_spec(self.scenario)
        self._wearer = rigs[0].wearer
        self.words = self._wearer.performer.words
        if self.scenario.vocabulary == "words" and not (dataset or self.scenario.channels):
            self._wearer.improvised_words = self.words[:STARTER_WORDS]
        self._chosen: tuple[str, ...] = ()
        self.boards = [board(rig) for rig in rigs]
        counts_rows = self.scenario.board.format != "binary" and not self.scenario.board.time_column
        self._rows = RowClock(self.rate_hz) if counts_rows else None
        self._radios = [
            Radio(rig.link, self.scenario.link, each.baud, seed, rig.faults, rows)
            for rig, each, rows in zip(rigs, self.boards, (self._rows, None), strict=False)
        ]
        self._faults = [self._timed(fault) for fault in faults]
        self._env = simpy.Environment()
        self._notices: list[Event] = []
        self._uplink_free_s = [0.0] * self.links
        self._closed = False
        for rig in rigs:
            self._schedule_faults(rig.link, rig.faults)

    @property
    def now_s(self) -> float:
        return self._env.now

    @property
    def takes_played(self) -> set[tuple[str, int]]:
        """Each by its word, and its number among that word's."""
        performer = self._wearer.performer
        return performer.played if isinstance(performer, Playback) else set()

    @property
    def baud(self) -> int:
        return self.boards[0].baud

    @property
    def busy_until_s(self) -> float:
        return self._wearer.busy_until_s

    def read(self, until_s: float) -> list[Event]:
        if self._closed:
            return [End(self.now_s)]
        if not math.isfinite(until_s):
            raise InputError(f"a virtual glove cannot be read until {until_s}")
        # In steps, as the wearer forgets the past that one board has left far behind.
        while self.now_s + MEMORY_S / 3 < until_s:
            self._run(self.now_s + MEMORY_S / 3)
            self._catch_up()
        self._run(until_s)
        self._catch_up()
        events: list[Event] = []
        for radio in self._radios:
            events += radio.deliver(self.now_s)
        if self._notices or self.links > 1:
            events = sorted(events + self._notices, key=attrgetter("arrival_s"))
            self._notices = []
        return events

    def write(self, link: int, data: bytes) -> None:
        if link not in range(self.links):
            raise InputError(f"there is no link {link}: this glove has {self.links}")
        radio = self._radios[link]
        if not radio.is_out(self.now_s):
            arrival_s = max(self.now_s + radio.uplink_delay_s(len(data)), self._uplink_free_s[link])
            self._uplink_free_s[link] = arrival_s + 1e-9
            self._at(arrival_s, partial(self.boards[link].receive, bytes(data)))

    def close(self) -> None:
        self._closed = True
        for board in self.boards:
            board.close()

    def sign(self, *words: str) -> None:
        """Queue one sentence, from rest and back to rest."""
        self._wearer.sign(words, self.now_s)

    def spell(self, text: str, letters_per_s: float = 2.0) -> None:
        """Queue fingerspelling in the ASL alphabet. The hand drops between words."""
        self._wearer.spell(text, letters_per_s, self.now_s)

    def hold(self, pose: str, seconds: float) -> None:
        """Queue a move into `pose`, and `seconds` in it. It is kept until the next request."""
        self._wearer.hold(pose, seconds, self.now_s)

    def rest(self, seconds: float) -> None:
        self._wearer.rest(seconds, self.now_s)

    def improvise_from(self, words: Sequence[str], is_final: bool = False) -> None:
        """Only those, or with none no more. After a final choice, others are ignored."""
        words = self._chosen if words and self._chosen else tuple(words)
        if words != self._wearer.improvised_words or bool(words) != self.improvises:
            self._wearer.improvise(words, self.now_s)
        self._chosen = words if is_final else self._chosen
        self.improvises = bool(words)

    def start_in(self, pose: str, seconds: float) -> None:
        """Be in `pose` already as the power comes on, and keep it for `seconds`."""
        self._wearer.start_in(pose, seconds)

    def wait(self, seconds: float) -> float:
        """Queue keeping still, and return when that begins."""
        return self._wearer.wait(seconds, self.now_s)

    def fidget(self, seconds: float) -> None:
        """Queue movement that is no sign."""
        self._wearer.fidget(seconds, self.now_s)

    def reset(self) -> None:
        """Restart the boards now, as a brown-out would."""
        fault = self._timed(Fault(FaultKind.RESET, "", self.now_s))
        self._faults.append(fault)
        for board in self.boards:
            board.reset(self.scenario.board.boot_s)

    def truth(self) -> Truth:
        """The signs and faults that have begun. A fault with no end lasts until now."""
        now_s, stream_s = self.now_s, self._stream_time_s
        self._wearer.plan(now_s, now_s)
        words = (
            Span(span.label, stream_s(span.start_s), stream_s(span.end_s))
            for span in self._wearer.spans
            if span.start_s <= now_s
        )
        faults = (
            FaultSpan(
                fault.kind.value,
                fault.target,
                stream_s(fault.start_s),
                stream_s(fault.end_s if math.isfinite(fault.end_s) else now_s),
            )
            for fault in sorted(self._faults, key=attrgetter("start_s"))
            if fault.start_s <= now_s
        )
        return Truth(tuple(words), tuple(faults))

    def landmarks(self, time_s: np.ndarray, hand: Hand = "right") -> np.ndarray:
        """`points[n, 21, 3]` in metres, at queued times or those of the last 30 s."""
        signer = self._wearer.performer
        if not isinstance(signer, Signer):
            raise InputError("recorded takes have no hand landmarks")
        time_s = np.asarray(time_s, float)
        self._wearer.plan(self.now_s, float(time_s.max(initial=0)))
        return signer.motion.landmarks(time_s, HANDS.index(hand))

    def _timed(self, fault: Fault) -> Fault:
        if fault.kind is FaultKind.RESET and fault.seconds is None:
            return Fault(fault.kind, fault.target, fault.start_s, self.scenario.board.boot_s)
        return fault

    def _stream_time_s(self, time_s: float) -> float:
        stream_s = self.boards[0].stream_time_s(time_s)
        return stream_s + self._rows.offset_s(time_s) if self._rows else stream_s

    def _schedule_faults(self, link: int, faults: list[Fault]) -> None:
        for fault in map(self._timed, of_kind(faults, FaultKind.RESET)):
            self._at(fault.start_s, partial(self.boards[link].reset, fault.end_s - fault.start_s))
        for fault in of_kind(faults, *_DOWN_REASONS):
            reason = _DOWN_REASONS[fault.kind]
            if fault.kind is FaultKind.BUSY_PORT and not fault.start_s and fault.seconds is None:
                raise PortBusyError(f"cannot open the virtual glove: {reason}")
            down = LinkDown(link, fault.start_s, reason, fault.kind is FaultKind.BUSY_PORT)
            self._at(fault.start_s, partial(self._notify, down))
            if math.isfinite(fault.end_s):
                self._at(fault.end_s, partial(self._notify, LinkUp(link, fault.end_s)))

    def _notify(self, event: Event) -> None:
        self._notices.append(event)

    def _at(self, time_s: float, action: Callable[[], None]) -> None:
        def process(delay: simpy.Timeout) -> Generator[simpy.Event, None, None]:
            yield delay
            self._catch_up()
            action()

        self._env.process(process(self._env.timeout(time_s - self.now_s)))

    def _run(self, until_s: float) -> None:
        # SimPy adds a delay to its clock, which can round to just short of `until_s`.
        while self.now_s < until_s:
            self._env.run(until_s)

    def _catch_up(self) -> None:
        for board, radio in zip(self.boards, self._radios, strict=True):
            radio.carry(board.advance(self.now_s))
