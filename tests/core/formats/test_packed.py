import struct
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from glovebench.core.errors import InputError
from glovebench.core.formats.checksums import CHECKSUMS
from glovebench.core.store.layout import layout_text, parse_layout
from glovebench.hil.sources.address import open_glove
from support.commands import served
from support.streams import receive

LAYOUT = """rate_hz = 50
[packed]
sync = "AA 55"
byte_order = "big"
fields = ["uint8 counter", "uint16_t time_ms", "uint16 flex_thumb", "uint16 flex_index", "uint8 _",
    "int16 accel_x", "float gyro_z"]
checksum = "sum8"
"""
ROWS = [[300 + n, 0xAA55, -5 * n, n / 4] for n in range(300)]


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def frame(n, count=None):
    thumb, index, accel, gyro = ROWS[n]
    count = n % 256 if count is None else count
    body = struct.pack(">BHHHxhf", count, (64_000 + 20 * n) % 65_536, thumb, index, accel, gyro)
    return b"\xaa\x55" + body + bytes([sum(body) % 256])


FRAMES = list(map(frame, range(300)))


def test_checksums_give_their_published_check_values():
    digits = np.frombuffer(b"123456789", np.uint8)[None]
    assert {name: int(check(digits)[0]) for name, (_, check) in CHECKSUMS.items()} == {
        "sum8": 0xDD, "sum16": 0x1DD, "xor8": 0x31, "crc8": 0xF4, "crc8-maxim": 0xA1,
        "crc16-ccitt": 0x29B1, "crc16-xmodem": 0x31C3, "crc16-modbus": 0x4B37, "crc32": 0xCBF43926,
    }  # fmt: skip


@given(st.lists(st.integers(1, 4000), max_size=30))
def test_frames_survive_wraps_damage_a_late_start_and_any_split(cuts):
    sent = [FRAMES[0][5:], *FRAMES[1:100], FRAMES[100][:-3], *FRAMES[101:200], *FRAMES[203:]]
    got = receive(b"".join(sent), sorted(cuts), spec=parse_layout(LAYOUT))
    kept = [n for n in range(1, 300) if n not in (100, 200, 201, 202)]
    assert got.frames.values.tolist() == [ROWS[n] for n in kept]
    assert got.frames.time_s == pytest.approx((np.array(kept) - 1) * 0.02)
    tally = got.receiver.decoders[0].tally
    assert (tally.lost, tally.damaged, tally.resets) == (4, 1, 0)


def test_a_counter_keeps_time_across_losses_and_drops_a_late_frame():
    spec = parse_layout('rate_hz = 10\n[packed]\nfields = ["uint8 seq", "uint16 a"]')
    counts = [*range(240, 256), 0, 1, 3, 2, 4, 9]
    got = receive(b"".join(struct.pack("<BH", n, n) for n in counts), spec=spec)
    assert got.frames.values[-3:, 0].tolist() == [3, 4, 9]
    assert got.frames.time_s[-1] == pytest.approx(2.5)
    assert parse_layout(layout_text(spec)) == spec


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("int16 ", "int ", "field type"),
        ("sum8", "crc", "checksum"),
        ("AA 55", "ZZ", "hex"),
        ("uint8 counter", "float counter", "must be uint8"),
        ("float gyro_z", "gyro_z", "a type and a name"),
        ("rate_hz = 50", "time_column = 1", "lines of text"),
    ],
)
def test_a_wrong_description_is_refused_by_name(old, new, cause):
    with pytest.raises(InputError, match=cause):
        parse_layout(LAYOUT.replace(old, new))


def test_a_port_needs_something_that_shows_where_frames_start(cli):
    Path("g.toml").write_text('[packed]\nfields = ["uint16 a"]')
    with served("--pty") as port:
        cli("decode", port, "--layout", "g.toml").assert_refused("need sync bytes")


def test_the_virtual_glove_sends_its_own_readings_in_the_layouts_frames(cli):
    Path("g.toml").write_text(LAYOUT)
    address = "sim://?scenario=ideal&board.hands=right&board.rate_hz=50&words=ev"
    with open_glove(address + "&board.layout=g.toml") as packed, open_glove(address) as usual:
        ours, theirs = packed.read(2), usual.read(2)
    assert np.array_equal(ours.channel("flex_index")[:90], theirs.channel("right.flex_index")[:90])
    assert ours.channel("accel_x")[:90] / 4096 == pytest.approx(
        theirs.channel("right.accel_x")[:90], abs=1e-3
    )
    assert cli("simulate", address + "&board.layout=g.toml", "-o", "c.mcap").status == 0
    for command in "decode", "doctor", "bench":
        assert cli(command, "c.mcap").status == 0
    assert cli("fit", "c.mcap", "-o", "twin.toml").status == 0


def verdicts(cli, *arguments):
    return {
        each["check"]: each
        for each in cli("conform", *arguments, "--json").objects
        if "check" in each
    }


def test_a_sound_packed_glove_passes_what_applies(cli):
    Path("g.toml").write_text(LAYOUT)
    found = verdicts(cli, "sim://?board.hands=right&board.rate_hz=50&board.layout=g.toml")
    assert [name for name, each in found.items() if each["status"] != "pass"] == ["ranges", "baud"]


@pytest.mark.parametrize(
    ("frames", "check", "seen"),
    [
        ([each + b"!" for each in FRAMES], "framing", "18 apart"),
        (
            [each + b"ok\n" * (n % 10 == 0) for n, each in enumerate(FRAMES)],
            "framing",
            "other bytes",
        ),
        ([each[:-1] + bytes([each[-1] ^ 1]) for each in FRAMES], "framing", "right sum8"),
        (
            [each[:-1] + bytes([each[-1] ^ (n % 5 == 0)]) for n, each in enumerate(FRAMES)],
            "checksum",
            "wrong in 59",
        ),
        ([frame(n, 2 * n % 256) for n in range(300)], "sequence", "skips"),
        ([frame(n, 7) for n in range(300)], "sequence", "stands still"),
    ],
)
def test_each_breach_fails_its_check(cli, frames, check, seen):
    Path("g.toml").write_text(LAYOUT)
    Path("dump.bin").write_bytes(b"".join(frames))
    found = verdicts(cli, "dump.bin", "--layout", "g.toml")[check]
    assert (found["status"], seen in found["message"]) == ("fail", True)
