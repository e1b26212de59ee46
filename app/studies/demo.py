"""Train on simulated signers, then listen to one whom the model has not seen."""

from __future__ import annotations

from dataclasses import dataclass

from glovebench.core.recognise.contract import Word
from glovebench.core.recognise.model import Model
from glovebench.core.score.words import word_errors
from glovebench.core.stream.frames import Frames
from glovebench.core.stream.source import Truth
from glovebench.hil.glove import Glove
from glovebench.hil.listen import random_sentences
from glovebench.sim.glove import VirtualGlove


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

    @property
    def word_error_rate(self) -> float:
        return sum(each.errors for each in self.sentences) / len(self.truth.words)


def run_demo(model: Model, seed: int, sentences: int) -> Demo:
    """Every word goes the whole way: motion, sensors, bytes, radio, decoder, recogniser."""
    recogniser = model.recogniser()
    results, pieces = [], []
    with Glove(VirtualGlove(seed=seed)) as glove:
        for signed in map(tuple, random_sentences(model.labels, sentences, seed)):
            glove.sign(*signed)
            pieces.append(glove.read())
            results.append(Sentence(signed, tuple(recogniser.feed(pieces[-1]))))
        results[-1] = Sentence(results[-1].signed, (*results[-1].heard, *recogniser.flush()))
        return Demo(tuple(results), Frames.concatenate(pieces), glove.truth())
