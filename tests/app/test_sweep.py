import csv
import json
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from dataclasses import replace

import numpy as np
import psutil
import pytest
from distributed import Client

from glovebench.app.studies.sweep.job import make_job
from glovebench.app.studies.sweep.journal import open_journal, read_journal
from glovebench.app.studies.sweep.trial import Trial, run_trials
from glovebench.core.errors import InputError
from glovebench.core.store.dataset import save_dataset
from glovebench.sim.study import simulate_dataset
from support.commands import started

GRID = ["sweep", "typical", "--vary", "link.loss=0,0.6", "--vary", "flex.noise_counts=2,120"]
GRID += ["--seeds", 4, "--sentences", 30, "--json"]


@pytest.fixture
def serial(cli, model):
    return cli(*GRID, "--jobs", 1).objects


def await_trials(path, process):
    while not (path.exists() and len(path.read_text().splitlines()) > 2):
        assert process.poll() is None
        time.sleep(0.01)


def test_worse_conditions_give_more_errors_and_parallel_is_the_same(cli, serial):
    clean, noisy, lossy, _ = (each["word_error_rate"] for each in serial)
    assert clean < 0.05 < min(noisy, lossy)
    assert all(each["low"] <= each["word_error_rate"] <= each["high"] for each in serial)
    assert {each["words"] for each in serial} == {4 * 30 * 3}
    assert cli(*GRID, "--jobs", 2).objects == serial


def test_a_killed_sweep_resumes_with_the_same_results(cli, serial, tmp_path):
    path = tmp_path / "r.jsonl"
    with started(*GRID, "--jobs", 1, "-o", path) as process:
        await_trials(path, process)
    path.write_text(path.read_text() + '{"seed": 3, "err')
    kept = len(read_journal(path)[1])
    resumed = cli(*GRID, "-o", path)
    assert 0 < kept < 16
    assert resumed.err.startswith(f"{kept} of 16 trials")
    assert resumed.objects == serial
    cli("sweep", "harsh", "-o", path).assert_refused("another sweep")


def test_a_cluster_that_loses_a_worker_gives_the_same_results(serial, tmp_path):
    with ExitStack() as stack:

        def dask(*arguments):
            command = [sys.executable, "-m", "dask", *map(str, arguments), "--host", "127.0.0.1"]
            quiet = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            process = stack.enter_context(
                subprocess.Popen([*command, *quiet], stderr=subprocess.DEVNULL)
            )
            stack.callback(process.kill)
            return process

        address_file, path = tmp_path / "scheduler.json", tmp_path / "r.jsonl"
        scheduler = dask("scheduler", "--port", 0, "--scheduler-file", address_file)
        while not (address_file.exists() and address_file.read_text().endswith("}")):
            assert scheduler.poll() is None
            time.sleep(0.05)
        address = json.loads(address_file.read_text())["address"]
        first, second = (dask("worker", address, "--nthreads", 1, "--no-nanny") for _ in range(2))
        with Client(address) as client:
            client.wait_for_workers(2, timeout=60)
        with started(*GRID, "--scheduler", address, "-o", path) as process:
            await_trials(path, process)
            first.send_signal(signal.SIGKILL)
            assert len(read_journal(path)[1]) < 16
            assert [json.loads(line) for line in process.stdout] == serial
        second.send_signal(signal.SIGKILL)
        with started("sweep", "--scheduler", address, stderr=subprocess.PIPE) as process:
            assert "has no workers" in next(line for line in process.stderr if "worker" in line)
            scheduler.kill()
            said = process.stderr.read()
            assert (process.wait(), "Traceback" in said) == (2, False)
            assert "the scheduler was lost" in said


def test_the_search_finds_the_baud_rate_that_arithmetic_gives(cli):
    *_, crossing = cli("sweep", "--search", "board.baud=9600:38400", "--seeds", 2, "--json").objects
    needed = 2 * 37 * 36 * 10  # two hands, 36 samples and a hello, 36 bytes, 10 bits
    assert 0.9 * needed < crossing["beyond"] < crossing["within"] < 1.02 * needed


