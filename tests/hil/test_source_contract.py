"""One contract for every source."""

from contextlib import ExitStack, closing
from itertools import pairwise

import pytest

from glovebench.core.stream.source import Chunk, End
from glovebench.core.wire.protocol import Command, encode_command
from glovebench.hil.glove import Glove
from glovebench.hil.sources.address import open_glove, open_source
from glovebench.hil.sources.recorder import recording
from support.commands import served

SCRIPT = "sim://?seed=3&words=ben,ev"
EMULATED = SCRIPT.replace("sim", "avr")
TWO_WAY = ["sim", pytest.param("avr", marks=pytest.mark.needs("avr-gcc")), "pty", "tcp"]


def drained(source):
    events = []
    while not (events and isinstance(events[-1], End)):
        events += source.read(source.now_s + 0.5)
    return events


def payload(events):
    return b"".join(event.data for event in events if isinstance(event, Chunk))


@pytest.fixture
def opened(tmp_path):
    """Opens SCRIPT's bytes as a source of the given kind."""

    def open_as(kind, speed=20):
        address = {"sim": SCRIPT, "avr": EMULATED}.get(kind, tmp_path / kind)
        if kind == "capture":
            with open_glove(SCRIPT) as glove, recording(glove, address):
                glove.read()
        elif kind == "dump":
            address.write_bytes(payload(drained(open_source(SCRIPT))))
        elif kind in ("pty", "tcp"):
            outlet = ["--pty"] if kind == "pty" else ["--port", 0]
            address = stack.enter_context(served(SCRIPT, *outlet, "--speed", speed))
        return stack.enter_context(closing(open_source(address, reconnect_s=0)))

    with ExitStack() as stack:
        yield open_as


@pytest.mark.parametrize("kind", [*TWO_WAY, "capture", "dump"])
def test_a_source_gives_every_byte_in_order_of_time_and_stays_ended(opened, kind):
    source = opened(kind)
    events = drained(source)
    assert payload(events) == payload(drained(opened("avr" if kind == "avr" else "sim")))
    assert not any(b.arrival_s < a.arrival_s for a, b in pairwise(events))
    assert events[-1].arrival_s <= source.now_s
    source.write(0, b"nobody listens")
    assert [type(event) for event in source.read(source.now_s + 1)] == [End]
    source.close()  # the fixture closes it again


@pytest.mark.parametrize("kind", TWO_WAY)
def test_a_command_reaches_the_glove_and_is_answered(opened, kind):
    glove = Glove(opened(kind, speed=4))
    glove.send(encode_command(Command.SET_RATE, 200))
    answers = [hello for batch in glove.batches() for *_, hello in batch.hellos if hello.command]
    assert sorted((each.hand, each.command, each.reply) for each in answers) == [
        ("left", Command.SET_RATE, 1), ("right", Command.SET_RATE, 1),
    ]  # fmt: skip
