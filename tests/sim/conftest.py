import pytest

from glovebench.sim.glove import VirtualGlove
from glovebench.sim.scenario import load_scenario


@pytest.fixture
def virtual():
    """Makes a virtual glove from a preset and dotted overrides."""

    def make(preset="ideal", overrides=None, seed=0, **options):
        return VirtualGlove(load_scenario(preset, overrides or {}), seed, **options)

    return make
