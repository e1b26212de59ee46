"""The sweep command."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from glovebench.app import kinds
from glovebench.app.cli.options import READS, READS_SCENARIO, DatasetFlags, Force, Json, Seed
from glovebench.app.cli.paths import Reads, Writes
from glovebench.app.cli.report import ReportFlags
from glovebench.app.cli.terminal import emit, say, table
from glovebench.app.cli.verdict import deliver
from glovebench.core.errors import InputError
from glovebench.core.origin import ORIGIN_NOTES, Origin, origin_fields


@contextmanager
def _progress() -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal; elsewhere, a line for each tenth, and each half minute."""
    if not sys.stderr.isatty():
        shown, began = set(), time.monotonic()

        def line(done: int, planned: int) -> None:
            if (
                tenth := (planned, 10 * done // max(planned, 1), (time.monotonic() - began) // 30)
            ) not in shown:
                shown.add(tenth)
                say(f"{done} of {planned} trials")

        yield line
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Trials")
        yield lambda done, planned: bar.update(task, completed=done, total=planned)


def _files_of_axis(axis: str) -> list[Path]:
    return [Path(each.strip()) for each in axis.partition("=")[2].split(",") if ".toml" in each]


def sweep(
    flags: DatasetFlags,
    report: ReportFlags,
    scenario: Annotated[
        str,
        Argument(
            metavar="[SCENARIO]",
            help="A preset, a scenario file or a sim://, avr:// or native:// address.",
        ),
        READS_SCENARIO,
    ] = "typical",
    vary: Annotated[
        list[str] | None,
        Option(help="KEY=A,B,C, KEY=FIRST:LAST:COUNT or without=each. Repeat it for a grid."),
        Reads(_files_of_axis),
    ] = None,
    search: Annotated[str | None, Option(help="KEY=LOW:HIGH, to find where --limit lies.")] = None,
    limit: Annotated[
        float | None,
        Option(
            min=0, help="The word error rate to search for, by default 0.1; else exit 1 above it."
        ),
    ] = None,
    model: Annotated[
        str | None, Option(help="A model file, or device; default: the built-in one."), READS
    ] = None,
    dataset: Annotated[
        Path | None, Option(help="Play these takes instead of synthetic signs."), READS
    ] = None,
    retrain: Annotated[bool, Option("--retrain", help="Train a model at each point.")] = False,
    seeds: Annotated[int, Option(min=1, max=1_000_000, help="Signers at each point.")] = 10,
    sentences: Annotated[int, Option(min=1, max=10_000, help="From each signer.")] = 10,
    seed: Seed = 0,
    jobs: Annotated[int | None, Option(min=1, help="Processes; default: one a core.")] = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="A Dask scheduler.")] = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="Keep the results, to resume or compare with."),
        Writes(kinds.JOURNAL),
    ] = None,
    baseline: Annotated[
        Path | None, Option(help="Exit 1 if worse than these results."), READS
    ] = None,
    tolerance: Annotated[
        float, Option(min=0, help="The rise in word error that is let pass.")
    ] = 0.01,
    csv: Annotated[
        Path | None, Option(help="Also write the table here."), Writes(kinds.TABLE)
    ] = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Find where recognition breaks, over a grid of settings or by search."""
    from glovebench.app.studies.sweep import plan, workers
    from glovebench.app.studies.sweep.job import make_job
    from glovebench.app.studies.sweep.journal import open_journal, read_journal
    from glovebench.app.ui.sweep import conclusion, header, result_fields, result_rows
    from glovebench.core.store.files import write_atomically
    from glovebench.core.store.tables import csv_lines
    from glovebench.hil.builtin import open_model
    from glovebench.hil.device import is_device
    from glovebench.hil.sources.simulated import assumptions_of

    if vary and search:
        raise InputError("choose --vary or --search, not both")
    before = read_journal(baseline)[1] if baseline else []
    rate_hz = open_model(model).rate_hz if dataset and model and not is_device(model) else None
    takes = flags.read(dataset, rate_hz) if dataset else None
    job = make_job(scenario, model, takes, sentences, retrain)
    points = plan.grid(job, vary or [])
    job = job.pinned(points)
    varied = [*dict(points[0]), (search or "").partition("=")[0], *job.scenario.given_keys()]
    notes = [*job.notes, *assumptions_of(job.firmware, job.played, varied)]
    for note in notes:
        say(note)
    sought = 0.1 if limit is None else limit
    if baseline and not search:
        plan.check_comparable(points, before)
    pool = (
        workers.cluster_workers(job, scheduler, say)
        if scheduler
        else workers.local_workers(job, jobs)
    )
    asked = vary, search, limit, seed, seeds
    with (
        open_journal(output, job.fingerprint(), asked, force) as journal,
        pool as runner,
        _progress() as progress,
    ):
        study = plan.Sweep(job, range(seed, seed + seeds), runner, journal, progress)
        results, crossing = (
            study.search(search, sought) if search else (study.measure(points), None)
        )

    origin: Origin = "played" if job.played else "synthetic"
    fields = [result_fields(each) | origin_fields(origin) for each in results]
    judged = plan.Judgement.of(
        results, before, tolerance, sought if search else limit, bool(search)
    )

    def show() -> None:
        if as_json:
            for each in fields:
                emit(as_json, "", **each)
        else:
            table(header(results), result_rows(results))
            print(ORIGIN_NOTES[origin])
        if crossing:
            emit(as_json, conclusion(crossing, sought), limit=sought, **asdict(crossing))
        for line in judged.lines:
            say(line)
        if baseline:
            plan.check_comparable([each.point for each in results], before)

    def write_table() -> None:
        if csv:
            rows: list[list] = [list(fields[0]), *(list(each.values()) for each in fields)]
            write_atomically(csv, csv_lines(rows).encode())

    def write_page() -> None:
        report.write("Sweep", origin, lambda pages: pages.sweep(results, crossing, judged, notes))

    deliver(bool(judged.failed), show, write_table, write_page)
