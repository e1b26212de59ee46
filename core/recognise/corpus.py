"""A dataset made ready for training: even rows, no holes, and the sign found within each take."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from glovebench.core.data import Dataset, Layout, Recording
from glovebench.core.errors import InputError
from glovebench.core.stream.calibration import Calibration, measure_ranges
from glovebench.core.stream.resample import resample

_AT_REST = 0.25  # of a take's farthest distance from its resting pose
_POSES_A_LABEL = 500  # bounds the time that a file of many thousand rows takes
_SHARED_POSE = 0.2  # of the difference between labels in the middle of their takes


@dataclass(frozen=True, eq=False)
class Example:
    """`rows[n, channels]` with a sign in `rows[start:stop]`, and no other sign around it.

    `whole` marks a recording that was labelled from end to end, whatever rest it holds.
    """

    rows: np.ndarray
    start: int
    stop: int
    label: int
    signer: str
    whole: bool
    session: str = ""

    @property
    def sign(self) -> np.ndarray:
        return self.rows[self.start : self.stop]

    @property
    def take(self) -> np.ndarray:
        """The rows as they were labelled."""
        return self.rows if self.whole else self.sign


@dataclass(frozen=True, eq=False)
class Corpus:
    """`idle[][n, channels]` holds no sign. `scalings` move each signer onto `reference`."""

    layout: Layout
    rate_hz: float
    labels: tuple[str, ...]
    examples: tuple[Example, ...]
    idle: tuple[np.ndarray, ...]
    reference: Calibration
    scalings: dict[str, tuple[np.ndarray, np.ndarray]]

    @classmethod
    def of(cls, dataset: Dataset, rate_hz: float) -> Corpus:
        if not dataset.labels:
            raise InputError("the dataset has no labelled signs to train on")
        numbers = {label: number for number, label in enumerate(dataset.labels)}
        examples: list[Example] = []
        idle: list[np.ndarray] = []
        examples += _poses(dataset, numbers)
        for recording in (each for each in dataset.recordings if not each.poses):
            frames = resample(recording.frames, dataset.layout, rate_hz)
            examples += _examples(recording, frames.time_s, frames.values, numbers, rate_hz)
            if not recording.spans and len(frames):
                idle.append(frames.values)
        if lost := set(numbers.values()) - {each.label for each in examples}:
            raise InputError(
                f"no take of {dataset.labels[min(lost)]!r} has a row with a value in every channel"
            )
        examples = _without_rest(examples)
        idle += [rows for e in examples for rows in (e.rows[: e.start], e.rows[e.stop :])]
        return cls(
            dataset.layout,
            rate_hz,
            dataset.labels,
            tuple(examples),
            tuple(rows for rows in idle if len(rows) > 1),
            *_ranges(dataset.layout, examples),
        )

    @property
    def has_scalings(self) -> bool:
        """Whether scaling by range would change any signer's rows."""
        return len(self.scalings) > 1 and bool(self.reference.ranges)

    @cached_property
    def are_poses(self) -> bool:
        return all(len(each.sign) == 1 for each in self.examples)

    def calibrated(self, example: Example) -> Example:
        """The example as it would arrive with its signer's calibration."""
        gain, offset = self.scalings[example.signer]
        return replace(example, rows=example.rows * gain + offset)

    def sign_rows(self, percentile: float) -> float:
        """A percentile of the signs' lengths."""
        return float(np.percentile([each.stop - each.start for each in self.examples], percentile))


