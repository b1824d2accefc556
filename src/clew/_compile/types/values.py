"""What the translator knows of a Python value: its type, and the registers that will hold it.

Lists, cells, iterators and frames are mutable here as they are in Python, so aliasing needs no
analysis. A `FrameCopy` copies them where a path forks.
"""

import struct
from collections.abc import Callable, Iterable, Sequence
from types import CellType, FunctionType, GeneratorType
from typing import Any, NamedTuple, Self, TypeAlias, cast

from clew._compile.frontend.bytecode import Op
from clew._compile.frontend.control_flow import Routine
from clew._compile.status import Unsupported
from clew._compile.types.shapes import CONTENTS, HIGHEST, LOWEST, Dtype, Shape, Site

Word: TypeAlias = int | str
"""An integer known while translating, or the text of an LLVM operand."""

LLVM_TYPES = {"int": "i64", "long": "i128", "char": "i64", "bool": "i1", "float": "double"}
_SCALAR_FAMILIES = {"int": int, "long": int, "char": str, "bool": bool, "float": float}


class Value:
    family: type  # its Python type

    def rebuilt(self, copy: "FrameCopy") -> Self:
        """Tell `copy` all about this value, and return a copy in the registers that it gives."""
        raise NotImplementedError

    def generalised(self) -> "Value":
        """This value with its constants forgotten, so that paths that differ in them can join."""
        return self


class Num(Value):
    """An integer, a boolean, a float or one character."""

    #: Whether it is a character that has just been read from an array, and so surely NumPy's.
    is_from_array = False

    def __init__(self, kind: str, word: Word, dtype: Dtype | None = None) -> None:
        self.kind, self.word, self.dtype = kind, word, dtype
        self.family = _SCALAR_FAMILIES[kind]

    def rebuilt(self, copy: "FrameCopy") -> "Num":
        copy.key += (self.kind, self.dtype)
        return Num(self.kind, copy.word(LLVM_TYPES[self.kind], self.word), self.dtype)

    def generalised(self) -> Value:
        return Num(self.kind, str(self.word), self.dtype)


class Static(Value):
    """None, a class, a built-in or such; or, given a `source`, an outside function or object."""

    def __init__(self, value: Any, source: int | None = None) -> None:
        self.value, self.source, self.family = value, source, type(value)

    def rebuilt(self, copy: "FrameCopy") -> Self:
        copy.key.append((self.value,) if self.source is None else (None, self.source))
        return self


class Struct(Value):
    """A built-in value made of a fixed number of others, such as a range, set or bound method."""

    def __init__(self, items: Iterable[Value], family: type = tuple) -> None:
        self.items, self.family = tuple(items), family

    def rebuilt(self, copy: "FrameCopy") -> Self:
        copy.key += (type(self), self.family, len(self.items))
        return type(self)([item.rebuilt(copy) for item in self.items], self.family)

    def generalised(self) -> Value:
        return type(self)([item.generalised() for item in self.items], self.family)


class Tup(Struct):
    """A tuple, named or not, whose items are held apart. Also an outside list of functions."""


class Span(Value):
    """A tuple, string, bytes or read-only list in memory. It runs backwards if `stride` is -1.

    If `padded`, that many words can be read from its start, and those past its end are zero.
    """

    #: A hint that its items may just have been assigned one at a time.
    is_edited = False

    def __init__(
        self, family: type, item: Shape, start: str, length: Word, stride: int = 1, padded: int = 0
    ) -> None:
        self.family, self.item = family, item
        self.start, self.length, self.stride, self.padded = start, length, stride, padded

    def rebuilt(self, copy: "FrameCopy") -> "Span":
        copy.key += (Span, self.family, self.item, self.stride, self.padded)
        if self.family is str and self.start[0] == "@" and isinstance(self.length, int):
            copy.key += (
                self.start,
                self.length,
            )  # a literal stays one, as names and templates must
            return self
        start, length = copy.address(self.start), copy.word("i64", self.length)
        return Span(self.family, self.item, start, length, self.stride, self.padded)

    def generalised(self) -> Value:
        length = self.length if self.family is tuple else str(self.length)
        return Span(self.family, self.item, self.start, length, self.stride, self.padded)


class Array(Value):
    """A contiguous NumPy array, or bytes."""

    def __init__(self, family: type, dtype: str, start: str, sizes: Sequence[Word]) -> None:
        self.family, self.dtype, self.start, self.sizes = family, dtype, start, sizes

    def rebuilt(self, copy: "FrameCopy") -> "Array":
        copy.key += (Array, self.dtype, len(self.sizes))
        start = copy.address(self.start)
        return Array(self.family, self.dtype, start, [copy.word("i64", n) for n in self.sizes])


