"""emlearn's models on 37 statistics of an ASL take, each sized by building it for an ATmega328P."""

import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import emlearn
import numpy as np
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.neural_network import MLPClassifier

from glovebench.core.data import Take

FLEX, IMU = slice(5), slice(9, 15)
MAIN = """
volatile {kind} given[37];
int main(void) {{
  {kind} values[37];
  for (int n = 0; n < 37; n++) values[n] = given[n];
  return peer_predict(values, 37);
}}
"""


def statistics(takes: Sequence[Take]) -> np.ndarray:
    """Means and root spreads but for the quaternions', and the IMU's correlations."""
    found = []
    for rows in (each.frames.values for each in takes):
        own = np.c_[rows[:, FLEX], rows[:, IMU]]
        with np.errstate(invalid="ignore", divide="ignore"):
            together = np.nan_to_num(np.corrcoef(rows[:, IMU].T))[np.triu_indices(6, 1)]
        found.append(np.r_[own.mean(axis=0), own.std(axis=0) ** 0.5, together])
    return np.array(found)


def sizes(estimator: object) -> tuple[int, int]:
    """Flash and RAM. The code that works the statistics out is not counted."""
    is_net = isinstance(estimator, MLPClassifier)
    converted = emlearn.convert(estimator, method="loadable" if is_net else "inline")
    code = converted.save(name="peer") + MAIN.format(kind="float" if is_net else "int16_t")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "peer.c").write_text("#include <stdint.h>\n" + code)
        # A larger chip of the same family, so that what overflows can still be measured.
        build = ["avr-gcc", "-mmcu=atmega1284p", "-Os", "-flto", "-w", "-Wl,--gc-sections"]
        build += [f"-I{emlearn.includedir}", "peer.c", "-o", "peer.elf", "-lm"]
        subprocess.run(build, cwd=folder, check=True)
        said = subprocess.check_output(["avr-size", "peer.elf"], cwd=folder, text=True)
    text, data, bss = map(int, said.splitlines()[1].split()[:3])
    return text + data, data + bss


def largest_that_fits(make, counts: range, X: np.ndarray, y: np.ndarray, flash: int):
    low, high = 0, len(counts) - 1
    while low < high:
        middle = (low + high + 1) // 2
        estimator = make(counts[middle])
        is_small = sizes(estimator.fit(given(estimator, X), y))[0] <= flash
        low, high = (middle, high) if is_small else (low, middle - 1)
    return make(counts[low])


def candidates(X: np.ndarray, y: np.ndarray, flash: int) -> Iterator[object]:
    for kind in RandomForestClassifier, ExtraTreesClassifier:
        for trees in 5, 10, 16:
            yield largest_that_fits(
                lambda leaves, kind=kind, trees=trees: kind(
                    trees, max_leaf_nodes=leaves, max_features=0.3, random_state=0
                ),
                range(20, 260, 4), X, y, flash,
            )  # fmt: skip
    quick = largest_that_fits(lambda n: MLPClassifier(n, max_iter=1), range(8, 50), X, y, flash)
    for alpha in 1e-4, 0.3:
        yield MLPClassifier(quick.hidden_layer_sizes, alpha=alpha, random_state=0)


def scaled(known: np.ndarray, X: np.ndarray) -> np.ndarray:
    return (X - known.mean(axis=0)) / known.std(axis=0)


def given(estimator: object, X: np.ndarray) -> np.ndarray:
    """emlearn's trees take 16-bit integers."""
    return X if isinstance(estimator, MLPClassifier) else (X * 1000).clip(-3e4, 3e4).round()
