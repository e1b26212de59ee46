"""Puts a sweep's job together from what the user names."""

from dataclasses import replace

from threadpoolctl import threadpool_limits

from glovebench.app.studies.sweep.trial import Job
from glovebench.core.data import Dataset, listed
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
        return _with_model(Job(base, None, sentences, retrain, dataset), open_model(model))
    folds = make_folds(dataset)
    training, groups = next(iter(folds))
    played = replace(dataset, recordings=tuple(each for group in groups for each in group))
    names = sorted({getattr(each, folds.unit, "") for each in played.recordings} - {""})
    whose = f"those of the {folds.unit} {listed(names)}" if names else "the same signer's"
    note = (
        f"Trained on {len(training.takes)} takes, and played {len(played.takes)} others: {whose}."
    )
    with threadpool_limits(1):
        return Job(base, train(training), sentences, retrain, played, training, notes=(note,))


def _of_firmware(job: Job, model: str | None) -> Job:
    """A trial is run here first, so that a crash or a misfit is an error and not a score."""
    job = job if is_device(model) else _with_model(job, open_model(model))
    with Glove(Connection.simulated(virtual := job.glove(job.scenario))) as glove:
        virtual.wait(_TRIAL_S)
        glove.listen(job.model) if job.model else glove.printed()
    return job


def _with_model(job: Job, model: Model) -> Job:
    """A model is always right about its own training takes, so they are no evidence."""
    dataset, job = job.played, replace(job, model=model)
    if not dataset or not all(name in dataset.layout for name in model.layout.names):
        return job  # if the takes lack a channel, that is refused later
    dataset = dataset.at_expected_rate(model.rate_hz)
    learned = {id(each.recording) for each in dataset.takes if model.has_learned(each.frames)}
    rest = replace(dataset, recordings=tuple(r for r in dataset.recordings if id(r) not in learned))
    if not rest.takes:
        raise InputError(
            "the model was trained on all of these takes, so they would show nothing: give other "
            "takes, or leave out --model to have some held back"
        )
    left_out = len(dataset.takes) - len(rest.takes)
    notes = [f"Left out {left_out} takes that the model was trained on."] * bool(learned)
    if model.learned is None:
        notes = ["The model's file does not name its training takes: leave those out yourself."]
    return replace(job, played=rest, notes=tuple(notes))
