"""The layouts of a record's fields: inferred from the start states and from what is yielded.

A layout is a shape without addresses, in which equal values have equal words. Unused words are
zero, a set's members are sorted, and a float is "packed": its bytes are reversed, so that a round
number is a small word, and both zeros are one. Where a place holds complex numbers, any other
number there is made complex, since positions and directions often start as 0 and 1.

A dict is the exception. It is a list of keys and a list of values, in the order of insertion that
its user may rely on. So it is allowed only where words do not tell states apart.

Layouts are speculative. A sequence is assumed to keep the length that it has in the start state,
each place to keep its type, and a string whose length varies to be Latin-1. The step checks that,
and if it is wrong asks for a wider layout.
"""

from collections import OrderedDict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from types import CellType
from typing import Any

import numpy as np

from clew._compile.status import Unsupported
from clew._compile.types import classes, shapes, tables
from clew._compile.types.shapes import (
    BOOL,
    CHAR,
    CONTENTS,
    FLOAT,
    IDENTITY,
    INT,
    LONG,
    NOTHING,
    PACKED,
    SEQUENCES,
    SETS,
    Constant,
    Either,
    Grid,
    Growing,
    Record,
    Ref,
    Scalar,
    Shape,
    Site,
)

CAPACITIES = (8, 16, 32, 64, 256, 1024, 4096)
MOST_WORDS = 2**14  # in one record
NO_VALUE = Constant(None)
_DEEPEST = 10
_DEEPEST_GROWN = 6  # beyond this, deeper states are taken to be linked lists or trees
_LONGEST_MIXED = 4  # a longer tuple with some Nones in it is taken for a board
_KEY_KINDS: list[Shape] = [BOOL, INT, FLOAT]  # each holds those before it
_NAMES = {"int": "an integer", "long": "an integer", "bool": "a boolean", "char": "a string"}
_STATE_FIX = "build states of numbers, strings, tuples, frozensets, enums and frozen dataclasses"
_FLAT_FIX = "keep a flat tuple in place of a linked list or a tree; a search finds the path itself"


class LayoutError(Unsupported):
    """A value has no place in a state. `place` says where, as in "[1].position"."""

    def __init__(self, what: str, fix: str = _STATE_FIX, place: str = "") -> None:
        super().__init__(f"`state{place}` {what}" if place else f"a state {what}", fix)
        self.what, self.place = what, place


class TooDeep(LayoutError):
    """States link to others. Each further link would need a layout, and code, of its own."""

    def __init__(self, what: str, fix: str = _FLAT_FIX, _place: str = "") -> None:
        super().__init__(what, fix)


def _at(place: str, find: Callable[..., Shape], *arguments: Any) -> Shape:
    try:
        return find(*arguments)
    except LayoutError as error:
        raise type(error)(error.what, error.fix, place + error.place) from None


def _places(record: Record) -> list[str]:
    if record.family is dict:
        return ["", ""]
    if names := record.names or tables.part_names(record.family):
        return ["" if name == CONTENTS else f".{name}" for name in names]
    return [f"[{i}]" for i in range(len(record.items))]


def shape_of_states(states: Sequence[Any], errors: list[LayoutError] | None = None) -> Shape:
    """The layout that holds these states. Given a list of `errors`, it goes on past them."""
    return _Starts(errors).shape(states, "")


def shape_as_search_goes_on(states: Sequence[Any]) -> Shape:
    """The same, for states that may have taken NumPy's strings from the tables."""
    return _Starts(None, takes_numpy_strings=True).shape(states, "")


def with_sets_alike(layout: Shape) -> Shape:
    """Give all sets of one kind of member the same room, since members pass from one to another."""
    most: dict[Shape, int] = {}
    for part in shapes.within(layout):
        if isinstance(part, Growing) and part.family in SETS:
            most[part.item] = max(part.capacity, most.get(part.item, 0))

    def widened(shape: Shape) -> Shape:
        if isinstance(shape, Growing) and shape.family in SETS:
            return shape._replace(capacity=most[shape.item])
        if isinstance(shape, Record):
            return shape._replace(items=tuple(map(widened, shape.items)))
        return shape

    return widened(layout)


