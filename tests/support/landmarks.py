"""Real and simulated hand landmarks, and reading them. docs/figures.md credits the real ones."""

from functools import cache

import numpy as np

from glovebench.core.letters.examples import Clip
from glovebench.sim.glove import VirtualGlove
from glovebench.sim.letters import camera_view
from support.real_data import DATA

CLIP_FPS = 15


@cache
def real_stills():
    with np.load(DATA / "landmarks-letters.npz") as data:
        rows = zip(data["xyz"], data["letter"].tolist(), data["signer"].tolist(), strict=True)
        return [Clip(np.zeros(1), points[None], letter, signer) for points, letter, signer in rows]


def is_webcam(still):
    return still.signer.startswith("user")


def real_clips():
    with np.load(DATA / "landmarks-clips.npz") as data:
        return [
            Clip(np.arange(len(points)) / CLIP_FPS, points, *name.split("_"))
            for name, points in data.items()
        ]


def real_words():
    with np.load(DATA / "landmarks-words.npz") as data:
        return dict(data)


def filmed(text, seed, fps, letters_per_s=2.0, scenario=None):
    glove = VirtualGlove(scenario, seed)
    glove.spell(text, letters_per_s)
    return camera_view(glove, np.arange(0, glove.busy_until_s, 1 / fps), seed)


def typed(model, points, fps):
    reader = model.reader()
    words = [word for at, hand in enumerate(points) for word in reader.feed(at / fps, hand)]
    return "".join(word.text for word in words + reader.flush())
