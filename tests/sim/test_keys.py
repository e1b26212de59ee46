"""Every scenario key changes what the glove sends, or is refused."""

import re
from functools import cache

import pytest

from glovebench.core.data import Chunk, Dataset, Frames, Layout, Recording
from glovebench.core.errors import InputError
from glovebench.core.store.schema import Strict
from glovebench.sim.glove import VirtualGlove
from glovebench.sim.scenario import Scenario, load_scenario
from glovebench.sim.study import simulate_dataset

WORDS = "ben", "ev", "su"
VALUES = {
    "preset": "harsh", "vocabulary": "mine.toml", "faults": "spikes",
    "extra_noise": {"right.flex_index": 9}, "channels": [{"name": "x", "rest": 1}],
    "signer.id": 7, "signer.spread": 2, "signer.variation": 2, "signer.tempo": 1.3,
    "signer.pause_s": 1, "signer.tremor_deg": 2, "signer.left_handed": True, "signer.fidgeting": 1,
    "flex.flat_ohms": 1e4, "flex.bent_ohms": 2e5, "flex.divider_ohms": 1e4, "flex.tolerance": 0.6,
    "flex.hysteresis": 0.2, "flex.drift": 0.3, "flex.noise_counts": 9,
    "hall.mv_per_gauss": 3, "hall.magnet_gauss": 500, "hall.magnet_radius_mm": 30,
    "hall.tolerance": 0.6, "hall.noise_counts": 9,
    "imu.accel_range_g": 2, "imu.gyro_range_dps": 250, "imu.accel_noise_g": 0.1,
    "imu.gyro_noise_dps": 9, "imu.accel_bias_g": 0.3, "imu.gyro_bias_dps": 30,
    "imu.scale_error": 0.2, "imu.cross_axis": 0.2,
    "adc.settle_us": 0.1, "adc.conversion_us": 300, "adc.mux_ohms": 1e5,
    "adc.capacitance_pf": 5000, "adc.noise_counts": 9,
    "board.rate_hz": 20, "board.baud": 115_200, "board.adc_bits": 6, "board.supply_v": 5,
    "board.hands": "right", "board.links": 2, "board.format": "plotter", "board.separator": "tab",
    "board.line_end": "lf", "board.header": False, "board.time_column": "t",
    "board.time_unit": "us", "board.layout": "packed.toml", "board.boot_s": 3,
    "board.clock_ppm": 9000, "board.buffer_bytes": 64,
    "link.kind": "ble", "link.latency_ms": 90, "link.jitter_ms": 20, "link.tail": 0.9,
    "link.tail_ms": 200, "link.packet_bytes": 7, "link.burst_ms": 90, "link.bytes_per_s": 900,
    "link.buffer_bytes": 64, "link.loss": 0.3, "link.loss_run": 50, "link.reordering": 0.3,
    "link.corruption": 0.3,
}  # fmt: skip
# What must happen before a key has anything to act on. Each is a key that acts itself.
BESIDE = {"board.boot_s": {"faults": "reset@2"}, "link.loss_run": {"link.loss": 0.3}}
VOCABULARY = '[words]\nben = { shape = "open", facing = "palm-out", place = "forehead" }\n'
PACKED = '[packed]\nsync = "AA 55"\nfields = ["uint16 right.flex_index"]\n'


def keys():
    for name, field in Scenario.model_fields.items():
        if isinstance(field.default, Strict):
            yield from (f"{name}.{key}" for key in type(field.default).model_fields)
        elif name != "version":
            yield name


@cache
def takes(motion):
    """The reference glove's, or those of a glove with other channels, units and a wilder wearer."""
    if motion == "synthetic":
        return None
    own = simulate_dataset(signers=1, words=WORDS, repetitions=2)
    if motion == "recorded":
        return own
    layout = Layout.named(["right.flex_index", "thumb", "ax", "ay", "az", "gx", "gy", "gz"])
    scale = [4, 4, 9.81, 9.81, 9.81, 0.01745, 0.01745, 0.01745]
    columns = [1, 0, *range(11, 17)]
    recordings = (
        Recording(Frames.at_rate(layout, 36, each.frames.values[:, columns] * scale), each.spans)
        for each in own.recordings
    )
    return Dataset(layout, 36, tuple(recordings))


def sent(motion, overrides):
    scenario = load_scenario("typical", overrides)
    glove = VirtualGlove(scenario, 1, improvise=True, dataset=takes(motion))
    return [each for each in glove.read(20) if isinstance(each, Chunk)]


@pytest.mark.parametrize("motion", ["synthetic", "recorded", "foreign"])
@pytest.mark.parametrize("key", list(keys()))
def test_a_key_changes_the_bytes_or_is_refused(key, motion, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.toml").write_text(VOCABULARY)
    (tmp_path / "packed.toml").write_text(PACKED)
    beside = BESIDE.get(key, {})
    try:
        changed = sent(motion, beside | {key: VALUES[key]})
    except InputError as error:
        changed = str(error)
    if isinstance(changed, str):
        assert re.search(f"{key} (cannot act|needs?|describes)", changed)
    else:
        plain = sent(motion, beside)
        # Keys of time may leave the bytes as they are, and change when they come.
        is_of_time = key.startswith("link.") or key in ("board.baud", "adc.conversion_us")
        assert changed != plain
        assert is_of_time or b"".join(c.data for c in changed) != b"".join(c.data for c in plain)
