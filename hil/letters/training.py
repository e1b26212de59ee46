"""Trains and scores letter models on folders of pictures."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from string import ascii_uppercase

import numpy as np

from glovebench.core.errors import InputError
from glovebench.core.letters.examples import Clip
from glovebench.core.letters.model import train_landmarks
from glovebench.core.recognise.methods import check_trainable
from glovebench.core.recognise.network import LossReport
from glovebench.core.spell.paper_cnn import BLANK, EPOCHS, PaperCnn
from glovebench.core.store.letters import LetterModel, letter_method
from glovebench.hil.letters.files import Picture, is_image
from glovebench.hil.sources.camera import paper_input, read_image, shots
from glovebench.hil.sources.tracker import Tracker
from glovebench.sim.letters import simulated_letters

_NO_HAND = np.full((21, 3), np.nan)


@dataclass(frozen=True, eq=False)
class Example:
    """A picture as both methods see it. `blank` is a corner of it without the hand, if any."""

    letter: str
    signer: str
    time_s: np.ndarray
    points: np.ndarray
    grey: np.ndarray
    blank: np.ndarray | None = None

    @classmethod
    def of_image(cls, tracker: Tracker, image: np.ndarray, letter: str, signer: str) -> Example:
        points = tracker.find(image)
        if points is None:
            return cls(letter, signer, np.zeros(1), _NO_HAND[None], paper_input(image))
        return cls(
            letter, signer, np.zeros(1), points[None], paper_input(image), _corner(image, points)
        )


def _corner(image: np.ndarray, points: np.ndarray) -> np.ndarray | None:
    """The largest square at a top corner that keeps a finger's width from every landmark."""
    clearance = 0.12 * np.ptp(points[:, :2], axis=0).max()
    for flipped, x in (image, points[:, 0]), (image[:, ::-1], image.shape[1] - points[:, 0]):
        side = int(np.maximum(x, points[:, 1]).min() - clearance)
        if side >= max(12, min(image.shape[:2]) // 8):
            return paper_input(np.ascontiguousarray(flipped[:side, :side]))
    return None


def read_examples(pictures: Iterable[Picture]) -> Iterator[Example]:
    with closing(Tracker(stills=True)) as stills:
        for path, letter, signer in pictures:
            if is_image(path):
                yield Example.of_image(stills, read_image(path), letter, signer)
                continue
            with closing(Tracker(stills=False)) as tracker:
                seen = [
                    (t, tracker.find(image), paper_input(image)) for t, image in shots(str(path))
                ]
            points = np.array([_NO_HAND if each is None else each for _, each, _ in seen])
            time_s = np.array([each[0] for each in seen])
            yield Example(letter, signer, time_s, points, seen[len(seen) // 2][2])


def check_method(method: str) -> None:
    if letter_method(method) is PaperCnn:
        check_trainable(method)


def train_letters(
    examples: Sequence[Example],
    method: str = "default",
    seed: int = 0,
    epochs: int = EPOCHS,
    report: LossReport | None = None,
) -> LetterModel:
    """The default method adds the virtual hand's letters, unless the alphabet is another."""
    letters = [each.letter for each in examples]
    if letter_method(method) is PaperCnn:
        corners = [each.blank for each in examples if each.blank is not None]
        corners = corners[:: 1 + len(corners) * len(set(letters)) // (2 * len(letters))]
        images = np.array([each.grey for each in examples] + corners)
        return PaperCnn.fit(images, letters + [BLANK] * len(corners), seed, epochs, report)
    found = [each for each in examples if each.letter and np.isfinite(each.points).any()]
    clips = [Clip(each.time_s, each.points, each.letter, each.signer) for each in found]
    if not clips:
        raise InputError("no hand was found in any of the pictures")
    is_asl = {clip.letter for clip in clips} <= set(ascii_uppercase)
    return train_landmarks(clips, simulated_letters(seed) if is_asl else None, seed, report)


def name_examples(model: LetterModel, examples: Sequence[Example]) -> list[str]:
    if isinstance(model, PaperCnn):
        return [each.label for each in model.classify(np.array([each.grey for each in examples]))]
    names = []
    for clip in examples:
        if len(clip.time_s) == 1:
            names.append(model.classify(clip.points)[0].label)
            continue
        reader = model.reader()
        frames = zip(clip.time_s.tolist(), clip.points, strict=True)
        typed = [word for frame in frames for word in reader.feed(*frame)] + reader.flush()
        names.append("".join(word.text for word in typed))
    return names


def score_by_signer(
    examples: Sequence[Example], fit: Callable[[Sequence[Example]], LetterModel]
) -> Iterator[tuple[str, Counter[tuple[str, str]]]]:
    """Each signer's counts of (letter, heard), with a model that `fit` made without them."""
    for signer in dict.fromkeys(each.signer for each in examples):
        own = [each for each in examples if each.signer == signer]
        heard = name_examples(fit([e for e in examples if e.signer != signer]), own)
        yield signer, Counter(zip((each.letter for each in own), heard, strict=True))
