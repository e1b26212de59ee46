"""The C encoder, built for this machine, against the golden vectors and the Python one."""

import ctypes
import subprocess
from ctypes import byref, c_int16, c_uint8, c_uint16, c_uint32
from dataclasses import astuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from glovebench.core.formats import protocol
from glovebench.firmware.build.sketch import REFERENCE
from support.streams import VECTORS

pytestmark = pytest.mark.needs("avr-gcc")  # which comes with the host's compiler


def struct(*kinds):
    fields = [(f"f{number}", kind) for number, kind in enumerate(kinds)]
    return type("Struct", (ctypes.Structure,), {"_fields_": fields})


Stamp = struct(c_uint8, c_uint8, c_uint32)
Sample = struct(c_uint16 * 11, c_int16 * 6, c_uint8)
Hello = struct(c_uint8 * 3, *[c_uint8] * 4, c_uint16, c_uint8, c_uint8, c_uint32, *[c_uint8] * 3)
byte, word32, hands = (
    st.integers(0, 255),
    st.integers(0, 2**32 - 1),
    st.sampled_from(["right", "left"]),
)


@pytest.fixture(scope="module")
def c(tmp_path_factory):
    library = tmp_path_factory.mktemp("c") / "frame.so"
    strict = ["-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", "-shared", "-fPIC"]
    subprocess.run(["cc", *strict, REFERENCE / "glove_frame.c", "-o", library], check=True)
    return ctypes.CDLL(library)


def encoded(function, hand, sequence, time_us, body):
    frame = ctypes.create_string_buffer(36)
    function(frame, byref(Stamp(hand == "left", sequence, time_us)), byref(body))
    return frame.raw


def c_sample(c, hand, sequence, time_us, counts, imu_fault):
    body = Sample(tuple(counts[:11]), tuple(counts[11:]), imu_fault)
    return encoded(c.glove_encode_sample, hand, sequence, time_us, body)


def c_hello(c, hand, sequence, time_us, firmware, *fields):
    return encoded(c.glove_encode_hello, hand, sequence, time_us, Hello(tuple(firmware), *fields))


@pytest.mark.parametrize(("kind", "encode"), [("samples", c_sample), ("hellos", c_hello)])
def test_it_gives_the_golden_bytes(c, kind, encode):
    for *fields, golden in (vector.values() for vector in VECTORS[kind]):
        assert encode(c, *fields).hex(" ") == golden


@given(
    hands,
    byte,
    word32,
    st.tuples(*[st.integers(0, 1023)] * 11, *[st.integers(-32768, 32767)] * 6),
    st.booleans(),
)
def test_samples_agree_with_python(c, hand, sequence, time_us, counts, fault):
    columns = (np.array([each]) for each in (sequence, time_us, counts, fault))
    expected = protocol.encode_samples(hand, *columns).tobytes()
    assert c_sample(c, hand, sequence, time_us, counts, fault) == expected


@given(
    st.builds(
        protocol.Hello, hands, byte, word32, st.tuples(byte, byte, byte), *[byte] * 4,
        st.integers(0, 65535), byte, st.booleans(), word32, byte, byte, byte,
    )
)  # fmt: skip
def test_hellos_agree_with_python(c, hello):
    assert c_hello(c, *astuple(hello)) == hello.encode()


@given(st.lists(st.binary(max_size=7) | st.builds(protocol.encode_command, byte, byte)))
def test_command_parsers_agree(c, pieces):
    parser, command, argument = (c_uint8 * 6)(), c_uint8(), c_uint8()
    found = [
        (command.value, argument.value)
        for each in b"".join(pieces)
        if c.glove_parse(parser, each, byref(command), byref(argument))
    ]
    assert found == protocol.CommandParser().feed(b"".join(pieces))


@given(st.integers(300, 4_000_000), st.integers(1, 2))
def test_the_highest_rates_agree(c, baud, count):
    assert c.glove_max_rate_hz(baud, count) & 255 == protocol.max_rate_hz(baud, count)
