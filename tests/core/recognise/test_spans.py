import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from glovebench.core.recognise.spans import Grammar, SpanDecoder

GRAMMAR = Grammar(phases=2, phase_steps=(1, 2), penalty=2.0, bonus=0.0, settle_steps=2)
COLUMNS = ".abAB"  # blank, the first phases, the second phases


def decode(pieces):
    decoder = SpanDecoder(GRAMMAR, late_steps=10)
    return [span for piece in pieces for span in decoder.feed(piece)] + decoder.flush()


def scores(text):
    return np.where(np.array(list(text))[:, None] == list(COLUMNS), 0.0, -5.0)


@pytest.mark.parametrize(
    ("text", "spans"),
    [
        ("......", []),
        ("..aaAA..bbBB", [(0, 2, 6), (1, 8, 12)]),
        ("aaAAaaAA", [(0, 0, 4), (0, 4, 8)]),
        ("..aa.aAA...", [(0, 2, 8)]),
        ("...bB...", []),
    ],
    ids=["blank", "two labels", "a repeat with no gap", "a flicker", "too short"],
)
def test_finds_the_spans_that_the_scores_spell(text, spans):
    assert decode([scores(text)]) == spans


def test_a_span_is_out_as_soon_as_it_has_settled():
    decoder = SpanDecoder(GRAMMAR, late_steps=10)
    assert decoder.feed(scores("aaAA.")) == []
    assert decoder.feed(scores(".")) == [(0, 0, 4)]


@given(st.integers(0, 1000), st.integers(1, 50))
def test_any_scores_give_ordered_disjoint_spans_however_they_are_cut(seed, pieces):
    noise = np.random.default_rng(seed).normal(0, 3, (100, GRAMMAR.states))
    spans = decode([noise])
    edges = [0, *(edge for span in spans for edge in (span.start, span.stop)), 100]
    assert edges == sorted(edges)
    assert decode(np.array_split(noise, pieces)) == spans
