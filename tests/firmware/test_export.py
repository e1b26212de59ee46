"""`export`, and its example sketches in the emulator."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import glovebench as gb
from glovebench.core.data import Channel, Layout
from glovebench.core.data.layout import FINGERS
from glovebench.core.score.words import word_errors
from glovebench.firmware.export import cost
from glovebench.firmware.export.portable import PortableModel
from glovebench.sim.scenario import load_scenario
from support.exported import tiny_model

pytestmark = pytest.mark.needs("avr-gcc")
BOARDS = ["avr://?mhz=8&", "native://?"]
LABELS = ('say "hi"', "back\\", "안녕")


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return gb.export(tiny_model(), tmp_path_factory.mktemp("export") / "My signs")


@cache
def takes_of(names, low=300, high=700, rate_hz=50, labels=LABELS):
    """From rest, each sign raises every third channel, and comes back."""
    rng, X = np.random.default_rng(0), []
    course = np.interp(np.arange(2 * rate_hz) / rate_hz, [0.4, 0.8, 1.2, 1.6], [0, 1, 1, 0])
    for number in np.repeat(range(len(labels)), 6):
        raised = np.arange(len(names)) % 3 == number % 3
        shares = np.outer(course, raised) + rng.normal(0, 0.01, (len(course), len(names)))
        X.append(np.round(low + (high - low) * shares, 0 if high > 30 else 3))
    return gb.Dataset.from_arrays(X, np.repeat(labels, 6), rate_hz=rate_hz, channels=list(names))


def numbered(count):
    return tuple(f"ch{n + 1}" for n in range(count))


@pytest.mark.parametrize("board", BOARDS)
def test_the_reference_glove_hears_a_stranger(library, board):
    source = f"{board}sketch={library.sketches[1]}&signer.id=205"
    with gb.open_glove(source) as glove:
        for at in range(0, 12, 3):
            glove.sign(*tiny_model().labels[at : at + 3])
        assert word_errors(list(tiny_model().labels), glove.printed()) <= 1
        assert glove.printed(10) == []


def test_ten_bit_takes_reach_an_esp32_example_as_they_were_recorded(library, tmp_path):
    scenario = load_scenario("typical", {"board.hands": "right"})
    gb.save_dataset(gb.simulate_dataset(scenario, signers=1, words=["ben", "su"]), tmp_path / "d")
    with gb.open_glove(f"native://?sketch={library.sketches[0]}&dataset={tmp_path / 'd'}") as glove:
        glove.sign("su", "ben")
        assert glove.printed() == ["su", "ben"]


@pytest.mark.parametrize(
    ("names", "ends", "caution"),
    [(numbered(5), (1500, 3000), "--chip esp32"), ((*FINGERS, "ax"), (300, 700), "no Uno")],
)
def test_what_would_fail_on_a_real_board_is_said(tmp_path, names, ends, caution):
    done = gb.export(gb.train(takes_of(names, *ends), "tiny"), tmp_path)
    assert caution in " ".join(done.cautions)


def test_it_speaks_again_after_its_imu_was_away(library):
    with gb.open_glove(f"avr://?sketch={library.sketches[0]}&fault=imu-missing@0.5+3") as glove:
        glove.sign("ben")
        assert glove.printed(5) == []
        glove.sign("su")
        assert glove.printed() == ["su"]


@pytest.mark.parametrize(
    ("board", "names", "ends"),
    [
        ("avr", numbered(5), (300, 700)),
        ("native", ("thumb", "index", "little", "qx"), (1500, 3000)),
        ("avr", ("thumb", "index", "little", "qx"), (1500, 3000)),
        ("avr", ('a"\\', "b??/", "c*/"), (-1, 1)),
    ],
)
def test_bench_passes_a_gloves_own_channels_and_labels(cli, caplog, tmp_path, board, names, ends):
    gb.save_dataset(takes_of(names, *ends), tmp_path / "takes")
    assert cli("train", tmp_path / "takes", "--method", "tiny", "-o", tmp_path / "m").status == 0
    (made,) = cli("export", tmp_path / "m", "-o", tmp_path / "lib", "--json").objects
    (sketch,) = made["sketches"]
    source = f"{board}://?sketch={sketch}&dataset={tmp_path / 'takes'}"
    with gb.open_glove(source) as glove:
        glove.sign(*LABELS)
        assert glove.printed() == list(LABELS)
    result = cli("bench", source, "--model", "device", "--sentences", 3)
    assert result.status == 0, result.out
    assert ("Stand-ins give" in caplog.text) == (names != numbered(5))


def test_stand_ins_need_takes_in_the_emulator_and_say_so_on_a_board(tmp_path):
    done = gb.export(gb.train(takes_of(numbered(3), -1, 1), "tiny"), tmp_path)
    assert "standIn()" in done.cautions[0]
    with (
        gb.open_glove(f"avr://?sketch={done.sketches[0]}") as glove,
        pytest.raises(gb.GlovebenchError, match="add dataset=TAKES"),
    ):
        glove.printed(1)
    board = done.sketches[0] / "board.avr.toml"
    board.write_text(board.read_text().replace("stand-in", "mpu6050").replace("0x55", "0x68"))
    with gb.open_glove(f"avr://?sketch={done.sketches[0]}") as glove:
        assert glove.printed(2) == ["# Not every channel is read yet. Replace standIn()."]


def test_a_model_of_the_left_hand_is_not_run_on_the_right(tmp_path):
    left = replace(tiny_model(), layout=tiny_model().layout.on("left"))
    sketch = gb.export(left, tmp_path, chip="esp32").sketches[0]
    with pytest.raises(gb.GlovebenchError, match=r"add board\.hands=left"):
        gb.open_glove(f"native://?sketch={sketch}")


def test_an_imu_is_read_in_the_units_of_the_takes(tmp_path):
    own = (Channel("AccZ", "accel", None, "mg"), Channel("gyroY", "gyro", None, "rad/s"))
    model = gb.train(takes_of(numbered(3)), "tiny")
    model = replace(model, layout=Layout((*own, Channel("bend", "flex"))))
    (sketch,) = gb.export(model, tmp_path, chip="esp32").sketches
    code = (sketch / "own_channels.ino").read_text()
    assert "row[0] = imu[2] * 1.00000000e+03f;" in code
    assert "row[1] = imu[4] * 1.74532925e-02f;" in code


def test_what_it_takes_is_measured_and_the_estimate_is_near(library):
    measured, guessed = library.cost, cost.estimate(PortableModel.of(tiny_model()))
    assert (measured.is_measured, library.clock_hz) == (True, 8_000_000)
    assert measured.flash_bytes < 16_000
    assert measured.ram_bytes < 700
    for name in "flash_bytes", "ram_bytes", "longest_cycles":
        assert 0.98 < getattr(guessed, name) / getattr(measured, name) < 1.3


def test_without_the_toolchain_it_exports_and_says_that_it_estimates(cli, tmp_path, monkeypatch):
    gb.save_model(tiny_model(), tmp_path / "m")
    monkeypatch.setenv("PATH", "")
    result = cli("export", tmp_path / "m", "-o", tmp_path / "lib")
    assert "Flash: about" in result.out
    assert "Estimated" in result.out
    assert (tmp_path / "lib/src/lib_signs.h").exists()


def test_an_edited_example_is_replaced_only_by_force(cli, tmp_path):
    gb.save_model(tiny_model(), tmp_path / "m")
    export = "export", tmp_path / "m", "-o", tmp_path / "lib", "--chip", "ESP32"
    assert cli(*export).status == 0
    (sketch := tmp_path / "lib/examples/own_channels/own_channels.ino").write_text("mine")
    assert (cli(*export).status, sketch.read_text()) == (2, "mine")
    assert cli(*export, "--force").status == 0
    assert "readRow" in sketch.read_text()


def test_a_sketch_refuses_a_library_of_other_channels(tmp_path):
    stale = gb.export(tiny_model(), tmp_path, chip="esp32").sketches[1]
    with pytest.raises(gb.GlovebenchError, match="exists"):
        gb.export(tiny_model(), tmp_path, chip="esp32")
    gb.export(gb.train(takes_of(numbered(5)), "tiny"), tmp_path, chip="esp32", force=True)
    with pytest.raises(gb.GlovebenchError, match="other channels"):
        gb.open_glove(f"native://?sketch={stale}")


def test_another_method_is_refused_with_the_one_that_would_do(cli, tmp_path):
    result = cli("export", "builtin", "-o", tmp_path / "lib")
    assert (result.status, "--method tiny" in result.err) == (2, True)
    assert not (tmp_path / "lib").exists()


def test_a_model_with_too_many_channels_is_told_how_many_fit(tmp_path):
    model = gb.train(takes_of(numbered(60)), "tiny")
    with pytest.raises(gb.GlovebenchError, match=r"(\d+) of its 60 channels") as refusal:
        gb.export(model, tmp_path)
    assert not list(tmp_path.iterdir())
    most = int(str(refusal.value).split(" of its")[0].split()[-1])
    takes = takes_of(numbered(most))
    done = gb.export(gb.train(takes, "tiny"), tmp_path / "lib", rate_hz=25)
    gb.save_dataset(takes, tmp_path / "takes")
    with gb.open_glove(f"avr://?sketch={done.sketches[0]}&dataset={tmp_path / 'takes'}") as glove:
        glove.sign(*LABELS)
        assert glove.printed() == list(LABELS)


def test_a_model_that_is_too_fast_is_told_the_rate_that_works(tmp_path):
    takes = takes_of(numbered(6), rate_hz=1000)
    model = gb.train(takes, "tiny")
    with pytest.raises(gb.GlovebenchError, match="--rate") as refusal:
        gb.export(model, tmp_path)
    done = gb.export(
        model, tmp_path, rate_hz=float(str(refusal.value).split("--rate ")[1].split(",")[0])
    )
    gb.save_dataset(takes, tmp_path / "takes")
    with gb.open_glove(f"avr://?sketch={done.sketches[0]}&dataset={tmp_path / 'takes'}") as glove:
        glove.sign(*LABELS)
        assert glove.printed() == list(LABELS)
    with pytest.raises(gb.GlovebenchError, match="at least"):
        gb.export(model, tmp_path / "slow", rate_hz=1)


def test_a_label_that_is_no_line_is_refused(tmp_path):
    with pytest.raises(gb.GlovebenchError, match="rename it"):
        gb.export(replace(tiny_model(), labels=("a\nb", *tiny_model().labels[1:])), tmp_path)
