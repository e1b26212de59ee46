import tracemalloc

import numpy as np
import pytest

from glovebench.core.errors import InputError
from glovebench.core.letters.examples import Clip
from glovebench.core.letters.model import LandmarkModel, train_landmarks
from glovebench.core.score.words import word_errors
from glovebench.sim.glove import VirtualGlove
from glovebench.sim.letters import camera_view, simulated_letters
from glovebench.sim.scenario import load_scenario
from support.landmarks import filmed, is_webcam, real_stills, typed

NO_HAND = np.full((21, 3), np.nan)


@pytest.fixture(scope="module")
def simulated():
    return simulated_letters()


@pytest.fixture(scope="module")
def model(simulated):
    return train_landmarks([], simulated)


def held(shape, seconds, fps=30, seed=0):
    """A hand that rises into `shape` and stays."""
    glove = VirtualGlove(seed=seed)
    glove.hold(shape, seconds)
    return camera_view(glove, np.arange(0, seconds, 1 / fps), seed)


def accuracy(model, stills):
    predictions = model.classify(np.concatenate([still.points for still in stills]))
    return np.mean([p.label == s.letter for p, s in zip(predictions, stills, strict=True)])


@pytest.mark.parametrize("fps", [10, 30, 60])
def test_reads_strangers_at_any_frame_rate(model, fps):
    words = ["HELLO", "JAZZ", "QUICK", "BROWN", "FOX", "MIGHTY", "SPEED", "VALLEY"] * 3
    heard = [typed(model, filmed(word, seed, fps), fps) for seed, word in enumerate(words)]
    assert sum(map(word_errors, words, heard)) <= 0.07 * len("".join(words))


def test_reads_a_left_handed_signer(model):
    scenario = load_scenario("typical", {"signer.left_handed": 1})
    assert typed(model, filmed("jelly", 1, 30, scenario=scenario), 30) == "JELLY"


def test_a_mirrored_moved_and_resized_hand_is_the_same_letter(model, simulated):
    points = simulated.stills[::500]
    labels, confidences = zip(*model.classify(points), strict=True)
    others, other_confidences = zip(*model.classify(points * (-3, 3, 3) + 500), strict=True)
    assert labels == others
    assert confidences == pytest.approx(other_confidences, abs=1e-3)


def test_a_held_letter_is_shown_and_typed_within_a_second_and_only_once(model):
    reader, typed_at = model.reader(), []
    for at, hand in enumerate(held("L", 20)):
        typed_at += [(word.text, at / 30) for word in reader.feed(at / 30, hand)]
    assert reader.current.label == "L"
    assert reader.flush() == []
    ((letter, time_s),) = typed_at
    assert letter == "L"
    assert time_s < 0.4 + 1  # the hand takes 0.4 s to rise


@pytest.mark.parametrize(("lost", "text"), [(5, "W"), (30, "WW")])
def test_dropped_frames_are_bridged_but_a_hand_that_leaves_types_again(model, lost, text):
    points = held("W", 5)
    points[60 : 60 + lost] = np.nan
    assert typed(model, points, 30) == text


@pytest.mark.parametrize("hand", [None, NO_HAND, np.zeros((21, 3)), np.full((21, 3), np.inf)])
def test_no_hand_types_nothing(model, hand):
    assert typed(model, [hand] * 1800, 30) == ""


@pytest.mark.parametrize("shape", ["relaxed", "open"])
def test_an_idle_hand_types_nothing(model, shape):
    points = held(shape, 5)
    assert typed(model, points[np.isfinite(points).all(axis=(1, 2))], 30) == ""


def test_a_letter_waved_about_types_nothing(model):
    points = held("L", 6)[30:]
    turn = 2 * np.pi * np.arange(len(points)) / 30
    points[..., :2] += 90 * np.column_stack([np.cos(turn), np.sin(turn)])[:, None]
    assert typed(model, points[:-10], 30) == ""


def test_memory_does_not_grow_with_the_video(model):
    reader, points, used = model.reader(), held("B", 11, fps=10)[10:], []
    tracemalloc.start()
    for lap in range(6):
        for at, hand in enumerate(points):
            reader.feed(10 * lap + at / 10, hand)
        used.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert used[-1] < used[1] + 30_000


def test_a_still_without_a_hand_has_no_label(model):
    points = np.array([NO_HAND, held("Y", 1)[-1]])
    assert [each.label for each in model.classify(points)] == ["", "Y"]
    assert model.classify(points[:0]) == []


def test_a_restored_model_gives_the_same_answers(model):
    restored, points = LandmarkModel.restore(model.labels, model.tensors()), filmed("jazz", 0, 30)
    assert restored.classify(points) == model.classify(points)
    assert typed(restored, points, 30) == typed(model, points, 30)


def test_learns_another_alphabet_from_clips_alone():
    shapes = {"Ç": "claw", "Ş": "horns", "Ğ": "thumb-up"}
    clips = [
        Clip(np.arange(60) / 30, held(shape, 2, seed=seed), letter)
        for letter, shape in shapes.items()
        for seed in range(3)
    ]
    model = train_landmarks(clips)
    model = LandmarkModel.restore(model.labels, model.tensors())
    assert [typed(model, held(shape, 2, seed=9), 30) for shape in shapes.values()] == list(shapes)


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda model: model.reader().feed(0, np.zeros((21, 2))), "21 points"),
        (lambda model: model.reader().feed(np.nan, None), "number of seconds"),
        (lambda model: model.classify(np.zeros((21, 3))), "21 points"),
        (lambda model: LandmarkModel.restore("AB", model.tensors()), "train it again"),
        (lambda model: LandmarkModel.restore(model.labels, {}), "train it again"),
        (lambda model: Clip(np.zeros(2), NO_HAND[None], "A"), "2 frames"),
        (lambda model: train_landmarks([Clip(np.zeros(1), NO_HAND[None], "A")]), "two letters"),
    ],
)
def test_bad_input_is_refused(model, misuse, message):
    with pytest.raises(InputError, match=message):
        misuse(model)


def test_the_virtual_hand_alone_teaches_real_letters(model, real_data):
    stills = [still for still in real_stills() if not (is_webcam(still) and still.letter == "T")]
    assert accuracy(model, stills) > 0.85


def test_real_images_teach_the_letters_of_an_unseen_signer(simulated, real_data):
    webcam = [still for still in real_stills() if is_webcam(still)]
    model = train_landmarks([still for still in webcam if still.signer != "user_3"], simulated)
    assert accuracy(model, [still for still in webcam if still.signer == "user_3"]) > 0.93
