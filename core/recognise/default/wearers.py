"""Adapts to one wearer from a few of their takes, whether or not those have labels.

A wearer's take is its label's mean under their own gains and offsets, plus their own way with that
sign, plus chance. Takes without labels get them by Gibbs sampling. Two takes that differ are then
unlikely to share a label, and no label needs to have a take.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from glovebench.core.nets.network import log_softmax
from glovebench.core.recognise.default.discriminant import (
    covariance,
    discriminant,
    group_means,
    sphere,
)
from glovebench.core.recognise.default.samples import Samples

_GAIN_SPREAD = 0.25  # how far a gain is expected to be from 1
_SHRINKAGE = 0.3
_DIMENSIONS = 4, 128
_TAILS = 20  # Student's degrees of freedom
_TEMPERATURE = 2.0  # features are less independent than the model has them
_REUSE = 10.0  # in log odds, against a label that has a take already; a true repeat outweighs it
_ROUNDS, _SWEEPS, _CHAINS = 3, 8, 16
_ADVICE = 0.4  # the weight of the unadapted classifier's log odds


@dataclass(frozen=True, eq=False)
class Scales:
    """Each feature's mean by label, and its variance about that `within` and `between` wearers."""

    centre: np.ndarray
    means: np.ndarray
    within: np.ndarray
    between: np.ndarray

    @classmethod
    def fit(cls, samples: Samples) -> Scales:
        centre = samples.takes.mean(axis=0)
        means = group_means(samples.takes - centre, samples.labels, samples.count)
        residuals = samples.takes - centre - means[samples.labels]
        offsets = group_means(residuals, samples.signers)
        between = np.square(offsets).mean(axis=0) + np.square(samples.worn - samples.cut).mean(
            axis=0
        )
        unseen = 0.02 if len(offsets) > 1 else 0.05
        within = (residuals - offsets[samples.signers]).var(axis=0) + unseen
        return cls(centre, means, within, between + 1e-3)

    def onto_training(self, features: np.ndarray, shares: np.ndarray) -> np.ndarray:
        """`[2, features]`: the gain and offset for takes that have `shares[n, labels]` of each."""
        own, expected = features - self.centre, shares @ self.means
        count = min(len(own), len(self.means))  # more takes of one sign show no more of the wearer
        mean, mean_expected = own.mean(axis=0), expected.mean(axis=0)
        prior = self.within / _GAIN_SPREAD**2 / count
        spread = shares.mean(axis=0) @ np.square(self.means) - np.square(mean_expected) + prior
        slope = ((own * expected).mean(axis=0) - mean * mean_expected + prior) / spread
        # Wrong labels flatten the slope, and chance widens the ratio, so both have a say.
        gain = np.sqrt(
            slope.clip(0.4, 2.5) * np.sqrt((own.var(axis=0) + prior) / (spread + self.within))
        )
        offset = (mean - gain * mean_expected) * self.between / (self.between + self.within / count)
        return np.array([1 / gain, self.centre - (self.centre + offset) / gain], np.float32)


