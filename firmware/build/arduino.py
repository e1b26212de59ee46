"""Builds a sketch with the IDE's own tools: `arduino-cli` if it is there, else
`arduino-builder`."""

import json
import os
import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from glovebench.core.store.files import content_digest
from glovebench.firmware.build.sketch import Sketch
from glovebench.firmware.build.toolchain import (
    ToolchainError,
    attempt,
    built,
    first_error,
    not_installed,
    place_for,
)

_MISSING = re.compile(r"^(.*?):\d+:\d+: fatal error: (.+): No such file", re.M)
_DEBIAN_RECIPES = Path("/usr/share/arduino-builder")  # for prototypes
_MOST_ALIASES = 8


@dataclass(frozen=True)
class Target:
    """`platform` is the folder of the board's core. Ours lie in `hardware/` of a sketchbook.

    `lacks` words the refusal of a header that no library has.
    """

    fqbn: str
    platform: Path
    lacks: Callable[[str], str]
    flags: tuple[str, ...] = ()
    is_ours: bool = False


def installed_avr_core() -> Path:
    by_manager = sorted((Path.home() / ".arduino15/packages/arduino/hardware/avr").glob("*"))[::-1]
    places = [Path("/usr/share/arduino/hardware/arduino/avr"), *by_manager]
    if named := os.environ.get("GLOVEBENCH_ARDUINO"):
        places = [Path(named).absolute()]
    for each in places:
        if (each / "cores" / "arduino").is_dir():
            return each
    raise not_installed("the Arduino AVR core")


def compile_sketch(sketch: Sketch, target: Target) -> Path:
    """Its ELF file. The tools are run again only if a file that they read has changed."""
    tool = shutil.which("arduino-cli") or shutil.which("arduino-builder")
    if not tool:
        raise not_installed("arduino-builder")
    key = tool, sketch.files[0], sketch.libraries, target.fqbn, target.platform, target.flags
    work = place_for("sketch", key)
    work.mkdir(exist_ok=True)
    with FileLock(work / "lock"):
        record, elf = work / "inputs.json", work / "build" / f"{_name(sketch)}.ino.elf"
        with suppress(OSError, ValueError):
            inputs = json.loads(record.read_text())
            if elf.exists() and inputs == _stamps([*map(Path, inputs), *sketch.files]):
                return _kept(elf)
        record.unlink(missing_ok=True)
        roots = [*sketch.files, *sketch.libraries, *(target.platform / "cores").rglob("*")]
        before = _stamps([*roots, Path(tool)])
        _build(tool, sketch, target, work)
        record.write_text(json.dumps(_stamps(list(_dependencies(work))) | before))
        return _kept(elf)


def _kept(elf: Path) -> Path:
    """A copy that the next build does not replace."""
    return built("sketch.elf", content_digest([elf]), lambda out: shutil.copy(elf, out))


def _name(sketch: Sketch) -> str:
    return re.sub(r"[^A-Za-z0-9]", "_", sketch.files[0].stem).strip("_")[:50] or "sketch"


def _stamps(paths: Sequence[Path]) -> dict[str, list[int]]:
    found = ((each, each.stat()) for each in paths if each.exists())
    return {str(each): [stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size] for each, stat in found}


def _dependencies(work: Path) -> Iterator[Path]:
    for rules in (work / "build").rglob("*.d"):
        for each in re.findall(r"(?:\\ |[^\s\\])+", os.fsdecode(rules.read_bytes())):
            if not (path := Path(each.replace("\\ ", " "))).is_relative_to(work / "build"):
                yield path


def _build(tool: str, sketch: Sketch, target: Target, work: Path) -> None:
    staged = _staged(sketch, work)
    for _ in range(_MOST_ALIASES):
        command, env = _command(tool, sketch, target, staged)
        status, said = attempt(*command, env=env)
        if not status:
            return
        missing = _MISSING.search(said)
        if not (missing and _alias(missing[2], sketch, target, work / "aliases")):
            break
    if missing:
        raise ToolchainError(f"{sketch.files[0].name}: {target.lacks(missing[2])}")
    if "Sketch too big" in said or "will not fit in region" in said:
        sizes = re.search(r"Sketch uses (\d+) bytes.*Maximum is (\d+)", said)
        why = f"its {sizes[1]} bytes are more than the {sizes[2]}" if sizes else "it is more than"
        raise ToolchainError(f"{sketch.files[0].name}: {why} that the bootloader leaves free")
    if "Not enough memory" in said:
        raise ToolchainError(f"{sketch.files[0].name}: its variables do not fit the chip's RAM")
    reason = first_error(said)
    for copy in staged.parent, work / "build" / "sketch", work / "own":
        reason = reason.replace(str(copy), str(sketch.folder))
    reason = reason.replace(f"{staged.name}:", f"{sketch.files[0].name}:")
    is_unknown = re.search(
        "not declared|declared void|no member|not name a type|undefined ref|no matching", reason
    )
    hint = " (native:// may not provide it)" * bool(target.is_ours and is_unknown)
    raise ToolchainError(f"build failed: {reason}{hint}")


