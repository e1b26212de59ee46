"""A link's rate and losses, as it is read."""

import numpy as np

from glovebench.core.stream.batch import Batch
from glovebench.hil.feed import Feed

_RATE_WINDOW_S = 3.0  # six frames even at 2 Hz


class Health:
    def __init__(self, feed: Feed) -> None:
        self._feed, self._recent_s, self._rate_hz = feed, np.empty(0), 0.0

    def see(self, batch: Batch) -> None:
        feed, recent_s = self._feed, self._recent_s
        for each in batch.readings:
            if each.hand == feed.receiver.tracks[0].hand:
                times_s = np.where(np.isnan(each.arrival_s), each.frames.time_s, each.arrival_s)
                recent_s = np.append(recent_s, times_s)
        newest_s = recent_s.max(initial=0 if feed.ended else feed.source.now_s)
        self._recent_s = recent_s = recent_s[recent_s > newest_s - _RATE_WINDOW_S]
        self._rate_hz = (
            (len(recent_s) - 1) / (newest_s - recent_s[0] + 1e-9) if len(recent_s) else 0
        )

    def text(self) -> str:
        tallies = [decoder.tally for decoder in self._feed.receiver.decoders.values()]
        frames, lost, damaged, resets = (
            sum(getattr(tally, name) for tally in tallies)
            for name in ("frames", "lost", "damaged", "resets")
        )
        return (
            f"{self._rate_hz:5.1f} frames/s   lost {lost / max(frames + lost, 1):.2%}   "
            f"damaged {damaged}   resets {resets}"
        )
