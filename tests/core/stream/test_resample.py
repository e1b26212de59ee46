import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from glovebench.core.stream.frames import Frames
from glovebench.core.stream.layout import Layout
from glovebench.core.stream.resample import Resampler, resample
from support.streams import assert_same_frames

LAYOUT = Layout.named(["a", "b"])


def ramp(count=100, rate_hz=50):
    time_s = np.arange(count) / rate_hz
    return Frames.unbroken(LAYOUT, time_s, np.column_stack([time_s, -2 * time_s]))


def test_a_ramp_stays_a_ramp_at_another_rate_and_column_order():
    frames = resample(ramp(), Layout.named(["B", "A"]), 36)
    assert frames.time_s == pytest.approx(np.arange(72) / 36)
    assert frames.values == pytest.approx(frames.time_s[:, None] * [-2, 1], abs=1e-5)


def test_a_short_hole_is_filled_and_a_long_one_is_a_break():
    holed = ramp()
    holed.values[10:14, 0] = holed.values[40:70, 1] = np.nan
    frames = resample(holed, LAYOUT, 50)
    assert frames.values[:, 0] == pytest.approx(frames.time_s, abs=1e-5)
    assert len(frames) == 70
    assert frames.time_s[frames.breaks] == pytest.approx([1.4])


@given(
    st.lists(st.tuples(st.integers(0, 99), st.integers(1, 20), st.integers(0, 1)), max_size=6),
    st.sets(st.integers(0, 99), max_size=2),
    st.integers(1, 30),
)
def test_piece_size_never_matters(holes, breaks, size):
    frames = ramp()
    frames.values[:] = np.sin(frames.values * 9)
    frames.breaks[list(breaks)] = True
    for first, length, column in holes:
        frames.values[first : first + length, column] = np.nan
    resampler = Resampler(LAYOUT, 36)
    pieces = [resampler.feed(frames[at : at + size]) for at in range(0, 100, size)]
    assert_same_frames(
        Frames.concatenate([*pieces, resampler.flush()]), resample(frames, LAYOUT, 36)
    )
