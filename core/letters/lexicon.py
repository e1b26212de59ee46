"""Suggestions and corrections that know which fingerspelled letters look alike."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import permutations

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

# Closed fists; two fingers up; two sideways; two down; curves; one finger up; the little finger.
_ALIKE = ("aemnst", "kruv", "gh", "pq", "kp", "gq", "hu", "ceo", "dxz", "dr", "ijy", "vw")
_PAIRS = {pair for group in _ALIKE for pair in permutations(group, 2)}
_ALIKE_COST, _DOUBLE_COST = 0.4, 0.5  # in edits: these are the slips that are likeliest
_SURE, _SURE_COST = 0.9, 0.3  # a letter seen this surely is less likely the slip
_CORRECTED_UP_TO = 0.5  # one doubtful look-alike or one double, and no other edit
_COMMON = 5e-6  # of all words written; a rarer one is no likelier than somebody's name
_COST_IN_DECADES = 6.0  # a whole edit outweighs being a million times as common
_LONGEST = 32
_OWN_COUNT = 10**8  # makes a user's word as common as an everyday one
_DOTLESS = str.maketrans("I", "ı"), str.maketrans("i", "İ")


def look_alike(a: str, b: str) -> bool:
    return (a.lower(), b.lower()) in _PAIRS


class Lexicon:
    """`counts` are all 1 where they are unknown. `own` words are added, as common ones.

    `accepts` knows further forms, as Hunspell's affixes do, each in its proper letter case.
    """

    def __init__(
        self,
        counts: Mapping[str, int],
        accepts: Callable[[str], bool] | None = None,
        own: Iterable[str] = (),
    ) -> None:
        self._accepts, everything = accepts, "".join(counts)
        self._is_turkic = everything.count("ı") > len(counts) / 100
        total = sum(counts.values())
        self._least_count = _COMMON * total if total > len(counts) else 0
        if everything != everything.lower():
            counts = {
                self._lower(word): counts[word] for word in sorted(counts, key=counts.__getitem__)
            }
        self._counts = counts = {**counts, **dict.fromkeys(map(self._lower, own), _OWN_COUNT)}
        self._sorted = sorted(counts)
        words = np.array([word for word in counts if len(word) <= _LONGEST], f"U{_LONGEST}")
        lengths = np.char.str_len(words)
        self._by_length = {n: words[lengths == n].astype(object) for n in set(lengths.tolist())}
        self._letter_sets = {n: _letter_sets(words[lengths == n], n) for n in self._by_length}

    def __contains__(self, word: str) -> bool:
        return self._lower(word) in self._counts or self._is_form(self._lower(word))

    def _is_form(self, word: str) -> bool:
        # Of a word that is all capitals, spylls takes any letter for a stem. So it is asked that
        # only where SS may stand for ß.
        cases = [word, self._upper(word[:1]) + word[1:]][: len(word)]
        cases += [self._upper(word)] * ("ss" in word)
        return bool(self._accepts and any(map(self._accepts, cases)))

    def _lower(self, word: str) -> str:
        return (word.translate(_DOTLESS[0]) if self._is_turkic else word).replace("İ", "i").lower()

    def _upper(self, word: str) -> str:
        return (word.translate(_DOTLESS[1]) if self._is_turkic else word).upper()

    def _cased(self, word: str, like: str) -> str:
        return self._upper(word) if like.isupper() else word

    def suggest(self, letters: str, confidences: Sequence[float] = (), count: int = 5) -> list[str]:
        """For a word that may be unfinished: itself, corrections, and then completions."""
        word = self._lower(letters)
        first, stop = (bisect_left(self._sorted, word + end) for end in ("", "\U0010ffff"))
        completions = sorted(self._sorted[first:stop], key=self._counts.__getitem__, reverse=True)
        ranked = {each: self._rank(each, 0.6) for each in completions[:count]}
        for each, cost in self._corrections(word, confidences):
            ranked[each] = min(ranked.get(each, math.inf), self._rank(each, cost))
        return [
            self._cased(each, letters) for each in sorted(ranked, key=ranked.__getitem__)[:count]
        ]

    def correct(self, letters: str, confidences: Sequence[float] = ()) -> str:
        """The word as spelled, unless one doubtful look-alike or double makes it a common one."""
        if letters in self or len(letters) < 3:
            return letters
        near = [
            (self._rank(word, cost), word)
            for word, cost in self._corrections(self._lower(letters), confidences)
            if cost <= _CORRECTED_UP_TO and self._counts.get(word, 1) >= self._least_count
        ]
        return self._cased(min(near)[1], letters) if near else letters

    def _rank(self, word: str, cost: float) -> float:
        return _COST_IN_DECADES * cost - math.log10(self._counts.get(word, 1))

    def _corrections(self, word: str, confidences: Sequence[float]) -> Iterator[tuple[str, float]]:
        edits, near = 1 + (len(word) > 3), set[str]()
        (own,) = _letter_sets(np.array([word]), len(word))
        for length in self._by_length.keys() & range(len(word) - 1, len(word) + 2):
            # Each edit brings in or takes away one letter at most, which rules out most words.
            gained, dropped = self._letter_sets[length] & ~own, own & ~self._letter_sets[length]
            for _ in range(edits):
                gained, dropped = gained & (gained - 1), dropped & (dropped - 1)
            likely = self._by_length[length][(gained | dropped) == 0].tolist()
            found = process.extract(
                word, likely, scorer=Levenshtein.distance, score_cutoff=edits, limit=None
            )
            near.update(each for each, _, _ in found)
        swaps = (
            word[:at] + b + word[at + 1 :]
            for at in range(len(word))
            for a, b in _PAIRS
            if a == word[at]
        )
        if self._accepts:
            near.update(filter(self._is_form, [word, *swaps]))
        return ((each, _cost(word, each, confidences)) for each in sorted(near))


def _letter_sets(words: np.ndarray, length: int) -> np.ndarray:
    """For equally long words, a bit for each letter that they hold."""
    codes = words.astype(f"U{length}").view(np.uint32).reshape(len(words), -1)
    return np.bitwise_or.reduce(np.uint32(1) << codes % 32, axis=1)


def _cost(spelled: str, word: str, confidences: Sequence[float]) -> float:
    total = 0.0
    for edit in Levenshtein.editops(spelled, word):
        at, to = edit.src_pos, edit.dest_pos
        if edit.tag == "replace":
            total += _ALIKE_COST if (spelled[at], word[to]) in _PAIRS else 1
        else:
            text, place = (word, to) if edit.tag == "insert" else (spelled, at)
            is_double = text[place] in text[max(0, place - 1) : place] + text[place + 1 : place + 2]
            total += _DOUBLE_COST if is_double else 1
        if edit.tag == "replace" and at < len(confidences) and confidences[at] >= _SURE:
            total += _SURE_COST
    return total
