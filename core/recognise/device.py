"""The words in the lines of a glove that recognises for itself."""

import re
from collections import Counter
from collections.abc import Iterable

from glovebench.core.formats.printed import Line
from glovebench.core.recognise.contract import Word

_REPEAT_S = 2.5  # most sketches say a word again on every loop while its sign is held
# Each field of a line, with the mark that shows it to be only the name of the next.
_FIELD = re.compile(r"""([^:=|;,\t<>"{}()\[\]]+)"?\s*([:=]|-?>)?""")
_MOST_EXAMPLES = 50


def _plain(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))


class DeviceWords:
    """A label counts where it is a whole line, a field of one, or the end of one without numbers.

    Without `labels`, the last field that has letters and no digits is taken for a word.
    `others` counts the texts that were no label.
    """

    def __init__(self, labels: Iterable[str] = ()) -> None:
        labels = sorted(labels, key=len, reverse=True)
        self._exact = {each.strip(): each for each in labels}
        self._labels = {_plain(each): each for each in labels if _plain(each)}
        self.others: Counter[str] = Counter()
        self._last: tuple[str, float] | None = None

    def feed(self, lines: Iterable[Line]) -> list[Word]:
        words = []
        for time_s, _, text in lines:
            if word := self._word_in(text):
                if not self._last or word != self._last[0] or time_s > self._last[1] + _REPEAT_S:
                    words.append(Word(word, time_s, time_s, 1.0))
                self._last = word, time_s
        return words

    def start_afresh(self) -> None:
        """The next word is new, even if it was also the last."""
        self._last = None

    def _word_in(self, line: str) -> str | None:
        if line.strip() in self._exact:
            return self._exact[line.strip()]
        fields = [text.strip() for text, mark in _FIELD.findall(line) if not mark and _plain(text)]
        worded = [each for each in fields if not re.search(r"\d", each)]
        if not self._exact:
            return worded[-1] if worded else None
        has_readings = len(re.findall(r"\d+(?:\.\d+)?", line)) > 1
        for each in map(_plain, [line, *reversed(fields)]):
            if each in self._labels and not (each.isdecimal() and has_readings):
                return self._labels[each]
        last = _plain(fields[-1]) if fields and not has_readings else ""
        for plain, label in self._labels.items():
            if last.endswith(f" {plain}"):
                return label
        if worded and (worded[-1] in self.others or len(self.others) < _MOST_EXAMPLES):
            self.others[worded[-1]] += 1
        return None
