"""The example sketches of an exported library, each with its wiring for the emulator."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import tomli_w
from jinja2 import StrictUndefined, Template

from glovebench.core.data import HANDS, Channel, Hand, reference_layout
from glovebench.firmware.emulator.chips.stand_in import STAND_IN_ADDRESS
from glovebench.firmware.emulator.wiring import SENSORS, beside_sketch
from glovebench.firmware.export.portable import PortableModel
from glovebench.firmware.export.sources import described, layout_mark
from glovebench.sim.playback.units import LEAST_COUNTS, PER_DPS, PER_G

OWN, REFERENCE = "own_channels", "reference_glove"
_MUX_INPUTS, _MOST_PINS = 16, 6


@dataclass(frozen=True)
class _Chip:
    """A sketch uses its `pins` or else its `mux_pin`."""

    macro: str
    pins: Sequence[str]
    mux_pin: str
    select_pins: Sequence[int]


_AVR = _Chip("__AVR__", [f"A{n}" for n in range(6)], "A0", (2, 3, 4, 5))
_BESIDE_I2C = ("A0", "A1", "A2", "A3", "A6", "A7")  # an Uno lacks the last two
_ESP32 = _Chip("ESP32", ("36", "39", "34", "35", "32", "33"), "36", (25, 26, 27, 14))


@dataclass(frozen=True)
class _Plan:
    """By column: the `analog` input, and the C for a value of the `imu`. Others have stand-ins."""

    channels: Sequence[Channel]
    analog: Mapping[int, int]
    imu: Mapping[int, str]
    has_mux: bool
    is_wide: bool = False  # its counts have 12 bits

    @property
    def is_ten_bits(self) -> bool:
        return any(self.channels[at].high == 1023 for at in self.analog)

    def has_stand_ins(self, chip: _Chip = _AVR) -> bool:
        is_beyond = self.is_wide and chip.macro == _AVR.macro
        return is_beyond or len(self.analog) + len(self.imu) < len(self.channels)

    def reading(self, column: int) -> str:
        if column in self.analog:
            return f"readAnalog({self.analog[column]})"
        return self.imu.get(column, f"standIn({column})")

    def wired(self, chip: _Chip) -> _Chip:
        if not self.analog or (self.is_wide and chip == _AVR):
            return replace(chip, pins=(), mux_pin="")
        if self.has_mux:
            return replace(chip, pins=())
        pins = _BESIDE_I2C if chip == _AVR and (self.imu or self.has_stand_ins()) else chip.pins
        return replace(chip, pins=pins[: len(self.analog)], mux_pin="")


def example_paths(name: str) -> list[Path]:
    """The sketch, then its wiring for `avr://` and for `native://`."""
    folder = Path("examples", name)
    return [folder / f"{name}.ino", beside_sketch(folder, False), beside_sketch(folder, True)]


def example_files(model: PortableModel, header: str) -> Iterator[tuple[Path, str]]:
    for name, plan in _plans(model).items():
        hand = plan.channels[0].hand if name == REFERENCE else None
        sketch = _sketch(plan, header, layout_mark(model), hand)
        texts = sketch, _board(plan, plan.wired(_AVR)), _board(plan, plan.wired(_ESP32))
        yield from zip(example_paths(name), texts, strict=True)


def cautions(model: PortableModel, is_avr: bool) -> Iterator[str]:
    """What keeps the example for the model's own channels from working on a board as it is."""
    plan = _plans(model)[OWN]
    if is_avr and plan.is_wide:
        yield (
            "The takes hold counts above 1023, which an ATmega328P cannot read. If they are an "
            "ESP32's, export with --chip esp32."
        )
    if plan.has_stand_ins(_AVR if is_avr else _ESP32):
        yield "Before you flash it, put your own code in place of each standIn()."
    if is_avr and "A6" in plan.wired(_AVR).pins:
        yield "I2C takes A4 and A5, so it reads A6, which a Nano and a Pro Mini have but no Uno."


