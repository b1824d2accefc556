"""How values lie in memory, as runs of 64-bit words, and the shape that holds either of two."""

import math
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache, reduce
from typing import Any, NamedTuple, TypeAlias

from clew._compile.status import Unsupported

LOWEST, HIGHEST = -(2**63), 2**63 - 1
SETS = (set, frozenset)
SEQUENCES = (tuple, list, str, bytes)
NESTING_FIX = "nest no tuple or object in another of its kind; keep a flat tuple or list"
LINKS_FIX = "number the objects, and link the numbers"
_DEEPEST, _MOST_OBJECTS = 14, 32

# Fields that objects have besides their attributes.
CONTENTS = "<contents>"  # of a subclass of a built-in container: the plain container
IDENTITY = "<identity>"  # of an object that is equal only to itself: a number that no other has
ORDINAL = "<ordinal>"  # of a member of an enum: its place among the members, or a flag's bits


def fits_long(number: float) -> bool:
    return -(1 << 127) <= number < 1 << 127


class Dtype(NamedTuple):
    """Marks a NumPy scalar. Arithmetic that would leave its range is left to Python."""

    low: int
    high: int
    sure: bool = True  # if not, the value may be a plain number, or of a wider dtype


class Scalar(NamedTuple):
    """A number or one character. Within a state, a float is "packed": see `state_layout`."""

    kind: str  # "int", "long" (see `int128`), "bool", "float", "packed" or "char"
    dtype: Dtype | None = None


class Record(NamedTuple):
    """A fixed number of parts side by side: a tuple, a `Struct`, or an object's named fields."""

    family: type
    items: tuple["Shape", ...]
    names: tuple[Any, ...] = ()


class Ref(NamedTuple):
    """The address and length of a span of items that never change."""

    family: type
    item: "Shape"
    length: int | None = None


class Growing(NamedTuple):
    """A sequence or a set within a state: a length and `capacity` slots.

    In a string that `is_narrow`, a slot is a byte: see `narrow_text`.
    """

    item: "Shape"
    capacity: int
    family: type = tuple
    is_narrow: bool = False


class Grid(NamedTuple):
    """The address and dimensions of a contiguous NumPy array, or of bytes."""

    dtype: str  # NumPy's name, or "bytes"
    ndim: int


class Either(NamedTuple):
    """A tag, then a value in the shape that it selects."""

    options: tuple["Shape", ...]


class Constant(NamedTuple):
    """A value that takes no words.

    Its `origin` is "code" for a constant, "table" for a function or class found among data, "read"
    if `value` numbers a read of the environment, or "refused" if `value` says why it has no shape.
    """

    value: Any
    origin: str = "code"


class Pass:
    """One pass of a translation. It is stale if it inferred something that its code contradicts."""

    is_stale = False


class Site:
    """An allocation site: what is known of all the lists, or variables, that are made there.

    As a shape it is the address of a list's header, or of a variable. Only those that are stored in
    memory are `boxed` like that; the rest stay in registers. Sites whose values meet in memory are
    unified, and from then on share their attributes.
    """

    def __init__(self, current: Pass, family: type = list) -> None:
        self.current, self.family = current, family
        self.item: Shape = NOTHING
        self.boxed = False
        self.is_elastic = False  # its lists are resized, so paths that meet differ in their lengths
        self.is_published = False  # its lists may be handed on in states, and then must not change
        self.is_written = False  # its lists are changed after they are made
        self.relied_on = False  # code has been emitted for this item shape
        self.group = [self]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Site) and self.group is other.group

    def __hash__(self) -> int:
        return id(self.current)

    def admit(self, shape: "Shape") -> "Shape":
        """Make room for values of `shape`, and return the shape of the items."""
        while (wider := join(old := self.item, shape)) != self.item:
            if self.item is not old:  # joining has unified this very site with another
                shape = wider
                continue
            _check_growth(wider)
            self.item = wider
            self.current.is_stale |= self.relied_on
        self.relied_on = True
        return self.item

    def set_flag(self, name: str) -> None:
        """Set `boxed` or `is_published`, which changes the code of all that uses the site."""
        self.current.is_stale |= not getattr(self, name)
        setattr(self, name, True)

    def unify(self, other: "Site") -> None:
        item = other.item
        for flag in ("boxed", "is_elastic", "is_published", "is_written"):
            setattr(self, flag, getattr(self, flag) or getattr(other, flag))
        self.group += (members := other.group)
        for member in members:
            member.__dict__ = self.__dict__
        self.current.is_stale = True
        self.admit(item)


