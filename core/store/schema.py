"""Strict models for the files that users write, and one-line refusals."""

from collections.abc import Iterator, Mapping
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, ValidationError

from glovebench.core.errors import InputError, unknown

Model = TypeVar("Model", bound=BaseModel)


class Strict(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


def validated(model: type[Model], data: Mapping[str, Any]) -> Model:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise _refusal(model, error.errors()[0]) from None


def nested_model(annotation: Any) -> type[BaseModel] | None:
    """The model inside an annotation such as `tuple[Model, ...]`."""
    if inner := get_args(annotation):
        return next(filter(None, map(nested_model, inner)), None)
    is_model = isinstance(annotation, type) and issubclass(annotation, BaseModel)
    return annotation if is_model else None


def allowed_range(field: Any) -> str:
    """`LOW to HIGH` for a bounded pydantic field, else nothing."""
    bounds = [getattr(rule, end, None) for end in ("ge", "le") for rule in field.metadata]
    return " to ".join(f"{bound:.10g}" for bound in bounds if bound is not None)


def _dotted_keys(model: type[BaseModel]) -> Iterator[str]:
    for name, field in model.model_fields.items():
        yield name
        if section := nested_model(field.annotation):
            yield from (f"{name}.{key}" for key in _dotted_keys(section))


def _refusal(model: type[BaseModel], problem: Mapping[str, Any]) -> InputError:
    *parents, last = problem["loc"] or ("",)
    key, given = ".".join(map(str, problem["loc"])), problem["input"]
    everywhere = list(_dotted_keys(model))
    for part in parents:
        if part in model.model_fields:
            model = nested_model(model.model_fields[part].annotation) or model
    if problem["type"] == "extra_forbidden":
        if isinstance(given, dict) and given:
            key += f".{next(iter(given))}"
        meant = [name for name in everywhere if name.startswith(f"{key}_")]
        if elsewhere := meant or [name for name in everywhere if name.endswith(f".{last}")]:
            return InputError(f"unknown key {key!r}: did you mean {elsewhere[0]!r}?")
        prefix = "".join(f"{part}." for part in parents)
        return unknown("key", key, [prefix + name for name in _dotted_keys(model)])
    if problem["type"] == "missing":
        return InputError(f"{key} is missing")
    if problem["type"] in ("greater_than_equal", "less_than_equal") and last in model.model_fields:
        limits = allowed_range(model.model_fields[last])
        return InputError(f"{key} = {given!r} is outside its range, {limits}")
    reason = problem["msg"].removeprefix("Input ").removeprefix("Value error, ")
    return InputError(f"{key} = {given!r}: {reason}")
