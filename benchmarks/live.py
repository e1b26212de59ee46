"""The default method as a wearer meets it, on the real recordings.

    python benchmarks/live.py [PART ...]

Streams go through the recogniser that `run` uses.
"""

import sys
import time
import tracemalloc
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from recognition import cross_faded, folds, hear, hear_live, mistakes, our_labels, real_data

from glovebench.core.data import Dataset, Frames, Layout, Recording, Take
from glovebench.core.recognise.adaptation import adapt
from glovebench.core.recognise.methods import train
from glovebench.core.recognise.model import Model
from glovebench.core.score.confidence import calibration_error
from glovebench.core.score.words import word_errors

STILL = tuple("abcdefghiklmnopqrstuvwxy")


def only(dataset: Dataset, labels: Sequence[str]) -> Dataset:
    own = (each for each in dataset.recordings if each.spans[0].label in labels)
    return replace(dataset, recordings=tuple(own))


def signers(dataset: Dataset) -> list[str]:
    return sorted({each.signer for each in dataset.recordings})


def unknown_draws(seed: int) -> Iterator[tuple[str, Dataset, Dataset]]:
    auslan, asl, rng = real_data.auslan(), real_data.asl_glove(), np.random.default_rng(seed)
    for _ in range(5):
        days = list(rng.permutation(sorted({each.session for each in auslan.recordings}))[:2])
        known = only(auslan.select(exclude=days), list(rng.permutation(auslan.labels)[:20]))
        yield "20 of 95 Auslan signs", known, auslan.select(days)
    for name in rng.permutation(signers(asl))[:10]:
        own = asl.select([name])
        known = only(own.select(list("01234")), list(rng.permutation(asl.labels)[:15]))
        yield "15 of 40 ASL signs", known, own.select(list("56789"))


def unknown(seed: int = 1) -> None:
    """Each take is a stream of its own. These draws played no part in choosing the defaults."""
    totals: dict[str, list[tuple[float, float]]] = {}
    for what, known, unseen in unknown_draws(seed):
        model, right, spoken = train(known), [], []
        for take in unseen.takes:
            words = [each.text for each in hear(model, take.frames)]
            is_known = take.label in model.labels
            right.append(words == [take.label]) if is_known else spoken.append(bool(words))
        totals.setdefault(what, []).append((np.mean(right), np.mean(spoken)))
    for what, rates in totals.items():
        print("{}: known right {:.1%}, unknown spoken {:.1%}".format(what, *np.mean(rates, axis=0)))


def as_poses(dataset: Dataset, rows: slice) -> Dataset:
    own = (
        replace(
            Recording.of_take(r.frames[rows], r.spans[0].label, r.signer, r.session), poses=True
        )
        for r in dataset.recordings
    )
    return replace(dataset, recordings=tuple(own))


def held() -> None:
    """Unseen takes of still letters, reached from another in 0.4 s and played to and fro for 6
    s."""
    asl, rng, outcomes = real_data.asl_glove(), np.random.default_rng(0), {}
    for name in signers(asl)[::3]:
        known, unseen = (
            asl.select([name]).select(list("01234")),
            only(asl.select([name]).select(["7", "9"]), STILL),
        )
        sets = {
            "all 40 signs": known,
            "one-row poses": as_poses(only(known, STILL), slice(40, None, 25)),
        }
        for what, dataset in sets.items():
            model = train(dataset)
            for take in unseen.takes:
                rows = take.frames.values[50:]
                start = unseen.takes[rng.integers(len(unseen.takes))].frames.values[-1]
                rows = np.vstack([np.linspace(start, rows[0], 40), *[rows, rows[::-1]] * 3])
                rows = np.r_[rows, np.linspace(rows[-1], start, 40)]
                words = hear_live(model, Frames.at_rate(asl.layout, 100, rows))
                is_once = [each.text for each in words] == [take.label]
                delay_s = min(words.values()) - 0.4 if is_once else 9
                outcomes.setdefault(what, []).append(delay_s)
                if words:
                    spoken = outcomes.setdefault(f"{what}, of the holds that gave a word", [])
                    spoken.append(min(words.values()) - 0.4 if len(words) == 1 else 9)
    for what, delays_s in outcomes.items():
        soon = (np.mean(np.array(delays_s) <= limit) for limit in (1, 0.5))
        print("Held, trained on {}: once within 1 s {:.1%}, 0.5 s {:.1%}".format(what, *soon))


