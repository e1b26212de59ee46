"""Lines to rows: in bulk where they are as usual, and one by one where they are not."""

import difflib
import re
import warnings
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from glovebench.core.formats.contract import SkipKind
from glovebench.core.formats.delimited import Delimited
from glovebench.core.formats.dialect import (
    PLAIN,
    STAMP,
    TAG,
    are_plain,
    is_missing,
    stamp_of,
    stamp_seconds,
    tidy,
    untag,
)
from glovebench.core.formats.lines.sniff import TableStart

LARGEST = 1e19  # above any clock in nanoseconds; keeps sums inside float32 and int64
_BULK_LINES = 8  # for fewer, NumPy's parser costs more to start than it saves
_IF_NUMBERS = suppress(ValueError)
_MARKER = re.compile(
    r"[-#*=<\[\s]*(?:(start|begin)|end|stop)(?:[,;:\t ]+([^,;\t]*))?[-#*=,;>\]\s]*", re.I
)


class Rows(NamedTuple):
    """`numbers[n, numeric]` and `words[worded][n]`, each row ending on line `lines[n]`."""

    lines: np.ndarray
    numbers: np.ndarray
    words: list[np.ndarray]
    are_usual: bool = False  # all are known to be finite, and below `LARGEST`


class RowParser:
    """Reads the fields at `numeric` as numbers and those at `worded` as text; then any tag.

    A row is no reading without its `clocks`. An IDE's stamp is the field after the line's last.
    """

    def __init__(
        self,
        table: TableStart,
        numeric: Sequence[int],
        worded: Sequence[int],
        clocks: Collection[int] = (),
    ) -> None:
        self.dialect = dialect = table.dialect
        self.surplus: dict[str, None] = {}
        self.order: list[int] | None = None  # of our fields, under a later header
        self._header, self._numeric, self._worded = table.header, numeric, worded
        self._clocks = [at for at, column in enumerate(numeric) if column in clocks]
        self._width = width = len(table.rows[0]) - dialect.stamped
        filled = (at for row in table.rows for at, cell in enumerate(row[:width]) if cell)
        self._least_width = 1 + max([*filled, *(at for at in numeric if at < width)])
        # A header such as pandas's 0,1,label would pass for a row in bulk.
        names = [table.header[at] for at in numeric if at < len(table.header)]
        self._header_numbers = list(map(float, names)) if are_plain(names) else []
        columns = list(zip(*table.rows, strict=True))[:width]
        is_plain = [
            at in numeric and all(re.fullmatch(PLAIN, c) or is_missing(c) for c in cells[:16])
            for at, cells in enumerate(columns)
        ]
        self._is_decimal = dialect.decimal == "."
        self._row_types = self._types(columns, is_plain)
        mark = re.escape(dialect.separator)
        text = (
            rf'([^{mark}\x00-\x1f";<\[\ufeff\ufffd]*)'
            if isinstance(dialect, Delimited)
            else r"([^\s,;:=|]+)"
        )
        text = text.replace("*)", "+)") if dialect.separator == " " else text
        body = dialect.usual_line(
            [PLAIN if each and self._is_decimal else text for each in is_plain]
        )
        self._lead = dialect.stamped + dialect.tagged
        lead = STAMP * dialect.stamped + " *" + TAG * dialect.tagged
        self._usual = re.compile(rf"^{lead}{body} *\r*\n", re.M) if body else None

    def _types(self, columns: Sequence[Sequence[str]], is_plain: Sequence[bool]) -> list[np.dtype]:
        """Row types for NumPy's parser, fastest first. None if it cannot read these lines."""
        dialect = self.dialect
        if not isinstance(dialect, Delimited) or dialect.units or dialect.tagged or dialect.stamped:
            return []
        if not (self._is_decimal and self._numeric) or any(
            not is_plain[at] or at in self._worded for at in self._numeric
        ):
            return []
        general = [(str(at), "f8" if plain else "O") for at, plain in enumerate(is_plain)]
        whole = [
            (
                name,
                "i8" if kind == "f8" and all(c.lstrip("-").isdigit() for c in cells[:16]) else kind,
            )
            for (name, kind), cells in zip(general, columns, strict=True)
        ]
        # One type for all needs no copying, and whole numbers are quicker to read than others.
        kinds = [{kind for _, kind in each} for each in (whole, general)]
        both = (
            np.dtype(min(k)) if k in ({"i8"}, {"f8"}) else np.dtype(t)
            for k, t in zip(kinds, (whole, general), strict=True)
        )
        return list(dict.fromkeys(both))

    def parse(self, lines: list[str]) -> tuple[Rows, list[int]]:
        """The rows, and the numbers of the lines that are part of none."""
        is_usual = self.order is None
        bulk = self._by_numpy(lines) if is_usual and len(lines) > _BULK_LINES else None
        # A title, a header or a torn line above the first row need not slow the rest.
        if bulk is None and is_usual and len(lines) > 64 and (rest := self._by_numpy(lines[3:])):
            bulk = rest._replace(lines=rest.lines + 3)
        if bulk is None and is_usual and (len(lines) > 1 or self.dialect.record_lines > 1):
            bulk = self._by_pattern(lines)
        if bulk and not bulk.are_usual:
            bulk = self._readings(bulk)
        size = self.dialect.record_lines
        if bulk and len(bulk.lines) * size == len(lines):
            return bulk, []
        others = np.ones(len(lines), bool)
        for back in range(size) if bulk else ():
            others[bulk.lines - back] = False  # type: ignore[union-attr]
        singly = [
            (at, self._row(lines[at]) if size == 1 else None)
            for at in np.flatnonzero(others).tolist()
        ]
        found = [(at, *row) for at, row in singly if row]
        rows = Rows(
            np.array([at for at, _, _ in found], int),
            np.array([numbers for _, numbers, _ in found], float).reshape(
                len(found), len(self._numeric)
            ),
            [
                np.array([words[n] for _, _, words in found], object)
                for n in range(len(self._worded) + self.dialect.tagged)
            ],
        )
        return joined([bulk, rows]) if bulk else rows, [at for at, row in singly if not row]

    def _readings(self, rows: Rows) -> Rows:
        """Those that need no closer look."""
        numbers, header = rows.numbers, self._header_numbers
        if not header and -LARGEST < numbers.min(initial=0) <= numbers.max(initial=0) < LARGEST:
            return rows._replace(are_usual=True)
        good = (np.abs(numbers[:, self._clocks]) < LARGEST).all(axis=1)
        good &= ~np.isnan(numbers).all(axis=1)
        if header:
            good &= (numbers != header).any(axis=1)
        return Rows(rows.lines[good], numbers[good], [each[good] for each in rows.words])

    def _by_numpy(self, lines: list[str]) -> Rows | None:
        separator = self.dialect.separator.strip(" ") or None
        for row_type in self._row_types:
            try:
                with warnings.catch_warnings():
                    warnings.simplefilter("error")
                    table = np.loadtxt(
                        lines, row_type, None, separator, ndmin=1 if row_type.names else 2
                    )
            except (ValueError, Warning):
                continue
            if (
                not row_type.names
                and table.shape[1:] == (self._width,)
                and len(table) == len(lines)
            ):
                is_all = list(self._numeric) == list(range(self._width))
                return Rows(np.arange(len(lines)), table if is_all else table[:, self._numeric], [])
            if not row_type.names:
                return None
            words = [table[str(at)] for at in self._worded]
            if len(table) != len(lines) or any(
                '"' in w or ";" in w for each in words for w in set(each)
            ):
                return None
            numbers = np.array([table[str(at)] for at in self._numeric], np.float64).T
            return Rows(np.arange(len(lines)), numbers, list(map(_stripped, words)))
        return None

    def _by_pattern(self, lines: list[str]) -> Rows | None:
        if not self._usual:
            return None
        parts = self._usual.split("\n".join(lines) + "\n")
        stride, size = self._usual.groups + 1, self.dialect.record_lines
        gaps = parts[:-1:stride]
        ends = np.arange(size - 1, size * len(gaps), size)
        if any(gaps):
            ends += np.cumsum([gap.count("\n") for gap in gaps])

        def cells(at: int) -> list[str]:
            return parts[1 if at == self._width else 1 + self._lead + at :: stride]

        if len(gaps) <= _BULK_LINES and self._is_decimal and not (self._lead or self._worded):
            with _IF_NUMBERS:  # for few rows, a call for each column costs the most
                own = [parts[n + at] for n in range(1, len(parts), stride) for at in self._numeric]
                if "_" not in "".join(parts[1:stride]):
                    few = list(map(float, own))
                    are_usual = not self._header_numbers and sum(map(abs, few)) < LARGEST
                    table = np.array(few).reshape(len(gaps), len(self._numeric))
                    return Rows(ends, table, [], are_usual)
        numbers, is_read = np.empty((len(gaps), len(self._numeric))), np.ones(len(gaps), bool)
        for column, at in enumerate(self._numeric):
            own = cells(at)
            try:
                if not self._is_decimal or at == self._width or "_" in "".join(own[:1]):
                    raise ValueError
                numbers[:, column] = list(map(float, own))
            except ValueError:
                if at == self._width:
                    numbers[:, column] = stamp_seconds(own)
                    continue
                parsed = [self.dialect.number(cell.strip()) for cell in own]
                numbers[:, column] = parsed
                is_read &= np.array([each is not None for each in parsed], bool)
        texts = [*map(cells, self._worded), *[parts[self._lead :: stride]] * self.dialect.tagged]
        words = [_stripped(each)[is_read] for each in texts]
        return Rows(ends[is_read], numbers[is_read], words)

    def cells(self, line: str) -> tuple[list[str], list[str]]:
        """A line's fields, and its tag if it should have one."""
        tag, body = untag(tidy(line)) if self.dialect.tagged else (None, tidy(line))
        if self.dialect.tagged and not tag:
            return [], []
        cells = self.dialect.fields(body)
        if cells:
            self.surplus |= (
                dict.fromkeys(self.dialect.surplus(body)) if len(self.surplus) < 64 else {}
            )
        return cells, [tag] if tag else []

    def _row(self, line: str) -> tuple[list[float], list[str]] | None:
        cells, tag = self.cells(line)
        width = self._width
        if len(cells) < self._least_width or any(cells[width:]) or self._is_header(cells):
            return None
        cells = (cells + [""] * width)[:width]
        if self.order is not None:
            if not self.order:
                return None
            cells = [cells[at] for at in self.order]
        cells.append(stamp_of(line) if self.dialect.stamped else "")
        numbers = self.dialect.numbers([cells[at] for at in self._numeric])
        values = [number for number in numbers if number is not None]
        if len(values) < len(numbers) or all(
            is_missing(cells[at]) for at in self._numeric or range(width) if at < width
        ):
            return None
        if not all(abs(values[at]) < LARGEST for at in self._clocks):
            return None
        return values, [cells[at] for at in self._worded] + tag

    def _is_header(self, cells: list[str]) -> bool:
        header = self._header[: len(self._header) - self.dialect.stamped]
        return any(header) and not self.dialect.keys and tuple(cells[-len(header) :]) == header

    def order_under(self, line: str) -> list[int] | None:
        """For a header: where it puts each of our fields, or nowhere if it has others."""
        ours = [name.casefold() for name in self._header[: self._width]]
        if not any(ours) or self.dialect.keys:
            return None
        names = [name.casefold() for name in self.dialect.names(tidy(line).lstrip("#/ "))]
        names = names[-len(ours) :] if self.dialect.tagged else names
        shared = len(set(names) & set(ours) - {""})
        if sorted(names) == sorted(ours) and len(set(ours)) == len(ours):
            return [*map(names.index, ours), *range(len(ours), self._width)]
        # One name that is a little off is only damage.
        others = [name for name in names if not difflib.get_close_matches(name, ours, 1, 0.6)]
        return [] if others and 2 * shared >= len(ours) > 2 and len(names) >= len(ours) else None

    def why_refused(self, line: str) -> tuple[SkipKind, str]:
        line = tidy(line)
        if not line.strip(' ,;\t"') or self.dialect.parts_records(line):
            return "blank", ""
        if marker := _MARKER.fullmatch(line):
            label = re.sub(r"(^|\s)[-#*=\s]+$", "", marker.group(2) or "").strip()
            return "start" if marker.group(1) else "end", label
        if self._is_header(self.dialect.names(line.lstrip("#/ "))) or self.order_under(line):
            return "header", line
        digits, letters = sum(map(str.isdigit, line)), sum(map(str.isalpha, line))
        keyed = any(key.partition("_")[0] in line for key in self.dialect.keys if key)
        is_remark = line.startswith(("# ", "//")) or not digits
        return "damaged" if (digits > letters or keyed) and not is_remark else "chatter", line


