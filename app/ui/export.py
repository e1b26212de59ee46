"""What an export costs on the glove, and what to do with it."""

import shlex
from dataclasses import asdict
from typing import Any

from glovebench.firmware.export.cost import CLOCKS_HZ
from glovebench.firmware.export.library import Export


def exported(done: Export) -> tuple[str, dict[str, Any]]:
    """As text, and as the fields of a JSON object."""
    cost, about = done.cost, "" if done.cost.is_measured else "about "
    lines = [f"Flash: {about}{cost.flash_bytes:,} bytes", f"RAM: {about}{cost.ram_bytes:,} bytes"]
    if done.clock_hz:
        times = (
            f"{1e3 * cost.longest_cycles / hz:.1f} ms at {hz // 10**6} MHz" for hz in CLOCKS_HZ
        )
        how = (
            "Measured on an emulated ATmega328P"
            if cost.is_measured
            else ("Estimated for an ATmega328P, as the emulator is not installed")
        )
        lines += [
            f"Time for a frame, at most: {about}{', '.join(times)}",
            f"{how}. It keeps up with {done.rate_hz:.4g} Hz from a clock of "
            f"{done.clock_hz // 10**6} MHz.",
        ]
    else:
        lines += [
            f"Time for a frame: not measured on an ESP32. It is fed at {done.rate_hz:.4g} Hz."
        ]
    lines += [f"Example: {each}" for each in done.sketches]
    lines += [f"In a sketch of your own: #include <{done.header}>", *done.cautions]
    source = (
        f"{'avr' if done.clock_hz else 'native'}://?sketch={done.sketches[0]}&dataset=YOUR_TAKES"
    )
    lines += [f"To try it: glovebench bench {shlex.quote(source)} --model device"]
    fields = asdict(cost) | {"rate_hz": done.rate_hz, "clock_hz": done.clock_hz}
    return "\n".join(lines), fields | {
        "sketches": list(map(str, done.sketches)),
        "cautions": done.cautions,
    }
