"""Options, markers and fixtures. Only pytest is imported until a test asks for a glove or model."""

from __future__ import annotations

from collections.abc import Generator, Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from glovebench.core.recognise.model import Model
    from glovebench.hil.glove import Glove
    from glovebench.hil.plugin.session import GloveTest

_MARKERS = {
    "glove_hardware": "the test needs a real link, given with --glove",
    "glove_driven": "the test needs a simulated wearer, on sim:// or avr://",
    "glove(query)": "keys for the simulated glove, such as 'link.loss=0.1&fault=reset@2'",
}
_UNDER_TEST: pytest.StashKey[GloveTest] = pytest.StashKey()


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("glovebench").addoption
    add("--glove", default="sim://", metavar="SOURCE", help="the glove under test (sim://)")
    add("--glove-left", metavar="SOURCE", help="the left hand's own link")
    add("--glove-model", metavar="FILE", help="the model (the built-in one)")
    add("--glove-layout", metavar="FILE", help="the glove's layout file")
    add("--glove-baud", type=int, metavar="N", help="the port's baud rate")
    add("--glove-rate", type=float, metavar="HZ", help="the rate of text that has no times")
    add("--glove-seed", type=int, metavar="N", help="the simulated signer and noise (0)")


def pytest_configure(config: pytest.Config) -> None:
    for name, meaning in _MARKERS.items():
        config.addinivalue_line("markers", f"{name}: {meaning}")


def pytest_runtest_setup(item: pytest.Item) -> None:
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
        report.sections.append(("glovebench", item.stash[_UNDER_TEST].save_failure()))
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
    from glovebench.hil.plugin.session import plainly

    with plainly():
        return open_model(request.config.getoption("--glove-model"))
