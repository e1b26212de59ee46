"""The sections of a scenario. The defaults are the `typical` preset."""

from typing import Annotated, Any, Literal, TypeVar

from pydantic import BeforeValidator, Field

from glovebench.core.data.layout import DEFAULT_RATE_HZ, Kind
from glovebench.core.formats.protocol import DEFAULT_BAUD
from glovebench.core.store.schema import Strict

# Overrides arrive as text, which pydantic does not match against integer choices.
_FROM_TEXT = BeforeValidator(lambda value: int(value) if str(value).isdecimal() else value)

Own = TypeVar("Own", bound="Section")


def number(
    default: float | None, low: float, high: float, what: str, source: str = "assumed"
) -> Any:
    return Field(default, ge=low, le=high, description=what, json_schema_extra={"source": source})


def choice(default: object, what: str, source: str = "") -> Any:
    return Field(default, description=what, json_schema_extra={"source": source})


class Section(Strict):
    def only_as_set(self: Own) -> Own:
        """With 0 for each amount that was left to its default."""
        left = {key: 0.0 for key in type(self).model_fields if key not in self.model_fields_set}
        return type(self).model_construct(self.model_fields_set, **(dict(self) | left))


class SignerSettings(Section):
    id: int | None = number(
        None, 0, 2**32 - 1, "Who signs, in their own gloves. Unset: from the seed, 1000 or more", ""
    )
    spread: float = number(1, 0, 3, "Scales how signers differ: build, habits, tempo, glove fit")
    variation: float = number(1, 0, 3, "Scales how one signer's takes differ")
    tempo: float = number(1, 0.25, 3, "Speed of signs and transitions")
    pause_s: float = number(0.25, 0, 5, "Mean stillness after a word within a sentence")
    tremor_deg: float = number(0.03, 0, 5, "Amplitude of 8-12 Hz tremor")
    left_handed: float = number(0, 0, 1, "Chance that a signer leads with the left hand")
    fidgeting: float = number(0.3, 0, 1, "Chance of fidgeting between improvised sentences")


class FlexSettings(Section):
    flat_ohms: float = number(25e3, 100, 1e7, "Resistance when flat", "short flex sensor's rating")
    bent_ohms: float = number(100e3, 100, 1e7, "Resistance in a fist", "short flex sensor's rating")
    divider_ohms: float = number(47e3, 100, 1e7, "Resistor to the supply: bending raises the count")
    tolerance: float = number(0.3, 0, 0.9, "Largest part error", "long flex sensor's rating")
    hysteresis: float = number(0.015, 0, 0.5, "Backlash either way, as a share of a full bend")
    drift: float = number(0.01, 0, 0.3, "Wander of resistance over minutes, as a share")
    noise_counts: float = number(2.5, 0, 500, "White noise", "real gloves show 2 to 7.5")


class HallSettings(Section):
    mv_per_gauss: float = number(1.4, 0, 50, "Sensitivity at 5 V, ratiometric", "SS49E rating")
    magnet_gauss: float = number(1500, 0, 15_000, "Field at the face of the palm's magnet")
    magnet_radius_mm: float = number(15, 1, 50, "The field falls as the cube of distance past this")
    tolerance: float = number(0.1, 0, 0.9, "Largest error of gain; a tenth of it for the offset")
    noise_counts: float = number(1, 0, 500, "White noise")


class ImuSettings(Section):
    accel_range_g: Annotated[Literal[2, 4, 8, 16], _FROM_TEXT] = choice(
        8, "Readings clip here", "MPU-6050 rating"
    )
    gyro_range_dps: Annotated[Literal[250, 500, 1000, 2000], _FROM_TEXT] = choice(
        2000, "Readings clip here", "MPU-6050 rating"
    )
    accel_bias_g: float = number(0.05, 0, 1, "Largest bias; 1.6 times it on z", "MPU-6050 rating")
    gyro_bias_dps: float = number(4, 0, 100, "Largest bias; the MPU-6050 is rated to 20")
    scale_error: float = number(0.03, 0, 0.5, "Largest error of gain", "MPU-6050 rating")
    cross_axis: float = number(0.02, 0, 0.5, "Largest leak between axes", "MPU-6050 rating")
    accel_noise_g: float = number(0.0014, 0, 2, "White noise", "real gloves show 1.2 to 1.6 mg")
    gyro_noise_dps: float = number(
        0.03, 0, 500, "White noise", "MPU-6050 density, 0.005 per root Hz, over 42 Hz"
    )


