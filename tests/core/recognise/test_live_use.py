"""Unknown signs, held signs, explanations and adaptation."""

from dataclasses import replace
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

import glovebench as gb
from glovebench.core.data import Frames, Layout, Recording
from glovebench.core.errors import InputError
from glovebench.core.recognise.explain import UNFAMILIAR
from glovebench.core.score.confidence import calibration_error
from support import real_data as real

NAMES = [f"flex_{n}" for n in range(1, 6)]
LAYOUT = Layout.named(NAMES)
POSES = dict(zip("abcdef", 300 + 400 * np.random.default_rng(3).random((6, 5)), strict=True))


def rows(pose, count, seed=0):
    rng = np.random.default_rng(seed)
    return pose + rng.normal(0, 6, 5) + rng.normal(0, 2, (count, 5))


@cache
def model_of(length):
    """Of takes of that many rows, or of single rows."""
    labels = list("abcde") * 8
    takes = [rows(POSES[label], length, seed) for seed, label in enumerate(labels)]
    takes = takes if length > 1 else np.concatenate(takes)
    return gb.train(gb.Dataset.from_arrays(takes, labels, rate_hz=50, channels=NAMES))


def held(labels, seconds=6):
    parts = [rows(POSES[label], 50 * seconds, 99 + at) for at, label in enumerate(labels)]
    joined = [np.r_[np.linspace(a[-1], b[0], 15), b] for a, b in pairwise(parts)]
    return Frames.at_rate(LAYOUT, 50, np.concatenate([parts[0], *joined]))


@pytest.mark.parametrize("length", [1, 60])
def test_a_held_sign_is_spoken_once_while_it_is_held(length):
    frames, recogniser, heard = held("abca"), model_of(length).recogniser(), []
    for row, time_s in enumerate(frames.time_s):
        heard += [(word.text, time_s) for word in recogniser.feed(frames[row : row + 1])]
    assert ([text for text, _ in heard], recogniser.flush()) == (list("abca"), [])
    assert all(0 < time_s - 6.3 * at < 1 for at, (_, time_s) in enumerate(heard))


@pytest.mark.parametrize("length", [1, 60])
def test_an_unknown_sign_is_explained_and_not_spoken_unless_a_guess_is_wanted(length):
    model, pose = model_of(length), POSES["a"] + [0, 0, 330, 0, 0]
    frames = Frames.at_rate(LAYOUT, 50, rows(pose, 100))
    found = model.explain(frames)
    assert {(each.word, each.reason) for each in found} == {(None, UNFAMILIAR)}
    assert found[0].likeliest[0][0] == "a"
    assert found[0].departures[0][:2] == ("flex_3", "reads higher")
    assert [each.word.text for each in model.guessing().explain(frames)] == ["a"]


def test_run_explains_guesses_and_says_why_it_is_silent(cli, tmp_path):
    gb.save_model(model_of(1), tmp_path / "m")
    values = held("abcd", 2).values + np.array([0, 0, 600, 0, 0])
    np.savetxt(tmp_path / "t.csv", values, "%d", ",", header=",".join(NAMES), comments="")
    run = ["run", tmp_path / "t.csv", "--model", tmp_path / "m"]
    silent = cli(*run)
    assert (silent.out, "calibrate --model" in silent.err) == ("", True)
    assert [each["spoken"] for each in cli(*run, "--explain", "--json").objects] == [None] * 4
    assert "flex_3 reads higher" in cli(*run, "--explain").out
    assert len(cli(*run, "--guess", "--json").objects) == 4


def worn(frames):
    """By someone whose fingers reach less far, and from elsewhere."""
    return replace(
        frames, values=frames.values * np.float32(0.75) + np.float32([160, 60, 190, 90, 150])
    )


@pytest.mark.parametrize("length", [1, 60])
def test_a_model_adapts_to_an_unlabelled_stream_of_some_signs(cli, tmp_path, length):
    model, stream = model_of(length), worn(held("dbea", 2))
    gb.save_model(model, tmp_path / "m")
    np.savetxt(tmp_path / "t.csv", stream.values, "%d", ",", header=",".join(NAMES), comments="")
    cli("calibrate", tmp_path / "t.csv", "--model", tmp_path / "m", "-o", tmp_path / "c.toml")
    calibration, later = gb.load_calibration(tmp_path / "c.toml"), worn(held("abcde", 2))
    before, after = (
        [e.word.text for e in model.explain(later, c) if e.word] for c in (None, calibration)
    )
    assert (len(before) < 3, after) == (True, list("abcde"))
    with pytest.raises(InputError, match="adapts another model"):
        model_of(61 - length).recogniser(calibration)


