"""How well `sweep` foretells, from one ASL signer's takes, the word error of the other signers.

    python benchmarks/strangers.py [--fit]

`--fit` prints the sizes in sim/playback/stranger.py, from every other signer, and tries them
at several scales on those. The rest judge them.
"""

import sys

import numpy as np
from recognition import real_data
from scipy.spatial.transform import Rotation

from glovebench.app.studies.sweep.job import make_job
from glovebench.app.studies.sweep.trial import Job, Point, run_trials
from glovebench.core.data import Dataset

FLEX, GYRO, ACCEL = slice(5), slice(9, 12), slice(12, 15)
STRANGERS = 40


def error(job: Job, point: Point, seeds: range) -> float:
    trials = run_trials(job, point, seeds)
    return sum(each.errors for each in trials) / sum(each.words for each in trials)


def fit(dataset: Dataset, signers: list[str]) -> None:
    """Between two signers: the best gains, offsets and turn over all words, and what each word
    then has left. `rows[signer, word, take, row, channel]`."""
    rows = np.array(
        [
            [[t.frames.values for t in own.takes if t.label == label] for label in dataset.labels]
            for own in (dataset.select([name]) for name in signers)
        ],
        float,
    )
    usual = np.ptp(np.percentile(rows[..., FLEX], [2, 98], axis=(1, 2, 3)), axis=0)
    bend, down = rows[..., FLEX].mean(axis=3), rows[..., ACCEL].mean(axis=3)
    down /= np.linalg.norm(down, axis=-1, keepdims=True)
    vigour = np.log(rows[..., GYRO].std(axis=3).mean(axis=-1))
    found: dict[str, list[float]] = {}

    def add(name: str, values: np.ndarray) -> None:
        found.setdefault(name, []).extend(np.ravel(values))

    for a, b in np.argwhere(~np.eye(len(signers), dtype=bool)):
        own, other = bend[a].mean(axis=1), bend[b].mean(axis=1)
        gain = other.std(axis=0) / own.std(axis=0)
        add("signer: gain", np.log(gain))
        add("signer: offset", (other - own).mean(axis=0) / usual[a])
        add(
            "word: offset",
            ((other - other.mean(axis=0)) / gain - own + own.mean(axis=0)) / usual[a],
        )
        turn, _ = Rotation.align_vectors(down[b].mean(axis=1), down[a].mean(axis=1))
        add("signer: turn_deg", turn.as_rotvec(degrees=True))
        # Gravity shows two of the three axes.
        left = np.linalg.norm(turn.apply(down[a].mean(axis=1)) - down[b].mean(axis=1), axis=1)
        add("word: turn_deg", np.degrees(left) / 2**0.5)
        livelier = (vigour[b] - vigour[a]).mean(axis=1)
        add("signer: vigour", livelier.mean())
        add("word: vigour", livelier - livelier.mean())
    add("take: offset", (bend - bend.mean(axis=2, keepdims=True)) / usual[:, None, None])
    left = np.linalg.norm(down - down.mean(axis=2, keepdims=True), axis=-1)
    add("take: turn_deg", np.degrees(left) / 2**0.5)
    add("take: vigour", vigour - vigour.mean(axis=2, keepdims=True))
    # A moving sign's tempo, by how quickly its rotation changes for its size.
    turning = rows[..., GYRO] - rows[..., GYRO].mean(axis=3, keepdims=True)
    pace = np.log(np.std(turning[..., 5:, :] - turning[..., :-5, :], (3, 4)) / turning.std((3, 4)))
    pace = pace[:, vigour.mean(axis=(0, 2)) > np.percentile(vigour.mean(axis=(0, 2)), 60)]
    own = pace.mean(axis=2) - pace.mean(axis=(0, 2))
    add("signer: tempo", 2**0.5 * own.mean(axis=1))
    add("word: tempo", 2**0.5 * (own - own.mean(axis=1, keepdims=True)))
    add("take: tempo", pace - pace.mean(axis=2, keepdims=True))
    for name, values in sorted(found.items()):
        # Of a normal spread with the same median size, as a few signs are made quite otherwise.
        print(f"{name} = {np.median(np.abs(values)) / 0.6745:.3g}")


def judge(dataset: Dataset, signers: list[str], spreads: tuple[float, ...] = (1,)) -> None:
    gaps = []
    for name in signers:
        job = make_job("typical", None, dataset.select([name]), 10, False)
        foretold = [error(job, (("signer.spread", str(s)),), range(STRANGERS)) for s in spreads]
        others = sorted({each.signer for each in dataset.recordings} - {name})
        jobs = (Job(job.scenario, job.model, 10, played=dataset.select([each])) for each in others)
        real = np.mean([error(each, (), range(2 * at, 2 * at + 2)) for at, each in enumerate(jobs)])
        gaps.append(abs(foretold[0] - real))
        print(
            f"signer {name}: foretold {np.round(100 * np.array(foretold), 1)}%, real {real:.1%}",
            flush=True,
        )
    for points in 12, 5:
        print(f"within {points} points: {sum(100 * gap <= points for gap in gaps)} of {len(gaps)}")


if __name__ == "__main__":
    takes = real_data.asl_glove()
    names = sorted({each.signer for each in takes.recordings})
    if "--fit" in sys.argv:
        fit(takes, names[::2])
        judge(takes.select(names[::2]), names[::2], (0.9, 1, 1.1))
    else:
        judge(takes, names[1::2])
