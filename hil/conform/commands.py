"""Checks that talk to the glove. Each thing is tried thrice, since a radio may lose one answer."""

from collections.abc import Generator
from dataclasses import dataclass, field

import numpy as np

from glovebench.core.data import Event
from glovebench.core.formats.protocol import Command, Hello, Reply, encode_command
from glovebench.hil.conform.passive import first_hello, hold_rate, regular_steps_us
from glovebench.hil.conform.verdict import Breach, Check, Untestable
from glovebench.hil.conform.wiretap import Sender, Tapped
from glovebench.hil.glove import Glove

_TRIES = 3
_ANSWER_S = 0.4  # a round trip over a slow radio
_UNASSIGNED = 0x7E


@dataclass
class Dialogue:
    """One link of a glove. `known` is what each of its hands sent before anything was asked."""

    glove: Glove
    link: int
    known: list[Sender]
    _spill: list[Event] = field(default_factory=list)

    @property
    def said(self) -> Hello:
        return first_hello(self.known[0])

    def listen(self, seconds: float) -> list[Sender]:
        """What each hand sends from now on. A frame torn by the start of this is heard whole."""
        start_s = self.glove.source.now_s
        events = self._spill + list(self.glove.feed.events(seconds))
        if self.glove.feed.ended:
            raise Untestable("the link closed")
        self._spill = [each for each in events if each.arrival_s > self.glove.source.now_s - 0.1]
        heard = {each.hand: each for each in Tapped.of(events, self.link).senders()}
        return [heard.get(each.hand, each).between(start_s + 1e-9, np.inf) for each in self.known]

    def ask(self, command: int, argument: int = 0, before: bytes = b"") -> list[Hello]:
        """Each hand's answer. `before` goes 0.3 s ahead of each try."""
        message = encode_command(command, argument)
        for _ in range(_TRIES):
            if before:
                self.glove.send(before, self.link)
                self.listen(0.3)
            self.glove.send(message, self.link)
            answers = [
                [said for said in sender.hellos if said.command == command]
                for sender in self.listen(_ANSWER_S)
            ]
            if all(answers):
                return [own[0] for own in answers]
        raise Breach(f"no answer in {_TRIES} tries", before + message)

    def expect(self, command: int, argument: int, reply: Reply, **fields: int) -> None:
        for answer in self.ask(command, argument):
            for name, value in {"reply": reply, **fields}.items():
                if getattr(answer, name) != value:
                    seen = f"the answer to command {command} with {argument} has {name}"
                    raise Breach(f"{seen} {getattr(answer, name)}, not {value:d}", answer.encode())

    def restore(self) -> None:
        """As it was found, so that one failure does not cause the next."""
        self.glove.send(encode_command(Command.START), self.link)
        self.glove.send(encode_command(Command.SET_RATE, self.said.rate_hz), self.link)
        list(self.glove.feed.events(_ANSWER_S))

    def seconds_for(self, rate_hz: int) -> float:
        return max(1.0, 30 / max(rate_hz, 1))


def command_hello(talk: Dialogue) -> str:
    talk.expect(Command.HELLO, 0, Reply.ACCEPTED)
    return "answered"


def command_stop(talk: Dialogue) -> str:
    talk.expect(Command.STOP, 0, Reply.ACCEPTED, streaming=0)
    for sender in talk.listen(3.3):
        if len(sender.samples):
            raise Breach(f"{len(sender.samples)} samples after it", sender.samples[-1].tobytes())
        if not sender.hellos:
            raise Breach("the hellos ceased too", encode_command(Command.STOP))
    return "samples cease, and hellos go on"


