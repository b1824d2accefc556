"""Python's side of records: states to rows and back, a column at a time."""

from collections.abc import Mapping, Sequence
from itertools import accumulate, chain, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew._compile.lowering import int128
from clew._compile.types.shapes import INT, LONG, Growing, Record, Scalar, Shape, width
from clew._compile.types.tables import is_named_tuple

Rows = NDArray[np.int64]


def encode(shape: Shape, states: Sequence[Any]) -> Rows:
    rows = np.zeros((len(states), width(shape)), np.int64)
    kinds = set(map(type, states))
    if not states:
        return rows
    if isinstance(shape, Scalar):
        _require(
            all(kind in (int, bool) or issubclass(kind, np.integer | np.bool_) for kind in kinds)
        )
        if shape == LONG:
            return int128.to_rows(list(map(int, states)))
        _require(shape.kind == "int" or set(states) <= {0, 1})
        rows[:, 0] = np.fromiter(map(int, states), np.int64, len(states))
        return rows
    _require(all(kind is tuple or is_named_tuple(kind) for kind in kinds))
    lengths = list(map(len, states))
    if isinstance(shape, Record):
        _require(set(lengths) == {len(shape.items)})
        if len(set(shape.items)) == 1:
            return encode(shape.items[0], list(chain.from_iterable(states))).reshape(rows.shape)
        return np.hstack([rows[:, :0], *map(encode, shape.items, zip(*states, strict=True))])
    _require(isinstance(shape, Growing) and max(lengths) <= shape.capacity)
    assert isinstance(shape, Growing)
    rows[:, 0] = lengths
    rows[:, 1:][_used(shape, rows)] = encode(shape.item, list(chain.from_iterable(states))).ravel()
    return rows


def _require(fits: bool) -> None:
    if not fits:
        raise OverflowError("a state does not fit the rows of this search")


def _used(shape: Growing, rows: Rows) -> NDArray[np.bool_]:
    """Which words of a growing tuple's slots hold items."""
    return np.arange(width(shape) - 1) < rows[:, :1] * width(shape.item)


def decode(shape: Shape, rows: Rows) -> list[Any]:
    if isinstance(shape, Growing):
        lengths = rows[:, 0].tolist()
        slots = rows[:, 1 : width(shape)][_used(shape, rows)]
        items = iter(decode(shape.item, slots.reshape(sum(lengths), width(shape.item))))
        if lengths and min(lengths) == max(lengths) > 0:
            return list(zip(*[items] * lengths[0], strict=True))
        return [tuple(islice(items, length)) for length in lengths]
    if shape == LONG:
        return int128.from_rows(rows)
    if not isinstance(shape, Record):
        is_bool = isinstance(shape, Scalar) and shape.kind == "bool"
        return list((rows[:, 0] != 0 if is_bool else rows[:, 0]).tolist())
    if len(shape.items) > len(rows) and set(shape.items) == {INT}:
        plain = list(map(tuple, rows[:, : len(shape.items)].tolist()))
    else:
        offsets = accumulate(map(width, shape.items), initial=0)
        columns = [
            decode(part, rows[:, at:]) for part, at in zip(shape.items, offsets, strict=False)
        ]
        plain = list(zip(*columns, strict=True)) if columns else [()] * len(rows)
    return plain if shape.family is tuple else list(map(shape.family._make, plain))  # type: ignore[attr-defined]


def stored_form(shape: Shape) -> Any:
    """A state's layout as plain data. Checkpoints hold this, so it must stay readable.

    It is "int", "long", "bool", ["tuple", class name, [parts]] or ["growing", item, capacity].
    """
    if isinstance(shape, Record):
        return ["tuple", shape.family.__name__, list(map(stored_form, shape.items))]
    if isinstance(shape, Growing):
        return ["growing", stored_form(shape.item), shape.capacity]
    return shape.kind if isinstance(shape, Scalar) else "int"


def decode_stored(form: Any, rows: Rows, classes: Mapping[str, type]) -> list[Any]:
    """Decode rows by their `stored_form`. Raises KeyError for a named tuple not in `classes`."""

    def shape_of(form: Any) -> Shape:
        if isinstance(form, str):
            return Scalar(form)
        if form[0] == "growing":
            return Growing(shape_of(form[1]), form[2])
        return Record(
            tuple if form[1] == "tuple" else classes[form[1]], tuple(map(shape_of, form[2]))
        )

    return decode(shape_of(form), rows)
