"""A sweep's results in words, as rows and as fields."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from glovebench.app.studies.sweep.plan import Crossing, Result


def header(results: Sequence[Result]) -> tuple[str, ...]:
    evidence = ("distinct takes", "their signers") * any(each.takes for each in results)
    return "setting", "word error", "95% interval", "words", *evidence


def result_rows(results: Sequence[Result]) -> list[tuple[object, ...]]:
    return [
        (
            r.name,
            f"{r.rate:.1%}",
            f"{r.low:.1%} to {r.high:.1%}",
            r.words,
            *(r.takes, r.signers) * bool(r.takes),
        )
        for r in results
    ]


def result_fields(result: Result) -> dict[str, object]:
    rates = {"word_error_rate": result.rate, "low": result.low, "high": result.high}
    evidence = {"takes": result.takes, "signers": result.signers} if result.takes else {}
    return {**dict(result.point), **rates, "words": result.words, **evidence}


def conclusion(crossing: Crossing, limit: float) -> str:
    if crossing.within is None or crossing.beyond is None:
        side = "above" if crossing.within is None else "within"
        return f"Word error is {side} {limit:.1%} at both ends of that range of {crossing.key}."
    found = f"between {crossing.key} = {crossing.within:g} and {crossing.beyond:g}"
    within, beyond = crossing.surely
    doubt = "chance may move that beyond the values tried, so try more --seeds"
    if within is not None and beyond is not None:
        doubt = f"allowing for chance, between {within:g} and {beyond:g}"
    side = "higher" if crossing.beyond > crossing.within else "lower"
    return f"Word error passes {limit:.1%} {found}; {doubt}. It is worse at {side} values."