def channel_scaling(takes: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """`centre[channels]` and the `gain[channels]` to unit spread, 0 for a constant channel."""
    rows = np.concatenate([take[:: 1 + len(take) // 32] for take in takes]).astype(np.float64)
    low, high = np.percentile(rows, [0.1, 99.9], axis=0)
    rows = rows.clip(low, high)
    gain = np.divide(1, rows.std(axis=0), out=np.zeros(len(low)), where=high - low > 1e-20)
    return rows.mean(axis=0).astype(np.float32), gain.astype(np.float32)


def label_means(values: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """For each row of `values[n, features]`, the mean of the rows that share its label."""
    means = np.empty_like(values)
    for label in np.unique(labels):
        means[labels == label] = values[labels == label].mean(axis=0)
    return means


def _poses(dataset: Dataset, numbers: dict[str, int]) -> Iterator[Example]:
    """Evenly spaced rows of each held pose, as its neighbours add next to nothing."""
    held = [each for each in dataset.recordings if each.poses]
    rows_by_label: Counter[str] = Counter()
    for each in held:
        rows_by_label[each.spans[0].label] += len(each.frames)
    for each in held:
        label = each.spans[0].label
        values = each.frames.values[np.isfinite(each.frames.values).all(axis=1)]
        for row in values[:: 1 + rows_by_label[label] // _POSES_A_LABEL]:
            yield Example(row[None], 0, 1, numbers[label], each.signer, True, each.session)


def _examples(
    recording: Recording,
    time_s: np.ndarray,
    rows: np.ndarray,
    numbers: dict[str, int],
    rate_hz: float,
) -> Iterator[Example]:
    spans, slack_s = recording.spans, 0.501 / rate_hz
    starts = np.searchsorted(time_s, [span.start_s - slack_s for span in spans]).tolist()
    stops = np.searchsorted(time_s, [span.end_s + slack_s for span in spans]).tolist()
    befores, afters = [0, *stops], [*starts[1:], len(rows)]
    for span, before, start, stop, after in zip(
        spans, befores, starts, stops, afters, strict=False
    ):
        if stop > start:
            first = min(before, start)
            around = rows[first : max(after, stop)]
            label, whole = numbers[span.label], stop - start == len(rows)
            yield Example(
                around,
                start - first,
                stop - first,
                label,
                recording.signer,
                whole,
                recording.session,
            )


def _without_rest(examples: list[Example]) -> list[Example]:
    """Narrow whole takes to their signs, at each end where all labels share one pose.

    Stillness alone would not do as the test, because a held handshape is still too.
    """
    whole = [each for each in examples if each.whole]
    labels = np.array([each.label for each in whole])
    if len(set(labels)) < 2:
        return examples
    _, gain = channel_scaling([each.rows for each in whole])

    def difference(share: float) -> float:
        poses = np.array([each.rows[round(share * (len(each.rows) - 1))] for each in whole])
        return float(label_means(poses * gain, labels).var(axis=0).sum())

    limit = _SHARED_POSE * max(difference(share) for share in (0.2, 0.35, 0.5, 0.65, 0.8))
    has_head, has_tail = difference(0) < limit, difference(1) < limit

    def resting(rows: np.ndarray) -> int:
        distance = np.linalg.norm((rows - rows[0]) * gain, axis=1)
        return int((distance >= _AT_REST * distance.max()).argmax())

    def narrowed(each: Example) -> Example:
        start = resting(each.rows) if has_head else 0
        stop = each.stop - (resting(each.rows[::-1]) if has_tail else 0)
        return replace(each, start=start, stop=stop) if stop > start else each

    return [narrowed(each) if each.whole else each for each in examples]


def _ranges(
    layout: Layout, examples: Sequence[Example]
) -> tuple[Calibration, dict[str, tuple[np.ndarray, np.ndarray]]]:
    pieces = defaultdict(list)
    for each in examples:
        pieces[each.signer].append(each.rows)
    own = {signer: measure_ranges(layout, rows)[0] for signer, rows in pieces.items()}
    typical = {}
    for name in layout.names:
        if ranges := [each.ranges[name] for each in own.values() if name in each.ranges]:
            low, high = np.median(ranges, axis=0).tolist()
            typical[name] = (low, high)
    reference = Calibration(typical)
    return reference, {signer: each.onto(reference, layout) for signer, each in own.items()}
