"""The exported C says what Python says."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import glovebench as gb
from glovebench.core.data import Channel, Layout
from glovebench.core.score.words import word_errors
from glovebench.core.stream.resample import resample
from glovebench.sim.strategies import cases
from support.exported import Compiled, one_handed_words, tiny_model
from support.real_data import asl_glove, auslan, gesture_halves

pytestmark = pytest.mark.needs("cc")
LABELS = (
    'say "hi"',
    "back\\",
    "??/",
    "*/ #error",
    "%s%n",
    "안녕",
    "ğ\u202e",
    "\\x41",
    "!",
    "A",
    "a",
    "0",
)


def in_python(model, frames, calibration=None):
    recogniser = model.recogniser(calibration)
    return [each.text for each in recogniser.feed(frames) + recogniser.flush()]


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    return Compiled(tiny_model(), tmp_path_factory.mktemp("c"))


@pytest.fixture(scope="module")
def signed():
    with gb.open_glove("sim://?board.hands=right&signer.id=301") as glove:
        glove.sign(*one_handed_words(12) * 3)
        return resample(glove.read(), tiny_model().layout, 36)


@settings(max_examples=60)
@given(case=cases(one_handed_words(12)))
def test_the_words_are_the_same_under_any_fault(compiled, case):
    model, (frames, _) = tiny_model(), case.played
    assert compiled.words(resample(frames, model.layout, 36)) == in_python(model, frames)


@settings(max_examples=60)
@given(
    st.lists(st.tuples(st.integers(0, 900), st.integers(9, 60), st.integers(0, 16)), max_size=4),
    st.sampled_from([np.nan, np.inf, 3e38, -3e38, 0, 1023]),
)
def test_the_words_are_the_same_while_channels_are_lost_or_wild(compiled, signed, holes, value):
    values = signed.values.copy()
    for first, length, column in holes:
        values[first : first + length, column] = value
    frames = replace(signed, values=values)
    assert compiled.words(frames) == in_python(tiny_model(), frames)


def test_a_reading_that_fails_now_and_then_costs_no_word(compiled, signed):
    values = signed.values.copy()
    values[5::11, 11:] = np.nan
    assert compiled.words(replace(signed, values=values)) == compiled.words(signed)


def assert_the_same_words(model, unseen, folder):
    rows = np.vstack([each.frames.values for each in unseen.recordings])
    frames = gb.Frames.at_rate(model.layout, model.rate_hz, rows)
    words = in_python(model, frames)
    assert len(words) > 50
    assert Compiled(model, folder).words(frames) == words


@pytest.mark.needs("avr-gcc")
def test_forty_real_signs_of_strangers_fit_the_chip_and_are_heard_alike(real_data, tmp_path):
    strangers = ["001", "006", "011", "016"]
    model, unseen = (
        gb.train(asl_glove().select(exclude=strangers), "tiny"),
        asl_glove().select(strangers),
    )
    X, y, _ = unseen.arrays()
    assert np.mean(model.predict(X) == y) >= 0.8
    assert_the_same_words(model, unseen, tmp_path)
    cost = gb.export(model, tmp_path / "library").cost
    assert cost.flash_bytes < 16_000
    assert cost.ram_bytes < 700
    assert cost.most_rate_hz(8_000_000) > 100


def test_two_hands_and_a_continuous_recording_are_heard_alike(real_data, tmp_path):
    some = auslan().labels[::3]
    takes = replace(
        auslan(), recordings=[r for r in auslan().recordings if r.spans[0].label in some]
    )
    days = takes.select(["tctodd8"]), takes.select(["tctodd9"])
    for number, (known, unseen) in enumerate([days, gesture_halves()]):
        assert_the_same_words(gb.train(known, "tiny"), unseen, tmp_path / str(number))


def test_the_wearers_calibration_goes_with_it(compiled, signed, tmp_path):
    values = signed.values.copy()
    values[:, :6] = 1000 - 0.5 * values[:, :6].max() + 0.5 * values[:, :6]
    other, model = replace(signed, values=values), tiny_model()
    calibration = gb.calibrate(other)
    words = in_python(model, other, calibration)
    assert word_errors(one_handed_words(12) * 3, words) < 4
    assert Compiled(model, tmp_path, calibration).words(other) == words != compiled.words(other)


def test_an_angle_counts_on_any_turn(tmp_path):
    layout = Layout((Channel("yaw", "angle", None, "deg", -180, 180), Channel("flex")))
    rng, labels = np.random.default_rng(0), np.repeat(["east", "west"], 30)
    X = [rng.normal([90 if each == "east" else -90, 500], 3, (1, 2)) for each in labels]
    takes = gb.Dataset.from_arrays(X, labels, rate_hz=50, channels=layout.names)
    model = replace(gb.train(takes, "tiny"), layout=layout)
    frames = gb.Frames.at_rate(layout, 50, np.repeat([[270, 500], [-270, 500]], 100, axis=0))
    assert Compiled(model, tmp_path).words(frames) == in_python(model, frames) == ["west", "east"]


def test_labels_stay_text(tmp_path):
    compiled = Compiled(replace(tiny_model(), labels=LABELS), tmp_path)
    assert [compiled.text(n) for n in range(-1, 13)] == ["", *LABELS, ""]
