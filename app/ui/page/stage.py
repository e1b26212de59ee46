"""What the page shows, and what its buttons do. The server's threads and the main one share it."""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np

from glovebench.app.ui.page.traces import Traces
from glovebench.core.data import Layout
from glovebench.core.errors import GlovebenchError, unknown
from glovebench.core.inspect.gaps import Gap, GapFinder
from glovebench.core.letters.counting import SPACE
from glovebench.core.letters.moments import Moment, in_order
from glovebench.core.letters.speller import Entry, Speller
from glovebench.core.recognise.contract import Explanation, Word
from glovebench.core.stream.batch import Batch
from glovebench.hil.feed import Feed

Phase = Literal["starting", "running", "ended", "failed"]
_SHOWN_WORDS, _SHOWN_EVENTS = 200, 20


class Stage:
    """`notice` holds the troubles that stand. `on_correction` hears of each change by hand.

    Without a `speller` the page shows only the input. Traces are kept only if it `is_served`.
    """

    def __init__(self, speller: Speller | None, is_served: bool = False) -> None:
        self.speller, self._has_words = speller or Speller(), speller is not None
        self.status: tuple[Phase, str] = "starting", ""
        self.notice = self.speech = self.origin = ""
        self.speak: Callable[[str], None] = lambda text: None
        self.on_correction: Callable[[], None] = lambda: None
        self.was_read = threading.Event()  # set whenever the page asks for the state
        self.lock = threading.RLock()
        self._is_served, self._name = is_served, ""
        self._events: deque[str] = deque(maxlen=_SHOWN_EVENTS)
        self._traces: Traces | None = None
        self._gaps: GapFinder | None = None
        self._current, self._why = "", ""
        self._likeliest: Sequence[tuple[str, float]] = ()
        self._rivals: deque[tuple[Word, list[str]]] = deque(maxlen=_SHOWN_WORDS)
        self._image: np.ndarray | None = None
        self._points: list[list[float]] = []
        self._pictures = 0

    def begin(
        self, name: str, origin: str, feed: Feed | None = None, needed: Layout | None = None
    ) -> None:
        """Another source. Without its `needed` channels, no word can be heard."""
        with self.lock:
            self.speller.next_source()
            self._name, self.origin, self.status = name, origin, ("running", "")
            self._gaps, self._image = GapFinder(feed.receiver, needed) if feed else None, None
            self._traces = Traces(feed) if feed and self._is_served else None

    def tell(self, event: str) -> None:
        with self.lock:
            self._events.append(event)

    def show(self, moment: Moment) -> None:
        with self.lock:
            moment.apply(self.speller)
            if moment.batch and self._traces:
                letters = (each for each in moment.typed if each.text != SPACE)
                self._traces.see(moment.batch, letters, moment.gaps)
            if moment.current or not moment.batch:
                self._current = moment.current.label if moment.current else ""
            if not moment.batch:
                self._likeliest = [moment.current] if moment.current and self._current else []
            if (image := moment.image) is not None:
                self._image, self._pictures = image, self._pictures + 1
                points = np.empty((0, 2)) if moment.points is None else moment.points[:, :2]
                self._points = (points / image.shape[1::-1]).round(4).tolist()
                self._why = "" if moment.has_hand else "No hand is in view."

    def show_signs(self, batch: Batch, words: Sequence[Word] = ()) -> None:
        with self.lock:
            assert self._gaps
            assert self._traces
            gaps = self._gaps.feed(batch.frames)
            self._traces.see(batch, words, gaps)
            for each in in_order(words, gaps):
                if isinstance(each, Gap):
                    self.speller.gap()
                else:
                    self._current = each.text
                    self.speller.add_word(each.text, dict(self._rivals).get(each, ()))

    def explain(self, found: Explanation) -> None:
        with self.lock:
            if found.word:
                self._rivals.append((found.word, [label for label, _ in found.likeliest]))
            self._likeliest = found.likeliest
            self._why = "" if found.word else f"The last movement gave no word: {found.reason}."

    def act(self, action: str, text: str = "", at: int = -1) -> None:
        speller = self.speller
        actions: dict[str, Callable[[], None]] = {
            "choose": lambda: speller.choose(" ".join(text.split()), at),
            "space": speller.space,
            "undo": speller.undo,
            "clear": speller.clear,
            "speak": self._speak,
        }
        with self.lock:
            before = speller.text
            try:
                if action not in actions:
                    raise unknown("action", action, actions)
                actions[action]()
            except GlovebenchError as error:
                self.speech = str(error)
            if speller.text != before:
                self.on_correction()

    def _speak(self) -> None:
        if text := self.speller.text:
            self.speak(text.lower())
        else:
            self.speech = "There is nothing to speak yet."

    def state(self, chosen: int = -1, source: int = 0, rows_known: int = 0) -> dict[str, object]:
        """`chosen` is the word to suggest for. The page has `rows_known` of that `source`."""
        with self.lock:
            speller, traces, words = self.speller, self._traces, self.speller.words
            first = max(0, len(words) - _SHOWN_WORDS)
            return {
                "phase": self.status[0],
                "status": self.status[1],
                "name": self._name,
                "source": speller.source,
                "origin": self.origin,
                "notice": self.notice,
                "events": list(self._events),
                "speech": self.speech,
                "health": traces.health if traces else "",
                "traces": traces and traces.state(rows_known * (source == speller.source)),
                "picture": self._pictures * (self._image is not None),
                "points": self._points,
                "has_words": self._has_words,
                "current": self._current,
                "likeliest": self._likeliest,
                "why": self._why,
                "words": [
                    {"at": at, "text": e.text, "was": _as_it_came(e), "gap": e.precedes_gap}
                    for at, e in enumerate(words[first:], first)
                ],
                "is_unfinished": len(words) > len(speller.entries),
                "suggestions": speller.suggestions(chosen),
            }

    def picture(self) -> bytes:
        if (image := self._image) is None:
            return b""
        from glovebench.hil.camera.pictures import jpeg

        return jpeg(image)


def _as_it_came(entry: Entry) -> str:
    how = "spelled" if entry.confidences else "heard"
    return f"{how} {entry.spelled}" if entry.spelled != entry.text else ""