def _staged(sketch: Sketch, work: Path) -> Path:
    """A copy whose main file bears its folder's name, as the tools demand."""
    folder = work / "copy" / _name(sketch)
    copies = {folder / each.relative_to(sketch.folder): each for each in sketch.files[1:]}
    copies[main := folder / f"{folder.name}.ino"] = sketch.files[0]
    if {each for each in folder.rglob("*") if each.is_file()} - set(copies):
        for stale in folder, work / "build":
            shutil.rmtree(stale, ignore_errors=True)
    for copy, original in copies.items():
        content = original.read_bytes().removeprefix(b"\xef\xbb\xbf")
        if not copy.exists() or copy.read_bytes() != content:
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(content)
    for name in "build", "aliases":
        (work / name).mkdir(exist_ok=True)
    _link(work / "own", sketch.folder)  # whose own name may hold quotes
    return main


def _link(link: Path, goal: Path) -> Path:
    link.parent.mkdir(parents=True, exist_ok=True)
    if not link.is_symlink():
        link.symlink_to(goal, target_is_directory=True)
    return link


def _command(
    tool: str, sketch: Sketch, target: Target, main: Path
) -> tuple[list[object], dict[str, str]]:
    work = main.parents[2]
    flags = [*target.flags, f'"-iquote{work / "own"}"', f'"-idirafter{work / "aliases"}"']
    extra = f"build.extra_flags={' '.join(flags)}"
    libraries = [
        _link(work / f"libraries{at}" / each.name, each).parent if _is_library(each) else each
        for at, each in enumerate(sketch.libraries)
    ]
    hardware = target.platform.parents[1]
    if Path(tool).stem == "arduino-cli":
        options = ["--fqbn", target.fqbn, "--build-path", work / "build", "--build-property", extra]
        options += [part for each in libraries for part in ("--libraries", each)]
        env = {"ARDUINO_DIRECTORIES_USER": str(hardware.parent)} if target.is_ours else {}
        return [tool, "compile", "--no-color", *options, main.parent], env
    if not target.is_ours:
        hardware = _link(work / "hardware" / "arduino" / "avr", target.platform).parents[1]
    options = ["-fqbn", target.fqbn, "-build-path", work / "build", "-prefs", extra]
    options += ["-core-api-version", "10819", "-tools", work / "aliases"]
    # The Arduino IDE 1.8 keeps its builder's recipes and compilers beside the builder.
    beside = Path(tool).resolve().parent
    for each in filter(Path.is_dir, (_DEBIAN_RECIPES, beside / "hardware", hardware)):
        options += ["-hardware", each]
    for each in filter(Path.is_dir, (beside / "tools-builder", beside / "hardware/tools/avr")):
        options += ["-tools", each]
    options += [part for each in libraries for part in ("-libraries", each)]
    return [tool, "-compile", *options, main], {}


def _is_library(folder: Path) -> bool:
    return (folder / "library.properties").is_file() or any(folder.glob("*.h"))


def _alias(header: str, sketch: Sketch, target: Target, aliases: Path) -> bool:
    """Windows and macOS find a header whatever its letter case, so sketches come to rely on it."""
    roots = (*sketch.libraries, target.platform / "cores", target.platform / "libraries")
    headers = (
        each for root in roots for deep in ("", "*/", "*/src/") for each in root.glob(deep + "*.h")
    )
    names = {each.name.casefold(): each.name for each in (*headers, *sketch.files)}
    real = names.get(header.casefold(), header)
    if real != header:
        (aliases / header).write_text(f'#include "{real}"\n')
    return real != header
