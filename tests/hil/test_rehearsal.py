"""A bench day against `serve`, whose wearer follows the prompts, and the words that it
improvises."""

from glovebench.core.recognise.methods import train
from glovebench.core.store.importing.load import load_dataset
from glovebench.core.store.model import save_model
from glovebench.hil.sources.address import open_glove
from glovebench.sim.study import simulate_dataset
from support.commands import served

WORDS = "ben", "ev", "su"


def test_a_served_glove_follows_the_prompts_over_a_real_port(cli, model, tmp_path, monkeypatch):
    for name, seconds in ("_READING_S", 0.6), ("LISTEN_ON_S", 0.1):  # as its wearer is sped up
        monkeypatch.setattr(f"glovebench.hil.wearer.{name}", seconds)
    with served("sim://?seed=3&board.hands=right", "--pty", "--speed", 8) as port:
        examined = cli("doctor", port, "--guided")
        calibrated = cli("calibrate", port, "-o", tmp_path / "me.toml")
    assert (examined.status, calibrated.status) == (0, 0), examined.out + calibrated.err
    with served("sim://?seed=3", "--pty", "--speed", 8) as port:
        plan = ["--words", ",".join(WORDS), "--takes", 1, "--word-seconds", 1.2]
        collected = cli("collect", port, "-o", tmp_path / "d", *plan)
        assert collected.status == 0, collected.err
        benched = cli("bench", port, "--model", "builtin", "--sentences", 1, "--json").objects
    takes = load_dataset(tmp_path / "d").takes
    assert sorted(each.label for each in takes) == sorted(WORDS)
    assert list(model.predict([each.frames for each in takes])) == [each.label for each in takes]
    assert benched[0]["status"] == "pass"


def signed(path):
    with open_glove(path) as glove:
        return {each.label for each in glove.truth().words}


def test_only_a_models_words_are_improvised_unless_others_are_asked_for(cli, model, tmp_path):
    small, starter, every = (tmp_path / f"{name}.mcap" for name in ("small", "starter", "every"))
    save_model(train(simulate_dataset(signers=2, words=WORDS)), tmp_path / "m")
    cli("simulate", "-o", small, "--model", tmp_path / "m")
    cli("simulate", "-o", starter)
    cli("simulate", "sim://?improvise=all", "-o", every)
    assert signed(small) == set(WORDS)
    assert set(WORDS) < signed(starter) | set(WORDS) <= set(model.labels)
    assert signed(every) - set(model.labels)
    assert "outside the model" in cli("bench", every, "--model", "builtin").err
    assert "outside the model" not in cli("bench", starter, "--model", "builtin").err