def takes_in(layout: Shape, other: Shape) -> bool:
    """Whether a layout holds all the values of another, with their types."""
    try:
        return _EAGER.fit(layout, other) == layout and not _makes_complex(layout, other)
    except Unsupported:
        return False


def _makes_complex(layout: Shape, other: Shape) -> bool:
    """Whether a layout may turn some of the plain numbers of another into complex ones."""
    if family_of(layout) is complex:
        return family_of(other) is not complex
    if isinstance(layout, Record) and isinstance(other, Record):
        return any(map(_makes_complex, layout.items, other.items))
    if isinstance(layout, Growing) and isinstance(other, Record | Growing):
        return any(_makes_complex(layout.item, item) for item in _items_of(other)[0])
    return any(family_of(part) is complex for part in shapes.within(layout))


def check_deepening(layout: Shape, wider: Shape) -> None:
    """Refuse to follow states that are nested ever deeper."""
    if _depth(wider) > max(_depth(layout), _DEEPEST_GROWN):
        raise TooDeep("is nested deeper than the start, and deeper as the search goes on")


def _depth(shape: Shape) -> int:
    if isinstance(shape, Either):
        return max(map(_depth, shape.options), default=0)
    if not isinstance(shape, Record | Growing) or shape.family is str:
        return 0
    return 1 + max(map(_depth, set(_items_of(shape)[0])), default=0)


class _Starts:
    def __init__(self, errors: list[LayoutError] | None, takes_numpy_strings: bool = False) -> None:
        self._errors, self._takes_numpy_strings = errors, takes_numpy_strings
        self._enclosing: list[type] = []

    def shape(self, values: Sequence[Any], place: str) -> Shape:
        kinds = set(map(type, values))
        shape: Shape = NOTHING
        for kind in sorted(kinds, key=repr):
            group = values if len(kinds) == 1 else [each for each in values if type(each) is kind]
            self._enclosing.append(kind)
            try:
                if len(self._enclosing) > _DEEPEST + 1:
                    raise TooDeep(f"is nested more than {_DEEPEST} deep")
                shape = _at(place, _EAGER.fit, shape, self._of_kind(kind, group, place))
            except LayoutError as error:
                if self._errors is None:
                    raise
                self._errors.append(error)
            finally:
                self._enclosing.pop()
        return shape

    def _of_kind(self, kind: type, values: Sequence[Any], place: str) -> Shape:
        if kind is int:
            return shapes.options(shapes.of_integers(values))[0]  # a larger one has no row
        if kind in (bool, float, type(None), np.float64) or issubclass(kind, np.integer | np.bool_):
            if any(each != each for each in values):
                raise LayoutError("is a NaN", "use None for a missing number", place)
            return tables.common_shape(values[:1])
        if kind is np.str_ and self._takes_numpy_strings:
            return self._of_sequences(str, values, place)
        if kind is complex:
            return Record(complex, (FLOAT, FLOAT))
        if kind in SETS:
            items = self.shape(list(chain.from_iterable(values)), f"{place}[i]")
            return _growing(items, max(map(len, values)), kind)
        if kind in SEQUENCES or classes.is_named_tuple(kind):
            return self._of_sequences(kind, values, place)
        if kind is dict:
            keys = list(chain.from_iterable(values))
            held = [each for table in values for each in table.values()]
            parts = (self.shape(each, f"{place}[i]") for each in (keys, held))
            return Record(dict, tuple(_growing(p, max(map(len, values)), list) for p in parts))
        base = classes.base_of(kind)
        if not _is_state_class(kind):
            raise _refused(kind, place)
        names = classes.field_names(values[0])
        if IDENTITY in names:
            raise _refused(kind, place)
        if not base and self._enclosing.count(kind) > 1:
            raise TooDeep(f"links one {kind.__name__} to another")
        if len(set(map(classes.field_names, values))) > 1:
            raise _different_fields(kind, place)
        fields = (
            self._of_kind(base, classes.plain_contents(values), place)
            if name == CONTENTS and base
            else self.shape(classes.column(values, name), f"{place}.{name}")
            for name in names
        )
        return Record(kind, tuple(fields), names)

    def _of_sequences(self, kind: type, values: Sequence[Any], place: str) -> Shape:
        lengths, items = set(map(len, values)), list(chain.from_iterable(values))
        is_plain = set(map(type, items)) == {int} and shapes.of_integers(items) == INT
        length = max(lengths)
        if len(lengths) == 1 and issubclass(kind, tuple) and not is_plain:
            places = _places(Record(kind, (NOTHING,) * length))
            columns = zip(zip(*values, strict=True), places, strict=True)
            parts = tuple(self.shape(column, place + each) for column, each in columns)
            is_board = len(set(parts)) == 2 and NO_VALUE in parts and length > _LONGEST_MIXED
            return Record(kind, (_EAGER.fit_all(NOTHING, parts),) * length if is_board else parts)
        item = CHAR if kind is str else INT if is_plain else self.shape(items, f"{place}[i]")
        is_fixed = len(lengths) == 1 and length
        if is_fixed:
            return _fixed(kind, item, length)
        return _growing(item, length, kind, kind is str and max(items, default="") <= "\xff")


