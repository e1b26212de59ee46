import io

import numpy as np
import pytest

from glovebench.hil.sources.address import open_glove
from glovebench.sim.scenario import load_scenario
from support import real_data as real

KNOWN = {
    "board.rate_hz": 45,
    "flex.noise_counts": 4,
    "hall.noise_counts": 2,
    "imu.accel_noise_g": 0.004,
    "imu.gyro_noise_dps": 0.3,
    "link.jitter_ms": 4,
    "link.loss": 0.04,
    "extra_noise.left.flex_ring": 9,
}


def setting(scenario, dotted):
    section, key = dotted.split(".", 1)
    return scenario.model_dump()[section][key]


@pytest.mark.parametrize("seed", [0, 1])
def test_known_settings_are_recovered_from_a_capture_of_signing_with_faults(cli, tmp_path, seed):
    keys = "&".join(f"{key}={value}" for key, value in KNOWN.items())
    faults = "fault=stuck-high:right.flex_index@20+100&fault=disconnect@150+30"
    cli(
        "simulate",
        f"sim://?{keys}&{faults}",
        "--seconds",
        400,
        "--seed",
        seed,
        "-o",
        tmp_path / "c",
    )
    result = cli("fit", tmp_path / "c", "-o", tmp_path / "twin.toml")
    fitted = load_scenario(tmp_path / "twin.toml")
    assert {key: setting(fitted, key) for key in KNOWN} == pytest.approx(KNOWN, rel=0.1)
    assert "right.flex_index (at its high rail)" in result.err
    assert "the link (gap)" in result.err
    assert (tmp_path / "twin.png").read_bytes().startswith(b"\x89PNG")


def test_a_ble_connection_interval_is_recovered(cli, tmp_path):
    cli("fit", "sim://?link.burst_ms=45", "-o", tmp_path / "twin.toml")
    assert load_scenario(tmp_path / "twin.toml").link.burst_ms == pytest.approx(45, rel=0.02)


def figures(clips, arrivals_s):
    noise = np.median([np.diff(clip, axis=0).std(axis=0) / 2**0.5 for clip in clips], axis=0)
    intervals_s = np.concatenate([np.diff(each) for each in arrivals_s])
    return np.append(noise, np.percentile(intervals_s, [5, 50, 95]))


@pytest.mark.parametrize("half", [0, 1])
def test_the_twin_of_half_the_held_poses_matches_the_other_half(cli, real_data, tmp_path, half):
    clips = [data for _, data in real.members("held-poses.tar.xz")]
    for number, data in enumerate(clips[half::2]):
        (tmp_path / f"{number}.csv").write_bytes(data)
    result = cli("fit", tmp_path, "-o", tmp_path / "twin.toml")
    assert "flex2 (at its low rail)" in result.err

    names = [*(f"flex{n}" for n in range(1, 6)), "accel_x", "accel_y", "accel_z"]
    others = [np.genfromtxt(io.BytesIO(d), delimiter=",", names=True) for d in clips[1 - half :: 2]]
    expected = figures(
        [np.column_stack([clip[name] for name in names]) for clip in others],
        [clip["recv_timestamp_ms"] / 1000 for clip in others],
    )
    with open_glove(f"sim://?seed=5&scenario={tmp_path / 'twin.toml'}") as glove:
        (trace,) = glove.observe(145).traces
    values = trace.frames.values[:4800, trace.frames.layout.columns(names)]
    ratios = figures(np.split(values, 60), [trace.arrival_s]) / expected
    assert ratios == pytest.approx(1, abs=0.2)
    print("twin over real:", ratios.round(2))


def test_sound_signing_has_no_faulty_stretch_and_its_runs_of_loss_are_fitted(cli, tmp_path):
    address = "sim://?seed=4&link.loss=0.1&link.loss_run=9&imu.accel_noise_g=0.004"
    cli("simulate", address, "--seconds", 240, "-o", tmp_path / "c.mcap")
    result = cli("fit", tmp_path / "c.mcap", "-o", tmp_path / "twin.toml")
    twin = load_scenario(tmp_path / "twin.toml")
    assert "Left out" not in result.out + result.err
    assert (twin.link.loss, twin.link.loss_run) == pytest.approx((0.1, 9), rel=0.25)
    assert twin.imu.accel_noise_g == pytest.approx(0.004, rel=0.25)


def test_a_lossy_text_glove_and_long_runs_of_loss_are_fitted(cli, tmp_path):
    keys = "board.format=csv&board.time_column=time_ms&link.loss=0.2&link.loss_run=40"
    cli("simulate", f"sim://?seed=2&{keys}", "--seconds", 400, "-o", tmp_path / "c.mcap")
    cli("fit", tmp_path / "c.mcap", "-o", tmp_path / "twin.toml")
    twin = load_scenario(tmp_path / "twin.toml")
    with open_glove(tmp_path / "c.mcap") as glove:
        lost = 1 - len(glove.read()) / (400 * 36)
    assert lost > 0.15
    assert (twin.link.loss, twin.link.loss_run) == pytest.approx((lost, 40), rel=0.15)
