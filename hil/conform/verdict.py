"""How a check says that it failed or could not run, and how checks become findings."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

from glovebench.core.inspect.finding import Finding
from glovebench.hil.conform.fixes import FIXES

Subject = TypeVar("Subject")


class Breach(Exception):
    def __init__(self, seen: str, evidence: bytes = b"", channel: str = "") -> None:
        super().__init__(seen)
        self.evidence, self.channel = evidence, channel


class Untestable(Exception):
    """Carries the reason for a skip."""


@dataclass(frozen=True)
class Check(Generic[Subject]):
    """`judge` returns what it saw, or raises `Breach` or `Untestable`. Its name is the check's."""

    number: str
    expected: str
    judge: Callable[[Subject], str]

    @property
    def code(self) -> str:
        return self.judge.__name__.replace("_", "-")

    def skipped(self, reason: str) -> Finding:
        return Finding(self.code, "skip", reason, self.expected, number=self.number)

    def failed(self, seen: str, evidence: bytes = b"", channel: str = "") -> Finding:
        fix = FIXES[self.number]
        return Finding(self.code, "fail", seen, self.expected, channel, fix, evidence, self.number)

    def run(self, subjects: Iterable[tuple[str, Subject]]) -> Finding:
        """On each named hand or link. It passes only if it does so on all of them."""
        seen, reasons = [], []
        for name, subject in subjects:
            try:
                seen.append(self.judge(subject))
            except Untestable as reason:
                reasons.append(str(reason))
            except Breach as breach:
                return self.failed(str(breach), breach.evidence, breach.channel or name)
        if reasons or not seen:
            return self.skipped(reasons[0] if reasons else "no frame was intact")
        return Finding(self.code, "pass", seen[0], self.expected, number=self.number)