def test_a_search_says_when_the_limit_is_never_passed(cli):
    assert (
        "within 10.0% at both ends"
        in cli("sweep", "--search", "link.loss=0:0.01", "--seeds", 2).out
    )


def test_a_result_worse_than_its_baseline_fails(cli, tmp_path):
    options = ["--vary", "board.adc_bits=10", "--seeds", 2]
    assert cli("sweep", *options, "-o", tmp_path / "base").status == 0
    assert cli("sweep", *options, "--baseline", tmp_path / "base").status == 0
    worse = cli("sweep", "sim://?link.loss=0.8", *options, "--baseline", tmp_path / "base")
    assert worse.status == 1
    assert "in the baseline" in worse.err


def test_own_takes_show_which_sensors_matter(cli, tmp_path):
    save_dataset(
        simulate_dataset(signers=5, words=["ben", "ev", "su", "iyi"], repetitions=2), tmp_path / "d"
    )
    result = cli(
        "sweep",
        "--dataset",
        tmp_path / "d",
        "--vary",
        "without=hall,right",
        "--seeds",
        2,
        "--csv",
        tmp_path / "t.csv",
        "--report",
        tmp_path / "r.html",
    )
    rows = list(csv.DictReader((tmp_path / "t.csv").read_text().splitlines()))
    rates = {row["without"]: float(row["word_error_rate"]) for row in rows}
    assert rates["nothing"] < 0.2
    assert rates["hall"] < 0.5 < rates["right"]
    assert "Your takes" in result.out
    assert "synthetic" not in (tmp_path / "r.html").read_text().lower()


@pytest.mark.parametrize(
    ("option", "phrase"),
    [
        ("link.los=1", "did you mean"),
        ("link.loss=2", "0 to 1"),
        ("without=flx", "'flex'"),
        ("link.loss", "KEY="),
    ],
)
def test_a_wrong_axis_is_refused_before_any_work(cli, option, phrase):
    cli("sweep", "--vary", option).assert_refused(phrase)


def vocabulary(path, shapes):
    entries = (
        f'{w} = {{ shape = "{s}", facing = "palm-out", place = "front" }}' for w, s in shapes
    )
    path.write_text("[words]\n" + "\n".join(entries))


@pytest.mark.parametrize("named", ["in the scenario", "on an axis"])
def test_a_changed_vocabulary_is_never_answered_from_before(cli, tmp_path, named):
    path = tmp_path / "v.toml"
    where = (
        [f"sim://?vocabulary={path}"] if "scenario" in named else ["--vary", f"vocabulary={path}"]
    )
    sweep = ["sweep", *where, "--seeds", 1, "--sentences", 2, "-o", tmp_path / "r.jsonl"]
    vocabulary(path, [("ev", "open"), ("su", "fist")])
    assert cli(*sweep).status == 0
    assert cli(*sweep).err.startswith("1 of 1 trials")
    vocabulary(path, [("ev", "fist"), ("su", "open")])
    cli(*sweep).assert_refused("changed since")


def test_a_vocabulary_that_changes_during_a_sweep_stops_it(model, tmp_path):
    vocabulary(tmp_path / "v.toml", [("ev", "open")])
    job = make_job(f"sim://?vocabulary={tmp_path / 'v.toml'}", None, None, 1, False).pinned([()])
    vocabulary(tmp_path / "v.toml", [("ev", "fist")])
    with pytest.raises(InputError, match="has changed"):
        run_trials(job, (), [0])


def test_all_that_a_trial_reads_is_in_the_fingerprint(model):
    takes = simulate_dataset(signers=1, words=["ev"], repetitions=1)
    (one,) = takes.recordings
    slower = replace(one, frames=replace(one.frames, time_s=2 * one.frames.time_s))
    job = replace(make_job("typical", None, None, 1, False), played=takes, training=takes)
    changes = [
        {},
        {"model": replace(model, rate_hz=50)},
        {
            "model": replace(
                model, layout=replace(model.layout, channels=model.layout.channels[::-1])
            )
        },
        {"played": replace(takes, rate_hz=50)},
        {"played": replace(takes, recordings=(slower,))},
        {"training": replace(takes, recordings=(slower,))},
    ]
    assert len({replace(job, **each).fingerprint() for each in changes}) == len(changes)


