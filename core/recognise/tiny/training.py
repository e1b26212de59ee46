"""Fits the tiny method's tables."""

from collections.abc import Callable, Iterator
from itertools import combinations

import numpy as np

from glovebench.core.nets.numpy_trainer import fit_network
from glovebench.core.recognise.corpus import Corpus, label_means
from glovebench.core.recognise.tiny import window
from glovebench.core.recognise.tiny.lessons import POSE_STEPS, UNDECIDED, LessonMaker
from glovebench.core.recognise.tiny.network import ByteNetwork
from glovebench.core.recognise.tiny.tables import Tables

Levels = Callable[[np.ndarray], np.ndarray]

_SIGN_STEPS = 11  # so that a window holds a whole sign
_SHORTEST_STEP_S, _POSE_STEP_S = 0.03, 0.1
_MOST_STEP_ROWS = 255  # their levels are summed in 16 bits
_WEIGHTS = 9_000  # a byte each
_LEAST_HIDDEN, _MOST_HIDDEN = 32, 64
_MOST_PAIRS, _PAIRED_CHANNELS = 16, 24
_BATCH, _POOL, _REUSE = 256, 12_000, 3
_UPDATES, _MOST_UPDATES = 1500, 4000
_BLANK_SHARE = 0.4
_MOST_LEAD_NATS, _EVIDENCE_NATS = 2.5, 3.0  # so that no word rests on a single step
_MARGIN = 0.5  # of a channel's usual range within one label
_SLACK = 1.0  # spreads, for each root of the number of channels
_FIRST_SHARE = 0.7  # of a short sign, which must have passed before a stream's first word


def fit_tables(corpus: Corpus, rng: np.random.Generator) -> Tables:
    step_rows = _step_rows(corpus)
    maker = LessonMaker(corpus, step_rows, rng)
    gain = maker.gain * np.float32(window.LEVELS_A_SPREAD)
    offset = np.float32(window.MIDDLE + 0.5) - maker.centre * gain

    def levels(rows: np.ndarray) -> np.ndarray:
        return window.levels(at_least(rows, step_rows), gain, offset, step_rows)

    pairs = np.empty((0, 2), np.int16) if corpus.are_poses else _telling_pairs(corpus, levels)
    network, lengths = _fit_network(corpus, maker, pairs, rng), _lengths(corpus, step_rows)
    ends = np.array([(each.rows.min(axis=0), each.rows.max(axis=0)) for each in corpus.examples])
    return Tables(
        gain=gain,
        offset=offset,
        step_rows=step_rows,
        pairs=pairs,
        network=network,
        tolerance=(maker.stillness.tolerance * window.LEVELS_A_SPREAD).clip(1, 255).astype("u1"),
        most_lead=max(1, round(_MOST_LEAD_NATS / network.nats)),
        evidence=max(1, round(_EVIDENCE_NATS / network.nats)),
        first_step=int(np.clip(_FIRST_SHARE * np.percentile(lengths, 20), 1, window.STEPS)),
        bounds=_bounds(corpus, levels),
        slack=round(_SLACK * window.LEVELS_A_SPREAD * len(gain) ** 0.5),
        lengths=np.ceil(lengths).astype(np.int32),
        is_held=np.array(maker.is_held, np.uint8) | corpus.are_poses,
        extent=np.c_[ends[:, 0].min(axis=0), ends[:, 1].max(axis=0)],
    )


