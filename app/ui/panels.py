"""Which channels are drawn together, on the page and in reports."""

from typing import NamedTuple

from glovebench.core.data import Layout

# Okabe and Ito's, which stay apart for the colour-blind, but for a darker yellow and a grey.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#8a8a8a", "#a69b00")
_FEW_UNKNOWN = 12


class Panel(NamedTuple):
    """`names` are of its `columns`, without their hand."""

    title: str
    unit: str
    columns: list[int]
    names: list[str]


def panels(layout: Layout) -> list[Panel]:
    """By hand and kind. Channels of unknown kind need not share a unit, so a few go alone."""
    groups: dict[tuple[str, str, str], list[int]] = {}
    for at, each in enumerate(layout.channels):
        groups.setdefault((each.hand or "", each.kind, each.unit), []).append(at)
    found = []
    for (hand, kind, unit), columns in groups.items():
        size = 1 if kind == "other" and len(columns) <= _FEW_UNKNOWN else len(COLOURS)
        for own in (columns[first : first + size] for first in range(0, len(columns), size)):
            names = [layout.names[at].removeprefix(f"{hand}.") for at in own]
            what = names[0] if size == 1 else kind.replace("other", "readings")
            found.append(Panel(f"{hand} {what}".strip(), unit, own, names))
    return found
