"""The method `tiny`, in Python."""

from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np
import pytest

import glovebench as gb
from glovebench.core.recognise.explain import UNFAMILIAR
from glovebench.core.recognise.tiny import window
from glovebench.sim.laws import LAWS
from support.exported import tiny_model
from support.real_data import asl_glove

POSES = {"rest": [300, 300, 300], "a": [700, 300, 300], "b": [300, 700, 700]}


def rows(pose, count, seed=0):
    return np.random.default_rng(seed).normal(pose, 4, (count, 3))


@cache
def pose_model():
    labels = np.repeat(["a", "b"], 40)
    X = [rows(POSES[label], 1, seed) for seed, label in enumerate(labels)]
    return gb.train(gb.Dataset.from_arrays(X, labels, rate_hz=50), "tiny")


def heard(model, *pieces):
    recogniser = model.recogniser()
    frames = gb.Frames.at_rate(model.layout, model.rate_hz, np.vstack(pieces))
    return [each.text for each in recogniser.feed(frames) + recogniser.flush()]


def test_features_are_as_worked_by_hand():
    rising = np.arange(120, 136, dtype=np.int16)
    steps = np.c_[rising, 255 - rising]
    (found,) = window.features(window.windows(steps), np.array([[0, 1]]))
    # The levels lie 64 from their mean in all, and moved by 8 in the last eight steps.
    assert found[:7].tolist() == [6, 4, 1, -3, -7, 16, 8]
    assert found[-1] == -int(96 * 112 / (64 + 64 + 48))


def test_a_held_sign_is_spoken_once_and_again_after_another():
    a, b = rows(POSES["a"], 300), rows(POSES["b"], 300)
    assert heard(pose_model(), a, b, a) == ["a", "b", "a"]


def test_a_pose_that_was_never_taught_is_not_spoken():
    assert heard(pose_model(), rows([700, 700, 300], 300), rows([1023, 0, 0], 300)) == []


def test_a_railed_hand_is_explained_and_not_spoken_unless_a_guess_is_wanted():
    model, far = pose_model(), rows([1023, 40, 40], 200)
    assert heard(model, far) == []
    assert {each.reason for each in model.explain(far)} == {UNFAMILIAR}
    assert heard(model.guessing(), far) == ["a"]


def test_it_hears_moving_signs_of_a_stranger_and_nothing_at_rest():
    model = tiny_model()
    with gb.open_glove("sim://?board.hands=right&signer.id=300") as glove:
        glove.sign(*model.labels[:6])
        assert [each.text for each in model.listen(glove)] == list(model.labels[:6])
        assert model.explain(glove.read(60)) == []


def test_a_saved_model_says_the_same(tmp_path):
    gb.save_model(pose_model(), tmp_path / "m")
    stream = np.vstack([rows(POSES[label], 100) for label in "abab"])
    found = gb.load_model(tmp_path / "m").explain(stream)
    assert len(found) == 4
    assert found == pose_model().explain(stream)


@pytest.mark.parametrize("law", LAWS, ids=str)
def test_it_keeps_the_law(law):
    law.check(tiny_model().recogniser, tiny_model().labels, examples=6)


def test_a_real_sign_is_not_spoken_again_when_its_hold_ends(real_data, tmp_path):
    own, labels = asl_glove().select(["004"]), asl_glove().labels[::3]
    own = replace(own, recordings=[r for r in own.recordings if r.spans[0].label in labels])
    model = gb.train(own.select(list("012345")), "tiny")
    gb.save_dataset(own.select(list("6789")), tmp_path / "d")
    with gb.open_glove(f"sim://?dataset={tmp_path / 'd'}&signer.pause_s=1.5") as glove:
        for at in range(0, 42, 3):
            glove.sign(*(labels * 3)[at : at + 3])
        words = [each.text for each in model.listen(glove)]
    assert len(words) >= 38
    assert sum(a == b for a, b in pairwise(words)) <= 2
