"""Training sentences for a recogniser that sees only the past, with what is due at each step."""

import numpy as np

from glovebench.core.recognise.corpus import Corpus
from glovebench.core.recognise.default.sentences import NO_SIGN, SentenceMaker, TrainingSentence
from glovebench.core.recognise.default.stillness import Stillness
from glovebench.core.recognise.default.training import numbered
from glovebench.core.recognise.tiny import window

UNDECIDED = -1  # a step at which either answer would do

_TOO_EARLY, _DUE = 0.45, 0.75  # of the way through a sign
_DUE_STEPS, _LATE_STEPS = 3, 6  # after its end
POSE_STEPS = 7  # for which a single row is held, to make a sign of it
_HELD, _FROZEN, _MIXED = 0.2, 0.15, 0.12  # shares of the signs


class LessonMaker(SentenceMaker):
    """Adds signs that are held for long, hands that stay where a sign ended, and unknown signs."""

    def __init__(self, corpus: Corpus, step_rows: int, rng: np.random.Generator) -> None:
        super().__init__(corpus, rng)
        self._step_rows = step_rows
        if corpus.are_poses:
            self._typical = POSE_STEPS * step_rows
        signs = [self.scaled(each.sign) for each in corpus.examples]
        cells = numbered((each.signer, each.label) for each in corpus.examples)
        self.stillness = Stillness.fit(signs, cells, corpus.rate_hz)
        self._holds = [
            [rows for at in takes[:: 1 + len(takes) // 40] if (rows := self._hold(signs[at])).size]
            for takes in self._by_label
        ]
        tried = [len(takes[:: 1 + len(takes) // 40]) for takes in self._by_label]
        self.is_held = [2 * len(own) > count for own, count in zip(self._holds, tried, strict=True)]
        self._poses = np.array([each.mean(axis=0) for each in signs[:: 1 + len(signs) // 1000]])

    def _hold(self, sign: np.ndarray) -> np.ndarray:
        held = self.stillness.held(sign)
        return sign[:0] if held is None else held

    def lesson(self) -> tuple[np.ndarray, np.ndarray]:
        """`levels[steps, channels]`, and for each step 0, its label plus 1, or `UNDECIDED`."""
        rows, label, progress = self.sentence()
        gain, offset = np.array([window.LEVELS_A_SPREAD, window.MIDDLE + 0.5], np.float32)
        levels = window.levels(rows, gain, offset, self._step_rows)
        label, progress = (
            each[self._step_rows - 1 :: self._step_rows] for each in (label, progress)
        )
        is_due, steps = (label != NO_SIGN) & (progress >= _DUE), np.arange(len(label))
        last = np.maximum.accumulate(np.where(is_due, steps, -_LATE_STEPS - 1))
        is_near = (steps - last <= _LATE_STEPS) | ((label != NO_SIGN) & (progress >= _TOO_EARLY))
        due = 1 + label[last.clip(0)]
        return levels, np.where(steps - last <= _DUE_STEPS, due, np.where(is_near, UNDECIDED, 0))

    def sign(self) -> TrainingSentence:
        rng, piece = self._rng, super().sign()
        label = int(piece.label.max())
        if self._corpus.are_poses:
            piece = self._held(piece.rows, label, rng.integers(POSE_STEPS, 3 * POSE_STEPS))
        elif self.is_held[label] and rng.random() < _HELD:
            rows = self._holds[label][rng.integers(len(self._holds[label]))]
            piece = self._held(rows, label, rng.integers(window.STEPS, 2 * window.STEPS))
        elif not self.is_held[label] and rng.random() < _FROZEN:
            still = (0, self._step_rows * int(rng.integers(1, window.STEPS)))
            piece = TrainingSentence(
                np.pad(piece.rows, (still, (0, 0)), "edge"),
                np.pad(piece.label, still, constant_values=NO_SIGN),
                np.pad(piece.progress, still),
            )
        return self._mixed(piece) if rng.random() < _MIXED else piece

    def _held(self, rows: np.ndarray, label: int, steps: np.integer) -> TrainingSentence:
        count = int(steps) * self._step_rows
        rows = np.pad(rows, ((0, count), (0, 0)), "symmetric")[:count]
        if self._corpus.are_poses:  # single rows do not show how a held hand wanders
            size = self.stillness.tolerance * self._rng.uniform(-0.2, 0.3)
            rows = rows + self._wander(count, self._rng.integers(1, 6)) * size.clip(0)
        progress = np.minimum(1, np.arange(count) / self._typical)
        return TrainingSentence(rows, np.full(count, label), progress)

    def _mixed(self, piece: TrainingSentence) -> TrainingSentence:
        """A sign that was never taught, as some of its channels come from another."""
        rng, other = self._rng, super().sign().rows
        other = other[np.linspace(0, len(other) - 1, len(piece.rows)).astype(int)]
        rows = np.where(rng.random(piece.rows.shape[1]) < 0.4, other, piece.rows)
        pose = rows.mean(axis=0)
        gaps = np.abs(self._poses - pose) / (self._offset_spread + 0.1)
        if gaps.max(axis=1).min() < 3:
            return piece
        return TrainingSentence(rows, np.full(len(rows), NO_SIGN), piece.progress)
