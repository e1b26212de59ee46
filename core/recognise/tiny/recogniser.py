"""The tiny method on a stream. It decides at each step, as the exported runtime does."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from glovebench.core.data import Frames
from glovebench.core.nets.network import log_softmax
from glovebench.core.recognise.contract import Word
from glovebench.core.recognise.explain import UNFAMILIAR, Finding
from glovebench.core.recognise.tiny import window
from glovebench.core.recognise.tiny.tables import Tables

GAP_STEPS = 3  # for which a spoken word must have lost the lead, before it is spoken again
_MOVED_STEPS = 2  # for a held sign, only those count in which the hand has moved since so long ago
_ROWS_AT_ONCE = 1 << 14


class TinyRecogniser:
    """A word is spoken once it has led long and clearly enough, if the hand has moved since the
    last one."""

    def __init__(
        self,
        tables: Tables,
        labels: Sequence[str],
        rate_hz: float,
        guesses: bool,
        tell: Callable[[Finding], None] | None,
    ) -> None:
        self._tables, self._labels, self._rate_hz = tables, labels, rate_hz
        self._guesses, self._tell = guesses, tell
        self._restart()

    def _restart(self) -> None:
        self._rows = np.empty((0, len(self._tables.gain)), np.float32)  # short of a step
        self._past: np.ndarray | None = None
        self._origin_s: float | None = None
        self._steps = self._settled_steps = 0
        self._leader = self._evidence = 0
        self._spoken = self._gap = self._doubted = 0
        self._pose: np.ndarray | None = None  # of the last word, until the hand leaves it

    @property
    def delay_s(self) -> float:
        return 0.0

    def feed(self, frames: Frames) -> list[Word]:
        if len(frames) and self._origin_s is None:
            self._origin_s = float(frames.time_s[0])
        firsts = range(0, len(frames), _ROWS_AT_ONCE)
        return [w for at in firsts for w in self._add(frames.values[at : at + _ROWS_AT_ONCE])]

    def flush(self) -> list[Word]:
        self._restart()
        return []

    def _add(self, rows: np.ndarray) -> list[Word]:
        tables, rows = self._tables, np.concatenate([self._rows, rows])
        levels = tables.levels(rows)
        self._rows = rows[len(levels) * tables.step_rows :]
        if not len(levels):
            return []
        steps = window.padded(levels) if self._past is None else np.r_[self._past, levels]
        self._past = steps[len(levels) :]
        features = window.features(window.windows(steps), tables.pairs)
        scores = tables.network.scores(features)
        second, best = np.partition(scores, -2, axis=1)[:, -2:].T
        leaders, leads = scores.argmax(axis=1), np.minimum(best - second, tables.most_lead)
        is_familiar = self._guesses | tables.is_familiar(features, leaders - 1)
        before = steps[window.STEPS - 1 - _MOVED_STEPS : -_MOVED_STEPS]
        has_moved = (np.abs(levels - before) > tables.tolerance).any(axis=1).tolist()
        words = []
        for at, (leader, lead) in enumerate(zip(leaders.tolist(), leads.tolist(), strict=True)):
            self._steps += 1
            if self._is_due(leader, lead, levels[at], has_moved[at]):
                if is_familiar[at]:
                    self._spoken, self._gap, self._pose = leader, 0, levels[at]
                    words += self._settle(scores[at], features[at], "")
                elif self._doubted != leader:
                    self._doubted = leader
                    self._settle(scores[at], features[at], UNFAMILIAR)
        return words

    def _is_due(self, leader: int, lead: int, pose: np.ndarray, has_moved: bool) -> bool:
        tables = self._tables
        if self._pose is not None and (np.abs(pose - self._pose) > tables.tolerance).any():
            self._pose = None
        counts = has_moved or not (self._spoken and tables.is_held[self._spoken - 1])
        self._gap = 0 if leader == self._spoken else min(self._gap + counts, GAP_STEPS)
        if self._gap == GAP_STEPS:
            self._spoken = 0
        if leader != self._leader:
            self._leader, self._evidence, self._doubted = leader, 0, 0
        self._evidence = min(self._evidence + lead, tables.evidence)
        return (
            self._evidence == tables.evidence
            and leader not in (0, self._spoken)
            and self._pose is None
            and self._steps >= tables.first_step
        )

    def _settle(self, scores: np.ndarray, features: np.ndarray, reason: str) -> list[Word]:
        """The leading word, unless there is a `reason` against it."""
        tables, label = self._tables, self._leader - 1
        first = max(self._settled_steps, self._steps - int(tables.lengths[label]))
        assert self._origin_s is not None
        start_s = self._origin_s + first * tables.step_rows / self._rate_hz
        end_s = self._origin_s + (self._steps * tables.step_rows - 1) / self._rate_hz
        odds, word = log_softmax(scores * tables.network.nats)[1:], None
        if not reason:
            word = Word(self._labels[label], start_s, end_s, float(np.exp(odds[label])))
            self._settled_steps = self._steps
        if self._tell:
            self._tell(Finding(start_s, end_s, word, reason, odds, None))
        return [word] if word else []
