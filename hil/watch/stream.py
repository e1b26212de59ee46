"""A glove's batches, watched for the troubles that show without a model."""

import math
from collections.abc import Iterator

from glovebench.core.stream.batch import Batch
from glovebench.core.stream.calibration import Calibration
from glovebench.hil.feed import Feed
from glovebench.hil.watch.decoding import DecodingWatch
from glovebench.hil.watch.link import LinkWatch
from glovebench.hil.watch.notices import Notices
from glovebench.hil.watch.sensors import MissingWatch, StuckWatch


class StreamWatch:
    """Reads a feed, and notices what befalls its links and their bytes."""

    def __init__(self, feed: Feed, notices: Notices) -> None:
        self._feed, self._link = feed, LinkWatch(feed, notices)
        self._decoding = [DecodingWatch(feed, link, notices) for link in range(feed.source.links)]

    def batches(self, until_s: float = math.inf) -> Iterator[Batch]:
        with self._feed.tapped(self._link, *self._decoding):
            for batch in self._feed.batches(until_s):
                for watch in self._decoding:
                    watch.see(batch)
                yield batch


def watched_batches(feed: Feed, notices: Notices) -> Iterator[Batch]:
    """With every channel watched too."""
    missing, stuck = MissingWatch(notices, "No readings from"), None
    for batch in StreamWatch(feed, notices).batches():
        if len(frames := batch.frames):
            stuck = stuck or StuckWatch(frames.layout, Calibration({}), notices)
            missing.see(frames)
            stuck.see(frames)
        yield batch
