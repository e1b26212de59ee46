"""How checks become findings, and how findings are shown."""

from xml.etree import ElementTree

import pytest

from glovebench.app.ui import findings as shown
from glovebench.core.inspect.finding import Finding, unfinished
from glovebench.hil.conform.fixes import FIXES
from glovebench.hil.conform.verdict import Breach, Check, Untestable

PASSED = Finding("crc", "pass", "right in 9 frames", "a CRC", number="R3")
SKIPPED = Finding("restart", "skip", "none was seen", "a restart", number="R23")
FAILED = Finding(
    "sign", "fail", "it falls\0", "a rise", "left.flex", "turn it", bytes(range(38)), "R25"
)
BYTES = " ".join(f"{n:02x}" for n in range(36))


def even_number(number):
    if number is None:
        raise Untestable("there is none")
    if number % 2:
        raise Breach(f"{number} is odd", b"\1", "thumb" * (number == 3))
    return f"{number} is even"


@pytest.mark.parametrize(
    ("numbers", "status", "message", "channel", "evidence"),
    [
        ([2, 4], "pass", "2 is even", "", b""),
        ([2, 1], "fail", "1 is odd", "left", b"\1"),
        ([None, 3], "fail", "3 is odd", "thumb", b"\1"),
        ([2, None], "skip", "there is none", "", b""),
        ([], "skip", "no frame was intact", "", b""),
    ],
)
def test_a_check_passes_only_if_it_does_on_every_hand(numbers, status, message, channel, evidence):
    found = Check("R1", "even", even_number).run(zip(["right", "left"], numbers, strict=False))
    fix = FIXES["R1"] * (status == "fail")
    assert found == Finding("even-number", status, message, "even", channel, fix, evidence, "R1")


def test_a_failure_or_breach_needs_no_bytes_or_channel():
    assert Check("R1", "even", even_number).failed("odd") == Finding(
        "even-number", "fail", "odd", "even", "", FIXES["R1"], b"", "R1"
    )
    assert (Breach("odd").evidence, Breach("odd").channel) == (b"", "")
    assert Finding("a", "pass", "b") == Finding("a", "pass", "b", "", "", "", b"", "")


def test_an_unfinished_run_keeps_its_failures_and_loses_its_passes():
    found = unfinished("it was stopped", [PASSED, SKIPPED, FAILED])
    assert [(each.code, each.status) for each in found[:2]] == [
        ("finished", "fail"),
        ("crc", "skip"),
    ]
    assert found[2:] == [SKIPPED, FAILED]


def test_the_terminal_shows_a_line_for_each_and_all_about_a_failure():
    assert shown.check_lines(PASSED) == "PASS  R3  crc               right in 9 frames"
    assert shown.check_lines(FAILED).split("\n          ") == [
        "FAIL  R25 sign              left.flex",
        "expected: a rise",
        "seen:     it falls\0",
        "fix: turn it",
        f"bytes:    {BYTES}",
        "          24 25",
    ]
    fault = Finding("floating", "fail", "it wanders", channel="flex_1", fix="wire it")
    assert shown.fault_lines(fault) == "floating flex_1: it wanders\n    fix: wire it"
    assert shown.fault_lines(Finding("reset", "fail", "twice")) == "reset: twice"
    assert shown.tally([PASSED, *[FAILED] * 2, *[SKIPPED] * 3]) == "1 passed, 2 failed, 3 skipped"


def test_json_has_every_field():
    assert shown.fields(FAILED) == vars(FAILED) | {
        "check": "sign",
        "evidence": f"{BYTES} 24 25",
        "at_s": [],
    }


@pytest.mark.parametrize("note", ["", "synthetic"])
def test_junit_counts_and_explains_in_valid_xml(note):
    root = ElementTree.fromstring(shown.junit("bench", [PASSED, SKIPPED, FAILED], note))
    assert [root.get(key) for key in ("tests", "failures", "skipped")] == ["3", "1", "1"]
    passed, skipped, failed = root.iter("testcase")
    assert (passed.get("name"), passed.get("classname"), list(passed)) == ("R3 crc", "bench", [])
    assert skipped.find("skipped").get("message") == "none was seen"
    assert failed.find("failure").get("message") == "left.flex it falls?"
    assert failed.find("failure").text.startswith(
        "expected: a rise\nseen:     it falls?\nfix: turn"
    )
    assert [each.attrib for each in root.iter("property")] == [
        {"name": "note", "value": note}
    ] * bool(note)