Shape: TypeAlias = Scalar | Record | Ref | Growing | Grid | Either | Constant | Site

INT, BOOL, FLOAT, CHAR = Scalar("int"), Scalar("bool"), Scalar("float"), Scalar("char")
LONG, PACKED = Scalar("long"), Scalar("packed")
TEXT = Ref(str, CHAR)
NOTHING: Shape = Either(())  # the items of what is always empty
INDEX = Ref(list, INT)  # either half of the hash index of a set or dict
HUGE = Constant(math.inf)  # a table's integer that is too large to load
INT64 = Dtype(LOWEST, HIGHEST)
OTHER_DTYPE = Dtype(0, 1)  # for NumPy's booleans and doubles, which need no range
NUMPY_CHAR = Scalar("char", OTHER_DTYPE)  # only in a table's shape: see `with_plain_strings`


@lru_cache(maxsize=1024)
def width(shape: Shape) -> int:
    """How many words a value takes."""
    match shape:
        case Record():
            return sum(map(width, shape.items))
        case Ref() | Scalar("long"):
            return 2
        case Growing():
            return 1 + shape.capacity * width(shape.item) // (8 if shape.is_narrow else 1)
        case Grid():
            return 1 + shape.ndim
        case Either():
            return 1 + max(map(width, shape.options), default=0)
        case Constant():
            return 0
    return 1


def of_integers(numbers: Collection[int]) -> Shape:
    """The narrowest shape for Python's integers, of which HUGE stands for those too large."""
    least, most = min(numbers, default=0), max(numbers, default=0)
    if fits_long(least) and fits_long(most):
        return INT if least >= LOWEST and most <= HIGHEST else LONG
    return Either((of_integers(list(filter(fits_long, numbers))), HUGE))


def is_one_word(shape: Shape) -> bool:
    """Whether it is a number whose word is equal to another's exactly when the numbers are."""
    return isinstance(shape, Scalar) and shape.kind in ("int", "bool", "char")


def is_in_arena(shape: Shape) -> bool:
    """Whether a value may point to memory that compiled code has allocated."""
    return any(
        isinstance(part, Ref | Site) or (isinstance(part, Record) and IDENTITY in part.names)
        for part in within(shape)
    )


def options(shape: Shape) -> tuple[Shape, ...]:
    return shape.options if isinstance(shape, Either) else (shape,)


def within(shape: Shape) -> Iterator[Shape]:
    """A shape and all those that it is made of."""
    yield shape
    if isinstance(shape, Ref | Growing):
        yield from within(shape.item)
    elif isinstance(shape, Record | Either):
        for part in shape.items if isinstance(shape, Record) else shape.options:
            yield from within(part)


def _check_growth(shape: Shape, depth: int = 0) -> None:
    """A linked structure would make a shape larger in each pass, and every pass slower."""
    if depth > _DEEPEST:
        raise Unsupported("its values may be nested to any depth", NESTING_FIX)
    if sum(getattr(each, "origin", "") == "read" for each in options(shape)) > _MOST_OBJECTS:
        raise Unsupported("it follows links from one outside object to another", LINKS_FIX)
    depth += 3 if isinstance(shape, Either) else 1  # each choice of shapes multiplies the code
    for option in options(shape):
        if isinstance(option, Record | Ref):
            for part in option.items if isinstance(option, Record) else [option.item]:
                _check_growth(part, depth)


def join(first: Shape, second: Shape) -> Shape:
    """The narrowest shape that holds the values of both."""
    if first == second:
        return first
    joined = list(options(first))
    for new in options(second):
        for i, old in enumerate(joined):
            if (both := merged(old, new)) is not None:
                joined[i] = both
                break
        else:
            joined.append(new)
    return joined[0] if len(joined) == 1 else Either(tuple(joined))


def join_all(shapes: Iterable[Shape]) -> Shape:
    return reduce(join, dict.fromkeys(shapes), NOTHING)


