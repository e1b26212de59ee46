"""A trained model: the same face for every method."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Protocol, runtime_checkable

import numpy as np

from glovebench.core.data import Frames, Layout, listed
from glovebench.core.errors import InputError
from glovebench.core.recognise.contract import Explanation, Prediction, Recogniser, Word
from glovebench.core.recognise.corpus import Corpus
from glovebench.core.recognise.explain import Finding, explained
from glovebench.core.stream.calibration import Calibration
from glovebench.core.stream.resample import Resampler, max_hole_s, resample

Tensors = Mapping[str, np.ndarray]

_TAKES_AT_ONCE = 512


class Engine(Protocol):
    """What a method learns. It is given only complete rows, in the model's layout and rate.

    `calibrated` says that they have been moved onto the model's `reference` ranges.
    """

    def probabilities(self, takes: Sequence[np.ndarray], calibrated: bool) -> np.ndarray:
        """`[takes, labels]` for `takes[][n, channels]`."""

    def recogniser(self, labels: Sequence[str], rate_hz: float, calibrated: bool) -> Recogniser:
        """A recogniser for frames without a break, which starts afresh after each `flush`."""

    def tensors(self) -> Tensors:
        """All that the method's `restore` needs."""


@runtime_checkable
class Discerning(Protocol):
    """An engine that knows unknown signs, explains itself and adapts to a wearer."""

    @property
    def mark(self) -> str:
        """Ties an adaptation to this engine. It is empty if the engine cannot adapt."""

    def variant(
        self, adaptation: Tensors | None, guesses: bool, tell: Callable[[Finding], None] | None
    ) -> Engine: ...


@dataclass(frozen=True)
class Method:
    fit: Callable[[Corpus, np.random.Generator], Engine]
    restore: Callable[[Tensors], Engine]
    trains_in_torch: bool = False


class Listenable(Protocol):
    """A glove, as far as a model cares."""

    def listen(self, model: Model, calibration: Calibration | None, /) -> list[Word]: ...


@dataclass(frozen=True, eq=False)
class Model:
    """`reference` holds the ranges of a typical training signer."""

    layout: Layout
    rate_hz: float
    labels: tuple[str, ...]
    method: str
    reference: Calibration
    engine: Engine
    rate_is_assumed: bool = False
    learned: frozenset[str] | None = None  # marks of its training takes, if they were kept
    guesses: bool = False

    def __repr__(self) -> str:
        channels = listed(self.layout.names)
        return (
            f"<Model {self.method}: {len(self.labels)} labels, {channels} at {self.rate_hz:g} Hz>"
        )

    def classify(
        self, takes: Sequence[Frames | np.ndarray], calibration: Calibration | None = None
    ) -> list[Prediction]:
        """The label of each take: `Frames`, or `[rows, channels]` in the model's order and rate."""
        if isinstance(takes, Frames) or getattr(takes, "ndim", 0) == 2:
            raise InputError("classify takes a list: pass [take], or for a pose a row, use predict")
        gain, offset = self.scaling(calibration)
        engine, predictions = self._engine_for(calibration), []
        for first in range(0, len(takes), _TAKES_AT_ONCE):
            batch = [self.rows(t) * gain + offset for t in takes[first : first + _TAKES_AT_ONCE]]
            for row in engine.probabilities(batch, _has_ranges(calibration)):
                predictions.append(Prediction(self.labels[row.argmax()], float(row.max())))
        return predictions

    def predict(self, X: Any, calibration: Calibration | None = None) -> np.ndarray:
        """The labels alone. A table of `[takes, channels]` is one pose a row."""
        if getattr(X, "ndim", 0) == 2:
            X = list(Frames.of_array(X, self.layout, self.rate_hz).values)
        return np.array([each.label for each in self.classify(X, calibration)])

    def recogniser(
        self,
        calibration: Calibration | None = None,
        explain: Callable[[Explanation], None] | None = None,
    ) -> Recogniser:
        """For one stream, of any rate and column order. `explain` hears of every movement."""

        def tell(finding: Finding) -> None:
            assert explain
            explain(explained(finding, self.labels, self.layout.names))

        engine = self._engine_for(calibration, tell if explain else None)
        inner = engine.recogniser(self.labels, self.rate_hz, _has_ranges(calibration))
        return _RawRecogniser(self, inner, *self.scaling(calibration))

    def explain(
        self, frames: Frames | np.ndarray, calibration: Calibration | None = None
    ) -> list[Explanation]:
        """Why each movement in a stream did or did not become a word."""
        if not isinstance(frames, Frames | np.ndarray):
            raise InputError("explain takes frames, such as glove.read(), or an array of rows")
        if isinstance(frames, np.ndarray):
            frames = Frames.of_array(frames, self.layout, self.rate_hz)
        found: list[Explanation] = []
        recogniser = self.recogniser(calibration, found.append)
        recogniser.feed(frames)
        recogniser.flush()
        return found

    def guessing(self) -> Model:
        """The same model, speaking the likeliest word for an unknown sign too."""
        return replace(self, guesses=True)

    def has_learned(self, take: Frames) -> bool:
        return bool(self.learned) and take_mark(take.select(self.layout)) in (self.learned or ())

    def listen(self, glove: Listenable, calibration: Calibration | None = None) -> list[Word]:
        """Every word until the glove's frames end."""
        return glove.listen(self, calibration)

    @cached_property
    def _has_turns(self) -> bool:
        return any(channel.period for channel in self.layout.channels)

    def own_channels(self, frames: Frames) -> Frames:
        """With angles on the turn that it was trained on."""
        frames = frames.select(self.layout)
        return frames.on_own_turn() if self._has_turns else frames

    def check_fits(self, layout: Layout) -> None:
        """Refuse an input that lacks one of the model's channels, or may have them misplaced."""
        if self.layout.is_numbered and layout.is_numbered and len(layout) != len(self.layout):
            raise InputError(
                f"the model was trained on {len(self.layout)} unnamed channels and the input has"
                f" {len(layout)}: use a model made for this glove"
            )
        layout.columns(self.layout.names)

    def check_rate(self, rate_hz: float) -> None:
        """Refuse to resample to a rate that was only a guess."""
        if self.rate_is_assumed and abs(rate_hz / self.rate_hz - 1) > 0.15:
            raise InputError(
                f"the input runs at {rate_hz:.0f} Hz, but the model's takes had no times and were"
                f" taken for {self.rate_hz:g} Hz: train it again with --rate"
            )

    def rows(self, take: Frames | np.ndarray) -> np.ndarray:
        """Complete ones, in its own channels and at its own rate."""
        if not isinstance(take, Frames):
            take = Frames.of_array(take, self.layout, self.rate_hz)
        if take.layout is not self.layout:
            self.check_fits(take.layout)
        take = self.own_channels(take)
        rows = take.values
        if not _is_even(take.time_s, self.rate_hz) or not np.isfinite(rows).all():
            rows = resample(take, self.layout, self.rate_hz).values
        if not len(rows):
            raise InputError("a take has no row with a value in every channel")
        return rows

    def _engine_for(
        self, calibration: Calibration | None, tell: Callable[[Finding], None] | None = None
    ) -> Engine:
        _check_kind(calibration)
        engine, adaptation = self.engine, calibration.adaptation if calibration else None
        if not (adaptation or tell or self.guesses):
            return engine
        if adaptation and adaptation.model != getattr(engine, "mark", None):
            raise InputError("the calibration adapts another model: calibrate with this --model")
        if isinstance(engine, Discerning):
            return engine.variant(adaptation.arrays if adaptation else None, self.guesses, tell)
        if tell:
            raise InputError(f"the method {self.method} cannot explain itself: train the default")
        return engine

    def scaling(self, calibration: Calibration | None) -> tuple[np.ndarray, np.ndarray]:
        _check_kind(calibration)
        if calibration is None or calibration.adaptation:
            return self.reference.onto(self.reference, self.layout)
        if not any(name in self.layout for name in calibration.ranges):
            raise InputError(
                f"the calibration is for {listed(list(calibration.ranges))}, none of which the"
                " model uses: calibrate this glove"
            )
        return calibration.onto(self.reference, self.layout)


