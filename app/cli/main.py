"""The `glovebench` command."""

import io
import signal
import sys
from typing import Annotated

import typer

from glovebench.app.cli import (
    bench,
    checks,
    letters,
    live,
    models,
    simulation,
    streams,
    studies,
    sweep,
)
from glovebench.app.cli.options import as_command
from glovebench.app.cli.report import COMMAND
from glovebench.app.cli.terminal import TerminatedError, raising_on_sigterm, reason_for, say
from glovebench.core.errors import GlovebenchError

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"glovebench {version('glovebench')}")
        raise typer.Exit


@app.callback()
def _glovebench(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """A test bench for sign-language gloves that needs no glove. Start with: glovebench demo"""


for _command in (
    live.demo,
    streams.simulate,
    streams.serve,
    simulation.fit,
    streams.decode,
    bench.record,
    bench.monitor,
    bench.doctor,
    bench.calibrate,
    bench.collect,
    models.import_,
    models.audit,
    models.train,
    models.predict,
    live.run,
    studies.evaluate,
    studies.paper,
    models.export,
    checks.conform,
    checks.firmware,
    checks.board,
    checks.flash,
    bench.bench,
    sweep.sweep,
    letters.spell,
):
    app.command(_command.__name__.rstrip("_"), short_help=_command.__doc__)(as_command(_command))

_letters = typer.Typer(help="Make and score models for spell.", rich_markup_mode=None)
app.add_typer(_letters, name="letters")
for _each in letters.collect, letters.train, letters.evaluate:
    _letters.command()(as_command(_each))


def main(arguments: list[str] | None = None) -> int:
    """The exit status: 0 fine, 1 a check failed or a fault was found, 2 bad usage or input."""
    if isinstance(getattr(sys.stdout, "buffer", None), io.FileIO):
        # Unbuffered, Python ignores a short write, so a full disk would cut the results unseen.
        sys.stdout = open(sys.stdout.fileno(), "w", 1, closefd=False)  # noqa: SIM115
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    arguments = sys.argv[1:] if arguments is None else arguments
    COMMAND.set(arguments)
    try:
        with raising_on_sigterm():
            return app(arguments or ["--help"], prog_name="glovebench", standalone_mode=False) or 0
    except TerminatedError:
        return 128 + signal.SIGTERM
    except typer.Abort:
        return 130
    except typer.TyperException as error:
        say(f"glovebench: {' '.join(error.format_message().split())}")
    except (GlovebenchError, OSError) as error:
        say(f"glovebench: {reason_for(error)}")
    return 2
