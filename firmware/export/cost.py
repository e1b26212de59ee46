"""The flash, RAM and time that an exported model takes on an ATmega328P, and whether it fits."""

import struct
import tempfile
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from glovebench.core.errors import InputError
from glovebench.core.recognise.tiny import window
from glovebench.core.recognise.tiny.training import hidden_units
from glovebench.firmware.build.image import PRO_MINI_ROOM_BYTES, RAM_BYTES, load_image
from glovebench.firmware.build.toolchain import ToolchainError, run
from glovebench.firmware.emulator.board import FirmwareBoard, Probe
from glovebench.firmware.emulator.memory import free_stretch
from glovebench.firmware.emulator.program import Program
from glovebench.firmware.emulator.wiring import Wiring
from glovebench.firmware.export.portable import PortableModel
from glovebench.firmware.export.sources import c_files, initialiser
from glovebench.firmware.processors import ATMEGA
from glovebench.sim.glove import VirtualGlove
from glovebench.sim.scenario import load_scenario

CLOCKS_HZ = 8_000_000, 16_000_000
# What an example sketch needs besides, with Serial, Wire and its row of readings.
_SKETCH_FLASH, _SKETCH_RAM, _READING_S = 6_500, 520, 0.2e-3
# For an estimate, from builds by avr-gcc 5.4.
_RUNTIME_FLASH, _RUNTIME_RAM = 3_800, 70
_LEVEL_CYCLES, _PRODUCT_CYCLES, _STEP_CYCLES = 750, 24, 400
_METER_STEPS, _TICK_CYCLES = 20, 64


@dataclass(frozen=True)
class Cost:
    """Of the runtime and the model, with their stack. Cycles are for one row."""

    flash_bytes: int
    ram_bytes: int
    longest_cycles: int
    mean_cycles: int
    is_measured: bool

    def most_rate_hz(self, clock_hz: int) -> float:
        return clock_hz / self.longest_cycles


def fitting_cost(model: PortableModel) -> Cost:
    """Measured where the toolchain is installed. It refuses a model that does not fit."""
    _check_room(model)
    try:
        cost = _measured(model)
    except ToolchainError:
        cost = estimate(model)
    if not slowest_clock_hz(model, cost):
        steps_hz = model.rate_hz / model.tables.step_rows
        slower = [model.at_most(rows * steps_hz) for rows in range(1, model.tables.step_rows)]
        rates = [each.rate_hz for each in slower if slowest_clock_hz(each, estimate(each))]
        cure = f"--rate {np.ceil(rates[-1]):g}" if rates else "fewer channels"
        raise InputError(
            f"an ATmega328P cannot keep up with {model.rate_hz:g} rows a second, even at 16 MHz: "
            f"it would with {cure}, and so would --chip esp32"
        )
    return cost


def slowest_clock_hz(model: PortableModel, cost: Cost) -> int | None:
    """At which there is time to read the sensors too."""
    left_s = 1 / model.rate_hz - _READING_S * len(model.layout)
    return next((each for each in CLOCKS_HZ if cost.longest_cycles / each <= left_s), None)


