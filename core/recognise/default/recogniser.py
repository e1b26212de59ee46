"""The default method on a stream: speaks decoded spans when they end, and poses while they last."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from glovebench.core.data import Frames
from glovebench.core.recognise.contract import Word
from glovebench.core.recognise.default.familiarity import is_familiar
from glovebench.core.recognise.default.kept_pose import KeptPose
from glovebench.core.recognise.default.namer import Namer, Verdict
from glovebench.core.recognise.default.parts import Parts, votes
from glovebench.core.recognise.default.scorer import ScoreStream
from glovebench.core.recognise.explain import NO_COURSE, UNFAMILIAR, Finding
from glovebench.core.recognise.spans import SpanDecoder, StepSpan

_ROWS_AT_ONCE = 1024
_TRIES = 0, 1, 2, 4, 7  # blocks into a hold at which it is named, as the hand may still be settling
_SETTLED, _SURE = 2, 0.95  # before that block, a word needs this confidence
# The least of the scorer's vote that a pose needs. It knows an adapted wearer less well.
_LEAST_VOTE, _LEAST_ADAPTED_VOTE = 0.6, 0.3
_POSE_ADVICE = 0.7  # the weight of that
_LEAST_POSE_SUPPORT = 0.15
_MOVEMENT_BLOCKS = 3


class DefaultRecogniser:
    """Spans and holds are dealt with in the order of their rows, however those were fed."""

    def __init__(
        self,
        parts: Parts,
        labels: Sequence[str],
        rate_hz: float,
        calibrated: bool,
        guesses: bool,
        tell: Callable[[Finding], None] | None,
    ) -> None:
        self._parts, self._labels, self._rate_hz = parts, labels, rate_hz
        self._calibrated, self._guesses, self._tell = calibrated, guesses, tell
        self._least_vote = _LEAST_ADAPTED_VOTE if parts.namer.wearer else _LEAST_VOTE
        moves, stillness = parts.moves, parts.stillness
        self._stride = moves.scorer.windows.stride if moves else 1
        self._ahead = int(moves.scorer.windows.edges[-1]) if moves else 0
        self._late_steps = 8 + moves.longest_steps // 8 if moves else 0
        self._window = stillness.rows * stillness.blocks if stillness else 0
        longest = moves.longest_steps + self._late_steps if moves else 0
        self._kept_steps = longest + (4 * self._window + self._ahead) // self._stride + 2
        self._restart()

    def _restart(self) -> None:
        channels, moves = len(self._parts.gain), self._parts.moves
        if moves:
            self._stream = ScoreStream(moves.scorer, channels)
            self._decoder = SpanDecoder(moves.grammar, self._late_steps)
            self._scores = np.empty((0, moves.grammar.states), np.float32)
        self._rows = np.empty((0, channels), np.float32)
        self._dropped = 0  # rows before `_rows[0]`, in whole steps
        self._origin_s = 0.0
        self._steps = 0  # that the decoder has had
        self._watched = 0  # the end of the last block that was looked at
        self._still_blocks = 0
        self._kept: KeptPose | None = None
        self._moving_from: int | None = None
        self._told_until = 0

    @property
    def delay_s(self) -> float:
        return (self._late_steps * self._stride + self._ahead + self._window) / self._rate_hz

    def feed(self, frames: Frames) -> list[Word]:
        if len(frames) and not len(self._rows):
            self._origin_s = float(frames.time_s[0])
        words = []
        for first in range(0, len(frames), _ROWS_AT_ONCE):
            words += self._add(self._parts.scaled(frames.values[first : first + _ROWS_AT_ONCE]))
        return words

    def flush(self) -> list[Word]:
        words = self._add(self._rows[:0], final=True)
        if self._parts.moves:
            words += self._name_spans(self._decoder.flush())
        self._tell_movement(self._dropped + len(self._rows))
        self._restart()
        return words

    def _add(self, rows: np.ndarray, final: bool = False) -> list[Word]:
        spent = len(self._rows) // self._stride - self._kept_steps
        if spent > self._kept_steps:
            self._rows, self._dropped = (
                self._rows[spent * self._stride :],
                self._dropped + spent * self._stride,
            )
            self._scores = self._scores[spent:] if self._parts.moves else self._rows[:0]
        self._rows = np.concatenate([self._rows, rows])
        known = self._dropped + len(self._rows)
        if self._parts.moves:
            if not len(scores := self._stream.feed(self._parts.fitted(rows), final)):
                return []
            self._scores = np.concatenate([self._scores, scores])
            known = min(known, self._dropped + len(self._scores) * self._stride)
        return self._watch(known) + self._decode(known + self._stride - 1)

    def _decode(self, row: int) -> list[Word]:
        """The spans that the steps before that row complete."""
        if not self._parts.moves:
            return []
        first = self._dropped // self._stride
        scores = self._scores[self._steps - first : row // self._stride - first]
        self._steps += len(scores)
        return self._name_spans(self._decoder.feed(scores)) if len(scores) else []

    def _watch(self, known: int) -> list[Word]:
        """Go through the whole blocks up to that row."""
        stillness = self._parts.stillness
        if not stillness or not (self._parts.holds or self._tell):
            return []
        first = max(0, self._watched + stillness.rows - self._window)
        if known < max(self._watched + stillness.rows, self._window):
            return []
        means = stillness.means(self._parts.fitted(self._between(first, known)))
        words = []
        for at, is_still in enumerate(stillness.are_still(means).tolist()):
            self._watched = stop = first + self._window + at * stillness.rows
            words += self._decode(stop)
            if self._kept:
                self._kept.follow(means[at + stillness.blocks - 1], stop)
            if not is_still:
                self._still_blocks = 0
                self._moving_from = (
                    stop - stillness.rows if self._moving_from is None else self._moving_from
                )
                continue
            if self._still_blocks in _TRIES or self._still_blocks % 8 == 7:
                words += self._name_hold(stop)
            self._still_blocks += 1
            if self._still_blocks == _MOVEMENT_BLOCKS:
                self._tell_movement(stop - self._window - (_MOVEMENT_BLOCKS - 1) * stillness.rows)
                self._moving_from = None
        return words

    def _between(self, first: int, stop: int) -> np.ndarray:
        return self._rows[max(0, first - self._dropped) : stop - self._dropped]

    def _votes(self, first: int, stop: int) -> np.ndarray:
        first, stop = ((row - self._dropped) // self._stride for row in (first, stop))
        return votes(self._scores[max(0, min(first, stop - 1)) : max(1, stop)], len(self._labels))

    def _name_hold(self, stop: int) -> list[Word]:
        holds, first = self._parts.holds, stop - self._window
        kept = self._kept
        if not holds or (kept and (kept.is_near or kept.stop > first)):
            return []
        pose, reason = self._between(first, stop).mean(axis=0, keepdims=True), ""
        own = self._votes(first, stop).mean(axis=0) if self._parts.moves else None
        advice = 0.0 if own is None else _POSE_ADVICE * np.log(own[holds.labels] + 1e-3)
        (verdict,) = holds.namer.verdicts(pose, self._calibrated, advice)
        label = int(holds.labels[verdict.label])
        if kept and kept.is_about and kept.label == label:
            return []
        is_weak = verdict.support < _LEAST_POSE_SUPPORT
        is_blank = own is not None and own.sum() < self._least_vote
        if is_weak and not holds.knows_rest:
            reason = "" if self._guesses else UNFAMILIAR
        elif is_weak or is_blank:
            reason = "it is more like rest, or like nothing that was trained"
        elif own is not None and own.max() > own[holds.labels].max():
            reason = "it looks like part of a moving sign"
        reason = reason or self._doubt(verdict, None)
        if (
            reason == UNFAMILIAR
            and own is not None
            and self._is_known_take(stop, label, own[label])
        ):
            reason = ""
        wait = max(holds.waits[verdict.label], _SETTLED * (verdict.confidence < _SURE))
        if self._still_blocks < wait or (reason and self._still_blocks != _SETTLED):
            return []  # one try tells why
        return self._settle(first, stop, holds.namer, pose[0], verdict, holds.labels, reason)

    def _is_known_take(self, stop: int, label: int, vote: float) -> bool:
        """A hold that would be spoken as a take at its release need not wait for that."""
        if self._still_blocks < _SETTLED or not self._parts.stillness:
            return False
        first = (
            stop - self._window - min(self._still_blocks, _TRIES[-1]) * self._parts.stillness.rows
        )
        (verdict,) = self._parts.namer.verdicts(
            self._parts.features([self._between(first, stop)]), self._calibrated
        )
        return verdict.label == label and not self._doubt(verdict, vote)

    def _name_spans(self, spans: list[StepSpan]) -> list[Word]:
        moves, words = self._parts.moves, []
        assert moves
        for span in spans:
            start = span.start * self._stride
            stop = min(span.stop * self._stride, self._dropped + len(self._rows))
            first = max(start, stop - moves.longest_steps * self._stride)
            # One span at a time, because rounding in a batch would depend on the piece size.
            features = self._parts.features([self._between(first, stop)])
            own = self._votes(first, stop + self._stride - 1)
            (verdict,) = moves.namer.verdicts(
                features, self._calibrated, np.log(own + 1e-4).mean(axis=0)
            )
            if self._kept and self._kept.covers(first, stop, verdict.label, self._window):
                continue
            vote = own[:, verdict.label].mean()
            belief = own.sum(axis=1).mean() if moves.namer.wearer else verdict.support * vote
            is_weak = belief < moves.min_support
            reason = "it is too little like any sign" if is_weak else self._doubt(verdict, vote)
            start = max(start, self._kept.stop if self._kept else 0)
            self._tell_movement(start)
            labels = np.arange(len(self._labels))
            words += self._settle(start, stop, moves.namer, features[0], verdict, labels, reason)
        return words

    def _doubt(self, verdict: Verdict, vote: float | None) -> str:
        is_known = self._guesses or is_familiar(
            verdict.evidence, vote, len(self._labels), not self._parts.moves
        )
        return "" if is_known else UNFAMILIAR

    def _settle(
        self,
        first: int,
        stop: int,
        namer: Namer,
        features: np.ndarray,
        verdict: Verdict,
        labels: np.ndarray,
        reason: str,
    ) -> list[Word]:
        """The word, unless there is a `reason` against it. `labels` are the namer's."""
        label, word = int(labels[verdict.label]), None
        start_s, end_s = (self._origin_s + row / self._rate_hz for row in (first, stop - 1))
        if not reason:
            word = Word(self._labels[label], start_s, end_s, verdict.confidence)
            self._remember(label, stop, namer is not self._parts.namer or not self._parts.moves)
        if self._tell:
            odds = np.full(len(self._labels), -np.inf)
            odds[labels] = verdict.odds
            departures = namer.departures(features, verdict.label)
            self._tell(Finding(start_s, end_s, word, reason, odds, departures))
            self._told_until = max(self._told_until, stop)
        return [word] if word else []

    def _remember(self, label: int, stop: int, is_hold: bool) -> None:
        stillness, holds = self._parts.stillness, self._parts.holds
        if not (stillness and holds):
            return
        first = stop - (self._window if is_hold else stillness.rows)
        pose = self._parts.fitted(self._between(first, stop)).mean(axis=0)
        self._kept = KeptPose(label, label in holds.labels, stop, pose, stillness.tolerance)
        since = stillness.means(self._parts.fitted(self._between(stop, max(stop, self._watched))))
        for number, later in enumerate(since, 1):
            self._kept.follow(later, stop + number * stillness.rows)

    def _tell_movement(self, stop: int) -> None:
        """Of one up to that row in which nothing was found. Beside a sign, a short one is a
        join."""
        if not (self._tell and self._parts.moves) or self._moving_from is None:
            return
        first, least = max(self._moving_from, self._told_until), self._window
        least *= 2 if self._told_until > self._moving_from or not self._still_blocks else 1
        if stop - first > least and len(rows := self._between(first, stop)):
            namer, features = self._parts.namer, self._parts.features([rows])
            (verdict,) = namer.verdicts(features, self._calibrated)
            labels = np.arange(len(self._labels))
            self._settle(first, stop, namer, features[0], verdict, labels, NO_COURSE)
