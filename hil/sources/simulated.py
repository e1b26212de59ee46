"""What the query of a `sim://`, `avr://` or `native://` address means."""

from __future__ import annotations

import logging
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote

from glovebench.core.data import LISTEN_ON_S, Dataset, End, Event
from glovebench.core.errors import InputError, unknown
from glovebench.core.formats.table import StreamOptions
from glovebench.core.store.files import content_digest
from glovebench.hil.connection import Connection
from glovebench.sim.glove import VirtualGlove
from glovebench.sim.playback.takes import repertoire_of
from glovebench.sim.playback.units import assumptions
from glovebench.sim.scenario import Scenario, load_scenario, scenario_files

if TYPE_CHECKING:
    from glovebench.firmware.emulator.glove import Firmware

_KEYS = (
    "seed",
    "scenario",
    "fault",
    "dataset",
    "layout",
    "rate",
    "only",
    "exclude",
    "words",
    "spell",
    "improvise",
)
_SKETCH_KEYS = ("sketch", "libraries", "board", "output")
_OWN_KEYS = {"avr": (*_SKETCH_KEYS, "elf", "left_elf", "mhz"), "native": _SKETCH_KEYS}


@dataclass
class Query:
    """Each key's values in order. Dotted keys, and `vocabulary`, override the scenario."""

    scheme: str
    values: dict[str, list[str]] = field(default_factory=dict)

    @classmethod
    def of(cls, address: str) -> Query:
        scheme, _, rest = address.partition("://")
        query, more_keys = cls(scheme.lower()), _OWN_KEYS.get(scheme.lower(), ())
        # Not parse_qs: the + in fault=KIND@START+SECONDS is no space.
        for item in filter(None, rest.lstrip("/?").split("&")):
            key, equals, value = map(unquote, item.partition("="))
            if not _is_override(key) and key not in _KEYS + more_keys:
                raise unknown("key", key, (*_KEYS, *more_keys, "vocabulary"))
            if not equals or not value:
                raise InputError(f"{key} in {address} needs a value, as in {key}=...")
            query.values.setdefault(key, []).append(value)
        return query

    def get(self, key: str, default: str = "") -> str:
        return self.values.get(key, [default])[-1]

    def each(self, key: str) -> tuple[str, ...]:
        return tuple(part for value in self.values.get(key, []) for part in value.split(","))

    @property
    def seed(self) -> int:
        if not self.get("seed", "0").isdecimal():
            raise InputError(f"the seed must be a whole number from 0, not {self.get('seed')!r}")
        return int(self.get("seed", "0"))

    def scenario(self) -> Scenario:
        overrides = {key: self.get(key) for key in self.values if _is_override(key)}
        scenario = load_scenario(self.get("scenario", "typical"), overrides)
        if "fault" not in self.values:
            return scenario
        return scenario.with_overrides({"faults": [*scenario.faults, *self.values["fault"]]})

    def files(self) -> list[Path]:
        named = map(
            self.get,
            ("dataset", "vocabulary", "elf", "left_elf", "board", "board.layout", "layout"),
        )
        paths = [*map(Path, filter(None, named)), *scenario_files(self.get("scenario", "typical"))]
        if self.get("sketch"):
            from glovebench.firmware.build.sketch import Sketch
            from glovebench.firmware.emulator.wiring import beside_sketch

            sketch = Sketch.at(self.get("sketch"))
            paths += [*sketch.files, beside_sketch(sketch.folder, self.scheme == "native")]
        return paths

    def firmware(self, dataset: Dataset | None) -> Firmware | None:
        """Built, and wired."""
        if self.scheme == "sim":
            return None
        from glovebench.firmware.emulator.glove import FirmwareKeys, load_firmware

        named = {key: self.get(key) for key in _OWN_KEYS[self.scheme] if key != "libraries"}
        keys = FirmwareKeys(
            self.scheme == "native", libraries=self.values.get("libraries", ()), **named
        )
        return load_firmware(keys, self.scenario(), dataset)

    def dataset(self) -> Dataset | None:
        if not self.get("dataset"):
            for key in {"layout", "rate", "only", "exclude"} & set(self.values):
                raise InputError(f"{key}= describes takes, so it goes with dataset=")
            return None
        try:
            rate_hz = float(self.get("rate")) if self.get("rate") else None
        except ValueError:
            raise InputError(f"the rate must be a number, not {self.get('rate')!r}") from None
        path = Path(self.get("dataset")).absolute()
        layout = [Path(each).absolute() for each in self.values.get("layout", [])[-1:]]
        files = (*layout, *sorted(each for each in (path, *path.rglob("*")) if each.is_file()))
        return _loaded(
            path,
            rate_hz,
            layout[0] if layout else None,
            self.each("only"),
            self.each("exclude"),
            (files, content_digest(files)),
        )


