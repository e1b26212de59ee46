"""One signer's sentences at one setting, from motion to score. It gives the same anywhere."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from threadpoolctl import threadpool_limits

from glovebench.core.data import Dataset, Layout
from glovebench.core.errors import GlovebenchError, InputError, unknown
from glovebench.core.formats.table import StreamOptions
from glovebench.core.recognise.contract import Word
from glovebench.core.recognise.methods import train
from glovebench.core.recognise.model import Model
from glovebench.core.score.words import word_errors
from glovebench.core.store.files import content_digest
from glovebench.core.store.model import model_digest
from glovebench.firmware.emulator.glove import Firmware
from glovebench.hil.builtin import STARTER_SIGNERS, code_digest, library_versions
from glovebench.hil.connection import Connection
from glovebench.hil.device import WHICH_WORDS, DeviceListener
from glovebench.hil.glove import Glove
from glovebench.hil.guided.script import random_sentences
from glovebench.hil.listener import Listener
from glovebench.hil.sources.simulated import virtual_glove
from glovebench.sim.glove import VirtualGlove
from glovebench.sim.playback.takes import repertoire_of
from glovebench.sim.scenario import Scenario
from glovebench.sim.study import simulate_dataset

WITHOUT, NOTHING = "without", "nothing"

# The settings of one point of a sweep, as (key, value) pairs of text.
Point = tuple[tuple[str, str], ...]


class Trial(NamedTuple):
    point: Point
    seed: int
    errors: int
    words: int
    takes: tuple[str, ...] = ()  # the recorded ones that it played


@dataclass(frozen=True, eq=False)
class Job:
    """`played` replaces synthetic signs. `training` is what a model of those takes learns from.

    With `retrain`, or at a point that lacks a sensor, each point gets a model of its own.
    Without a `model`, the words are those that the `firmware` prints.
    """

    scenario: Scenario
    model: Model | None
    sentences: int
    retrain: bool = False
    played: Dataset | None = None
    training: Dataset | None = None
    firmware: Firmware | None = None
    vocabularies: tuple[tuple[Path, str], ...] = ()  # each file with its digest
    notes: tuple[str, ...] = ()  # for the user, on which takes are played

    def pinned(self, points: Sequence[Point]) -> Job:
        """The same job, tied to what its vocabulary and layout files hold now."""
        names = {dict(point).get("vocabulary", self.scenario.vocabulary) for point in points}
        layouts = {dict(point).get("board.layout", self.scenario.board.layout) for point in points}
        files = [
            Path(name)
            for name in sorted(names | layouts)
            if name.endswith(".toml") or name in layouts - {""}
        ]
        return replace(self, vocabularies=tuple((f, content_digest([f])) for f in files))

    def fingerprint(self) -> str:
        """Differs whenever a trial's result could."""
        facts = (
            code_digest(), library_versions(), self.scenario.model_dump_json(), self.sentences,
            self.retrain, self.vocabularies, self.model and model_digest(self.model),
            self.firmware and self.firmware.digest(),
        )  # fmt: skip
        digest = hashlib.sha256(repr(facts).encode())
        for dataset in filter(None, (self.played, self.training)):
            digest.update(repr((dataset.layout, dataset.rate_hz, len(dataset.recordings))).encode())
            for each in dataset.recordings:
                digest.update(repr((each.spans, each.signer, each.session, each.poses)).encode())
                for array in each.frames.time_s, each.frames.values, each.frames.breaks:
                    digest.update(array.tobytes())
        return digest.hexdigest()[:24]

    def scenario_at(self, point: Point) -> Scenario:
        return self.scenario.with_overrides({k: v for k, v in point if k != WITHOUT})

    def signers_of(self, takes: Iterable[str]) -> int:
        """How many people signed those takes."""
        signers = repertoire_of(self.played).signers if self.played else {}
        named = (each.partition(":") for each in takes)
        return len({signers[word][int(number)] for number, _, word in named})

    def glove(self, scenario: Scenario, seed: int = 0) -> VirtualGlove:
        return virtual_glove(scenario, seed, self.played, self.firmware)

    def trains_at(self, point: Point) -> bool:
        return self.retrain or WITHOUT in dict(point)

    def check(self, point: Point) -> None:
        """Refuse now what a worker would refuse later."""
        glove = self.glove(self.scenario_at(point))
        glove.close()
        if self.firmware and self.trains_at(point):
            raise InputError("with firmware, no model is trained: leave out --retrain and without=")
        if not self.model:
            if not Connection.simulated(glove).words:
                raise InputError(f"with --model device, {WHICH_WORDS}")
            return
        if not set(self.model.labels) & set(glove.words):
            fix = "these takes have other labels" if self.played else "pass its --dataset"
            raise InputError(f"the glove can sign none of the model's words: {fix}")
        if self.firmware:
            return  # only what it prints shows whether the model fits, which `make_job` has tried
        if not self.trains_at(point):
            self.model.check_fits(glove.layout)
        elif self.played and not self.training:
            raise InputError("training again needs the takes to learn from: leave out --model")
        _kept(glove.layout, dict(point).get(WITHOUT, NOTHING))


