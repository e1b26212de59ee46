"""Tells the user, as it happens, when a link, a hand or a sensor drops out and returns."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from glovebench.core.stream.frames import Frames
from glovebench.core.stream.layout import HANDS, listed
from glovebench.core.stream.source import LinkDown, LinkUp
from glovebench.hil.glove import Glove, Traffic

_GONE_S = 0.5
_SILENT_S = 2.0


class Watcher:
    def __init__(self, glove: Glove, tell: Callable[[str], None]) -> None:
        self._glove, self._tell = glove, tell
        self._known_s: np.ndarray | None = None
        self._gone = ""
        self._frames_at_s = glove.source.now_s
        self._is_silent = False
        glove.taps.append(self._on_traffic)

    def _on_traffic(self, events: Traffic) -> None:
        source = self._glove.source
        for event in events:
            if isinstance(event, LinkDown | LinkUp):
                which = f"The {HANDS[event.link]} hand's link" if source.links == 2 else "The link"
                state = "is back" if isinstance(event, LinkUp) else f"is down ({event.reason})"
                self._tell(f"{which} {state}.")
        if events:
            self._frames_at_s, self._is_silent = source.now_s, False
        elif source.now_s - self._frames_at_s > _SILENT_S and not self._is_silent:
            self._is_silent = True
            self._tell("Nothing is arriving. Still listening.")

    def see(self, frames: Frames) -> None:
        if not len(frames):
            return
        if self._known_s is None:
            self._known_s = np.full(len(frames.layout), frames.time_s[0])
        known_s = np.where(np.isfinite(frames.values), frames.time_s[:, None], -np.inf)
        known_s = np.maximum(np.maximum.accumulate(known_s), self._known_s)
        self._known_s = known_s[-1]
        missing = np.isnan(frames.values) & (frames.time_s[:, None] - known_s > _GONE_S)
        for row in np.flatnonzero(np.append(True, (missing[1:] != missing[:-1]).any(axis=1))):
            gone = self._name(frames, missing[row])
            if gone != self._gone:
                at = f"at {frames.time_s[row]:.1f} s"
                self._tell(
                    f"No words without {gone}, which dropped out {at}."
                    if gone
                    else f"All channels are back {at}."
                )
                self._gone = gone

    @staticmethod
    def _name(frames: Frames, missing: np.ndarray) -> str:
        names = [frames.layout.names[column] for column in np.flatnonzero(missing)]
        for hand in HANDS if names else ():
            if tuple(names) == frames.layout.of_hand(hand).names:
                return f"the {hand} hand"
        return listed(names) if names else ""
