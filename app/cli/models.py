"""Commands for datasets and models: import, audit, train, predict, export."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option

from glovebench.app import kinds
from glovebench.app.cli.options import (
    OUTPUT,
    READS,
    CalibrationPath,
    DatasetFlags,
    DatasetPath,
    Force,
    Json,
    MethodFlags,
    Output,
    TakeFlags,
    read_calibration,
)
from glovebench.app.cli.paths import Writes
from glovebench.app.cli.terminal import emit, say
from glovebench.core.errors import InputError


def import_(
    paths: Annotated[list[Path], Argument(metavar="PATH...", help="Files or folders."), READS],
    output: Annotated[Path, OUTPUT, Writes(kinds.DATASET, kind_with={"append": kinds.TAKES})],
    flags: DatasetFlags,
    append: Annotated[bool, Option("--append", help="Add to the dataset that is there.")] = False,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Convert logs to a dataset, and show how they were understood."""
    from glovebench.app.ui.importing import understood
    from glovebench.core.store.dataset import save_dataset
    from glovebench.core.store.importing.append import append_takes, existing

    if append and force:
        raise InputError("choose --append or --force, not both")
    old = existing(output) if append else None
    dataset, account = flags.understand(paths, old.labels if old else ())
    if old:
        dataset = append_takes(dataset, old, output, account)
    else:
        save_dataset(dataset, output, force, paths)
    text, fields = understood(dataset, account)
    emit(as_json, text, **fields)
    for remark in account.remarks:
        say(remark)
    if len(dataset.labels) == 1 and not old:
        say(
            "There is only one label. If a column or the paths name more, see --label-column and "
            "--pattern."
        )


def train(
    dataset: DatasetPath,
    output: Output,
    flags: DatasetFlags,
    method: MethodFlags,
    force: Force = False,
) -> None:
    """Fit a recogniser to a dataset and save it."""
    from glovebench.core.recognise.methods import train as train_model
    from glovebench.core.store.model import save_model

    name = method.name()
    data = flags.read(dataset)
    say(f"Training on {len(data.takes)} takes of {len(data.labels)} labels at {data.rate_hz:g} Hz")
    save_model(train_model(data, name, method.seed), output)
    say(f"Saved {output}")


def predict(
    model: Annotated[str, Argument(metavar="MODEL", help="A model file, or builtin."), READS],
    paths: Annotated[list[Path], Argument(metavar="FILE_OR_FOLDER...", help="Takes."), READS],
    flags: TakeFlags,
    calibration: CalibrationPath = None,
    as_json: Json = False,
) -> None:
    """Classify single takes."""
    from glovebench.app.studies.predict import classify_files
    from glovebench.hil.builtin import open_model

    results = classify_files(
        open_model(model), paths, flags.import_options(), read_calibration(calibration), say
    )
    for path, (label, confidence) in results:
        text = f"{path}\t{label}\t{confidence:.2f}"
        emit(as_json, text, file=str(path), label=label, confidence=round(confidence, 4))


def _library_paths(folder: Path) -> list[Path]:
    from glovebench.firmware.export.library import library_paths

    return library_paths(folder)


def export(
    model: Annotated[str, Argument(metavar="MODEL", help="One of --method tiny."), READS],
    output: Annotated[Path, OUTPUT, Writes(kinds.FILE, _library_paths)],
    calibration: CalibrationPath = None,
    chip: Annotated[
        Literal["atmega328p", "esp32"], Option(case_sensitive=False, help="The one it must fit.")
    ] = "atmega328p",
    rate: Annotated[
        float | None, Option(metavar="HZ", help="Read at most so many rows a second.")
    ] = None,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Write a model as an Arduino library, with example sketches."""
    from glovebench.app.ui.export import exported
    from glovebench.firmware.export.library import export as write_library
    from glovebench.hil.builtin import open_model

    done = write_library(
        open_model(model), output, read_calibration(calibration), chip, rate, force
    )
    if calibration:
        say(f"The calibration {calibration} is built in.")
    text, fields = exported(done)
    emit(as_json, text, **fields)


def audit(dataset: DatasetPath, flags: DatasetFlags, as_json: Json = False) -> None:
    """Find wrong labels, cut and copied takes, dead channels and signs that look alike."""
    from glovebench.core.audit.audit import audit as find_flaws

    data = flags.read(dataset)
    flaws = find_flaws(data)
    for each in flaws:
        file = each.file or str(dataset)
        emit(
            as_json,
            f"{file}: {each.code}: {each.message}",
            file=file,
            code=each.code,
            message=each.message,
        )
    say(
        f"{len(flaws) or 'No'} finding{'s' * (len(flaws) != 1)} in {len(data.takes)} takes of "
        f"{len(data.labels)} labels."
    )
    if flaws:
        raise Exit(1)
