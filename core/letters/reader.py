"""Landmarks in, letters out, as the frames arrive."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable, Sequence

import numpy as np

from glovebench.core.errors import InputError
from glovebench.core.letters.examples import LANDMARKS, STEP_S, Action
from glovebench.core.letters.movement import AHEAD, BEHIND, summarise_steps
from glovebench.core.letters.shape import visible
from glovebench.core.recognise.contract import Prediction, Word
from glovebench.core.recognise.spans import BLANK, Grammar, SpanDecoder, StepSpan

_LOST_S = 0.4  # the tracker drops a few frames; a longer gap is a hand that has left
_SHORTEST_STEPS = 3
_TRACED_STEPS = 6
_PENALTY = 4.0
_HELD_STEPS = 10
_OPENING_STEPS = 16  # I and D wait longer, as J and Z start from them
_MEMORY_STEPS = 60
_REPEAT = 1.5  # steps' worth of belief in a bounce that allows a double letter
_RELEASE = 10.0  # likewise, of belief that the hand has relaxed


class LetterReader:
    """Reads one video. `current` is the letter that the latest frame shows, if any.

    `shapes` gives the probabilities of no letter and of each label for `points[21, 3]`, and
    `actions` those of each `Action` for a window of summarised steps.
    """

    def __init__(
        self,
        labels: Sequence[str],
        shapes: Callable[[np.ndarray], np.ndarray],
        actions: Callable[[np.ndarray], np.ndarray],
    ) -> None:
        self.current: Prediction | None = None
        self._labels, self._shapes, self._actions = labels, shapes, actions
        self._steps: deque[tuple[np.ndarray, np.ndarray]] = deque(maxlen=BEHIND + 1 + AHEAD)
        self._seen: tuple[float, np.ndarray, np.ndarray] | None = None
        self._count = 0
        self._typist = _Typist(labels, 0.0)

    def feed(self, time_s: float, points: np.ndarray | None) -> list[Word]:
        """Take one frame. Time that runs backwards starts a new video."""
        if not math.isfinite(time_s):
            raise InputError(f"a frame's time must be a number of seconds, not {time_s}")
        if points is not None and np.shape(points) != (LANDMARKS, 3):
            raise InputError(f"a hand is 21 points of x, y and z, not {np.shape(points)}")
        words = []
        if self._seen and not 0 <= time_s - self._seen[0] <= _LOST_S:
            words = self.flush()
        self.current = None
        if points is None or not visible((hand := np.asarray(points, float))[None])[0]:
            return words
        row, shape = summarise_steps(hand[None])[0], self._shapes(hand)
        if (best := int(shape.argmax())) != BLANK:
            self.current = Prediction(self._labels[best - 1], float(shape[best]))
        if self._seen is None:
            self._typist, self._count = _Typist(self._labels, time_s), 1
            self._steps.extend([(row, shape)] * (BEHIND + 1))
        else:
            last_s, last_row, last_shape = self._seen
            while (due_s := self._typist.origin_s + self._count * STEP_S) <= time_s:
                share = (time_s - due_s) / (time_s - last_s)
                words += self._step(
                    row + share * (last_row - row), shape + share * (last_shape - shape)
                )
                self._count += 1
        self._seen = time_s, row, shape
        return words

    def flush(self) -> list[Word]:
        """The letters still held back when the video ends."""
        if self._seen is None:
            return []
        words = [word for _ in range(AHEAD) for word in self._step(*self._steps[-1])]
        self._steps.clear()
        self._seen = self.current = None
        return words + self._typist.flush()

    def _step(self, row: np.ndarray, shape: np.ndarray) -> list[Word]:
        self._steps.append((row, shape))
        if len(self._steps) <= BEHIND + AHEAD:
            return []
        window = np.array([row for row, _ in self._steps])
        return self._typist.feed(self._steps[BEHIND][1], self._actions(window))


class _Typist:
    """Decodes the steps of one appearance of the hand.

    The decoder gives a span only once it is over. So a letter that is held long is cut short,
    and the letter last typed counts as blank until the hand bounces or relaxes.
    """

    def __init__(self, labels: Sequence[str], origin_s: float) -> None:
        self.origin_s = origin_s
        self._labels = labels
        self._column = {label: 1 + at for at, label in enumerate(labels)}
        steps = (_TRACED_STEPS if label in ("J", "Z") else _SHORTEST_STEPS for label in labels)
        self._grammar = Grammar(1, tuple(steps), _PENALTY, 0.0, 2)
        self._decoder = SpanDecoder(self._grammar, _MEMORY_STEPS)
        self._beliefs: deque[np.ndarray] = deque(maxlen=_MEMORY_STEPS)
        self._releases: deque[float] = deque(maxlen=_MEMORY_STEPS)
        self._step = self._first = 0
        self._last, self._last_stop, self._released = BLANK, 0, 0.0

    def feed(self, shape: np.ndarray, action: np.ndarray) -> list[Word]:
        belief = shape * action[Action.HOLD]
        for traced in (Action.J, Action.Z):
            if traced.name in self._column:
                belief[self._column[traced.name]] += action[traced]
        belief[BLANK] = 0
        belief[BLANK] = max(0.0, 1 - belief.sum())
        self._beliefs.append(belief)
        self._releases.append(action[Action.REPEAT] / _REPEAT * (action[Action.REPEAT] > 0.3))
        self._step += 1
        words = self._type(self._decoder.feed(np.log(belief[None] + 1e-3)))
        if self._held():
            words += self.flush()
        return words

    def flush(self) -> list[Word]:
        words = self._type(self._decoder.flush())
        self._decoder, self._first = SpanDecoder(self._grammar, _MEMORY_STEPS), self._step
        return words

    def _held(self) -> bool:
        best = int(self._beliefs[-1].argmax())
        if best == BLANK:
            return False
        steps = _OPENING_STEPS if self._labels[best - 1] in ("I", "D") else _HELD_STEPS
        return self._step - self._first >= steps and all(
            self._beliefs[-back].argmax() == best for back in range(2, steps + 1)
        )

    def _type(self, spans: list[StepSpan]) -> list[Word]:
        words = []
        for label, start, stop in spans:
            start, stop = start + self._first, stop + self._first
            oldest = self._step - len(self._beliefs)
            between = list(self._releases)[
                max(self._last_stop - 2 - oldest, 0) : max(start + 2 - oldest, 0)
            ]
            if label + 1 != self._last or sum(between) >= 1:
                own = list(self._beliefs)[max(start - oldest, 0) : max(stop - oldest, 1)]
                confidence = float(np.mean([belief[label + 1] for belief in own]))
                start_s, end_s = (self.origin_s + step * STEP_S for step in (start, stop - 1))
                words.append(Word(self._labels[label], start_s, end_s, confidence))
            self._last, self._last_stop = label + 1, stop
        return words
