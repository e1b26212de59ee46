import pytest

from glovebench.core.data import Chunk
from glovebench.core.formats.printed import Line, LineSplitter
from glovebench.core.recognise.device import DeviceWords


@pytest.mark.parametrize(
    ("line", "word"),
    [
        ("HELLO!", "hello"),
        ("Gesture: Thank you (93%)", "thank_you"),
        ('{"flex":[1,2,3],"sign":"no"}', "no"),
        ("The letter is A", "A"),
        ("Count: 3", "3"),
        ("No gesture detected", None),
        ("A: 512", None),
        ("512,3,77", None),
    ],
)
def test_a_label_counts_only_where_the_line_says_it(line, word):
    words = DeviceWords(["hello", "thank_you", "no", "A", "3"]).feed([Line(0, 0, line)])
    assert [each.text for each in words] == [word] * bool(word)


def test_a_word_that_is_repeated_while_held_is_one_word():
    lines = [Line(at, 0, text) for at, text in zip([0, 2, 4, 5, 6, 9], "aaabaa", strict=True)]
    assert [each.text for each in DeviceWords().feed(lines)] == list("abaa")


def test_a_line_ends_at_a_newline_or_a_pause_and_no_escape_gets_through():
    chunks = [Chunk(0, 0, b"on"), Chunk(0, 0.1, b"e\r\nA"), Chunk(0, 0.6, b"\x1b[2J")]
    assert [each.text for each in LineSplitter(0, False).feed(chunks, 1)] == [
        "one",
        "A",
        r"\x1b[2J",
    ]
