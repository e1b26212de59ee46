"""Checks of what a glove does when it loses power, or its IMU."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from glovebench.core.formats.binary import signed_us
from glovebench.core.formats.protocol import (
    IMU_FAULT_BIT,
    POWER_UP_TIME_US,
    Command,
    SelfTest,
    encode_command,
    unpack_counts,
)
from glovebench.firmware.emulator.board import FirmwareBoard
from glovebench.hil.conform.passive import first_hello, hold_rate
from glovebench.hil.conform.verdict import Breach, Check, Untestable
from glovebench.hil.conform.wiretap import Sender, Tapped
from glovebench.sim.glove import VirtualGlove

FAULT_S = (1.5, 4.0)
_LISTEN_S = 7.0


@dataclass(frozen=True)
class Restart:
    before: Sender
    after: Sender


def senders_until(glove: VirtualGlove, until_s: float) -> list[Sender]:
    events = glove.read(until_s)
    return [s for link in range(glove.links) for s in Tapped.of(events, link).senders(until_s)]


def cause_restart(glove: VirtualGlove) -> list[tuple[str, Restart]]:
    """With the settings changed first, to see that none survives."""
    before = senders_until(glove, 2.0)
    for link in range(glove.links):
        glove.write(link, encode_command(Command.SET_RATE, 7) + encode_command(Command.STOP))
    glove.read(2.5)
    glove.reset()
    glove.read(2.5 + min(0.2, glove.scenario.board.boot_s))
    after = {each.hand: each for each in senders_until(glove, 6 + glove.scenario.board.boot_s)}
    return [(s.hand, Restart(s, after.get(s.hand, s.between(np.inf, np.inf)))) for s in before]


def seen_restart(sender: Sender) -> Restart:
    """For a glove that cannot be restarted from here, but happened to be."""
    if not sender.restarts.any():
        raise Untestable("no restart was seen: record a capture while you cycle the power")
    rows = np.flatnonzero(~sender.is_hello)
    cut = rows[sender.restarts.argmax()] + 1
    return Restart(
        *(
            Sender(sender.hand, sender.frames[part], sender.frame_arrival_s[part], np.inf)
            for part in (slice(cut), slice(cut, cut + 200))
        )
    )


def restart(change: Restart) -> str:
    after = change.after
    if not len(after.samples):
        raise Breach("no samples follow it", after.frames[:1].tobytes())
    first = after.samples[0]
    uptime_s = float(signed_us(int(first["time_us"]) - POWER_UP_TIME_US)) / 1e6
    rate_hz = first_hello(change.before).rate_hz
    if not 0 <= uptime_s < 4:
        raise Breach(f"the clock starts at {first['time_us']}", first.tobytes())
    if first["sequence"] > 1 + uptime_s * rate_hz:
        raise Breach(f"the sequence starts at {first['sequence']}", first.tobytes())
    if first_hello(after).rate_hz != rate_hz:
        raise Breach(
            f"the rate is {after.hellos[0].rate_hz} Hz, not {rate_hz}", after.hellos[0].encode()
        )
    return f"samples follow after {uptime_s:.2f} s"


def through_fault(glove: VirtualGlove) -> list[tuple[str, Sender]]:
    return [(each.hand, each) for each in senders_until(glove, _LISTEN_S)]


def hold_bus(glove: VirtualGlove) -> list[tuple[str, Sender]]:
    for board in glove.boards:
        if not isinstance(board, FirmwareBoard) or board.program.processor.is_native:
            raise Untestable("it takes the emulated chip: use avr://")
    glove.read(FAULT_S[0])
    for board in glove.boards:
        assert isinstance(board, FirmwareBoard)
        board.parts.hold_bus(glove.now_s)
    return through_fault(glove)


def imu_start(sender: Sender) -> str:
    """At power-up, and when it returns."""
    is_flagged = sender.samples["analog"][:, -1] & IMU_FAULT_BIT > 0
    gyro = unpack_counts(sender.samples)[:, 14:]
    if not len(gyro):
        raise Untestable("no samples came")
    if (is_early := ~is_flagged & ~gyro.any(axis=1)).any():
        raise Breach(
            "a sample has the zeros of a gyroscope that is still starting",
            sender.samples[is_early][0].tobytes(),
        )
    for said in sender.between(0, FAULT_S[0]).hellos:
        if said.self_test:
            raise Breach("the hello reports a sound IMU as faulty", said.encode())
    if is_flagged[(sender.arrival_s > 0.5) & (sender.arrival_s < FAULT_S[0])].any():
        raise Breach("a sound IMU is taken for a missing one", sender.samples[0].tobytes())
    return "no sample is read too soon"


def bus_clear(sender: Sender) -> str:
    last = sender.between(_LISTEN_S - 1, _LISTEN_S).samples[-1:]
    if not len(last) or last["analog"][0, -1] & IMU_FAULT_BIT:
        raise Breach("the IMU is never read again", sender.frames[-1].tobytes())
    return "the bus is freed, and the IMU returns"


def _survives(sender: Sender, flag: SelfTest) -> str:
    during = sender.between(FAULT_S[0] + 0.3, FAULT_S[1] - 0.1)
    rate_hz = first_hello(sender).rate_hz
    if len(during.samples) < rate_hz:
        raise Breach("the samples stop", sender.frames[-1].tobytes())
    with suppress(Untestable):  # a slow glove sends too few meanwhile
        hold_rate(during, rate_hz)
    if not (during.samples["analog"][:, -1] & IMU_FAULT_BIT).all():
        raise Breach("the samples do not say so", during.samples[-1].tobytes())
    if not any(said.self_test & flag for said in during.hellos):
        raise Breach("the hello's self-test does not say so", sender.hellos[-1].encode())
    last = sender.samples[-1:]
    if last["analog"][0, -1] & IMU_FAULT_BIT or not unpack_counts(last)[0, 11:].any():
        raise Breach("the IMU is not read again when it returns", last.tobytes())
    return "samples go on, flagged, and the IMU returns"


def imu_missing(sender: Sender) -> str:
    return _survives(sender, SelfTest.IMU_MISSING)


def bus_hang(sender: Sender) -> str:
    return _survives(sender, SelfTest.IMU_BUS_HUNG)


RESTART = Check("R23", "after a restart, samples from fresh counters at the first rate", restart)
IMU_MISSING = Check(
    "R28", "flagged samples while the IMU is missing, and then its return", imu_missing
)
IMU_START = Check("R31", "no reading of the IMU before its gyroscope has started", imu_start)
BUS_CLEAR = Check("R32", "the IMU's return after it has held SDA low", bus_clear)
BUS_HANG = Check("R29", "flagged samples while the I2C bus hangs, and then its return", bus_hang)
