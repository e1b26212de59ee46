"""MediaPipe's palm detector and landmark network, run in LiteRT on squares cut from a picture."""

import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from glovebench.core.errors import needs_extra
from glovebench.hil.camera.pictures import cut_out
from glovebench.hil.camera.weights import LANDMARKS, PALM, weights

# The sizes and shifts here are those that the models were trained with.
_PALM_SIDE, _HAND_SIDE, _DEPTH_SCALE = 192, 224, 0.4
_STEADY = [0, 1, 2, 3, 5, 6, 9, 10, 13, 14, 17, 18]  # landmarks that bending hardly moves
_OVERLAP = 0.3


def _anchors(cells: int, each: int) -> np.ndarray:
    middles = (np.arange(cells) + 0.5) / cells - 0.5
    return np.stack(np.meshgrid(middles, middles), axis=2).reshape(-1, 2).repeat(each, axis=0)


_ANCHORS = np.concatenate([_anchors(24, 2), _anchors(12, 6)])


class Square(NamedTuple):
    """In a picture's pixels: `centre[2]`, and `axes[2, 2]` from left to right and top to bottom."""

    centre: np.ndarray
    axes: np.ndarray

    @classmethod
    def upright(cls, centre: np.ndarray, up: np.ndarray, side: float) -> "Square":
        x, y = up / (math.hypot(*up) or 1)
        return cls(centre, side * np.array([[-y, x], [-x, -y]]))

    @classmethod
    def around(cls, points: np.ndarray) -> "Square":
        """Where the landmark network wants a hand with those `points[21, 3]`."""
        flat = points[:, :2]
        axes = cls.upright(flat[0], (flat[5] + flat[13] + 2 * flat[9]) / 4 - flat[0], 1).axes
        along = flat[_STEADY] @ axes.T
        low, high = along.min(axis=0), along.max(axis=0)
        middle = (low + high) / 2 - (0, 0.1 * (high - low)[1])
        return cls(middle @ axes, 2 * (high - low).max() * axes)

    @property
    def side(self) -> float:
        return math.hypot(*self.axes[0])

    def mirrored(self) -> "Square":
        return Square(self.centre, self.axes * [[-1], [1]])


class Hand(NamedTuple):
    """`points[21, 3]` in the picture's pixels. `presence` is the chance that it is a hand."""

    points: np.ndarray
    presence: float


@contextmanager
def _hushed() -> Iterator[None]:
    """LiteRT's C++ side logs to standard error as it starts, whatever it is told."""
    kept, nothing = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    os.dup2(nothing, 2)
    try:
        yield
    finally:
        os.dup2(kept, 2)
        os.close(kept)
        os.close(nothing)


class _Network:
    def __init__(self, name: str, side: int) -> None:
        try:
            from ai_edge_litert.interpreter import Interpreter
        except ImportError as error:
            raise needs_extra(f"finding hands ({error})", "camera") from error
        content, self._side = weights(name), side
        with _hushed():
            self._interpreter = Interpreter(model_content=content, num_threads=1)
            self._interpreter.allocate_tensors()
        (self._input,) = (each["index"] for each in self._interpreter.get_input_details())
        self._outputs = [each["index"] for each in self._interpreter.get_output_details()[:2]]

    def __call__(self, image: np.ndarray, square: Square, repeats_edge: bool) -> list[np.ndarray]:
        pixels = cut_out(image, *square, self._side, repeats_edge)
        self._interpreter.set_tensor(self._input, pixels[None] * np.float32(1 / 255))
        self._interpreter.invoke()
        return [self._interpreter.get_tensor(each)[0].astype(float) for each in self._outputs]


class HandNetworks:
    def __init__(self) -> None:
        self._palms, self._landmarks = _Network(PALM, _PALM_SIDE), _Network(LANDMARKS, _HAND_SIDE)

    def palm(self, image: np.ndarray, square: Square) -> tuple[Square, float]:
        """Where the likeliest hand in that part of the picture would be, and its chance."""
        boxes, logits = self._palms(image, square, False)
        chances = 1 / (1 + np.exp(-logits[:, 0].clip(-50, 50)))
        best, boxes = chances.argmax(), boxes.reshape(len(boxes), -1, 2) / _PALM_SIDE
        middles, sides = boxes[:, 0] + _ANCHORS, np.abs(boxes[:, 1, 0]) + 1e-6
        reach = (sides + sides[best])[:, None] / 2 - np.abs(middles - middles[best])
        shared = reach.clip(0, np.minimum(sides, sides[best])[:, None]).prod(axis=1)
        is_same = shared / (sides**2 + sides[best] ** 2 - shared) > _OVERLAP
        votes = chances * is_same * (chances >= min(0.5, chances[best]))
        middle, side, up = (
            np.average(each, axis=0, weights=votes)
            for each in (middles, sides, boxes[:, 4] - boxes[:, 2])  # from wrist to middle finger
        )
        palm = Square.upright(
            square.centre + middle @ square.axes, up @ square.axes, float(side) * square.side
        )
        return Square(palm.centre - palm.axes[1] / 2, 2.6 * palm.axes), float(chances[best])

    def hand(self, image: np.ndarray, square: Square) -> Hand:
        found, presence = self._landmarks(image, square, True)
        points = found.reshape(-1, 3) / _HAND_SIDE
        points[:, :2] = square.centre + (points[:, :2] - 0.5) @ square.axes
        points[:, 2] *= square.side / _DEPTH_SCALE
        return Hand(points, presence.item())
