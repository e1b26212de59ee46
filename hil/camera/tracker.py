"""Finds a hand's landmarks in pictures, and follows them through a video."""

from itertools import cycle

import numpy as np

from glovebench.hil.camera.networks import Hand, HandNetworks, Square
from glovebench.hil.camera.pictures import brightened

_UP, _DOWN, _LEFT, _RIGHT = (0, -1), (0, 1), (-1, 0), (1, 0)
# The detector misses a hand that fills the picture or is small in it, and many that point down or
# sideways. So it is shown several squares: each a multiple of the picture's side, and its way up.
_WHOLE = 1.0, _UP
_TURNED = (1.2, _DOWN), (1.2, _RIGHT), (1.2, _LEFT)
_STILL_VIEWS = (1.5, _UP), _WHOLE, *_TURNED, (2.2, _UP), (0.65, _UP)
_VIDEO_VIEWS = [view for other in ((1.5, _UP), *_TURNED) for view in (_WHOLE, other)]
_LIKELY, _SURE, _FAINT = 0.5, 0.9, 0.1  # a faint palm counts only if the landmarks are sure


class Tracker:
    """For one video, whose hand it follows from frame to frame, or for unrelated `stills`."""

    def __init__(self, stills: bool) -> None:
        self._networks, self._stills = HandNetworks(), stills
        self._views = cycle(_VIDEO_VIEWS)
        self._followed: Square | None = None

    def find(self, image: np.ndarray) -> np.ndarray | None:
        """`points[21, 3]` in the pixels of an RGB image, or `None` if it shows no hand."""
        image = brightened(image)
        return self._in_still(image) if self._stills else self._in_frame(image)

    def _in_frame(self, image: np.ndarray) -> np.ndarray | None:
        square = self._followed
        if not square:
            square, chance = self._networks.palm(image, _view(image, *next(self._views)))
            if chance < _LIKELY:
                return None
        points, presence = self._networks.hand(image, square)
        if presence < _LIKELY:
            if self._followed:
                self._followed, self._views = None, cycle(_VIDEO_VIEWS)
            return None
        self._followed = Square.around(points)
        return points

    def _in_still(self, image: np.ndarray) -> np.ndarray | None:
        found = []
        for view in _STILL_VIEWS:
            square, chance = self._networks.palm(image, _view(image, *view))
            if chance < _FAINT or (first := self._networks.hand(image, square)).presence < _FAINT:
                continue
            hand = self._looked_at_again(image, first)
            if hand.presence > (_LIKELY if chance > _LIKELY else _SURE):
                found.append(hand)
            if chance > _LIKELY and hand.presence > _SURE:
                break
        return max(found, key=lambda each: each.presence).points if found else None

    def _looked_at_again(self, image: np.ndarray, first: Hand) -> Hand:
        """Framed by its own landmarks, as it is and in a mirror, which err differently."""
        square = Square.around(first.points)
        a, b = (self._networks.hand(image, each) for each in (square, square.mirrored()))
        return Hand((a.points + b.points) / 2, (a.presence + b.presence) / 2)


def _view(image: np.ndarray, zoom: float, up: tuple[int, int]) -> Square:
    size = np.array(image.shape[1::-1])
    return Square.upright(size / 2, np.array(up), zoom * size.max())
