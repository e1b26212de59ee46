"""Other people's datasets: read exactly, or refused with the option that settles it."""

import json
import re
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import glovebench as gb
from support.streams import receive
from support.tables import NAMES, SHAPES, content, loaded, poses, put, takes, text


def expected(data):
    return sorted((label, values.tolist()) for label, values in data)


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gives_the_same_takes_with_no_option_and_survives_saving(shape, tmp_path):
    (tmp_path / "in").mkdir()
    dataset, _ = loaded(SHAPES[shape](takes(), tmp_path / "in", ","))
    assert content(dataset) == expected(takes())
    gb.save_dataset(dataset, tmp_path / "out")
    assert content(loaded(tmp_path / "out")[0]) == expected(takes())


@settings(max_examples=120)
@example("edge impulse", ",", 0, "ab", 1, 3, 3)  # as many rows as channels
@given(
    st.sampled_from(list(SHAPES)), st.sampled_from(",;\t "), st.integers(0, 999),
    st.sampled_from(["ab", "abcd"]), st.integers(1, 6), st.integers(2, 70), st.integers(3, 6),
)  # fmt: skip
def test_a_random_table_is_refused_or_keeps_every_number_or_says_what_it_lost(
    shape, mark, seed, labels, each, rows, channels
):
    data = takes(seed, labels, each, rows, channels)
    with tempfile.TemporaryDirectory() as folder:
        try:
            dataset, remarks = loaded(SHAPES[shape](data, Path(folder), mark))
        except gb.GlovebenchError:
            return
    for label in (
        labels if "Left out" not in remarks.replace("Left out column 1: a counter", "") else ()
    ):
        got = [t.frames.values.ravel() for t in dataset.takes if t.label == label]
        written = np.concatenate([values.ravel() for own, values in data if own == label])
        assert Counter(written.tolist()) <= Counter(np.concatenate([[], *got]).tolist())


KEYS = st.sampled_from(["", "", "Flex: ", "x=", "ACC -> X:", "thumb ", "F", "gyro z: "])
AFTER = st.sampled_from([",", ", ", " ", "\t", ";", " | ", "|", "V, ", " g; ", "\n"])


@settings(max_examples=300)
@given(
    st.lists(st.tuples(KEYS, AFTER, st.booleans()), min_size=2, max_size=9),
    st.booleans(),
    st.integers(0, 99),
)
def test_lines_in_a_random_mix_of_forms_are_read_exactly_or_refused_or_reported(
    fields, stamped, seed
):
    values = np.random.default_rng(seed).integers(-999, 4000, (40, len(fields))) / [
        100 if f[2] else 1 for f in fields
    ]
    lines = "".join(
        "".join(
            f"{key}{v:g}{after}" for (key, after, _), v in zip(fields, row, strict=True)
        ).rstrip(",;| \t\n")
        + "\n"
        for row in values
    ).splitlines()
    lines = [
        f"10:00:{n // 50:02}.{n % 50 * 20:03} -> " * stamped + line for n, line in enumerate(lines)
    ]
    try:
        received = receive("\n".join(lines) + "\n")
    except gb.GlovebenchError:
        return
    if len(received.frames) and not re.search(
        "Left out|Commas", " ".join(received.receiver.summary())
    ):
        np.testing.assert_allclose(received.frames.values.ravel(), values.ravel(), rtol=1e-6)


def test_one_pose_a_row_keeps_its_runs_and_its_rows_through_import(cli, tmp_path):
    table = put(
        tmp_path / "t.csv", text([[*NAMES[:4], "letter"], *([*v, label] for label, v in poses())])
    )
    (said,) = cli("import", table, "-o", tmp_path / "d", "--json").objects
    assert (said["takes"], said["takes_by_label"]["b"], said["channels"]) == (60, 20, 4)
    dataset, remarks = loaded(tmp_path / "d")
    assert (content(dataset), remarks) == (sorted((label, [v]) for label, v in poses()), "")
    assert [(r.source, r.rows) for r in dataset.recordings][1] == (str(table), "22 to 41")
    (score,) = cli("evaluate", tmp_path / "d", "--json", "--method", "elm").objects
    assert (score["left_out"], score["takes"], score["word_error_rate"]) == ("end", 12, None)


