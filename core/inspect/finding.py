"""The one result type of `conform`, `bench` and `doctor`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

Status = Literal["pass", "fail", "skip"]


@dataclass(frozen=True)
class Finding:
    """`code` names a check or a kind of fault. `message` is what was seen, or why nothing was.

    `channel` is a channel, a hand or empty. `evidence` holds the bytes that show a failure.
    """

    code: str
    status: Status
    message: str
    expected: str = ""
    channel: str = ""
    fix: str = ""
    evidence: bytes = b""
    number: str = ""