class Closure(Value):
    """A function defined inside compiled code. Its globals are those of the function `scope`."""

    family = FunctionType

    def __init__(self, routine: Routine, scope: int | None, cells: Tup, defaults: Tup) -> None:
        self.routine, self.scope, self.cells, self.defaults = routine, scope, cells, defaults

    def rebuilt(self, copy: "FrameCopy") -> "Closure":
        copy.key += (self.routine, self.scope)
        cells = self.cells.rebuilt(copy)
        return Closure(self.routine, self.scope, cells, self.defaults.rebuilt(copy))


class Mutable(Value):
    """A value with an identity."""

    def rebuilt(self, copy: "FrameCopy") -> Self:
        if id(self) in copy.copies:
            number, twin = copy.copies[id(self)]
            copy.key.append(("again", number))
            return cast(Self, twin)
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__)
        copy.copies[id(self)] = len(copy.copies), twin
        copy.key.append(type(self))
        twin.rebuild_parts(copy)
        return twin

    def rebuild_parts(self, copy: "FrameCopy") -> None:
        raise NotImplementedError


class List(Mutable):
    """A list made by compiled code, with `room` words. If boxed, `start` is its header's."""

    family = list

    def __init__(self, site: Site, start: str, length: Word = 0, room: Word = 0) -> None:
        self.site, self.start, self.length, self.room = site, start, length, room

    def rebuild_parts(self, copy: "FrameCopy") -> None:
        copy.sites[len(copy.key)] = self.site
        copy.key.append(self.site)
        self.length = copy.word("i64", str(self.length) if self.site.is_elastic else self.length)
        self.start = copy.address(self.start)
        self.room = copy.word("i64", str(self.room))


class Cell(Mutable):
    """A variable that closures share."""

    family = CellType

    def __init__(self, content: Value, site: Site) -> None:
        self.content, self.site = content, site

    def rebuild_parts(self, copy: "FrameCopy") -> None:
        copy.key.append(self.site)
        self.content = self.content.rebuilt(copy)


class Box(Value):
    """A shared variable, or an object's field, in memory: whether it is bound, then its value."""

    family = CellType

    def __init__(self, site: Site, address: str) -> None:
        self.site, self.address = site, address

    def rebuilt(self, copy: "FrameCopy") -> "Box":
        copy.key += (Box, self.site)
        return Box(self.site, copy.address(self.address))


class Object(Mutable):
    """An instance of a class, held as its fields.

    Once it `is_stored`, memory holds copies of the fields, so only those that are a `Box` can
    change. An object from outside has a `source`, through which its attributes are read.
    """

    def __init__(
        self,
        family: type,
        fields: dict[str, Value],
        *,
        is_stored: bool = False,
        source: int | None = None,
    ) -> None:
        self.family, self.fields, self.is_stored, self.source = family, fields, is_stored, source

    def rebuild_parts(self, copy: "FrameCopy") -> None:
        names = sorted(self.fields)
        copy.key += (self.family, self.is_stored, self.source, *names)
        rebuilt = {name: self.fields[name].rebuilt(copy) for name in names}
        self.fields = {name: rebuilt[name] for name in self.fields}


class SequenceIterator(Mutable):
    """An iterator over a sequence or a range. A `prepaid` one has spent its fuel already."""

    family = GeneratorType

    def __init__(self, source: Value, position: Word, prepaid: bool) -> None:
        self.source, self.position, self.prepaid = source, position, prepaid

    def rebuild_parts(self, copy: "FrameCopy") -> None:
        copy.key.append(self.prepaid)
        self.source = self.source.rebuilt(copy)
        self.position = copy.word("i64", str(self.position))


class Frame(Mutable):
    """A call in progress, or a generator. `place` numbers the chain of calls that made it."""

    family = GeneratorType

    def __init__(self, routine: Routine, scope: int | None, slots: list[Value], place: int) -> None:
        self.routine, self.scope, self.slots, self.place = routine, scope, slots, place
        self.stack: list[Value] = []
        self.at = 0
        self.resumption = 0, 0  # for `explain`: the last instruction begun, and the stack below it
        self.finished = False
        self.has_raised = False
        self.delegator: int | None = None  # the place of the generator that yields from it
        self.has_branched = False  # at run time, since paths last met in it
        self.forks_before = -1  # how often the translation had forked when it was made

    @property
    def op(self) -> Op:
        """The instruction at which it stands."""
        return self.routine.ops[self.at]

    def rebuild_parts(self, copy: "FrameCopy") -> None:
        copy.key += (
            self.place,
            self.scope,
            self.at,
            self.finished,
            self.has_raised,
            self.delegator,
            len(self.stack),
        )
        live = self.routine.live[self.at]
        old, self.slots = self.slots, [UNBOUND] * len(self.slots)
        for slot, value in enumerate(old):
            if live >> slot & 1 or isinstance(value, Box):
                self.slots[slot] = value.rebuilt(copy)
            elif isinstance(value, Cell):
                copy.idle_cells.append((self, slot, value))
        self.stack = [value.rebuilt(copy) for value in self.stack]


