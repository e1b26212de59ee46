"""Names a take or a pose from its features, and says how sure and how familiar that is."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from glovebench.core.recognise.default.familiarity import Prototypes
from glovebench.core.recognise.default.kernel import KernelRidge
from glovebench.core.recognise.default.samples import Samples
from glovebench.core.recognise.default.wearers import Scales, Wearer, Wearers

SHARPNESS = 10.0  # from ridge scores to log odds
_TRIAL_LANDMARKS, _TRIAL_ROWS = 300, 1500
# Of `Prototypes.evidence` on all features, and then on the channels' levels alone.
_WEIGHTS = np.array([-3.9, 1.6, -0.8, -1.1, -0.2, 0.1, 1.3, 0.6])
_USUAL_LOGISTIC = np.array([-1.0, 6.0, 2.0])  # for as long as no held-out take says otherwise
_FARTHEST = 4.0  # from a known wearer's sign, in its usual squared distances


class Verdict(NamedTuple):
    """`odds[labels]` are logarithms. A sign is unknown if `familiarity` is below 0."""

    label: int
    odds: np.ndarray
    support: float
    confidence: float
    familiarity: float


@dataclass(frozen=True, eq=False)
class Experience:
    """What trials on held-out takes showed, and what adapting to a wearer needs."""

    traits: np.ndarray
    whole: Prototypes
    levels: Prototypes
    bar: np.ndarray
    logistic: np.ndarray
    scales: Scales
    trait_scales: Scales
    wearers: Wearers


@dataclass(frozen=True, eq=False)
class Namer:
    """`kernels` has one for raw rows, then one for rows scaled by range if signers differ.

    Features are first put onto `axes`, if there are any. Files of 0.1.0 hold no `experience`.
    """

    kernels: Sequence[KernelRidge]
    axes: np.ndarray | None = None
    experience: Experience | None = None
    wearer: Wearer | None = None

    @classmethod
    def fit(
        cls,
        kernels: Sequence[KernelRidge],
        axes: np.ndarray | None,
        samples: Samples,
        traits: np.ndarray,
        rng: np.random.Generator,
    ) -> Namer:
        """`traits[kinds, channels]` are columns: each channel's level, and then any others."""
        whole, levels = samples.onto(axes), samples.columns(traits[0])
        familiarity, signs, is_right = zip(
            *(_trial(*a, *b, rng) for a, b in zip(whole.folds(), levels.folds(), strict=True)),
            strict=True,
        )
        scales = Scales.fit(whole)
        experience = Experience(
            traits,
            Prototypes.fit(whole),
            Prototypes.fit(levels),
            _bar(np.concatenate(familiarity), samples.count),
            _logistic(np.concatenate(signs), np.concatenate(is_right)),
            scales,
            Scales.fit(samples.columns(traits.ravel())),
            Wearers.fit(whole, scales),
        )
        return cls(kernels, axes, experience)

    def _onto_axes(self, features: np.ndarray) -> np.ndarray:
        return features if self.axes is None else features @ self.axes

    def verdicts(
        self, features: np.ndarray, calibrated: bool, advice: np.ndarray | float = 0.0
    ) -> list[Verdict]:
        """`advice[n, labels]` are log odds from elsewhere."""
        whole, known = self._onto_axes(features), self.experience
        ridge = self.kernels[-1 if calibrated else 0].scores(whole)
        odds, rows = SHARPNESS * ridge + advice, np.arange(len(ridge))
        if self.wearer:
            shares, distances = np.transpose(list(map(self.wearer.judge, whole, odds)), (1, 0, 2))
            labels, odds = shares.argmax(axis=1), np.log(shares)
            confidence = shares[rows, labels].clip(0, 1)
            familiarity = np.log(_FARTHEST / (distances[rows, labels] + 1e-9))
            return list(
                map(
                    Verdict,
                    labels.tolist(),
                    odds,
                    [1.0] * len(rows),
                    confidence.tolist(),
                    familiarity.tolist(),
                )
            )
        labels = odds.argmax(axis=1)
        if known:
            confidence = 1 / (1 + np.exp(-_signs(ridge, labels) @ known.logistic))
            levels = features[:, known.traits[0]]
            familiarity = _familiarity(known.whole, known.levels, whole, levels, labels) - known.bar
        else:
            confidence = 1 / np.exp(odds - odds.max(axis=1, keepdims=True)).sum(axis=1)
            familiarity = np.zeros(len(rows))
        facts = (each.tolist() for each in (ridge[rows, labels], confidence, familiarity))
        return list(map(Verdict, labels.tolist(), odds, *facts))

    def meeting(self, features: np.ndarray, given: np.ndarray) -> Namer:
        """Adapted to the wearer of those takes, whose labels are `given[n]`, or else -1."""
        assert self.experience
        whole = self._onto_axes(features)
        odds = SHARPNESS * self.kernels[0].scores(whole)
        wearer = self.experience.wearers.meet(self.experience.scales, whole, odds, given)
        return replace(self, wearer=wearer)

    def channel_scaling(self, features: np.ndarray) -> np.ndarray:
        """`[2, channels]`: the gain and offset onto training, for the takes that it has met."""
        assert self.experience
        assert self.wearer
        traits, scales = self.experience.traits, self.experience.trait_scales
        scaling = scales.onto_training(features[:, traits.ravel()], self.wearer.shares)
        return scaling[:, : traits.shape[1]]

    def departures(self, features: np.ndarray, label: int) -> np.ndarray | None:
        """`[kinds, channels]`: how far each trait is from that label's, in its usual deviations."""
        if not self.experience:
            return None
        traits, scales = self.experience.traits, self.experience.trait_scales
        difference = features[traits.ravel()] - scales.centre - scales.means[label]
        return (difference / np.sqrt(scales.within)).reshape(traits.shape)


