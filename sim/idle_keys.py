"""Refuses a scenario key that could not change what the glove sends."""

from collections.abc import Iterator

from glovebench.core.errors import InputError
from glovebench.sim.playback.units import Units
from glovebench.sim.scenario import Scenario

TEXT_KEYS = "separator", "line_end", "header", "time_column", "time_unit"
# Of the parts that recorded takes were made with, which no setting can undo.
_BAKED_IN = (
    "flex.flat_ohms", "flex.bent_ohms", "flex.divider_ohms", "hall.mv_per_gauss", "vocabulary",
    "hall.magnet_gauss", "hall.magnet_radius_mm", "adc.conversion_us", "board.supply_v",
    "signer.left_handed",
)  # fmt: skip
_ACCEL, _GYRO, _ANALOG = ("accel",), ("gyro",), ("flex", "hall")
# The kinds of channel that each key acts on, by the start of its name.
_NEEDS = {
    "flex.": ("flex",), "hall.": ("hall",), "adc.": _ANALOG, "board.adc_bits": _ANALOG,
    "imu.accel": _ACCEL, "imu.gyro": _GYRO, "signer.tremor_deg": _GYRO, "imu.": (*_ACCEL, *_GYRO),
}  # fmt: skip
_OF_A_PERSON = (
    "signer.spread", "flex.tolerance", "flex.drift", "hall.tolerance", "imu.accel_bias_g",
    "imu.gyro_bias_dps", "imu.scale_error", "imu.cross_axis", "signer.tremor_deg",
)  # fmt: skip


def refuse_idle_keys(scenario: Scenario, units: Units | None, has_takes: bool) -> None:
    """`units` are those of the takes or channels that replace the synthetic hand."""
    given = scenario.given_keys()
    for key, why in (
        *_of_any_glove(scenario),
        *(_of_takes(scenario, units, has_takes) if units else ()),
    ):
        if key in given:
            raise InputError(f"{key} cannot act: {why}")


def _of_any_glove(scenario: Scenario) -> Iterator[tuple[str, str]]:
    """A key that only repeats its default is let pass."""
    board, link, default = scenario.board, scenario.link, Scenario()
    idle = dict.fromkeys(TEXT_KEYS if board.format == "binary" else (), "set board.format = 'csv'")
    if board.format == "plotter":
        idle["header"] = "every line of that format has the names"
    if not board.time_column:
        idle.setdefault("time_unit", "set board.time_column")
    for name, why in idle.items():
        if getattr(board, name) != getattr(default.board, name):
            yield f"board.{name}", why
    if board.hands != "both" and scenario.signer.left_handed:
        yield "signer.left_handed", "with one glove, that hand leads"
    is_saturated = any(fault.kind == "saturated-link" for fault in scenario.faults)
    if not (link.bytes_per_s or is_saturated) and link.buffer_bytes != default.link.buffer_bytes:
        yield "link.buffer_bytes", "nothing waits for a link without a limit: set link.bytes_per_s"


def _of_takes(scenario: Scenario, units: Units, has_takes: bool) -> Iterator[tuple[str, str]]:
    given = scenario.given_keys()
    for key in _BAKED_IN:
        yield key, "recorded values hold their own glove and signs"
    for key in given:
        kinds = next((kinds for start, kinds in _NEEDS.items() if key.startswith(start)), None)
        if kinds and not units.known(*kinds):
            named = " or ".join(kinds)
            has_kind = any(each.kind in kinds for each in units.layout.channels)
            why = f"the units of its {named} are" if has_kind else f"which channels are {named} is"
            yield key, f"{why} not known: say so in a layout file, or use extra_noise.CHANNEL"
        elif not has_takes and (key.startswith("signer.") or key == "flex.hysteresis"):
            yield key, "a glove of listed channels only rests: give it a dataset"
    for channel in scenario.channels:
        if channel.name not in units.layout:
            yield "channels", f"the takes have no {channel.name}"
    if not given & set(_OF_A_PERSON):
        yield "signer.id", "the takes are one person's until signer.spread is set"
    if (analog := units.known(*_ANALOG)) and scenario.board.adc_bits > units.bits[analog].max():
        yield "board.adc_bits", f"the takes have only {units.bits[analog].max()} bits"
