import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from glovebench.app.cli.main import main
from glovebench.core.store.claim import claimed
from support.commands import Result
from support.real_data import DATA, unpack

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


def _lacking(what):
    """CI fails without what a test needs; elsewhere the test is skipped."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(what)


@pytest.fixture(scope="session")
def real_data():
    if not DATA.is_dir():
        _lacking("the real recordings are absent: point GLOVEBENCH_DATA at them")
    return DATA


@pytest.fixture(scope="session")
def pictures(real_data, tmp_path_factory):
    """Cut-out hands, in SIGNER/LETTER folders."""
    return unpack("letters.tar.xz", tmp_path_factory.mktemp("letters")) / "massey"


@pytest.fixture
def cli(capsys):
    """Runs the command line in this process."""

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return Result(status, *capsys.readouterr())

    return run


@pytest.fixture
def page():
    """Headless Chromium. A script error, or a request that leaves the machine, fails the test."""
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        _lacking("chromium is not on PATH")
    with sync_playwright() as playwright:
        flags = ["--disable-quic", "--disable-background-networking", "--disable-component-update"]
        page = playwright.chromium.launch(executable_path=chromium, args=flags).new_page()
        problems, addresses = [], []
        page.on("pageerror", lambda error: problems.append(error))
        page.on("request", lambda request: addresses.append(request.url))
        yield page
        assert problems == []
        assert all(each.startswith(("http://127.0.0.1:", "file:", "data:")) for each in addresses)


@pytest.fixture(autouse=True)
def _system_tools(request):
    """Tests marked `needs("avr-gcc")` and the like."""
    for mark in request.node.iter_markers("needs"):
        if not shutil.which(mark.args[0]):
            _lacking(f"{mark.args[0]} is not installed: .ci/run lists the packages")


@pytest.fixture
def another_writer():
    """Claims a path from another thread, which excludes this one as another process would."""

    @contextmanager
    def holding(path):
        with ThreadPoolExecutor(1) as other:
            claim = claimed(path)
            other.submit(claim.__enter__).result()
            try:
                yield
            finally:
                other.submit(claim.__exit__, None, None, None).result()

    return holding
