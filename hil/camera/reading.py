"""Letters from a camera, a video or single images, with either kind of model."""

from collections.abc import Iterable, Iterator

import numpy as np

from glovebench.core.letters.counting import CountingRule
from glovebench.core.letters.moments import Moment
from glovebench.core.letters.paper_cnn import PaperCnn
from glovebench.core.letters.training import LetterModel
from glovebench.core.recognise.contract import Prediction, Word
from glovebench.hil.camera.pictures import Shot, paper_input, region
from glovebench.hil.camera.tracker import Tracker

_SHOWN_AGAIN_S, _LONGEST_S = 0.1, 10.0


def video_moments(model: LetterModel, shots: Iterable[Shot]) -> Iterator[Moment]:
    if isinstance(model, PaperCnn):
        rule = CountingRule()
        for time_s, image in shots:
            (seen,) = model.classify(paper_input(region(image))[None])
            typed = [
                Word(text, time_s, time_s, seen.confidence)
                for text in [rule.feed(seen.label)]
                if text
            ]
            yield Moment(time_s, typed, seen, bool(seen.label), region(image), counts_frames=True)
        return
    reader, tracker = model.reader(), Tracker(stills=False)
    time_s, points = 0.0, None
    for next_s, image in shots:
        # A video of a still hand may leave frames out. Each is shown until the next.
        if points is not None and next_s - time_s > 2 * _SHOWN_AGAIN_S:
            shown_s = np.arange(time_s, min(next_s, time_s + _LONGEST_S), _SHOWN_AGAIN_S)
            for again_s in shown_s[1:].tolist():
                yield Moment(again_s, reader.feed(again_s, points), reader.current)
        time_s, points = next_s, tracker.find(image)
        typed = reader.feed(time_s, points)
        yield Moment(time_s, typed, reader.current, points is not None, image, points)
    yield Moment(time_s, reader.flush(), has_hand=False)


class StillReader:
    """Names the letter in single images. The label is empty where there is no hand."""

    def __init__(self, model: LetterModel) -> None:
        self._model = model
        self._tracker = None if isinstance(model, PaperCnn) else Tracker(stills=True)

    def read(self, image: np.ndarray) -> Moment:
        points = self._tracker.find(image) if self._tracker else None
        if self._tracker and points is None:
            return Moment(0.0, [], Prediction("", 0.0), False, image)
        (seen,) = self._model.classify((paper_input(image) if points is None else points)[None])
        typed = [Word(seen.label, 0.0, 0.0, seen.confidence)] if seen.label else []
        return Moment(0.0, typed, seen, bool(seen.label), image, points, counts_frames=True)
