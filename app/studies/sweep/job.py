"""Puts a sweep's job together from what the user names."""

import logging
from dataclasses import replace

from threadpoolctl import threadpool_limits

from glovebench.app.studies.sweep.trial import Job
from glovebench.core.data import Dataset
from glovebench.core.errors import InputError
from glovebench.core.recognise.methods import train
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
        return Job(base, open_model(model), sentences, retrain, dataset)
    training, groups = next(iter(make_folds(dataset)))
    played = replace(dataset, recordings=tuple(each for group in groups for each in group))
    with threadpool_limits(1):
        return Job(base, train(training), sentences, retrain, played, training)


def _of_firmware(job: Job, model: str | None) -> Job:
    """A trial is run here first, so that a crash or a misfit is an error and not a score."""
    assert job.firmware
    for remark in job.firmware.remarks:
        logging.getLogger("glovebench").warning(remark)
    job = job if is_device(model) else replace(job, model=open_model(model))
    with Glove(Connection.simulated(virtual := job.glove(job.scenario))) as glove:
        virtual.wait(_TRIAL_S)
        glove.listen(job.model) if job.model else glove.printed()
    return job
