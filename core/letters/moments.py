"""What a camera or a glove hands to the speller."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from glovebench.core.inspect.gaps import Gap
from glovebench.core.letters.counting import SPACE
from glovebench.core.letters.speller import Speller
from glovebench.core.recognise.contract import Prediction, Word
from glovebench.core.stream.batch import Batch

_GLOVE_SPACE_S = 1.0  # between two letters; a glove never leaves the view


@dataclass(frozen=True, eq=False)
class Moment:
    """What was typed at one time, and what there was to see. A `Word` may be a space."""

    time_s: float
    typed: list[Word]
    current: Prediction | None = None
    has_hand: bool = True
    image: np.ndarray | None = None
    points: np.ndarray | None = None
    counts_frames: bool = False
    batch: Batch | None = None
    gaps: Sequence[Gap] = ()

    def apply(self, speller: Speller) -> None:
        for each in in_order(self.typed, self.gaps):
            if isinstance(each, Gap):
                speller.gap()
            else:
                speller.space() if each.text == SPACE else speller.type(each)
        if not self.counts_frames:
            speller.tick(self.time_s, self.has_hand, bool(self.current or self.typed))


def in_order(words: Sequence[Word], gaps: Sequence[Gap]) -> list[Word | Gap]:
    both: list[Word | Gap] = [*gaps, *words]
    return sorted(both, key=lambda each: each.end_s) if gaps else both


def glove_moments(heard: Iterable[tuple[Batch, list[Word], list[Gap]]]) -> Iterator[Moment]:
    """From each piece of a glove's stream, with the letters that it completed and its gaps."""
    last_s, time_s = np.inf, 0.0
    for batch, letters, gaps in heard:
        typed = []
        for letter in letters:
            if letter.start_s - last_s > _GLOVE_SPACE_S:
                typed.append(Word(SPACE, last_s, letter.start_s, 1.0))
            typed.append(letter)
            last_s = letter.end_s
        current = Prediction(letters[-1].text, letters[-1].confidence) if letters else None
        time_s = float(batch.frames.time_s[-1]) if len(batch.frames) else time_s
        yield Moment(time_s, typed, current, batch=batch, gaps=gaps)