def test_shuffled_poses_remember_their_own_rows(tmp_path):
    rows = [poses()[at] for at in np.random.default_rng(1).permutation(60)]
    dataset, _ = loaded(put(tmp_path / "t.csv", text([*v, label] for label, v in rows)))
    for each in dataset.recordings:
        assert each.poses == "shuffled"
        assert [rows[int(line) - 1][1] for line in each.rows.split()] == each.frames.values.tolist()


@pytest.mark.parametrize("first", [True, False])
def test_a_column_of_small_numbers_is_the_label_and_that_is_said(tmp_path, first):
    rows = ([label, *v] if first else [*v, label] for label, v in poses([0, 1, 2]))
    dataset, remarks = loaded(put(tmp_path / "t.csv", text(rows)))
    assert (dataset.labels, len(dataset.layout)) == (("0", "1", "2"), 4)
    assert "taken for labels" in remarks


def test_labels_that_turn_from_digits_to_letters_late_are_all_kept(tmp_path):
    dataset, _ = loaded(
        put(tmp_path / "t.csv", text([*v, label] for label, v in poses("12A", 600)))
    )
    assert (dataset.labels, len(dataset.takes)) == (("1", "2", "A"), 1800)


def test_the_label_again_as_a_number_is_no_sensor_but_a_contact_is(tmp_path):
    rows = ([*v, "abc".index(label), int(label == "a"), label] for label, v in poses())
    dataset, remarks = loaded(
        put(tmp_path / "t.csv", text([[*NAMES[:4], "code", "B1", "sign"], *rows]))
    )
    assert dataset.layout.names[4:] == ("B1",)
    assert "Left out code" in remarks
    assert loaded(tmp_path / "t.csv", ignore=["b1"])[0].layout.names == tuple(NAMES[:4])


