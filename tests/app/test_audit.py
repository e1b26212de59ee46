"""`audit` finds planted faults, names their original files, and leaves sound takes be."""

from pathlib import Path

import numpy as np
import pytest

SHAPES = np.random.default_rng(0).normal(0, 12, (5, 50, 4)).cumsum(axis=1) + 500
PATTERN = "{session}/{label}/{take}.csv"


@pytest.fixture
def logs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(1)
    return {
        f"logs/day{day}/sign{label}/{take}.csv": shape
        + rng.normal(0, 4, 4)
        + rng.normal(0, 3, shape.shape)
        for day in range(4)
        for label, shape in enumerate(SHAPES)
        for take in range(3)
    }


def audited(cli, logs):
    for name, rows in logs.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        np.savetxt(name, rows, "%d", ",", header="flex_1,flex_2,flex_3,flex_4", comments="")
    cli("import", "logs", "-o", "takes", "--pattern", PATTERN)
    result = cli("audit", "takes", "--json")
    assert result.status == bool(result.objects)
    return {
        (each["file"].partition("logs")[2].lstrip("/"), each["code"]) for each in result.objects
    }


def test_sound_takes_get_no_finding(cli, logs):
    assert audited(cli, logs) == set()


def test_each_spoilt_take_is_named_by_its_original_file(cli, logs):
    logs["logs/day0/sign0/1.csv"] = logs.pop("logs/day0/sign3/1.csv")
    logs["logs/day1/sign1/0.csv"] = logs["logs/day1/sign1/0.csv"][:20]
    logs["logs/day3/sign2/2.csv"] = logs["logs/day2/sign2/0.csv"][2:]
    logs["logs/day2/sign4/1.csv"][:, 1] = 0
    logs["logs/day2/sign0/2.csv"][10:, 2] = 1023
    assert audited(cli, logs) == {
        ("day0/sign0/1.csv", "mislabel"),
        ("day1/sign1/0.csv", "cut"),
        ("day3/sign2/2.csv", "copy"),
        ("day2/sign4/1.csv", "dead-channel"),
        ("day2/sign0/2.csv", "railed-channel"),
    }


def test_an_odd_session_twin_signs_and_a_channel_that_never_moves(cli, logs):
    for name, rows in logs.items():
        rows += (SHAPES[0] - SHAPES[1]) * ("sign1" in name) + np.array([120, 0, 0, 0]) * (
            "day2" in name
        )
        rows[:, 3] = 7
    assert audited(cli, logs) == {
        ("day2", "odd-session"),
        ("", "alike-signs"),
        ("", "dead-channel"),
    }


@pytest.mark.parametrize("is_shuffled", [False, True])
def test_a_table_of_poses_is_audited(cli, tmp_path, is_shuffled):
    rng = np.random.default_rng(0)
    labels = np.tile(range(4), 30) if is_shuffled else np.repeat(range(4), 30)
    values = (1000 * rng.random((4, 5)))[labels] + rng.normal(0, 5, (120, 5))
    if is_shuffled:
        labels[10] = 0
    lines = [
        ",".join([*map(str, row.round()), "abcd"[n]]) for row, n in zip(values, labels, strict=True)
    ]
    (tmp_path / "p.csv").write_text("\n".join(["f1,f2,f3,f4,f5,label", *lines]))
    found = [each["message"] for each in cli("audit", tmp_path / "p.csv", "--json").objects]
    assert found == ["the take of 'a' in rows 12 looks like 'c'"] * is_shuffled
