"""How values lie in memory, as runs of 64-bit words, and the shape that holds either of two."""

from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache, reduce
from typing import Any, NamedTuple, TypeAlias

from clew._compile.status import Unsupported

LOWEST, HIGHEST = -(2**63), 2**63 - 1


def fits_long(number: float) -> bool:
    return -(1 << 127) <= number < 1 << 127


class Dtype(NamedTuple):
    """Marks a NumPy scalar. Arithmetic that would leave its range is left to Python."""

    low: int
    high: int
    sure: bool = True  # if not, the value may be a plain number, or of a wider dtype


class Scalar(NamedTuple):
    kind: str  # "int", "long" (see `longs`), "bool", "float" or "char"
    dtype: Dtype | None = None


class Record(NamedTuple):
    """A fixed number of parts side by side: a tuple, or the parts of a `Struct`."""

    family: type
    items: tuple["Shape", ...]


class Ref(NamedTuple):
    """The address and length of a run of items that never change."""

    family: type
    item: "Shape"
    length: int | None = None


class Growing(NamedTuple):
    """A tuple within a record: a length and `capacity` slots."""

    item: "Shape"
    capacity: int


class Grid(NamedTuple):
    """The address and dimensions of a contiguous NumPy array, or of bytes."""

    dtype: str  # NumPy's name, or "bytes"
    ndim: int


class Either(NamedTuple):
    """A tag, then a value in the shape that it selects."""

    options: tuple["Shape", ...]


class Constant(NamedTuple):
    value: Any


class Site:
    """What is known of all the lists that one place in the code makes.

    As a shape it is the address of such a list's header. Only a list that is put inside another
    is `boxed` like that; the headers of the rest stay in registers.
    """

    def __init__(self) -> None:
        self.item: Shape = NOTHING
        self.boxed = False
        self.is_elastic = False  # its lists are resized, so paths that meet differ in their lengths
        self.relied_on = False  # code has been emitted for this item shape


Shape: TypeAlias = Scalar | Record | Ref | Growing | Grid | Either | Constant | Site

INT, BOOL, FLOAT, CHAR = Scalar("int"), Scalar("bool"), Scalar("float"), Scalar("char")
LONG = Scalar("long")
TEXT = Ref(str, CHAR)
NOTHING: Shape = Either(())  # the items of what is always empty
HUGE = Constant(OverflowError)  # a table's integer that is too large to load
INT64 = Dtype(LOWEST, HIGHEST)
OTHER_DTYPE = Dtype(0, 1)  # for NumPy's booleans and doubles, which need no range


@lru_cache(maxsize=1024)
def width(shape: Shape) -> int:
    """How many words a value takes."""
    match shape:
        case Record():
            return sum(map(width, shape.items))
        case Ref() | Scalar("long"):
            return 2
        case Growing():
            return 1 + shape.capacity * width(shape.item)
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
    return isinstance(shape, Scalar) and shape.kind not in ("float", "long")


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
        case (Scalar("char"), Ref() as text) | (Ref() as text, Scalar("char")):
            return TEXT if text.family is str else None
        case Record() | Ref(), Record() | Ref() if first.family is not second.family:
            return None
        case Record(), Record() if len(first.items) == len(second.items):
            return Record(first.family, tuple(map(join, first.items, second.items)))
        case Record() | Ref(), Record() | Ref():
            one, other = as_span(first), as_span(second)
            length = one.length if one.length == other.length else None
            return Ref(one.family, join(one.item, other.item), length)
    return None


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
        case Growing():
            return Ref(tuple, unbounded(shape.item))
        case Record():
            return Record(shape.family, tuple(map(unbounded, shape.items)))
    return shape


def same_words(first: Shape, second: Shape) -> bool:
    """Whether values of the first shape become values of the second by copying their words."""
    if isinstance(first, Scalar) and isinstance(second, Scalar):
        return first.kind == second.kind
    return first == second