def _is_override(key: str) -> bool:
    return "." in key or key == "vocabulary"


@lru_cache(maxsize=1)  # every test of a run opens the same one
def _loaded(
    path: Path,
    rate_hz: float | None,
    layout: Path | None,
    only: tuple[str, ...],
    exclude: tuple[str, ...],
    content: Hashable,
) -> Dataset:
    from glovebench.core.store.importing.load import load_dataset
    from glovebench.core.store.layout import load_layout

    return load_dataset(
        path, options=StreamOptions(load_layout(layout) if layout else None, rate_hz=rate_hz)
    ).select(only, exclude)


class Scripted:
    """A virtual glove that ends when it has signed what its address lists."""

    def __init__(self, glove: VirtualGlove) -> None:
        self.links = glove.links
        self.write, self.close = glove.write, glove.close
        self._glove = glove
        self._end_s = glove.busy_until_s + LISTEN_ON_S

    @property
    def now_s(self) -> float:
        return self._glove.now_s

    def read(self, until_s: float) -> list[Event]:
        events = self._glove.read(min(until_s, self._end_s))
        return events if self.now_s < self._end_s else [*events, End(self.now_s)]


def virtual_glove(
    scenario: Scenario,
    seed: int,
    dataset: Dataset | None,
    firmware: Firmware | None,
    improvise: bool = False,
) -> VirtualGlove:
    if firmware:
        return firmware.glove(scenario, seed, improvise, dataset)
    return VirtualGlove(scenario, seed, improvise=improvise, dataset=dataset)


def assumptions_of(
    firmware: Firmware | None, dataset: Dataset | None, keys: Collection[str]
) -> list[str]:
    """The takes' units matter only to firmware, and to `keys` of the sensors."""
    remarks = list(firmware.remarks if firmware else ())
    needs_units = any(
        key.startswith(("flex.", "hall.", "imu.", "adc.", "board.adc")) for key in keys
    )
    if dataset and (firmware or needs_units):
        remarks += assumptions(repertoire_of(dataset))
    if dataset and firmware and not repertoire_of(dataset).has_rest:
        remarks.append(
            "The takes show no rest, so between sentences the hand keeps to the median of their "
            "ends, which the firmware may take for a sign. Takes labelled rest would replace that."
        )
    if dataset and "signer.spread" in keys:
        remarks.append("Strangers are drawn as they differed on one real glove: a rough guide.")
    return remarks


def open_simulated(address: str, improvise: bool) -> Connection:
    query = Query.of(address)
    scripted = "words" in query.values or "spell" in query.values
    scenario, dataset = query.scenario(), query.dataset()
    firmware = query.firmware(dataset)
    for remark in assumptions_of(firmware, dataset, scenario.given_keys()):
        logging.getLogger("glovebench").warning(remark)
    glove = virtual_glove(scenario, query.seed, dataset, firmware, improvise and not scripted)

    def reopen(keys: Sequence[str]) -> VirtualGlove:
        changed = Query.of("&".join([address, *keys])).scenario()
        return virtual_glove(changed, query.seed, dataset, firmware)

    if (chosen := query.each("improvise")) and not scripted:
        glove.improvise_from(glove.words if chosen == ("all",) else chosen, is_final=True)
    for sentence in query.values.get("words", []):
        glove.sign(*sentence.split(","))
    for text in query.values.get("spell", []):
        glove.spell(text.replace("+", " "))
    connection = replace(
        Connection.simulated(glove, address),
        reopen=reopen,
        firmware=firmware,
        assumed_rate_hz=dataset.rate_hz if dataset and dataset.is_untimed else None,
    )
    return (
        replace(connection, source=Scripted(glove), wearer=None, is_fixed=True)
        if scripted
        else connection
    )
