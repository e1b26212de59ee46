"""Putting a scenario together: who wears the glove, and what each board is wired to."""

from __future__ import annotations

from glovebench.core.errors import InputError, unknown
from glovebench.core.recognise.dataset import Dataset
from glovebench.core.stream.layout import HANDS, Layout, reference_layout
from glovebench.sim.board import Rig
from glovebench.sim.faults import Fault, aimed, on_channels
from glovebench.sim.scan import ReferenceScanner
from glovebench.sim.scenario import Scenario
from glovebench.sim.sensors import HandSensors
from glovebench.sim.signer import Signer, signer_id
from glovebench.sim.wearer import Wearer


def assemble(
    scenario: Scenario, seed: int, improvise: bool = False, dataset: Dataset | None = None
) -> tuple[list[Rig], list[Fault]]:
    """A rig for each link, all with one wearer, and the scenario's faults with their targets."""
    board = scenario.board
    hands = HANDS if board.hands == "both" else (board.hands,)
    faults = _checked_faults(scenario, reference_layout(hands))
    identity = signer_id(scenario, seed)
    signer = Signer(scenario, identity)
    wearer = Wearer(signer, seed, improvise, scenario.signer.fidgeting)
    sensors = tuple(
        HandSensors(signer.motion, hand, scenario, identity, seed, faults) for hand in hands
    )
    rigs = []
    for link, wired in enumerate([sensors] if board.links == 1 else [sensors[:1], sensors[1:]]):
        scanner = ReferenceScanner(wired, scenario, seed)
        own = on_channels(faults, scanner.layout)
        rigs.append(Rig(scenario, seed, link, wired, scanner, wearer, own))
    return rigs, faults


def _checked_faults(scenario: Scenario, layout: Layout) -> list[Fault]:
    for name in scenario.extra_noise:
        if name not in layout.names:
            raise unknown("channel in extra_noise", name, layout.names)
    return [aimed(fault, layout) for fault in scenario.faults]
