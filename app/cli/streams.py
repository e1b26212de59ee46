"""Commands that move bytes: simulate, serve, decode."""

import gc
import math
import sys
from collections import deque
from contextlib import closing, suppress
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from glovebench.app.cli.options import (
    READS,
    READS_SCENARIO,
    READS_SOURCE,
    Force,
    Json,
    Output,
    Source,
    StreamFlags,
)
from glovebench.app.cli.terminal import emit, say
from glovebench.core.errors import InputError

if TYPE_CHECKING:
    from glovebench.hil.connection import Connection
    from glovebench.hil.glove import Glove


KnownWords = Annotated[
    str | None, Option("--model", help="Sign only the words that this model knows."), READS
]


def _keep_to(model: str | None, connection: "Connection") -> None:
    if model:
        from glovebench.hil.builtin import open_model

        labels = open_model(model).labels
        if not (connection.wearer and set(labels) & set(connection.wearer.words)):
            raise InputError(
                f"{connection.name} has none of the words of {model}: add dataset=TAKES"
            )
        connection.improvise_for(labels)


def simulate(
    output: Output,
    source: Annotated[
        str, Argument(metavar="[SOURCE]", help="A sim:// address."), READS_SOURCE
    ] = "sim://",
    seconds: Annotated[float, Option(min=0.1, max=360_000, help="How long.")] = 60.0,
    seed: Annotated[int | None, Option(min=0, help="Fixes the signer and the bytes.")] = None,
    scenario: Annotated[
        str | None, Option(help="A preset or a scenario file."), READS_SCENARIO
    ] = None,
    model: KnownWords = None,
    force: Force = False,
) -> None:
    """Write a capture of the virtual glove, with its ground truth."""
    from glovebench.hil.sources.address import Address, open_glove
    from glovebench.hil.sources.recorder import recording

    if (parsed := Address.of(source)).kind != "simulated":
        raise InputError(f"{source} is not simulated: use an address such as sim://?seed=7")
    address = parsed.with_query(seed=seed, scenario=scenario)
    with open_glove(address, improvise=True) as glove, recording(glove, output, force):
        _keep_to(model, glove.connection)
        usual = gc.get_threshold()
        gc.set_threshold(100_000)  # packets hold no cycles, and searching them takes a tenth
        try:
            deque(glove.feed.events(seconds), maxlen=0)
        finally:
            gc.set_threshold(*usual)
        say(f"{output}: {glove.source.now_s:g} s, {len(glove.truth().words)} words")


def serve(
    flags: StreamFlags,
    source: Source = "sim://",
    pty: Annotated[bool, Option("--pty", help="Serve on a pty; the default.")] = False,
    port: Annotated[
        int | None, Option(min=0, max=65535, help="Serve on this loopback TCP port; 0 picks one.")
    ] = None,
    on: Annotated[
        list[str] | None,
        Option(metavar="ADDRESS", help="ble://NAME, udp://:PORT, post://:PORT or ws://:PORT."),
    ] = None,
    model: KnownWords = None,
    as_json: Json = False,
) -> None:
    """Be a glove on a pty, a TCP port, BLE, UDP, HTTP or a WebSocket, and print its address."""
    from glovebench.hil.serve.server import serve as serve_source
    from glovebench.hil.sources.address import Address, connect
    from glovebench.hil.sources.paced import with_arrival_times
    from glovebench.sim.settings import LINK_KINDS

    if pty + (port is not None) + bool(on) > 1:
        raise InputError("choose one of --pty, --port and --on")
    if Address.of(source).kind == "live":
        raise InputError(f"{source} is a port already: serve plays simulations and recordings")
    kind = Address.of(on[0]).scheme if on else ""
    if Address.of(source).kind == "simulated" and kind in LINK_KINDS and "link.kind=" not in source:
        source = Address.of(source).with_query(f"link.kind={kind}")
    connection = with_arrival_times(connect(source, flags.left), flags.options())
    _keep_to(model, connection)
    opened = connection.source
    with closing(opened), suppress(KeyboardInterrupt):
        serve_source(
            opened,
            lambda address: emit(as_json, address, address=address),
            port,
            1.0 if flags.speed is None else flags.speed or 1e9,
            math.inf if flags.seconds is None else flags.seconds,
            on or (),
            connection.wearer,
        )


def _print_text(glove: "Glove", as_json: bool) -> None:
    from glovebench.hil.printout import Printout

    printout = Printout(glove.feed)
    for lines in printout.lines():
        for time_s, link, text in lines:
            emit(
                as_json,
                text,
                time=None if math.isnan(time_s) else round(time_s, 4),
                link=link,
                line=text,
            )
    if not glove.feed.stopped:
        printout.insist()


def decode(
    source: Source,
    flags: StreamFlags,
    text: Annotated[bool, Option("--text", help="Show what was printed, line by line.")] = False,
    as_json: Json = False,
) -> None:
    """Print a stream's frames as CSV."""
    from glovebench.core.store.tables import frames_header, frames_json, frames_rows

    if text and (flags.layout or flags.format or flags.rate):
        raise InputError("--text shows lines as they came: leave out --layout, --format and --rate")
    with flags.until_stopped(source) as glove:
        if text:
            _print_text(glove, as_json)
            return
        pieces = (batch.frames for batch in glove.feed.batches())
        for number, frames in enumerate(filter(len, pieces)):
            header = "" if number or as_json else frames_header(frames)
            sys.stdout.write(header + (frames_json if as_json else frames_rows)(frames))
            sys.stdout.flush()
        for line in glove.feed.receiver.summary():
            say(line)
