"""Every setting of the virtual glove, in one validated, immutable object."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from types import MappingProxyType
from typing import Annotated, Any

import tomli_w
from pydantic import BeforeValidator, Field, PlainSerializer, PlainValidator

from glovebench import fixtures
from glovebench.core.errors import InputError, unknown
from glovebench.core.store.files import PathLike, about, check_version, read_toml, write_atomically
from glovebench.core.store.schema import Strict, validated
from glovebench.sim.faults import Fault, parse_fault
from glovebench.sim.settings import (
    LINK_KINDS,
    AdcSettings,
    BoardSettings,
    ChannelSettings,
    FlexSettings,
    HallSettings,
    ImuSettings,
    LinkSettings,
    SignerSettings,
    choice,
)

__all__ = ["PRESETS", "Fault", "Scenario", "load_scenario", "parse_fault", "save_scenario"]

VERSION = 1
PRESETS = ("ideal", "typical", "harsh")

_Faults = Annotated[
    tuple[
        Annotated[
            Fault,
            PlainValidator(lambda fault: parse_fault(str(fault))),
            PlainSerializer(lambda fault: str(fault)),
        ],
        ...,
    ],
    BeforeValidator(lambda faults: [faults] if isinstance(faults, str | Fault) else faults),
]


class Scenario(Strict):
    """Make one with `load_scenario`, which applies the preset and words refusals in one line."""

    version: int = choice(VERSION, "Of this format")
    preset: str = choice("typical", "Supplies every key left out: `ideal`, `typical` or `harsh`")
    vocabulary: str = choice("words", "A built-in name, or a TOML file")
    faults: _Faults = choice((), "Each as `KIND[:CHANNEL][@START[+SECONDS]]`")
    extra_noise: dict[str, Annotated[float, Field(ge=0)]] = choice(
        {}, "More white noise, by channel name, in the channel's unit"
    )
    signer: SignerSettings = SignerSettings()
    flex: FlexSettings = FlexSettings()
    hall: HallSettings = HallSettings()
    imu: ImuSettings = ImuSettings()
    adc: AdcSettings = AdcSettings()
    board: BoardSettings = BoardSettings()
    link: LinkSettings = LinkSettings()
    channels: tuple[ChannelSettings, ...] = ()

    def with_overrides(self, overrides: Mapping[str, object]) -> Scenario:
        """A copy with dotted keys such as `link.loss` replaced. Values may be text.

        A new `preset` replaces the values that came from the old one, and keeps the others.
        """
        return _build(_merged(self._own_keys(), _nested(overrides))) if overrides else self

    def given_keys(self) -> set[str]:
        """Dotted, those that were set and do not come from the preset."""
        return {
            f"{section}.{key}" if key else section
            for section, own in self._own_keys().items()
            for key in (own if isinstance(own, dict) else [""])
        }

    def _own_keys(self) -> dict[str, Any]:
        """What was set to something other than the preset's value."""
        keys = self.model_dump(mode="json", exclude_unset=True, exclude_none=True)
        for section, values in _defaults(self.preset, self.link.kind).items():
            for key, value in values.items():
                if keys.get(section, {}).get(key) == value:
                    del keys[section][key]
        own = {key: value for key, value in keys.items() if value != {}}
        return {"version": VERSION, "preset": self.preset, **own}


def load_scenario(
    preset_or_path: PathLike = "typical", overrides: Mapping[str, object] = MappingProxyType({})
) -> Scenario:
    if preset_or_path in PRESETS:
        return _build(_merged({"preset": preset_or_path}, _nested(overrides)))
    path = Path(preset_or_path)
    if not path.suffix and len(path.parts) < 2 and not path.exists():
        raise unknown("scenario", str(preset_or_path), PRESETS)
    with about(path):
        keys = read_toml(path)
        if str(keys.get("vocabulary")).endswith(".toml"):
            keys["vocabulary"] = str((path.parent / keys["vocabulary"]).absolute())
        if isinstance(board := keys.get("board"), dict) and isinstance(board.get("layout"), str):
            board["layout"] = board["layout"] and str((path.parent / board["layout"]).absolute())
        _build(keys)  # so that the file is blamed only for its own mistakes
    return _build(_merged(keys, _nested(overrides)))


def scenario_files(preset_or_path: str) -> list[Path]:
    """The user's files that a scenario is read from."""
    if preset_or_path in PRESETS:
        return []
    scenario = load_scenario(preset_or_path)
    return list(
        map(Path, filter(None, (preset_or_path, scenario.vocabulary, scenario.board.layout)))
    )


def save_scenario(scenario: Scenario, path: PathLike) -> None:
    """Write the preset's name and the keys that differ from it."""
    keys = scenario._own_keys()
    if scenario.vocabulary.endswith(".toml"):
        keys["vocabulary"] = str(Path(scenario.vocabulary).absolute())
    if scenario.board.layout:
        keys["board"]["layout"] = str(Path(scenario.board.layout).absolute())
    write_atomically(path, tomli_w.dumps(keys).encode())


@cache
def _preset(name: str) -> dict[str, Any]:
    if name not in PRESETS:
        raise unknown("preset", name, PRESETS)
    return read_toml(Path(fixtures.__file__).parent / "scenarios" / f"{name}.toml")


def _defaults(preset: str, link_kind: str) -> dict[str, Any]:
    return _merged({"link": LINK_KINDS.get(link_kind, {})}, _preset(preset))


def _build(keys: Mapping[str, Any]) -> Scenario:
    check_version(keys.get("version", VERSION), VERSION)
    link = keys.get("link")
    kind = str(link.get("kind", "serial")) if isinstance(link, Mapping) else "serial"
    scenario = validated(
        Scenario, _merged(_defaults(str(keys.get("preset", "typical")), kind), keys)
    )
    if scenario.link.reordering and kind == "serial":
        raise InputError("link.reordering needs a link of messages: set link.kind = 'udp'")
    if scenario.board.layout and scenario.board.format != "binary":
        raise InputError("board.layout describes binary frames: leave out board.format")
    if scenario.board.links == 2 and scenario.board.hands != "both":
        raise InputError("board.links = 2 needs board.hands = 'both'")
    return scenario


def _nested(overrides: Mapping[str, object]) -> dict[str, Any]:
    """Split at the first dot only: the channel names under `extra_noise` have dots of their own."""
    keys: dict[str, Any] = {}
    for dotted, value in overrides.items():
        section, dot, key = dotted.partition(".")
        keys = _merged(keys, {section: {key: value} if dot else value})
    return keys


def _merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in changes.items():
        are_tables = isinstance(value, Mapping) and isinstance(base.get(key), Mapping)
        merged[key] = {**base[key], **value} if are_tables else value
    return merged
