"""What the distances between takes show: wrong labels, odd sessions, and signs that look alike."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from glovebench.core.audit.flaw import Flaw
from glovebench.core.data import Take
from glovebench.core.recognise.corpus import channel_scaling
from glovebench.core.recognise.default.discriminant import (
    covariance,
    discriminant,
    group_means,
    main_axes,
    sphere,
)
from glovebench.core.recognise.default.sentences import standardise
from glovebench.core.recognise.default.summary import summarise, traits
from glovebench.core.recognise.default.training import numbered

_NEARER = 2.0  # times, in squared distance, that another label's takes must be
_OWN_TAKES = 3  # of a label by one signer, to judge them among themselves
_TWINS = 0.2  # of two labels' takes lie nearer to the other label
_ODD, _ODD_SPREADS = 6.0, 0.7  # times the usual session's shift, and in the channel's spread
_MOST_TAKES = 4000  # compared with one another at a time


class Likeness:
    def __init__(self, takes: Sequence[Take]) -> None:
        self._takes = takes
        scaling = channel_scaling([each.frames.values for each in takes])
        features = np.concatenate(
            [summarise([standardise(t.frames.values, *scaling)]) for t in takes]
        )
        self._levels = features[:, traits(len(scaling[0]))[0]]
        axes = main_axes(features, np.random.default_rng(0))
        self._features = features if axes is None else features @ axes
        self._labels = numbered(each.label for each in takes)
        self._signers = numbered(each.recording.signer for each in takes)
        self._names = list(dict.fromkeys(each.label for each in takes))

    def odd_sessions(self) -> Iterator[Flaw]:
        sessions = numbered((each.recording.signer, each.recording.session) for each in self._takes)
        # Signers differ anyway, so one who has several sessions is their own measure.
        counts = np.array(
            [len(set(sessions[self._signers == n])) for n in range(self._signers.max() + 1)]
        )
        peers = np.where(counts[self._signers] >= 3, self._signers, -1)
        for own in (np.flatnonzero(peers == each) for each in np.unique(peers)):
            levels, labels, names = self._levels[own], self._labels[own], np.unique(sessions[own])
            if len(names) < 3:
                continue
            residuals = levels.copy()
            for label in np.unique(labels):
                residuals[labels == label] -= np.median(levels[labels == label], axis=0)
            shifts = np.array([np.median(residuals[sessions[own] == n], axis=0) for n in names])
            usual = np.maximum(np.median(np.abs(shifts), axis=0), np.median(np.abs(shifts)))
            shifts *= np.abs(shifts) > _ODD * usual
            sizes = np.abs(shifts).max(axis=1)
            for at in np.flatnonzero(sizes > _ODD_SPREADS):
                takes = [self._takes[n] for n in own[sessions[own] == names[at]]]
                first, column = takes[0].recording, np.abs(shifts[at]).argmax()
                who = " ".join(filter(None, (first.signer, first.session)))
                way = "higher" if shifts[at, column] > 0 else "lower"
                said = (
                    f"{who} is unlike the others: {first.frames.layout.names[column]} reads {way}"
                )
                yield Flaw.of_several(
                    takes, "odd-session", f"{said}, by {sizes[at]:.1f} times its spread"
                )

    def mislabels_and_twins(self) -> Iterator[Flaw]:
        labels, rows = self._labels, np.arange(len(self._labels))
        distances = self._distances(np.ones(len(labels), bool))
        # Again, as wrong labels blur the measure by which they are found.
        own = distances[rows, labels]  # which is infinite for a label's only take
        distances = self._distances(np.isinf(own) | (own <= _NEARER * distances.min(axis=1)))
        own, nearest = distances[rows, labels], distances.argmin(axis=1)
        is_astray = np.isfinite(own) & (nearest != labels)
        pairs = Counter(
            tuple(sorted(pair)) for pair in zip(labels[is_astray], nearest[is_astray], strict=True)
        )
        is_wrong = is_astray & (own > _NEARER * distances.min(axis=1))
        for (a, b), count in pairs.most_common():
            both = np.isin(labels, (a, b))
            mixed = both & is_astray & np.isin(nearest, (a, b))
            if count >= max(3, _TWINS * both.sum()) and is_wrong[mixed].mean() < 0.6:
                is_wrong &= ~mixed
                said = f"this glove cannot tell {self._names[a]!r} from {self._names[b]!r}"
                takes = (self._takes[at] for at in np.flatnonzero(both).tolist())
                yield Flaw.of_several(
                    takes,
                    "alike-signs",
                    f"{said}: {count} of their {both.sum()} takes lie nearer the other",
                )
        for at in np.flatnonzero(is_wrong).tolist():
            yield Flaw.of_take(
                self._takes[at], "mislabel", f"looks like {self._names[nearest[at]]!r}"
            )

    def _distances(self, is_trusted: np.ndarray) -> np.ndarray:
        """`[takes, labels]`: to the second nearest of each label's other takes."""
        labels, count = self._labels, len(self._names)
        cells = numbered(zip(self._signers, labels, strict=True))
        is_rich = np.median(np.bincount(cells)) >= _OWN_TAKES
        groups = self._signers if is_rich else np.zeros_like(labels)
        kept, features = (cells if is_rich else labels)[is_trusted], self._features[is_trusted]
        means = group_means(features, kept)[kept]
        within, between = covariance(features - means), covariance(means - means.mean(axis=0))
        # Far more shrunk than a classifier's, or each take would be drawn to its own label.
        shrinkage = 1 + 2 * features.shape[1] / len(features)
        axes, ratios = discriminant(
            between, within + shrinkage * sphere(within), max(8, min(count, 128))
        )
        points = self._features @ (axes * np.sqrt(ratios / (ratios + 1))).astype(np.float32)
        distances = np.full((len(labels), count), np.inf, np.float32)
        for group in np.unique(groups):
            members = np.flatnonzero(groups == group)
            parts = 1 + len(members) // _MOST_TAKES
            for own in (members[first::parts] for first in range(parts)):
                sizes = np.square(points[own]).sum(axis=1)
                apart = (sizes[:, None] + sizes - 2 * points[own] @ points[own].T).clip(1e-6)
                np.fill_diagonal(apart, np.inf)
                for label in np.unique(labels[own]):
                    ranked = np.sort(apart[:, labels[own] == label], axis=1)
                    distances[own, label] = ranked[:, int(ranked.shape[1] > _OWN_TAKES)]
        return distances