def _familiarity(
    whole: Prototypes, levels: Prototypes, features: np.ndarray, own: np.ndarray, labels: np.ndarray
) -> np.ndarray:
    return np.c_[whole.evidence(features, labels), levels.evidence(own, labels)] @ _WEIGHTS


def _signs(ridge: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """`[n, 3]` that foretell whether a label is right: 1, its lead over the next, and its score."""
    own = ridge[np.arange(len(labels)), labels]
    others = np.where(np.arange(ridge.shape[1]) == labels[:, None], 0, ridge)
    return np.c_[np.ones(len(own)), own - others.max(axis=1), own]


def _trial(
    known: Samples,
    tested: Samples,
    known_levels: Samples,
    tested_levels: Samples,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """On takes that were not learned: the familiarity of those named rightly, and each one's
    `_signs` and whether it was right."""
    rows, labels = np.r_[known.takes, known.worn], np.r_[known.labels, known.copy_labels]
    some = rng.permutation(len(rows))[: _TRIAL_ROWS + 20 * known.count]
    kernel = KernelRidge.fit(
        rows[some], labels[some], known.count, rng, _TRIAL_LANDMARKS + 5 * known.count
    )
    # Copies worn as by a far other hand show what a low score means.
    strange = (tested.cut + 3 * (tested.worn - tested.cut))[:: 2 + 2 * tested.signers.max()]
    truth = np.r_[tested.copy_labels, tested.copy_labels[:: 2 + 2 * tested.signers.max()]]
    ridge = kernel.scores(np.r_[tested.cut, strange])
    heard = ridge.argmax(axis=1)
    whole, levels = Prototypes.fit(known), Prototypes.fit(known_levels)
    familiarity = _familiarity(whole, levels, tested.cut, tested_levels.cut, tested.copy_labels)
    is_right = (heard == truth)[: len(familiarity)]
    return familiarity[is_right | ~is_right.any()], _signs(ridge, heard), heard == truth


def _bar(familiarity: np.ndarray, labels: int) -> np.ndarray:
    return np.array(np.percentile(familiarity, 3))


def _logistic(signs: np.ndarray, is_right: np.ndarray) -> np.ndarray:
    """Newton's steps to the likeliest weights."""
    weights = _USUAL_LOGISTIC.copy()
    for _ in range(25):
        chance = 1 / (1 + np.exp(-(signs @ weights).clip(-30, 30)))
        slope = signs.T @ (is_right - chance) - 0.3 * (weights - _USUAL_LOGISTIC)
        curve = (signs.T * (chance * (1 - chance))) @ signs + 0.3 * np.eye(3)
        weights += np.linalg.solve(curve, slope).clip(-1, 1)
    return weights