def estimate(model: PortableModel) -> Cost:
    channels, words, rows = len(model.layout), len(model.labels), model.tables.step_rows
    hidden, inputs = model.tables.network.hidden_weights.shape
    jobs = inputs - (window.CHANNEL_FEATURES - 1) * channels + hidden + 1 + words
    each_row, job = _LEVEL_CYCLES * channels, _PRODUCT_CYCLES * max(inputs, window.STEPS * 8)
    step = (jobs - 1 - words) * job + _PRODUCT_CYCLES * hidden * words + _STEP_CYCLES * channels
    longest = min(step, -(-jobs // rows) * job + _STEP_CYCLES * channels)
    flash, ram = _bytes(model, channels, words, hidden)
    return Cost(flash, ram, each_row + longest, each_row + step // rows, False)


def _bytes(model: PortableModel, channels: int, words: int, hidden: int = 0) -> tuple[int, int]:
    """Flash and RAM, if it had so many channels and words."""
    pairs = min(len(model.tables.pairs), channels)
    inputs = window.CHANNEL_FEATURES * channels + pairs
    hidden = hidden or hidden_units(inputs, words)
    texts = sum(map(len, model.texts)) * words // len(model.labels)
    network = hidden * (inputs + 4) + (1 + words) * (hidden + 4)
    flash = _RUNTIME_FLASH + network + channels * (9 + 2 * words) + 8 * pairs + words + texts
    return flash, _RUNTIME_RAM + channels * (window.STEPS + 4) + inputs + hidden


def _check_room(model: PortableModel) -> None:
    channels, words, cost = len(model.layout), len(model.labels), estimate(model)
    flash_room = PRO_MINI_ROOM_BYTES - _SKETCH_FLASH

    def ram_room(channels: int) -> int:
        return RAM_BYTES - _SKETCH_RAM - 4 * channels - max(map(len, model.texts))

    def fits(channels: int, words: int) -> bool:
        flash, ram = _bytes(model, channels, words)
        return flash <= flash_room and ram <= ram_room(channels)

    def most(counts: Iterable[int], suits: Callable[[int], bool], what: str) -> list[str]:
        return [f"{n} {what}" for n in [max(filter(suits, counts), default=0)] if n]

    if cost.flash_bytes <= flash_room and cost.ram_bytes <= ram_room(channels):
        return
    cures = most(
        range(1, channels), lambda n: fits(n, words), f"of its {channels} channels (see --ignore)"
    )
    cures += most(range(2, words), lambda n: fits(channels, n), f"of its {words} words")
    raise InputError(
        f"the model needs about {cost.flash_bytes:,} bytes of flash and {cost.ram_bytes:,} of RAM, "
        f"and beside a sketch an ATmega328P has {flash_room:,} and {max(0, ram_room(channels)):,}: "
        f"train it on {' or '.join(cures) or 'fewer channels and words'}, or pass --chip esp32"
    )


def _measured(model: PortableModel) -> Cost:
    """With the Arduino IDE's compiler settings."""
    gain, offset = model.tables.gain, model.tables.offset
    rows = (np.array([[40], [210]]) - offset) / np.where(gain, gain, 1)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for file, text in c_files(model).items():
            (folder / file).write_text(text, "utf-8")
        flags = ["-mmcu=atmega328p", "-Os", "-flto", "-std=gnu11", "-Wl,--gc-sections", f"-I{name}"]
        flags += [f"-DMETER_ROWS={initialiser(rows)}", f"-DMETER_STEPS={_METER_STEPS}"]
        sources = Path(__file__).with_name("meter.c"), folder / "glove_words.c"
        both = []
        for elf, more in (folder / "with.elf", "-DWITH_LIBRARY"), (folder / "bare.elf", "-DBARE"):
            run("avr-gcc", *flags, more, *sources, "-o", elf)
            both.append(metered(elf))
    flash, ram, longest, total = (a - b for a, b in zip(*both, strict=True))
    return Cost(flash, ram, longest, total // (_METER_STEPS * model.tables.step_rows), True)


def metered(elf: Path) -> tuple[int, int, int, int]:
    """A program's flash and RAM, then the two times that it sends, in cycles."""
    image, probe = load_image(elf), Probe()
    program, wiring = Program(ATMEGA, elf, image), Wiring(select_pins=(), inputs={}, i2c={})
    glove = VirtualGlove(
        load_scenario("typical", {"board.hands": "right"}),
        board=lambda rig: FirmwareBoard(rig, program, wiring, probe),
    )
    with closing(glove):
        while len(sent := b"".join(each.data for each in probe.said)) < 8:
            glove.read(glove.now_s + 0.5)
        (board,) = glove.boards
        assert isinstance(board, FirmwareBoard)
        ram = RAM_BYTES - len(free_stretch(board.snapshot().ram))
    longest, total = struct.unpack("<2I", sent)
    return len(image.flash), ram, longest * _TICK_CYCLES, total * _TICK_CYCLES