class FrameCopy:
    """A copy of all the live values. Two paths with equal `key` can share their code from here.

    Given a `prefix`, the copy is held in new registers, and `words` lists what to put in them.
    """

    def __init__(self, frames: list[Frame], prefix: str | None = None) -> None:
        self.key: list[Any] = []
        self.words: list[tuple[str, str]] = []
        self.sites: dict[int, Site] = {}  # of the lists, by where they and a length are in the key
        self.copies: dict[int, tuple[int, Mutable]] = {}
        self.idle_cells: list[tuple[Frame, int, Cell]] = []
        self._prefix = prefix
        self.frames = [frame.rebuilt(self) for frame in frames]
        for frame, slot, cell in self.idle_cells:
            if id(cell) in self.copies:  # a closure will see what is next assigned to it
                self.key += (frame.place, slot)
                frame.slots[slot] = cell.rebuilt(self)

    def word(self, llvm_type: str, word: Word) -> Word:
        if isinstance(word, int):
            self.key.append(word)
            return word
        self.key.append(llvm_type)
        if self._prefix is None:
            return word
        self.words.append((llvm_type, word))
        return f"{self._prefix}.{len(self.words)}"

    def address(self, word: str) -> str:
        return str(self.word("ptr", word))


class Choice(NamedTuple):
    """A value whose type is decided at run time: option i, if `selector` is i."""

    selector: Word
    options: Sequence[Callable[[], "Value | Choice"]]


class Call(NamedTuple):
    """An operation's result is that of a call, of a value or of one of the prelude's functions."""

    function: Any
    arguments: Sequence[Value]
    keywords: dict[str, Value] | None = None
    rest: Value | None = None  # a tuple of any length, for the callee's `*arguments`


class Enter(NamedTuple):
    """A call goes on in this frame."""

    frame: Frame


class Internal:
    """The base of the families that stand for no class of Python's."""

    title = "an attribute of an object that it compares"  # what a message calls such a value


class Label(Internal):
    """The family of a formatted string that is not built, so it can only be passed on."""

    title = "a formatted string"


class Keywords(Internal):
    """The family of an `Object` whose fields are a call's `**` arguments."""

    title = "its `**` arguments"


class Opaque(Internal):
    """The family of a field's value while `==` is examined: see `value_classes`."""


class Unknown(Internal):
    """The family of the result of an operation that does not compile, while `explain` goes on."""


class AlreadyReported(Unsupported):
    """An operation does not compile because an operand is `Unknown`."""


Outcome: TypeAlias = Value | Choice | Call | Enter

NONE = Static(None)
UNBOUND = Static(UnboundLocalError)
NULL = Static(SystemError)  # fills the place of `self` in a call without one


def integer(word: Word) -> Num:
    return Num("int", word)


def boolean(word: Word) -> Num:
    return Num("bool", int(word) if isinstance(word, bool) else word)


def number(value: int | float) -> Value:
    """A constant."""
    if isinstance(value, bool):
        return boolean(value)
    if isinstance(value, int):
        return integer(value) if LOWEST <= value <= HIGHEST else Static(value)
    return Num("float", "0x" + struct.pack(">d", value).hex())


def contents_of(value: Value) -> Value:
    """The plain container within an instance of a subclass of one, or else the value itself."""
    return value.fields.get(CONTENTS, value) if isinstance(value, Object) else value


def is_built_in(value: Value) -> bool:
    """Whether a value has a basic type. If an operation does not suit that, Python raises."""
    basic = (int, bool, float, complex, type(None), tuple, list, str, bytes, set, frozenset, dict)
    return (value.family in basic or isinstance(value, Tup)) and not (
        isinstance(value, Num) and value.dtype
    )


def is_number(value: Value) -> bool:
    return isinstance(value, Num) and value.kind != "char"


def is_huge(value: Value) -> bool:
    return isinstance(value, Static) and value.family is int


def check_known(*values: Value) -> None:
    if any(value.family is Unknown for value in values):
        raise AlreadyReported("")


def named(value: Value) -> str:
    """What to call a value in a message."""
    check_known(value)
    if isinstance(value, Num) and value.dtype:
        return f"a NumPy {value.kind}"
    if issubclass(value.family, Internal):
        return value.family.title
    name = value.family.__name__
    name = "array" if name == "ndarray" else name
    return "None" if name == "NoneType" else f"{'an' if name[0] in 'aeiouAEIOU' else 'a'} {name}"
