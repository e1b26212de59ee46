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
_ENOUGH_SIGNERS = 5  # to show how strangers differ
_LEAN, _STRANGENESS = 0.6, 3.0
_USUAL_LOGISTIC = np.array([-1.0, 6.0, 2.0, 0.0])  # for as long as no held-out take says otherwise


class Verdict(NamedTuple):
    """`odds[labels]` are logarithms.

    `evidence` is that of `Prototypes` on all features, on the fingers' levels and on the other
    channels'. For a known wearer it is the distance from their own sign.
    """

    label: int
    odds: np.ndarray
    support: float
    confidence: float
    evidence: np.ndarray


@dataclass(frozen=True, eq=False)
class Experience:
    """What trials on held-out takes showed, and what adapting to a wearer needs."""

    traits: np.ndarray
    whole: Prototypes
    fingers: np.ndarray
    of_fingers: Prototypes
    others: np.ndarray
    of_others: Prototypes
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
        analog: Sequence[int],
        rng: np.random.Generator,
    ) -> Namer:
        """`traits[kinds, channels]` are columns: each channel's level, and then its spread."""
        whole, fingers = samples.onto(axes), traits[0, analog]
        others = np.setdiff1d(traits[0], fingers)
        fingers, others = (each if len(each) else traits[0] for each in (fingers, others))
        signs, is_right = zip(*(_trial(*fold, rng) for fold in whole.folds()), strict=True)
        scales = Scales.fit(whole)
        experience = Experience(
            traits,
            Prototypes.fit(whole),
            fingers,
            Prototypes.fit(samples.columns(fingers)),
            others,
            Prototypes.fit(samples.columns(others)),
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
        labels, evidence = odds.argmax(axis=1), np.empty((len(rows), 0))
        if self.wearer:
            shares, distances = np.transpose(list(map(self.wearer.judge, whole, odds)), (1, 0, 2))
            labels, odds, ridge = shares.argmax(axis=1), np.log(shares), np.ones_like(ridge)
            confidence, evidence = shares[rows, labels].clip(0, 1), distances[rows, labels, None]
        elif known:
            own = known.whole.evidence(whole, labels)
            fingers = known.of_fingers.evidence(features[:, known.fingers], labels)
            evidence = np.c_[
                own, fingers, known.of_others.evidence(features[:, known.others], labels)
            ]
            confidence = 1 / (1 + np.exp(-_signs(ridge, labels, own) @ known.logistic))
        else:
            confidence = 1 / np.exp(odds - odds.max(axis=1, keepdims=True)).sum(axis=1)
        confidence = confidence if ridge.shape[1] > 1 else np.ones(len(rows))
        supports = ridge[rows, labels].tolist()
        return list(map(Verdict, labels.tolist(), odds, supports, confidence.tolist(), evidence))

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


def _signs(ridge: np.ndarray, labels: np.ndarray, evidence: np.ndarray) -> np.ndarray:
    """`[n, 4]` that foretell whether a label is right: 1, its lead, its score and its distance."""
    own = ridge[np.arange(len(labels)), labels]
    others = np.where(np.arange(ridge.shape[1]) == labels[:, None], 0, ridge)
    return np.c_[np.ones(len(own)), own - others.max(axis=1), own, evidence[:, 0]]


def _trial(
    known: Samples, tested: Samples, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The `_signs` of takes that were not learned, and whether each was named rightly."""
    rows, labels = np.r_[known.takes, known.worn], np.r_[known.labels, known.copy_labels]
    some = rng.permutation(len(rows))[: _TRIAL_ROWS + 20 * known.count]
    kernel = KernelRidge.fit(
        rows[some], labels[some], known.count, rng, _TRIAL_LANDMARKS + 5 * known.count
    )
    features, truth = tested.cut, tested.copy_labels
    if len(set(known.signers)) < _ENOUGH_SIGNERS:
        # A stranger's way with a sign leans towards other signs, and their hand differs too.
        means, count = known.label_means(), len(truth)
        lean = rng.uniform(0, _LEAN, (count, 1)) * (
            means[truth[rng.permutation(count)]] - means[truth]
        )
        strange = tested.cut + (lean + _STRANGENESS * (tested.worn - tested.cut)).astype(np.float32)
        features, truth = np.r_[features, strange], np.r_[truth, truth]
    heard = (ridge := kernel.scores(features)).argmax(axis=1)
    return _signs(ridge, heard, Prototypes.fit(known).evidence(features, heard)), heard == truth


def _logistic(signs: np.ndarray, is_right: np.ndarray) -> np.ndarray:
    """Newton's steps to the likeliest weights."""
    weights = _USUAL_LOGISTIC.copy()
    for _ in range(25):
        chance = 1 / (1 + np.exp(-(signs @ weights).clip(-30, 30)))
        slope = signs.T @ (is_right - chance) - 0.3 * (weights - _USUAL_LOGISTIC)
        curve = (signs.T * (chance * (1 - chance))) @ signs + 0.3 * np.eye(len(weights))
        weights += np.linalg.solve(curve, slope).clip(-1, 1)
    return weights
