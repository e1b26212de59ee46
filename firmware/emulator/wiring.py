"""Board files: how a glove's sensors and other parts reach the chip's pins."""

from itertools import count
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from glovebench.core.data import reference_layout
from glovebench.core.errors import InputError
from glovebench.core.formats.protocol import ANALOG_CHANNELS
from glovebench.core.store.files import PathLike, about, read_toml
from glovebench.core.store.schema import Strict, validated
from glovebench.firmware.processors import Pin, Processor

SENSORS = tuple(
    name.removeprefix("right.") for name in reference_layout(["right"]).names[:ANALOG_CHANNELS]
)
ACCEL_AXES = ("accel_x", "accel_y", "accel_z")
Place = Annotated[int, Field(ge=0, le=15)] | str  # a MUX input, or a pin, or ADS0 to ADS15
_Counts = Annotated[float, Field(ge=0, le=32_767)]


class Counts(Strict):
    """What a flex sensor reads `open` and `bent`, or an accelerometer's axis at 0 g and for
    each."""

    open: _Counts | None = None
    bent: _Counts | None = None
    zero: _Counts | None = None
    per_g: float | None = None


class Button(Strict):
    pin: Pin
    pressed: Literal["low", "high"] = "low"
    held: bool = False  # all the time


class Lcd(Strict):
    """`pins` of a parallel one are RS, enable, and then its four or eight data pins."""

    columns: int = Field(default=16, ge=8, le=40)
    rows: int = Field(default=2, ge=1, le=4)
    pins: tuple[Pin, ...] = ()


class SoftSerial(Strict):
    rx: Pin
    tx: Pin
    baud: int = Field(default=9600, ge=300, le=115_200)


class Wiring(Strict):
    """The defaults are the reference glove's. docs/sketches.md explains each key."""

    version: Literal[1] = 1
    clock_hz: int = Field(default=8_000_000, ge=1_000_000, le=20_000_000)
    baud: int | None = Field(default=None, ge=300, le=2_000_000)
    adc_bits: int | None = Field(default=None, ge=8, le=12)
    output: str = "serial"
    characteristic: int = Field(default=1, ge=1)
    start_s: float = Field(default=0, ge=0, le=600)
    start_text: str = ""
    repeat_s: float | None = Field(default=None, ge=0.005, le=600)
    select_pins: tuple[Pin, ...] = Field(default=(2, 3, 4, 5), max_length=4)
    mux_pin: str = "A0"
    imu_address: int = Field(default=0x68, ge=8, le=0x77)
    ready_pin: Pin | None = None
    inputs: dict[str, Place | tuple[Place, ...]] = Field(
        default=dict(zip(SENSORS, count(), strict=False))
    )
    counts: dict[str, Counts] = Field(default={})
    fixed: dict[str, _Counts] = Field(default={})
    i2c: dict[str, str] | None = None
    buttons: dict[str, Button] = Field(default={})
    lcd: Lcd | None = None
    softserial: SoftSerial | None = None

    @property
    def places(self) -> list[tuple[int | str, str]]:
        """Each with its sensor."""
        return [
            (place, sensor)
            for sensor, own in self.inputs.items()
            for place in (own if isinstance(own, tuple) else [own])
        ]

    @property
    def i2c_parts(self) -> dict[int, str]:
        if self.i2c is None:
            return {self.imu_address: "mpu6050"}
        try:
            return {int(address, 0): part.lower() for address, part in self.i2c.items()}
        except ValueError as error:
            raise InputError('write each address under [i2c] as 0x68 = "mpu6050"') from error

    def top_count(self, processor: Processor) -> int:
        """What `analogRead` would give for the supply."""
        return 1 << (self.adc_bits or processor.adc_bits)

    def changed(self, **keys: object) -> "Wiring":
        return validated(Wiring, self.model_dump(exclude_unset=True) | keys)


def beside_sketch(folder: Path, is_native: bool) -> Path:
    """The board file that wires a sketch when no other is named."""
    return folder / f"board.{'native' if is_native else 'avr'}.toml"


def load_wiring(path: PathLike) -> Wiring:
    with about(path):
        wiring = validated(Wiring, read_toml(path))
        for what in [place for place, _ in wiring.places], list(wiring.select_pins):
            if len(set(what)) < len(what):
                raise InputError(f"{what} uses one pin or input twice")
        if wiring.i2c is not None and "imu_address" in wiring.model_fields_set:
            raise InputError("[i2c] lists every part's address: leave out imu_address")
        if wiring.lcd and len(wiring.lcd.pins) not in (0, 6, 10):
            raise InputError("lcd.pins are RS, enable, and then four or eight data pins")
    return wiring
