"""A glove's batches, watched for every trouble that shows without a model."""

from collections.abc import Iterator

from glovebench.core.stream.batch import Batch
from glovebench.core.stream.calibration import Calibration
from glovebench.hil.feed import Feed
from glovebench.hil.watch.decoding import DecodingWatch
from glovebench.hil.watch.link import LinkWatch
from glovebench.hil.watch.notices import Notices
from glovebench.hil.watch.sensors import MissingWatch, StuckWatch


def watched_batches(feed: Feed, notices: Notices) -> Iterator[Batch]:
    decoding = [DecodingWatch(feed, link, notices) for link in range(feed.source.links)]
    missing, stuck = MissingWatch(notices, "No readings from"), None
    with feed.tapped(LinkWatch(feed, notices), *decoding):
        for batch in feed.batches():
            for watch in decoding:
                watch.see(batch)
            if len(frames := batch.frames):
                stuck = stuck or StuckWatch(frames.layout, Calibration({}), notices)
                missing.see(frames)
                stuck.see(frames)
            yield batch
