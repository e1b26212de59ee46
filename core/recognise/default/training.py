"""Fits the namers of takes and of held poses, to varied copies of a corpus."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np

from glovebench.core.recognise.corpus import Corpus, Example
from glovebench.core.recognise.default.discriminant import main_axes
from glovebench.core.recognise.default.kernel import KernelRidge
from glovebench.core.recognise.default.namer import Namer
from glovebench.core.recognise.default.parts import Holds
from glovebench.core.recognise.default.samples import Samples
from glovebench.core.recognise.default.sentences import NO_SIGN, SentenceMaker
from glovebench.core.recognise.default.stillness import Stillness
from glovebench.core.recognise.default.summary import summarise, traits

_TAKE_ROWS = 6000  # varied copies of takes for the kernel, which bounds its fitting time
_PAIRS = 3000  # copies that show how takes of one label vary
_TAKE_LANDMARKS, _POSE_LANDMARKS = 2000, 500
_VALUES_AT_ONCE = 1 << 14  # takes times channels
_POSE_WEAR = 0.4  # of another hand's difference, for a pose that is made afresh


def numbered(names: Iterable[object]) -> np.ndarray:
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(name, len(numbers)) for name in names])


def _samples(examples: Sequence[Example], count: int, *arrays: np.ndarray) -> Samples:
    takes, sources, cut, worn = arrays
    labels = np.array([each.label for each in examples])
    signers, sessions = numbered(e.signer for e in examples), numbered(e.session for e in examples)
    return Samples(count, takes, labels, signers, sessions, sources, cut, worn)


def _sources(takes: int, rng: np.random.Generator) -> np.ndarray:
    return np.resize(rng.permutation(takes), min(_PAIRS, 20 * takes))


def _summaries(
    takes: Iterable[np.ndarray], channels: int, axes: np.ndarray | None = None
) -> np.ndarray:
    parts, remaining = [], iter(takes)
    while batch := list(islice(remaining, 1 + _VALUES_AT_ONCE // channels)):
        parts.append(summarise(batch) if axes is None else summarise(batch) @ axes)
    return np.concatenate(parts)


def take_samples(corpus: Corpus, maker: SentenceMaker, rng: np.random.Generator) -> Samples:
    examples, channels = corpus.examples, len(corpus.layout)
    sources = _sources(len(examples), rng)
    cuts = [_cut(examples[at], number, rng) for number, at in enumerate(sources)]
    return _samples(
        examples,
        len(corpus.labels),
        _summaries((maker.scaled(each.take) for each in examples), channels),
        sources,
        _summaries(map(maker.scaled, cuts), channels),
        _summaries((maker.as_another_wearer(maker.scaled(each)) for each in cuts), channels),
    )


def _cut(example: Example, number: int, rng: np.random.Generator) -> np.ndarray:
    """As loosely as a decoder cuts, or every third as it was labelled."""
    early, late = (rng.uniform(-0.15, 0.15, 2) * len(example.sign)).astype(int)
    loose = example.rows[max(0, example.start + early) : example.stop + late]
    return example.take if number % 3 == 1 else loose


def fit_takes(corpus: Corpus, maker: SentenceMaker, rng: np.random.Generator) -> Namer:
    samples, channels = take_samples(corpus, maker, rng), len(corpus.layout)
    axes = main_axes(np.r_[samples.takes[:_PAIRS], samples.worn], rng)
    copies = min(max(_TAKE_ROWS // len(corpus.examples), 2), 20)

    def kernel(examples: Sequence[Example]) -> KernelRidge:
        labels: list[int] = []

        def takes() -> Iterator[np.ndarray]:
            for each in examples:
                labels.extend([each.label] * (1 + copies))
                yield maker.scaled(each.take)
                for copy in range(copies):
                    yield maker.as_another_wearer(maker.scaled(_cut(each, copy, rng)))
            for _ in range(len(examples) * copies // 10):
                labels.extend([NO_SIGN] * 2)
                yield from map(maker.as_another_wearer, (maker.no_sign(), maker.transition()))

        features = _summaries(takes(), channels, axes)
        return KernelRidge.fit(features, np.array(labels), samples.count, rng, _TAKE_LANDMARKS)

    versions = [corpus.examples]
    if corpus.has_scalings:
        versions.append(tuple(map(corpus.calibrated, corpus.examples)))
    return Namer.fit(
        list(map(kernel, versions)),
        axes,
        samples,
        traits(channels),
        corpus.layout.analog_columns(),
        rng,
    )


def fit_holds(
    corpus: Corpus, maker: SentenceMaker, stillness: Stillness, rng: np.random.Generator
) -> Holds | None:
    """Of the labels that are held poses, if there are any."""
    held = [(each, stillness.held(maker.scaled(each.sign))) for each in corpus.examples]
    labels = np.array([each.label for each, _ in held])
    shares = np.bincount(labels, [rows is not None for _, rows in held]) / np.bincount(labels)
    chosen = np.flatnonzero(shares > 0.6)
    kept = [(each, rows) for each, rows in held if rows is not None and shares[each.label] > 0.6]
    if not kept:
        return None
    examples, poses = [each for each, _ in kept], np.array([rows.mean(axis=0) for _, rows in kept])
    sources, window = _sources(len(kept), rng), stillness.rows * stillness.blocks
    firsts = rng.random(len(sources))
    cut = poses[sources]
    if corpus.are_poses:  # the rows of one hold are nearly copies, and show no real variety
        cut = cut + _POSE_WEAR * (maker.as_other_wearers(cut) - cut)
    else:
        parts = ((kept[at][1], first) for at, first in zip(sources, firsts, strict=True))
        cut = np.array(
            [r[int(f * max(0, len(r) - window)) :][:window].mean(axis=0) for r, f in parts]
        )
    samples = _samples(examples, len(chosen), poses, sources, cut, maker.as_other_wearers(cut))
    samples.labels[:] = chosen.searchsorted(samples.labels)
    resting = [stillness.means(maker.scaled(rows[-100 * window :])) for rows in corpus.idle[:2000]]
    rest = np.concatenate([poses[:0], *(_still_blocks(stillness, each) for each in resting)])
    rest = rest[rng.integers(max(1, len(rest)), size=min(len(rest), _PAIRS // 4))]

    def kernel(own: np.ndarray) -> KernelRidge:
        picks = np.resize(rng.permutation(len(own)), min(_TAKE_ROWS, 30 * len(own)))
        rows = np.r_[own, maker.as_other_wearers(np.r_[own[picks], rest])]
        truth = np.r_[samples.labels, samples.labels[picks], np.full(len(rest), NO_SIGN)]
        return KernelRidge.fit(rows, truth, len(chosen), rng, _POSE_LANDMARKS + 2 * len(chosen))

    versions = [poses]
    if corpus.has_scalings:
        gain, offset = np.transpose([corpus.scalings[each.signer] for each in examples], (1, 0, 2))
        raw = poses / np.where(maker.gain > 0, maker.gain, 1) + maker.centre
        versions.append(maker.scaled(raw * gain + offset))
    columns = np.arange(poses.shape[1])[None]
    namer, waits = (
        Namer.fit(
            list(map(kernel, versions)), None, samples, columns, corpus.layout.analog_columns(), rng
        ),
        np.zeros(len(chosen), int),
    )
    pauses: dict[tuple[int, int], list[int]] = {}
    for each in (each for each in corpus.examples if each.label not in chosen):
        if len(still := _still_blocks(stillness, stillness.means(maker.scaled(each.sign)))):
            (verdict,) = namer.verdicts(still[:1], False)
            if verdict.support > 0.5:
                pauses.setdefault((each.label, verdict.label), []).append(len(still))
    for (label, taken_for), blocks in pauses.items():
        if len(blocks) > np.sum(labels == label) / 4:
            waits[taken_for] = max(waits[taken_for], min(np.median(blocks) + 1, 7))
    return Holds(namer, chosen, waits, bool(len(rest)))


def _still_blocks(stillness: Stillness, means: np.ndarray) -> np.ndarray:
    if len(means) < stillness.blocks:
        return means[:0]
    is_still = stillness.are_still(means)
    return means[: len(is_still)][is_still]
