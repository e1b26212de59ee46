"""`evaluate`, with a method so simple that every score can be worked out by hand."""

from dataclasses import dataclass, field

import numpy as np
import pytest

from glovebench.core.data import Dataset, Frames, Layout, Recording, Span
from glovebench.core.recognise.contract import Word
from glovebench.core.recognise.methods import METHODS
from glovebench.core.recognise.model import Method
from glovebench.core.score.evaluation import CrossValidation, evaluate
from glovebench.core.score.folds import deal, make_folds
from glovebench.core.score.interval import wilson

LAYOUT = Layout.named(["flex"])


@dataclass
class Nearest:
    """Names a take by the training take of the nearest level. In a stream it hears one word."""

    levels: np.ndarray
    labels: np.ndarray
    draw: float
    fed: list = field(default_factory=list)

    def probabilities(self, takes, calibrated):
        nearest = [np.abs(self.levels - take.mean()).argmin() for take in takes]
        return np.eye(self.labels.max() + 1)[self.labels[nearest]]

    def recogniser(self, labels, rate_hz, calibrated):
        return self

    def feed(self, frames):
        self.fed.append(frames.values[:, 0])
        return []

    def flush(self):
        return [Word("low", 0, 0.1, 1)]


@pytest.fixture
def engines(monkeypatch):
    """Makes "nearest" a method, and lists the engine of each fold."""
    fitted = []

    def fit(corpus, rng):
        levels, labels = zip(*((e.take.mean(), e.label) for e in corpus.examples), strict=True)
        fitted.append(Nearest(np.array(levels), np.array(labels), rng.random()))
        return fitted[-1]

    monkeypatch.setitem(METHODS, "nearest", Method(fit, None))
    return fitted


def held(levels, repeats=1):
    """Folds by signer, from each signer's levels for "low" and "high"."""
    recordings = [
        Recording.of_take(Frames.at_rate(LAYOUT, 10, np.full((11, 1), level)), label, signer)
        for signer, own in levels.items()
        for label, level in zip(["low", "high"] * repeats, own * repeats, strict=True)
    ]
    return make_folds(Dataset(LAYOUT, 10, tuple(recordings)))


ODD_ONE_OUT = {"ann": (0, 10), "bo": (1, 11), "cy": (20, 30)}


def test_no_fold_is_trained_on_the_signer_that_it_is_tested_on(engines):
    result = evaluate(held(ODD_ONE_OUT), "nearest")
    assert [sorted(each.levels) for each in engines] == [
        [1, 11, 20, 30], [0, 10, 20, 30], [0, 1, 10, 11],
    ]  # fmt: skip
    assert result.confusions == [("low", "high", 1)]  # only cy's own takes could have taught it


def test_takes_are_counted_by_signer_and_by_pair(engines):
    messages = []
    result = evaluate(held(ODD_ONE_OUT, 2), "nearest", progress=messages.append)
    assert (result.unit, result.folds, result.takes) == ("signer", 3, 12)
    assert (result.right_by_group, result.takes_by_group) == ([4, 4, 2], [4, 4, 4])
    assert result.pairs == {("low", "low"): 4, ("high", "high"): 6, ("low", "high"): 2}
    assert result.accuracy == 10 / 12
    assert messages[:3] == [f"Fold {n} of 3: training on 8 takes" for n in (1, 2, 3)]


def test_the_interval_is_of_the_takes_that_were_right():
    result = CrossValidation("signer", 2, right_by_group=[8, 8], takes_by_group=[10, 10])
    assert result.interval == wilson(16, 20)


def test_calibration_scales_a_stranger_by_their_own_range(engines):
    result = evaluate(held(ODD_ONE_OUT), "nearest", calibrated=True)
    assert result.right_by_group[2] == 2
    streamed = np.concatenate(engines[2].fed)
    assert (streamed.min(), streamed.max()) == pytest.approx((0.5, 10.5))


def test_single_takes_are_also_heard_in_sentences_of_three(engines):
    result = evaluate(held(ODD_ONE_OUT, 2), "nearest")
    stream, words = result.sample
    assert result.joined_takes
    assert (len(stream.spans), words) == (3, [Word("low", 0, 0.1, 1)])
    assert set(stream.frames.values.flat) == {0, 10}  # the first signer's
    assert result.streams.words == 12
    assert result.streams.seconds == pytest.approx(3 * (3.2 + 1))


def test_the_seed_fixes_the_training_and_the_sentences(engines):
    folds = held(ODD_ONE_OUT, 6)
    for options in {}, {"seed": 0}, {"seed": 1}:
        evaluate(folds, "nearest", **options)
    assert engines[0].draw == engines[3].draw != engines[6].draw
    default, same, other = (np.concatenate(each.fed).tolist() for each in engines[::3])
    assert default == same != other


def continuous(rows, spans, copies=1):
    frames = Frames.at_rate(LAYOUT, 10, np.zeros((rows, 1)))
    recordings = [Recording(frames, spans, signer) for signer in "ab" * copies]
    return deal(Dataset(LAYOUT, 10, tuple(recordings)), "signer", 5)


@pytest.mark.parametrize("spans", [[(1, 2)], [(0, 3), (3, 3)], [(0, 1), (2, 3)]])
def test_a_recording_that_is_more_than_one_take_is_heard_as_it_is(engines, spans):
    folds = continuous(31, tuple(Span("low", *span) for span in spans))
    result = evaluate(folds, "nearest")
    assert not result.joined_takes
    assert result.sample[0] is folds.dataset.recordings[0]
    assert (result.streams.words, result.streams.seconds) == (2 * len(spans), 6)


def test_only_a_folds_first_rows_are_fed_singly(engines, monkeypatch):
    monkeypatch.setattr("glovebench.core.score.evaluation._TIMED_ROWS", 40)
    evaluate(continuous(31, (Span("low", 1, 2),), copies=3), "nearest")
    for engine in engines:
        assert [len(rows) for rows in engine.fed] == [1] * 40 + [22, 31]


def test_one_single_take_among_streams_is_reported_as_joined(engines):
    streams = continuous(31, (Span("low", 1, 2),)).dataset.recordings
    single = Recording.of_take(streams[0].frames, "low", "a")
    assert evaluate(
        deal(Dataset(LAYOUT, 10, (*streams, single)), "signer", 5), "nearest"
    ).joined_takes
