"""The processor's digital pins, as the parts on them see and drive them."""

import heapq
import math
from collections.abc import Callable, Iterator
from itertools import count

LOW, HIGH, FLOATING, PULLED_UP, PULLED_DOWN = range(5)  # as in circuit/pins.h


class Pins:
    """`modes` holds what the processor does with each, as of the end of its last run."""

    def __init__(self) -> None:
        self.modes = bytes([FLOATING]) * 64
        self.watched: dict[int, Callable[[float, bool], None]] = {}
        self._is_high: dict[int, bool] = {}
        self._coming: list[tuple[float, int, int, int | Callable[[], int]]] = []
        self._order = count()

    @property
    def next_s(self) -> float:
        return self._coming[0][0] if self._coming else math.inf

    def watch(self, pin: int, on_edge: Callable[[float, bool], None]) -> None:
        """Only a pin that is driven low counts as low."""
        self.watched[pin] = on_edge

    def changed(self, time_s: float, pin: int, mode: int) -> None:
        if (is_high := mode != LOW) != self._is_high.get(pin, True):
            self._is_high[pin] = is_high
            self.watched[pin](time_s, is_high)

    def drive(self, time_s: float, pin: int, level: int | Callable[[], int]) -> None:
        """A function is asked for the level when the time has come."""
        heapq.heappush(self._coming, (time_s, next(self._order), pin, level))

    def due(self, now_s: float) -> Iterator[tuple[int, int]]:
        while self.next_s <= now_s:
            _, _, pin, level = heapq.heappop(self._coming)
            yield pin, level() if callable(level) else level