def joined(parts: Sequence[Rows]) -> Rows:
    """In the order of their lines."""
    lines, numbers, words, _ = zip(*parts, strict=True)
    order = np.argsort(np.concatenate(lines), kind="stable")
    texts = [np.concatenate(each)[order] for each in zip(*words, strict=True)]
    return Rows(np.concatenate(lines)[order], np.concatenate(numbers)[order], texts)


def parse_under_headers(parser: RowParser, lines: list[str]) -> tuple[Rows, list[int]]:
    """As `parser.parse`, following any header that changes the order of the columns."""
    rows, refused = parser.parse(lines)
    if not refused and parser.order is None:
        return rows, refused
    orders = [(at, order) for at in refused if (order := parser.order_under(lines[at])) is not None]
    if parser.order is None and all(order and order == sorted(order) for _, order in orders):
        return rows, refused
    parts, refused, first = [], [], 0
    for at, order in [*orders, (len(lines) - 1, parser.order if not orders else orders[-1][1])]:
        rows, own = parser.parse(lines[first : at + 1])
        parts.append(rows._replace(lines=rows.lines + first))
        refused += [first + each for each in own]
        parser.order, first = None if order and order == sorted(order) else order, at + 1
    return joined(parts), refused


def _stripped(cells: Sequence[str] | np.ndarray) -> np.ndarray:
    return np.array(list(map(str.strip, cells)), object)