def test_sweeps_that_run_at_once_keep_their_own_journals(tmp_path, monkeypatch, another_writer):
    monkeypatch.setenv("GLOVEBENCH_CACHE", str(tmp_path))
    with suppress(KeyboardInterrupt), open_journal(None, "job", ["link.loss=0"]) as stopped:
        stopped.add([Trial((), 0, 1, 3)])
        raise KeyboardInterrupt
    with open_journal(None, "job", ["link.loss=1"]) as other:
        assert other.trials == []
    with another_writer(stopped.path), open_journal(None, "job", ["link.loss=0"]) as twin:
        assert twin.trials == []
    with open_journal(None, "job", ["link.loss=0"]) as resumed:
        assert resumed.trials == [Trial((), 0, 1, 3)]
    assert list(tmp_path.iterdir()) == []


def test_own_takes_count_once_and_training_takes_not_at_all(cli, tmp_path):
    dataset = simulate_dataset(signers=2, words=["ben", "ev", "su"], repetitions=2)
    save_dataset(dataset, tmp_path / "both")
    save_dataset(dataset.select([dataset.recordings[0].signer]), tmp_path / "one")
    cli("train", tmp_path / "one", "-o", tmp_path / "m")
    options = ["--model", tmp_path / "m", "--seeds", 4, "--sentences", 20, "--json"]
    result = cli("sweep", "--dataset", tmp_path / "both", *options)
    (point,) = result.objects
    assert (point["words"], point["takes"], point["signers"]) == (240, 6, 1)
    assert point["high"] - point["low"] > 0.35
    assert "Left out 6 takes that the model was trained on" in result.err
    cli("sweep", "--dataset", tmp_path / "one", *options).assert_refused("trained on all")


def test_a_limit_judges_a_grid(cli, model):
    options = ["sweep", "--vary", "link.loss=0,0.27", "--seeds", 3]
    above = cli(*options, "--limit", 0.03)
    assert (above.status, cli(*options, "--limit", 0.9).status) == (1, 0)
    assert "link.loss=0.27" in above.err.replace(" = ", "=")


def test_a_killed_sweep_takes_its_workers_with_it(model, tmp_path):
    with started(*GRID, "--seeds", 50, "--jobs", 2, "-o", tmp_path / "r") as process:
        await_trials(tmp_path / "r", process)
        children = psutil.Process(process.pid).children()
    assert len(children) >= 2
    for _ in range(100):
        with suppress(psutil.NoSuchProcess):
            children = [c for c in children if c.is_running() and c.status() != "zombie"]
        time.sleep(0.1 * bool(children))
    assert children == []


def test_takes_without_times_are_played_at_the_models_rate(cli, tmp_path):
    dataset = simulate_dataset(signers=1, words=["ben", "ev", "su"], repetitions=6)
    for number, take in enumerate(dataset.takes):
        path = tmp_path / ("learned" if number < 12 else "fresh") / take.label / f"{number}.csv"
        path.parent.mkdir(parents=True, exist_ok=True)
        np.savetxt(path, take.frames.values, "%.4f", ",")
    cli("train", tmp_path / "learned", "--rate", 108, "-o", tmp_path / "m")
    sweep = ["sweep", "--dataset", tmp_path / "fresh", "--model", tmp_path / "m", "--seeds", 2]
    assert cli(*sweep, "--json").objects == cli(*sweep, "--json", "--rate", 108).objects
    played = cli(
        "run", f"sim://?dataset={tmp_path / 'fresh'}", "--model", tmp_path / "m", "--seconds", 9
    )
    played.assert_refused("&rate=108")
