"""Takes that are cut short, and takes that are copies of others."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from glovebench.core.audit.flaw import Flaw, file_of
from glovebench.core.data import Take

_SHORT = 0.65  # of the label's usual length
_DEVIATIONS = 3.5
_RUN = 4  # rows that must match in a row, as single ones may by chance
_LEAST_TAKES = 3


def cut_short(takes: Sequence[Take]) -> dict[int, Flaw]:
    """Against the same signer's takes of the label, or else everyone's."""
    lengths = np.log([len(each.frames) for each in takes])
    cells: dict[tuple[str, ...], list[float]] = defaultdict(list)
    for at, each in enumerate(takes):
        cells[each.recording.signer, each.label].append(lengths[at])
        cells[each.label,].append(lengths[at])
    medians = {cell: np.median(own) for cell, own in cells.items() if len(own) >= _LEAST_TAKES}
    usual = np.array(
        [
            medians.get((t.recording.signer, t.label), medians.get((t.label,), own))
            for t, own in zip(takes, lengths, strict=True)
        ]
    )
    limit = min(np.log(_SHORT), -_DEVIATIONS * 1.48 * np.median(np.abs(lengths - usual)))
    return {
        at: Flaw.of_take(
            takes[at],
            "cut",
            f"has {len(takes[at].frames)} rows, where {np.exp(usual[at]):.0f} are usual",
        )
        for at in np.flatnonzero(lengths - usual < limit).tolist()
    }


def copied(takes: Sequence[Take]) -> dict[int, Flaw]:
    """Those whose changing rows are mostly an earlier take's."""
    first: dict[int, int] = {}
    found = {}
    for at, take in enumerate(takes):
        rows = np.ascontiguousarray(take.frames.values)
        if len(rows) <= _RUN:
            continue
        marks = [hash(row.tobytes()) for row in rows]
        runs = {
            hash(run)
            for run in zip(*(marks[n:] for n in range(_RUN)), strict=False)
            if len(set(run)) > 2
        }
        earlier = Counter(first.setdefault(run, at) for run in runs)
        del earlier[at]
        for original, count in earlier.most_common(1):
            if count > max(2, 0.6 * len(runs)):
                other = takes[original]
                said = f"repeats the take of {other.label!r} in {file_of(other.recording)}"
                found[at] = Flaw.of_take(take, "copy", said)
    return found
