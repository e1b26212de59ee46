"""What an export costs on the glove, and what to do with it."""

import shlex
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from glovebench.firmware.export.cost import CLOCKS_HZ
from glovebench.firmware.export.library import Export


def exported(done: Export) -> tuple[str, dict[str, Any]]:
    """As text, and as the fields of a JSON object."""
    scheme, sketches = "avr" if done.clock_hz else "native", list(map(str, done.sketches))
    source = shlex.quote(f"{scheme}://?sketch={sketches[0]}&dataset=YOUR_TAKES")
    lines = [
        *_costs(done),
        *(f"Example: {each}" for each in sketches),
        f"In a sketch of your own: #include <{done.header}>",
        *done.cautions,
        f"To try it: glovebench bench {source} --model device",
    ]
    fields = asdict(done.cost) | {"rate_hz": done.rate_hz, "clock_hz": done.clock_hz}
    return "\n".join(lines), fields | {"sketches": sketches, "cautions": done.cautions}


def _costs(done: Export) -> Iterator[str]:
    cost, about, rate = done.cost, "about " * (not done.cost.is_measured), f"{done.rate_hz:.4g} Hz"
    yield f"Flash: {about}{cost.flash_bytes:,} bytes"
    yield f"RAM: {about}{cost.ram_bytes:,} bytes"
    if not done.clock_hz:
        yield f"Time for a frame: not measured on an ESP32. It is fed at {rate}."
        return
    times = (f"{1e3 * cost.longest_cycles / hz:.1f} ms at {hz / 1e6:g} MHz" for hz in CLOCKS_HZ)
    yield f"Time for a frame, at most: {about}{', '.join(times)}"
    yield f"It keeps up with {rate} from a clock of {done.clock_hz / 1e6:g} MHz."
    if cost.is_measured:
        yield "Measured on an emulated ATmega328P."
    else:
        yield "Estimated for an ATmega328P, as the emulator is not installed."
