"""Faults planted in real takes, and how many of them `audit` finds."""

from collections import Counter
from dataclasses import replace

import numpy as np
from recognition import real_data

from glovebench.core.audit.audit import audit
from glovebench.core.data import Dataset, Recording

KINDS = "mislabel", "cut", "copy", "dead", "railed"


def spoilt(take: Recording, kind: str, dataset: Dataset, rng: np.random.Generator) -> Recording:
    frames, label = take.frames, take.spans[0].label
    if kind == "mislabel":
        label = rng.choice([each for each in dataset.labels if each != label])
    elif kind == "cut":
        frames = frames[: int(len(frames) * rng.uniform(0.25, 0.5))]
    elif kind != "copy":
        values = frames.values.copy()
        column = rng.choice(np.flatnonzero(np.ptp(values, axis=0) > 0))
        top = max(each.frames.values[:, column].max() for each in dataset.recordings)
        values[:, column] = 0 if kind == "dead" else top
        frames = replace(frames, values=values)
    return Recording.of_take(frames, str(label), take.signer, take.session, take.name)


def measure(name: str, dataset: Dataset, rng: np.random.Generator) -> None:
    takes = [replace(each, name=f"take{at}") for at, each in enumerate(dataset.recordings)]
    chosen = rng.permutation(len(takes))[: 5 * max(2, len(takes) // 100)]
    planted = {}
    for number, at in enumerate(chosen):
        take = spoilt(takes[at], kind := KINDS[number % 5], dataset, rng)
        if kind == "copy":
            takes.append(take := replace(take, name=f"copy{at}"))
        else:
            takes[at] = take
        planted[take.name] = kind
    flaws = audit(replace(dataset, recordings=tuple(takes)))
    blamed = {each.file: each.code for each in flaws if each.file.startswith(("take", "copy"))}
    missed = Counter(kind for file, kind in planted.items() if file not in blamed)
    false = Counter(code for file, code in blamed.items() if file not in planted)
    print(
        f"{name}: {1 - missed.total() / len(planted):.1%} of {len(planted)} found, missing "
        f"{dict(missed)};",
        f"{false.total() / (len(takes) - len(planted)):.1%} of sound takes blamed: {dict(false)}",
    )
    for each in flaws:
        if each.code in ("odd-session", "alike-signs"):
            print("   ", each.message)


def shifted_day(dataset: Dataset) -> None:
    """One day's glove sits otherwise: a finger reads higher by its own spread."""
    day, shift = dataset.recordings[-1].session, np.eye(len(dataset.layout), dtype="f4")[18] * 0.35
    recordings = (
        replace(r, frames=replace(r.frames, values=r.frames.values + shift * (r.session == day)))
        for r in dataset.recordings
    )
    flaws = audit(replace(dataset, recordings=tuple(recordings)))
    print(f"{day} shifted:", [each.message for each in flaws if each.code == "odd-session"])


if __name__ == "__main__":
    asl, auslan, generator = real_data.asl_glove(), real_data.auslan(), np.random.default_rng(0)
    measure("Auslan", auslan, generator)
    measure("ASL glove", asl, generator)
    for signer in "002", "011", "019":
        measure(f"ASL signer {signer}", asl.select([signer]), generator)
    shifted_day(auslan)
