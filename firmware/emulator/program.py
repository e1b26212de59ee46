"""Firmware that is ready to run: how to start it, and how to say where it crashed."""

import re
import signal
import struct
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from glovebench.firmware.build.image import Image
from glovebench.firmware.build.sketch import Sketch
from glovebench.firmware.build.toolchain import ToolchainError, build_shim, run
from glovebench.firmware.emulator.child import Child
from glovebench.firmware.processors import Processor

_NATIVE_HZ = 1_000_000_000
_AVR_CRASHES = (
    "crashed by writing outside its RAM",
    "crashed by jumping outside its program",
    "went to sleep with interrupts off",
)
_SIGNALS = {
    signal.SIGSEGV: "crashed by a bad pointer or a full stack",
    signal.SIGFPE: "crashed by dividing by zero",
}


@dataclass(frozen=True)
class Program:
    """`path` is its ELF or HEX file. Only a program for the AVR has an `image`."""

    processor: Processor
    path: Path
    image: Image | None = None
    sketch: Sketch | None = None

    def cycles_hz(self, clock_hz: int) -> int:
        return clock_hz if self.image else _NATIVE_HZ

    def start(self, clock_hz: int) -> Child:
        if not (image := self.image):
            return Child(lambda kept: [str(self.path), str(kept)], b"")
        shim, numbers = str(build_shim()), [str(clock_hz), str(image.boot_address)]
        return Child(lambda flash: [shim, f"/dev/fd/{flash}", *numbers], image.flash)

    def crash(self, time_s: float, how: int, number: int, places: bytes, why: str) -> str:
        addresses = struct.unpack(f"<{len(places) // 8}Q", places)
        what = _AVR_CRASHES[how] if self.image else _SIGNALS.get(number, "crashed")  # type: ignore[call-overload]
        what = (
            f"was stopped after {time_s:.3f} s, as {why}" if why else f"{what} after {time_s:.3f} s"
        )
        return f"the firmware {what}, {self._where(addresses)}"

    def _where(self, addresses: Sequence[int]) -> str:
        """The innermost place that lies in the sketch, or else in anything but our own core."""
        places: list[tuple[str, str, str]] = []
        with suppress(ToolchainError):  # a HEX file has no lines
            tool = "avr-addr2line" if self.image else "addr2line"
            said = run(tool, "-f", "-C", "-i", "-e", self.path, *map(hex, addresses))
            places = re.findall(r"^(.+)\n([^?\n]+):(\d+)", said, re.M)
        main = self.sketch.files[0].name if self.sketch else ""
        own = [each for each in places if re.search("-sketch/(copy|own|build/sketch)/", each[1])]
        for function, file, line in own or [each for each in places if "/native/" not in each[1]]:
            path = Path(file)
            name = main if main and path.stem == path.parent.name and own else path.name
            if function == "main" and own:  # the optimiser has left no trace of the sketch's own
                function = _function_around(path, int(line))
            return f"in {function.partition('(')[0]} at {name}:{line}"
        return f"at address 0x{addresses[0]:04x}"


def _function_around(path: Path, line: int) -> str:
    with suppress(OSError, IndexError):
        above = "\n".join(path.read_text("utf-8", "replace").splitlines()[:line])
        return re.findall(r"^\w[\w \t*&]*?(\w+)\s*\([^;()]*\)\s*\{", above, re.M)[-1]
    return "main"
