"""Endless training sentences made from single signs: varied, joined and mixed with no-sign.

Real transitions will not look like any one of these, so every shape and length is drawn afresh.
"""

from typing import NamedTuple

import numpy as np

from glovebench.core.data.layout import Kind
from glovebench.core.recognise.corpus import Corpus, Example, channel_scaling, label_means

NO_SIGN = -1

_LIMIT = 6.0  # spreads from the centre; beyond it lie only spikes
_GAIN_SPREAD = 0.12  # stands in for other hands and other sensors
_TEMPO_SPREAD = 0.17  # of the logarithm: most takes change by under a third
_NOISE_ROWS = 4096
_SWING = 2.0  # how much further a rate sensor strays in a transition
_OFFSET = 0.45  # of the scatter between takes of one label
_POSTURE = 2.7  # times that, for these kinds
_POSTURE_KINDS: tuple[Kind, ...] = ("accel", "gyro", "magnet", "quaternion", "angle", "position")


class TrainingSentence(NamedTuple):
    """`rows[n, channels]`, with each row's `label[n]` and its `progress[n]` through the sign."""

    rows: np.ndarray
    label: np.ndarray
    progress: np.ndarray


def standardise(rows: np.ndarray, centre: np.ndarray, gain: np.ndarray) -> np.ndarray:
    with np.errstate(over="ignore"):
        return np.minimum(np.maximum((rows - centre) * gain, -_LIMIT), _LIMIT)


