"""The shapes of a record's fields: inferred from the start states and from what is yielded."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import chain
from typing import Any

import numpy as np

from clew._compile.status import Unsupported
from clew._compile.types import shapes, tables
from clew._compile.types.shapes import (
    BOOL,
    FLOAT,
    INT,
    LONG,
    NOTHING,
    Constant,
    Either,
    Growing,
    Record,
    Ref,
    Scalar,
    Shape,
    Site,
)

CAPACITIES = (8, 16, 32, 64, 256, 1024, 4096)
MOST_WORDS = 2**14  # in one record
_KEY_KINDS: list[Shape] = [NOTHING, BOOL, INT, FLOAT]  # each holds those before it
_NAMES = {
    "int": "an integer",
    "long": "an integer",
    "bool": "a boolean",
    "float": "a float",
    "char": "a string",
}


def shape_of_states(states: Sequence[Any]) -> Shape:
    kinds = set(map(type, states))
    shape: Shape = NOTHING
    for kind in kinds:
        group = states if len(kinds) == 1 else [each for each in states if type(each) is kind]
        shape = fitted(shape, _shape_of_kind(kind, group), is_key=False)
    return shape


def _shape_of_kind(kind: type, states: Sequence[Any]) -> Shape:
    if kind is int:
        return shapes.options(shapes.of_integers(states))[0]  # one too large for that has no row
    if kind is bool:
        return BOOL
    if issubclass(kind, np.integer | np.bool_):
        return tables.scalar_of(np.dtype(kind))
    if kind is not tuple and not tables.is_named_tuple(kind):
        raise Unsupported(f"a state holds a value of type {kind.__name__}")
    lengths = set(map(len, states))
    items = list(chain.from_iterable(states))
    if len(lengths) == 1 and set(map(type, items)) == {int} and shapes.of_integers(items) == INT:
        return Record(kind, (INT,) * lengths.pop())
    if len(lengths) == 1:
        return Record(kind, tuple(map(shape_of_states, zip(*states, strict=True))))
    return _growing(shape_of_states(items), max(lengths))


def fitted(current: Shape, offered: Shape, *, is_key: bool) -> Shape:
    """The shape of a field that must hold values of both shapes.

    A tuple whose length is known only at run time is assumed to keep the length that it has in
    the start state. The step checks this, and reports WIDER if it is wrong.
    """

    def fit_all(shape: Shape, others: Sequence[Shape]) -> Shape:
        for other in dict.fromkeys(others):
            shape = fitted(shape, other, is_key=is_key)
        return shape

    match current, offered:
        case _, Either():
            return fit_all(current, offered.options)
        case _, Constant(None | int()) | Constant(value=shapes.HUGE.value):
            return current  # if this path is ever taken, Python decides
        case Either() | Scalar(), Scalar():
            return _scalar(current, offered, is_key)
        case Either(), Record() if issubclass(offered.family, tuple):
            return Record(offered.family, tuple(fit_all(NOTHING, [i]) for i in offered.items))
        case Either(), Ref() if offered.family is tuple:
            item = fit_all(NOTHING, [offered.item])
            return Record(tuple, (item,) * offered.length) if offered.length else _growing(item, 0)
        case Record(), Record() if _outline(current) == _outline(offered):
            items = (
                fit_all(old, [new]) for old, new in zip(current.items, offered.items, strict=True)
            )
            return Record(current.family, tuple(items))
        case Record(), Ref() if _may_keep_length(current, offered):
            parts = _fit_each(current.items, offered.item, is_key)
            if any(isinstance(part, Growing) for part in parts) and not isinstance(
                offered.item, Either
            ):
                parts = (fit_all(NOTHING, parts),) * len(parts)
            return Record(tuple, parts)
        case _ if (old := _as_span(current)) and (new := _as_span(offered)):
            item = fit_all(NOTHING, [*old[0], *new[0]])
            return _growing(item, max(old[1], new[1]))
    raise _misfit(current, offered, is_key)


def _outline(record: Record) -> tuple[type, int]:
    return record.family, len(record.items)


def _may_keep_length(current: Record, offered: Ref) -> bool:
    is_plain = current.family is tuple and offered.family is tuple
    return is_plain and bool(current.items) and offered.length in (None, len(current.items))


def _as_span(shape: Shape) -> tuple[Sequence[Shape], int] | None:
    """A plain tuple's item shapes, and how many items it is known to need room for."""
    match shape:
        case Either():
            return (), 0
        case Growing():
            return [shape.item], shape.capacity
        case Record() if shape.family is tuple:
            return shape.items, len(shape.items)
        case Ref() if shape.family is tuple:
            return [shape.item], shape.length or 0
    return None


def _fit_each(parts: Sequence[Shape], offered: Shape, is_key: bool) -> tuple[Shape, ...]:
    """Fit the items of a run to a tuple's parts. Of mixed items, each need fit only some part."""
    results = {part: part for part in parts}
    for option in shapes.options(offered):
        fits = False
        for part, result in results.items():
            with suppress(Unsupported):
                results[part], fits = fitted(result, option, is_key=is_key), True
        if not fits or option == offered:
            for result in results.values():
                fitted(result, option, is_key=is_key)  # raises the reason
    return tuple(results[part] for part in parts)


def _scalar(current: Shape, offered: Scalar, is_key: bool) -> Shape:
    if is_key and offered.kind != "char":
        kind = INT if offered == LONG else Scalar(offered.kind)
        return _KEY_KINDS[max(map(_KEY_KINDS.index, (current, kind)))]
    both = offered if current == NOTHING else shapes.merged(current, offered)
    if both and offered.kind in ("int", "long", "bool"):
        return both
    raise _misfit(current, offered, is_key)


def _growing(item: Shape, length: int) -> Growing:
    needed = max(length, CAPACITIES[isinstance(item, Scalar | Either)])
    if needed > CAPACITIES[-1]:
        raise Unsupported(f"a tuple that varies in length has more than {CAPACITIES[-1]} items")
    return Growing(item, next(capacity for capacity in CAPACITIES if capacity >= needed))


def widened(shape: Shape, path: Sequence[int], *, is_key: bool) -> Shape:
    """Give more room to the tuple that `path` leads to."""
    if isinstance(shape, Growing):
        if path:
            return shape._replace(item=widened(shape.item, path[1:], is_key=is_key))
        return _growing(shape.item, shape.capacity + 1)
    assert isinstance(shape, Record)
    if not path:
        return fitted(shape, Growing(NOTHING, 0), is_key=is_key)
    items = list(shape.items)
    items[path[0]] = widened(items[path[0]], path[1:], is_key=is_key)
    return Record(shape.family, tuple(items))


def _misfit(current: Shape, offered: Shape, is_key: bool) -> Unsupported:
    subject = "a cost or key" if is_key else "a state"
    beside = "" if current == NOTHING else f" where another has {_name(current)}"
    return Unsupported(f"{subject} has {_name(offered)}{beside}")


def _name(shape: Shape) -> str:
    match shape:
        case Scalar():
            return _NAMES[shape.kind]
        case Record() | Ref():
            return f"a value of type {shape.family.__name__}"
        case Growing() | Site():
            return f"a value of type {'list' if isinstance(shape, Site) else 'tuple'}"
    return "an object"


def holds_numpy_scalars(shape: Shape) -> bool:
    if isinstance(shape, Record):
        return any(map(holds_numpy_scalars, shape.items))
    if isinstance(shape, Growing):
        return holds_numpy_scalars(shape.item)
    return isinstance(shape, Scalar) and shape.dtype is not None