def command_start(talk: Dialogue) -> str:
    talk.ask(Command.STOP)
    stopped = talk.ask(Command.HELLO)
    talk.glove.send(encode_command(Command.START), talk.link)
    for before, sender in zip(
        stopped, talk.listen(talk.seconds_for(talk.said.rate_hz)), strict=True
    ):
        if not len(sender.samples):
            raise Breach("no samples follow", encode_command(Command.START))
        # The first few may have been lost.
        if (
            not before.streaming
            and (int(sender.samples["sequence"][0]) - before.sequence) % 256 > 5
        ):
            seen = f"the sequence resumes at {sender.samples['sequence'][0]}, not {before.sequence}"
            raise Breach(seen, sender.samples[0].tobytes())
        hold_rate(sender, before.rate_hz)
    talk.expect(Command.START, 0, Reply.ACCEPTED, streaming=1)
    return "samples resume"


def set_rate(talk: Dialogue) -> str:
    rates_hz = max(1, talk.said.rate_hz * 2 // 3), talk.said.max_rate_hz
    for rate_hz in rates_hz:
        talk.expect(Command.SET_RATE, rate_hz, Reply.ACCEPTED, rate_hz=rate_hz)
        for sender in talk.listen(1 + talk.seconds_for(rate_hz)):
            hold_rate(sender, rate_hz)
    return "{} and {} Hz are kept".format(*rates_hz)


def refuses_rate(talk: Dialogue) -> str:
    for rate_hz in min(talk.said.max_rate_hz + 1, 255), 0:
        talk.expect(Command.SET_RATE, rate_hz, Reply.REFUSED, rate_hz=talk.said.rate_hz)
    return "both are refused"


def unknown_command(talk: Dialogue) -> str:
    talk.expect(_UNASSIGNED, 0, Reply.UNKNOWN)
    return "answered as unknown"


def _undisturbed(talk: Dialogue, sent: bytes) -> None:
    if not talk.said.rate_hz:
        raise Untestable("the hello gives no rate")
    # Listening starts first, so that a pause lies between two samples that were heard.
    events = list(talk.glove.feed.events(0.3))
    talk.glove.send(sent, talk.link)
    events += list(talk.glove.feed.events(0.5 + talk.seconds_for(talk.said.rate_hz)))
    for sender in Tapped.of(events, talk.link).senders():
        if answers := [said for said in sender.hellos if said.command]:
            raise Breach(f"it was taken for command {answers[0].command}", sent)
        silent_s = talk.glove.source.now_s - sender.arrival_s.max(initial=-np.inf)
        if silent_s > 0.5 + 2 / talk.said.rate_hz:
            raise Breach("the samples stop", sent)
        if (longest_us := regular_steps_us(sender).max()) > 3e6 / talk.said.rate_hz:
            raise Breach(f"the samples pause for {longest_us / 1000:.0f} ms", sent)


def junk(talk: Dialogue) -> str:
    spoilt = encode_command(Command.STOP)[:-1] + b"\0"
    sent = b"AT+NAME?\r\n\0\xff\xa5\xa5" + spoilt + np.random.default_rng(0).bytes(24)
    _undisturbed(talk, sent)
    talk.ask(Command.HELLO)
    return "ignored"


def half_command(talk: Dialogue) -> str:
    half = encode_command(Command.STOP)[:3]
    _undisturbed(talk, half)
    talk.glove.send(bytes(6), talk.link)
    talk.ask(Command.HELLO, before=half)
    return "samples go on, and the next command is answered"


def restoring(dialogues: list[Dialogue]) -> Generator[tuple[str, Dialogue], None, None]:
    for talk in dialogues:
        try:
            yield talk.known[0].hand, talk
        finally:
            if talk.known[0].hellos:
                talk.restore()


CHECKS = (
    Check("R15", "a hello in answer to the hello command", command_hello),
    Check("R16", "no samples after stop, while hellos go on", command_stop),
    Check("R17", "samples after start, at the rate, from the same sequence number", command_start),
    Check("R18", "any rate up to the highest, within 1%", set_rate),
    Check("R19", "a refusal of 0 Hz, and of more than the highest rate", refuses_rate),
    Check("R20", "an answer that an unassigned command is unknown", unknown_command),
    Check("R21", "no effect from junk, or from a command with a wrong CRC", junk),
    Check("R22", "no effect from half a command, on the samples or on the next one", half_command),
)