def _refused(kind: type, place: str = "") -> LayoutError:
    what, fix = f"holds a value of type {kind.__name__}", _STATE_FIX
    if issubclass(kind, OrderedDict):
        fix = "hold a plain dict in its place"
    elif kind is np.ndarray:
        fix = "hold a tuple in its place"
    elif kind is np.str_:
        what, fix = "holds one of NumPy's strings from the start", "convert it with str()"
    elif kind is CellType:
        what = "is assigned after its object has been put in a state or a container"
        fix = "assign to a `copy.copy` of the object, before handing that on"
    elif kind is object or (classes.is_plain_class(kind) and classes.has_identity(kind)):
        what = f"{'holds an object' if kind is object else what}, which is equal only to itself"
        fix = "make it a frozen dataclass, or number the objects and hold the number"
    return LayoutError(what, fix, place)


def _different_fields(kind: type, place: str = "") -> LayoutError:
    what = f"holds instances of {kind.__name__} that have different attributes"
    return LayoutError(what, "set every attribute in `__init__`", place)


def _fixed(family: type, item: Shape, length: int) -> Shape:
    return CHAR if family is str and length == 1 else Record(family, (item,) * length)


def _growing(item: Shape, length: int, family: type, is_narrow: bool = False) -> Growing:
    needed = max(length, CAPACITIES[isinstance(item, Scalar) or item == NOTHING])
    if needed > CAPACITIES[-1]:
        raise LayoutError(f"varies in length and has more than {CAPACITIES[-1]} items")
    capacity = next(capacity for capacity in CAPACITIES if capacity >= needed)
    return Growing(item, capacity, family, is_narrow)


def family_of(shape: Shape) -> type:
    """The Python type of a shape's values."""
    match shape:
        case Scalar():
            return {"bool": bool, "char": str, "int": int, "long": int}.get(shape.kind, float)
        case Constant():
            return type(shape.value) if shape.origin in ("code", "table") else object
        case Grid():
            return {"bytes": bytes, "bytearray": bytearray}.get(shape.dtype, np.ndarray)
    return object if isinstance(shape, Either) else shape.family


def category(family: type) -> str:
    """Values of different categories are never equal, so a tag can tell them apart."""
    if issubclass(family, int | float | complex):
        return "number"
    if base := str if family is np.str_ else classes.base_of(family):
        return "set" if base in SETS else base.__name__
    if classes.is_enum(family) or classes.has_generated_equality(family):
        return f"class {family.__qualname__}"
    return family.__name__ if family in (bytes, type(None)) else "object"


def category_of(shape: Shape) -> str:
    return category(family_of(shape))


