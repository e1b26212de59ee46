"""A glove's last seconds, with its words and gaps, for the page to draw."""

from collections import deque
from collections.abc import Iterable

import numpy as np

from glovebench.app.ui.health import Health
from glovebench.app.ui.panels import COLOURS, panels
from glovebench.app.ui.scales import Scales
from glovebench.core.data import Frames
from glovebench.core.inspect.gaps import Gap
from glovebench.core.recognise.contract import Word
from glovebench.core.stream.batch import Batch
from glovebench.hil.feed import Feed

SHOWN_S = 10.0
_MOST_HZ = 50  # as many rows as a panel has pixels for
_MOST_MARKS = 100


class Traces:
    """Rows are numbered as they come, so that the page asks only for those that it lacks."""

    def __init__(self, feed: Feed) -> None:
        self._feed, self._health = feed, Health(feed)
        self._scales: Scales | None = None
        self._last: Frames | None = None
        self._rows: deque[np.ndarray] = deque(maxlen=round(SHOWN_S * _MOST_HZ) + 2)
        self._count = 0
        self._words: deque[Word] = deque(maxlen=_MOST_MARKS)
        self._gaps: deque[Gap] = deque(maxlen=_MOST_MARKS)
        self._heard_s = self._silent_s = 0.0
        self.health = ""

    def see(self, batch: Batch, words: Iterable[Word], gaps: Iterable[Gap]) -> None:
        feed, frames = self._feed, batch.frames
        self._health.see(batch)
        self._words += words
        self._gaps += gaps
        self._heard_s = feed.now_s if len(frames) else self._heard_s
        self._silent_s, self.health = feed.now_s - self._heard_s, self._health.text()
        if not len(frames):
            return
        self._scales = self._scales or Scales(frames.layout)
        self._scales.see(frames)
        before_s = -np.inf if self._last is None else self._last.time_s[0]
        is_kept = np.diff(np.floor(np.r_[before_s, frames.time_s] * _MOST_HZ)) != 0
        rows = np.c_[frames.time_s, frames.values][is_kept]
        self._rows += list(rows[-(self._rows.maxlen or 0) :].copy())
        self._count, self._last = self._count + len(rows), frames[-1:]

    def state(self, rows_known: int) -> dict[str, object] | None:
        if self._last is None or self._scales is None:
            return None
        (low, high), last_s = self._scales.ends(), float(self._last.time_s[0])
        fresh = list(self._rows)[max(0, len(self._rows) - self._count + rows_known) :]
        is_silent = self._silent_s > max(0.5, 2 / self._feed.receiver.rate_hz)
        return {
            "seconds": SHOWN_S,
            "now": last_s + self._silent_s * is_silent,
            "colours": COLOURS,
            "panels": [
                each._asdict() | {"low": low[each.columns].min(), "high": high[each.columns].max()}
                for each in panels(self._last.layout)
            ],
            "count": self._count,
            "rows": [np.where(np.isfinite(row), row.round(5), None).tolist() for row in fresh],  # type: ignore[call-overload]
            "words": [(each.start_s, each.end_s, each.text) for each in self._words],
            "gaps": [*self._gaps, *[(last_s, last_s + self._silent_s)] * is_silent],
        }
