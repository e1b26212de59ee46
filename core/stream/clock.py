"""From a sender's own clock to stream time. All of it in integer nanoseconds, so that how the
readings are batched cannot change a digit."""

import numpy as np

UNKNOWN_NS = np.iinfo(np.int64).min // 4
_SECOND_NS = 1_000_000_000
_CORRUPT_NS = 60 * _SECOND_NS  # a time stamp that runs this far ahead of its arrival


class Timeline:
    """One sender's time from 0, carried over restarts by how long they took to arrive."""

    def __init__(self, has_clock: bool, rate_hz: float, silence_s: float = 1.0) -> None:
        self._has_clock, self._period_ns = has_clock, round(1e9 / rate_hz)
        self._silence_ns = max(round(silence_s * 1e9), 5 * self._period_ns)
        self._last: tuple[int, int] | None = None
        self._now_ns = 0
        self._interrupted = False

    def interrupt(self) -> None:
        """The link went down: the next reading follows a break."""
        self._interrupted = True

    def advance(
        self, device_ns: np.ndarray, restarts: np.ndarray, arrival_ns: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """`time_ns[n]` and `breaks[n]`. Arrival is `UNKNOWN_NS` throughout for a plain file."""
        last_device_ns, last_arrival_ns = self._last or (int(device_ns[0]), int(arrival_ns[0]))
        newest = int(device_ns[-1]), int(arrival_ns[-1])
        is_steady = (
            not (self._interrupted or np.count_nonzero(restarts))
            and 0 <= newest[0] - last_device_ns <= _CORRUPT_NS
            and newest[1] - last_arrival_ns <= self._silence_ns
        )
        if is_steady:  # as nearly all are: there is nothing to look for, reading by reading
            time_ns, breaks = device_ns + (self._now_ns - last_device_ns), restarts
        else:
            steps = np.diff(device_ns, prepend=last_device_ns)
            waited = np.diff(arrival_ns, prepend=last_arrival_ns)
            breaks = self._bridge(steps, waited, restarts, arrival_ns[0] != UNKNOWN_NS)
            time_ns = self._now_ns + steps.cumsum()
        self._last, self._now_ns, self._interrupted = newest, int(time_ns[-1]), False
        return time_ns, breaks

    def _bridge(
        self, steps: np.ndarray, waited: np.ndarray, restarts: np.ndarray, is_live: bool
    ) -> np.ndarray:
        """The breaks. Each step that means nothing is replaced by how long was waited."""
        breaks = restarts.copy()
        if self._interrupted and self._last:
            breaks[0] = True
        if not self._has_clock:
            # Only silence shows that a glove without a clock has restarted.
            breaks |= waited > self._silence_ns
        bridged = restarts if self._has_clock else breaks
        if is_live:
            bridged = bridged | (steps > waited + _CORRUPT_NS)
        steps[bridged] = np.maximum(waited[bridged] if is_live else _SECOND_NS, self._period_ns)
        return breaks | bridged


class Offset:
    """Follows the offset between two clocks from readings that are only ever too high.

    A link adds delay and never removes any, so the truth is the readings' lower edge. The estimate
    drops at once and rises by at most 1 part in `slew`, which must exceed the clocks' drift.
    """

    def __init__(self, slew: int) -> None:
        self._slew = slew
        self._floor_ns: int | None = None

    def follow(self, time_ns: np.ndarray, seen_ns: np.ndarray, breaks: np.ndarray) -> np.ndarray:
        """The offset at each of `time_ns[n]`. It is learned afresh after a break."""
        rise_ns = time_ns // self._slew
        floor_ns = seen_ns - rise_ns
        if self._floor_ns is not None and not breaks[0]:
            floor_ns[0] = min(floor_ns[0], self._floor_ns)
        for run in np.split(floor_ns, np.flatnonzero(breaks)) if breaks.any() else [floor_ns]:
            np.minimum.accumulate(run, out=run)
        self._floor_ns = int(floor_ns[-1])
        return floor_ns + rise_ns