@dataclass(frozen=True, eq=False)
class Wearers:
    """On each axis, `chance` is the share of the variance about `points[labels]` that one wearer's
    takes of a sign do not have in common."""

    projection: np.ndarray
    points: np.ndarray
    chance: np.ndarray

    @classmethod
    def fit(cls, samples: Samples, scales: Scales) -> Wearers:
        labels, signers, takes = samples.labels, samples.signers, samples.takes.copy()
        for signer in np.unique(signers):
            own = signers == signer
            gain, offset = scales.onto_training(takes[own], np.eye(samples.count)[labels[own]])
            takes[own] = takes[own] * gain + offset
        cells = np.unique(signers * samples.count + labels, return_inverse=True)[1]
        means, ways = group_means(takes, labels, samples.count), group_means(takes, cells)[cells]
        chance = (
            covariance(takes - ways) + covariance(samples.cut - samples.takes[samples.sources]) / 2
        )
        invented = (samples.wear() / 2 + chance) * (0.1 + 0.9 / len(np.unique(signers)) ** 2)
        own_way = covariance(ways - means[labels]) + invented
        own_way += _SHRINKAGE * sphere(own_way)
        chance += 0.05 * own_way + _SHRINKAGE * sphere(chance)
        between = covariance(means - means.mean(axis=0)) + 0.02 * covariance(takes - means[labels])
        axes, _ = discriminant(
            between, chance + own_way, int(np.clip(samples.count - 1, *_DIMENSIONS))
        )
        shares, turn = np.linalg.eigh(axes.T @ chance @ axes)
        projection = (axes @ turn).astype(np.float32)
        return cls(projection, means @ projection, shares.clip(1e-3, 0.99).astype(np.float32))

    def fits(
        self, point: np.ndarray, counts: np.ndarray, sums: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The log likelihood of a point for `[chains, labels]`, and its distance on a usual axis.

        Each has seen `counts` takes, whose differences from the label's point add up to `sums`.
        """
        doubt = 1 / (1 / (1 - self.chance) + counts[..., None] / self.chance)
        variance = doubt + self.chance
        distance = (np.square(point - self.points - doubt * sums / self.chance) / variance).sum(-1)
        size = len(self.chance)
        twice = np.log(variance).sum(-1) + (_TAILS + size) * np.log1p(distance / _TAILS)
        return -twice / (2 * _TEMPERATURE), distance / size

    def tally(self, points: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The `counts` and `sums` of `points[n]` that have `labels[chains, n]`."""
        chosen = np.eye(len(self.points), dtype=np.float32)[labels]
        counts = chosen.sum(axis=1)
        return counts, chosen.transpose(0, 2, 1) @ points - counts[..., None] * self.points

    def labelled(
        self, points: np.ndarray, advice: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        """`[chains, n]`: labels that `points[n]` may have, given the log odds `advice[n,
        labels]`."""
        chains, nothing = np.arange(_CHAINS), np.zeros((len(self.points), 1), np.float32)
        first = [self.fits(point, nothing[:, 0], nothing)[0] for point in points] + advice
        labels = np.tile(first.argmax(axis=1), (_CHAINS, 1))
        counts, sums = self.tally(points, labels)
        for at in np.concatenate([rng.permutation(len(points)) for _ in range(_SWEEPS)]):
            counts[chains, labels[:, at]] -= 1
            sums[chains, labels[:, at]] -= points[at] - self.points[labels[:, at]]
            odds = self.fits(points[at], counts, sums)[0] + advice[at] - _REUSE * (counts > 0)
            labels[:, at] = (odds + rng.gumbel(size=odds.shape)).argmax(axis=1)
            counts[chains, labels[:, at]] += 1
            sums[chains, labels[:, at]] += points[at] - self.points[labels[:, at]]
        return labels

    def meet(
        self, scales: Scales, features: np.ndarray, odds: np.ndarray, given: np.ndarray
    ) -> Wearer:
        """`odds[n, labels]` are the unadapted classifier's. `given[n]` are labels, or else -1."""
        rng, each = np.random.default_rng(0), np.eye(len(self.points), dtype=np.float32)
        ruled_out = -1e4 * (given[:, None] >= 0) * (1 - each[given])
        shares = np.exp(log_softmax(odds / 2 + ruled_out))
        for _ in range(_ROUNDS):
            scaling = scales.onto_training(features, shares)
            points = (features * scaling[0] + scaling[1]) @ self.projection
            is_told = (given >= 0).all()
            labels = (
                given[None] if is_told else self.labelled(points, _ADVICE * odds + ruled_out, rng)
            )
            shares = each[labels].mean(axis=0)
        return Wearer(self, scaling, points, labels)


@dataclass(frozen=True, eq=False)
class Wearer:
    """The `points` of one wearer's takes after `scaling`, and the `labels[chains, n]` of those."""

    wearers: Wearers
    scaling: np.ndarray
    points: np.ndarray
    labels: np.ndarray

    @cached_property
    def _tally(self) -> tuple[np.ndarray, np.ndarray]:
        return self.wearers.tally(self.points, self.labels)

    @property
    def shares(self) -> np.ndarray:
        """`[n, labels]`."""
        return np.eye(len(self.wearers.points))[self.labels].mean(axis=0)

    def judge(self, features: np.ndarray, odds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For one take: each label's probability, and its distance from each."""
        point = (features * self.scaling[0] + self.scaling[1]) @ self.wearers.projection
        fits, distances = self.wearers.fits(point, *self._tally)
        shares = np.exp(log_softmax(fits + _ADVICE * odds)) + 1e-12
        return shares.mean(axis=0), (shares * distances).sum(axis=0) / shares.sum(axis=0)
