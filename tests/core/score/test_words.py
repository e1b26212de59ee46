import pytest

from glovebench.core.recognise.contract import Word
from glovebench.core.score.words import match_spans, word_errors
from glovebench.core.stream.source import Span


@pytest.mark.parametrize(
    ("heard", "errors"),
    [("ben ev git", 0), ("ben git", 1), ("ben su git", 1), ("ben ben ev git", 1), ("", 3)],
)
def test_each_wrong_missing_or_extra_word_is_one_error(heard, errors):
    assert word_errors(["ben", "ev", "git"], heard.split()) == errors


def test_a_match_needs_the_label_and_half_the_union():
    signs = [Span("a", 0, 2), Span("b", 3, 5), Span("c", 6, 8)]
    words = [Word("a", 1, 2, 1), Word("a", 3, 5, 1), Word("c", 7, 9, 1)]
    matching = match_spans(signs, words)
    assert matching.pairs == ((signs[0], words[0]),)
    assert matching.f1 == pytest.approx(1 / 3)


def test_a_sign_is_matched_once_by_its_best_word():
    words = [Word("a", 0, 1.2, 1), Word("a", 0, 1.9, 1)]
    assert match_spans([Span("a", 0, 2)], words).false == (words[0],)


def test_silence_is_a_perfect_report_of_no_signs():
    assert match_spans([], []).f1 == 1
