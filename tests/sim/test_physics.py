import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from glovebench.core.data import FINGERS, HANDS
from glovebench.sim.body.motion import G
from glovebench.sim.electronics.scan import settled
from glovebench.sim.electronics.sensors import MuxInputs
from glovebench.sim.rig import assemble
from glovebench.sim.scenario import load_scenario
from glovebench.sim.settings import AdcSettings
from support.gloves import wearing


def rig_of(preset="ideal", overrides=None):
    (rig,), _ = assemble(load_scenario(preset, overrides or {}), seed=3)
    return rig


def held(source, pose):
    """Each channel's value in the middle of a second in `pose`."""
    source.hold(pose, 1)
    frames = wearing(source).read(source.busy_until_s - source.now_s - 0.5)
    return dict(zip(frames.layout.names, frames.values[-1], strict=True))


@pytest.mark.parametrize("pose", ["rest", "open", "fist", "Y"])
def test_a_still_hand_reads_one_g_and_no_rotation(virtual, pose):
    values = held(virtual(), pose)
    for hand in HANDS:
        accel = [values[f"{hand}.accel_{axis}"] for axis in "xyz"]
        assert np.linalg.norm(accel) == pytest.approx(1, abs=1e-3)
        assert [values[f"{hand}.gyro_{axis}"] for axis in "xyz"] == [0, 0, 0]


@pytest.mark.parametrize("hand", HANDS)
@pytest.mark.parametrize("axis", "xyz")
def test_tilts_and_turns_act_on_the_named_axis_in_its_positive_sense(virtual, hand, axis):
    unit = np.array([axis == each for each in "xyz"])
    tilted = held(virtual(), f"tilt-{hand}-{axis}")
    assert [tilted[f"{hand}.accel_{each}"] for each in "xyz"] == pytest.approx(unit * 1.0, abs=1e-3)
    # A minimum-jerk turn peaks at 15/8 of its mean speed.
    glove = wearing(virtual())
    glove.hold(f"turn-{hand}-{axis}", 1)
    turning = glove.read().between(0.41, 1.4)
    rates = [turning.channel(f"{hand}.gyro_{each}").max() for each in "xyz"]
    assert rates == pytest.approx(unit * 90 * 15 / 8, abs=0.5)


@pytest.mark.parametrize("hand", HANDS)
@pytest.mark.parametrize("finger", [*FINGERS, "gap"])
def test_bending_one_finger_raises_one_flex_channel(virtual, hand, finger):
    flat, bent = held(virtual(), "open"), held(virtual(), f"bend-{hand}-{finger}")
    changes = {name: bent[name] - flat[name] for name in flat if "flex" in name}
    assert changes.pop(f"{hand}.flex_{finger}") > 100
    assert max(map(abs, changes.values())) <= 3


@pytest.mark.parametrize("finger", FINGERS)
def test_touching_the_palm_raises_one_hall_channel(virtual, finger):
    flat, touching = held(virtual(), "open"), held(virtual(), f"touch-left-{finger}")
    changes = {name: touching[name] - flat[name] for name in flat if "hall" in name}
    assert changes.pop(f"left.hall_{finger}") > 25
    assert not any(changes.values())


def test_a_flat_finger_reads_as_its_divider_says(virtual):
    assert held(virtual(), "open")["right.flex_index"] == int(1024 * 25 / (25 + 47))


@pytest.mark.parametrize("hand", [0, 1])
@pytest.mark.parametrize("word", ["ev", "kitap", "gitmek", "nerede"])
def test_integrating_the_gyroscope_recovers_the_orientation(word, hand):
    rig = rig_of()
    rig.wearer.sign([word], 0)
    sensors, motion = rig.sensors[hand], rig.wearer.performer.motion
    step_s = 1 / 200
    time_s = np.arange(0, rig.wearer.spans[0].end_s, step_s)
    rates = (sensors.imu(time_s + step_s / 2) * sensors.imu_units)[:-1, 3:]
    true = Rotation.from_matrix(motion.orientation(time_s, hand))
    estimate = true[0]
    for turn in Rotation.from_rotvec(rates * step_s, degrees=True):
        estimate = estimate * turn
    assert np.degrees((estimate.inv() * true[-1]).magnitude()) < 1


