"""Commands that score methods: evaluate, paper."""

from dataclasses import asdict, astuple
from pathlib import Path
from typing import Annotated

from typer import Option

from glovebench.app import kinds
from glovebench.app.cli.options import (
    READS_SCENARIO,
    DatasetFlags,
    DatasetPath,
    Force,
    Json,
    MethodFlags,
    Seed,
)
from glovebench.app.cli.paths import Writes
from glovebench.app.cli.report import ReportFlags
from glovebench.app.cli.terminal import emit, say, say_origin, table
from glovebench.core.origin import origin_fields


def evaluate(
    dataset: DatasetPath,
    flags: DatasetFlags,
    method: MethodFlags,
    report: ReportFlags,
    folds: Annotated[int, Option(min=2, help="At most this many.")] = 5,
    leave_out: Annotated[
        str | None, Option(help="signer, session, take or time; default: the first that works.")
    ] = None,
    calibrate: Annotated[
        bool, Option("--calibrate", help="Scale each tested signer by their unlabelled motion.")
    ] = False,
    curve: Annotated[
        bool, Option("--curve", help="Show whether more takes or more signers would help.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Score a method on signers left out of training."""
    from glovebench.app import library
    from glovebench.app.ui.evaluation import evaluation_fields, evaluation_text

    name = method.name()
    result = library.evaluate(
        flags.read(dataset),
        name,
        folds=folds,
        leave_out=leave_out,
        calibrate=calibrate,
        curve=curve,
        seed=method.seed,
        progress=say,
    )
    emit(
        as_json,
        evaluation_text(result),
        **evaluation_fields(result),
        **origin_fields(result.origin),
    )
    say_origin(result.origin)
    report.write(
        f"Evaluation of {name} on {dataset}", result.origin, lambda p: p.evaluation(result)
    )


def _figures(folder: Path) -> list[Path]:
    return [folder / "spectra.png", folder / "sentence.png"]


def paper(
    output: Annotated[
        Path,
        Option("--output", "-o", help="A folder for the figures."),
        Writes(kinds.FIGURE, _figures),
    ] = Path("paper-figures"),
    method: Annotated[
        list[str] | None, Option(help="Such as elm or cnn+pca; repeat it. Default: all.")
    ] = None,
    scenario: Annotated[
        str, Option(help="A preset or a scenario file."), READS_SCENARIO
    ] = "typical",
    seed: Seed = 0,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Repeat the glove paper's experiment on simulated signers."""
    from glovebench.app.studies.paper import METHODS, run_experiment
    from glovebench.app.ui.paper import plot_sentence, plot_spectra
    from glovebench.app.ui.plots import save_figure
    from glovebench.core.recognise.methods import check_trainable
    from glovebench.sim.scenario import load_scenario
    from glovebench.sim.study import paper_study

    for name in method or METHODS:
        check_trainable(name)
    study = paper_study(load_scenario(scenario), seed)
    for plot, path in zip((plot_spectra, plot_sentence), _figures(output), strict=True):
        save_figure(plot(study), path)
    results = list(run_experiment(study, method or METHODS, seed, say))
    if as_json:
        for result in results:
            emit(as_json, "", **asdict(result), synthetic=True)
    else:
        print("Share of words right, and times. All signs are synthetic.")
        table([name.replace("_", " ") for name in asdict(results[0])], map(astuple, results))
    say(f"Saved the figures in {output}")
