"""What was heard against what was signed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from glovebench.core.data import Span
from glovebench.core.recognise.contract import Word

_NONE = "(none)"


def word_errors(expected: Sequence[str], heard: Sequence[str]) -> int:
    """The fewest substitutions, insertions and deletions that turn one into the other."""
    return Levenshtein.distance(list(expected), list(heard))


def _aligned_places(
    expected: Sequence[str], heard: Sequence[str]
) -> Iterator[tuple[int | None, int | None]]:
    for edit in Levenshtein.opcodes(list(expected), list(heard)):
        yield from zip_longest(
            range(edit.src_start, edit.src_end), range(edit.dest_start, edit.dest_end)
        )


def aligned(expected: Sequence[str], heard: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each (signed, heard) under those edits, with "(none)" opposite a missed or a false word."""
    for a, b in _aligned_places(expected, heard):
        yield _NONE if a is None else expected[a], _NONE if b is None else heard[b]


class Pair(NamedTuple):
    time_s: float
    signed: str
    heard: str
    is_right: bool


def timed_pairs(
    expected: Sequence[str], due_s: Sequence[float], heard: Sequence[Word]
) -> list[Pair]:
    """As `aligned`. A word that was missed has the time at which it was due."""
    texts = [each.text for each in heard]
    both = zip(_aligned_places(expected, texts), aligned(expected, texts), strict=True)
    return [
        Pair(
            due_s[a or 0] if b is None else heard[b].start_s,
            *words,
            None not in (a, b) and len(set(words)) == 1,
        )
        for (a, b), words in both
    ]


def right_words(expected: Sequence[str], heard: Sequence[str]) -> list[int]:
    """Which of `heard` those edits leave as they are."""
    blocks = Levenshtein.opcodes(list(expected), list(heard)).as_matching_blocks()
    return [at for block in blocks for at in range(block.b, block.b + block.size)]


def transcript_errors(expected: Sequence[Sequence[str]], heard: Sequence[Sequence[str]]) -> int:
    """Line by line if there are as many lines on each side, and otherwise as two long ones."""
    if len(expected) == len(heard):
        return sum(map(word_errors, expected, heard))
    return word_errors(*([word for line in lines for word in line] for lines in (expected, heard)))


@dataclass(frozen=True)
class Matching:
    """Signs paired with the words that report them, and those of each left over."""

    pairs: tuple[tuple[Span, Word], ...]
    missed: tuple[Span, ...]
    false: tuple[Word, ...]

    @property
    def f1(self) -> float:
        """1 when nothing was signed and nothing heard."""
        total = 2 * len(self.pairs) + len(self.missed) + len(self.false)
        return 2 * len(self.pairs) / total if total else 1.0


def match_spans(expected: Sequence[Span], heard: Sequence[Word], min_iou: float = 0.5) -> Matching:
    """Pair signs with words of the same label, one to one, best intersection over union first."""
    candidates = sorted(
        (-iou, s, w)
        for s, span in enumerate(expected)
        for w, word in enumerate(heard)
        if span.label == word.text and (iou := _iou(span, word)) >= min_iou
    )
    word_of: dict[int, int] = {}
    used: set[int] = set()
    for _, s, w in candidates:
        if s not in word_of and w not in used:
            word_of[s] = w
            used.add(w)
    return Matching(
        tuple((expected[s], heard[w]) for s, w in sorted(word_of.items())),
        tuple(span for s, span in enumerate(expected) if s not in word_of),
        tuple(word for w, word in enumerate(heard) if w not in used),
    )


def _iou(span: Span, word: Word) -> float:
    """Negative for spans that do not touch."""
    shared = min(span.end_s, word.end_s) - max(span.start_s, word.start_s)
    whole = max(span.end_s, word.end_s) - min(span.start_s, word.start_s)
    return shared / whole if whole else 1.0
