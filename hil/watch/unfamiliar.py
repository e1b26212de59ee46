"""Tells the wearer why a model keeps silent, when it does so for sign after sign."""

from collections.abc import Callable

from glovebench.core.recognise.contract import Explanation
from glovebench.core.recognise.explain import UNFAMILIAR
from glovebench.hil.watch.notices import Notices

_IN_A_ROW = 3


class UnfamiliarWatch:
    """It passes each explanation on to `then`."""

    def __init__(self, notices: Notices, then: Callable[[Explanation], None] | None) -> None:
        self._notices, self._then = notices, then
        self._count, self._end_s = 0, -1.0

    def __call__(self, explanation: Explanation) -> None:
        if explanation.word:
            self._count = 0
            self._notices.end("unfamiliar")
        elif explanation.reason == UNFAMILIAR:
            self._count += explanation.start_s > self._end_s  # a hold and its span are one sign
            self._end_s = explanation.end_s
        if self._count == _IN_A_ROW:
            self._notices.begin(
                "unfamiliar",
                f"{_IN_A_ROW} signs in a row were unlike the model's takes, and were not spoken. "
                "A new wearer needs the result of calibrate --model. run has --explain and "
                "--guess.",
            )
        if self._then:
            self._then(explanation)