class Fitter:
    """Widens layouts to hold the values of other shapes.

    Unless it `is_eager`, a place gains no new category of value until the step has met one there.
    In a key, unlike a state, numbers of different types may share a place.
    """

    def __init__(self, *, is_key: bool, is_eager: bool) -> None:
        self._is_key, self._is_eager = is_key, is_eager

    def fit_all(self, layout: Shape, others: Sequence[Shape]) -> Shape:
        for other in dict.fromkeys(others):
            layout = self.fit(layout, other)
        return layout

    def _joined(self, layouts: Sequence[Shape]) -> Shape:
        return Fitter(is_key=self._is_key, is_eager=True).fit_all(NOTHING, layouts)

    def fit(self, layout: Shape, offered: Shape) -> Shape:
        """The layout that holds its own values and those of the shape `offered`."""
        if isinstance(offered, Either):
            return self.fit_all(layout, offered.options)
        if isinstance(offered, Constant) and family_of(offered) in (int, float):
            return layout  # a huge integer: if this path is ever taken, Python decides
        offered = _without_addresses(offered)
        options = {category_of(option): option for option in shapes.options(layout)}
        key = category_of(offered)
        if key in options:
            options[key] = self._fit_alike(options[key], offered)
        else:
            first = self._first(offered)
            others = options.keys() - {"NoneType"}
            if not self._is_eager and (others or offered == NO_VALUE):
                return layout
            if others and offered != NO_VALUE and "object" in (key, *others):
                raise _conflict(options[others.pop()], offered)
            options[key] = first
        ordered = tuple(options[key] for key in sorted(options))
        return ordered[0] if len(ordered) == 1 else Either(ordered)

    def _first(self, offered: Shape) -> Shape:
        """The layout of a place where nothing has been yet."""
        match offered:
            case Scalar() if self._is_key and offered != CHAR:
                return INT if offered == LONG else Scalar(offered.kind)
            case Scalar("float"):
                return PACKED._replace(dtype=offered.dtype)
            case Scalar() | Constant(None):
                return offered
            case Growing():
                return offered._replace(item=self.fit(NOTHING, offered.item))
            case Ref():
                item = _at("[i]", self.fit, NOTHING, offered.item)
                if offered.length and offered.family not in SETS:
                    return _fixed(offered.family, item, offered.length)
                is_narrow = offered.family is str and not self._is_key
                return _growing(item, offered.length or 0, offered.family, is_narrow)
            case Record() if _is_state_record(offered):
                return self._fit_parts(
                    offered._replace(items=(NOTHING,) * len(offered.items)), offered
                )
        raise _refused(family_of(offered))

    def _fit_parts(self, layout: Record, offered: Record) -> Record:
        triples = zip(_places(layout), layout.items, offered.items, strict=True)
        return layout._replace(items=tuple(_at(at, self.fit, old, new) for at, old, new in triples))

    def _fit_alike(self, layout: Shape, offered: Shape) -> Shape:
        family = family_of(layout)
        if isinstance(layout, Scalar) and isinstance(offered, Scalar) and family is not str:
            number = self._first(offered)
            if self._is_key:
                return max(layout, number, key=_KEY_KINDS.index)
            if both := shapes.merged(layout, number):
                return both
        if {family, family_of(offered)} in ({complex, int}, {complex, float}):
            numbers = [each for each in (layout, offered) if each in (INT, FLOAT, PACKED)]
            if numbers:
                return self._first(Record(complex, (FLOAT, FLOAT)))
        if family is not family_of(offered):
            raise _conflict(layout, offered)
        if isinstance(layout, Record) and isinstance(offered, Record):
            if layout.names != offered.names:
                raise _different_fields(family)
            if len(layout.items) == len(offered.items):
                return self._fit_parts(layout, offered)
        if family not in (*SEQUENCES, *SETS):
            return layout
        (old, had), (new, has) = _items_of(layout), _items_of(offered)
        is_fixed = not isinstance(layout, Growing) and not isinstance(offered, Growing)
        is_kept = is_fixed and had and has in (None, had)
        if family is str:
            is_narrow = not self._is_key and all(
                each.is_narrow for each in (layout, offered) if isinstance(each, Growing)
            )
            return layout if is_kept else _growing(CHAR, max(had or 0, has or 0), str, is_narrow)
        if is_kept and had:
            if family is not tuple:
                return _fixed(family, _at("[i]", self.fit_all, old[0], new), had)
            return Record(tuple, self._fit_each(old, new[0]))
        item = _at("[i]", self.fit_all, _at("[i]", self._joined, old), new)
        return _growing(item, max(had or 0, has or 0), family)

    def _fit_each(self, parts: Sequence[Shape], offered: Shape) -> tuple[Shape, ...]:
        """Fit a span's items to a tuple's parts. Of mixed items, each need fit only some part."""
        results = {part: part for part in parts}
        for option in shapes.options(offered):
            fits = False
            for part, result in results.items():
                with suppress(Unsupported):
                    results[part], fits = self.fit(result, option), True
            if not fits or option == offered:
                for result in results.values():
                    _at("[i]", self.fit, result, option)  # raises the reason
        fitted = tuple(results[part] for part in parts)
        if any(isinstance(part, Growing) for part in fitted) and not isinstance(offered, Either):
            return (self._joined(fitted),) * len(parts)
        return fitted

    def widened(self, layout: Shape, path: Sequence[int], wanted: Shape) -> Shape:
        """Make the place that `path` leads to hold values of the shape `wanted`.

        A step `~i` in the path is item i of a tuple whose items move, so those like it widen too.
        """
        if not path:
            return self.fit(layout, wanted)
        if isinstance(layout, Growing):
            return layout._replace(item=self.widened(layout.item, path[1:], wanted))
        assert isinstance(layout, Record | Either)
        parts = list(layout.items if isinstance(layout, Record) else layout.options)
        index = max(path[0], ~path[0])
        old, new = parts[index], self.widened(parts[index], path[1:], wanted)
        for i, part in enumerate(parts):
            if i == index or (path[0] < 0 and category_of(part) == category_of(old)):
                parts[i] = self.fit(part, new) if i != index else new
        if isinstance(layout, Either):
            return Either(tuple(parts))
        return layout._replace(items=tuple(parts))


