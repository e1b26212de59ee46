"""Puts a sweep's job together from what the user names."""

import logging
from dataclasses import replace

from threadpoolctl import threadpool_limits

from glovebench.app.studies.sweep.trial import Job
from glovebench.core.data import Dataset
from glovebench.core.errors import InputError
from glovebench.core.recognise.methods import train
from glovebench.core.recognise.model import Model
from glovebench.core.score.folds import make_folds
from glovebench.hil.builtin import open_model
from glovebench.hil.connection import Connection
from glovebench.hil.device import holding_signs, is_device
from glovebench.hil.glove import Glove
from glovebench.hil.sources.address import Address
from glovebench.hil.sources.simulated import Query
from glovebench.sim.scenario import load_scenario

_TRIAL_S = 10.0


def make_job(
    scenario: str, model: str | None, dataset: Dataset | None, sentences: int, retrain: bool
) -> Job:
    """`scenario` is a preset, a file or a simulated source.

    Given takes but no model, one is trained on most of them, and only the others are played.
    """
    firmware = None
    if Address.of(scenario).kind == "simulated":
        query = Query.of(holding_signs(scenario) if is_device(model) else scenario)
        base, dataset = query.scenario(), dataset or query.dataset()
        firmware = query.firmware(dataset)
    else:
        base = load_scenario(scenario)
    if firmware:
        return _of_firmware(Job(base, None, sentences, retrain, dataset, None, firmware), model)
    if is_device(model):
        raise InputError("--model device needs firmware to sweep, as in avr://?sketch=FOLDER")
    if model or not dataset:
        opened = open_model(model)
        return Job(base, opened, sentences, retrain, dataset and _unlearned(dataset, opened))
    training, groups = next(iter(make_folds(dataset)))
    played = replace(dataset, recordings=tuple(each for group in groups for each in group))
    with threadpool_limits(1):
        return Job(base, train(training), sentences, retrain, played, training)


def _of_firmware(job: Job, model: str | None) -> Job:
    """A trial is run here first, so that a crash or a misfit is an error and not a score."""
    assert job.firmware
    if not is_device(model):
        opened = open_model(model)
        job = replace(job, model=opened, played=job.played and _unlearned(job.played, opened))
    with Glove(Connection.simulated(virtual := job.glove(job.scenario))) as glove:
        virtual.wait(_TRIAL_S)
        glove.listen(job.model) if job.model else glove.printed()
    return job


def _unlearned(dataset: Dataset, model: Model) -> Dataset:
    """A model is always right about its own training takes, so they are no evidence."""
    warn = logging.getLogger("glovebench").warning
    if model.learned is None:
        warn(
            "The model's file does not say what it was trained on: leave those takes out yourself."
        )
    if not all(name in dataset.layout for name in model.layout.names):
        return dataset  # it is refused later, with what it lacks
    learned = {id(each.recording) for each in dataset.takes if model.has_learned(each.frames)}
    rest = replace(dataset, recordings=tuple(r for r in dataset.recordings if id(r) not in learned))
    if not rest.takes:
        raise InputError(
            "the model was trained on all of these takes, so they would show nothing: give other "
            "takes, or leave out --model to have some held back"
        )
    if learned:
        warn(
            f"Left out {len(dataset.takes) - len(rest.takes)} takes that the model was trained on."
        )
    return rest
