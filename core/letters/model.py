"""The landmark model: one network names handshapes, and another tells how the hand moves."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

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
from glovebench.core.recognise.contract import Prediction
from glovebench.core.recognise.network import Network, fit_network, log_softmax

_BATCH = 256
_SHAPE_LAYERS, _SHAPE_UPDATES = (192, 96), 2000
_ACTION_LAYERS, _ACTION_UPDATES = (128, 48), 2000
_CLIP_FRAMES = 8
_OWN_ROWS = 30_000
_HALF_TRUST = 10  # images of a letter at which they weigh half as much as the simulated ones


@dataclass(frozen=True, eq=False)
class LandmarkModel:
    """`shapes` scores no letter and then each label. Without `actions`, speed alone is used."""

    labels: tuple[str, ...]
    centre: np.ndarray
    shapes: Network
    actions: Network | None

    def classify(self, points: np.ndarray) -> list[Prediction]:
        """The likeliest letter in each still of `points[n, 21, 3]`, or "" if it has no hand."""
        points = np.asarray(points, float)
        if points.shape[1:] != (LANDMARKS, 3):
            raise InputError(f"each hand is 21 points of x, y and z, not {points.shape[1:]}")
        predictions = [Prediction("", 0.0)] * len(points)
        if len(found := np.flatnonzero(visible(points))):
            for at, odds in zip(found, self._shapes(points[found])[:, 1:], strict=True):
                predictions[at] = Prediction(self.labels[odds.argmax()], float(odds.max()))
        return predictions

    def reader(self) -> LetterReader:
        return LetterReader(self.labels, lambda hand: self._shapes(hand[None])[0], self._actions)

    def tensors(self) -> Mapping[str, np.ndarray]:
        named = {"centre": self.centre}
        for name, network in (("shapes", self.shapes), ("actions", self.actions)):
            for part, layers in vars(network).items() if network else ():
                named |= {f"{name}.{part}.{depth}": layer for depth, layer in enumerate(layers)}
        return named

    @classmethod
    def restore(cls, labels: Sequence[str], tensors: Mapping[str, np.ndarray]) -> LandmarkModel:
        def network(name: str) -> Network:
            depths = range(sum(key.startswith(f"{name}.weights.") for key in tensors))
            return Network(
                tuple(tensors[f"{name}.weights.{depth}"] for depth in depths),
                tuple(tensors[f"{name}.biases.{depth}"] for depth in depths),
            )

        try:
            actions = network("actions") if "actions.weights.0" in tensors else None
            model = cls(tuple(labels), tensors["centre"], network("shapes"), actions)
            hands = np.arange((BEHIND + 1 + AHEAD) * LANDMARKS * 3.0).reshape(-1, LANDMARKS, 3)
            sizes = model._shapes(hands).shape[1], len(model._actions(summarise_steps(hands)))
        except (KeyError, ValueError):
            sizes = (0, 0)
        if sizes != (1 + len(labels), len(Action)):
            raise InputError("this letter model is damaged or of another version: train it again")
        return model

    def _shapes(self, points: np.ndarray) -> np.ndarray:
        return _probabilities(self.shapes, shape_features(points) - self.centre)

    def _actions(self, window: np.ndarray) -> np.ndarray:
        if self.actions:
            return _probabilities(self.actions, movement_features(window[None]))[0]
        odds = np.zeros(len(Action))
        odds[Action.HOLD] = stillness(window)
        odds[Action.MOVE] = 1 - odds[Action.HOLD]
        return odds


def train_landmarks(
    own: Sequence[Clip], simulated: Simulated | None = None, seed: int = 0
) -> LandmarkModel:
    """A letter's own examples weigh more against the simulated ones the more there are."""
    if seed < 0:
        raise InputError(f"the seed must be 0 or more, not {seed}")
    shape_rng, action_rng = np.random.default_rng(seed).spawn(2)
    shown = [(clip.letter, frames) for clip in own if len(frames := _held_frames(clip))]
    names = {letter for letter, _ in shown} | set(simulated.letters.tolist() if simulated else ())
    labels = tuple(sorted(names - {""}))
    if len(labels) < 2:
        raise InputError("training needs images of at least two letters in which a hand is found")
    points, letters, weights = [], [], []
    if simulated:
        points.append(simulated.stills)
        letters.append(simulated.letters)
        weights.append(np.full(len(simulated.letters), len(labels) / len(simulated.letters)))
    for letter in sorted({letter for letter, _ in shown}):
        frames = np.concatenate([frames for name, frames in shown if name == letter])
        rows = _OWN_ROWS // len(labels)
        trust = len(frames) / (len(frames) + _HALF_TRUST) if simulated else 1.0
        points.append(varied(frames[shape_rng.integers(len(frames), size=rows)], shape_rng))
        letters.append(np.full(rows, letter))
        weights.append(np.full(rows, trust / rows))
    features = np.concatenate([shape_features(part) for each in points for part in _parts(each)])
    centre = features.mean(axis=0)
    features -= centre
    classes = np.searchsorted(("", *labels), np.concatenate(letters))
    chances = np.concatenate(weights)
    picks = shape_rng.choice(len(classes), (_SHAPE_UPDATES, _BATCH), p=chances / chances.sum())
    shapes = fit_network(
        (len(centre), *_SHAPE_LAYERS, 1 + len(labels)),
        ((features[rows], classes[rows]) for rows in picks),
        _SHAPE_UPDATES,
        shape_rng,
    )
    return LandmarkModel(labels, centre, shapes, simulated and _fit_actions(simulated, action_rng))


def _probabilities(network: Network, features: np.ndarray) -> np.ndarray:
    return np.exp(log_softmax(network.activations(features)[-1]).clip(-30))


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
