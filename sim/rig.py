"""Putting a scenario together: who wears the glove, and what each board is wired to."""

from glovebench.core.data import HANDS, Dataset, Layout, reference_layout
from glovebench.core.errors import InputError, unknown
from glovebench.sim.board import Rig
from glovebench.sim.body.schedule import Schedule
from glovebench.sim.body.signer import Signer, signer_id
from glovebench.sim.electronics.scan import ReferenceScanner
from glovebench.sim.electronics.sensors import HandSensors
from glovebench.sim.faults import Fault, aimed, on_channels
from glovebench.sim.idle_keys import refuse_idle_keys
from glovebench.sim.playback.performer import Playback
from glovebench.sim.playback.scan import PlaybackScanner, is_reference
from glovebench.sim.playback.takes import Repertoire, repertoire_of
from glovebench.sim.playback.units import units_of
from glovebench.sim.scenario import Scenario


def assemble(
    scenario: Scenario, seed: int, improvise: bool = False, dataset: Dataset | None = None
) -> tuple[list[Rig], list[Fault]]:
    """A rig for each link, all with one wearer, and the scenario's faults with their targets."""
    if dataset:
        return _played(_suited(scenario, dataset), seed, improvise, repertoire_of(dataset))
    if scenario.channels:
        return _played(_as_text(scenario), seed, improvise, Repertoire.described(scenario.channels))
    refuse_idle_keys(scenario, None, False)
    board = scenario.board
    hands = HANDS if board.hands == "both" else (board.hands,)
    faults = _checked_faults(scenario, reference_layout(hands))
    identity = signer_id(scenario, seed)
    signer = Signer(scenario, identity)
    wearer = Schedule(signer, seed, improvise, scenario.signer.fidgeting)
    sensors = tuple(
        HandSensors(signer.motion, hand, scenario, identity, seed, faults) for hand in hands
    )
    rigs = []
    for link, wired in enumerate([sensors] if board.links == 1 else [sensors[:1], sensors[1:]]):
        scanner = ReferenceScanner(wired, scenario, seed)
        own = on_channels(faults, scanner.layout)
        rigs.append(Rig(scenario, seed, link, wired, scanner, wearer, own))
    return rigs, faults


def _played(
    scenario: Scenario, seed: int, improvise: bool, repertoire: Repertoire
) -> tuple[list[Rig], list[Fault]]:
    layouts = [repertoire.layout]
    if scenario.board.links == 2 or scenario.board.hands != "both":
        hands = HANDS if scenario.board.hands == "both" else (scenario.board.hands,)
        layouts = [repertoire.layout.of_hand(hand) for hand in hands]
        if not all(layouts):
            raise InputError(
                "board.hands and board.links need channels that are named for their hand,"
                " such as left.flex_1"
            )
    refuse_idle_keys(scenario, units_of(repertoire), bool(repertoire.takes))
    faults, identity = (
        _checked_faults(scenario, sum(layouts, Layout(()))),
        signer_id(scenario, seed),
    )
    playback = Playback(repertoire, scenario, identity)
    wearer = Schedule(playback, seed, improvise, scenario.signer.fidgeting)
    rigs = []
    for link, layout in enumerate(layouts):
        scanner = PlaybackScanner(playback, repertoire, layout, scenario, identity, seed, faults)
        rigs.append(Rig(scenario, seed, link, (), scanner, wearer, on_channels(faults, layout)))
    return rigs, faults


def _suited(scenario: Scenario, dataset: Dataset) -> Scenario:
    """At the dataset's rate unless one is set, and in text unless the protocol can carry it."""
    board, reference = scenario.board, is_reference(dataset.layout)
    if "rate_hz" not in board.model_fields_set:
        rate_hz = round(dataset.rate_hz) if reference else dataset.rate_hz
        scenario = scenario.with_overrides({"board.rate_hz": rate_hz})
    return scenario if reference else _as_text(scenario)


def _as_text(scenario: Scenario) -> Scenario:
    is_binary = scenario.board.format == "binary"
    return scenario.with_overrides({"board.format": "csv"} if is_binary else {})


def _checked_faults(scenario: Scenario, layout: Layout) -> list[Fault]:
    for name in scenario.extra_noise:
        if name not in layout.names:
            raise unknown("channel in extra_noise", name, layout.names)
    return [aimed(fault, layout) for fault in scenario.faults]
