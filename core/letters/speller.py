"""The sentence being spelled or signed, which a person can correct."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from glovebench.core.letters.lexicon import Lexicon, look_alike
from glovebench.core.recognise.contract import Word

GONE_S = 1.2  # without a hand, which ends a word
IDLE_S = 4.0  # with a hand that forms no letter
_UNDOS = 200


class Entry(NamedTuple):
    """`text` differs from `spelled` once it has been corrected or chosen.

    A whole sign has no `confidences`, and may have `rivals`. `source` numbers the inputs.
    """

    spelled: str
    text: str
    confidences: tuple[float, ...] = ()
    rivals: tuple[str, ...] = ()
    source: int = 0
    precedes_gap: bool = False


@dataclass(frozen=True)
class _State:
    done: tuple[Entry, ...] = ()
    letters: tuple[Word, ...] = ()


class Speller:
    """Time comes in with the calls, in seconds, so the frame rate does not matter.

    `at` is a word's place among `words`.
    """

    def __init__(self, lexicon: Lexicon | None = None) -> None:
        self._lexicon = lexicon or Lexicon({})
        self._state = _State()
        self._earlier: deque[_State] = deque(maxlen=_UNDOS)
        self._hand_s = self._letter_s = 0.0
        self._is_reopened = False  # by an undo; the word then waits for its next letter
        self._awaited = ""  # the rest of a word that was taken before it was spelled out
        self.source = 0

    @property
    def entries(self) -> tuple[Entry, ...]:
        """The finished words."""
        return self._state.done

    @property
    def unfinished(self) -> Entry:
        spelled = "".join(letter.text for letter in self._state.letters)
        confidences = tuple(letter.confidence for letter in self._state.letters)
        return Entry(spelled, spelled, confidences, source=self.source)

    @property
    def words(self) -> tuple[Entry, ...]:
        """The one in progress too."""
        return (*self.entries, self.unfinished) if self._state.letters else self.entries

    @property
    def spelled(self) -> str:
        return " ".join(entry.spelled for entry in self.words)

    @property
    def text(self) -> str:
        return " ".join(entry.text for entry in self.words)

    def suggestions(self, at: int = -1) -> list[str]:
        """Its own letters are always on offer."""
        if not (entry := self._entry(at)) or not (entry.confidences or entry.rivals):
            return []
        others = entry.rivals or self._lexicon.suggest(entry.spelled, entry.confidences)
        return list(dict.fromkeys([entry.spelled, *others]))

    def next_source(self) -> None:
        self.space()
        self.source += 1
        self._hand_s = self._letter_s = 0.0

    def type(self, letter: Word) -> None:
        # One letter that is awaited may be misread, or go unseen, as half of a double often does.
        if letter.text in (awaited := self._awaited)[:2] or look_alike(letter.text, awaited[:1]):
            self._awaited = awaited[1 + max(0, awaited[:2].find(letter.text)) :]
            *others, last = self.entries
            self._state = _State((*others, last._replace(spelled=last.spelled + letter.text)))
            return
        self._change(replace(self._state, letters=(*self._state.letters, letter)))
        self._is_reopened = False

    def add_word(self, text: str, rivals: Sequence[str] = ()) -> None:
        """A whole sign, which is never corrected unasked."""
        self._change(_State((*self.entries, Entry(text, text, (), tuple(rivals), self.source))))

    def tick(self, time_s: float, has_hand: bool, has_letter: bool) -> None:
        """Ends the word once the hand has been gone, or idle, for long enough."""
        self._hand_s = time_s if has_hand else self._hand_s
        self._letter_s = time_s if has_letter else self._letter_s
        is_over = time_s - self._hand_s >= GONE_S or time_s - self._letter_s >= IDLE_S
        if is_over and not self._is_reopened:
            self.space()

    def space(self) -> None:
        self._awaited = ""
        if self._state.letters:
            entry = self.unfinished
            corrected = self._lexicon.correct(entry.spelled, entry.confidences)
            self._change(_State((*self.entries, entry._replace(text=corrected))))

    def gap(self) -> None:
        """The input was away. A word that this cut off is left as it was spelled."""
        self._awaited = ""
        if words := self.words:
            self._change(_State((*words[:-1], words[-1]._replace(precedes_gap=True))))

    def choose(self, text: str, at: int = -1) -> None:
        """Empty text removes the word."""
        if not (entry := self._entry(at)):
            return
        words, letters = list(self.words), self._state.letters
        at %= len(words)
        is_unfinished = at == len(self.entries)
        words[at : at + 1] = [entry._replace(text=text)] if text else []
        is_kept = bool(letters) and not is_unfinished
        self._change(_State(tuple(words[:-1]), letters) if is_kept else _State(tuple(words)))
        if is_unfinished:
            self._awaited = text[len(entry.spelled) :]

    def undo(self) -> None:
        if self._earlier:
            self._state, self._awaited = self._earlier.pop(), ""
            self._is_reopened = True

    def clear(self) -> None:
        self._change(_State())

    def _entry(self, at: int) -> Entry | None:
        words = self.words
        return words[at] if -len(words) <= at < len(words) else None

    def _change(self, state: _State) -> None:
        if state != self._state:
            self._earlier.append(self._state)
            self._state, self._awaited = state, ""
