"""Notices a link that is down or silent."""

from glovebench.core.data import HANDS, Chunk, LinkDown, LinkUp
from glovebench.hil.feed import Feed, Traffic
from glovebench.hil.watch.notices import PATIENCE_S, Notices

_SLOW_PERIODS = 1.75  # a slow glove is silent only once its next frame is well overdue


def link_name(feed: Feed, link: int) -> str:
    return f"The {HANDS[link]} hand's link" if feed.source.links == 2 else "The link"


class LinkWatch:
    """A tap. It goes by arrival times, so a replay says what the run did."""

    def __init__(self, feed: Feed, notices: Notices, minds_silence: bool = True) -> None:
        self._feed, self._notices, self._minds_silence = feed, notices, minds_silence
        self._heard_s = feed.source.now_s

    def __call__(self, events: Traffic) -> None:
        feed, notices = self._feed, self._notices
        patience_s = max(
            PATIENCE_S, _SLOW_PERIODS / feed.receiver.rate_hz if feed.receiver.tracks else 0
        )
        is_silent = "silent" in notices
        for event in events:
            if isinstance(event, Chunk):
                if is_silent or event.arrival_s - self._heard_s > patience_s:
                    self._fall_silent()
                    notices.end("silent", "Data is arriving again.")
                    is_silent = False
                self._heard_s = event.arrival_s
            elif isinstance(event, LinkDown):
                name = link_name(feed, event.link)
                notices.begin(("down", event.link), f"{name} is down ({event.reason}).")
            elif isinstance(event, LinkUp):
                notices.end(("down", event.link), f"{link_name(feed, event.link)} is back.")
                self._heard_s = event.arrival_s
        if feed.source.now_s - self._heard_s > patience_s:
            self._fall_silent()

    def _fall_silent(self) -> None:
        is_down = all(("down", link) in self._notices for link in range(self._feed.source.links))
        if self._minds_silence and not is_down:
            self._notices.begin("silent", "Nothing is arriving. Still listening.")
