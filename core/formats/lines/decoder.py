"""The decoder of text lines. It serves live links, logs and datasets alike."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from glovebench.core.data import HANDS, Hand, Layout
from glovebench.core.formats.contract import Decoded, Samples, Skipped, Tally, counted_ns, not_late
from glovebench.core.formats.dialect import HAND_TAGS
from glovebench.core.formats.lines.columns import Columns
from glovebench.core.formats.lines.rows import LARGEST, RowParser, Rows, parse_under_headers
from glovebench.core.formats.lines.sniff import MAX_LINE_BYTES, TableStart
from glovebench.core.formats.messages import RecordEnds

_FEW_BYTES = 1024  # a live glove's batch, for which NumPy costs more to wake than it saves


class TextDecoder:
    """Decodes lines shaped like `table`, holding back at most one unfinished line.

    `torn_start` says that the first line may have lost its beginning, as on a live link.
    """

    has_sequence = has_checksum = False

    def __init__(
        self,
        table: TableStart,
        columns: Columns,
        rate_hz: float,
        torn_start: bool,
        both_hands: bool = False,
    ) -> None:
        self.tally = Tally()
        self.record_ends: RecordEnds | None = None  # on a link of messages
        self.columns = columns
        self.positions = columns.channels
        self.dialect, self.description = table.dialect, table.dialect.description
        self.rate_hz = columns.rate_hz or rate_hz
        self.knows_rate = columns.rate_hz is not None
        self.doubt = table.doubt
        self.has_clock = "time" in columns.roles
        hands: Sequence[Hand | None] = table.hands
        if "hand" in columns.roles:
            seen = {HAND_TAGS[row[columns.roles["hand"]].lower()] for row in table.rows}
            hands = [hand for hand in HANDS if hand in seen]
        hands = HANDS if hands and both_hands else hands
        self.layouts: dict[Hand | None, Layout] = dict.fromkeys(hands or [None], columns.layout)
        self._clocks = {
            role: at for role, at in columns.roles.items() if role in ("time", "arrival")
        }
        self._words = {role: at for role, at in columns.roles.items() if role not in self._clocks}
        numeric = [*columns.channels, *self._clocks.values()]
        self._parser = RowParser(table, numeric, list(self._words.values()), self._clocks.values())
        self._left_out = dict(columns.left_out)
        self._held: tuple[list[str], np.ndarray] = [], np.empty(0, int)  # of an unfinished record
        self._tail = b""
        self._received = 0
        self._line_start = 0
        self._torn_row = table.rows[0] if torn_start and _looks_torn(table, columns) else None
        self._torn = False
        self._rows = dict.fromkeys([None, *HANDS], 0)
        self._newest_ns: dict[Hand | None, int] = {}

    @property
    def buffered(self) -> int:
        return len(self._tail) + sum(map(len, self._held[0]))

    @property
    def left_out(self) -> dict[str, str]:
        return self._left_out | dict.fromkeys(self._parser.surplus, "only some lines have it")

    def feed_messages(self, messages: Sequence[bytes]) -> Decoded:
        if not (self.record_ends and self.record_ends.below):
            return self.feed(b"".join(messages))
        marked = list(map(self.record_ends.marked, messages))
        ends = accumulate(map(len, marked))
        added = [end for end, a, b in zip(ends, marked, messages, strict=True) if len(a) > len(b)]
        self._torn &= self.record_ends.below < np.inf
        return self.feed(b"".join(marked), added)

    def feed(self, data: bytes, added: Sequence[int] = ()) -> Decoded:
        """The newlines that end at `added` are not among the link's own bytes."""
        newline = self.dialect.newline
        first_byte, self._received = self._received, self._received + len(data) - len(added)
        last = data.rfind(newline)
        if last < 0:
            self._tail = (self._tail + data)[: MAX_LINE_BYTES + 1]
            return Decoded()
        text = (self._tail + data[:last]).decode(errors="replace")
        self._tail = data[last + 1 : last + 2 + MAX_LINE_BYTES]
        text = text.replace("\n", "\v") if newline == b"\r" else text
        ends = _line_ends(data, newline, first_byte)
        if added:
            ends -= np.searchsorted(added, ends - first_byte, "right")
        return self._decode(text.split(newline.decode()), ends)

    def cut(self, whole: bool) -> Decoded:
        tail, self._tail = self._tail, b""
        last = [tail.decode(errors="replace").replace("\n", "\v")] if tail and whole else []
        decoded = self._decode(last, np.full(len(last), self._received), is_all=True)
        if tail and not whole:
            decoded.skipped.append(Skipped("junk", self._line_start, self._received))
        self._line_start, self._torn = self._received, True
        return decoded

    def _decode(self, lines: list[str], ends: np.ndarray, is_all: bool = False) -> Decoded:
        decoded = Decoded()
        if self._torn and lines:
            lines[0], self._torn = "(torn)", False
        if self._held[0]:
            lines, ends = self._held[0] + lines, np.concatenate([self._held[1], ends])
        if not lines:
            return decoded
        first_start = self._line_start
        if int(ends[-1]) - first_start > MAX_LINE_BYTES:
            for at in np.flatnonzero(np.diff(ends, prepend=first_start) > MAX_LINE_BYTES).tolist():
                lines[at] = "(too long)"
        rows, refused = parse_under_headers(self._parser, lines)
        if self._torn_row and len(rows.lines):
            first = int(rows.lines[0])
            if tuple(self._parser.cells(lines[first])[0]) == self._torn_row:
                rows = Rows(rows.lines[1:], rows.numbers[1:], [each[1:] for each in rows.words])
                refused = sorted([*refused, first])
            self._torn_row = None
        # The last lines may yet prove to be the start of a record.
        done = len(lines) if is_all else len(lines) + 1 - self.dialect.record_lines
        done = max(done, int(rows.lines[-1]) + 1 if len(rows.lines) else 0)
        if self._held[0] or done < len(lines):
            self._held = lines[done:], ends[done:]
        self._line_start = int(ends[done - 1]) if done else self._line_start
        for at in refused[: bisect_left(refused, done)]:
            kind, text = self._parser.why_refused(lines[at])
            self.tally.damaged += kind == "damaged"
            self.tally.chatter += kind == "chatter"
            decoded.skipped.append(
                Skipped(kind, int(ends[at - 1]) if at else first_start, int(ends[at]), text)
            )
            if kind in ("damaged", "chatter") and re.search(r"\d", text):
                self._left_out.setdefault(f"{kind} lines", f"such as {text[:80]!r}")
        if len(rows.lines):
            notes = dict(zip([*self._words, "hand"], rows.words, strict=False))
            own = ends if len(rows.lines) == len(ends) else ends[rows.lines]
            self._emit(decoded, own, rows.numbers, notes, rows.are_usual)
        return decoded

    def _emit(
        self,
        decoded: Decoded,
        ends: np.ndarray,
        numbers: np.ndarray,
        notes: dict[str, np.ndarray],
        are_usual: bool,
    ) -> None:
        count = len(self.columns.channels)
        readings = numbers[:, :count] if self._clocks else numbers
        if not are_usual:
            readings = np.where(np.abs(readings) < LARGEST, readings, np.nan)
        values = readings.astype(np.float32, order="C")
        for at, role in enumerate(self._clocks, count):
            notes[role] = numbers[:, at] * self.columns.seconds_per_unit[role]
        if "hand" not in notes:
            decoded.samples += filter(len, [self._samples(None, values, ends, notes)])
            return
        hands = np.array([HAND_TAGS.get(tag.lower(), "") for tag in notes.pop("hand")])
        self.tally.damaged += int(np.sum(hands == ""))
        for hand in HANDS:
            if hand not in self.layouts and hand in hands:
                self._left_out[f"the {hand} hand"] = 'it began late: put hands = "both" in a layout'
            if (rows := hands == hand).any():
                own = {role: column[rows] for role, column in notes.items()}
                decoded.samples += filter(len, [self._samples(hand, values[rows], ends[rows], own)])

    def _samples(
        self, hand: Hand | None, values: np.ndarray, ends: np.ndarray, notes: dict[str, np.ndarray]
    ) -> Samples:
        if self.has_clock:
            # Whole microseconds: a Unix time in a float64 holds no more.
            device_ns = np.rint(np.clip(notes.pop("time"), -4e9, 4e9) * 1e6).astype(np.int64) * 1000
        else:
            device_ns = counted_ns(self._rows[hand], len(ends), self.rate_hz)
        self._rows[hand] += len(ends)
        if not self.has_clock:
            restarts = np.zeros(len(ends), bool)
        elif self.record_ends:  # datagrams may overtake each other
            fresh, restarts = not_late(device_ns, self._newest_ns.get(hand))
            self.tally.repeated += len(ends) - len(restarts)
            values, ends, device_ns = values[fresh], ends[fresh], device_ns[fresh]
            notes = {role: column[fresh] for role, column in notes.items()}
        else:
            newest_ns = self._newest_ns.get(hand, device_ns[0])
            restarts = device_ns < np.concatenate([[newest_ns], device_ns[:-1]])
        if len(ends):
            self._newest_ns[hand] = int(device_ns[-1])
        self.tally.frames += len(ends)
        self.tally.resets += self.has_clock and int(np.count_nonzero(restarts))
        return Samples(hand, values, ends, device_ns, restarts, notes=notes)


def _line_ends(data: bytes, newline: bytes, first_byte: int) -> np.ndarray:
    if len(data) > _FEW_BYTES:
        return (np.frombuffer(data, np.uint8) == newline[0]).nonzero()[0] + (first_byte + 1)
    return np.array([first_byte := first_byte + len(each) + 1 for each in data.split(newline)[:-1]])


def _looks_torn(table: TableStart, columns: Columns) -> bool:
    """Whether the first row has all its fields, but its first number has lost leading digits."""
    if table.header or table.dialect.tagged or len(table.rows) < 4:
        return False
    first, *others = (row[0].partition(".")[0] for row in table.rows)
    is_time = columns.roles.get("time") == 0
    return (
        len(first) < min(map(len, others))
        and not (is_time and first == "0")
        and (first[-1:] != "9" or len(set(others)) < len(others))
    )
