import pytest
from my_recogniser import Pointing, RaisedHand

from glovebench.core.recognise.segmented import SegmentedRecogniser
from glovebench.sim.laws import LAWS


def test_recognises_a_sentence(glove, model):
    glove.sign("ben", "ev", "gitmek")
    assert [word.text for word in model.listen(glove)] == ["ben", "ev", "gitmek"]


@pytest.mark.glove("link.loss=0.1")
def test_survives_a_poor_radio(glove, model):
    glove.sign("su", "iyi")
    assert [word.text for word in model.listen(glove)] == ["su", "iyi"]


@pytest.mark.glove_driven
def test_recovers_from_a_brown_out(glove, model):
    glove.read(seconds=1)
    glove.source.reset()
    glove.read(seconds=2)
    glove.sign("ev")
    assert [word.text for word in model.listen(glove)] == ["ev"]


@pytest.mark.glove_hardware
def test_the_real_link_loses_little(glove):
    for trace in glove.observe(seconds=3).traces:
        assert trace.lost.sum() < 0.05 * len(trace.frames)


def test_my_own_recogniser(glove):
    glove.sign("sen")
    words = glove.listen(SegmentedRecogniser(RaisedHand(), Pointing()))
    assert [word.text for word in words] == ["pointing"]


@pytest.mark.parametrize("law", LAWS[:4], ids=str)
def test_my_segmenter_keeps_the_law(law):
    law.check(RaisedHand, examples=10)
