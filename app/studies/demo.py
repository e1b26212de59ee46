"""Train on simulated signers, then listen to one whom the model has not seen."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from glovebench.core.recognise.contract import Word
from glovebench.core.recognise.model import Model
from glovebench.core.score.stream import StreamScore, feed_singly
from glovebench.core.score.words import word_errors
from glovebench.core.stream.frames import Frames
from glovebench.core.stream.source import Truth
from glovebench.hil.glove import Glove
from glovebench.hil.listen import random_sentences
from glovebench.sim.glove import VirtualGlove

_POSES = 6


@dataclass(frozen=True)
class Sentence:
    signed: tuple[str, ...]
    heard: tuple[Word, ...]

    @property
    def errors(self) -> int:
        return word_errors(self.signed, [word.text for word in self.heard])


@dataclass(frozen=True, eq=False)
class Demo:
    sentences: tuple[Sentence, ...]
    frames: Frames
    truth: Truth
    timing: StreamScore
    poses: tuple[tuple[str, np.ndarray], ...]

    @property
    def word_error_rate(self) -> float:
        return sum(each.errors for each in self.sentences) / len(self.truth.words)


def run_demo(model: Model, seed: int, sentences: int) -> Demo:
    """Every word goes the whole way: motion, sensors, bytes, radio, decoder, recogniser."""
    recogniser = model.recogniser()
    results, pieces, heard, heard_at_s = [], [], list[Word](), list[float]()
    poses: list[tuple[str, np.ndarray]] = []
    with Glove(wearer := VirtualGlove(seed=seed)) as glove:
        for signed in random_sentences(model.labels, sentences, seed):
            glove.sign(*signed)
            pieces.append(glove.read())
            earlier = len(heard)
            feed_singly(recogniser, pieces[-1], heard, heard_at_s)
            heard += recogniser.flush() if len(pieces) == sentences else []
            results.append(Sentence(tuple(signed), tuple(heard[earlier:])))
            for span in glove.truth().words[len(poses) : _POSES] if len(poses) < _POSES else ():
                middle_s = np.array([(span.start_s + span.end_s) / 2])
                poses.append((span.label, wearer.landmarks(middle_s)[0]))
    frames, timing = Frames.concatenate(pieces), StreamScore()
    timing.add(wearer.truth().words, heard, float(frames.time_s[-1]), heard_at_s)
    return Demo(tuple(results), frames, wearer.truth(), timing, tuple(poses))
