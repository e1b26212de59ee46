"""Options and fixtures. Only pytest is imported until a test asks for a glove or a model."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from glovebench.core.recognise.model import Model
    from glovebench.hil.glove import Glove


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("glovebench")
    group.addoption("--glove", default="sim://", metavar="SOURCE", help="the glove under test")
    group.addoption("--glove-model", metavar="FILE", help="the model; default: the built-in one")


@pytest.fixture
def glove(request: pytest.FixtureRequest) -> Iterator[Glove]:
    """The virtual glove, or the SOURCE given with --glove."""
    from glovebench.hil.sources.address import open_glove

    with open_glove(request.config.getoption("--glove")) as opened:
        yield opened


@pytest.fixture(scope="session")
def model(request: pytest.FixtureRequest) -> Model:
    """The built-in model, or the one given with --glove-model."""
    from glovebench.hil.builtin import open_model

    return open_model(request.config.getoption("--glove-model"))
