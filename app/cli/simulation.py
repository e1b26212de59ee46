"""Commands about the virtual glove itself: fit."""

from pathlib import Path
from typing import Annotated

from typer import Option

from glovebench.app.cli.options import Force, Json, Output, Sources, StreamFlags
from glovebench.app.cli.output import emit, say, table
from glovebench.app.cli.report import ReportFlags


def fit(
    sources: Sources,
    output: Output,
    flags: StreamFlags,
    report: ReportFlags,
    plot: Annotated[Path | None, Option(help="The plot; default: beside the output.")] = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Fit a scenario to a real glove's captures or logs, or a folder of them."""
    from glovebench.app.ui.plots import save_figure
    from glovebench.app.ui.twin import comparison, left_out_lines, plot_twin
    from glovebench.core.store.files import refuse_overwrite
    from glovebench.sim.fit.twin import fit as fit_twin
    from glovebench.sim.scenario import save_scenario

    plot = plot or output.with_suffix(".png")
    refuse_overwrite(output, force)
    refuse_overwrite(plot, force)
    twin = fit_twin(list(flags.observe(sources, live_seconds=60)))
    save_scenario(twin.scenario, output)
    rows = list(comparison(twin))
    if as_json:
        for row in rows:
            emit(as_json, "", **row._asdict())
    else:
        table(["", "real", "simulated"], rows)
    for line in left_out_lines(twin):
        say(line)
    if not len(twin.real.intervals_s):
        say("The input has no arrival times, so the link keeps its typical delays.")
    save_figure(plot_twin(twin), plot)
    say(f"Saved {output} and {plot}")
    report.write(f"A twin of {sources[0]}", False, lambda pages: pages.fit(twin))