def _check_kind(calibration: Calibration | None) -> None:
    if not isinstance(calibration, Calibration | None):
        raise InputError("calibration must be a Calibration: see load_calibration and calibrate")


def _has_ranges(calibration: Calibration | None) -> bool:
    return calibration is not None and not calibration.adaptation


def take_mark(take: Frames) -> str:
    """Too short to tell anything of the take but that it is the same."""
    return take.content[:6].hex()


def _is_even(time_s: np.ndarray, rate_hz: float) -> bool:
    """Resampling such a take would change nothing, and costs as much as classifying it."""
    return len(time_s) < 2 or np.abs((time_s[1:] - time_s[:-1]) * rate_hz - 1).max() < 1e-6


class _RawRecogniser:
    """Resamples and calibrates for an engine's recogniser, and flushes it at each break."""

    def __init__(
        self, model: Model, inner: Recogniser, gain: np.ndarray, offset: np.ndarray
    ) -> None:
        self._model = model
        self._inner = inner
        self._gain, self._offset = gain, offset
        self._resampler = Resampler(model.layout, model.rate_hz)
        self._checked = model.layout

    @property
    def delay_s(self) -> float:
        # The resampler holds rows back while a hole may still be bridged.
        return self._inner.delay_s + max_hole_s(self._model.rate_hz)

    def feed(self, frames: Frames) -> list[Word]:
        if not len(frames):
            return []
        if frames.layout is not self._checked:
            self._model.check_fits(frames.layout)
            self._checked = frames.layout
        words = self._hear(self._resampler.feed(self._model.own_channels(frames)))
        # A channel may stay away for long, so its return is not waited for.
        return words + self._inner.flush() if self._resampler.is_broken else words

    def flush(self) -> list[Word]:
        return self._hear(self._resampler.flush()) + self._inner.flush()

    def _hear(self, frames: Frames) -> list[Word]:
        words = []
        for run in frames.runs():
            if run.breaks[0]:
                words += self._inner.flush()
            values = run.values * self._gain + self._offset
            words += self._inner.feed(Frames(run.layout, run.time_s, values, run.breaks))
        return words
