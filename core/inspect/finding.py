"""The one result type of `conform`, `bench` and `doctor`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

Status = Literal["pass", "fail", "skip"]
NEARLY_ALL_S = 1.0  # a recording of a given length ends with its last frame, a little sooner
_LET_IT_END = "mend what stopped it, and run it again"


@dataclass(frozen=True)
class Finding:
    """`code` names a check or a kind of fault. `message` is what was seen, or why nothing was.

    `channel` is a channel, a hand or empty. `evidence` holds the bytes that show a failure, and
    `at_s` the stream times at which it showed.
    """

    code: str
    status: Status
    message: str
    expected: str = ""
    channel: str = ""
    fix: str = ""
    evidence: bytes = b""
    number: str = ""
    at_s: tuple[float, ...] = ()


def unfinished(why: str, so_far: Sequence[Finding] = (), fix: str = _LET_IT_END) -> list[Finding]:
    """The verdict on a run that did not reach its end. What held until then is no pass."""
    return [
        Finding("finished", "fail", why, "a run to its end", fix=fix),
        *(
            replace(each, status="skip", message=f"cut short, with {each.message} until then")
            if each.status == "pass"
            else each
            for each in so_far
        ),
    ]
