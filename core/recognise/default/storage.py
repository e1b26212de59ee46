"""The default method's parts as named arrays, and an adaptation's."""

from dataclasses import asdict, fields, is_dataclass, replace
from typing import Any, TypeVar, get_type_hints

import numpy as np

from glovebench.core.errors import InputError
from glovebench.core.nets.network import Network
from glovebench.core.recognise.default.kernel import KernelRidge
from glovebench.core.recognise.default.namer import Experience, Namer
from glovebench.core.recognise.default.parts import Holds, Moves, Parts
from glovebench.core.recognise.default.scorer import Scorer
from glovebench.core.recognise.default.stillness import Stillness
from glovebench.core.recognise.default.wearers import Wearer
from glovebench.core.recognise.default.windows import Windows
from glovebench.core.recognise.model import Tensors
from glovebench.core.recognise.spans import Grammar

T = TypeVar("T")
_OF_HOLDS = "labels", "waits", "knows_rest"
_OF_A_WEARER = "scaling", "points", "labels"


def _flat(prefix: str, part: Any) -> dict[str, Any]:
    if not is_dataclass(part):
        return {} if part is None else {prefix: part}
    inner = (_flat(f"{prefix}.{each.name}", getattr(part, each.name)) for each in fields(part))
    return {name: value for each in inner for name, value in each.items()}


def _built(kind: type[T], prefix: str, tensors: Tensors) -> T:
    def value(name: str, own: Any) -> Any:
        if isinstance(own, type) and is_dataclass(own):
            return _built(own, name, tensors)
        return int(tensors[name]) if own is int else tensors[name]

    return kind(*(value(f"{prefix}.{name}", own) for name, own in get_type_hints(kind).items()))


def _of_namer(prefix: str, namer: Namer) -> dict[str, Any]:
    named = _flat(f"{prefix}axes", namer.axes) | _flat(f"{prefix}experience", namer.experience)
    for number, kernel in enumerate(namer.kernels):
        named |= _flat(f"{prefix}classifier{number}", kernel)
    return named


def _namer(prefix: str, tensors: Tensors) -> Namer:
    names = [f"{prefix}classifier0"] + [f"{prefix}classifier1"] * (
        f"{prefix}classifier1.centre" in tensors
    )
    is_tried = f"{prefix}experience.logistic" in tensors
    return Namer(
        [_built(KernelRidge, name, tensors) for name in names],
        tensors.get(f"{prefix}axes"),
        _built(Experience, f"{prefix}experience", tensors) if is_tried else None,
    )


def tensors_of(parts: Parts) -> Tensors:
    named = {"centre": parts.centre, "gain": parts.gain} | _flat("stillness", parts.stillness)
    if moves := parts.moves:
        named |= {"longest_steps": moves.longest_steps, "min_support": moves.min_support}
        named |= _of_namer("", moves.namer) | _flat("windows", moves.scorer.windows)
        named |= {f"grammar.{name}": value for name, value in asdict(moves.grammar).items()}
        named |= moves.scorer.network.tensors("tcn." * moves.scorer.network.has_memory)
    if holds := parts.holds:
        named |= _of_namer("holds.", holds.namer)
        named |= {f"holds.{key}": getattr(holds, key) for key in _OF_HOLDS}
    return {name: np.asarray(value, order="C") for name, value in named.items()}


def parts_of(tensors: Tensors) -> Parts:
    moves = holds = stillness = None
    if "holds.labels" in tensors:
        labels, waits, knows_rest = (tensors[f"holds.{key}"] for key in _OF_HOLDS)
        holds = Holds(_namer("holds.", tensors), labels, waits, bool(knows_rest))
    if "stillness.rows" in tensors:
        stillness = _built(Stillness, "stillness", tensors)
    if "longest_steps" in tensors or not holds:
        phases, steps, *rest = (tensors[f"grammar.{f.name}"].tolist() for f in fields(Grammar))
        grammar = Grammar(phases, tuple(steps), *rest)
        network = Network.restore(tensors, "tcn." * ("tcn.ops" in tensors))
        scorer = Scorer(_built(Windows, "windows", tensors), network, grammar.states)
        limits = int(tensors["longest_steps"]), float(tensors["min_support"])
        moves = Moves(_namer("", tensors), scorer, grammar, *limits)
    return Parts(tensors["centre"], tensors["gain"], moves, stillness, holds)


def adaptation_of(parts: Parts) -> Tensors:
    assert parts.fit is not None
    named = {"fit": parts.fit}
    for name, part in ("moves", parts.moves), ("holds", parts.holds):
        if part and part.namer.wearer:
            named |= {f"{name}_{key}": getattr(part.namer.wearer, key) for key in _OF_A_WEARER}
    return named


def adapted(parts: Parts, adaptation: Tensors) -> Parts:
    def met(name: str, part: Any) -> Any:
        if not part or f"{name}_points" not in adaptation:
            return part
        scaling, points, labels = (adaptation[f"{name}_{key}"] for key in _OF_A_WEARER)
        wearer = Wearer(part.namer.experience.wearers, scaling, points, labels.astype(int))
        wearer.judge(scaling[0], np.zeros(1))  # arrays that do not fit fail here
        return replace(part, namer=replace(part.namer, wearer=wearer))

    try:
        moves, holds = met("moves", parts.moves), met("holds", parts.holds)
        return replace(
            parts, moves=moves, holds=holds, fit=adaptation["fit"].reshape(2, len(parts.gain))
        )
    except (KeyError, ValueError, IndexError) as error:
        raise InputError("the calibration's adaptation is damaged: calibrate again") from error
