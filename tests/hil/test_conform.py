import re
from pathlib import Path

import pytest
from junitparser import JUnitXml

from glovebench import firmware
from glovebench.core.data import Sent
from glovebench.core.store.dataset import save_dataset
from glovebench.firmware.emulator.child import FirmwareCrashError
from glovebench.hil.conform import endurance
from glovebench.hil.conform.suite import BINARY_CHECKS, TEXT_CHECKS, conform
from glovebench.hil.sources.address import open_glove
from glovebench.sim.study import simulate_dataset
from support.commands import served


def numbers(result, status):
    return [each["number"] for each in result.objects if each["status"] == status]


@pytest.mark.parametrize(
    "query",
    [
        "seed=0",
        "seed=1&board.links=2",
        "seed=2&link.loss=0.02&link.corruption=0.01&link.jitter_ms=8&link.burst_ms=30",
    ],
)
def test_the_virtual_glove_passes_whatever_the_radio_does(cli, query):
    result = cli("conform", f"sim://?{query}", "--json")
    assert (numbers(result, "fail"), numbers(result, "skip")) == ([], ["R29", "R30", "R31", "R32"])


def test_a_wiring_fault_fails_and_reaches_junit(cli, tmp_path):
    result = cli("conform", "sim://?fault=inverted:left.flex_ring", "--junit", tmp_path / "r.xml")
    assert result.status == 1
    assert re.search(
        r"FAIL +R25 sign +left.flex_ring\n +expected.*\n +seen.*\n +fix.*\n +bytes", result.out
    )
    (suite,) = JUnitXml.fromfile(str(tmp_path / "r.xml"))
    assert (suite.tests, suite.skipped) == (32, 4)
    assert next(case.name for case in suite if case.is_failure) == "R25 sign"


def test_a_capture_gets_the_passive_checks_and_its_restart(cli, tmp_path):
    cli("simulate", "sim://?fault=reset@12", "--seconds", 25, "-o", tmp_path / "c.mcap")
    result = cli("conform", tmp_path / "c.mcap", "--json")
    assert numbers(result, "pass") == [f"R{n}" for n in (*range(1, 15), 23)]
    assert all(each["message"] for each in result.objects if each["status"] == "skip")
    assert result.status == 0


def test_a_real_port_gets_the_commands_too(cli):
    with served("sim://?board.rate_hz=50&board.hands=right", "--pty") as port:
        result = cli("conform", port, "--json", "--seconds", 7)
    assert numbers(result, "pass") == [f"R{n}" for n in range(1, 23)]


def test_text_without_a_layout_says_what_to_pass(cli):
    first, *_ = cli("conform", "sim://?board.format=csv", "--json").objects
    assert first["status"] == "fail"
    assert "--layout" in first["message"]


def test_the_specification_numbers_every_check():
    text = (Path(firmware.__path__[0]) / "PROTOCOL.md").read_text(encoding="utf-8")
    listed = re.findall(r"^\| ([RTE]\d+) \| `([a-z-]+)`", text, re.MULTILINE)
    assert listed == [
        (check.number, check.code) for check in BINARY_CHECKS + TEXT_CHECKS + endurance.CHECKS
    ]


def outcome(findings):
    """A letter for each check in turn: p, f or s."""
    return "".join(each.status[0] for each in findings)


def checked(address, *arguments, **keywords):
    with open_glove(address, **keywords) as glove:
        return conform(glove, *arguments)


def test_a_log_of_text_is_skipped_past_its_framing():
    found = checked("sim://?board.format=csv")
    assert outcome(found) == "f" + "s" * 31
    assert {each.message for each in found[3:]} == {"no frame was intact"}


def test_a_fault_on_one_of_two_links_names_it():
    first, *_ = checked("sim://?board.links=2&fault=chatter:left")
    assert (first.status, first.channel) == ("fail", "left link")
    assert checked("sim://?fault=chatter")[0].channel == ""


def test_a_brief_listen_is_too_short_for_the_slow_checks():
    assert [each.number for each in checked("sim://", 3.0) if each.status == "skip"] == [
        "R7", "R8", "R9", "R13", "R29", "R30", "R31", "R32",
    ]  # fmt: skip


def test_a_recording_is_checked_to_its_end_and_an_empty_one_is_refused(cli, tmp_path):
    cli("simulate", "sim://?fault=chatter@30", "--seconds", 40, "-o", tmp_path / "c.mcap")
    assert outcome(checked(tmp_path / "c.mcap")) == "f" + "p" * 13 + "s" * 18
    assert outcome(checked(tmp_path / "c.mcap", 20)) == "p" * 14 + "s" * 18
    assert outcome(checked(tmp_path / "c.mcap", 42)) == "ff" + "s" * 31
    (tmp_path / "empty.bin").touch()
    cli("conform", tmp_path / "empty.bin").assert_refused("nothing arrived")
    assert outcome(checked("sim://?fault=silent-port"))[0] == "f"


def test_played_takes_cannot_be_driven(tmp_path):
    save_dataset(simulate_dataset(signers=1, words=["ev"]), tmp_path / "d")
    assert outcome(checked(f"sim://?dataset={tmp_path / 'd'}")) == "p" * 22 + "s" * 10


def test_a_glove_that_was_stopped_passes_nothing():
    with open_glove("sim://") as glove:
        glove.feed.taps.append(lambda events: glove.feed.stop())
        first, *others = conform(glove)
    assert (first.code, first.status, len(others)) == ("finished", "fail", 32)
    assert "p" not in outcome(others)


TEXT_GLOVE = "sim://?board.format=csv&board.hands=right&board.time_column=time_ms"


@pytest.mark.parametrize(
    ("keys", "layout", "baud", "expected"),
    [
        ("", "rate_hz = 36", None, "psppppps"),
        ("", "rate_hz = 36\nbaud = 9600", None, "psppfpps"),
        ("", "rate_hz = 36\nbaud = 9600", 115_200, "psppppps"),
        ("", "rate_hz = 50", 115_200, "psfpppps"),
        ("&board.links=2&board.hands=both&board.boot_s=5", "rate_hz = 36", None, "psppppps"),
        ("&fault=silent-port@5", "rate_hz = 36", None, "pspppffs"),
        ("&fault=silent-port", "rate_hz = 36", None, "fsssssss"),
        ("", '[[channel]]\nname = "flex"\ncolumn = 40', None, "fsssssss"),
    ],
)
def test_text_is_held_against_its_layout(tmp_path, keys, layout, baud, expected):
    (tmp_path / "layout.toml").write_text(layout)
    found = checked(TEXT_GLOVE + keys, None, baud, layout=tmp_path / "layout.toml")
    assert outcome(found) == expected


def test_a_layout_does_not_turn_binary_firmware_into_text(tmp_path):
    (tmp_path / "layout.toml").write_text("rate_hz = 36")
    assert outcome(checked("sim://", layout=tmp_path / "layout.toml")) == "p" * 28 + "s" * 4


def test_a_crash_fails_the_check_under_way_and_skips_the_rest():
    def crash_at_a_command(events):
        if events and isinstance(events[0], Sent):
            raise FirmwareCrashError("it crashed")

    with open_glove("sim://") as glove:
        glove.feed.taps.append(crash_at_a_command)
        found = conform(glove)
    assert (outcome(found), found[14].message) == ("p" * 14 + "f" + "s" * 17, "it crashed")
