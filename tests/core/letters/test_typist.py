"""Scripts have one character a step: a held letter, or one of the movements below."""

from string import ascii_uppercase

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from glovebench.core.letters.examples import STEP_S, Action
from glovebench.core.letters.typist import Typist

MOVEMENTS = {"~": Action.MOVE, "^": Action.REPEAT, "j": Action.J, "z": Action.Z}
RELAXED = "_"


def heard(script):
    """Each word, with the number of steps fed when it came out."""
    typist, words = Typist(tuple(ascii_uppercase), 0.0), []
    for count, step in enumerate(script, 1):
        shape = np.eye(27)[1 + ascii_uppercase.find(step if step.isupper() else "X")]
        if step == RELAXED:
            shape = np.eye(27)[0]
        action = np.eye(len(Action))[MOVEMENTS.get(step, Action.HOLD)]
        words += [(word, count) for word in typist.feed(shape, action)]
    return words + [(word, len(script)) for word in typist.flush()]


@pytest.mark.parametrize(
    ("script", "text"),
    [
        pytest.param("AAAAAA~~~~BBBBBB", "AB", id="a transition types nothing"),
        pytest.param("A" * 1000, "A", id="a long hold types once"),
        pytest.param("LLLLLL^^^^LLLLLL", "LL", id="a bounce doubles"),
        pytest.param("L" * 30 + "~~~~" + "L" * 30, "L", id="shifting a held letter does not"),
        pytest.param("L" * 30 + RELAXED * 12 + "L" * 30, "LL", id="relaxing doubles"),
        pytest.param("U" * 20 + "VVVVVVVV" + "U" * 20, "U", id="flicker in a still hand"),
        pytest.param("U" * 20 + "V" * 30, "UV", id="a lasting change in a still hand"),
        pytest.param("H" * 60 + "~~~AAAAAA~~~" + "E" * 60, "HE", id="a slow speller's detour"),
        pytest.param("IIIIIIjjjjjjjjjj", "J", id="J starts from I"),
        pytest.param("IIIIII~~~~jjjjjjjjjj", "IJ", id="I then J"),
        pytest.param("DDDDzzzzzzzzzzzz^^^^zzzzzzzzzzzz~~~~AAAAAA", "ZZA", id="double Z"),
        pytest.param("~" * 50 + RELAXED * 50, "", id="no letter"),
    ],
)
def test_types_what_was_meant(script, text):
    assert "".join(word.text for word, _ in heard(script)) == text


@pytest.mark.parametrize(("letter", "within_s"), [("A", 0.3), ("I", 0.7)])
def test_types_a_letter_while_it_is_still_held(letter, within_s):
    ((_, steps),) = heard(letter * 100)
    assert steps <= round(within_s / STEP_S)


@given(st.lists(st.tuples(st.sampled_from("AIDJ~^jz_"), st.integers(1, 30)), max_size=15))
def test_letters_come_in_order_and_never_overlap(pieces):
    end_s = -1.0
    for word, steps in heard("".join(step * count for step, count in pieces)):
        assert end_s < word.start_s <= word.end_s < steps * STEP_S
        assert 0 < word.confidence <= 1
        end_s = word.end_s
