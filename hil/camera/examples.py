"""Pictures and videos of letters, made ready for training."""

from collections.abc import Iterable, Iterator

import numpy as np

from glovebench.core.letters.training import LetterPicture
from glovebench.hil.camera.files import Picture, is_image
from glovebench.hil.camera.pictures import paper_input, read_image, shots
from glovebench.hil.camera.tracker import Tracker

_NO_HAND = np.full((21, 3), np.nan)


def picture_of(tracker: Tracker, image: np.ndarray, letter: str, signer: str) -> LetterPicture:
    points, grey = tracker.find(image), paper_input(image)
    if points is None:
        return LetterPicture(letter, signer, np.zeros(1), _NO_HAND[None], grey)
    return LetterPicture(letter, signer, np.zeros(1), points[None], grey, _corner(image, points))


def _corner(image: np.ndarray, points: np.ndarray) -> np.ndarray | None:
    """The largest square at a top corner that keeps a finger's width from every landmark."""
    clearance = 0.12 * np.ptp(points[:, :2], axis=0).max()
    for flipped, x in (image, points[:, 0]), (image[:, ::-1], image.shape[1] - points[:, 0]):
        side = int(np.maximum(x, points[:, 1]).min() - clearance)
        if side >= max(12, min(image.shape[:2]) // 8):
            return paper_input(np.ascontiguousarray(flipped[:side, :side]))
    return None


def read_examples(pictures: Iterable[Picture]) -> Iterator[LetterPicture]:
    stills = Tracker(stills=True)
    for path, letter, signer in pictures:
        if is_image(path):
            yield picture_of(stills, read_image(path), letter, signer)
            continue
        tracker = Tracker(stills=False)
        seen = [(t, tracker.find(image), paper_input(image)) for t, image in shots(str(path))]
        points = np.array([_NO_HAND if each is None else each for _, each, _ in seen])
        time_s = np.array([each[0] for each in seen])
        yield LetterPicture(letter, signer, time_s, points, seen[len(seen) // 2][2])
