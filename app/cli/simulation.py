"""Commands about the virtual glove itself: fit."""

from pathlib import Path
from typing import Annotated

from typer import Option

from glovebench.app import kinds
from glovebench.app.cli.options import Force, Json, Output, Sources, StreamFlags
from glovebench.app.cli.paths import Writes
from glovebench.app.cli.report import ReportFlags
from glovebench.app.cli.terminal import emit, say, say_origin, table
from glovebench.core.origin import least_real, origin_fields


def _plot_beside(scenario: Path) -> Path:
    return scenario.parent / f"{scenario.stem}.png"


def fit(
    sources: Sources,
    output: Output,
    flags: StreamFlags,
    report: ReportFlags,
    plot: Annotated[
        Path | None,
        Option(help="The plot; default: beside the output."),
        Writes(kinds.PLOT, default=lambda given: _plot_beside(given["output"])),
    ] = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Fit a scenario to a real glove's captures or logs, or a folder of them."""
    from glovebench.app.ui.plots import save_figure
    from glovebench.app.ui.twin import comparison, left_out_lines, plot_twin
    from glovebench.hil.sources.several import observe_sources
    from glovebench.sim.fit.twin import fit as fit_twin
    from glovebench.sim.scenario import save_scenario

    plot = plot or _plot_beside(output)
    observed = list(observe_sources(sources, flags.until_stopped, live_s=60))
    twin = fit_twin([seen for seen, _ in observed])
    origin = least_real([origin for _, origin in observed])
    sides = ("real", "simulated") if origin == "real" else ("simulated input", "its twin")
    say_origin(origin)
    save_scenario(twin.scenario, output)
    rows = list(comparison(twin))
    if as_json:
        for row in rows:
            emit(as_json, "", **row._asdict(), **origin_fields(origin))
    else:
        table(["", *sides], rows)
    for line in left_out_lines(twin):
        say(line)
    if not len(twin.real.intervals_s):
        say("The input has no arrival times, so the link keeps its typical delays.")
    save_figure(plot_twin(twin, sides), plot)
    say(f"Saved {output} and {plot}")
    report.write(
        f"A twin of {sources[0]}",
        origin,
        lambda pages: pages.fit(twin, sides),
        more=[] if force else ["--force"],
    )
