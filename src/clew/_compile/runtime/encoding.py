"""Python's side of records: states to rows and back, a column at a time."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import accumulate, chain, islice, pairwise
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew._compile.lowering import int128
from clew._compile.types import classes, state_layout, tables
from clew._compile.types.shapes import (
    CHAR,
    CONTENTS,
    IDENTITY,
    LONG,
    SEQUENCES,
    SETS,
    Constant,
    Either,
    Growing,
    Record,
    Scalar,
    Shape,
    width,
)

Rows = NDArray[np.int64]

_UTF_32 = "utf-32-le", "surrogatepass"
_BUILT_IN = {kind.__name__: kind for kind in (*SEQUENCES, *SETS, complex, dict)}


def encode(shape: Shape, states: Sequence[Any]) -> Rows:
    """One row for each state. Raises OverflowError if a state does not fit the layout."""
    rows = np.zeros((len(states), width(shape)), np.int64)
    if not states:
        return rows
    kinds = set(map(type, states))
    match shape:
        case Scalar():
            return _encode_scalars(shape, states, kinds)
        case Constant():
            _require(kinds == {type(None)})
        case Either():
            tags = {state_layout.category_of(option): i for i, option in enumerate(shape.options)}
            tag_of = {kind: tags.get(state_layout.category(kind), -1) for kind in kinds}
            _require(-1 not in tag_of.values())
            rows[:, 0] = [tag_of[type(state)] for state in states]
            for tag, option in enumerate(shape.options):
                chosen = np.flatnonzero(rows[:, 0] == tag).tolist()
                rows[chosen, 1 : 1 + width(option)] = encode(option, [states[i] for i in chosen])
        case Record():
            if shape.family is complex:
                _require(kinds <= {complex, float, int} and all(complex(z) == z for z in states))
                return _encode_records(shape, list(map(complex, states)))
            _require(all(_is_stored_as(kind, shape.family) for kind in kinds))
            return _encode_records(shape, states)
        case Growing():
            _require(all(_is_stored_as(kind, shape.family) for kind in kinds))
            rows[:, 0] = list(map(len, states))
            _require(rows[:, 0].max() <= shape.capacity)
            items = _encode_items(shape.family, shape.item, states)
            if shape.is_narrow:
                _require((items < 256).all())
                slots = np.zeros((len(states), shape.capacity), np.uint8)
                slots[_used(shape, rows)] = items.ravel()
                return np.hstack([rows[:, :1], slots.view("<i8")])
            if shape.family in SETS:
                owners = np.arange(len(states)).repeat(rows[:, 0])
                items = items[np.lexsort([*items.T[::-1], owners])]
            rows[:, 1:][_used(shape, rows)] = items.ravel()
    return rows


def shares_parts(state: Any) -> bool:
    """Whether a state holds the very same list, set or dict in two places."""
    waiting, met = [state], set()
    for part in waiting:
        if isinstance(part, list | set | dict):
            if id(part) in met:
                return True
            met.add(id(part))
        if isinstance(part, list | tuple | dict):
            waiting += dict.values(part) if isinstance(part, dict) else part
        if classes.is_plain_class(type(part)) and not classes.is_named_tuple(type(part)):
            names = set(classes.field_names(part)) - {CONTENTS, IDENTITY}
            waiting += (classes.column([part], name)[0] for name in names)
    return False


def _encode_items(family: type, item: Shape, states: Sequence[Any]) -> Rows:
    """A row for each item of each state."""
    if family is str and item == CHAR:
        return code_points(states)[:, None]
    return encode(item, list(chain.from_iterable(states)))


def code_points(texts: Sequence[str]) -> Rows:
    """A word for each character of each string."""
    return np.frombuffer("".join(texts).encode(*_UTF_32), "<u4").astype(np.int64)


def _texts(words: Rows, lengths: Sequence[int]) -> list[Any]:
    """Undo `code_points`."""
    whole = words.astype("<u4").tobytes().decode(*_UTF_32)
    return [whole[first:last] for first, last in pairwise(accumulate(lengths, initial=0))]


def _is_stored_as(kind: type, family: type) -> bool:
    """Whether a value of one type has the row of an equal value of the other, as a goal may."""
    are_tuples = all(each is tuple or classes.is_named_tuple(each) for each in (kind, family))
    are_sets, are_strings = kind in SETS and family in SETS, kind is np.str_ and family is str
    return kind is family or are_tuples or are_sets or are_strings


def _encode_scalars(shape: Scalar, states: Sequence[Any], kinds: set[type]) -> Rows:
    if shape == CHAR:
        _require(kinds <= {str, np.str_} and set(map(len, states)) == {1})
        return code_points(states)[:, None]
    if shape.kind == "packed":
        _require(kinds <= {float, np.float64} and all(each == each for each in states))
        return (np.array(states, np.float64) + 0.0).view(np.int64).byteswap()[:, None]
    _require(all(kind in (int, bool) or issubclass(kind, np.integer | np.bool_) for kind in kinds))
    if shape == LONG:
        return int128.to_rows(list(map(int, states)))
    _require(shape.kind == "int" or set(states) <= {0, 1})
    return np.fromiter(map(int, states), np.int64, len(states))[:, None]


def _encode_records(shape: Record, states: Sequence[Any]) -> Rows:
    columns: Sequence[Sequence[Any]]
    if shape.names:
        _require(set(map(classes.field_names, states)) == {shape.names})
        columns = [
            classes.plain_contents(states) if name == CONTENTS else classes.column(states, name)
            for name in shape.names
        ]
    elif shape.family is complex:
        columns = tables.columns(complex, states)
    elif shape.family is dict:
        columns = [[list(each) for each in states], [list(each.values()) for each in states]]
    else:
        _require(set(map(len, states)) == {len(shape.items)})
        if len(set(shape.items)) == 1:
            items = _encode_items(shape.family, shape.items[0], states)
            return items.reshape(len(states), width(shape))
        columns = [list(map(itemgetter(i), states)) for i in range(len(shape.items))]
    return np.hstack([np.zeros((len(states), 0), np.int64), *map(encode, shape.items, columns)])


def _require(fits: object) -> None:
    if not fits:
        raise OverflowError("a state does not fit the rows of this search")


def _used(shape: Growing, rows: Rows) -> NDArray[np.bool_]:
    """Which words, or which bytes of a narrow string, hold a growing sequence's items."""
    return np.arange(shape.capacity * width(shape.item)) < rows[:, :1] * width(shape.item)


