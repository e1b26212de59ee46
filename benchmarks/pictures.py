"""The paper's CNN beside the default, from pictures of unseen signers; video speed; the lexicon.

python benchmarks/pictures.py [default] [cnn] [builtin] [video] [lexicon]
"""

import sys
import tempfile
import time
from collections import Counter
from functools import partial
from importlib.resources import files
from pathlib import Path

import cv2
import numpy as np

from glovebench.core.letters.lexicon import _PAIRS
from glovebench.core.letters.speller import Speller
from glovebench.core.letters.training import name_examples, train_letters
from glovebench.core.store.lexicon import load_lexicon
from glovebench.hil.builtin import open_letter_model
from glovebench.hil.camera.examples import picture_of, read_examples
from glovebench.hil.camera.files import labelled_pictures
from glovebench.hil.camera.pictures import read_image, shots
from glovebench.hil.camera.reading import video_moments
from glovebench.hil.camera.tracker import Tracker
from glovebench.sim.letters.lessons import simulated_letters

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.real_data import unpack
from support.videos import spelling_video


def dim(image, rng):
    """A quarter of the light, with a camera's noise."""
    return (image * 0.25 + rng.normal(0, 3, image.shape)).clip(0, 255).astype(np.uint8)


def cluttered(image, rng):
    """Coloured boxes and lines behind a hand that was cut out on black."""
    behind = np.full_like(image, 128)
    for _ in range(40):
        a, b = (tuple(rng.integers(0, len(image), 2).tolist()) for _ in range(2))
        draw, width = (cv2.rectangle, -1) if rng.random() < 0.5 else (cv2.line, 3)
        draw(behind, a, b, rng.integers(0, 256, 3).tolist(), width)
    return np.where(cv2.medianBlur(image.max(axis=2), 5)[..., None] > 30, image, behind)


def signers(folder, method):
    tracker, rng = Tracker(stills=True), np.random.default_rng(0)
    for name, conditions in ("webcam", [None, dim]), ("massey", [None, dim, cluttered]):
        pictures = [each for each in labelled_pictures(folder / name) if each.letter not in "JZ"]
        seen = {
            condition: [
                picture_of(tracker, (condition or (lambda i, _: i))(read_image(path), rng), *rest)
                for path, *rest in pictures
            ]
            for condition in conditions
        }
        right = Counter()
        for signer in {each.signer for each in pictures}:
            model = train_letters(
                [e for e in seen[None] if e.signer != signer], simulated_letters, method
            )
            for condition, examples in seen.items():
                own = [each for each in examples if each.signer == signer]
                heard = name_examples(model, own)
                right[condition] += sum(e.letter == h for e, h in zip(own, heard, strict=True))
        shares = {
            getattr(c, "__name__", "as is"): f"{n / len(pictures):.1%}" for c, n in right.items()
        }
        print(name, len(pictures), method, shares, flush=True)


def builtin(folder):
    for name in "photos", "webcam", "massey":
        pictures = labelled_pictures(folder / name)
        seen = list(read_examples(e for e in pictures if (name, e.letter) != ("webcam", "T")))
        pairs = list(
            zip((e.letter for e in seen), name_examples(open_letter_model(), seen), strict=True)
        )
        print(
            f"{name}: {np.mean([a == b for a, b in pairs]):.1%} of {len(pairs)} right, "
            f"{sum(not b for _, b in pairs)} with no hand, "
            f"{sum(a != b == 'Z' for a, b in pairs)} wrongly Z",
            flush=True,
        )


def video(folder):
    path = spelling_video(folder / "v.avi", folder / "massey/hand1", "THE QUICK BROWN FOX")
    model, speller = open_letter_model(), Speller(load_lexicon())
    start = time.perf_counter()
    moments = [
        (each.time_s, each.points, each.apply(speller))
        for each in video_moments(model, shots(str(path)))
    ]
    print(
        f"640 x 480: {len(moments) / (time.perf_counter() - start):.0f} frames/s, {speller.text!r}"
    )
    reader, start = model.reader(), time.process_time()
    for time_s, points, _ in moments:
        reader.feed(time_s, points)
    print(f"our code: {1000 * (time.process_time() - start) / len(moments):.2f} ms a frame")


def lexicon(_):
    """The 5,000 commonest words, each with one letter swapped for a look-alike or for any other."""
    from symspellpy import SymSpell, Verbosity

    path = files("symspellpy") / "frequency_dictionary_en_82_765.txt"
    start, ours, peer = time.perf_counter(), load_lexicon(), SymSpell()
    loaded = time.perf_counter()
    peer.load_dictionary(path, 0, 1)
    print(f"loading: ours {loaded - start:.2f} s, symspellpy {time.perf_counter() - loaded:.2f} s")

    def looked_up(verbosity, typed):
        return [each.term for each in peer.lookup(typed, verbosity, 2)[:1]]

    rng = np.random.default_rng(0)
    words = [word for word in path.read_text("utf-8-sig").split()[:10_000:2] if len(word) > 3]
    for kind, pairs in (
        ("look-alike", sorted(_PAIRS)),
        ("any", [(a, b) for a in "aeioustnrl" for b in "abcdefghiklmnoprstu"]),
    ):
        cases = []
        for word in words:
            swaps = [
                word[:n] + b + word[n + 1 :]
                for n in range(len(word))
                for a, b in pairs
                if a == word[n]
            ]
            cases += [(each, word) for each in rng.choice(swaps or [word], 1) if each not in ours]
        for name, best in (
            ("ours", lambda typed: ours.suggest(typed)[:1]),
            ("symspellpy, a list", partial(looked_up, Verbosity.ALL)),
            ("symspellpy, its best only", partial(looked_up, Verbosity.TOP)),
        ):
            start = time.perf_counter()
            right = sum(best(str(typed)) == [word] for typed, word in cases) / len(cases)
            each_ms = 1000 * (time.perf_counter() - start) / len(cases)
            print(f"{kind}, {name}: {right:.1%} first, {each_ms:.2f} ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        letters = unpack("letters.tar.xz", scratch)
        parts = {name: partial(signers, method=name) for name in ("default", "cnn")}
        parts |= {"builtin": builtin, "video": video, "lexicon": lexicon}
        for name in sys.argv[1:] or parts:
            parts[name](letters)