def merged(first: Shape, second: Shape) -> Shape | None:
    """The shape that holds both without a tag, if they are of one Python type."""
    match first, second:
        case _ if first == second:
            return first
        case Scalar(), Scalar() if first.kind == second.kind:
            return Scalar(first.kind, either_dtype(first.dtype, second.dtype))
        case Scalar(), Scalar() if {first.kind, second.kind} == {"int", "long"}:
            if first.dtype or second.dtype:
                raise Unsupported("it mixes NumPy's integers with others beyond 64 bits")
            return LONG
        case (Scalar("char") as character, Ref() as text) | (
            Ref() as text,
            Scalar("char") as character,
        ):
            return Ref(str, join(character, text.item)) if text.family is str else None
        case Record() | Ref(), Record() | Ref() if first.family is not second.family:
            return None
        case Site(), Site() if first.family is second.family:
            first.unify(second)
            return first
        case Record(), Record() if _outline(first) == _outline(second):
            return first._replace(items=tuple(map(join, first.items, second.items)))
        case Record() | Ref(), Record() | Ref() if first.family in SEQUENCES:
            one, other = as_span(first), as_span(second)
            length = one.length if one.length == other.length else None
            return Ref(one.family, join(one.item, other.item), length)
    return None


def _outline(record: Record) -> tuple[Any, ...]:
    """What records must share to be merged. A set that can change is not merged with a table."""
    is_own = record.family in (dict, *SETS) and isinstance(record.items[0], Site)
    return len(record.items), record.names, is_own


def as_span(shape: Record | Ref) -> Ref:
    if isinstance(shape, Ref):
        return shape
    return Ref(shape.family, join_all(shape.items), len(shape.items))


def either_dtype(first: Dtype | None, second: Dtype | None) -> Dtype | None:
    """The mark for a value that has one of two marks: the range that is safe for both."""
    if first == second:
        return first
    marks = [mark for mark in (first, second) if mark]
    check_signs(marks)
    return Dtype(max(mark.low for mark in marks), min(mark.high for mark in marks), sure=False)


def check_signs(marks: list[Dtype]) -> None:
    if len({mark.high > HIGHEST for mark in marks}) > 1:
        raise Unsupported("it mixes NumPy's uint64 with another integer dtype")


def unbounded(shape: Shape) -> Shape:
    """The shape for copies of a state's items, where no capacity should limit them."""
    match shape:
        case Growing() if shape.family in SETS:
            return Record(shape.family, (Ref(list, unbounded(shape.item)), INDEX, INDEX))
        case Growing():
            return Ref(shape.family, unbounded(shape.item))
        case Record(items=(keys, values)) if shape.family is dict:
            return Record(dict, (unbounded(keys), INDEX, INDEX, unbounded(values)))
        case Record() if shape.family in (list, str, bytes):
            return Ref(shape.family, join_all(map(unbounded, shape.items)), len(shape.items))
        case Record():
            return shape._replace(items=tuple(map(unbounded, shape.items)))
        case Either():
            return Either(tuple(map(unbounded, shape.options)))
        case Scalar("packed"):
            return Scalar("float", shape.dtype)
    return shape


def with_plain_strings(shape: Shape) -> Shape:
    """A table's shape for compiled code, to which NumPy's strings are Python's."""
    match shape:
        case Ref():
            return shape._replace(item=with_plain_strings(shape.item))
        case Record():
            return shape._replace(items=tuple(map(with_plain_strings, shape.items)))
        case Either():
            return Either(tuple(map(with_plain_strings, shape.options)))
        case Scalar("char"):
            return CHAR
    return shape


def immutable(shape: Shape) -> Shape:
    """The shape for a deep copy in which no list can be changed."""
    match shape:
        case Site() if shape.family is list:
            shape.relied_on = True
            return Ref(list, immutable(shape.item))
        case Site():
            raise Unsupported("it keeps a value whose attributes or variables are assigned later")
        case Ref():
            return shape._replace(item=immutable(shape.item))
        case Record():
            return shape._replace(items=tuple(map(immutable, shape.items)))
        case Either():
            return join_all(map(immutable, shape.options))
    return shape


def same_words(first: Shape, second: Shape) -> bool:
    """Whether values of the first shape become values of the second by copying their words."""
    if isinstance(first, Scalar) and isinstance(second, Scalar):
        return first.kind == second.kind
    return first == second
