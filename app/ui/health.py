"""A link's rate and losses, as it is read."""

import numpy as np

from glovebench.core.data import Hand
from glovebench.core.inspect.observation import keeps_beat, lost_by_clock
from glovebench.core.stream.batch import Batch, Reading
from glovebench.hil.feed import Feed

_RATE_WINDOW_S = 3.0  # six frames even at 2 Hz
_BEAT_ROWS = 64  # from which a text glove's period is known


class Health:
    def __init__(self, feed: Feed) -> None:
        self._feed, self._recent_s, self._rate_hz = feed, np.empty(0), 0.0
        self._clocks_s: dict[tuple[int, Hand | None], np.ndarray] = {}
        self._lost_lines, self._shows_losses, self._has_times = 0, False, False

    def see(self, batch: Batch) -> None:
        feed, recent_s = self._feed, self._recent_s
        for each in batch.readings:
            self._count_losses(each)
            if each.hand == feed.receiver.tracks[0].hand:
                times_s = np.where(np.isnan(each.arrival_s), each.frames.time_s, each.arrival_s)
                recent_s = np.append(recent_s, times_s)
        newest_s = recent_s.max(initial=0 if feed.ended else feed.source.now_s)
        self._recent_s = recent_s = recent_s[recent_s > newest_s - _RATE_WINDOW_S]
        self._rate_hz = (
            (len(recent_s) - 1) / (newest_s - recent_s[0] + 1e-9) if len(recent_s) else 0
        )

    def _count_losses(self, reading: Reading) -> None:
        """Text has no sequence numbers, so only a steady time column shows what never came."""
        decoder, key = self._feed.receiver.decoders[reading.link], (reading.link, reading.hand)
        self._has_times |= decoder.has_clock or bool(np.isfinite(reading.arrival_s).any())
        self._shows_losses |= decoder.has_sequence
        if decoder.has_clock and not decoder.has_sequence:
            before_s = self._clocks_s.get(key, np.empty(0))
            times_s = np.r_[before_s, reading.frames.time_s]
            self._clocks_s[key], steps_s = times_s[-_BEAT_ROWS:], np.diff(times_s)
            if keeps_beat(steps_s):
                self._shows_losses = True
                self._lost_lines += int(lost_by_clock(steps_s)[max(0, len(before_s) - 1) :].sum())

    def text(self) -> str:
        """Empty until there are frames."""
        if not self._feed.receiver.tracks:
            return ""
        tallies = [decoder.tally for decoder in self._feed.receiver.decoders.values()]
        frames, lost, damaged, resets = (
            sum(getattr(tally, name) for tally in tallies)
            for name in ("frames", "lost", "damaged", "resets")
        )
        lost += self._lost_lines
        share = f"{lost / max(frames + lost, 1):.2%}" if self._shows_losses else "unknown"
        rate = f"{self._rate_hz:5.1f} frames/s" + " (assumed)" * (not self._has_times)
        return f"{rate}   lost {share}   damaged {damaged}   resets {resets}"
