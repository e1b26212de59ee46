"""Commands that judge a glove or build its firmware: conform, firmware, board, flash."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from glovebench.app import kinds
from glovebench.app.cli.options import OUTPUT, READS, Force, Source, StreamFlags, split_commas
from glovebench.app.cli.paths import Reads, Writes
from glovebench.app.cli.report import ReportFlags
from glovebench.app.cli.terminal import say
from glovebench.app.cli.verdict import VerdictFlags
from glovebench.core.errors import InputError


def conform(
    source: Source,
    flags: StreamFlags,
    verdict: VerdictFlags,
    report: ReportFlags,
    check: Annotated[
        list[str] | None, Option(help="Run only these, by name or number; repeat it or use commas.")
    ] = None,
) -> None:
    """Check firmware against the protocol, or against its layout if it prints text."""
    from glovebench.hil.conform.suite import conform as run_checks

    with flags.open(source, improvise=False, seconds=None) as glove:
        findings = run_checks(glove, flags.seconds, flags.baud, split_commas(check))
    title, origin = f"Conformance of {source}", glove.origin
    verdict.deliver(
        findings, origin, lambda: report.write(title, origin, lambda p: p.checks(findings))
    )


def _exported(output: Path) -> list[Path]:
    from glovebench.firmware.export.reference import sketch_copies

    return [output] if output.suffix else list(sketch_copies(output))


def firmware(
    output: Annotated[Path, OUTPUT, Writes(kinds.FILE, _exported)],
    mhz: Annotated[Literal["8", "16"], Option(help="The Pro Mini's clock.")] = "8",
    hand: Literal["right", "left"] = "right",
    sketch: Annotated[
        Path | None,
        Option(help="Your own sketch: its folder, or its .ino file."),
        Reads(suffixes=(".ino", ".c", ".cpp", ".h", ".s")),
    ] = None,
    libraries: Annotated[
        list[Path] | None,
        Option(help="A folder of more Arduino libraries."),
        Reads(suffixes=(".h",)),
    ] = None,
    force: Force = False,
) -> None:
    """Build the reference firmware as a .hex or .elf file, or copy its sketch to a folder."""
    from glovebench.firmware.export.reference import export

    say(export(output, sketch, libraries or [], int(mhz) * 1_000_000, hand))


def board(
    source: Source,
    output: Annotated[Path | None, OUTPUT, Writes(kinds.FILE)] = None,
    force: Force = False,
) -> None:
    """Give the wiring that is assumed for a sketch, as a board file to edit."""
    from glovebench.core.store.files import write_atomically
    from glovebench.firmware.emulator.board_file import board_text
    from glovebench.hil.sources.address import Address
    from glovebench.hil.sources.simulated import Query

    query = Query.of(source) if Address.of(source).kind == "simulated" else None
    if not (query and (wired := query.firmware(query.dataset()))):
        raise InputError("name firmware, as in avr://?sketch=FOLDER or native://?sketch=FOLDER")
    text = board_text(wired.wiring, wired.processor)
    if output:
        write_atomically(output, text.encode())
        say(f"Saved {output}: edit it, and add &board={output} to the source.")
    else:
        print(text, end="")


def flash(
    file: Annotated[Path, Argument(metavar="FILE", help="A .hex or .elf file."), READS],
    port: Annotated[str, Argument(metavar="PORT", help="The board's serial port.")],
    baud: Annotated[
        int | None, Option(min=300, help="The bootloader's; default: 115200, then 57600.")
    ] = None,
) -> None:
    """Write a build to an ATmega328P board, through avrdude."""
    from glovebench.firmware.flash import flash as write

    say(write(file, port, baud))
