"""Wiring as a board file for its owner to edit."""

import tomli_w

from glovebench.firmware.emulator.wiring import ACCEL_AXES, SENSORS, Wiring
from glovebench.firmware.processors import Processor


def board_text(wiring: Wiring, processor: Processor) -> str:
    keys = wiring.model_dump(mode="json", exclude_unset=True, exclude_none=True)
    for key in "select_pins", "inputs":
        keys.setdefault(key, wiring.model_dump(mode="json")[key])
    text = tomli_w.dumps({"version": wiring.version} | keys)
    top = 1 << processor.adc_bits
    examples = {
        **dict.fromkeys(SENSORS[:6], f"open = {round(0.35 * top)}, bent = {round(0.68 * top)}"),
        **dict.fromkeys(ACCEL_AXES, f"zero = {top // 3}, per_g = {top // 15}"),
    }
    lines = [f"# {name} = {{ {examples[name]} }}" for name in wiring.inputs if name in examples]
    if wiring.counts or not lines:
        return text
    advice = "# What analogRead gives on your own glove. Without it, these are about what it gives."
    return "\n".join([text, "[counts]", advice, *lines, ""])
