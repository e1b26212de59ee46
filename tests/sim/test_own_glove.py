"""Recorded takes go through the sensor models by each channel's kind, and in its own units."""

import numpy as np
import pytest

from glovebench.core.data import Dataset, Frames, Layout, Recording
from glovebench.core.errors import InputError
from glovebench.core.recognise.methods import train
from glovebench.core.store.dataset import save_dataset
from glovebench.sim.laws import LAWS
from glovebench.sim.playback.takes import repertoire_of
from glovebench.sim.playback.units import assumptions
from glovebench.sim.study import simulate_dataset
from support.gloves import wearing

NAMES = ["flex_1", "flex_2", "ax", "ay", "az", "gx", "gy", "gz"]
pytest_plugins = "pytester"


def own_takes(per_g=9.81, per_dps=np.pi / 180, names=NAMES):
    """Three signs, of a 12-bit glove with one IMU."""
    made = simulate_dataset(signers=1, words=["ben", "ev", "su"], repetitions=6)
    layout, scale = Layout.named(names), [4, 4, *[per_g] * 3, *[per_dps] * 3]
    recordings = (
        Recording(
            Frames.at_rate(layout, 36, r.frames.values[:, [1, 2, *range(11, 17)]] * scale), r.spans
        )
        for r in made.recordings
    )
    return Dataset(layout, 36, tuple(recordings))


def held(virtual, dataset, keys):
    glove = wearing(virtual("typical", keys | {"link.loss": 0}, dataset=dataset))
    return glove.read(60).values


@pytest.mark.parametrize("names", [NAMES, [f"ch{n}" for n in range(1, 9)]])
@pytest.mark.parametrize(("per_g", "per_dps"), [(1, 1), (9.81, np.pi / 180), (16384, 131)])
def test_noise_reaches_only_its_kind_in_the_units_that_gravity_shows(
    virtual, names, per_g, per_dps
):
    dataset = own_takes(per_g, per_dps, names)
    keys = {"flex.noise_counts": 7, "imu.accel_noise_g": 0.2, "imu.gyro_noise_dps": 30}
    expected = np.repeat([7, 0.2 * per_g, 30 * per_dps], [2, 3, 3])
    for (key, value), columns in zip(keys.items(), np.split(range(8), [2, 5]), strict=True):
        spread = np.nanstd(held(virtual, dataset, {key: value, "link.corruption": 0}), axis=0)
        assert spread == pytest.approx(
            expected * np.isin(range(8), columns), rel=0.06, abs=0.002 * per_g
        )
    assert "by gravity" in assumptions(repertoire_of(dataset))[0]


def test_fewer_bits_give_coarser_steps_on_the_takes_own_scale(virtual):
    glove = wearing(virtual("ideal", {"board.adc_bits": 5}, dataset=own_takes(), improvise=True))
    assert np.diff(np.unique(glove.read(20).channel("flex_1"))).min() == 4096 / 32


def test_units_that_the_takes_do_not_show_are_asked_for(virtual):
    with pytest.raises(InputError, match=r"accel_noise_g cannot act.*layout file"):
        virtual("typical", {"imu.accel_noise_g": 1}, dataset=own_takes(per_g=60))


def test_a_stranger_keeps_their_own_fit_and_gravity_keeps_its_size(virtual):
    dataset = own_takes()
    own, ann, again, bob = (
        np.nanmedian(held(virtual, dataset, keys), axis=0)
        for keys in ({}, *({"signer.spread": 1, "signer.id": n} for n in (1, 1, 2)))
    )
    assert ann.tolist() == again.tolist()
    assert min(np.abs(ann - own)[:5].min(), np.abs(ann - bob)[:5].min()) > 0
    assert np.linalg.norm(ann[2:5]) == pytest.approx(np.linalg.norm(own[2:5]), rel=0.001)


def test_the_laws_run_on_own_takes():
    dataset = own_takes()
    model = train(dataset)
    for law in LAWS[:4]:
        law.check(model.recogniser, examples=3, dataset=dataset)
    with pytest.raises(InputError, match="lacks"):
        LAWS[0].check(model.recogniser, examples=1)


def test_the_strategies_follow_the_glove_of_pytest(pytester):
    save_dataset(own_takes(), pytester.path / "takes")
    pytester.makepyfile("""
        from hypothesis import given, settings
        from glovebench.sim.strategies import cases

        @settings(max_examples=5, deadline=None)
        @given(cases(max_faults=0))
        def test_channels(case):
            assert case.played[0].layout.names[:2] == ("flex_1", "flex_2")
    """)
    pytester.runpytest_subprocess("--glove=sim://?dataset=takes").assert_outcomes(passed=1)
