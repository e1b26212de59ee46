"""The ways that gloves and spreadsheets write a row of values on a line."""

from __future__ import annotations

import csv
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timezone
from typing import Literal

from glovebench.core.stream.layout import FINGERS, Hand

Style = Literal["delimited", "plotter", "alpha"]

SEPARATORS = ("\t", ";", "&", "|", ",", " ")
HAND_TAGS: dict[str, Hand] = {
    "r": "right", "rh": "right", "right": "right", "l": "left", "lh": "left", "left": "left",
}  # fmt: skip
ALPHA_BUTTONS = {key: f"button_{key.lower()}" for key in "HIJKLMNO"}
_ALPHA_NAMES = {
    **{key: f"flex_{finger}" for key, finger in zip("ABCDE", FINGERS, strict=True)},
    **{f"({key}B)": f"splay_{finger}" for key, finger in zip("ABCDE", FINGERS, strict=True)},
    "F": "joy_x", "G": "joy_y", "P": "trigger",
}  # fmt: skip
LEGACY_NAMES = (
    *(f"flex_{finger}" for finger in FINGERS), "joy_x", "joy_y",
    *(f"button_{name}" for name in ("joy", "trigger", "a", "b", "grab", "pinch")),
)  # fmt: skip

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "'")
_NOT_A_READING = {"", "nan", "-nan", "inf", "-inf", "ovf", "na", "n/a", "#n/a", "null", "none"}
_NUMBER = re.compile(r"[-+−]?(\d+([.,]\d+)*\.?|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_PLAIN_NUMBERS = re.compile(r"(?:-?[0-9]+(?:\.[0-9]+)?\n)+")
_CLOCK = re.compile(r"(\d{4}-\d\d-\d\d[ T])?(\d\d?):(\d\d):(\d\d([.,]\d+)?)(Z|[-+]\d\d:?\d\d)?")
_MONITOR_STAMP = re.compile(r"^\d\d:\d\d:\d\d\.\d{3} -> ")  # the Arduino IDE's Serial Monitor
_TAG = re.compile(r"^(right|left|rh|lh|r|l)(\s*[:=]\s*(?=.*[^\s,;:=])|[\s,;]+)", re.IGNORECASE)
_PAIR = re.compile(r"([^\s,;:=|][^\t,;:=|]{0,63}?) ?[:=] *([^\s,;:=|]+)")
_ALPHA_ITEM = re.compile(r"([A-Z]|\([A-Z]+\))(\d*)", re.ASCII)
_ALPHA_LINE = re.compile(f"({_ALPHA_ITEM.pattern})+", re.ASCII)


def tidy(line: str) -> str:
    """Without the junk of a port that has just opened, brackets around it, or a line ending."""
    line = line.lstrip("\0\ufffd\ufeff\r").rstrip("\r\n").strip(" ")
    if " -> " in line:
        line = _MONITOR_STAMP.sub("", line)
    return line[1:-1] if line[:1] + line[-1:] in ("<>", "[]") else line


def untag(line: str) -> tuple[Hand | None, str]:
    """The hand that a line such as `L,1,2` or `R: 1,2` starts with, and the rest."""
    if found := _TAG.match(line):
        return HAND_TAGS[found.group(1).lower()], line[found.end() :]
    return None, line


looks_numeric = _NUMBER.fullmatch


def are_plain(fields: Sequence[str]) -> bool:
    """Whether all are numbers that `float` reads as meant. It is one search, not one for each."""
    text = "\n".join(fields) + "\n"
    return text.count("\n") == len(fields) and _PLAIN_NUMBERS.fullmatch(text) is not None


def as_text(cell: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running a label such as `=1+1`."""
    return f"'{cell}" if cell.startswith(_FORMULA_STARTS) else cell


def from_text(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and cell[1:].startswith(_FORMULA_STARTS) else cell


def is_missing(field: str) -> bool:
    return field.lower() in _NOT_A_READING


def clock_seconds(field: str) -> float | None:
    """Seconds from `12:00:01.5` or `2024-05-01 12:00:01.5`."""
    if not (found := _CLOCK.fullmatch(field)):
        return None
    date, hours, minutes, seconds = found.group(1, 2, 3, 4)
    try:
        day = datetime.fromisoformat(date[:10] if date else "1970-01-01")
    except ValueError:
        return None
    midnight_s = day.replace(tzinfo=timezone.utc).timestamp()
    return midnight_s + int(hours) * 3600 + int(minutes) * 60 + float(seconds.replace(",", "."))


def pairs(style: Style, line: str) -> dict[str, str]:
    """A keyed line's values by name. Empty if the line is not of that style."""
    if style == "plotter":
        items = _PAIR.findall(line) if ":" in line or "=" in line else []
    elif _ALPHA_LINE.fullmatch(line):
        items = [
            (ALPHA_BUTTONS[key], "1")
            if key in ALPHA_BUTTONS and not digits
            else (_ALPHA_NAMES.get(key) or f"key_{key.strip('()').lower()}", digits)
            for key, digits in _ALPHA_ITEM.findall(line)
        ]
    else:
        items = []
    found = dict(items)
    # A key twice is two half lines run together.
    return found if len(found) == len(items) and all(found.values()) else {}


@dataclass(frozen=True)
class Dialect:
    """How to cut a line into fields. `keys` orders the fields of the two keyed styles."""

    style: Style = "delimited"
    separator: str = ","
    decimal: str = "."
    keys: tuple[str, ...] = ()
    tagged: bool = False
    newline: bytes = b"\n"

    @property
    def description(self) -> str:
        keyed = {"plotter": "Serial Plotter text", "alpha": "LucidGloves text"}
        return keyed.get(self.style, f"text separated by {self.separator!r}")

    def fields(self, line: str) -> list[str]:
        """The stripped fields of a tidy line without its tag. None at all if keys are missing."""
        if self.style != "delimited":
            found = pairs(self.style, line)
            if self.style == "alpha" and found:
                found = dict.fromkeys(ALPHA_BUTTONS.values(), "0") | found
            return [found[key] for key in self.keys] if found.keys() >= set(self.keys) else []
        if self.separator != ";":
            line = line.removesuffix(";")
        if self.separator == " ":
            return line.split()
        if '"' in line and not re.search("[\r\n\0]", line):
            cells = next(csv.reader([line], delimiter=self.separator, skipinitialspace=True))
        else:
            cells = line.split(self.separator)
        return [cell.strip() for cell in cells]

    def number(self, field: str) -> float | None:
        """The field's value: NaN for `nan`, `ovf` or nothing, and `None` for any other text."""
        if looks_numeric(field):
            if self.decimal == "." and "," not in field and "−" not in field:
                return float(field) if field.count(".") < 2 else None
            grouping = "," if self.decimal == "." else "."
            if self.decimal in field or field.count(grouping) > 1 or self._groups(field):
                field = field.replace(grouping, "")
            try:
                return float(field.replace(",", ".").replace("−", "-"))
            except ValueError:
                return None
        return math.nan if is_missing(field) else clock_seconds(field)

    def numbers(self, fields: Sequence[str]) -> list[float | None]:
        is_plain = self.decimal == "." and are_plain(fields)
        return list(map(float, fields)) if is_plain else list(map(self.number, fields))

    def _groups(self, field: str) -> bool:
        """Whether the one mark in `field` is not the decimal mark and stands before 3 digits."""
        mark = "," if self.decimal == "." else r"\."
        return re.fullmatch(rf"[-+−]?[1-9]\d?\d?{mark}\d\d\d", field) is not None
