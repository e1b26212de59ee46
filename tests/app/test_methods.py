"""Every method, through the commands."""

import json
import subprocess
import sys

import pytest

from glovebench.app.studies.paper import run_experiment
from glovebench.app.ui.paper import plot_sentence, plot_spectra
from glovebench.core.score.words import word_errors
from glovebench.core.store.dataset import save_dataset
from glovebench.core.store.model import load_model
from glovebench.sim.laws import LAWS
from glovebench.sim.study import paper_study, simulate_dataset

WORDS = ("ben", "ev", "gitmek", "su")
LONE_WORDS = "sim://?seed=1&words=ev&words=gitmek&words=su"
WITHOUT_TORCH = (
    "import sys; sys.modules['torch'] = None\n"
    "from glovebench.app.cli.main import main; sys.exit(main())"
)


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    path = tmp_path_factory.mktemp("methods") / "takes"
    save_dataset(simulate_dataset(signers=6, words=WORDS, repetitions=2, sentence_words=1), path)
    return path


def without_torch(*arguments):
    command = [sys.executable, "-c", WITHOUT_TORCH, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


@pytest.mark.parametrize(
    "method", ["elm", "fla-elm", "fla-elm --pca", "ann", "cnn", "cnn --pca", "tcn"]
)
def test_a_method_learns_and_its_file_gives_the_same_words_without_torch(
    cli, dataset, tmp_path, monkeypatch, method
):
    monkeypatch.setattr("glovebench.core.recognise.default.tcn._BATCH_STEPS", 256)  # for speed
    path = tmp_path / "m"
    assert cli("train", dataset, "-o", path, "--method", *method.split()).status == 0
    run = ["run", LONE_WORDS, "--model", path, "--json"]
    words = cli(*run).objects
    assert word_errors(["ev", "gitmek", "su"], [each["word"] for each in words]) <= (
        "elm" in method
    )
    assert [json.loads(line) for line in without_torch(*run).stdout.splitlines()] == words
    for law in LAWS[:2]:
        law.check(load_model(path).recogniser, examples=4)


def test_training_a_network_without_torch_names_the_extra(dataset, tmp_path):
    done = without_torch("train", dataset, "-o", tmp_path / "m", "--method", "cnn")
    assert done.returncode == 2
    assert "torch extra" in done.stderr


def test_evaluate_leaves_out_signers_and_says_when_it_cannot(cli, dataset):
    (result,) = cli("evaluate", dataset, "--folds", 2, "--calibrate", "--json").objects
    assert (result["left_out"], result["takes"]) == ("signer", 48)
    assert 0.7 < result["interval"][0] < result["accuracy"] <= result["interval"][1]
    assert result["word_error_rate"] < 0.2
    assert 0 < result["boundary_error_s"] < result["latency_s"] < 0.6
    alone = cli("evaluate", dataset, "--only", "signer001", "--method", "elm").out
    assert "whole sessions: this says nothing of how other signers would fare" in alone


def test_a_calibration_is_measured_saved_and_used(cli, tmp_path):
    wearer = "sim://?seed=6&board.hands=both"
    assert cli("calibrate", wearer, "--seconds", 120, "-o", tmp_path / "me.toml").status == 0
    run = cli(
        "run",
        f"{wearer}&words=ben,ev",
        "--model",
        "builtin",
        "--calibration",
        tmp_path / "me.toml",
        "--json",
    )
    assert [each["word"] for each in run.objects] == ["ben", "ev"]
    dead = cli(
        "calibrate",
        f"{wearer}&fault=stuck-low:left.flex_ring",
        "--seconds",
        120,
        "-o",
        tmp_path / "x",
    )
    dead.assert_refused("left.flex_ring", "barely moved")


def test_the_papers_experiment_scores_words_and_sentences_and_draws_its_figures():
    study = paper_study()
    (result,) = run_experiment(study, ["fla-elm+pca"])
    assert min(result.short_words, result.long_words) > 0.75
    assert 0.2 < result.long_sentences < result.long_words
    assert [len(axes.lines) for axes in plot_spectra(study).axes] == [3] * 6
    assert plot_sentence(study).axes[0].images[0].get_array().shape[0] == 34
