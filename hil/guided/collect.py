"""Records a dataset take by take. Each is on disk before the next is asked for."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from glovebench.core.data import Frames, Recording, Span
from glovebench.core.errors import LinkError
from glovebench.core.inspect.signals import railed, rails
from glovebench.core.store.claim import claimed
from glovebench.core.store.growing import GrowingDataset
from glovebench.core.store.takes import from_zero
from glovebench.core.stream.resample import max_hole_s, resample
from glovebench.hil.glove import Glove

_LEAST_FRAMES = 5
_TRIES = 5  # after so many bad takes the fault is the glove's
_MOST_MISSING = 0.1  # more would be filled in by guesswork
_AWAY = 0.25  # of the farthest that the hand goes
_SPIKES_S = 0.15  # of a channel's extremes, which are no measure of its movement
_MOVED_NOISES = 10  # a still channel's noise spans about four of its steps


@dataclass(frozen=True)
class Plan:
    """With `still`, a take is a held pose, rather than a movement from rest and back."""

    labels: Sequence[str]
    takes: int = 5
    signer: str = ""
    session: str = ""
    still: bool = False


class _BadTakeError(Exception):
    """Carries the reason, for the wearer."""


def collect(
    glove: Glove,
    folder: Path,
    plan: Plan,
    tell: Callable[[str], None],
    ask: Callable[[str], str] = lambda question: "",
) -> Iterator[Path]:
    """Yields each saved take, and skips those that the folder has.

    `ask` is called after each: "r" records it again, and "q" stops.
    """
    with claimed(folder):
        yield from _collect(glove, GrowingDataset(folder), plan, tell, ask)


def _collect(
    glove: Glove,
    dataset: GrowingDataset,
    plan: Plan,
    tell: Callable[[str], None],
    ask: Callable[[str], str],
) -> Iterator[Path]:
    have = Counter(dataset.labels_of(plan.signer, plan.session))
    # Round by round, so that a label's takes are not all alike.
    todo = [label for done in range(plan.takes) for label in plan.labels if have[label] <= done]
    for number, label in enumerate(todo, 1):
        answer, path = "r", None
        while answer == "r":
            tell(f"Take {number} of {len(todo)}")
            if not (take := good_take(glove, label, plan, tell)):
                return
            path = dataset.add(take, replacing=path)
            answer = ask("Enter for the next, r to redo, q to stop: ").strip().lower()[:1]
        assert path
        yield path
        if answer == "q":
            return


def good_take(
    glove: Glove, label: str, plan: Plan, tell: Callable[[str], None]
) -> Recording | None:
    for _ in range(_TRIES):
        glove.feed.await_start()
        glove.feed.skip_backlog()
        glove.sign(label)
        frames = glove.read()
        if glove.feed.stopped:
            return None
        if glove.feed.ended:
            raise LinkError(f"{glove.name}: the stream ended; run the same command again to resume")
        try:
            if len(frames) < _LEAST_FRAMES:
                raise _BadTakeError(
                    "hardly any frames came; a slow glove needs more --word-seconds"
                )
            frames = _sound(frames, glove.feed.receiver.rate_hz)
            if plan.still:
                last = from_zero(frames[len(frames) * 2 // 3 :])
                return Recording.of_take(last, label, plan.signer, plan.session)
            span = Span(label, *_movement_s(frames, glove.feed.receiver.rate_hz))
            return Recording(frames, (span,), plan.signer, plan.session)
        except _BadTakeError as reason:
            tell(f"Again, please: {reason}")
    raise LinkError(f"{_TRIES} takes of {label!r} in a row were bad: try glovebench doctor")


def _sound(frames: Frames, rate_hz: float) -> Frames:
    if frames.breaks[1:].any() or np.diff(frames.time_s).max() > max_hole_s(rate_hz):
        raise _BadTakeError("the link dropped or the glove restarted")
    if len(frames) < (1 - _MOST_MISSING) * np.ptp(frames.time_s) * rate_hz:
        raise _BadTakeError("too many frames were lost")
    for channel, readings in zip(frames.layout.channels, frames.values.T, strict=True):
        if np.isnan(readings).mean() > _MOST_MISSING:
            raise _BadTakeError(f"{channel.name} is missing")
        known = channel.high is not None or np.nanmax(readings) > 255
        if known and any(railed(readings, rail).any() for rail in rails(channel, readings)):
            raise _BadTakeError(f"{channel.name} is stuck at a rail")
    return from_zero(frames)


def _movement_s(frames: Frames, rate_hz: float) -> tuple[float, float]:
    """From when the hand leaves its first pose until it reaches its last."""
    even = resample(frames, frames.layout, rate_hz)
    values = even.values
    noise = np.percentile(np.abs(np.diff(values, axis=0)), 50, axis=0) + 0.01 * np.ptp(
        values, axis=0
    )
    spikes = min(0.03, _SPIKES_S * rate_hz / len(values))
    spread = np.ptp(np.quantile(values, [spikes, 1 - spikes], axis=0), axis=0)
    moving = spread > _MOVED_NOISES * noise
    if not moving.any():
        raise _BadTakeError("the hand did not move; for held poses, pass --still")
    scaled = values[:, moving] / spread[moving]

    def rows_at_rest(rows: np.ndarray) -> int:
        distance = np.linalg.norm(rows - np.median(rows[:5], axis=0), axis=1)
        return int(np.argmax(distance > 0.5 * distance.max()))

    first, last = rows_at_rest(scaled), len(scaled) - 1 - rows_at_rest(scaled[::-1])
    # A brief jolt may dwarf the rest of a sign, and is no measure of its length.
    ends = np.median(scaled[:5], axis=0), np.median(scaled[-5:], axis=0)
    away = np.min([np.linalg.norm(scaled - pose, axis=1) for pose in ends], axis=0)
    rows = np.flatnonzero(away > _AWAY * away.max())
    if last - first < np.ptp(rows) / 3:
        first, last = rows[0], rows[-1]
    if last >= len(scaled) - 0.15 * rate_hz:
        raise _BadTakeError("the sign was not over in time")
    return float(even.time_s[min(first, last)]), float(even.time_s[max(first, last)])
