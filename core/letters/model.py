"""The landmark model: one network names handshapes, and another tells how the hand moves."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from glovebench.core.errors import InputError
from glovebench.core.letters.examples import LANDMARKS, Action, Clip, Simulated
from glovebench.core.letters.movement import (
    AHEAD,
    BEHIND,
    movement_features,
    stillness,
    summarise_steps,
)
from glovebench.core.letters.reader import LetterReader
from glovebench.core.letters.shape import lengths, normalised, shape_features, varied, visible
from glovebench.core.nets.network import LossReport, Network, log_softmax
from glovebench.core.nets.numpy_trainer import fit_network
from glovebench.core.recognise.contract import Prediction

# The tracker only guesses depth, so one network goes without it. The two err differently.
_VIEWS = {"solid": np.ones(3, np.float32), "flat": np.array([1, 1, 0], np.float32)}
_STILL_Z = 0.3  # without its stroke, a pointing finger is more likely D, G or P
_BATCH = 256
_SHAPE_LAYERS, _SHAPE_UPDATES = (192, 96), 1600  # small enough to train at first use
_FEATURE_NOISE = 0.3  # in standard deviations, so that no one distance decides a letter
_ACTION_LAYERS, _ACTION_UPDATES = (128, 48), 2000  # likewise
_CLIP_FRAMES = 8  # neighbouring frames of a held letter are nearly copies
_OWN_ROWS = 30_000  # varied copies of the user's pictures, shared evenly among the letters
_FULL_TRUST = 2.0  # the weight of very many images of a letter, against the simulated ones
_HALF_TRUST = 20  # the number of images that earns half of that


@dataclass(frozen=True, eq=False)
class LandmarkModel:
    """Each of `shapes` scores no letter and then each label, for one of `_VIEWS`.

    Without `actions`, speed alone tells a held letter from a passing one.
    """

    labels: tuple[str, ...]
    shapes: tuple[Network, ...]
    actions: Network | None

    def classify(self, points: np.ndarray) -> list[Prediction]:
        """The likeliest letter in each still of `points[n, 21, 3]`, or "" if it has no hand."""
        points = np.asarray(points, float)
        if points.shape[1:] != (LANDMARKS, 3):
            raise InputError(f"each hand is 21 points of x, y and z, not {points.shape[1:]}")
        predictions = [Prediction("", 0.0)] * len(points)
        if len(found := np.flatnonzero(visible(points))):
            prior = np.where(np.array(self.labels) == "Z", _STILL_Z, 1)
            for at, odds in zip(found, self._shapes(points[found])[:, 1:] * prior, strict=True):
                predictions[at] = Prediction(self.labels[odds.argmax()], float(odds.max()))
        return predictions

    def reader(self) -> LetterReader:
        return LetterReader(self.labels, lambda hand: self._shapes(hand[None])[0], self._actions)

    def tensors(self) -> Mapping[str, np.ndarray]:
        named: dict[str, np.ndarray] = {}
        for name, network in zip((*_VIEWS, "actions"), (*self.shapes, self.actions), strict=True):
            named |= network.tensors(f"{name}.") if network else {}
        return named

    @classmethod
    def restore(cls, labels: Sequence[str], tensors: Mapping[str, np.ndarray]) -> LandmarkModel:
        def network(name: str) -> Network:
            return Network.restore(tensors, f"{name}.")

        try:
            actions = network("actions") if "actions.weights.0" in tensors else None
            model = cls(tuple(labels), tuple(map(network, _VIEWS)), actions)
            hands = np.arange((BEHIND + 1 + AHEAD) * LANDMARKS * 3.0).reshape(-1, LANDMARKS, 3)
            sizes = model._shapes(hands).shape[1], len(model._actions(summarise_steps(hands)))
        except (KeyError, ValueError):
            sizes = (0, 0)
        if sizes != (1 + len(labels), len(Action)):
            raise InputError("this letter model is damaged or of another version: train it again")
        return model

    def _shapes(self, points: np.ndarray) -> np.ndarray:
        views = shape_features(np.concatenate([points * view for view in _VIEWS.values()]))
        pairs = zip(self.shapes, views.reshape(len(_VIEWS), len(points), -1), strict=True)
        return _probabilities(np.mean([net(rows) for net, rows in pairs], axis=0))

    def _actions(self, window: np.ndarray) -> np.ndarray:
        if self.actions:
            return _probabilities(self.actions(movement_features(window[None]))[0])
        odds = np.zeros(len(Action))
        odds[Action.HOLD] = stillness(window)
        odds[Action.MOVE] = 1 - odds[Action.HOLD]
        return odds


def train_landmarks(
    own: Sequence[Clip],
    simulated: Simulated | None = None,
    seed: int = 0,
    report: LossReport | None = None,
) -> LandmarkModel:
    """A letter's own examples weigh more against the simulated ones the more there are."""
    if seed < 0:
        raise InputError(f"the seed must be 0 or more, not {seed}")
    shape_rng, action_rng = np.random.default_rng(seed).spawn(2)
    shown: dict[str, dict[str, list[np.ndarray]]] = {}
    for clip in own:
        for frame in _held_frames(clip):
            shown.setdefault(clip.letter, {}).setdefault(clip.signer, []).append(frame)
    labels = tuple(sorted({*shown, *(simulated.letters.tolist() if simulated else ())} - {""}))
    if len(labels) < 2:
        raise InputError("training needs images of at least two letters in which a hand is found")
    points, letters, weights = [], [], []
    if simulated:
        points.append(simulated.stills)
        letters.append(simulated.letters)
        weights.append(np.full(len(simulated.letters), len(labels) / len(simulated.letters)))
    rows = max(_OWN_ROWS // len(labels), 1)
    # With images of only a few letters, anything that looks real would be drawn to those.
    full_trust = _FULL_TRUST * (len(shown) / len(labels)) ** 0.75
    for letter, signers in shown.items():
        frames = np.concatenate(list(signers.values()))
        counts = np.array([len(each) for each in signers.values()])
        # One person's images are much alike, so their weight grows more slowly than their number.
        shares = np.repeat(counts**-0.5, counts)
        points.append(varied(shape_rng.choice(frames, rows, p=shares / shares.sum()), shape_rng))
        letters.append(np.full(rows, letter))
        trust = full_trust * len(frames) / (len(frames) + _HALF_TRUST) if simulated else 1.0
        weights.append(np.full(rows, trust / rows))
    hands, chances = np.concatenate(points, dtype=np.float32), np.concatenate(weights)
    classes = np.searchsorted(("", *labels), np.concatenate(letters))
    shapes = tuple(
        _fit_shapes(
            hands * view,
            classes,
            chances / chances.sum(),
            shape_rng,
            report if view.all() else None,
        )
        for view in _VIEWS.values()
    )
    return LandmarkModel(labels, shapes, _fit_actions(simulated, action_rng) if simulated else None)


def _fit_shapes(
    points: np.ndarray,
    classes: np.ndarray,
    chances: np.ndarray,
    rng: np.random.Generator,
    report: LossReport | None,
) -> Network:
    features = np.concatenate([shape_features(part) for part in _parts(points)])
    centre = features.mean(axis=0)
    features -= centre
    # Noise stops the network from leaning on fine detail, in which hands and trackers differ.
    noise = _FEATURE_NOISE * rng.standard_normal((16 * _BATCH, len(centre)), np.float32)
    batches = (
        (features[rows] + noise[rng.integers(len(noise) - _BATCH) :][:_BATCH], classes[rows])
        for rows in rng.choice(len(classes), (_SHAPE_UPDATES, _BATCH), p=chances)
    )
    sizes = (len(centre), *_SHAPE_LAYERS, 1 + classes.max())
    network = fit_network(sizes, batches, _SHAPE_UPDATES, rng, report)
    first, *others = network.layers
    return Network((replace(first, bias=first.bias - centre @ first.weight), *others))


def _probabilities(scores: np.ndarray) -> np.ndarray:
    return np.exp(log_softmax(scores).clip(-30))


def _parts(rows: np.ndarray) -> Iterator[np.ndarray]:
    """Pieces small enough for the processor's cache."""
    return (rows[first : first + 1024] for first in range(0, len(rows), 1024))


def _held_frames(clip: Clip) -> np.ndarray:
    """The frames that show the letter, and not the hand on its way up or down."""
    points = np.asarray(clip.points, float)
    points = points[visible(points)]
    if len(points) <= 2:
        return points
    hands = normalised(points)
    middle = np.median(hands[len(hands) // 4 : len(hands) - len(hands) // 4], axis=0)
    typical = np.argsort(lengths(hands - middle).mean(axis=1))[: (len(hands) + 1) // 2]
    return points[typical[:: -(-len(typical) // _CLIP_FRAMES)]]


def _fit_actions(simulated: Simulated, rng: np.random.Generator) -> Network:
    steps = summarise_steps(simulated.stream)
    centres, taps = np.arange(BEHIND, len(steps) - AHEAD), np.arange(-BEHIND, AHEAD + 1)
    features = np.concatenate(
        [movement_features(steps[c[:, None] + taps]) for c in _parts(centres)]
    )
    picks = rng.integers(len(centres), size=(_ACTION_UPDATES, _BATCH))
    return fit_network(
        (features.shape[1], *_ACTION_LAYERS, len(Action)),
        ((features[rows], simulated.actions[BEHIND + rows]) for rows in picks),
        _ACTION_UPDATES,
        rng,
    )
