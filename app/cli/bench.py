"""Commands for a glove on the bench: record, monitor, doctor, calibrate, collect, bench."""

import math
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from glovebench.app import kinds
from glovebench.app.cli.options import (
    OUTPUT,
    READS,
    READS_SOURCE,
    CalibrationPath,
    Force,
    Json,
    Output,
    RecordFlags,
    Seed,
    Source,
    Sources,
    StreamFlags,
    read_calibration,
    refuse_with_device,
    split_commas,
)
from glovebench.app.cli.page import PageFlags
from glovebench.app.cli.paths import Writes
from glovebench.app.cli.report import ReportFlags
from glovebench.app.cli.terminal import emit, say, say_origin, table
from glovebench.app.cli.verdict import VerdictFlags, deliver
from glovebench.core.errors import InputError, LinkError, nothing_arrived
from glovebench.core.origin import ORIGIN_NOTES, origin_fields
from glovebench.hil.watch.notices import Notices


def record(source: Source, output: Output, flags: StreamFlags, force: Force = False) -> None:
    """Keep a glove's raw bytes, with their arrival times, until Ctrl-C."""
    from glovebench.core.data import Chunk
    from glovebench.hil.sources.address import Address
    from glovebench.hil.sources.recorder import recording
    from glovebench.hil.watch.link import LinkWatch

    is_endless = Address.of(source).kind == "simulated" and flags.seconds is None
    flags = flags.paced() if is_endless else flags
    with flags.until_stopped(source, seconds=None) as glove, recording(glove, output, force):
        glove.feed.taps.append(LinkWatch(glove.feed, Notices(say)))
        say(f"Recording to {output}")
        events = glove.feed.events(math.inf if flags.seconds is None else flags.seconds)
        size = sum(len(event.data) for event in events if isinstance(event, Chunk))
    if not size:
        raise LinkError(f"{source}: {nothing_arrived(source)}")
    say(f"{output}: {size} bytes in {glove.source.now_s:.1f} s")


def monitor(source: Source, flags: StreamFlags, page: PageFlags) -> None:
    """Show live channel bars, rate and loss, until Ctrl-C."""
    from glovebench.app.ui.monitor import monitor as show
    from glovebench.hil.sources.address import Address
    from glovebench.hil.watch.stream import watched_batches

    with page.open(None) as audience:
        audience.wait_for_page(Address.of(source).kind == "live")
        with flags.paced().until_stopped(source) as glove:
            if audience.has_page:
                audience.stage.begin(glove.name, ORIGIN_NOTES[glove.origin], glove.feed)
                for batch in watched_batches(glove.feed, audience.notices):
                    audience.stage.show_signs(batch)
            else:
                show(glove)
        if not glove.feed.stopped:
            audience.linger()


def _list_devices(as_json: bool) -> None:
    from serial.tools.list_ports import comports

    found = [(port.device, port.description) for port in sorted(comports())]
    try:
        from glovebench.hil.transports.ble import nearby

        found += [(f"ble://{address}", name) for address, name in nearby()]
    except (InputError, LinkError) as error:
        say(f"BLE devices are not listed: {error}")
    for port, description in found:
        emit(as_json, f"{port}\t{description}", port=port, description=description)
    say("Next: glovebench doctor PORT" if found else "No serial ports: plug in or pair the glove.")


