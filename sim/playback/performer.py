"""Plays recorded takes in place of synthetic motion."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from glovebench.core.data import Frames, Span
from glovebench.core.errors import InputError
from glovebench.sim.body.motion import minimum_jerk
from glovebench.sim.playback.stranger import Stranger
from glovebench.sim.playback.takes import Repertoire
from glovebench.sim.playback.units import units_of
from glovebench.sim.randomness import generator
from glovebench.sim.scenario import Scenario

_JOIN_S = 0.3  # about what a hand needs to get from one sign to the next
_JOIN_PHASES = np.linspace(0, 1, 13)
_FIDGET_SHARE = 0.1  # of the way from rest to some moment of some take


class Playback:
    """A `Performer` whose movement is rows of values, joined by straight lines.

    `played` names each take that has been signed, by its word and its number.
    """

    def __init__(self, repertoire: Repertoire, scenario: Scenario, identity: int) -> None:
        self._repertoire, self._settings = repertoire, scenario.signer
        units, usual = units_of(repertoire), np.percentile(repertoire.sample, [2, 98], axis=0)
        self._stranger = Stranger(units, usual, scenario.signer, identity)
        self._rest = self._stranger.at_rest(repertoire.rest)
        self._backlash = np.zeros(len(self._rest))
        if "hysteresis" in scenario.flex.model_fields_set:
            flex = units.layout.of_kind("flex")
            self._backlash[flex] = scenario.flex.hysteresis * (usual[1] - usual[0])[flex]
        self.played: set[tuple[str, int]] = set()
        self.words = tuple(repertoire.takes)
        self._time_s = np.array([-1.0])
        self._values = self._rest[None]

    def values(self, time_s: np.ndarray) -> np.ndarray:
        """`values[n, channels]`."""
        later = np.searchsorted(self._time_s, time_s, "right")
        before, after = np.maximum(later - 1, 0), np.minimum(later, len(self._time_s) - 1)
        span_s = np.where(before == after, np.inf, self._time_s[after] - self._time_s[before])
        share = ((time_s - self._time_s[before]) / span_s)[:, None]
        return self._values[before] + share * (self._values[after] - self._values[before])

    def keep(self, start_s: float, end_s: float) -> None:
        first, stop = np.searchsorted(self._time_s, [start_s, end_s], "right")
        rows = slice(max(first - 1, 0), stop)
        self._time_s, self._values = self._time_s[rows], self._values[rows]

    def sign(
        self, words: Sequence[str], start_s: float, rng: np.random.Generator
    ) -> tuple[float, list[Span]]:
        spans, now_s, tempo = [], start_s, self._settings.tempo
        for word in words:
            number = int(rng.integers(len(takes := self._repertoire.takes[word])))
            self.played.add((word, number))
            take = self._stranger.take(word, takes[number], rng)
            began_s = self._blend(take.values[0], now_s, _JOIN_S / tempo)
            now_s = self._append(began_s + (take.time_s - take.time_s[0]) / tempo, take.values)
            spans.append(Span(word, began_s, now_s))
            now_s += self._settings.pause_s * rng.uniform(0.5, 1.5)
        return self._blend(self._rest, now_s, _JOIN_S / tempo), spans

    def spell(
        self, text: str, letters_per_s: float, start_s: float, rng: np.random.Generator
    ) -> tuple[float, list[Span]]:
        raise InputError("recorded takes cannot be fingerspelt: pass the letters' labels to sign()")

    def hold(self, pose: str, seconds: float, start_s: float) -> float:
        """A label's pose is the median of its first take."""
        if pose == "rest":
            values = self._rest
        elif pose in self.words:
            take = self._stranger.take(pose, self._repertoire.takes[pose][0], generator(0, pose))
            values = np.median(take.values, axis=0)
        else:
            raise InputError(f"recorded takes have no pose {pose!r}: hold 'rest' or a label")
        return self._blend(values, start_s, _JOIN_S) + seconds

    def rest(self, seconds: float, start_s: float) -> float:
        if np.allclose(self._values[-1], self._rest):
            return start_s + seconds
        return max(self._blend(self._rest, start_s, _JOIN_S), start_s + seconds)

    def fidget(self, seconds: float, start_s: float, rng: np.random.Generator) -> float:
        rest, moves = self._rest, max(2, round(seconds / 0.5))
        for _ in range(moves - 1):
            goal = rest
            if self.words:
                take = self._any_take(self.words[rng.integers(len(self.words))], rng)
                goal = rest + _FIDGET_SHARE * (rng.choice(take.values) - rest)
            start_s = self._blend(goal, start_s, seconds / moves)
        return self._blend(rest, start_s, seconds / moves)

    def _any_take(self, word: str, rng: np.random.Generator) -> Frames:
        takes = self._repertoire.takes[word]
        return takes[rng.integers(len(takes))]

    def _blend(self, goal: np.ndarray, start_s: float, seconds: float) -> float:
        phases, start = _JOIN_PHASES, self._values[-1]
        return self._append(
            start_s + seconds * phases, start + np.outer(minimum_jerk(phases), goal - start)
        )

    def _append(self, time_s: np.ndarray, values: np.ndarray) -> float:
        if self._backlash.any():
            lagging = [self._values[-1]]
            for row in values:
                lagging.append(np.clip(lagging[-1], row - self._backlash, row + self._backlash))
            values = np.array(lagging[1:])
        self._time_s = np.concatenate([self._time_s, time_s])
        self._values = np.concatenate([self._values, values])
        return float(time_s[-1])
