"""Follows each source of letters to its end, and words the results."""

import threading
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from glovebench.app.ui.page.stage import Stage
from glovebench.core.inspect.gaps import Gap
from glovebench.core.origin import ORIGIN_NOTES, origin_fields
from glovebench.hil.spelling import Spelling

_NO_HAND = "no hand was found"
_SHOWN_GAPS = 3


@dataclass
class _Result:
    """`told` are its letters and its text, as they were last given out."""

    name: str
    source: int
    fields: dict[str, object]
    is_still: bool = False
    had_hand: bool = False
    is_cut: bool = False
    gaps: list[Gap] = field(default_factory=list)
    told: tuple[str, str] | None = None


class Follower:
    """`on_word` hears each word as it is finished. `on_result` is given a line and its fields for
    each source, and again whenever that is corrected."""

    def __init__(
        self,
        stage: Stage,
        on_word: Callable[[str], None],
        on_result: Callable[[str, Mapping[str, object]], None],
    ) -> None:
        self._stage, self._on_word, self._on_result = stage, on_word, on_result
        self._results: list[_Result] = []
        self._words_told = 0
        stage.on_correction = self._tell_results

    def follow(self, spelling: Spelling, stop: threading.Event) -> None:
        stage = self._stage
        stage.begin(spelling.name, ORIGIN_NOTES[spelling.origin], spelling.feed)
        if spelling.is_still:
            self._read_still(spelling)
            return
        result = _Result(
            spelling.name,
            stage.speller.source,
            origin_fields(spelling.origin) if spelling.feed else {},
        )
        self._words_told = len(stage.speller.entries)
        for moment in spelling.moments:
            stage.show(moment)
            result.had_hand |= moment.has_hand
            result.gaps += moment.gaps
            self._tell_words()
            if stop.is_set():
                result.is_cut = not spelling.is_live  # Ctrl-C is how a live one ends
                break
        with stage.lock:
            stage.speller.space()
            self._tell_words()
            self._results.append(result)
            self._tell_results()

    def _read_still(self, spelling: Spelling) -> None:
        (moment,) = spelling.moments
        self._stage.show(moment)
        letter, confidence = moment.current or ("", 0.0)
        fields = {
            "file": spelling.name,
            "letter": letter or None,
            "confidence": round(confidence, 4),
        }
        self._on_result(f"{spelling.name}\t{letter or _NO_HAND}", fields)
        source = self._stage.speller.source
        self._results.append(
            _Result(spelling.name, source, {}, is_still=True, had_hand=True, told=(letter, letter))
        )

    def _tell_words(self) -> None:
        entries = self._stage.speller.entries
        for entry in entries[self._words_told :]:
            self._on_word(entry.text)
        self._words_told = len(entries)

    def _tell_results(self) -> None:
        by_source = defaultdict(list)
        for word in self._stage.speller.words:
            by_source[word.source].append(word)
        for result in self._results:
            own = by_source[result.source]
            now = " ".join(each.spelled for each in own), " ".join(each.text for each in own)
            if now != result.told:
                self._on_result(*_worded(result, *now))
                result.told = now


def _worded(result: _Result, spelled: str, text: str) -> tuple[str, dict[str, object]]:
    remarks = [f"spelled {spelled}"] * (spelled != text)
    said = {"letter": text or None} if result.is_still else {"letters": spelled, "text": text}
    fields = {"file": result.name, **said, **result.fields}
    if not result.had_hand:
        fields["hand_found"] = False
    if result.is_cut:
        remarks.append("cut short")
        fields["cut_short"] = True
    if gaps := result.gaps:
        times = ", ".join(f"{a:.1f} to {b:.1f} s" for a, b in gaps[:_SHOWN_GAPS])
        more = f" and {len(gaps) - _SHOWN_GAPS} more times" * (len(gaps) > _SHOWN_GAPS)
        remarks.append(f"letters may be missing, as nothing came from {times}{more}")
        fields["gaps"] = [(round(a, 3), round(b, 3)) for a, b in gaps]
    if result.told:
        remarks.append("corrected")
        fields["corrected"] = True
    line = text + f"\t({'; '.join(remarks)})" * bool(remarks) if result.had_hand else _NO_HAND
    return f"{result.name}\t{line}", fields