def rows_at(rows: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """`rows[n, channels]` interpolated at `positions` from 0 to n - 1."""
    before = positions.astype(int)
    low = rows[before]
    share = (positions - before).astype(np.float32)[:, None]
    return low + share * (rows.take(before + 1, axis=0, mode="clip") - low)


class SentenceMaker:
    """Draws from a corpus. All rows come out standardised by `centre` and `gain`."""

    def __init__(self, corpus: Corpus, rng: np.random.Generator) -> None:
        self._corpus = corpus
        self._rng = rng
        self.centre, self.gain = channel_scaling([each.take for each in corpus.examples])
        self._channels = len(self.gain)
        self._typical = corpus.sign_rows(50)
        self._idle_ends = np.cumsum([len(rows) for rows in corpus.idle])
        labels = np.array([each.label for each in corpus.examples])
        self._by_label = [np.flatnonzero(labels == label) for label in range(len(corpus.labels))]
        poses = np.array([self.scaled(each.sign).mean(axis=0) for each in corpus.examples])
        scatter = (poses - label_means(poses, labels)).std(axis=0)
        # A new wearer stands, faces and straps the glove on in ways that few training signers
        # cover, whereas finger readings must stay close for similar handshapes to be told apart.
        scatter[corpus.layout.of_kind(*_POSTURE_KINDS)] *= _POSTURE
        self._offset_spread = 0.05 + _OFFSET * scatter
        # Channels that vary within signs more than between them are taken for rate sensors.
        self._swing = (1 + _SWING * (1 - poses.var(axis=0)).clip(0, 1) ** 2).astype(np.float32)
        some = [self.scaled(self._example().rows) for _ in range(200)]
        bends = [np.abs(np.diff(rows, 2, axis=0)).mean(axis=0) for rows in some if len(rows) > 2]
        # The second difference of white noise averages twice its deviation.
        noise = np.percentile(bends, 25, axis=0) / 2 if bends else 0.0
        self._live = self.gain > 0
        white = rng.standard_normal((_NOISE_ROWS, self._channels))
        self._noise = (white * (noise + 0.005)).astype(np.float32)

    def scaled(self, rows: np.ndarray) -> np.ndarray:
        return standardise(rows, self.centre, self.gain)

    def as_another_wearer(self, rows: np.ndarray, draws: tuple[int, ...] = ()) -> np.ndarray:
        """The rows as another hand, or the same on another day, might have produced them."""
        gain, offset = self._rng.standard_normal((2, *(draws or [self._channels])), np.float32)
        return (rows * (1 + _GAIN_SPREAD * gain) + offset * self._offset_spread) * self._live

    def as_other_wearers(self, rows: np.ndarray) -> np.ndarray:
        """Each row as by a hand of its own."""
        return self.as_another_wearer(rows, rows.shape)

    def sentence(self) -> TrainingSentence:
        rng = self._rng
        pieces: list[TrainingSentence] = []
        for _ in range(rng.integers(2, 7)):
            piece = (
                self.sign()
                if rng.random() < (0.8 if self._corpus.idle else 0.65)
                else _blank(self.no_sign())
            )
            if pieces:
                pieces += self._join(pieces[-1].rows[-1], piece.rows)
            pieces.append(piece)
        rows, label, progress = (np.concatenate(part) for part in zip(*pieces, strict=True))
        noise = self._noise[rng.integers(_NOISE_ROWS, size=len(rows))]
        return TrainingSentence(
            self.as_another_wearer(rows + rng.uniform(0, 1.3) * noise), label, progress
        )

    def no_sign(self) -> np.ndarray:
        """Rest, fidgeting, or whatever the recordings hold between their signs."""
        rng, idle = self._rng, self._corpus.idle
        count = 2 + int(self._typical * rng.uniform(0.4, 2))
        kind = rng.random()
        if not idle:
            # No rest was recorded: stand in a pose whose channels come from unrelated signs.
            poses = np.array([self._example().sign[0] for _ in range(4)])
            pose = self.scaled(poses[rng.integers(4, size=self._channels), range(self._channels)])
            strange = self._wander(1, 1)[0] * rng.uniform(0, 2)
            rows = np.tile(pose * rng.uniform(0, 1.2) + strange, (count, 1))
        else:
            rows = idle[self._idle_ends.searchsorted(rng.integers(self._idle_ends[-1]), "right")]
            first = rng.integers(max(1, len(rows) - count))
            rows = self.scaled(rows[first : first + count])
            if kind < 0.2:
                return rows
            rows = np.tile(rows[np.abs(np.diff(rows, axis=0)).sum(axis=1).argmin()], (count, 1))
        if kind < 0.4:
            return rows
        return rows + self._wander(count, rng.integers(1, 9)) * rng.uniform(0.1, 1.3)

    def transition(self) -> np.ndarray:
        """A movement from the end of one sign to the start of another, or to no sign."""
        pose, goal = self.scaled(self._example().sign[-1]), self.scaled(self._example().sign[0])
        if self._rng.random() < 0.5:
            pose, goal = self._rng.permutation([self.no_sign()[0], goal])
        return self._bridge(pose, goal, self._rng.uniform(0.3, 1))

    def _example(self) -> Example:
        """Labels are drawn evenly, however many takes each has."""
        takes = self._by_label[self._rng.integers(len(self._by_label))]
        return self._corpus.examples[takes[self._rng.integers(len(takes))]]

    def sign(self) -> TrainingSentence:
        """A sign at a new, uneven tempo, with some, all or none of what was recorded around it."""
        rng, example = self._rng, self._example()
        if rng.random() < 0.3:
            example = self._corpus.calibrated(example)
        length = example.stop - example.start

        def margin(available: int) -> int:
            if rng.random() < 0.5:
                return min(available, int(rng.uniform(0, 2) * self._typical))
            return min(available, int(rng.uniform(-0.15, 0.15) * length))

        first = example.start - margin(example.start)
        stop = example.stop + margin(len(example.rows) - example.stop)
        count = max(1, round((stop - first) * np.exp(rng.normal(0, _TEMPO_SPREAD))))
        even = np.arange(count) / max(1, count - 1)
        positions = (even + rng.uniform(-0.25, 0.25) * even * (1 - even)) * (stop - first - 1)
        start = max(first, example.start)
        progress = (positions + first - start + 0.5) / (min(stop, example.stop) - start)
        label = np.where((progress >= 0) & (progress <= 1), example.label, NO_SIGN)
        return TrainingSentence(
            rows_at(self.scaled(example.rows[first:stop]), positions), label, progress
        )

    def _join(self, pose: np.ndarray, following: np.ndarray) -> list[TrainingSentence]:
        """Lead from `pose` into `following`: by a cut, by easing it in place, or by a bridge."""
        rng = self._rng
        kind = rng.random()
        if kind < 0.25:
            return []
        if kind < 0.45:
            count = int(len(following) * rng.uniform(0, 0.25))
            share = 1 - np.arange(1, count + 1)[:, None] / (count + 1)
            following[:count] += share * (pose - following[:count])
            return []
        return [_blank(self._bridge(pose, following[0], 1.2 * rng.random() ** 2))]

    def _bridge(self, pose: np.ndarray, goal: np.ndarray, typical_signs: float) -> np.ndarray:
        rng = self._rng
        count = 1 + int(self._typical * typical_signs)
        share = np.arange(1, count + 1, dtype=np.float32)[:, None] / (count + 1)
        eased = share + rng.random() * (share * share * (3 - 2 * share) - share)
        # Rate sensors swing during a transition, rather than pass from one value to the next.
        swing = self._wander(count, rng.integers(1, 3)) * self._swing * rng.uniform(0, 1.2)
        return pose + eased * (goal - pose) + swing

    def _wander(self, count: int, turns: int | np.integer) -> np.ndarray:
        """`[count, channels]` of smooth random motion on some channels, from 0 back to 0."""
        rng = self._rng
        moving = rng.random(self._channels) < rng.uniform(0.1, 1)
        sizes = rng.standard_normal((turns, self._channels)) * moving / turns**0.5
        angles = np.outer(np.arange(1, count + 1) * np.pi / (count + 1), np.arange(1, turns + 1))
        return (np.sin(angles) @ sizes).astype(np.float32)


def _blank(rows: np.ndarray) -> TrainingSentence:
    return TrainingSentence(rows, np.full(len(rows), NO_SIGN), np.zeros(len(rows)))
