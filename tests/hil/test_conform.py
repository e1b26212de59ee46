import re
from pathlib import Path

import pytest
from junitparser import JUnitXml

from glovebench import firmware
from glovebench.hil.conform.suite import BINARY_CHECKS, TEXT_CHECKS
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
    assert (numbers(result, "fail"), numbers(result, "skip")) == ([], ["R29"])


def test_a_wiring_fault_fails_and_reaches_junit(cli, tmp_path):
    result = cli("conform", "sim://?fault=inverted:left.flex_ring", "--junit", tmp_path / "r.xml")
    assert result.status == 1
    assert re.search(r"FAIL +R25 sign +left.flex_ring\n +expected.*\n +seen.*\n +bytes", result.out)
    (suite,) = JUnitXml.fromfile(str(tmp_path / "r.xml"))
    assert (suite.tests, suite.skipped) == (29, 1)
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
    listed = re.findall(r"^\| ([RT]\d+) \| `([a-z-]+)`", text, re.MULTILINE)
    assert listed == [(check.number, check.code) for check in BINARY_CHECKS + TEXT_CHECKS]
