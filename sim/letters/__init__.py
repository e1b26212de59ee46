"""Fingerspelling by the virtual hand, as a camera or a glove would report it."""

from glovebench.sim.letters.camera import camera_view
from glovebench.sim.letters.lessons import simulated_letters
from glovebench.sim.letters.spelling import spelling_dataset

__all__ = ["camera_view", "simulated_letters", "spelling_dataset"]