def test_prompts_and_labelled_takes_adapt_a_model_to_a_wearer_that_it_cannot_hear(cli, tmp_path):
    words, wearer = ["ben", "ev", "su", "iyi"], "sim://?signer.id=77&signer.spread=2"
    gb.save_model(
        gb.train(gb.simulate_dataset(signers=1, words=words, repetitions=5)), tmp_path / "m"
    )
    options = ["--model", tmp_path / "m"]
    cli("collect", wearer, "-o", tmp_path / "takes", "--words", ",".join(words), "--takes", 1)
    assert "4 takes, of 4" in cli("calibrate", wearer, *options, "-o", tmp_path / "a.toml").out
    assert (
        "with labels"
        in cli("calibrate", tmp_path / "takes", *options, "-o", tmp_path / "b.toml").err
    )
    run = ["run", f"{wearer}&seed=5&words=su&words=ben&words=iyi&words=ev", *options, "--json"]
    before, after = (
        [each["word"] for each in cli(*run, *more).objects]
        for more in ([], ["--calibration", tmp_path / "a.toml"])
    )
    assert before != after == ["su", "ben", "iyi", "ev"]


def test_what_cannot_adapt_says_so(cli, tmp_path):
    old = Path(__file__).parents[3] / "fixtures/formats"
    for name, phrase in ("default", "train it again"), ("elm-pca", "without --model"):
        model = old / f"model-1-{name}.safetensors"
        cli("calibrate", "sim://", "--model", model, "-o", tmp_path / "c").assert_refused(phrase)


def test_real_strangers_get_true_confidences_and_gain_from_adapting(real_data):
    asl = real.asl_glove().select(list("0123"))
    names = sorted({each.signer for each in asl.recordings})
    model, said, errors = gb.train(asl.select(names[::2])), [], np.zeros(3)
    for own in (asl.select([name]) for name in names[1::2]):
        first, takes = own.select(["0"]), own.select(exclude=["0"]).takes
        frames, labels = [each.frames for each in takes], [each.label for each in takes]
        said += [
            (p.confidence, p.label == y)
            for p, y in zip(model.classify(frames), labels, strict=True)
        ]
        ways = (
            None,
            gb.calibrate([each.frames for each in first.takes], model),
            gb.calibrate(first, model),
        )
        errors += [np.mean(model.predict(frames, way) != labels) / 10 for way in ways]
    assert calibration_error(*np.transpose(said)) < 0.08
    assert errors[2] < 0.04 < errors[0]
    assert errors[1] < 0.6 * errors[0]


def test_calibration_error_is_the_gap_between_confidence_and_accuracy():
    assert calibration_error([0.95] * 4 + [0.25] * 4, [1, 1, 0, 0, 1, 0, 0, 0]) == pytest.approx(
        0.225
    )


def test_evaluate_reports_unknown_signs_and_a_curve(cli, tmp_path):
    labels = list(POSES) * 12
    takes = [
        Recording.of_take(Frames.at_rate(LAYOUT, 50, rows(POSES[y], 30, n)), y, f"s{n // 18}")
        for n, y in enumerate(labels)
    ]
    gb.save_dataset(gb.Dataset(LAYOUT, 50, tuple(takes)), tmp_path / "d")
    (result,) = cli("evaluate", tmp_path / "d", "--folds", 2, "--curve", "--json").objects
    assert (result["unknown_takes"], result["unknown_spoken"]) == (12, 0)
    sizes = [(each["what"], each["count"]) for each in result["curve"]]
    assert sizes == [("signers", 1), ("signers", 2), ("takes", 1), ("takes", 2), ("takes", 3)]
    assert gb.evaluate(gb.load_dataset(tmp_path / "d"), "elm", folds=2).unknown[0] > 0


def test_adapting_to_a_few_signs_lets_a_real_wearer_be_heard(real_data):
    asl = real.asl_glove()
    few = [r for r in asl.recordings if r.spans[0].label in asl.labels[::4]]
    asl = replace(asl, recordings=tuple(few))
    model, wearer = gb.train(asl.select(["001"])), asl.select(["008"])
    calibration = gb.calibrate(wearer.select(list("012")), model)
    before, after = (
        sum(
            [each.word.text for each in model.explain(take.frames, own) if each.word]
            == [take.label]
            for take in wearer.select(list("789")).takes
        )
        for own in (None, calibration)
    )
    assert after > before + 2


def test_an_argument_of_the_wrong_kind_is_refused_by_name():
    model, take = model_of(1), rows(POSES["a"], 100)
    assert [each.word.text for each in model.explain(take)] == ["a"]
    for wrong in (
        lambda: model.explain("log.csv"),
        lambda: model.predict([take], "me.toml"),
        lambda: model.recogniser("me.toml"),
        lambda: gb.calibrate([take], "my.model"),
        lambda: gb.audit("takes"),
    ):
        with pytest.raises(InputError, match=r"see load_|glove\.read"):
            wrong()


def test_a_few_brief_timed_files_are_takes_even_if_most_are_still(tmp_path):
    for label, pose in POSES.items():
        (tmp_path / label).mkdir()
        table = np.c_[10 * np.arange(150), rows(pose, 150)]
        header = ",".join(["time_ms", *NAMES])
        np.savetxt(tmp_path / label / "1.csv", table, "%d", ",", header=header, comments="")
    assert [len(each.frames) for each in gb.load_dataset(tmp_path).takes] == [150] * 6
