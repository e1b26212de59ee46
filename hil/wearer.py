"""Whoever wears the glove: asks them for signs, and knows when they will be done."""

from __future__ import annotations

import math
import sys
from collections import deque
from collections.abc import Callable
from typing import TYPE_CHECKING

from glovebench.core.data import LISTEN_ON_S
from glovebench.core.errors import InputError
from glovebench.hil.feed import Feed

if TYPE_CHECKING:
    from glovebench.firmware.emulator.parts import Parts
    from glovebench.firmware.processors import Pin

_RELEASED_S = 0.3  # between two presses
_READING_S = 2.0  # for a wearer to take in a prompt


def _prompt_on_terminal(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


class Wearer:
    """A simulated one is driven, and a real one prompted. `listens_s` lists each `done_s`."""

    def __init__(self, feed: Feed) -> None:
        self.prompt: Callable[[str], None] = _prompt_on_terminal
        self.listens_s: list[float] = []
        self.has_used_pins = False
        self._feed, self._driven = feed, feed.connection.wearer
        capture = feed.connection.capture
        self._recorded_listens_s = deque(capture.listens_s if capture else ())
        self._due_s: float | None = None

    def sign(self, words: tuple[str, ...], word_s: float) -> None:
        if self._driven:
            self._driven.sign(*words)
        self._await(f"Sign: {' '.join(words)}", len(words) * word_s, "sign", *words)

    def hold(self, pose: str, seconds: float, text: str) -> None:
        if self._driven:
            self._driven.hold(pose, seconds)
        self._await(
            text or f"Hold for {seconds:g} s: {pose}", seconds + LISTEN_ON_S, "hold", pose, seconds
        )

    def press(self, button: Pin, seconds: float) -> None:
        if self._driven:
            self.parts().buttons.press(self._driven.wait(seconds + _RELEASED_S), button, seconds)
        self._await(f"Press the button {button}", seconds + LISTEN_ON_S)

    def set_pin(self, pin: Pin, value: float | bool, seconds: float) -> None:
        parts = self.parts()
        assert self._driven
        parts.set_pin(self._driven.wait(seconds), pin, value)
        self._await("", seconds)

    def parts(self) -> Parts:
        """Around the first hand's processor."""
        from glovebench.firmware.emulator.board import FirmwareBoard

        if not (self._driven and isinstance(board := self._driven.boards[0], FirmwareBoard)):
            raise InputError(
                f"{self._feed.connection.name} has no pins that a test can reach: "
                "that takes avr:// or native://, without words="
            )
        self.has_used_pins = True
        return board.parts

    def _await(self, text: str, seconds: float, *request: object) -> None:
        if self._driven:
            self._due_s = self._driven.busy_until_s + LISTEN_ON_S
        elif not self._feed.connection.is_fixed:
            self._feed.await_start()  # nobody should sign to a board that is still starting
            ask_served = self._feed.connection.ask_served
            self.prompt(text)
            if ask_served and request:
                ask_served(*request)
            self._due_s = max(self._due_s or 0.0, self._feed.now_s + _READING_S) + seconds

    @property
    def is_busy(self) -> bool:
        """With something that has not been listened to."""
        return self._due_s is not None

    def done_s(self, seconds: float | None = None) -> float:
        """Until when to listen now: for `seconds`, or to what was asked, or else to the end."""
        due_s, self._due_s = self._due_s, None
        if seconds is not None:
            due_s = self._feed.now_s + seconds
        driven, is_endless = self._driven, self._feed.seconds == math.inf
        if due_s is None and driven and not driven.improvises and is_endless:
            due_s = max(driven.busy_until_s, driven.now_s) + LISTEN_ON_S
        if self._recorded_listens_s:
            due_s = self._recorded_listens_s.popleft()
        self.listens_s.append(math.inf if due_s is None else due_s)
        return self.listens_s[-1]