def wearer_errors(
    model: Model, own: Dataset, is_labelled: bool, is_partial: bool = False
) -> tuple[float, float]:
    """A partial wearer makes only a third of the signs, three times each."""
    first = (
        only(own.select(list("012")), own.labels[::3]) if is_partial else own.select(["0"])
    ).recordings
    calibration = adapt(model, first if is_labelled else [replace(r, spans=()) for r in first])
    takes = own.select(exclude=list("012" if is_partial else "0")).takes
    before, after = (
        mistakes(takes, our_labels(model, takes, c)) / len(takes) for c in (None, calibration)
    )
    return before, after


def stream_of(takes: Sequence[Take]) -> Frames:
    rows = cross_faded([each.frames.values for each in takes])
    return Frames.at_rate(takes[0].frames.layout, 100, rows)


def wearers() -> None:
    asl, rng = real_data.asl_glove(), np.random.default_rng(1)
    names = signers(asl)
    for size in 40, 12, 5:
        splits = {"16 signers": list(folds(asl, "signer", 5))}
        splits["one signer"] = [
            (asl.select([n]), asl.select(list(rng.permutation([o for o in names if o != n])[:5])))
            for n in names[1::2]
        ]
        for what, pairs in splits.items():
            found: dict[str, list[tuple[float, float]]] = {}
            for pair in pairs:
                labels = list(rng.permutation(asl.labels)[:size])
                known, unseen = (only(each, labels) for each in pair)
                model = train(known)
                for own in (unseen.select([name]) for name in signers(unseen)):
                    found.setdefault("unlabelled", []).append(wearer_errors(model, own, False))
                    found.setdefault("labelled", []).append(wearer_errors(model, own, True))
                    found.setdefault("a third of the signs", []).append(
                        wearer_errors(model, own, False, True)
                    )
                    if size == 40:
                        found.setdefault("in streams", []).append(stream_errors(model, own, rng))
            for how, errors in found.items():
                before, after = np.transpose(errors)
                print(
                    f"{size} signs of {what}, {how}: error {before.mean():.1%} to "
                    f"{after.mean():.1%};",
                    f"{np.sum(after > before + 0.03)} of {len(after)} over 3 points worse",
                    flush=True,
                )


def stream_errors(model: Model, own: Dataset, rng: np.random.Generator) -> tuple[float, float]:
    """Word error on one stream, before and after adapting to another that has no labels."""
    first, second = ([own.select([n]).takes[at] for at in rng.permutation(40)] for n in "01")
    signed, errors = [each.label for each in second], []
    for calibration in None, adapt(model, [Recording(stream_of(first), ())]):
        recogniser = model.recogniser(calibration)
        words = recogniser.feed(stream_of(second)) + recogniser.flush()
        errors.append(word_errors(signed, [each.text for each in words]) / len(signed))
    return errors[0], errors[1]


def confidence() -> None:
    asl = real_data.asl_glove()
    ones = [(asl.select([name]), asl.select(["1"], exclude=[name])) for name in signers(asl)[::4]]
    for what, pairs in ("16 signers", folds(asl, "signer", 5)), ("one signer", ones):
        said = [
            (guess.confidence, guess.label == take.label)
            for known, unseen in pairs
            for take, guess in zip(
                unseen.takes, train(known).classify([t.frames for t in unseen.takes]), strict=True
            )
        ]
        print(
            f"Trained on {what}: calibration error {calibration_error(*np.transpose(said)):.3f},",
            f"{np.mean(said, axis=0)[1]:.1%} right",
        )


def channels() -> None:
    rng = np.random.default_rng(0)
    for count in 32, 64, 128, 256, 512:
        layout, shapes = (
            Layout.named(f"ch{n}" for n in range(count)),
            rng.normal(size=(4, 50, count)).cumsum(1),
        )
        takes = (
            Frames.at_rate(layout, 50, shapes[n % 4] + rng.normal(size=(50, count)))
            for n in range(32)
        )
        dataset = Dataset(
            layout, 50, tuple(Recording.of_take(t, str(n % 4)) for n, t in enumerate(takes))
        )
        tracemalloc.start()
        began = time.process_time()
        train(dataset)
        print(
            f"{count} channels: {time.process_time() - began:.1f} s, "
            f"{tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB"
        )
        tracemalloc.stop()


if __name__ == "__main__":
    parts = {each.__name__: each for each in (unknown, held, wearers, confidence, channels)}
    for part in sys.argv[1:] or parts:
        parts[part]()
