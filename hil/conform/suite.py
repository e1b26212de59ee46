"""Runs every check that a source allows, and skips the others with the reason."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial

import numpy as np

from glovebench.core.data import End, Event, bytes_of, chunks_of
from glovebench.core.errors import InputError, LinkError, nothing_arrived, unknown
from glovebench.core.formats.packing import FrameShape
from glovebench.core.formats.table import StreamOptions
from glovebench.core.inspect.finding import NEARLY_ALL_S, Finding, unfinished
from glovebench.core.inspect.observation import Observation
from glovebench.firmware.emulator.board import FirmwareBoard
from glovebench.firmware.emulator.child import FirmwareCrashError
from glovebench.hil.conform import (
    baud,
    commands,
    driven,
    endurance,
    framing,
    mishaps,
    packed,
    passive,
    text,
)
from glovebench.hil.conform.verdict import Check, Subject, Untestable
from glovebench.hil.conform.wiretap import Sender, Tapped
from glovebench.hil.glove import Glove
from glovebench.sim.glove import VirtualGlove

BINARY_CHECKS: tuple[Check, ...] = (
    *framing.CHECKS, *passive.CHECKS, *commands.CHECKS, mishaps.RESTART, *driven.CHECKS,
    mishaps.IMU_MISSING, mishaps.BUS_HANG, baud.OF_HELLO, mishaps.IMU_START, mishaps.BUS_CLEAR,
)  # fmt: skip
TEXT_CHECKS: tuple[Check, ...] = (*text.CHECKS, text.RESTART, text.ORDER, baud.OF_LAYOUT)
PACKED_CHECKS: tuple[Check, ...] = (*packed.CHECKS, *TEXT_CHECKS[1:])
ALL_CHECKS = (*BINARY_CHECKS, *TEXT_CHECKS, *packed.CHECKS, *endurance.CHECKS)
LISTEN_S, _LONGEST_LISTEN_S = 10.0, 45.0
_ENOUGH_FRAMES = 25
_NOT_DRIVEN = "its sensors cannot be driven: run the firmware on avr://"
_NOT_EXACT = "native:// runs the source and not the chip, so its timing is not exact"
_NO_BUS = "the Python board has no I2C bus: use avr://"
_OF_EXACT_TIMING = {"R10", "R11", "R27", "T3", "T4"}


def conform(
    glove: Glove, listen_s: float | None = None, baud: int | None = None, only: Sequence[str] = ()
) -> list[Finding]:
    """For a glove that was just opened. With a layout, one that prints text is checked as such.

    `only` names the checks to run, or gives their numbers.
    """
    names = [name for each in ALL_CHECKS for name in (each.code, each.number.lower())]
    for name in only:
        if name.lower() not in names:
            raise unknown("check", name, names)
    run = _Run(glove, {each.lower() for each in only})
    findings: list[Finding] = []
    try:
        run.listen(listen_s)
        for finding in run.findings(baud):
            findings.append(finding)
    except FirmwareCrashError as crash:
        done = {each.number for each in findings}
        first, *others = (c for c in run.wanted(run.checks) if c.number not in done)
        findings.append(replace(first.failed(str(crash)), fix="start from where it crashed"))
        findings += [check.skipped("the firmware crashed") for check in others]
    if not findings:
        raise InputError(f"{', '.join(only)}: is no check of what {glove.name} sends")
    if all(each.status == "skip" for each in findings):
        return unfinished(f"no check could be made: {findings[0].message}", findings, fix="")
    is_short = run.is_short or glove.feed.stopped
    if is_short or (glove.feed.ended and not glove.connection.is_fixed):
        return unfinished(f"{glove.feed.ending} after {glove.feed.now_s:.1f} s", findings)
    return findings


class _Run:
    def __init__(self, glove: Glove, only: set[str]) -> None:
        self._glove, self._only, self._firmware = glove, only, glove.connection.firmware
        self._options = glove.feed.receiver.options
        self._events: list[Event] = []
        self._period_s, self.is_short = 0.0, False
        self._own: Sequence[Check] = BINARY_CHECKS

    @property
    def checks(self) -> list[Check]:
        return [*self._own, *(endurance.CHECKS if self._firmware else ())]

    def wanted(self, checks: Sequence[Check[Subject]]) -> list[Check[Subject]]:
        return [c for c in checks if not self._only or self._only & {c.code, c.number.lower()}]

    def listen(self, listen_s: float | None) -> None:
        """Unless told for how long, until a slow glove has sent enough."""
        glove = self._glove
        usual_s = math.inf if glove.connection.is_fixed else LISTEN_S
        self._events += glove.feed.events(listen_s or usual_s)
        self.is_short = bool(listen_s and glove.feed.now_s < listen_s - NEARLY_ALL_S)
        while True:
            arrivals_s = self._arrivals_s()
            is_over = listen_s or glove.feed.ended or glove.feed.stopped
            is_enough = len(arrivals_s) >= _ENOUGH_FRAMES or glove.feed.now_s > _LONGEST_LISTEN_S
            is_starting = self._firmware and glove.feed.now_s < self._firmware.wiring.start_s + 5
            if is_over or is_enough or not (len(arrivals_s) > 1 or is_starting):
                break
            self._events += glove.feed.events(3.0)
        if len(arrivals_s) > 1 and np.isfinite(arrivals_s).all():
            self._period_s = float(np.ptp(arrivals_s)) / (len(arrivals_s) - 1)

    def findings(self, given_baud: int | None) -> Iterator[Finding]:
        glove, spec = self._glove, self._options.spec
        links = [Tapped.of(self._events, link) for link in range(glove.source.links)]
        if glove.connection.kind != "simulated" and not all(link.data for link in links):
            raise LinkError(f"{glove.name}: {nothing_arrived(glove.name)}")
        has_frames = any(len(link.frames) for link in links)
        if spec and (spec.packed or not has_frames):
            self._own = PACKED_CHECKS if spec.packed else TEXT_CHECKS
            yield from self._by_layout(links[0].data, given_baud or spec.baud)
        elif self._firmware and self._firmware.is_discovered and not has_frames:
            self._own = TEXT_CHECKS
            yield from self._skipped(TEXT_CHECKS, "nothing is promised of its lines: pass --layout")
        else:
            yield from self._binary(links)
        if self._firmware:
            yield from self._on_bench(endurance.CHECKS, endurance.run_long, drives_sensors=False)

    def _arrivals_s(self) -> np.ndarray:
        with suppress(InputError):
            for trace in self._observed(self._events).traces:
                return trace.arrival_s
        return np.empty(0)

    def _observed(self, events: Sequence[Event]) -> Observation:
        events = [*(each for each in events if not isinstance(each, End)), End(0.0)]
        return Observation.of_events(
            self._glove.name, self._glove.source.links, events, self._options
        )

    def _skipped(self, checks: Sequence[Check], reason: str) -> list[Finding]:
        return [each.skipped(reason) for each in self.wanted(checks)]

    def _judged(
        self, checks: Sequence[Check[Subject]], subjects: Sequence[tuple[str, Subject]]
    ) -> Iterator[Finding]:
        is_native = self._firmware and self._firmware.processor.is_native
        for check in self.wanted(checks):
            is_inexact = is_native and check.number in _OF_EXACT_TIMING
            yield check.skipped(_NOT_EXACT) if is_inexact else check.run(subjects)

    def _on_bench(
        self,
        checks: Sequence[Check[Subject]],
        trial: Callable[[VirtualGlove], list[tuple[str, Subject]]],
        faults: Sequence[str] = (),
        drives_sensors: bool = True,
    ) -> list[Finding]:
        """Run `trial` on a fresh, quiet copy of a simulated glove."""
        if not self.wanted(checks):
            return []
        try:
            if not (reopen := self._glove.connection.reopen):
                raise Untestable(_NOT_DRIVEN)
            is_played = self._glove.origin == "played" or self._glove.connection.only_rests
            if drives_sensors and is_played:
                raise Untestable("it plays recorded values, so its sensors cannot be driven")
            quiet = {
                k: v for k, v in driven.BENCH.items() if k.startswith("link.") or not is_played
            }
            keys = [
                *(f"fault={each}" for each in faults),
                *map("{0[0]}={0[1]}".format, quiet.items()),
            ]
            with closing(reopen(keys)) as fresh:
                subjects = trial(fresh)
        except Untestable as reason:
            return self._skipped(checks, str(reason))
        return list(self._judged(checks, subjects))

    def _sent_baud(self, link: int) -> int:
        wearer = self._glove.connection.wearer
        board = wearer.boards[link] if wearer else None
        return board.sent_baud if isinstance(board, FirmwareBoard) else 0

    def _binary(self, links: list[Tapped]) -> Iterator[Finding]:
        glove = self._glove
        names = ["right link", "left link"] if len(links) == 2 else [""]
        yield from self._judged(framing.CHECKS, list(zip(names, links, strict=True)))
        until_s = math.inf if glove.connection.is_fixed else glove.source.now_s
        by_link = [list(link.senders(until_s)) for link in links]
        if not all(by_link):
            yield from self._skipped(BINARY_CHECKS[len(framing.CHECKS) :], "no frame was intact")
            return
        senders = [(each.hand, each) for own in by_link for each in own]
        yield from self._judged(passive.CHECKS, senders)
        yield from self._dialogues(by_link)
        yield from self._restart(senders)
        yield from self._on_bench(
            driven.CHECKS,
            partial(driven.exercise, options=StreamOptions(), period_s=self._period_s),
        )
        start_s, end_s = mishaps.FAULT_S
        when = f"@{start_s}+{end_s - start_s}"
        missing = [f"imu-missing:{hand}{when}" for hand, _ in senders]
        yield from self._on_bench([mishaps.IMU_MISSING], mishaps.through_fault, missing)
        if has_bus := self._firmware or not glove.connection.reopen:
            yield from self._on_bench(
                [mishaps.BUS_HANG], mishaps.through_fault, [f"i2c-hang{when}"]
            )
        else:
            yield from self._skipped([mishaps.BUS_HANG], _NO_BUS)
        promises = [
            (names[link], baud.Bauds(self._sent_baud(link), said.baud, said.encode()))
            for link, own in enumerate(by_link)
            for said in own[0].hellos[:1]
        ]
        yield from self._judged([baud.OF_HELLO], promises)
        if has_bus:
            yield from self._on_bench([mishaps.IMU_START], mishaps.through_fault, missing)
        else:
            yield from self._skipped([mishaps.IMU_START], _NO_BUS)
        yield from self._on_bench([mishaps.BUS_CLEAR], mishaps.hold_bus)

    def _dialogues(self, by_link: list[list[Sender]]) -> Iterator[Finding]:
        dialogues = [commands.Dialogue(self._glove, link, own) for link, own in enumerate(by_link)]
        for check in self.wanted(commands.CHECKS):
            if self._glove.connection.is_fixed:
                yield check.skipped("a recording takes no commands")
            else:
                with closing(commands.restoring(dialogues)) as each_link:
                    finding = check.run(each_link)
                yield finding

    def _restart(self, senders: Sequence[tuple[str, Sender]]) -> list[Finding]:
        if self._glove.connection.reopen:
            return self._on_bench([mishaps.RESTART], mishaps.cause_restart)
        try:
            seen = [(hand, mishaps.seen_restart(each)) for hand, each in senders]
        except Untestable as reason:
            return self._skipped([mishaps.RESTART], str(reason))
        return list(self._judged([mishaps.RESTART], seen))

    def _by_layout(self, first_data: bytes, promised_baud: int | None) -> Iterator[Finding]:
        glove, options, checks = self._glove, self._options, self._own
        assert options.spec
        # A port's default rate says nothing of a radio behind it.
        is_known = glove.connection.kind == "simulated" and not options.messages
        link_baud = promised_baud or (glove.connection.baud() if is_known else None)

        def lines_of(events: list[Event]) -> list[tuple[str, text.Lines]]:
            seen = self._observed(events)
            return [
                (
                    trace.hand or "",
                    text.Lines(
                        seen, trace, bytes_of(events, trace.link), options.known_rate_hz, link_baud
                    ),
                )
                for trace in seen.traces
            ]

        try:
            if not (lines := lines_of(self._events)):
                messages = [each.data for each in chunks_of(self._events, 0)]
                shape = options.spec.packed and FrameShape(options.spec.packed)
                raise InputError(shape.misfit(messages) if shape else "no lines of numbers came")
        except InputError as misfit:
            what = "frames" if options.spec.packed else "lines"
            yield checks[0].failed(str(misfit), first_data[-100:])
            yield from self._skipped(checks[1:], f"the {what} do not fit the layout")
            return

        def restarted(fresh: VirtualGlove) -> list[tuple[str, tuple[text.Lines, float]]]:
            wait_s = fresh.busy_until_s + 4 + 8 * self._period_s
            heard = fresh.read(wait_s + 1)
            fresh.reset()
            powered_s = fresh.now_s + fresh.scenario.board.boot_s
            both = lines_of(heard + fresh.read(powered_s + wait_s))
            return [(name, (own, powered_s)) for name, own in both]

        yield from self._judged(checks[:-3], lines)
        yield from self._on_bench([text.RESTART], restarted)
        yield from self._on_bench(
            [text.ORDER], partial(driven.exercise, options=options, period_s=self._period_s)
        )
        bauds = baud.Bauds(self._sent_baud(0), promised_baud, first_data[-36:])
        yield from self._judged([baud.OF_LAYOUT], [("", bauds)])
