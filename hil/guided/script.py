"""The sentences that a wearer is asked for."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from glovebench.core.errors import InputError
from glovebench.core.store.files import PathLike, about
from glovebench.core.store.takes import clean_name


def random_sentences(labels: Sequence[str], count: int, seed: int) -> list[list[str]]:
    rng = np.random.default_rng(seed)
    return [rng.choice(labels, 3, replace=len(labels) < 3).tolist() for _ in range(count)]


def read_sentences(path: PathLike, labels: Sequence[str] | None) -> list[list[str]]:
    """A sentence a line, its words apart by spaces or commas. Labels may hold spaces themselves.

    Where no labels are known, a file that has commas parts its words by them alone.
    """
    with about(path):
        text = clean_name(Path(path).read_text(encoding="utf-8-sig"))
    if labels is None:
        cells = re.split(r"[,;\n]", text) if re.search("[,;]", text) else []
        labels = [" ".join(_parts(each)) for each in cells if _parts(each)]
    by_parts = {tuple(_parts(label.casefold())): label for label in labels}
    longest = max(map(len, by_parts), default=1)
    sentences = []
    for line in text.splitlines():
        parts, words = _parts(line.partition("# ")[0]), []
        while parts:
            folded = tuple(part.casefold() for part in parts[:longest])
            size = next((n for n in range(len(folded), 1, -1) if folded[:n] in by_parts), 1)
            exact = " ".join(parts[:size])
            words.append(exact if exact in labels else by_parts.get(folded[:size], exact))
            del parts[:size]
        if words:
            sentences.append(words)
    if not sentences:
        raise InputError(f"{path}: lists no words")
    return sentences


def _parts(line: str) -> list[str]:
    return line.translate(str.maketrans(',;"', "   ")).split()
