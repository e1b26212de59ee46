import io

import pytest
from junitparser import JUnitXml

from glovebench.core.errors import LinkError
from glovebench.core.recognise.methods import train
from glovebench.core.store.importing.load import load_dataset
from glovebench.hil.guided.bench import bench_signing
from glovebench.hil.guided.calibrate import guided_calibration
from glovebench.hil.guided.collect import Plan, collect
from glovebench.hil.guided.limits import Limits
from support.commands import served, started
from support.wearer import worn_glove

WORDS = ["ev", "gitmek", "su"]


def test_a_wearer_calibrates_collects_trains_and_passes_the_bench(tmp_path):
    glove = worn_glove("sim://?seed=3")
    calibration = guided_calibration(glove)
    assert all(high - low > 100 for low, high in calibration.ranges.values())
    assert len(calibration.ranges) == 12
    assert len(list(collect(glove, tmp_path, Plan(WORDS, 6, "ann"), print))) == 18
    model = train(load_dataset(tmp_path))
    run = bench_signing(glove, model, [[word] for word in WORDS * 2], Limits(latency_s=1))
    assert [each.code for each in run.findings if each.status != "pass"] == []


def test_collect_survives_kill_9_and_resumes(cli, tmp_path):
    command = [
        "collect",
        "sim://",
        "-o",
        tmp_path,
        "--words",
        "ev,güzel",
        "--words",
        "su",
        "--takes",
    ]
    with started(*command, 500) as process:
        for _ in range(4):
            process.stdout.readline()
    kept = len(load_dataset(tmp_path).takes)
    assert kept >= 4
    assert cli(*command, kept // 3 + 2).status == 0
    labels = [take.label for take in load_dataset(tmp_path).takes]
    assert {labels.count(each) for each in ("ev", "güzel", "su")} == {kept // 3 + 2}


def test_a_take_can_be_redone(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("r\n\nq\n"))
    result = cli("collect", "sim://", "-o", tmp_path, "--words", "ev,su,iyi", "--ask")
    assert result.err.count("Take 1 of") == 2
    assert [take.label for take in load_dataset(tmp_path).takes] == ["ev", "su"]


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("reset@1", "restarted"),
        ("stuck-low:flex_ring@0+2", "flex_ring is stuck"),
        ("imu-missing@0+2", "missing"),
    ],
)
def test_a_bad_take_is_rejected_on_the_spot(cli, tmp_path, fault, reason):
    result = cli("collect", f"sim://?fault={fault}", "-o", tmp_path, "--words", "ev", "--takes", 1)
    assert reason in result.err
    assert len(load_dataset(tmp_path).takes) == 1


def test_a_hand_that_never_moves_gives_no_take(tmp_path):
    glove, told = worn_glove("sim://"), []
    glove.wearer.prompt = told.append
    with pytest.raises(LinkError, match="5 takes"):
        list(collect(glove, tmp_path, Plan(["ev"]), told.append))
    assert "Again, please: the hand did not move; for held poses, pass --still" in told
    assert len(list(collect(glove, tmp_path, Plan(["ev"], 1, still=True), print))) == 1


def failed(result):
    return [each["check"] for each in result.objects if each["status"] == "fail"]


@pytest.mark.parametrize(
    ("query", "check"),
    [
        ("link.loss=0.05", "loss"),
        ("fault=silent-port@15", "loss"),
        ("fault=stall@3", "jitter"),
        ("fault=reset@3", "resets"),
        ("fault=hand-lag", "skew"),
        ("board.links=2&fault=bursts:left", "skew"),
    ],
)
def test_an_unattended_bench_fails_the_limit_that_is_broken(cli, query, check):
    result = cli("bench", f"sim://?{query}", "--json", "--seconds", 40)
    assert check in failed(result)
    assert result.status == 1


def test_a_text_glove_slower_than_promised_fails_on_rate(cli):
    assert failed(cli("bench", "sim://?board.format=csv", "--rate", 50, "--json")) == ["rate"]


def test_a_healthy_port_passes_unattended(cli):
    with served("--pty") as port:
        result = cli(
            "bench", port, "--seconds", 4, "--json", "--max-jitter", 0.5, "--max-skew", 0.5
        )
    assert [each["status"] for each in result.objects] == ["pass"] * 5


def test_a_scripted_bench_keeps_its_capture_and_junit_and_replays(cli, tmp_path):
    capture, junit = tmp_path / "c.mcap", tmp_path / "j.xml"
    live = cli(
        "bench", "sim://", "--model", "builtin", "--record", capture, "--junit", junit, "--json"
    )
    assert (live.status, JUnitXml.fromfile(str(junit)).tests) == (0, 7)
    assert cli("bench", capture, "--model", "builtin", "--json").objects == live.objects
    strict = cli("bench", capture, "--model", "builtin", "--json", "--max-latency", 0.01)
    assert failed(strict) == ["latency"]
    assert "word-error" in failed(
        cli("bench", "sim://?fault=swapped-hands", "--model", "builtin", "--json")
    )
