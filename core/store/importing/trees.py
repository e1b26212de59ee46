"""Nested lists, keys and arrays as tables: what JSON, npy, npz, mat and HDF5 files all come to."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from glovebench.core.data import Channel
from glovebench.core.formats.json_lines import leaf_names, leaves
from glovebench.core.formats.lines.columns import role_of
from glovebench.core.formats.times import clock_seconds
from glovebench.core.store.importing.table import Part, Table, merged

_FRAMES_KEY = re.compile(
    r".*(frames|data|samples|values|sequences?|readings|records?|recordings?|takes|rows)", re.I
)
_LABEL_KEY = re.compile(r"(y|labels?|targets?|classes)([_ -].*)?|.*[_ -](y|labels?)", re.I)
_NAMES_KEY = re.compile(r"columns|channels|headers?|(column|channel|feature)_?names", re.I)
_SPLIT = re.compile("train|test|val(?!ue)", re.I)
_LONG_LIST = 16  # a frame's own lists, such as its fingers, are shorter


def tables_of(tree: Any, part: Part) -> list[Table]:
    return merged(list(_tables(tree, part)))


def _tables(tree: Any, part: Part) -> Iterator[Table]:
    if isinstance(tree, Mapping):
        yield from _of_keys(tree, part)
    elif (array := _numbers(tree)) is not None:
        yield from _of_array(array, part)
    elif isinstance(tree, np.ndarray) and tree.dtype.names:
        yield Table.of(
            part, tree.dtype.names, [as_column(tree[name].ravel()) for name in tree.dtype.names]
        )
    elif _is_list(tree) and len(tree):
        if _are_frames(tree):
            yield _of_frames(tree, part)
            return
        for number, each in enumerate(tree, 1):
            for table in _tables(each, part):
                take = np.zeros(len(table), int) if table.take is None else table.take
                yield replace(table, take=take, line=np.full(len(table), number))


def _is_list(value: Any) -> bool:
    return isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim > 0)


def _numbers(value: Any) -> np.ndarray | None:
    if not _is_list(value) or not len(value) or isinstance(value[0], Mapping | str):
        return None
    try:
        array = np.asarray(value)
    except ValueError:  # its rows differ in length
        return None
    return array.astype(float) if array.dtype.kind in "fiub" and array.size else None


def as_column(cells: Sequence[Any]) -> np.ndarray:
    try:
        return np.array(cells, float)
    except (ValueError, TypeError):
        texts = (
            each.decode(errors="replace") if isinstance(each, bytes) else each for each in cells
        )
        return np.array(["" if each is None else str(each).strip() for each in texts], object)


def _of_array(array: np.ndarray, part: Part) -> Iterator[Table]:
    if array.ndim < 3:
        yield Table.of(part, (), list(np.atleast_2d(array).T))
        return
    count, rows = array.shape[:2]
    take = np.repeat(np.arange(count), rows)
    table = Table.of(part, (), list(array.reshape(count * rows, -1).T))
    yield replace(table, take=take, line=take + 1, how=("each entry of the array's first axis",))


def _are_frames(items: Sequence[Any]) -> bool:
    """Rather than takes, each of which holds its own frames."""
    if not all(isinstance(each, Mapping) for each in items):
        is_flat = all(
            _is_list(each) and not any(_is_list(c) or isinstance(c, Mapping) for c in each)
            for each in items
        )
        return is_flat and len(set(map(len, items))) == 1
    for key, value in items[0].items():
        if _is_list(value) and len(value):
            is_nested = _is_list(value[0]) or isinstance(value[0], Mapping)
            varies = len({len(each[key]) for each in items if _is_list(each.get(key))}) > 1
            if varies or (is_nested and _FRAMES_KEY.fullmatch(key)):
                return False
            if len(value) > _LONG_LIST and (is_nested or len(_series_in(items[0])) > 1):
                return False
        elif isinstance(value, Mapping) and not _are_frames([value]):
            return False
    return True


def _series_in(record: Mapping[str, Any]) -> list[str]:
    return [key for key, value in record.items() if _is_list(value) and len(value) > _LONG_LIST]


def _of_frames(items: Sequence[Any], part: Part) -> Table:
    if not isinstance(items[0], Mapping):
        is_headed = len(items) > 1 and all(isinstance(each, str) for each in items[0])
        columns = [as_column(cells) for cells in zip(*items[is_headed:], strict=True)]
        return Table.of(part, items[0] if is_headed else (), columns)
    rows = [dict(leaves(each)) for each in items]
    paths = tuple(dict.fromkeys(path for row in rows for path in row))
    columns = [as_column([row.get(path) for row in rows]) for path in paths]
    clocks = {
        at for at, each in enumerate(columns) if each.dtype == object and clock_seconds(each[0])
    }
    for at in clocks:
        columns[at] = np.array(list(map(clock_seconds, columns[at])), float)
    return replace(Table.of(part, leaf_names(paths), columns), clocks=frozenset(clocks))


def _of_keys(tree: Mapping[str, Any], part: Part) -> Iterator[Table]:
    """Plain values describe what lies beside them. Arrays of one length are one table."""
    tree = {str(key): value for key, value in tree.items() if not str(key).startswith("__")}
    plain = {k: v for k, v in tree.items() if not _is_list(v) and not isinstance(v, Mapping)}
    for key in [
        key for key in tree if isinstance(tree[key], Mapping) and re.match("meta|info", key)
    ]:
        plain |= {path[-1]: value for path, value in leaves(tree.pop(key))}
    part = replace(part, said={**part.said, **{k.lower(): str(v) for k, v in plain.items()}})
    if not _is_list(tree.get("sensors")) or "values" not in tree:
        rest = {key: value for key, value in tree.items() if key not in plain}
    else:  # Edge Impulse
        rest = {"values": tree["values"], "columns": [each["name"] for each in tree["sensors"]]}
    arrays = {key: array for key, value in rest.items() if (array := _array(value)) is not None}
    groups: dict[object, dict[str, np.ndarray]] = {}
    for key, array in arrays.items():
        split = _SPLIT.search(key)
        # There may be just as many rows as there are names.
        is_names = array.dtype == object and bool(_NAMES_KEY.fullmatch(key))
        groups.setdefault((len(array), split and split[0].lower(), is_names), {})[key] = array
    texts = [a for a in arrays.values() if a.dtype == object]
    for group in groups.values():
        yield from _side_by_side(group, texts, part, is_alone=len(arrays) == len(group))
    for key in rest.keys() - arrays.keys() and [key for key in rest if key not in arrays]:
        is_named = not _FRAMES_KEY.fullmatch(key) and key != "payload"
        yield from _tables(rest[key], replace(part, inner=(*part.inner, *[key] * is_named)))


def _array(value: Any) -> np.ndarray | None:
    if (numbers := _numbers(value)) is not None:
        return numbers.ravel() if numbers.ndim == 2 and 1 in numbers.shape[1:] else numbers
    is_text = _is_list(value) and len(value) and isinstance(value[0], str | bytes)
    return as_column(list(value)) if is_text else None


def _side_by_side(
    group: dict[str, np.ndarray], texts: Sequence[np.ndarray], part: Part, is_alone: bool
) -> Iterator[Table]:
    for key, array in group.items():
        if _LABEL_KEY.fullmatch(key) and array.ndim == 2 and (array.sum(axis=1) == 1).all():
            group[key] = array.argmax(axis=1).astype(float)  # one-hot
    blocks = {key: array for key, array in group.items() if array.ndim > 1}
    lists = {key: array for key, array in group.items() if array.ndim == 1}
    is_sensor = [bool(_FRAMES_KEY.fullmatch(k) or Channel.named(k).kind != "other") for k in blocks]
    if len(blocks) > 1 and not lists and not all(is_sensor):  # a key for each label or take
        for key, array in blocks.items():
            yield from _of_array(array, replace(part, inner=(*part.inner, key)))
        return
    if not blocks and (len(lists) < 2 or all(a.dtype == object for a in lists.values())):
        if is_alone and (only := next(iter(lists.values()))).dtype != object:
            yield from _of_array(only, part)
        return
    if len({array.shape[1] if array.ndim > 2 else 0 for array in blocks.values()}) > 1:
        largest = max(blocks, key=lambda key: blocks[key].size)
        blocks = {largest: blocks[largest]}
    tables = [next(_of_array(array, part)) for array in blocks.values()]
    names = [
        f"{key}_{n + 1}" * (len(blocks) > 1)
        for key, t in zip(blocks, tables, strict=True)
        for n in range(len(t.columns))
    ]
    names = next(
        (
            list(each)
            for each in texts
            if len(each) == len(names) and not any(each is a for a in lists.values())
        ),
        names,
    )
    columns = [column for table in tables for column in table.columns]
    repeats = len(tables[0]) // len(next(iter(group.values()))) if tables else 1
    for key, array in lists.items():
        is_label = _LABEL_KEY.fullmatch(key) and (blocks or key.lower() != "y")
        names.append(
            "label" if is_label else key[:-1] if key.endswith("s") and role_of(key[:-1]) else key
        )
        columns.append(np.repeat(array, repeats))
    if (
        len(blocks) == 1
        and not lists
        and not is_alone
        and not _FRAMES_KEY.fullmatch(key := next(iter(blocks)))
    ):
        part = replace(part, inner=(*part.inner, key))
    base = tables[0] if tables else Table.of(part, (), columns)
    yield replace(base, header=tuple(names) if any(names) else (), columns=columns, parts=[part])