def doctor(
    flags: StreamFlags,
    source: Annotated[
        str | None, Argument(metavar="[SOURCE]", help="None lists the ports."), READS_SOURCE
    ] = None,
    guided: Annotated[bool, Option("--guided", help="Check the wiring finger by finger.")] = False,
    write_layout: Annotated[
        Path | None,
        Option("--write-layout", "-o", help="Write a starter layout."),
        Writes(kinds.FILE),
    ] = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Name what is wrong with a glove, and the fix."""
    if source is None:
        _list_devices(as_json)
        return
    from glovebench.app.ui.findings import fault_lines, fields
    from glovebench.core.store.layout import save_layout
    from glovebench.hil.doctor.examine import examine

    spec = flags.options().spec
    result = examine(
        lambda baud: flags.open(source, not guided, baud=baud, seconds=None),
        flags.baud or (spec.baud if spec else None),
        flags.seconds,
        guided,
        say,
    )
    for fact in result.facts():
        say(fact) if as_json else emit(as_json, fact)
    for remark in result.remarks:
        say(remark)
    for finding in result.findings:
        emit(as_json, fault_lines(finding), **fields(finding), **origin_fields(result.origin))
    say_origin(result.origin)
    if not result.findings and result.observation and result.observation.traces:
        say("No fault was found.")

    def save() -> None:
        if write_layout:
            save_layout(result.starter_layout(), write_layout)
            say(f"Saved {write_layout}: name its channels, then pass it with --layout.")

    deliver(bool(result.findings), save)


def calibrate(
    sources: Sources,
    output: Output,
    flags: StreamFlags,
    guided: Annotated[
        bool,
        Option(
            "--guided", help="Prompt for poses or words; the default on a glove, without --seconds."
        ),
    ] = False,
    model: Annotated[
        str | None, Option(help="Adapt this model to the wearer, from their signing."), READS
    ] = None,
    force: Force = False,
) -> None:
    """Adapt a model to one wearer, or measure their range."""
    from glovebench.core.store.calibration import save_calibration
    from glovebench.hil.builtin import open_model
    from glovebench.hil.guided.adapt import adapt_to_sources
    from glovebench.hil.guided.calibrate import calibrate_sources, is_prompted

    prompted = is_prompted(sources, guided, flags.seconds)
    if not model:
        calibration = calibrate_sources(sources, flags.until_stopped, prompted)
        save_calibration(calibration, output)
        table(
            ["channel", "low", "high"], [(name, *ends) for name, ends in calibration.ranges.items()]
        )
        return
    opened = open_model(model)
    calibration = adapt_to_sources(
        opened, sources, flags.until_stopped, flags.options(), prompted, say
    )
    save_calibration(calibration, output)
    assert calibration.adaptation
    takes = calibration.adaptation.takes
    print(
        f"Adapted to {sum(takes.values())} takes, of {len(takes)} of the model's "
        f"{len(opened.labels)} words."
    )


def collect(
    source: Source,
    output: Annotated[Path, OUTPUT, Writes(kinds.TAKES)],
    flags: StreamFlags,
    words: Annotated[list[str], Option(help="The labels to record; repeat it or use commas.")],
    takes: Annotated[int, Option(min=1, help="Of each label, counting those already there.")] = 5,
    signer: Annotated[str, Option(help="Who signs.")] = "",
    session: Annotated[str, Option(help="A name for this sitting.")] = "",
    still: Annotated[bool, Option("--still", help="The signs are held poses.")] = False,
    word_seconds: Annotated[float, Option(min=0.2, help="The time allowed for a sign.")] = 2.0,
    ask: Annotated[
        bool | None, Option(help="Offer a redo after each take; default: on a terminal.")
    ] = None,
) -> None:
    """Record a dataset with prompts. Run it again to resume."""
    from glovebench.core.store.takes import clean_name
    from glovebench.hil.guided.collect import Plan
    from glovebench.hil.guided.collect import collect as record_takes

    def answer(question: str) -> str:
        if not (sys.stdin.isatty() if ask is None else ask):
            return ""
        print(question, end="", file=sys.stderr, flush=True)
        return sys.stdin.readline()

    labels = list(dict.fromkeys(map(clean_name, split_commas(words))))
    plan = Plan(labels, takes, clean_name(signer), clean_name(session), still)
    with flags.open(source, improvise=False) as glove:
        if glove.connection.is_fixed:
            raise InputError("collect needs a glove to be worn; for recordings, use import")
        glove.word_s = word_seconds
        for path in record_takes(glove, output, plan, say, answer):
            emit(False, str(path))


def bench(
    source: Source,
    flags: StreamFlags,
    verdict: VerdictFlags,
    keep: RecordFlags,
    report: ReportFlags,
    model: Annotated[
        str | None, Option(help="A model file, builtin or device. None: unattended."), READS
    ] = None,
    calibration: CalibrationPath = None,
    script: Annotated[
        Path | None, Option(help="Sentences to sign; default: random ones."), READS
    ] = None,
    sentences: Annotated[int, Option(min=1, help="How many random sentences.")] = 10,
    seed: Seed = 0,
    max_error: Annotated[float, Option(min=0, help="Word error rate.")] = 0.1,
    max_latency: Annotated[float, Option(min=0, help="Seconds, 95th percentile.")] = 0.5,
    max_loss: Annotated[float, Option(min=0, help="Share of frames.")] = 0.01,
    max_jitter: Annotated[float, Option(min=0, help="Seconds, 99th percentile.")] = 0.05,
    max_skew: Annotated[float, Option(min=0, help="Seconds between the hands.")] = 0.06,
) -> None:
    """Run a glove against limits on word error, latency and its link."""
    from glovebench.hil.builtin import open_model
    from glovebench.hil.device import WHICH_WORDS, holding_signs, is_device
    from glovebench.hil.guided.bench import bench_signing, bench_unattended
    from glovebench.hil.guided.limits import Limits
    from glovebench.hil.guided.script import random_sentences, read_sentences

    limits = Limits(max_error, max_latency, max_loss, jitter_s=max_jitter, skew_s=max_skew)
    recogniser = open_model(model) if model and not is_device(model) else None
    if is_device(model):
        refuse_with_device(calibration, flags)
        source = holding_signs(source)
    with (
        flags.until_stopped(
            source, improvise=not model, seconds=flags.seconds if model else None
        ) as glove,
        keep.recording(glove),
    ):
        if model:
            labels, is_fixed = (
                recogniser.labels if recogniser else glove.connection.words,
                glove.connection.is_fixed,
            )
            if not (labels or is_fixed) and glove.connection.kind == "simulated":
                raise InputError(f"with --model device, {WHICH_WORDS}")
            if script:
                lines = read_sentences(script, labels or None)
            elif labels or is_fixed:
                lines = random_sentences(labels, 0 if is_fixed else sentences, seed)
            else:
                raise InputError("--model device needs --script, to say what to sign")
            run = bench_signing(
                glove, recogniser, lines, limits, read_calibration(calibration), Notices(say)
            )
        else:
            run = bench_unattended(glove, limits, flags.seconds)
    title, origin = f"Bench run of {source}", glove.origin
    verdict.deliver(
        run.findings,
        origin,
        lambda: report.write(title, origin, lambda p: p.bench(run), without="--record"),
    )
