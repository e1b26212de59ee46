"""Reads a glove's text, rather than its frames."""

import math
from collections.abc import Iterator

from glovebench.core.errors import LinkError, nothing_arrived
from glovebench.core.formats.printed import Line, LineSplitter
from glovebench.hil.feed import Feed

_SILENT_S = 60.0


class Printout:
    def __init__(self, feed: Feed) -> None:
        self._feed, connection = feed, feed.connection
        links = range(feed.source.links)
        self._splitters = [LineSplitter(each, each in connection.messages) for each in links]
        self._step_s = (
            0.1 if connection.kind == "live" else 1.0 if connection.has_clock else math.inf
        )
        self.has_text = False

    def lines(self, until_s: float = math.inf) -> Iterator[list[Line]]:
        """Read by read. A simulation that would go on for ever in silence is refused."""
        feed = self._feed
        until_s = min(until_s, feed.seconds) if feed.connection.has_clock else math.inf
        while not (feed.ended or feed.stopped) and feed.source.now_s < until_s:
            events = list(feed.events(min(self._step_s, until_s - feed.source.now_s)))
            now_s = (
                math.inf if feed.stopped or feed.source.now_s >= feed.seconds else feed.source.now_s
            )
            lines = (
                sorted(line for each in self._splitters for line in each.feed(events, now_s))
                if len(self._splitters) > 1
                else list(self._splitters[0].feed(events, now_s))
            )
            self.has_text |= bool(lines)
            yield lines
            is_endless = until_s == math.inf and feed.connection.kind == "simulated"
            if is_endless and feed.source.now_s > _SILENT_S:
                self.insist()

    def insist(self) -> None:
        if not self.has_text:
            name = self._feed.connection.name
            is_live = self._feed.connection.kind == "live"
            firmware = self._feed.connection.firmware
            where = (
                f" on its output {firmware.wiring.output}: try another output=" if firmware else ""
            )
            raise LinkError(
                f"{name}: {nothing_arrived(name) if is_live else f'it printed nothing{where}'}"
            )