def _kept(layout: Layout, without: str) -> Layout:
    """Without a channel, the same one on both hands, a kind of sensor, or a hand."""
    names = [{c.name, c.name.rpartition(".")[2], c.kind, c.hand or c.name} for c in layout.channels]
    kept = tuple(c for c, own in zip(layout.channels, names, strict=True) if without not in own)
    if len(kept) == len(layout) and without != NOTHING:
        raise unknown("sensor", without, sorted(set().union(*names)))
    if not kept:
        raise InputError(f"without {without} the glove has no channels left")
    return Layout(kept)


def _model_at(job: Job, point: Point) -> Model | None:
    if not (job.model and job.trains_at(point)):
        return job.model
    takes = job.training or simulate_dataset(
        job.scenario_at(point), signers=STARTER_SIGNERS, words=job.model.labels, repetitions=3
    )
    layout = _kept(takes.layout, dict(point).get(WITHOUT, NOTHING))
    recordings = tuple(
        replace(each, frames=each.frames.select(layout)) for each in takes.recordings
    )
    rate_hz = float(dict(point).get("board.rate_hz", takes.rate_hz))
    return train(Dataset(layout, rate_hz, recordings), job.model.method)


def run_trials(job: Job, point: Point, seeds: Sequence[int]) -> list[Trial]:
    # BLAS rounds differently with more threads.
    with threadpool_limits(1):
        model, scenario = _model_at(job, point), job.scenario_at(point)
        trials = [Trial(point, seed, *_score(job, model, scenario, seed)) for seed in seeds]
    for path, digest in job.vocabularies:
        if content_digest([path]) != digest:
            raise InputError(f"{path} has changed since the sweep began, or differs on a worker")
    return trials


def _score(
    job: Job, model: Model | None, scenario: Scenario, seed: int
) -> tuple[int, int, tuple[str, ...]]:
    """Errors, words and takes. A link that `run` would refuse, as mute or mangled, misses every
    word."""
    virtual = job.glove(scenario, seed)
    options = StreamOptions(rate_hz=None if job.firmware else virtual.rate_hz)
    glove = Glove(Connection.simulated(virtual), options)
    # The simulator plays takes at the rate that they were taken for, so that guess cannot mislead.
    listener = (
        Listener(glove.feed, model if job.firmware else replace(model, rate_is_assumed=False))
        if model
        else DeviceListener(glove.feed, ())
    )
    known = [w for w in model.labels if w in virtual.words] if model else virtual.words
    sentences, at_once = random_sentences(known, job.sentences, seed), 10 if model else 1
    heard: list[Word] = []
    with glove:
        for first in range(0, len(sentences), at_once):
            for sentence in sentences[first : first + at_once]:
                glove.sign(*sentence)
            with suppress(GlovebenchError):
                heard += (w for each in listener.pieces(glove.wearer.done_s()) for w in each.words)
    signed = [word for sentence in sentences for word in sentence]
    errors = word_errors(signed, [w.text for w in heard + listener.last_piece().words])
    return errors, len(signed), tuple(sorted(f"{n}:{word}" for word, n in virtual.takes_played))