def hidden_units(inputs: int, words: int) -> int:
    """As many as the weights allow, and as the words need."""
    most = min(_MOST_HIDDEN, 18 + 2 * words, _WEIGHTS // (inputs + 1 + words))
    return max(_LEAST_HIDDEN, most)


def _fit_network(
    corpus: Corpus, maker: LessonMaker, pairs: np.ndarray, rng: np.random.Generator
) -> ByteNetwork:
    sample, _ = _pool(maker, pairs, rng)
    inputs, words = sample.shape[1], len(corpus.labels)
    sizes = inputs, hidden_units(inputs, words), 1 + words
    updates = min(_UPDATES + 50 * words, 400 + 15 * len(corpus.examples), _MOST_UPDATES)
    return ByteNetwork.of(fit_network(sizes, _batches(maker, pairs, rng), updates, rng), sample)


def _lengths(corpus: Corpus, step_rows: int) -> np.ndarray:
    """Of each label's signs, in steps."""
    if corpus.are_poses:
        return np.full(len(corpus.labels), POSE_STEPS)
    labels, rows = np.array([(each.label, len(each.sign)) for each in corpus.examples]).T
    return np.array([np.median(rows[labels == n]) for n in range(len(corpus.labels))]) / step_rows


def at_least(rows: np.ndarray, count: int) -> np.ndarray:
    return np.pad(rows, ((0, max(0, count - len(rows))), (0, 0)), "edge")


def _step_rows(corpus: Corpus) -> int:
    least = (_POSE_STEP_S if corpus.are_poses else _SHORTEST_STEP_S) * corpus.rate_hz
    return int(np.clip(round(max(least, corpus.sign_rows(75) / _SIGN_STEPS)), 1, _MOST_STEP_ROWS))


def _telling_pairs(corpus: Corpus, levels: Levels) -> np.ndarray:
    """Those whose moving together or apart best tells labels, among the liveliest channels."""
    some = corpus.examples[:: 1 + len(corpus.examples) // 4000]
    last = np.stack([window.padded(levels(e.sign))[: -window.STEPS - 1 : -1] for e in some], axis=1)
    lively = np.sort(np.argsort(-last.std(axis=0).mean(axis=0))[:_PAIRED_CHANNELS])
    pairs = np.array(list(combinations(lively, 2)), np.int16).reshape(-1, 2)
    features = window.features(last, pairs).astype(float)
    agreed = features[:, window.CHANNEL_FEATURES * last.shape[2] :]
    means = label_means(agreed, np.array([each.label for each in some]))
    telling = means.var(axis=0) / ((agreed - means).var(axis=0) + 10)
    return pairs[np.argsort(-telling)[: min(_MOST_PAIRS, last.shape[2])]]


def _pool(
    maker: LessonMaker, pairs: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Features and their classes. Steps of no sign are many and alike, so only some are kept."""
    steps, classes, count = [], [], 0
    while count < min(_POOL, 20 * _POOL / len(maker.gain)):
        levels, own = maker.lesson()
        if len(levels):
            steps.append(window.padded(levels))
            classes.append(np.r_[np.full(window.STEPS - 1, UNDECIDED), own])
            count += len(levels)
    due = np.concatenate(classes)[window.STEPS - 1 :]
    kept = (due > 0) | ((due == 0) & (rng.random(len(due)) < _BLANK_SHARE))
    return window.features(window.windows(np.concatenate(steps))[:, kept], pairs), due[kept]


def _batches(
    maker: LessonMaker, pairs: np.ndarray, rng: np.random.Generator
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    while True:
        features, classes = _pool(maker, pairs, rng)
        inputs = features / np.float32(window.LEVELS_A_SPREAD)
        for at in rng.integers(len(classes), size=(1 + _REUSE * len(classes) // _BATCH, _BATCH)):
            yield inputs[at], classes[at]


def _bounds(corpus: Corpus, levels: Levels) -> np.ndarray:
    """Between which each label's levels lay, in the later part of its takes."""
    later: list[list[np.ndarray]] = [[] for _ in corpus.labels]
    for each in corpus.examples:
        later[each.label].append(levels(each.sign[len(each.sign) // 3 :]))
    ends = np.array([np.percentile(np.concatenate(own), [1, 99], axis=0).T for own in later])
    margin = _MARGIN * np.median(np.ptp(ends, axis=2), axis=0) + 2
    ends += margin[:, None] * [-1, 1] - window.MIDDLE
    return ends.clip(-128, 127).astype(np.int8)
