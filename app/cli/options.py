"""Options that several commands share. Nothing heavy is imported until a command runs."""

import functools
import inspect
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, fields, is_dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from glovebench.app import kinds
from glovebench.app.cli.paths import Reads, Writes, guarded
from glovebench.app.cli.terminal import say, stopping_on_signal
from glovebench.core.errors import InputError

if TYPE_CHECKING:
    from glovebench.core.data import Dataset
    from glovebench.core.formats.table import StreamOptions
    from glovebench.core.store.importing.account import Account
    from glovebench.core.store.importing.table import ImportOptions
    from glovebench.core.stream.calibration import Calibration
    from glovebench.hil.glove import Glove


def _files_of_source(address: str) -> list[Path]:
    from glovebench.hil.sources.address import Address

    return Address.of(address).files()


def files_of_scenario(name: str) -> list[Path]:
    from glovebench.sim.scenario import scenario_files

    return _files_of_source(name) if "://" in name else scenario_files(name)


READS, READS_SOURCE, READS_SCENARIO = Reads(), Reads(_files_of_source), Reads(files_of_scenario)
OUTPUT = Option("--output", "-o", help="Where to write.")

_SOURCE_HELP = "sim://, a serial port, ble://, udp://, post://, ws://, a capture or a log."
Source = Annotated[str, Argument(metavar="SOURCE", help=_SOURCE_HELP), READS_SOURCE]
Sources = Annotated[list[str], Argument(metavar="SOURCE...", help=_SOURCE_HELP), READS_SOURCE]
DatasetPath = Annotated[
    Path,
    Argument(metavar="DATASET", help="A folder SIGNER/LABEL/take.csv, or a labelled table."),
    READS,
]
Output = Annotated[Path, OUTPUT, Writes(kinds.FILE)]
Force = Annotated[bool, Option("--force", help="Replace the output if it exists.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object a line.")]
Seed = Annotated[int, Option(min=0, help="Fixes all that is random.")]
ModelPath = Annotated[
    str,
    Option("--model", help="A model file, builtin, or device for the glove's own words."),
    READS,
]
CalibrationPath = Annotated[
    Path | None, Option("--calibration", help="The wearer's calibration."), READS
]


@dataclass(frozen=True)
class TableFlags:
    layout: Annotated[
        Path | None, Option(help="A layout file that describes the glove."), READS
    ] = None
    format: Annotated[
        str | None,
        Option(help="auto, binary, text, csv, plotter, json, pattern, lucidgloves[-legacy]."),
    ] = None
    rate: Annotated[
        float | None, Option(metavar="HZ", help="The input's rate, if it has no times.")
    ] = None

    def options(self) -> "StreamOptions":
        from glovebench.hil.sources.address import stream_options

        return stream_options(self.layout, self.format, self.rate)


@dataclass(frozen=True)
class StreamFlags(TableFlags):
    left: Annotated[
        str | None, Option(metavar="SOURCE", help="The left hand's own port or file."), READS_SOURCE
    ] = None
    baud: Annotated[int | None, Option(min=50, help="The port's baud rate; default 38400.")] = None
    seconds: Annotated[float | None, Option(min=0, help="Stop at this stream time.")] = None
    speed: Annotated[
        float | None, Option(min=0, help="Pace a recording or simulation; 1 is real time.")
    ] = None
    reconnect: Annotated[
        float | None, Option(min=0, metavar="SECONDS", help="How long to retry a lost port.")
    ] = None

    def open(self, source: str, improvise: bool = True, **changes: Any) -> "Glove":
        from glovebench.hil.sources.address import Address, open_glove

        keys = vars(self) | changes
        keys |= {"rate_hz": keys.pop("rate"), "reconnect_s": keys.pop("reconnect")}
        if not improvise and Address.of(source).kind == "live":
            from glovebench.hil.prompts import ask_served

            ask_served(source, "improvise")  # of no words: a served wearer waits for the prompts
        return open_glove(source, improvise=improvise, **keys)

    @contextmanager
    def until_stopped(self, source: str, **changes: Any) -> Iterator["Glove"]:
        """The glove, whose stream Ctrl-C or SIGTERM ends in order."""
        with self.open(source, **changes) as glove, stopping_on_signal(glove.feed.stop):
            yield glove

    def paced(self) -> "StreamFlags":
        """In real time unless told otherwise, for a person to watch."""
        return replace(self, speed=1.0 if self.speed is None else self.speed)