def _plans(model: PortableModel) -> dict[str, _Plan]:
    if not (hand := _reference_hand(model)):
        return {OWN: _own_plan(model, model.layout.channels)}
    whole = reference_layout([hand])
    at = whole.columns(model.layout.names)
    channels = [whole.channels[each] for each in at]
    inputs = {column: each for column, each in enumerate(at) if each < len(SENSORS)}
    reference = _Plan(channels, inputs, _imu_values(channels), has_mux=bool(inputs))
    return {OWN: _own_plan(model, channels), REFERENCE: reference}


def _reference_hand(model: PortableModel) -> Hand | None:
    """The one that has all of the model's channels, and gives values like its takes'."""
    ends = {"accel": (-8, 8), "gyro": (-2000, 2000)}
    for whole, hand in ((reference_layout([each]), each) for each in HANDS):
        if all(name in whole for name in model.layout.names):
            own = [whole.channels[at] for at in whole.columns(model.layout.names)]
            fits = [
                theirs.unit in ("", ours.unit) and least <= low and high <= most
                for ours, theirs, (low, high) in zip(
                    own, model.layout.channels, model.tables.extent, strict=True
                )
                for least, most in [ends.get(ours.kind, (0, 1023))]
            ]
            return hand if all(fits) else None
    return None


def _own_plan(model: PortableModel, channels: Sequence[Channel]) -> _Plan:
    low, high = model.tables.extent.T
    columns = [
        at
        for at in model.layout.analog_columns()
        if channels[at].unit in ("", "count") and low[at] >= 0 and LEAST_COUNTS <= high[at] < 4096
    ]
    columns = columns if len(columns) <= _MUX_INPUTS else []
    analog = {column: at for at, column in enumerate(columns)}
    is_wide = bool((high[columns] > 1023).any())
    return _Plan(channels, analog, _imu_values(channels), len(columns) > _MOST_PINS, is_wide)


def _imu_values(channels: Sequence[Channel]) -> dict[int, str]:
    """Of the channels whose unit and axis are known, if they can all be one IMU's."""
    found = {}
    for first, kind, sizes in (0, "accel", PER_G), (3, "gyro", PER_DPS):
        for column, each in enumerate(channels):
            axis = re.search("[xyz]$", each.name.lower())
            if each.kind == kind and axis and (size := sizes.get(each.unit)):
                value = f"imu[{first + 'xyz'.index(axis[0])}]"
                found[column] = value if size == 1 else f"{value} * {size:.8e}f"
    return found if len(set(found.values())) == len(found) else {}


def _sketch(plan: _Plan, header: str, mark: str, reference_hand: Hand | None) -> str:
    text = Path(__file__).with_name("example.ino.jinja").read_text("utf-8")
    template = Template(
        text, trim_blocks=True, keep_trailing_newline=True, undefined=StrictUndefined
    )
    return template.render(
        header=header,
        mark=mark,
        is_reference=bool(reference_hand),
        hand=reference_hand,
        chips=[plan.wired(_AVR), plan.wired(_ESP32)],
        analog=list(plan.analog),
        has_mux=plan.has_mux,
        is_wide=plan.is_wide,
        is_ten_bits=plan.is_ten_bits,
        has_imu=bool(plan.imu),
        has_stand_ins=plan.has_stand_ins(),
        has_i2c=bool(plan.imu) or plan.has_stand_ins(),
        stand_in=hex(STAND_IN_ADDRESS),
        readings=[(plan.reading(at), described(each)) for at, each in enumerate(plan.channels)],
    )


def _board(plan: _Plan, chip: _Chip) -> str:
    places = {
        plan.channels[column].name: at if chip.mux_pin else chip.pins[at]
        for column, at in plan.analog.items()
        if chip.mux_pin or chip.pins
    }
    parts = {"0x68": "mpu6050"} if plan.imu else {}
    parts |= {hex(STAND_IN_ADDRESS): "stand-in"} if plan.has_stand_ins(chip) else {}
    mux = {"select_pins": chip.select_pins, "mux_pin": chip.mux_pin} if chip.mux_pin else {}
    keys = {"version": 1, "output": "serial", "start_s": 0, "select_pins": []} | mux
    keys |= {"adc_bits": 10} if plan.is_ten_bits else {}
    return tomli_w.dumps(keys | {"inputs": places, "i2c": parts})
