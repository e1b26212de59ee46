"""Seeded one-line mutants of the reference sketch, against `conform`.

    python benchmarks/firmware_mutants.py [SEED [COUNT]]

Whether a host could tell a mutant from the sketch is decided apart from `conform`: both go through
the same sessions, and what arrives in each phase is compared.
"""

import random
import re
import shutil
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path

import numpy as np

from glovebench.core.errors import GlovebenchError
from glovebench.core.formats.protocol import IMU_FAULT_BIT, encode_command, unpack_counts
from glovebench.firmware.build.avr import build_for_avr
from glovebench.firmware.build.sketch import REFERENCE, Sketch
from glovebench.hil.conform.driven import BENCH
from glovebench.hil.conform.suite import conform
from glovebench.hil.conform.wiretap import Tapped
from glovebench.hil.sources.address import open_glove

SWAPS = [
    ("==", "!="), ("!=", "=="), ("<=", ">"), (" < ", " <= "), (" > ", " < "), ("&&", "||"),
    ("||", "&&"), ("+=", "-="), (" + ", " - "), (" - ", " + "), ("<<", ">>"), (">>", "<<"),
    ("true", "false"), ("false", "true"), ("if (!", "if ("), ("uint32_t", "uint16_t"),
    ("int32_t", "int16_t"), ("OUTPUT", "INPUT"), (" | ", " & "), (" & ", " | "),
]  # fmt: skip
QUIET = "&".join(f"{key}={value}" for key, value in BENCH.items())
FAULTS = "fault=imu-missing:right@20+2.5&fault=i2c-hang@26+2.5&fault=reset@36+0.5"
POSES = {0: "open", 2: "fist", 4: "tilt-right-y"}
COMMANDS = {
    6: encode_command(3), 8: encode_command(2), 9: encode_command(4, 20), 11: encode_command(4, 0),
    12: encode_command(4, 101), 13: encode_command(4, 100), 15: encode_command(4, 36),
    16: encode_command(0x7E), 17: b"AT\r\n\xa5\xa5" + encode_command(3)[:-1] + b"\0",
    18: encode_command(1),
}  # fmt: skip


def mutants():
    for path in sorted(REFERENCE.glob("*.ino")) + sorted(REFERENCE.glob("*.c")):
        for number, whole in enumerate(path.read_text().splitlines()):
            line = whole.partition("//")[0].partition("/*")[0].rstrip()
            if not line or line.lstrip().startswith(("#", "*")):
                continue
            changed = [line.replace(a, b, 1) for a, b in SWAPS if a in line]
            for found in re.finditer(r"\b(0x[\dA-F]+|\d+)\b", line):
                changed.append(
                    f"{line[: found.start()]}{int(found[0], 0) + 1}{line[found.end() :]}"
                )
            if re.fullmatch(r"\s+(?!return|uint|int|bool|glove_s)[^{}]*;", line):
                changed.append(";")
            yield from ((path.name, number, line.strip(), each) for each in changed)


def built(mutant, folder):
    name, number, _, line = mutant
    path = shutil.copytree(REFERENCE, Path(folder) / "glove") / name
    lines = path.read_text().splitlines()
    lines[number] = line
    path.write_text("\n".join(lines))
    return build_for_avr(Sketch.at(path.parent))


def phases(elf):
    """For each second: what must be equal, and numbers with how far each may differ."""
    with open_glove(f"avr://?elf={elf}&{QUIET}&{FAULTS}") as opened:
        glove = opened.source
        for second in range(40):
            glove.hold(POSES[second], 1) if second in POSES else None
            glove.write(0, COMMANDS[second]) if second in COMMANDS else None
            glove.boards[0].parts.hold_bus(second) if second == 32 else None
            link = Tapped.of(glove.read(second + 1), 0)
            (sender,) = list(link.senders())[:1] or [None]
            if sender is None:
                yield len(link.data) > 36, []
                continue
            samples, hellos = sender.samples, sender.hellos
            said = {repr(vars(each) | {"sequence": 0, "time_us": 0}) for each in hellos}
            flagged = (samples["analog"][:, -1] >= IMU_FAULT_BIT).sum()
            counted = [len(samples), len(hellos), flagged, len(link.data) / 36 - len(link.frames)]
            numbers = list(zip(counted, (2, 1, 3, 1), strict=True))
            if len(samples) > 9:
                numbers += [(np.median(sender.step_count), 0), (sender.period_us, 200)]
                numbers += [(np.abs(sender.step_us - sender.period_us).max(), 2000)]
            if len(samples) > 9 and second in (1, 3, 5, 39):
                medians = np.median(unpack_counts(samples), axis=0)
                numbers += zip(medians, [2] * 11 + [30] * 6, strict=True)
            is_steady = second not in (0, 20, 22, 23, 26, 28, 29, 32, 33, 36)
            yield (sender.hand, sorted(said) * is_steady), numbers


@cache
def usual():
    return list(phases(build_for_avr()))


def is_visible(elf):
    try:
        for (same, numbers), (own_same, own) in zip(usual(), phases(elf), strict=True):
            if same != own_same or len(numbers) != len(own):
                return True
            if any(abs(a - b) > limit for (a, limit), (b, _) in zip(numbers, own, strict=True)):
                return True
    except GlovebenchError:
        return True
    return False


def first_failure(elf):
    """The quick checks come first, which only saves time."""
    for first, last in (1, 22), (23, 32), (1, 5):
        only = [f"{'E' if last == 5 else 'R'}{number}" for number in range(first, last + 1)]
        with open_glove(f"avr://?elf={elf}", improvise=False) as glove:
            if failed := [
                each.number for each in conform(glove, only=only) if each.status == "fail"
            ]:
                return failed[0]
    return None


def judged(mutant):
    with tempfile.TemporaryDirectory() as folder:
        try:
            elf = built(mutant, folder)
        except GlovebenchError:
            return None
    return (True, first_failure(elf)) if is_visible(elf) else (False, None)


if __name__ == "__main__":
    seed, count = [*map(int, sys.argv[1:]), *(1, 100)[len(sys.argv) - 1 :]]
    every, results = list(mutants()), []
    random.Random(seed).shuffle(every)
    with ProcessPoolExecutor() as pool:
        for mutant, result in zip(every, pool.map(judged, every), strict=True):
            results += [result] if result else []
            if result == (True, None):
                print(
                    f"missed {mutant[0]}:{mutant[1] + 1}: {mutant[2]}  ->  {mutant[3].strip()}",
                    flush=True,
                )
            if len(results) == count:
                pool.shutdown(cancel_futures=True)
                break
    visible = [failure for seen, failure in results if seen]
    print(
        f"{len(results)} mutants build, {len(visible)} show, {sum(map(bool, visible))} are caught"
    )
