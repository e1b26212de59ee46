"""Options, markers and fixtures. Only pytest is imported until a test asks for a glove or model."""

from __future__ import annotations

import os
import shlex
import sys
from collections.abc import Generator, Iterator, Sequence
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from glovebench.core.recognise.model import Model
    from glovebench.hil.glove import Glove
    from glovebench.hil.plugin.session import GloveTest

_MARKERS = {
    "glove_hardware": "the test needs a real link, given with --glove",
    "glove_driven": "the test needs a simulated wearer, on sim://, avr:// or native://",
    "glove(query)": "keys for the simulated glove, such as 'link.loss=0.1&fault=reset@2'",
}
_UNDER_TEST: pytest.StashKey[GloveTest] = pytest.StashKey()
_MISREAD, _SERIAL = pytest.StashKey[bool](), pytest.StashKey[bool]()
_PATH_OPTIONS = ("--glove", "--glove-left", "--glove-model", "--glove-layout", "--glove-flash")


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("glovebench").addoption
    add("--glove", default="sim://", metavar="SOURCE", help="the glove under test (sim://)")
    add("--glove-left", metavar="SOURCE", help="the left hand's own link")
    add("--glove-model", metavar="FILE", help="the model (the built-in one)")
    add("--glove-layout", metavar="FILE", help="the glove's layout file")
    add("--glove-baud", type=int, metavar="N", help="the port's baud rate")
    add("--glove-rate", type=float, metavar="HZ", help="the rate of text that has no times")
    add("--glove-flash", metavar="FILE", help="a .hex or .elf file to flash before the tests")
    add("--glove-seed", type=int, metavar="N", help="the simulated signer and noise (0)")


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config, args: list[str]) -> None:
    """pytest picks its root and its settings before it knows our options, so it takes the port in
    `--glove /dev/rfcomm0` for a test path. Such a run loads nothing, and is then started again."""
    typed = [
        *shlex.split(os.environ.get("PYTEST_ADDOPTS", "")),
        *early_config.invocation_params.args,
    ]
    if _joined(typed) != typed:
        early_config.stash[_MISREAD] = True
        early_config.known_args_namespace.noconftest = True
        args.clear()


@pytest.hookimpl(tryfirst=True)
def pytest_cmdline_main(config: pytest.Config) -> int | None:
    if _MISREAD not in config.stash:
        return None
    given = config.invocation_params
    with pytest.MonkeyPatch.context() as patch:
        added = shlex.split(os.environ.get("PYTEST_ADDOPTS", ""))
        patch.setenv("PYTEST_ADDOPTS", shlex.join(_joined(added)))
        return pytest.main(_joined(given.args), given.plugins)


def _joined(arguments: Sequence[str]) -> list[str]:
    """With `--glove PATH` and the like as `--glove=PATH`, wherever pytest would find that path."""
    joined: list[str] = []
    for each in arguments:
        if joined and joined[-1] in _PATH_OPTIONS and os.path.exists(each):  # noqa: PTH110 - never raises
            joined[-1] += f"={each}"
        else:
            joined.append(each)
    return joined


def pytest_configure(config: pytest.Config) -> None:
    for name, meaning in _MARKERS.items():
        config.addinivalue_line("markers", f"{name}: {meaning}")
    if config.getoption("dist", "no") != "no" and config.getoption("--glove") != "sim://":
        from glovebench.hil.sources.address import Address

        # xdist's workers have no terminal to prompt on, and could not share the port.
        if Address.of(config.getoption("--glove")).kind == "live":
            config.option.dist, config.option.tx, config.option.numprocesses = "no", [], 0
            config.stash[_SERIAL] = True


def pytest_sessionstart(session: pytest.Session) -> None:
    option = session.config.getoption
    if option("--glove-flash") and not option("collectonly"):
        from glovebench.core.errors import GlovebenchError
        from glovebench.firmware.flash import flash

        try:
            flash(option("--glove-flash"), option("--glove"))
        except GlovebenchError as error:
            raise pytest.UsageError(f"--glove-flash: {error}") from None


def pytest_report_header(config: pytest.Config) -> list[str]:
    return ["glovebench: a real glove has one wearer, so tests run one at a time"] * (
        _SERIAL in config.stash
    )


def pytest_runtest_setup(item: pytest.Item) -> None:
    if "glovebench.sim.strategies" in sys.modules:
        from glovebench.hil.plugin.session import have_laws_follow

        have_laws_follow(item.config.getoption("--glove"))
    if any(
        mark.name in ("glove_hardware", "glove_driven", "glove") for mark in item.iter_markers()
    ):
        from glovebench.hil.plugin.session import skip_if_unsuited

        skip_if_unsuited(item)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item,
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if report.failed and report.when == "call" and _UNDER_TEST in item.stash:
        advice = item.stash[_UNDER_TEST].save_failure()
        # As part of the failure itself, which is all that JUnit keeps.
        if add_section := getattr(report.longrepr, "addsection", None):
            add_section("glovebench", advice)
        else:
            report.longrepr = f"{report.longrepr}\n{advice}"
    return report


@pytest.fixture
def glove(request: pytest.FixtureRequest) -> Iterator[Glove]:
    """The virtual glove, or the SOURCE given with --glove."""
    from glovebench.hil.plugin.session import GloveTest

    under_test = request.node.stash[_UNDER_TEST] = GloveTest(request.node)
    with under_test.glove:
        yield under_test.glove
    del request.node.stash[_UNDER_TEST]


@pytest.fixture(scope="session")
def model(request: pytest.FixtureRequest) -> Model:
    """The built-in model, or the one given with --glove-model."""
    from glovebench.hil.builtin import open_model
    from glovebench.hil.plugin.session import errors_as_failures

    with errors_as_failures():
        return open_model(request.config.getoption("--glove-model"))
