"""The method `tiny` and its export, beside emlearn.

    python benchmarks/tiny.py [PART ...]

The part `asl` needs emlearn.
"""

import sys
import tempfile
import warnings
from functools import partial
from pathlib import Path

import numpy as np
from live import unknown_draws
from recognition import folds, gestures, hear, mistakes, our_labels, real_data

import glovebench as gb
from glovebench.core.score.words import word_errors
from glovebench.sim.scenario import load_scenario
from support.exported import Compiled, one_handed_words

train = partial(gb.train, method="tiny")


def asl() -> None:
    import emlearn_peer as peer

    pairs = list(folds(real_data.asl_glove(), "signer", 5))
    models = [train(known) for known, _ in pairs]
    ours = sum(
        mistakes(u.takes, our_labels(m, u.takes)) for m, (_, u) in zip(models, pairs, strict=True)
    )
    with tempfile.TemporaryDirectory() as folder:
        cost = gb.export(models[0], folder).cost
    print(f"ASL, unseen signers: {ours / 8000:.1%} errors; {cost}")
    print(f"At 8 MHz it keeps up with {cost.most_rate_hz(8_000_000):.0f} Hz", flush=True)
    tables = []
    for known, unseen in pairs:
        X, tested = peer.statistics(known.takes), peer.statistics(unseen.takes)
        y = np.array([each.label for each in known.takes])
        tables.append((peer.scaled(X, X), y, peer.scaled(X, tested), unseen.takes))
    warnings.simplefilter("ignore")
    for each in peer.candidates(*tables[0][:2], cost.flash_bytes):
        theirs = sum(
            mistakes(takes, each.fit(peer.given(each, X), y).predict(peer.given(each, tested)))
            for X, y, tested, takes in tables
        )
        flash, ram = peer.sizes(each)
        print(
            f"{' '.join(str(each).split())}: {theirs / 8000:.1%} errors in {flash} bytes of flash "
            f"and {ram} of RAM; ours over it {ours / theirs:.2f}",
            flush=True,
        )


def same() -> None:
    """Each unseen take is a stream of its own, and so is all of them in a row."""
    sets = {
        "ASL": next(folds(real_data.asl_glove(), "signer", 5)),
        "Auslan": next(folds(real_data.auslan(), "session", 3)),
        "Gestures": real_data.gesture_halves(),
    }
    for name, (known, unseen) in sets.items():
        model, streams = train(known), [each.frames for each in unseen.recordings]
        rows = np.vstack([each.values for each in streams])
        streams.append(gb.Frames.at_rate(known.layout, known.rate_hz, rows))
        with tempfile.TemporaryDirectory() as folder:
            compiled = Compiled(model, Path(folder))
            both = [([w.text for w in hear(model, s)], compiled.words(s)) for s in streams]
        differ, words = sum(word_errors(*each) for each in both), sum(len(a) for a, _ in both)
        print(f"{name}: C and Python differ in {differ} of {words} words")
        if name != "Gestures":
            pairs = list(zip(unseen.takes, both, strict=False))
            wrong = mistakes(unseen.takes, our_labels(model, unseen.takes)) / len(pairs)
            print(
                f"  takes: {wrong:.1%} errors; "
                f"as streams {np.mean([[t.label] == w for t, (w, _) in pairs]):.1%} right, "
                f"{np.mean([not w for _, (w, _) in pairs]):.1%} silent"
            )
    gestures(train)


def unknown() -> None:
    totals: dict[str, list[tuple[float, float]]] = {}
    for what, known, unseen in unknown_draws(1):
        model = train(known)
        heard = [(t.label, [w.text for w in hear(model, t.frames)]) for t in unseen.takes]
        right = [words == [label] for label, words in heard if label in model.labels]
        spoken = [bool(words) for label, words in heard if label not in model.labels]
        totals.setdefault(what, []).append((np.mean(right), np.mean(spoken)))
    for what, rates in totals.items():
        print("{}: known right {:.1%}, unknown spoken {:.1%}".format(what, *np.mean(rates, axis=0)))


def glove() -> None:
    """The reference glove's right hand, in the emulator, on ten unseen signers."""
    scenario = load_scenario("typical", {"board.hands": "right"})
    words = one_handed_words(12)
    model = train(gb.simulate_dataset(scenario, signers=16, words=words))
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        done = gb.export(model, folder)
        print(done.cost)
        for board in "avr://?mhz=8&", "native://?":
            errors, idle = [], 0
            for signer in range(200, 210):
                signed = [*rng.permutation(words), *rng.choice(words, 24)]
                source = f"{board}sketch={done.sketches[0]}&signer.id={signer}&seed={signer}"
                with gb.open_glove(source) as worn:
                    for at in range(0, len(signed), 3):
                        worn.sign(*signed[at : at + 3])
                    errors.append(word_errors(signed, worn.printed()) / len(signed))
                    idle += len(worn.printed(30))
            print(
                f"{board[:-1]}: {np.mean(errors):.1%} word error, {max(errors):.1%} for the worst "
                f"signer; {idle} words in 5 minutes of rest"
            )


if __name__ == "__main__":
    parts = {each.__name__: each for each in (asl, same, unknown, glove)}
    for part in sys.argv[1:] or parts:
        parts[part]()
