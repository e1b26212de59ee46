"""Real links, over any transport: their threads, arrival times and reconnection."""

import contextlib
import logging
import math
import queue
import threading
import time
from collections.abc import Callable, Sequence

from glovebench.core.data import Chunk, End, Event, LinkDown, LinkUp
from glovebench.core.errors import LinkError
from glovebench.hil.sources.handover import Handover
from glovebench.hil.transports.table import Transport

_TICK_S = 0.2  # reads return this often, so that silence and Ctrl-C are noticed
_HOLD_S = 0.0284  # decoding a few frames at once costs no more than one, and at 36 Hz this is two
_RETRY_S, _WAIT_S = 0.1, 0.05
_BACKLOG_BYTES = 1 << 20  # beyond it a thread waits, and the link's own buffer fills
_UNSENT_BYTES = 1 << 14


class LiveSource:
    """One or two links, each drained by a thread so that arrival times hold while the caller works.

    A link that drops is reopened for `patience_s`; what is written meanwhile is sent on its return.
    """

    def __init__(
        self, openers: Sequence[Callable[[], Transport]], patience_s: float | None
    ) -> None:
        self.links, self._openers, self._patience_s = len(openers), openers, patience_s
        with contextlib.ExitStack() as stack:
            self._ports = [stack.enter_context(contextlib.closing(each())) for each in openers]
            stack.pop_all()
        self.baud = self._ports[0].baud
        self.messages = tuple(at for at, each in enumerate(self._ports) if each.has_messages)
        self.rivals: list[str] = []
        self._told = [0] * self.links  # how many of each port's rivals
        self._start = time.monotonic()
        self._lock = threading.Lock()
        self._due: queue.SimpleQueue[None] = queue.SimpleQueue()  # it wakes the caller
        self._closing, self._has_room = threading.Event(), threading.Event()
        self._events: list[Event] = []
        self._backlog, self._is_due = 0, False
        self._due_s = math.inf  # when the hold of the waiting events ends
        self._open_links = self.links
        self._unsent = [b""] * self.links
        self._writing = threading.Lock()
        self._paces = [(0.0, 0.0)] * self.links  # the last arrival, and the usual gap
        self._handover: Handover | None = None
        self._threads = [
            threading.Thread(target=self._serve, args=(link,), daemon=True)
            for link in range(self.links)
        ]
        for thread in self._threads:
            thread.start()

    @property
    def now_s(self) -> float:
        return time.monotonic() - self._start

    def read(self, until_s: float) -> list[Event]:
        until_s, handover = min(until_s, self.now_s + _TICK_S), self._handover
        if handover and not self._is_due:
            handover.borrow(lambda: self._receive(0, until_s, is_caller=True))
        if not self._is_due:
            with contextlib.suppress(queue.Empty):
                self._due.get(bool(self._open_links), max(0.0, until_s - self.now_s))
        with self._lock:
            events, self._events = self._events, []
            if self._backlog >= _BACKLOG_BYTES:
                self._has_room.set()
            self._backlog, self._is_due, self._due_s = 0, False, math.inf
            if not self._due.empty():  # it came between the wait and the lock
                self._due.get()
            return events if self._open_links else [*events, End(self.now_s)]

    def write(self, link: int, data: bytes) -> None:
        with self._writing:
            self._unsent[link] = (self._unsent[link] + data)[-_UNSENT_BYTES:]
            if self._unsent[link]:
                with contextlib.suppress(OSError, TypeError, ValueError):  # down, or closed
                    self._ports[link].send(self._unsent[link])
                    self._unsent[link] = b""

    def close(self) -> None:
        self._closing.set()
        self._has_room.set()
        if self._handover:
            self._handover.ring()
        for thread in self._threads:
            thread.join()

    def _serve(self, link: int) -> None:
        try:
            while True:
                try:
                    self._drain(link)
                    return
                except OSError as error:  # SerialException is one; a pty raises the bare kind
                    self._post(LinkDown, link, str(error))
                finally:
                    with self._writing, contextlib.suppress(OSError):
                        self._ports[link].close()
                if not self._reopen(link):
                    return
                self._post(LinkUp, link)
                self.write(link, b"")
        finally:
            with self._lock:
                self._open_links -= 1
                self._wake()

    def _drain(self, link: int) -> None:
        descriptor, self._told[link] = self._ports[link].descriptor, 0
        if descriptor is None or self.links > 1 or not Handover.IS_POSSIBLE:
            while self._goes_on():
                self._receive(link, self.now_s + _WAIT_S)
            return
        with contextlib.closing(Handover(descriptor)) as self._handover:
            while self._goes_on():
                self._handover.wait(self._due_s - self.now_s)
                if self._handover.turn.acquire(blocking=False):
                    try:
                        self._receive(link, 0.0)
                    finally:
                        self._handover.turn.release()

    def _goes_on(self) -> bool:
        """Once there is room for more."""
        while self._backlog >= _BACKLOG_BYTES and not self._closing.is_set():
            self._has_room.wait(_WAIT_S)
        return not self._closing.is_set()

    def _receive(self, link: int, until_s: float, is_caller: bool = False) -> None:
        """Until what is held falls due, which is once no more is expected within its hold."""
        port, (last_s, gap_s) = self._ports[link], self._paces[link]
        now_s = time.monotonic() - self._start
        while True:
            data = port.receive(max(0.0, min(until_s, self._due_s) - now_s))
            with self._lock:
                now_s = time.monotonic() - self._start
                if data:
                    if not self._events:
                        self._due_s = now_s + _HOLD_S
                    self._events.append(Chunk(link, now_s, data))
                    self._backlog += len(data)
                    gap_s, last_s = gap_s + (min(now_s - last_s, 0.1) - gap_s) / 4, now_s
                if is_full := self._backlog >= _BACKLOG_BYTES:
                    self._has_room.clear()
                if is_full or self._due_s - now_s <= gap_s:
                    self._is_due |= is_caller  # who then needs no waking
                    self._wake()
                    break
            if now_s >= until_s:
                break
        self._paces[link] = last_s, gap_s
        while self._told[link] < len(port.rivals):
            self.rivals.append(port.rivals[self._told[link]])
            logging.getLogger("glovebench").warning(self.rivals[-1])
            self._told[link] += 1

    def _reopen(self, link: int) -> bool:
        patience_s = self._ports[link].patience_s if self._patience_s is None else self._patience_s
        give_up_s = self.now_s + patience_s
        while self.now_s < give_up_s and not self._closing.wait(_RETRY_S):
            with contextlib.suppress(LinkError):
                self._ports[link] = self._openers[link]()
                return True
        return False

    def _post(self, kind: Callable[..., Event], link: int, *more: str) -> None:
        with self._lock:  # so that two links' events stay in order of time
            self._events.append(kind(link, self.now_s, *more))
            self._wake()

    def _wake(self) -> None:
        self._due_s = math.inf
        if not self._is_due:
            self._is_due = True
            self._due.put(None)