@dataclass(frozen=True)
class TakeFlags(TableFlags):
    takes: Annotated[
        str | None,
        Option(
            metavar="file|row|N|COLUMN",
            help="What a take is: a file, a row, N rows, or by a column.",
        ),
    ] = None
    label_column: Annotated[
        str | None, Option(metavar="COLUMN", help="The labels' column, by name or position from 1.")
    ] = None
    ignore: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="Columns that are no sensors.")
    ] = None
    channels: Annotated[
        int | None,
        Option(min=1, help="Of a frame, where a row holds a whole take or a single value."),
    ] = None
    transposed: Annotated[bool, Option("--transposed", help="Each row is a channel.")] = False
    decimal: Annotated[str | None, Option(metavar=".|,", help="The decimal mark.")] = None

    def import_options(self) -> "ImportOptions":
        from glovebench.core.store.importing.table import ImportOptions
        from glovebench.hil.sources.address import stream_options

        return ImportOptions(
            stream_options(self.layout, self.format, self.rate, self.decimal),
            takes=self.takes,
            label_column=self.label_column,
            ignore=split_commas(self.ignore),
            channels=self.channels,
            transposed=self.transposed,
        )


@dataclass(frozen=True)
class DatasetFlags(TakeFlags):
    pattern: Annotated[
        str | None, Option(help="What paths mean, such as '{session}/{label}-{take}.tsd'.")
    ] = None
    rest_label: Annotated[str | None, Option(help="The label that marks no sign.")] = None
    only: Annotated[
        list[str] | None, Option(help="Signers or sessions to keep; repeat it or use commas.")
    ] = None
    exclude: Annotated[list[str] | None, Option(help="Signers or sessions to leave out.")] = None

    def understand(
        self,
        paths: list[Path],
        known_labels: Sequence[str] = (),
        expected_rate_hz: float | None = None,
    ) -> tuple["Dataset", "Account"]:
        from glovebench.core.store.importing.load import import_dataset

        options = replace(self.import_options(), pattern=self.pattern, rest_label=self.rest_label)
        options = replace(
            options, stream=replace(options.stream, expected_rate_hz=expected_rate_hz)
        )
        dataset, account = import_dataset(paths, options, known_labels)
        return dataset.select(split_commas(self.only), split_commas(self.exclude)), account

    def read(self, path: Path, expected_rate_hz: float | None = None) -> "Dataset":
        dataset, account = self.understand([path], (), expected_rate_hz)
        for remark in account.remarks:
            say(remark)
        return dataset


@dataclass(frozen=True)
class MethodFlags:
    method: Annotated[str, Option(help="default, tcn, tiny, elm, fla-elm, ann or cnn.")] = "default"
    pca: Annotated[bool, Option("--pca", help="Add PCA to elm, fla-elm, ann or cnn.")] = False
    seed: Seed = 0

    def name(self) -> str:
        from glovebench.core.recognise.methods import check_trainable

        return check_trainable(self.method + "+pca" * self.pca)


@dataclass(frozen=True)
class RecordFlags:
    record: Annotated[
        Path | None, Option(help="Also keep the run as a capture."), Writes(kinds.FILE)
    ] = None
    force: Force = False

    def recording(self, glove: "Glove") -> AbstractContextManager[None]:
        if not self.record:
            return nullcontext()
        from glovebench.hil.sources.recorder import recording

        return recording(glove, self.record, self.force)


def split_commas(values: list[str] | None) -> list[str]:
    return [part.strip() for value in values or [] for part in value.split(",") if part.strip()]


def read_calibration(path: Path | None) -> "Calibration | None":
    if path is None:
        return None
    from glovebench.core.store.calibration import load_calibration

    return load_calibration(path)


def refuse_with_device(calibration: Path | None, flags: TableFlags) -> None:
    if calibration or flags.layout or flags.format or flags.rate:
        raise InputError(
            "--model device reads words and no sensors: "
            "leave out --calibration, --layout, --format and --rate"
        )


def as_command(command: Callable[..., None]) -> Callable[..., None]:
    """Make an option of each field of the dataclasses that it takes, and guard its outputs."""
    declared = inspect.signature(command).parameters.values()
    groups: dict[str, Any] = {p.name: p.annotation for p in declared if is_dataclass(p.annotation)}
    parameters = [each for each in declared if each.name not in groups]
    for group in groups.values():
        parameters += inspect.signature(group).parameters.values()

    @functools.wraps(command)
    def spread(**given: Any) -> None:
        with guarded(parameters, given):
            for name, group in groups.items():
                given[name] = group(**{each.name: given.pop(each.name) for each in fields(group)})
            command(**given)

    by_keyword = [each.replace(kind=each.KEYWORD_ONLY) for each in parameters]
    spread.__dict__["__signature__"] = inspect.Signature(by_keyword)
    spread.__annotations__ = {each.name: each.annotation for each in parameters}
    return spread
