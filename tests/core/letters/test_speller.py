from itertools import islice, product

import pytest

from glovebench.core.errors import InputError
from glovebench.core.letters.lexicon import Lexicon
from glovebench.core.letters.speller import Speller
from glovebench.core.recognise.contract import Word
from glovebench.core.store.lexicon import load_lexicon

ENGLISH = load_lexicon()


def spelled(letters, confidence=0.6, lexicon=ENGLISH):
    speller = Speller(lexicon)
    for letter in letters:
        speller.space() if letter == " " else speller.type(Word(letter, 0, 0, confidence))
    return speller


@pytest.mark.parametrize(
    ("letters", "text"),
    [("WATEU", "WATER"), ("NUSIC", "MUSIC"), ("COFEE", "COFFEE"), ("HOUSSE", "HOUSE")],
)
def test_a_doubtful_look_alike_or_double_is_corrected_and_stays_visible(letters, text):
    speller = spelled(letters + " ")
    assert (speller.text, speller.spelled, speller.suggestions()[0]) == (text, letters, letters)


@pytest.mark.parametrize("name", ["AYSE", "MERT", "SENA", "JIHO", "PRIYA", "KOFI", "WATEX"])
def test_a_clearly_spelled_name_is_not_replaced(name):
    assert spelled(name + " ", confidence=0.95).text == name


def test_a_look_alike_ranks_above_a_commoner_word():
    assert ENGLISH.suggest("UOTE")[0] == "VOTE"  # rather than NOTE


def test_an_unfinished_word_is_completed():
    assert "TOMORROW" in spelled("TOMOR").suggestions()


@pytest.mark.parametrize("rate_hz", [5, 60])
def test_a_word_ends_after_the_same_seconds_at_any_frame_rate(rate_hz):
    speller = spelled("HI")
    ended_s = next(
        n / rate_hz
        for n in range(999)
        if speller.tick(n / rate_hz, False, False) or speller.entries
    )
    assert ended_s == pytest.approx(1.2, abs=1 / rate_hz)


def test_undo_steps_back_through_choices_clearing_and_letters():
    speller = spelled("GO HO")
    speller.choose("HOME")
    speller.clear()
    texts = [speller.undo() or speller.text for _ in range(3)]
    assert texts == ["GO HOME", "GO HO", "GO H"]


def test_own_words_are_kept_and_can_replace_english(tmp_path):
    (tmp_path / "w.csv").write_text("\ufeffNusic;\r\n\r\nkitap;1.2E+01\n", encoding="utf-8")
    assert (
        spelled("NUSIC WATEU ", lexicon=load_lexicon(extra=tmp_path / "w.csv")).text
        == "NUSIC WATER"
    )
    assert spelled("KINAP WATEU ", lexicon=load_lexicon(tmp_path / "w.csv")).text == "KITAP WATEU"


def test_a_hunspell_dictionary_brings_its_affixes(tmp_path):
    (tmp_path / "tr.dic").write_text("2\nev/A\nokul\n")
    with pytest.raises(InputError, match=r"tr\.aff"):
        load_lexicon(tmp_path / "tr.dic")
    (tmp_path / "tr.aff").write_text("SET UTF-8\nSFX A Y 1\nSFX A 0 ler .\n")
    assert (
        spelled("EVLER EULER OKRL ", lexicon=load_lexicon(tmp_path / "tr.dic")).text
        == "EVLER EVLER OKUL"
    )


@pytest.mark.parametrize(
    ("before", "after", "text"),
    [
        ("HELL", "O", "HELLO"),
        ("HEL", "LO HI", "HELLO HI"),
        ("HEL", "O", "HELLO"),
        ("H", "SLLC", "HELLO"),
        ("HELL", " OK", "HELLO OK"),
        ("HELL", "WOW", "HELLO WOW"),
    ],
)
def test_the_rest_of_a_word_that_was_taken_early_is_not_typed_again(before, after, text):
    speller = spelled(before)
    speller.choose("HELLO")
    for letter in after:
        speller.space() if letter == " " else speller.type(Word(letter, 0, 0, 0.9))
    assert speller.text == text


def test_any_word_can_be_corrected_or_removed_while_another_is_spelled():
    speller = spelled("GO HONE NOW PL", 0.95)
    assert "HOME" in speller.suggestions(1)
    speller.choose("HOME", 1)
    speller.choose("", 0)
    speller.type(Word("S", 0, 0, 0.9))
    assert (speller.text, speller.unfinished.text) == ("HOME NOW PLS", "PLS")


def hunspell(folder, affixes, *stems):
    (folder / "d.aff").write_text(f"SET UTF-8\n{affixes}", encoding="utf-8")
    (folder / "d.dic").write_text("\n".join([str(len(stems)), *stems]), encoding="utf-8")
    return load_lexicon(folder / "d.dic")


def test_a_noun_with_a_capital_keeps_its_forms(tmp_path):
    german = hunspell(
        tmp_path, "CHECKSHARPS\nSFX A Y 1\nSFX A 0 e .\n", "Tisch/A", "mische", "Straße"
    )
    assert (
        spelled("TISCHE STRASSE STRASSA NISCHE ", lexicon=german).text
        == "TISCHE STRASSE STRASSE MISCHE"
    )


def test_turkish_keeps_its_two_letters_i(tmp_path):
    turkish = hunspell(tmp_path, "LANG tr_TR\n", "kız", "iyi", "kiz", "İzmir")
    assert [word in turkish for word in ("KIZ", "İYİ", "İZMİR", "IYI")] == [True, True, True, False]
    assert turkish.correct("İZNİR") == "İZMİR"


def test_a_large_list_without_counts_corrects_too():
    words = dict.fromkeys(map("".join, islice(product("bcfghlpwz", repeat=6), 250_000)), 1)
    assert Lexicon(words | {"water": 1}, own=["Ayla"]).correct("WATEU") == "WATER"
