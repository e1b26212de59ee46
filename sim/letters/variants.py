"""The many ways to form each letter, as key poses."""

from __future__ import annotations

from functools import cache
from pathlib import Path

import numpy as np

from glovebench import fixtures
from glovebench.core.store.files import read_toml
from glovebench.sim.motion import ANGLES, COLUMNS, JOINTS, POSITION, Motion
from glovebench.sim.vocabulary import Vocabulary

IDLE = ""

# Standard deviations between people. All are assumed.
SCATTER = np.zeros(COLUMNS)
SCATTER[JOINTS] = np.radians([6, 6, 7, 8, 11, *[6, 6, 7, 2] * 4])
SCATTER[ANGLES] = np.radians([12, 10, 12, 8, 8])
SCATTER[POSITION] = 0.008
# Fingers that are bent alike err alike: at the knuckles, and along their length.
_TOGETHER = np.zeros((2, COLUMNS))
_TOGETHER[0, 5:21:4] = np.radians(8)
_TOGETHER[1, 6:21:4] = _TOGETHER[1, 7:21:4] = np.radians(6)


@cache
def _forms() -> dict[str, np.ndarray]:
    table = read_toml(Path(fixtures.__file__).parent / "vocabularies" / "letter_variants.toml")
    entries = {**table.pop("letters"), IDLE: table.pop("idle")}
    words = {
        f"{letter}/{shape}/{facing}": {"shape": shape, "facing": facing, "place": "shoulder"}
        for letter, entry in entries.items()
        for shape in entry["shapes"]
        for facing in entry["facings"]
    }
    vocabulary = Vocabulary({**table, "words": words})
    return {
        letter: np.array(
            [vocabulary.sign(word).keys[0, 0] for word in words if word.split("/")[0] == letter]
        )
        for letter in entries
    }


def poses(letter: str, count: int, rng: np.random.Generator) -> np.ndarray:
    """`keys[count, COLUMNS]`, each somebody's way to hold `letter`, or an `IDLE` hand."""
    forms = _forms()[letter]
    keys, others = forms[rng.integers(len(forms), size=(2, count))]
    keys += (others - keys) * rng.uniform(-0.1, 0.5, (count, 1))
    errors = SCATTER * rng.standard_normal(keys.shape) + rng.standard_normal((count, 2)) @ _TOGETHER
    return keys + errors * rng.uniform(0.6, 1.3, (count, 1))


def performed(key_s: np.ndarray, keys: np.ndarray, time_s: np.ndarray) -> np.ndarray:
    """`points[n, 21, 3]` at `time_s[n]` of a right hand that passes through `keys` at `key_s`."""
    both = np.stack([keys, keys], axis=1)
    motion = Motion(both[0], 1.0, 0.0, np.zeros((3, 5)))
    motion.extend(key_s, both)
    return motion.landmarks(time_s, 0)