_EAGER = Fitter(is_key=False, is_eager=True)


def _without_addresses(shape: Shape) -> Shape:
    """Lists, sets, dicts and bytes, as the items that they hold."""
    match shape:
        case Site() if shape.family is list:
            shape.relied_on = True
            return Ref(list, shape.item)
        case Record() if shape.family in SETS:
            return Ref(shape.family, _items_of(_without_addresses(shape.items[0]))[0][0])
        case Record(items=(keys, _, _, values)) if shape.family is dict:
            held = (_items_of(_without_addresses(each))[0][0] for each in (keys, values))
            return Record(dict, tuple(Ref(list, each) for each in held))
        case Grid("bytes"):
            return Ref(bytes, INT)
    return shape


def _is_state_class(kind: type) -> bool:
    is_plain = classes.is_plain_class(kind) and not issubclass(kind, OrderedDict)
    return is_plain or classes.is_enum(kind)


def _is_state_record(record: Record) -> bool:
    if record.names:
        return _is_state_class(record.family) and IDENTITY not in record.names
    return record.family in (*SEQUENCES, complex, dict) or classes.is_named_tuple(record.family)


def _items_of(shape: Shape) -> tuple[Sequence[Shape], int | None]:
    """The shapes of a sequence's items, and how many it needs room for if that is known."""
    match shape:
        case Growing():
            return [shape.item], shape.capacity
        case Record():
            return shape.items, len(shape.items)
        case Ref():
            return [shape.item], shape.length
    return [CHAR], 1


def _conflict(layout: Shape, offered: Shape) -> LayoutError:
    def name(shape: Shape) -> str:
        if isinstance(shape, Scalar):
            return _NAMES.get(shape.kind, "a float")
        return f"a value of type {family_of(shape).__name__}"

    return LayoutError(
        f"is {name(offered)} in one state and {name(layout)} in another",
        "give it one type in the start and in every move: False or 0.0 may be meant for 0, "
        "or a named tuple for a plain one",
    )


def unhashable_types(layout: Shape) -> Iterator[type]:
    """The types in a layout that make its values unhashable."""
    if isinstance(layout, Record | Growing) and layout.family.__hash__ is None:
        yield layout.family
    elif isinstance(layout, Growing):
        yield from unhashable_types(layout.item)
    elif isinstance(layout, Either) or (isinstance(layout, Record) and not layout.names):
        for part in layout.options if isinstance(layout, Either) else layout.items:
            yield from unhashable_types(part)


def holds_numpy_scalars(layout: Shape) -> bool:
    return any(isinstance(part, Scalar) and part.dtype for part in shapes.within(layout))
