"""The virtual glove with firmware in place of its Python boards."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from glovebench.core.data import HANDS, Dataset, FaultKind, Hand
from glovebench.core.errors import InputError, unknown
from glovebench.core.store.files import content_digest
from glovebench.firmware.build.avr import build_for_avr
from glovebench.firmware.build.image import load_image
from glovebench.firmware.build.native import build_for_native
from glovebench.firmware.build.sketch import Sketch
from glovebench.firmware.build.toolchain import EMULATOR, ToolchainError, content_of
from glovebench.firmware.emulator.board import FirmwareBoard
from glovebench.firmware.emulator.discovery.account import account
from glovebench.firmware.emulator.discovery.discover import discover
from glovebench.firmware.emulator.outputs import AVR_OUTPUTS, LINK_KINDS, OUTPUTS
from glovebench.firmware.emulator.program import Program
from glovebench.firmware.emulator.wiring import Wiring, beside_sketch, load_wiring
from glovebench.firmware.processors import ATMEGA, Processor, native_processor
from glovebench.sim.board import Rig
from glovebench.sim.faults import of_kind
from glovebench.sim.glove import VirtualGlove
from glovebench.sim.scenario import Scenario

_CLOCKS_MHZ = ("8", "16")
# What a sketch decides for itself.
_ITS_OWN = (
    "rate_hz", "baud", "adc_bits", "format", "layout", "separator", "line_end", "header",
    "time_column", "time_unit", "buffer_bytes", "links",
)  # fmt: skip


@dataclass(frozen=True)
class FirmwareKeys:
    """Those of an `avr://` or `native://` address."""

    is_native: bool = False
    sketch: str = ""
    libraries: Sequence[str] = ()
    elf: str = ""
    left_elf: str = ""
    board: str = ""
    mhz: str = ""
    output: str = ""


@dataclass(frozen=True)
class Firmware:
    """A program for each hand. `is_discovered` says that it is no sketch of our own protocol."""

    programs: Mapping[Hand, Program]
    wiring: Wiring
    is_discovered: bool = False
    remarks: Sequence[str] = ()

    @property
    def processor(self) -> Processor:
        return next(iter(self.programs.values())).processor

    def glove(
        self,
        scenario: Scenario,
        seed: int = 0,
        improvise: bool = False,
        dataset: Dataset | None = None,
    ) -> VirtualGlove:
        """A chip and a link for each hand."""
        hands, programs = list(self.programs), list(self.programs.values())
        self._check(scenario)
        keys: dict[str, object] = {"board.links": len(hands), "board.format": "binary"}
        if not dataset:
            keys["board.hands"] = hands[0] if len(hands) == 1 else "both"
        keys |= {
            key: value
            for key, value in self._defaults(bool(dataset)).items()
            if key.partition(".")[2]
            not in getattr(scenario, key.partition(".")[0]).model_fields_set
        }

        def board(rig: Rig) -> FirmwareBoard:
            return FirmwareBoard(rig, programs[rig.link], self.wiring)

        glove = VirtualGlove(
            scenario.with_overrides(keys), seed, improvise=improvise, dataset=dataset, board=board
        )
        if dataset:
            glove.wait(self.wiring.start_s)
        elif self.wiring.start_s or self.is_discovered:
            glove.start_in("open", self.wiring.start_s)
        return glove

    def digest(self) -> str:
        """Differs with the programs, the wiring and the emulator."""
        programs = content_digest(each.path for each in self.programs.values())
        return programs + self.wiring.model_dump_json() + content_of(EMULATOR)

    def _defaults(self, plays_takes: bool) -> dict[str, object]:
        keys: dict[str, object] = {}
        if kind := LINK_KINDS.get(self.wiring.output):
            keys |= {"link.kind": kind, "link.packet_bytes": 0}
        if self.wiring.output in ("lcd", "tcp"):
            keys |= {"link.loss": 0, "link.corruption": 0}
        if self.wiring.counts and not plays_takes:  # they were read on this glove, by this wearer
            keys |= {"signer.spread": 0, "flex.tolerance": 0, "flex.hysteresis": 0}
        return keys

    def _check(self, scenario: Scenario) -> None:
        if scenario.channels:
            raise InputError("firmware needs sensors or takes, and not a scenario's channels")
        for fault in of_kind(scenario.faults, FaultKind.CHATTER):
            raise InputError(f"the fault {fault.kind} is the firmware's own doing")
        for key in scenario.board.model_fields_set & set(_ITS_OWN) if self.is_discovered else ():
            if getattr(scenario.board, key) != type(scenario.board).model_fields[key].default:
                raise InputError(f"board.{key} cannot act, as the sketch decides that itself")


def load_firmware(keys: FirmwareKeys, scenario: Scenario, dataset: Dataset | None) -> Firmware:
    """A sketch or one `elf` makes one hand; neither, the reference pair."""
    if os.name != "posix":
        raise ToolchainError("running firmware needs Linux or WSL")
    wiring = _given_wiring(keys)
    worn: tuple[Hand, ...] = HANDS if scenario.board.hands == "both" else (scenario.board.hands,)
    if keys.sketch:
        return _of_sketch(keys, wiring, worn[0], dataset)
    if keys.is_native:
        raise InputError("native:// needs a sketch, as in native://?sketch=FOLDER")
    if keys.libraries:
        raise InputError("libraries= goes with sketch=")
    is_one = (keys.elf and not keys.left_elf) or (
        dataset and not len(dataset.layout.of_hand("left"))
    )
    programs = {}
    for hand in worn[:1] if is_one else worn:
        named = keys.left_elf if hand == "left" and keys.left_elf else keys.elf
        path = Path(named) if named else build_for_avr(clock_hz=wiring.clock_hz, hand=hand)
        programs[hand] = Program(ATMEGA, path, load_image(path))
    return Firmware(programs, wiring)


def _given_wiring(keys: FirmwareKeys) -> Wiring:
    board = Path(keys.board) if keys.board else None
    if keys.sketch and not board:
        own = beside_sketch(Sketch.at(keys.sketch).folder, keys.is_native)
        board = own if own.is_file() else None
    wiring = load_wiring(board) if board else Wiring()
    if keys.mhz and keys.mhz not in _CLOCKS_MHZ:
        raise unknown("mhz", keys.mhz, _CLOCKS_MHZ)
    is_told = keys.is_native or "clock_hz" in wiring.model_fields_set
    if keys.mhz or (keys.sketch and not is_told):
        wiring = wiring.changed(clock_hz=int(keys.mhz or 16) * 1_000_000)
    if keys.is_native and "clock_hz" in wiring.model_fields_set:
        raise InputError("native:// runs the source and not the chip, so it has no clock to set")
    if wiring.adc_bits not in (None, ATMEGA.adc_bits) and not keys.is_native:
        raise InputError(f"an ATmega328P always reads {ATMEGA.adc_bits} bits: leave out adc_bits")
    wiring = wiring.changed(output=keys.output.lower()) if keys.output else wiring
    if wiring.output not in (outputs := OUTPUTS if keys.is_native else AVR_OUTPUTS):
        raise unknown("output", wiring.output, outputs)
    return wiring


def _of_sketch(keys: FirmwareKeys, given: Wiring, hand: Hand, dataset: Dataset | None) -> Firmware:
    if keys.elf or keys.left_elf:
        raise InputError("give either sketch= or elf=")
    sketch = Sketch.at(keys.sketch, keys.libraries)
    if keys.is_native:
        processor = native_processor(sketch.code)
        program = Program(processor, build_for_native(sketch, processor), None, sketch)
    else:
        elf = build_for_avr(sketch, given.clock_hz, hand, is_uno=True)
        program = Program(ATMEGA, elf, load_image(elf), sketch)
        # Wiring that followed a copy of the reference sketch would hide its mistakes from conform.
        if "glove_frame.h" in sketch.code:
            return Firmware({hand: program}, given)
    found = discover(program, given, dataset)
    return Firmware({hand: program}, found.wiring, True, account(found))