@pytest.mark.parametrize("hand", [0, 1])
def test_the_accelerometer_agrees_with_the_path_of_the_wrist_landmark(hand):
    rig = rig_of()
    rig.wearer.sign(["sevmek", "merhaba", "koşmak"], 0)
    motion, step_s = rig.wearer.performer.motion, 2e-4
    time_s = np.arange(0, rig.wearer.busy_until_s, 0.013)
    early, now, late = (motion.landmarks(time_s + dt, hand)[:, 0] for dt in (-step_s, 0, step_s))
    world = (early - 2 * now + late) / step_s**2 / G + (0, 0, 1)
    expected = np.einsum("nij,ni->nj", motion.orientation(time_s, hand), world)
    assert np.abs(expected).max() > 1.5
    assert motion.inertial(time_s, hand)[:, :3] == pytest.approx(expected, abs=0.02)


def test_ghosting_follows_the_rc_formula():
    adc = AdcSettings(settle_us=10, capacitance_pf=100, mux_ohms=100)
    ohms = 10e-6 / (100e-12 * np.log(2)) - 100  # half of a step is left after 10 us
    fraction = np.zeros((1, 11))
    fraction[0, 2] = 1
    held_at = settled(MuxInputs(fraction, np.full((1, 11), ohms)), adc)[0]
    assert held_at[:5] == pytest.approx([0, 0, 0.5, 0.25, 0.125])


def test_later_mux_channels_are_sampled_later():
    rig = rig_of()
    rig.wearer.hold("fist", 1, 0)
    sensors, time_s = rig.sensors[0], np.array([0.15])
    skewed = sensors.analog(time_s, skew_s=2e-4).fraction[0]
    one_by_one = [sensors.analog(time_s + 2e-4 * at).fraction[0, at] for at in range(11)]
    assert skewed == pytest.approx(one_by_one, abs=2e-5)
    assert skewed[4] > sensors.analog(time_s).fraction[0, 4] + 2e-4


def test_a_flex_reading_depends_on_where_the_finger_came_from(virtual):
    def after(pose):
        source = virtual(overrides={"flex.hysteresis": 0.05})
        source.hold(pose, 0.2)
        return held(source, "C")["right.flex_index"]

    assert after("fist") > after("open") + 20


def test_noise_has_the_stated_size_and_is_white(virtual):
    noise = {"flex.noise_counts": 3, "extra_noise.left.flex_ring": 4, "imu.accel_noise_g": 0.002}
    frames = wearing(virtual(overrides=noise)).read(100)
    assert frames.channel("right.flex_ring").std() == pytest.approx(3, rel=0.05)
    assert frames.channel("left.flex_ring").std() == pytest.approx(5, rel=0.05)
    assert frames.channel("left.accel_y").std() == pytest.approx(0.002, rel=0.05)
    ring, little = frames.channel("right.flex_ring"), frames.channel("right.flex_little")
    assert abs(np.corrcoef(ring[1:], ring[:-1])[0, 1]) < 0.06
    assert abs(np.corrcoef(ring, little)[0, 1]) < 0.06


def test_sensors_answer_the_same_in_any_order():
    sensors, time_s = rig_of("typical").sensors[0], np.linspace(0, 2, 50)
    assert (sensors.imu(time_s[::-1])[::-1] == sensors.imu(time_s)).all()
    assert (sensors.analog(time_s[7:8]).fraction == sensors.analog(time_s).fraction[7]).all()


def test_fast_turns_clip_at_the_gyroscope_range(virtual):
    glove = wearing(virtual(overrides={"imu.gyro_range_dps": "250"}))
    glove.hold("turn-right-x", 0.3)
    assert glove.read().channel("right.gyro_x").max() == pytest.approx(250, abs=0.01)


def test_fewer_adc_bits_give_coarser_steps(virtual):
    glove = wearing(virtual(overrides={"board.adc_bits": 6}))
    glove.sign("ben")
    assert set(glove.read().channel("right.flex_middle") % 16) == {0}


def test_a_hall_sensor_saturates_a_volt_below_its_supply(virtual):
    for volts in 3.3, 5:
        glove = virtual(overrides={"board.supply_v": volts, "hall.magnet_gauss": 15_000})
        top = held(glove, "touch-right-index")["right.hall_index"]
        assert top == pytest.approx(1024 * (1 - 1 / volts), abs=1)