def decode(shape: Shape, rows: Rows) -> list[Any]:
    """The states that begin the rows."""
    match shape:
        case Scalar():
            return _decode_scalars(shape, rows)
        case Either():
            states: list[Any] = [None] * len(rows)
            for tag, option in enumerate(shape.options):
                chosen = np.flatnonzero(rows[:, 0] == tag)
                for i, state in zip(chosen.tolist(), decode(option, rows[chosen, 1:]), strict=True):
                    states[i] = state
            return states
        case Growing():
            lengths = rows[:, 0].tolist()
            slots = rows[:, 1 : width(shape)]
            if shape.is_narrow:
                slots = np.ascontiguousarray(slots, "<i8").view(np.uint8)
            slots = slots[_used(shape, rows)]
            if shape.family is str:
                return _texts(slots, lengths)
            items = iter(decode(shape.item, slots.reshape(sum(lengths), width(shape.item))))
            if lengths and min(lengths) == max(lengths) > 0:
                return _built(shape.family, list(zip(*[items] * lengths[0], strict=True)))
            return _built(shape.family, [tuple(islice(items, length)) for length in lengths])
        case Record() if shape.names:
            return [
                classes.rebuilt(shape.family, shape.names, each) for each in _parts(shape, rows)
            ]
        case Record() if shape.family is str:
            return _texts(rows[:, : len(shape.items)], [len(shape.items)] * len(rows))
        case Record():
            return _built(shape.family, _parts(shape, rows))
    return [None] * len(rows)


def _decode_scalars(shape: Scalar, rows: Rows) -> list[Any]:
    if shape == LONG:
        return int128.from_rows(rows)
    words = rows[:, 0]
    if shape == CHAR:
        return list(map(chr, words.tolist()))
    if shape.kind == "packed":
        return list(words.byteswap().view(np.float64).tolist())
    return list((words != 0 if shape.kind == "bool" else words).tolist())


def _parts(shape: Record, rows: Rows) -> list[tuple[Any, ...]]:
    count, alike = len(shape.items), set(shape.items)
    if count > len(rows) and len(alike) == 1:  # too many columns to decode one at a time
        items = rows[:, : width(shape)].reshape(len(rows) * count, width(shape.items[0]))
        return list(zip(*[iter(decode(shape.items[0], items))] * count, strict=True))
    offsets = accumulate(map(width, shape.items), initial=0)
    columns = [decode(part, rows[:, at:]) for part, at in zip(shape.items, offsets, strict=False)]
    return list(zip(*columns, strict=True)) if columns else [()] * len(rows)


def _built(family: Any, tuples: list[tuple[Any, ...]]) -> list[Any]:
    if family is tuple:
        return tuples
    if family is complex:
        return [complex(*parts) for parts in tuples]
    if family is dict:
        return [dict(zip(*parts, strict=True)) for parts in tuples]
    is_named = issubclass(family, tuple)  # its `_make` would be thrice as slow
    return list(map(partial(tuple.__new__, family) if is_named else family, tuples))


def stored_form(shape: Shape) -> Any:
    """A state's layout as plain data. Checkpoints hold this, so it must stay readable.

    It is a scalar's kind, None, ["either", options], ["tuple", class name, parts],
    ["object", class name, parts, names], or ["growing", item, capacity], which is followed by
    the name of the class unless that is tuple, or by "latin-1" for a narrow string.
    """
    match shape:
        case Scalar():
            return shape.kind
        case Either() if shape.options:
            return ["either", list(map(stored_form, shape.options))]
        case Record():
            form = [shape.family.__name__, list(map(stored_form, shape.items))]
            return ["object", *form, list(shape.names)] if shape.names else ["tuple", *form]
        case Growing():
            name = "latin-1" if shape.is_narrow else shape.family.__name__
            family = [] if shape.family is tuple else [name]
            return ["growing", stored_form(shape.item), shape.capacity, *family]
    return None if isinstance(shape, Constant) else "int"


def decode_stored(form: Any, rows: Rows, named: Mapping[str, type]) -> list[Any]:
    """Decode rows by their `stored_form`. Raises KeyError for a class that is not `named`."""

    def class_of(name: str = "tuple") -> type:
        return _BUILT_IN.get(name) or named[name]

    def shape_of(form: Any) -> Shape:
        match form:
            case ["either", options]:
                return Either(tuple(map(shape_of, options)))
            case ["growing", "char", capacity, "latin-1"]:
                return Growing(CHAR, capacity, str, is_narrow=True)
            case ["growing", item, capacity, *family]:
                return Growing(shape_of(item), capacity, class_of(*family))
            case [_, family, parts, *names]:
                return Record(class_of(family), tuple(map(shape_of, parts)), tuple(*names))
        return Constant(None) if form is None else Scalar(form)

    return decode(shape_of(form), rows)
