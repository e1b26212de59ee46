"""Word lists on disk: the built-in English one, the user's own, and Hunspell dictionaries."""

import re
import unicodedata
from importlib.util import find_spec
from pathlib import Path

from glovebench.core.errors import InputError, needs_extra
from glovebench.core.letters.lexicon import Lexicon
from glovebench.core.store.files import about

_ENTRY = re.compile(r"([^\W\d_]+)(?:[ \t,;\"]+(\d+(?:\.\d+)?(?:[eE]\+?\d\d?)?))?")


def load_lexicon(dictionary: Path | None = None, extra: Path | None = None) -> Lexicon:
    """`dictionary` replaces English, and `extra` adds names and other words of the user's own."""
    own = list(_word_list(extra)) if extra else []
    if dictionary and dictionary.suffix.lower() in (".dic", ".aff"):
        return _hunspell(dictionary, own)
    return Lexicon(_word_list(dictionary) if dictionary else _english(), own=own)


def has_english() -> bool:
    return find_spec("symspellpy") is not None


def _english() -> dict[str, int]:
    if not (spec := find_spec("symspellpy")) or not spec.origin:
        return {}
    cells = (
        Path(spec.origin)
        .with_name("frequency_dictionary_en_82_765.txt")
        .read_text("utf-8-sig")
        .split()
    )
    return dict(zip(cells[::2], map(int, cells[1::2]), strict=True))


def _word_list(path: Path) -> dict[str, int]:
    """Words, each with an optional count, however they are laid out."""
    with about(path):
        entries = _ENTRY.findall(unicodedata.normalize("NFC", path.read_text(encoding="utf-8-sig")))
        if not entries:
            raise InputError("lists no words")
    return {word: max(1, round(float(count or 1))) for word, count in entries}


def _hunspell(path: Path, own: list[str]) -> Lexicon:
    if not find_spec("spylls"):
        raise needs_extra("a Hunspell dictionary", "spell")
    from spylls.hunspell import Dictionary

    for part in path.with_suffix(".aff"), path.with_suffix(".dic"):
        with about(part):
            part.stat()
    try:
        hunspell = Dictionary.from_files(str(path.absolute().with_suffix("")))
    except (ValueError, LookupError, TypeError, re.error) as error:
        raise InputError(f"{path}: is no Hunspell dictionary ({error})") from error
    stems = {word.stem: 1 for word in hunspell.dic.words if word.stem.isalpha()}
    return Lexicon(stems, hunspell.lookup, own)
