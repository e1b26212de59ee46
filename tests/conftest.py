import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from glovebench.app.cli.main import main
from support.commands import Result
from support.real_data import DATA

# pytester moves HOME, and the built-in models should be trained only once.
os.environ.setdefault("GLOVEBENCH_CACHE", str(Path(__file__).parents[1] / ".glovebench" / "cache"))

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """The folder of real recordings. CI fails without it; elsewhere the test is skipped."""
    if not DATA.is_dir():
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("the real recordings are absent: point GLOVEBENCH_DATA at them")
    return DATA


@pytest.fixture
def cli(capsys):
    """Runs the command line in this process."""

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return Result(status, *capsys.readouterr())

    return run
