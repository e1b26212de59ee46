"""`sweep` on recorded takes, beside the same harm done to them in plain NumPy.

The plain side shares only the model and the count of errors. It joins the same unseen takes into
sentences by straight lines, and takes its units from each set's own description.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from recognition import folds, hear, real_data

from glovebench.app.studies.sweep.trial import Job, run_trials
from glovebench.core.data import Channel, Dataset, Frames, Layout
from glovebench.core.recognise.methods import train
from glovebench.core.recognise.model import Model
from glovebench.core.score.words import word_errors
from glovebench.sim.scenario import load_scenario

STREAMS, SENTENCES, RATE_HZ = 40, 12, 100
Harm = Callable[[np.ndarray, np.random.Generator], tuple[np.ndarray, np.ndarray]]


def times(rows: np.ndarray) -> np.ndarray:
    return np.arange(len(rows)) / RATE_HZ


def on(columns: list[int], change: Callable[..., np.ndarray]) -> Harm:
    def harm(rows: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        rows[:, columns] = change(rows[:, columns], rng)
        return times(rows), rows

    return harm


def noise(columns: list[int], sigma: float, low: float = -np.inf, high: float = np.inf) -> Harm:
    return on(columns, lambda own, rng: (own + rng.normal(0, sigma, own.shape)).clip(low, high))


def bits(columns: list[int], count: int, low: float, high: float) -> Harm:
    step = (high - low) / 2**count
    return on(
        columns, lambda own, _: low + step * (((own - low) // step).clip(0, 2**count - 1) + 0.5)
    )


def drift(columns: list[int], share: float, low: float, high: float) -> Harm:
    """Each strip's resistance wanders by that share, in a divider between `low` and `high`."""

    def change(own: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        wander = 1 + share * np.sin(
            2 * np.pi * times(own)[:, None] / rng.uniform(100, 600, len(columns))
        )
        level = ((own - low) / (high - low)).clip(0, 1 - 1e-9)
        ohms = level / (1 - level) * wander
        return low + (high - low) * ohms / (1 + ohms)

    return on(columns, change)


def rate(hz: int) -> Harm:
    return lambda rows, _: (times(rows)[:: RATE_HZ // hz], rows[:: RATE_HZ // hz])


def dead(column: int, value: float) -> Harm:
    return on([column], lambda own, _: np.full_like(own, value))


def plain_error(model: Model, unseen: Dataset, harm: Harm) -> float:
    rng, errors = np.random.default_rng(0), 0
    takes = unseen.takes
    rest = np.median([row for each in takes for row in each.frames.values[[0, -1]]], axis=0)
    for _ in range(STREAMS):
        parts, signed = [np.tile(rest, (50, 1))], []
        for _ in range(SENTENCES):
            for take in (takes[at] for at in rng.integers(len(takes), size=3)):
                rows = take.frames.values
                parts += [np.linspace(parts[-1][-1], rows[0], 30), rows]
                parts.append(np.tile(rows[-1], (rng.integers(13, 38), 1)))
                signed.append(take.label)
            parts += [np.linspace(parts[-1][-1], rest, 30), np.tile(rest, (100, 1))]
        time_s, rows = harm(np.concatenate(parts, dtype=float), rng)
        frames = Frames(unseen.layout, time_s, rows.astype(np.float32), np.zeros(len(rows), bool))
        errors += word_errors(signed, [word.text for word in hear(model, frames)])
    return errors / (3 * STREAMS * SENTENCES)


def compare(name: str, dataset: Dataset, cases: dict[str, Harm]) -> float:
    known, unseen = next(folds(dataset, "session", 3))
    job, worst = Job(load_scenario(), train(known), SENTENCES, played=unseen), 0.0
    for setting, harm in {"link.loss=0": lambda rows, _: (times(rows), rows), **cases}.items():
        key, _, value = setting.partition("=")
        trials = run_trials(job, ((key, value),), range(STREAMS))
        ours = sum(each.errors for each in trials) / sum(each.words for each in trials)
        plain = plain_error(job.model, unseen, harm)
        worst = max(worst, abs(ours - plain))
        print(f"{name}, {setting}: sweep {ours:.1%}, plain {plain:.1%}", flush=True)
    return worst


def asl() -> float:
    flex, gyro, accel = list(range(5)), [9, 10, 11], [12, 13, 14]
    cases = {f"flex.noise_counts={n}": noise(flex, n, -512, 511) for n in (20, 100)}
    cases |= {f"imu.accel_noise_g={g}": noise(accel, 9.81 * g) for g in (0.1, 2)}
    cases |= {f"imu.gyro_noise_dps={d}": noise(gyro, np.radians(d)) for d in (10, 500)}
    cases |= {f"board.adc_bits={n}": bits(flex, n, -512, 511) for n in (6, 3)}
    cases |= {f"board.rate_hz={hz}": rate(hz) for hz in (25, 4)}
    cases |= {f"flex.drift={share}": drift(flex, share, -512, 511) for share in (0.05, 0.3)}
    cases |= {f"faults=stuck-low:flex_{at + 1}": dead(at, -512) for at in (4, 1)}
    return compare("ASL glove", real_data.asl_glove().select(["001"]), cases)


def auslan() -> float:
    """Its files name no column, so the kinds are given as a layout file would give them."""
    dataset, flex = real_data.auslan(), [*range(6, 11), *range(17, 22)]
    layout = Layout(
        tuple(
            Channel(name, "flex", low=0, high=1) if at in flex else Channel(name, "other")
            for at, name in enumerate(dataset.layout.names)
        )
    )
    recordings = (replace(r, frames=replace(r.frames, layout=layout)) for r in dataset.recordings)
    cases = {f"flex.noise_counts={n}": noise(flex, n / 1024) for n in (50, 400)}
    cases |= {f"extra_noise.ch13={size}": noise([12], size) for size in (0.02, 0.5)}
    cases |= {f"extra_noise.ch15={size}": noise([14], size) for size in (0.02, 0.5)}
    cases |= {f"board.adc_bits={n}": bits(flex, n, 0, 1) for n in (4, 1)}
    cases |= {f"board.rate_hz={hz}": rate(hz) for hz in (25, 4)}
    cases |= {f"flex.drift={share}": drift(flex, share, 0, 1) for share in (0.05, 0.3)}
    cases |= {f"faults=stuck-{end}:ch19": dead(18, end == "high") for end in ("low", "high")}
    return compare("Auslan", Dataset(layout, RATE_HZ, tuple(recordings)), cases)


if __name__ == "__main__":
    print(f"largest gap: {100 * max(asl(), auslan()):.1f} points")
