"""Long runs of one label: poses that were held, takes back to back, or one take each."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from math import gcd

import numpy as np

from glovebench.core.data import Frames, Recording
from glovebench.core.errors import InputError
from glovebench.core.store.takes import from_zero, rows_of, rows_text

_ENOUGH_TAKES = 5  # of each label, to have been meant as takes
_MEASURABLE_ROWS, _FEWEST_ROWS = 4, 8  # to tell movement from noise; to show a sign's course
_SHORT_ROWS = 64  # a file that short holds one sign
_BRIEF_S = 3.0  # and so does one that brief
_LONGEST_SIGN_S, _LONGEST_SIGN_ROWS = 12.0, 600
_MANY_SIGNS = 8
_TOLD_APART = 0.6  # the share of single rows whose label shows, if they are poses
_STILL = 0.45  # held poses stay below it, even with an IMU that sways
_STILL_BLOCK = 0.05  # a block with less movement than this may be so many poses


def is_long(runs: Sequence[Recording], rate_hz: float | None) -> bool:
    """Whether they last longer than any one sign."""
    size = np.median([len(each.frames) for each in runs])
    return bool(size > (_LONGEST_SIGN_S * rate_hz if rate_hz else _LONGEST_SIGN_ROWS))


def guess_takes(runs: Sequence[Recording], rate_hz: float | None, by_column: bool) -> str | None:
    """`row`, a number of rows, or `None` where each run is a take. It asks where it cannot tell."""
    sizes = np.array([len(each.frames) for each in runs])
    counts = Counter(each.spans[0].label for each in runs)
    size, many = np.median(sizes), np.median(list(counts.values())) >= _ENOUGH_TAKES
    if size <= 1 or (size <= 2 and len(runs) > 4) or (rate_hz or 1) < 1:
        return "row"
    if len(counts) < 2 or sizes.max() < _MEASURABLE_ROWS:
        return None
    are_long = is_long(runs, rate_hz)
    if sizes.max() < _FEWEST_ROWS:
        return "row" if not (rate_hz or many) and _movement(runs).mean() < _STILL else None
    # With no clock and one run of each sign, the runs are more likely many poses than lone takes.
    are_lone = not rate_hz and len(counts) > 2 and max(counts.values()) == 1
    are_short = size <= _SHORT_ROWS and not are_lone
    are_brief = bool(rate_hz and size <= _BRIEF_S * rate_hz)
    if not are_long and (many or ((are_short or are_brief) and not by_column)):
        return None
    if rows := _block_rows(runs, sizes):
        if _movement(in_blocks(runs[:100], rows)[0]).mean() < _STILL_BLOCK:
            raise InputError(
                f"the rows come in blocks of {rows}, in which the hand is still: pass --takes "
                f"{rows} if each block is a take, or --takes row if each row is a pose"
            )
        return str(rows)
    movement = _movement(runs)
    # A table with one run a label and a few still fingers is poses, however the wrist sways.
    is_still = movement.mean() < _STILL or (by_column and np.sum(movement < _STILL / 2) > 2)
    if is_still and _share_told_apart(runs) >= _TOLD_APART:
        return "row"
    # A few moving signs may well have been tried once each, and a whole alphabet hardly.
    if (
        are_short
        or (len(counts) < _MANY_SIGNS and size <= _SHORT_ROWS)
        or not (are_long or by_column or are_lone)
    ):
        return None
    raise InputError(
        f"each label comes in runs of about {size:.0f} rows, in which the hand moves: "
        "pass --takes N if every N rows are a take, --takes file if each run is one, or "
        "--takes row if each row is a pose"
    )


def _scaled(runs: Sequence[Recording]) -> list[np.ndarray]:
    sample = np.nan_to_num(
        np.concatenate([each.frames.values[:: 1 + len(each.frames) // 50] for each in runs])
    )
    centre, spread = sample.mean(axis=0), sample.std(axis=0) + 1e-9
    return [(np.nan_to_num(each.frames.values[:20_000]) - centre) / spread for each in runs]


def _share_told_apart(runs: Sequence[Recording]) -> float:
    """How often a row late in a run is nearest to an early row of its own label."""
    runs = runs[:: 1 + len(runs) // 300]
    early, late = [], []
    for each, rows in zip(runs, _scaled(runs), strict=True):
        half = len(rows) // 2
        early += [(each.spans[0].label, row) for row in rows[: max(1, half) : 1 + half // 12]]
        late += [(each.spans[0].label, row) for row in rows[half :: 1 + half // 6]]
    (known, a), (asked, b) = (map(np.array, zip(*each, strict=True)) for each in (early, late))
    right = np.mean(known[((a**2).sum(axis=1) - 2 * b @ a.T).argmin(axis=1)] == asked)
    chance = 1 / len(set(known))
    return float((right - chance) / (1 - chance)) if chance < 1 else 1.0


def _movement(runs: Sequence[Recording]) -> np.ndarray:
    """For each channel, the share of its variance that is movement within runs, and not noise."""
    scaled = [
        each for each in _scaled(runs[:: 1 + len(runs) // 300]) if len(each) >= _MEASURABLE_ROWS
    ]
    shares = [
        each.var(axis=0) - np.square(np.diff(each, axis=0)).mean(axis=0) / 2 for each in scaled
    ]
    return np.mean(shares, axis=0)


def _block_rows(runs: Sequence[Recording], sizes: np.ndarray) -> int | None:
    """The length of takes that lie back to back: the readings jump there, or go round again."""
    common, scaled = gcd(*sizes.tolist()), _scaled(runs[:100])
    steps = [np.abs(np.diff(each, axis=0)).mean(axis=1) for each in scaled]
    usual = np.concatenate(steps).mean()
    scores = {}
    for rows in (
        n for n in range(_FEWEST_ROWS, 1001) if common % n == 0 and 3 * n <= np.median(sizes)
    ):
        jumps = np.concatenate([each[rows - 1 :: rows] for each in steps])
        blocks = [
            each[: len(each) // rows * rows].reshape(-1, rows, each.shape[1]) for each in scaled
        ]
        blocks = [each - each.mean(axis=1, keepdims=True) for each in blocks if len(each) > 2]
        # What the place in a block explains, beyond what chance would.
        shares = [
            (b.mean(axis=0).var() / (b.var() + 1e-9) * len(b) - 1) / (len(b) - 1) for b in blocks
        ]
        scores[rows] = max(np.median(jumps) / (3 * usual + 1e-9), np.median(shares) / 0.4)
    best = max(scores.values(), default=0)
    return min(rows for rows, score in scores.items() if score >= 0.8 * best) if best > 1 else None


def in_blocks(runs: Sequence[Recording], rows: int) -> tuple[list[Recording], int]:
    """Every so many rows as a take, and the number of rows that were left over."""
    takes, spare = [], 0
    for run in runs:
        lines, whole = rows_of(run), len(run.frames) // rows * rows
        spare += len(run.frames) - whole
        for first in range(0, whole, rows):
            frames = from_zero(run.frames[first : first + rows])
            spans = Recording.of_take(frames, run.spans[0].label).spans
            takes.append(
                replace(
                    run, frames=frames, spans=spans, rows=rows_text(lines[first : first + rows])
                )
            )
    return takes, spare


def as_poses(runs: Sequence[Recording], rate_hz: float) -> list[Recording]:
    """Runs stay together, as their rows are much alike. Shuffled rows are gathered by label."""
    if np.median([len(each.frames) for each in runs]) > 2 or len(
        {each.name for each in runs}
    ) == len(runs):
        return [replace(each, poses="held") for each in runs]
    alike = defaultdict(list)
    for each in runs:
        alike[each.spans[0].label, each.signer, each.session, each.source].append(each)
    gathered = []
    for (label, *_), own in alike.items():
        frames = Frames.at_rate(
            own[0].frames.layout, rate_hz, np.concatenate([r.frames.values for r in own])
        )
        rows = " ".join(str(line) for each in own for line in rows_of(each))
        spans = Recording.of_take(frames, label).spans
        gathered.append(replace(own[0], frames=frames, spans=spans, rows=rows, poses="shuffled"))
    return gathered