AMBIGUOUS = {
    "two columns of words": (
        text([*v, "xy"[n % 2], label] for n, (label, v) in enumerate(poses())),
        "--label-column 6",
        60,
    ),
    "a moving hand": (
        text(
            [500 + 200 * np.sin(n / (5 + k) + c) for c in range(3)] + [label]
            for k, label in enumerate("ab")
            for n in range(203)
        ),
        "--takes row",
        406,
    ),
    "still blocks": (
        text(
            [400 + 90 * k + 9 * (n // 10 * (c + 2) % 5) + n * 7 % 3 % 2 for c in range(3)] + [label]
            for k, label in enumerate("abc")
            for n in range(100)
        ),
        "--takes 10",
        30,
    ),
    "a decimal comma": ("29,2857\n58,8\n89,0\n\n" * 4, "--decimal ,", 1),
    "series by channel": (
        text([*v.T.ravel().tolist(), label] for label, v in takes(each=1)),
        "--channels N",
        3,
    ),
}


@pytest.mark.parametrize("case", AMBIGUOUS)
def test_where_two_readings_are_plausible_it_stops_and_the_named_option_works(cli, tmp_path, case):
    lines, option, count = AMBIGUOUS[case]
    command = ["import", put(tmp_path / "t.csv", lines), "-o", tmp_path / "d", "--json"]
    cli(*command).assert_refused(option)
    assert cli(*command, *option.replace("N", "6").split()).objects[0]["takes"] == count


def test_a_value_a_line_makes_frames(tmp_path):
    lines = "".join(text([[each] for each in v]) + "\n" for _, v in poses("a", 5))
    dataset, _ = loaded(put(tmp_path / "fist.txt", lines), takes="row")
    assert content(dataset) == sorted(("fist", [v]) for _, v in poses("a", 5))


def test_rows_that_are_left_over_and_channels_of_only_some_files_are_said(tmp_path):
    put(tmp_path / "1.csv", "label,a,b,c\n" + "x,1,2,3\n" * 25)
    put(tmp_path / "2.csv", "label,b,a,c,qw\n" + "y,2,1,3,4\n" * 20)
    dataset, remarks = loaded(tmp_path, takes=10)
    assert content(dataset) == [(label, [[1, 2, 3]] * 10) for label in "xxyy"]
    assert re.search(r"Left out 5 rows.*Left out qw of \S+2\.csv", remarks)


def test_a_take_column_outranks_a_pause_within_a_take(tmp_path):
    rows = [
        [f"R{take}", "a", 9000 * take + ms, ms % 7]
        for take in (1, 2)
        for ms in (0, 10, 900, 910, 920)
    ]
    dataset, _ = loaded(
        put(tmp_path / "t.csv", text([["repetition_id", "label", "time_ms", "ax"], *rows]))
    )
    assert [len(take.frames) for take in dataset.takes] == [5, 5]


def test_files_that_are_no_takes_are_left_out_and_named(tmp_path):
    SHAPES["a file a take"](takes(), tmp_path, ",")
    put(tmp_path / "results.csv", "epoch,loss\n1,0.5\n2,0.4\n")
    put(tmp_path / "license/1.csv", text(takes()[0][1].tolist()))
    put(tmp_path / "photo.png", "")
    put(tmp_path / "a/empty.csv", "")
    dataset, remarks = loaded(tmp_path)
    assert (len(dataset.takes), dataset.labels[-1]) == (16, "license")
    assert all(name in remarks for name in ("results.csv", "photo.png", "empty.csv"))


def test_a_list_of_files_gets_the_labels_that_their_folder_would(tmp_path):
    SHAPES["a file a take"](takes(), tmp_path, ",")
    assert content(loaded(*tmp_path.glob("*/*.csv"))[0]) == expected(takes())


def test_folders_that_differ_as_signs_do_are_not_taken_for_signers_in_silence(tmp_path):
    for n, (label, values) in enumerate(takes(labels=["uno", "dos", "tres"], each=2)):
        put(tmp_path / label / f"{('ann', 'bo')[n % 2]}.csv", text(values.tolist()))
    with pytest.raises(gb.GlovebenchError, match=r"--pattern '\{label\}/\{signer\}\.\*'"):
        loaded(tmp_path)
    assert loaded(tmp_path, pattern="{label}/{signer}.*")[0].labels == ("dos", "tres", "uno")


def test_signers_that_differ_in_case_or_form_are_one(tmp_path):
    rows = [[name, "a", 1, 2] for name in ("Zoë", "Zoë", "zoe\u0308", "ZOË")]
    dataset, _ = loaded(put(tmp_path / "t.csv", text([["user", "label", "a", "b"], *rows])))
    assert {each.signer for each in dataset.recordings} == {"Zoë"}


def test_a_wrapping_angle_is_unwrapped_and_a_model_moves_its_input_to_that_turn(tmp_path):
    def yaw(label, n):
        turn = np.linspace(0, 30, 20) * {"cw": 1, "ccw": -1}[label]
        return ((172 + 4 * n + turn + 180) % 360 - 180).round(1)

    for label in "cw", "ccw":
        for n in range(5):
            put(
                tmp_path / f"in/{label}/{n}.csv",
                text([5 + at % 2, v] for at, v in enumerate(yaw(label, n).tolist())),
            )
    gb.save_dataset(loaded(tmp_path / "in")[0], tmp_path / "d")
    dataset, _ = loaded(tmp_path / "d")
    angles = np.array([take.frames.values[:, 1] for take in dataset.takes])
    assert np.abs(np.diff(angles)).max() < 2
    assert np.ptp(angles) < 90
    raw = [np.column_stack([5 + np.arange(20) % 2, yaw(label, 1.5)]) for label in ("cw", "ccw")]
    assert list(gb.train(dataset, "elm").predict(raw)) == ["cw", "ccw"]


def test_append_adds_new_takes_once_under_known_labels_and_signers(cli, tmp_path):
    data, folder = takes(labels=["tea", "cup"]), tmp_path / "d"
    for n, (label, values) in enumerate(data[:8]):
        put(tmp_path / f"old/Me/{label}/{n}.csv", text(values.tolist()))
    for n, (label, values) in enumerate(data[7:]):
        put(tmp_path / f"new/me/{label}_{n}.csv", text(values.tolist()))
    cli("import", tmp_path / "old", "-o", folder)
    result = cli("import", tmp_path / "new", "-o", folder, "--append", "--json")
    assert result.objects[0]["takes"] == 2
    assert "already" in result.err
    dataset, _ = loaded(folder)
    assert (content(dataset), {r.signer for r in dataset.recordings}) == (expected(data), {"Me"})
    put(tmp_path / "other.csv", "1,2\n3,4\n")
    cli("import", tmp_path / "other.csv", "-o", folder, "--append").assert_refused("2 channels")


def test_import_shows_what_it_understood(cli, tmp_path):
    table = SHAPES["a restarting clock"](takes(), tmp_path, ",")
    out = cli("import", table, "-o", tmp_path / "d").out
    for phrase in (
        "flex: thumb, index",
        "time: ms",
        "from word",
        "a 5, b 5, c 5",
        "30 to 30 rows",
        "50 Hz",
    ):
        assert phrase in out


@pytest.mark.parametrize(
    ("name", "data", "phrase"),
    [
        ("a.npz", b"PK junk", "no sound"),
        ("a.xlsx", b"junk", "no sound"),
        ("a.mat", b"junk", "no sound"),
        ("a.h5", b"junk", "a.h5"),
        ("a.json", b"{\n 1", "no sound"),
        ("a.json", json.dumps({"a": 1}).encode(), "no rows"),
    ],
)
def test_a_broken_container_is_refused_by_name(tmp_path, name, data, phrase):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(gb.GlovebenchError, match=phrase):
        loaded(tmp_path / name)


def test_an_array_of_objects_is_never_unpickled(tmp_path):
    np.save(tmp_path / "a.npy", np.array([{}], object))
    with pytest.raises(gb.GlovebenchError, match="could run code"):
        loaded(tmp_path / "a.npy")


@pytest.mark.parametrize(
    ("above", "below"), [("Gesture: {}", ""), ("{}", ""), ("1700000000.5,{}", ""), ("", "1,{}")]
)
def test_a_short_line_above_or_below_each_block_is_its_label(tmp_path, above, below):
    blocks = (
        f"{above.format(label)}\n{text(v.tolist())}{below.format(label)}\n" for label, v in takes()
    )
    assert content(loaded(put(tmp_path / "t.txt", "".join(blocks).strip()))[0]) == expected(takes())


@pytest.mark.parametrize("suffix", ["npy", "csv"])
def test_labels_may_lie_in_a_file_of_their_own_and_a_merged_file_counts_once(tmp_path, suffix):
    rows = [poses()[at] for at in np.random.default_rng(1).permutation(60)]
    for name, own in ("all_{}", rows), ("{}_train", rows[:40]), ("{}_test", rows[40:]):
        for kind, cells in ("x", [v for _, v in own]), ("y", [[label] for label, _ in own]):
            path = tmp_path / f"{name.format(kind)}.{suffix}"
            np.save(path, cells) if suffix == "npy" else put(path, text(cells))
    dataset, remarks = loaded(tmp_path)
    assert content(dataset) == sorted((label, [v]) for label, v in rows)
    assert f"all_x.{suffix}: the other files hold the same rows" in remarks


def test_a_split_beside_the_whole_counts_once(tmp_path):
    for folder in tmp_path, tmp_path / "train":
        SHAPES["a file a take"](takes(), folder, ",")
    dataset, remarks = loaded(tmp_path)
    assert content(dataset) == expected(takes())
    assert "Left out 15 files" in remarks
