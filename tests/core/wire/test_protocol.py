from binascii import crc_hqx

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from glovebench.core.wire.protocol import (
    CommandParser,
    Hello,
    encode_command,
    encode_samples,
    frame_crcs,
    max_rate_hz,
)
from support.streams import VECTORS, receive


@pytest.mark.parametrize("vector", VECTORS["samples"])
def test_samples_match_the_golden_bytes_both_ways(vector):
    golden = bytes.fromhex(vector["bytes"])
    columns = (np.array([vector[key]]) for key in ("sequence", "time_us", "counts", "imu_fault"))
    assert encode_samples(vector["hand"], *columns).tobytes() == golden
    received = receive(golden)
    assert received.counts.tolist() == [vector["counts"]]
    assert received.frames.layout.names[0] == f"{vector['hand']}.flex_thumb"
    assert np.isnan(received.frames.values[0, 11:]).all() == vector["imu_fault"]


@pytest.mark.parametrize("vector", VECTORS["hellos"])
def test_hellos_match_the_golden_bytes_both_ways(vector):
    fields = vector | {"firmware": tuple(vector["firmware"])}
    golden = bytes.fromhex(fields.pop("bytes"))
    assert Hello(**fields).encode() == golden
    assert Hello.decode(golden) == Hello(**fields)


@pytest.mark.parametrize("vector", VECTORS["commands"])
def test_commands_match_the_golden_bytes(vector):
    assert encode_command(vector["command"], vector["argument"]).hex(" ") == vector["bytes"]


@given(st.binary(min_size=36, max_size=36))
def test_the_bulk_crc_is_the_standard_one(frame):
    assert frame_crcs(np.frombuffer(frame, np.uint8)[None]) == crc_hqx(frame[2:34], 0xFFFF)


@given(st.binary(max_size=5), st.integers(0, 5))
def test_a_command_is_found_after_junk_and_half_a_command(junk, half):
    data = junk + encode_command(3)[:half] + encode_command(4, 50)
    assert CommandParser().feed(data)[-1:] == [(4, 50)]


def test_38400_baud_carries_one_hand_at_100_hz_or_two_at_50():
    assert (max_rate_hz(38_400), max_rate_hz(38_400, 2), max_rate_hz(9_600)) == (100, 50, 24)


def test_a_count_that_does_not_fit_is_refused():
    with pytest.raises(ValueError, match="0 to 1023"):
        encode_samples("right", np.zeros(1), np.zeros(1), np.full((1, 17), 1024))
