"""The queue of what the person in the glove does, asked for or improvised."""

import math
from collections import deque
from collections.abc import Sequence
from typing import Protocol

import numpy as np

from glovebench.core.data import Span
from glovebench.core.errors import InputError, unknown
from glovebench.sim.randomness import generator

MEMORY_S = 30.0
_LEAD_S = 0.5  # of rest on either side of a sentence


class Performer(Protocol):
    """Lays down movement from `start_s` and returns when it ends, with any labelled spans."""

    @property
    def words(self) -> tuple[str, ...]: ...

    def sign(
        self, words: Sequence[str], start_s: float, rng: np.random.Generator
    ) -> tuple[float, list[Span]]: ...

    def spell(
        self, text: str, letters_per_s: float, start_s: float, rng: np.random.Generator
    ) -> tuple[float, list[Span]]: ...

    def hold(self, pose: str, seconds: float, start_s: float) -> float: ...

    def rest(self, seconds: float, start_s: float) -> float: ...

    def fidget(self, seconds: float, start_s: float, rng: np.random.Generator) -> float: ...

    def keep(self, start_s: float, end_s: float) -> None:
        """Forget the movement outside these times."""


class Schedule:
    """Improvisation is planned ahead, and taken back if a request comes before it has begun.

    `revision` changes whenever the future does, so that whoever sampled ahead samples again.
    """

    def __init__(self, performer: Performer, seed: int, improvise: bool, fidgeting: float) -> None:
        self.performer = performer
        self.spans: list[Span] = []
        self.revision = 0
        self.busy_until_s = 0.0
        self._seed = seed
        self._improvise = improvise and bool(performer.words)
        self.improvised_words = performer.words
        self._fidgeting = fidgeting
        self._acts = 0
        self._end_s = 0.0
        self._improvised: deque[tuple[float, int]] = deque()  # start, and spans before it

    def sign(self, words: Sequence[str], now_s: float) -> None:
        for word in words:
            if word not in self.performer.words:
                raise self._unknown(word)
        self._interrupt(now_s)
        self._sign(words, self._rng())
        self._accept()

    def spell(self, text: str, letters_per_s: float, now_s: float) -> None:
        if not 0.1 <= letters_per_s <= 10:
            raise InputError(f"letters_per_s = {letters_per_s} is outside its range, 0.1 to 10")
        self._interrupt(now_s)
        end_s, spans = self.performer.spell(text, letters_per_s, self._end_s + _LEAD_S, self._rng())
        self.spans += spans
        self._end_s = self.performer.rest(_LEAD_S, end_s)
        self._accept()

    def hold(self, pose: str, seconds: float, now_s: float) -> None:
        self._interrupt(now_s, seconds)
        self._end_s = self.performer.hold(pose, seconds, self._end_s)
        self._accept()

    def rest(self, seconds: float, now_s: float) -> None:
        self._interrupt(now_s, seconds)
        self._end_s = self.performer.rest(seconds, self._end_s)
        self._accept()

    def improvise(self, words: Sequence[str], now_s: float) -> None:
        """From those words only, or with none no more, after the sentence under way."""
        for word in words:
            if word not in self.performer.words:
                raise self._unknown(word)
        self._interrupt(now_s)
        self.improvised_words = tuple(words)
        self._improvise = bool(words)
        self.busy_until_s = self.busy_until_s if words else self._end_s

    def start_in(self, pose: str, seconds: float) -> None:
        self._end_s = self.performer.hold(pose, seconds + _LEAD_S, -2 * _LEAD_S) + _LEAD_S
        self._accept()

    def wait(self, seconds: float, now_s: float) -> float:
        """Keep still. Returns when that begins."""
        self._interrupt(now_s, seconds)
        self._end_s += seconds
        self._accept()
        return self._end_s - seconds

    def fidget(self, seconds: float, now_s: float) -> None:
        self._interrupt(now_s, seconds)
        self._end_s = self.performer.fidget(seconds, self._end_s, self._rng())
        self._accept()

    def plan(self, now_s: float, until_s: float) -> None:
        """Fix the movement up to `until_s`, and forget the distant past."""
        self.performer.keep(now_s - MEMORY_S, math.inf)
        while self._improvised and self._improvised[0][0] < now_s - MEMORY_S:
            self._improvised.popleft()
        while self._improvise and self._end_s < until_s:
            self._improvised.append((self._end_s, len(self.spans)))
            rng, words = self._rng(), self.improvised_words
            chosen = rng.choice(len(words), 3, replace=len(words) < 3)
            self._sign([words[index] for index in chosen], rng)
            if rng.random() < self._fidgeting:
                self._end_s = self.performer.fidget(rng.uniform(1, 2.5), self._end_s, rng)
            self._end_s = self.performer.rest(rng.uniform(0, 0.8), self._end_s)
            self._acts += 1

    def _sign(self, words: Sequence[str], rng: np.random.Generator) -> None:
        end_s, spans = self.performer.sign(words, self.performer.rest(_LEAD_S, self._end_s), rng)
        self.spans += spans
        self._end_s = end_s + _LEAD_S

    def _rng(self) -> np.random.Generator:
        return generator(self._seed, "act", self._acts)

    def _interrupt(self, now_s: float, seconds: float = 0.0) -> None:
        if not 0 <= seconds < math.inf:
            raise InputError(f"seconds must be 0 or more, not {seconds}")
        self.plan(now_s, now_s)
        while self._improvised and self._improvised[-1][0] >= now_s:
            self._end_s, spans = self._improvised.pop()
            del self.spans[spans:]
            self._acts -= 1
        self._end_s = max(self._end_s, now_s)
        self.performer.keep(-math.inf, self._end_s)
        self.revision += 1

    def _accept(self) -> None:
        self._acts += 1
        self.busy_until_s = self._end_s

    def _unknown(self, word: str) -> InputError:
        if self.performer.words:
            return unknown("word", word, self.performer.words)
        return InputError(f"this glove has no take of {word!r} to play: give it a dataset")
