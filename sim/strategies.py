"""Hypothesis strategies for signers, sentences, faults and read sizes. Needs the `test` extra."""

from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any
from urllib.parse import quote

from hypothesis import strategies as st

from glovebench.core.data import LISTEN_ON_S, Dataset, End, FaultKind, Frames, Span
from glovebench.core.errors import InputError
from glovebench.core.formats.table import StreamOptions
from glovebench.core.store.files import PathLike
from glovebench.core.store.importing.load import load_dataset
from glovebench.core.stream.receiver import Receiver
from glovebench.sim.faults import Fault
from glovebench.sim.glove import VirtualGlove
from glovebench.sim.scenario import PRESETS, Scenario, load_scenario


@dataclass(frozen=True)
class Stage:
    """The glove that cases are played on. `make` is given a scenario and a seed."""

    address: str = "sim://"
    scenario: Scenario = field(default_factory=load_scenario, repr=False)
    make: Callable[[Scenario, int], VirtualGlove] = field(default=VirtualGlove, repr=False)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(f"Stage({self.address!r})")  # or Hypothesis would print every take

    @classmethod
    def of_takes(cls, dataset: Dataset | PathLike, rate_hz: float | None = None) -> "Stage":
        """From a `Dataset`, or the path of one. Takes without times are played at `rate_hz`."""
        name = "YOUR_TAKES" if isinstance(dataset, Dataset) else quote(str(dataset))
        takes = dataset if isinstance(dataset, Dataset) else load_dataset(dataset)
        if rate_hz and takes.rate_is_assumed:
            takes, name = takes.at_expected_rate(rate_hz), f"{name}&rate={rate_hz:g}"
        return cls(f"sim://?dataset={name}", make=partial(VirtualGlove, dataset=takes))

    @cached_property
    def example(self) -> VirtualGlove:
        with closing(self.make(self.scenario, 0)) as glove:
            return glove

    @cached_property
    def fault_kinds(self) -> list[FaultKind]:
        """Those that this glove can have."""
        kinds = []
        for kind in FaultKind:
            with suppress(InputError):
                self.make(self.scenario.with_overrides({"faults": [f"{kind}@1+1"]}), 0).close()
                kinds.append(kind)
        return kinds


_REFERENCE = Stage()
_followed: Callable[[], Stage] = lambda: _REFERENCE  # noqa: E731 - `follow` replaces it


def follow(stage: Callable[[], Stage] | None) -> None:
    """Play on that glove from now on, as the plugin does for `--glove`."""
    global _followed
    _followed = stage or (lambda: _REFERENCE)


def stage_for(dataset: Dataset | PathLike | None, rate_hz: float | None = None) -> Stage:
    return _followed() if dataset is None else Stage.of_takes(dataset, rate_hz)


@dataclass(frozen=True)
class Case:
    """All that fixes one simulated stream. Its `repr` replays it, and so does its `address`.

    Without a `stage`, it is played on the glove of `--glove`, or else on the reference glove.
    """

    sentences: tuple[tuple[str, ...], ...] = ()
    signer: int = 1000
    seed: int = 0
    faults: tuple[str, ...] = ()
    scenario: str = "typical"
    read_sizes: tuple[int, ...] = (1,)
    stage: Stage = field(default_factory=lambda: _followed(), repr=False, compare=False)

    @property
    def address(self) -> str:
        keys = [f"seed={self.seed}", *(f"{key}={value}" for key, value in self._keys.items())]
        keys += [f"words={','.join(map(quote, words))}" for words in self.sentences]
        keys += [f"fault={fault}" for fault in self.faults]
        if self.scenario not in PRESETS:
            keys.append(f"scenario={self.scenario}")
        own = self.stage.address
        return own + "?&"["?" in own] + "&".join(keys).replace("preset=", "scenario=")

    @property
    def _keys(self) -> dict[str, object]:
        """Recorded takes are their own signer's, and hold their own noise."""
        if self.stage.example.plays_takes:
            return {} if self.scenario in ("typical", "ideal") else self._preset
        return {"signer.id": self.signer} | self._preset

    @property
    def _preset(self) -> dict[str, object]:
        return {"preset": self.scenario} if self.scenario in PRESETS else {}

    @cached_property
    def played(self) -> tuple[Frames, tuple[Span, ...]]:
        """The frames that a host decodes, and the true signs. No sentences means 10 s of rest."""
        base = self.stage.scenario if self.scenario in PRESETS else load_scenario(self.scenario)
        keys = self._keys | {"faults": self.faults}
        if self.scenario == "ideal":
            keys |= {"link.loss": 0, "link.corruption": 0}
        with closing(self.stage.make(base.with_overrides(keys), self.seed)) as glove:
            for words in self.sentences:
                glove.sign(*words)
            until_s = glove.busy_until_s + (LISTEN_ON_S if self.sentences else 10.0)
            options = StreamOptions(glove.spec, messages=glove.messages)
            if self.stage.address.startswith("sim"):
                options = replace(options, rate_hz=glove.rate_hz)
            events = [*glove.read(until_s), End(until_s)]
            return Receiver(glove.links, options).feed(events).frames, glove.truth().words


def signers() -> st.SearchStrategy[int]:
    """Ids of signers who are in no training set."""
    return st.integers(1000, 1_000_000)


def sentences(
    words: Sequence[str], min_words: int = 1, max_words: int = 3
) -> st.SearchStrategy[tuple[str, ...]]:
    return st.lists(st.sampled_from(words), min_size=min_words, max_size=max_words).map(tuple)


def faults(kinds: Sequence[FaultKind] | None = None) -> st.SearchStrategy[str]:
    """Faults that begin after 0.5 to 4 s and last up to 2 s. By default, any that the glove can
    have."""
    tenths = st.integers(5, 40), st.integers(1, 20)
    return st.builds(
        lambda kind, start, length: str(Fault(kind, "", start / 10, length / 10)),
        st.deferred(lambda: st.sampled_from(kinds or _followed().fault_kinds)),
        *tenths,
    )


def read_sizes() -> st.SearchStrategy[tuple[int, ...]]:
    """Sizes of pieces, to be used in turn. They shrink towards one at a time."""
    return st.lists(st.integers(1, 100), min_size=1, max_size=5).map(tuple)


def cases(
    words: Sequence[str] | None = None,
    scenario: str = "typical",
    max_faults: int = 2,
    dataset: Dataset | PathLike | None = None,
) -> st.SearchStrategy[Case]:
    """One or two sentences, by any signer, with some faults. A `dataset` gives takes to play."""
    # Deferred, as tests are decorated before the plugin has read its options.
    return st.deferred(lambda: cases_on(stage_for(dataset), words, scenario, max_faults))


def cases_on(
    stage: Stage, words: Sequence[str] | None, scenario: str, max_faults: int = 2
) -> st.SearchStrategy[Case]:
    return st.builds(
        Case,
        st.lists(sentences(words or stage.example.words), min_size=1, max_size=2).map(tuple),
        signers(),
        st.integers(0, 1000),
        st.lists(faults(stage.fault_kinds), max_size=max_faults).map(tuple),
        st.just(scenario),
        read_sizes(),
        st.just(stage),
    )
