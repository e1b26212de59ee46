"""Findings for the terminal, as JSON fields and as JUnit."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from glovebench.core.inspect.finding import Finding

_SHOWN_TIMES = 6
_NOT_XML = re.compile("[^\t\n\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def observed(finding: Finding) -> Iterator[str]:
    if finding.expected:
        yield f"expected: {finding.expected}"
        yield f"seen:     {finding.message}"
    if times_s := finding.at_s:
        shown = list(dict.fromkeys(f"{each:.1f}" for each in times_s))
        more = f", and {len(shown) - _SHOWN_TIMES} more times" * (len(shown) > _SHOWN_TIMES)
        yield f"at:       {', '.join(shown[:_SHOWN_TIMES])} s{more}"


def evidence(finding: Finding) -> Iterator[str]:
    for first in range(0, len(finding.evidence), 36):
        yield f"{'' if first else 'bytes:':10}{finding.evidence[first : first + 36].hex(' ')}"


def details(finding: Finding) -> Iterator[str]:
    yield from observed(finding)
    if finding.fix:
        yield f"fix: {finding.fix}"
    yield from evidence(finding)


def check_lines(finding: Finding) -> str:
    head = f"{finding.status.upper():6}{finding.number:4}{finding.code:18}"
    if finding.status != "fail":
        return head + finding.message
    return "\n          ".join([(head + finding.channel).rstrip(), *details(finding)])


def fault_lines(finding: Finding) -> str:
    head = " ".join(filter(None, (finding.code, finding.channel)))
    return "\n    ".join([f"{head}: {finding.message}", *details(finding)])


def fields(finding: Finding) -> dict[str, object]:
    named = vars(finding) | {
        "evidence": finding.evidence.hex(" "),
        "at_s": [round(each, 3) for each in finding.at_s],
    }
    return {"check": finding.code, **named}


def tally(findings: Sequence[Finding]) -> str:
    counts = Counter(finding.status for finding in findings)
    return f"{counts['pass']} passed, {counts['fail']} failed, {counts['skip']} skipped"


def junit(suite_name: str, findings: Sequence[Finding], note: str = "") -> bytes:
    from junitparser import Failure, JUnitXml, Skipped, TestCase, TestSuite

    def clean(text: str) -> str:
        return _NOT_XML.sub("?", text)

    suite = TestSuite(suite_name)
    if note:
        suite.add_property("note", note)
    for finding in findings:
        case = TestCase(f"{finding.number} {finding.code}".strip(), suite_name)
        if finding.status == "fail":
            failure = Failure(clean(f"{finding.channel} {finding.message}".strip()))
            failure.text = clean("\n".join(details(finding)))
            case.result = [failure]
        elif finding.status == "skip":
            case.result = [Skipped(clean(finding.message))]
        suite.add_testcase(case)
    report = JUnitXml()
    report.add_testsuite(suite)
    report.update_statistics()
    return report.tostring()
