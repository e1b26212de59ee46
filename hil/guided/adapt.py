"""Gathers one wearer's signing for a model to adapt to: by prompts, from streams, or from takes."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from glovebench.core.data import Recording
from glovebench.core.errors import InputError
from glovebench.core.formats.table import StreamOptions
from glovebench.core.recognise.adaptation import adapt, adaptable, signs_in
from glovebench.core.recognise.model import Model
from glovebench.core.store.importing.load import import_dataset
from glovebench.core.store.importing.table import ImportOptions
from glovebench.core.stream.calibration import Calibration
from glovebench.hil.glove import Glove
from glovebench.hil.guided.collect import Plan, good_take
from glovebench.hil.listener import expect
from glovebench.hil.sources.address import Address
from glovebench.hil.sources.several import Opener, observe_sources

_MOST_PROMPTS = 60  # at about four seconds each
_FREE_SIGNING_S = 90


def prompted_takes(glove: Glove, model: Model, tell: Callable[[str], None]) -> list[Recording]:
    """One of each word, or of some spread over a large vocabulary."""
    plan = Plan((), still=not adaptable(model).parts.moves)
    expect(glove.feed, model)
    words, takes = model.labels[:: 1 + (len(model.labels) - 1) // _MOST_PROMPTS], []
    for number, word in enumerate(words, 1):
        tell(f"Word {number} of {len(words)}")
        if not (take := good_take(glove, word, plan, tell)):
            break
        model.check_fits(take.frames.layout)
        if not plan.still and (found := signs_in(model, take.frames)):
            take = Recording.of_take(max(found, key=len), word)
        takes.append(take)
    return takes


def adapt_to_sources(
    model: Model,
    sources: Sequence[str],
    opened: Opener,
    options: StreamOptions,
    is_prompted: bool,
    tell: Callable[[str], None],
) -> Calibration:
    adaptable(model)
    if is_prompted:
        with opened(sources[0], improvise=False, seconds=None) as glove:
            return adapt(model, prompted_takes(glove, model, tell))
    if labelled := _labelled(model, sources, options):
        tell("Adapting to takes with labels.")
        return adapt(model, labelled)

    @contextmanager
    def for_model(source: str, **changes: Any) -> Iterator[Glove]:
        with opened(source, **changes) as glove:
            expect(glove.feed, model)
            if glove.connection.kind == "live":
                tell("Sign the model's words in any order, as many of them as you can.")
            yield glove
            model.check_rate(glove.feed.receiver.rate_hz)

    seen = observe_sources(sources, for_model, _FREE_SIGNING_S)
    recordings = [Recording(each.frames, ()) for each, _ in seen]
    tell("Adapting to signing without labels.")
    return adapt(model, recordings)


def _labelled(model: Model, sources: Sequence[str], options: StreamOptions) -> Sequence[Recording]:
    """The sources as a dataset, if they are one of the model's words."""
    if any(Address.of(each).kind != "recorded" for each in sources):
        return ()
    options = replace(options, expected=model.layout, expected_rate_hz=model.rate_hz)
    with suppress(InputError):
        dataset, _ = import_dataset(list(map(Path, sources)), ImportOptions(options), model.labels)
        if len(set(dataset.labels) & set(model.labels)) > 1:
            return dataset.recordings
    return ()