class AdcSettings(Section):
    settle_us: float = number(
        72, 0, 1000, "From selecting a MUX input to sampling it", "the reference firmware"
    )
    conversion_us: float = number(104, 0, 1000, "One conversion", "ATmega328P: 13 clocks, 125 kHz")
    mux_ohms: float = number(80, 1, 1e7, "Series resistance of the MUX", "74HC4067 rating")
    capacitance_pf: float = number(64, 0.001, 1e6, "MUX common pin, 50, plus hold capacitor, 14")
    noise_counts: float = number(0.5, 0, 500, "White noise of the converter")


class BoardSettings(Strict):
    rate_hz: float = number(
        DEFAULT_RATE_HZ, 1, 2000, "Samples a second; binary: whole, to 100", "the paper"
    )
    baud: int = number(
        DEFAULT_BAUD,
        300,
        4_000_000,
        "8N1. Unset, it rises as far as text lines need",
        "the protocol",
    )
    adc_bits: int = number(
        10,
        1,
        16,
        "Resolution. Counts run to 1023, or with more than 10 bits to their own top",
        "ATmega328P",
    )
    supply_v: float = number(
        3.3, 2.7, 5.5, "A hall sensor saturates 1 V from either rail", "SS49E rating"
    )
    hands: Literal["both", "right", "left"] = choice("both", "Which hands wear a glove")
    links: int = number(1, 1, 2, "1: both hands on one link. 2: a link and a clock each", "")
    format: Literal["binary", "csv", "plotter"] = choice(
        "binary", "The wire protocol, delimited numbers, or `name:value` pairs"
    )
    layout: str = choice("", "A layout file with `[packed]`: the board sends those frames instead")
    separator: Literal["comma", "semicolon", "tab", "space"] = choice(
        "comma", "Between text fields"
    )
    line_end: Literal["lf", "crlf"] = choice("crlf", "After each text line")
    header: bool = choice(True, "Whether `csv` prints the channel names at boot")
    time_column: str = choice("", "Name of a first text column that holds device time, if any")
    time_unit: Literal["s", "ms", "us"] = choice("ms", "Of the time column")
    clock_ppm: float = number(
        1000, 0, 50_000, "Largest clock error; a Pro Mini's resonator is rated to 5000"
    )
    boot_s: float = number(1.5, 0, 60, "Silence after a reset", "users report 1 to 3")
    buffer_bytes: int = number(1024, 64, 1 << 20, "Bytes that can wait for the UART; more are lost")


# What each kind of link changes. All but UDP resend what is lost or damaged.
_RESENDS = {"loss": 0, "corruption": 0}
LINK_KINDS: dict[str, dict[str, float]] = {
    "serial": {},
    "ble": {**_RESENDS, "latency_ms": 3, "burst_ms": 30, "packet_bytes": 20},
    "udp": {"latency_ms": 5, "loss": 0.005, "corruption": 0, "reordering": 0.002},
    "post": {**_RESENDS, "latency_ms": 15},
    "ws": {**_RESENDS, "latency_ms": 5},
}


class LinkSettings(Strict):
    kind: Literal["serial", "ble", "udp", "post", "ws"] = choice(
        "serial", "All but `serial` carry messages. Each has [its own defaults](simulator.md#links)"
    )
    latency_ms: float = number(18, 0, 10_000, "Delay beyond serial time", "HC-05 measurements")
    jitter_ms: float = number(2.5, 0, 10_000, "Standard deviation of the delay's Gaussian core")
    tail: float = number(0.03, 0, 1, "Chance that a packet is held for longer")
    tail_ms: float = number(7, 0, 10_000, "Mean of that extra, exponential delay")
    burst_ms: float = number(0, 0, 10_000, "Deliver only at multiples of this, as BLE does", "")
    packet_bytes: int = number(0, 0, 65_536, "Largest packet, 20 for BLE. 0: a frame or a line", "")
    bytes_per_s: float = number(0, 0, 1e9, "Capacity, 2000 to 6000 for BLE. 0: no limit", "")
    buffer_bytes: int = number(
        2048, 64, 1 << 20, "Bytes that can wait for the radio; more are lost"
    )
    loss: float = number(0.001, 0, 1, "Share of the packets that are lost")
    loss_run: float | None = number(
        None, 1, 10_000, "Mean count of packets lost in a row. Unset: 1 + 30 times `loss`"
    )
    reordering: float = number(0, 0, 1, "Chance that a packet is overtaken by the next")
    corruption: float = number(0.0002, 0, 1, "Chance that one bit of a packet is flipped")


class ChannelSettings(Strict):
    name: str = Field(min_length=1, description="As in the header")
    kind: Kind | None = choice(None, "What it measures. Unset: read from the name")
    rest: float = number(0, -1e12, 1e12, "Resting value", "")
    noise: float = number(0, 0, 1e12, "White noise, in the channel's unit", "")
    decimals: int = number(0, 0, 12, "Digits printed after the point", "")
