"""Commands that judge a glove or build its firmware: conform, firmware."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Exit, Option

from glovebench.app.cli.options import Force, Json, Output, Source, StreamFlags
from glovebench.app.cli.output import emit, say
from glovebench.app.cli.report import ReportFlags

if TYPE_CHECKING:
    from glovebench.core.inspect.finding import Finding


@dataclass(frozen=True)
class VerdictFlags:
    junit: Annotated[Path | None, Option(help="Also write JUnit XML here.")] = None
    as_json: Json = False

    def deliver(self, command: str, findings: Sequence["Finding"]) -> None:
        from glovebench.app.ui import findings as shown
        from glovebench.core.store.files import write_atomically

        if self.junit:
            write_atomically(self.junit, shown.junit(f"glovebench.{command}", findings))
        for finding in findings:
            emit(self.as_json, shown.check_lines(finding), **shown.fields(finding))
        say(shown.tally(findings))
        if any(finding.status == "fail" for finding in findings):
            raise Exit(1)


def conform(source: Source, flags: StreamFlags, verdict: VerdictFlags, report: ReportFlags) -> None:
    """Check firmware against the protocol, or against its layout if it prints text."""
    from glovebench.hil.conform.suite import conform as run_checks

    with replace(flags, seconds=None).open(source, improvise=False) as glove:
        findings = run_checks(glove, flags.seconds, flags.baud)
    report.write(f"Conformance of {source}", False, lambda pages: pages.checks(findings))
    verdict.deliver("conform", findings)


def firmware(
    output: Output,
    mhz: Annotated[Literal["8", "16"], Option(help="The Pro Mini's clock.")] = "8",
    hand: Literal["right", "left"] = "right",
    sketch: Annotated[Path | None, Option(help="Your own sketch's folder.")] = None,
    force: Force = False,
) -> None:
    """Build the reference firmware as a .hex or .elf file, or copy its sketch to a folder."""
    from glovebench.core.store.files import refuse_overwrite
    from glovebench.firmware.export import export

    refuse_overwrite(output, force)
    say(export(output, sketch, int(mhz) * 1_000_000, hand))
