"""What the translator knows of a Python value: its type, and the registers that will hold it.

Lists, cells, iterators and frames are mutable here as they are in Python, so aliasing needs no
analysis. A `FrameCopy` copies them where a path forks.
"""

import struct
from collections.abc import Callable, Iterable, Sequence
from types import FunctionType, GeneratorType
from typing import Any, NamedTuple, Self, TypeAlias, cast

from clew._compile.frontend.control_flow import Routine
from clew._compile.types.shapes import HIGHEST, LOWEST, Dtype, Shape, Site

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
    """A value made of a fixed number of others: a range, slice, set, dict or bound method."""

    def __init__(self, items: Iterable[Value], family: type = tuple) -> None:
        self.items, self.family = tuple(items), family

    def rebuilt(self, copy: "FrameCopy") -> Self:
        copy.key += (type(self), self.family, len(self.items))
        return type(self)([item.rebuilt(copy) for item in self.items], self.family)


class Tup(Struct):
    """A tuple, named or not, whose items are held apart. Also an outside list of functions."""

    def generalised(self) -> Value:
        return Tup([item.generalised() for item in self.items], self.family)


class Span(Value):
    """A tuple, string or outside list in memory. It runs backwards if `stride` is -1.

    If `padded`, that many words can be read from its start, and those past its end are zero.
    """

    def __init__(
        self, family: type, item: Shape, start: str, length: Word, stride: int = 1, padded: int = 0
    ) -> None:
        self.family, self.item = family, item
        self.start, self.length, self.stride, self.padded = start, length, stride, padded

    def rebuilt(self, copy: "FrameCopy") -> "Span":
        copy.key += (Span, self.family, self.item, self.stride, self.padded)
        start, length = copy.address(self.start), copy.word("i64", self.length)
        return Span(self.family, self.item, start, length, self.stride, self.padded)

    def generalised(self) -> Value:
        length = str(self.length) if self.family is str else self.length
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
        copy.key.append(self.site)
        self.start = copy.address(self.start)
        self.length = copy.word("i64", str(self.length) if self.site.is_elastic else self.length)
        self.room = copy.word("i64", str(self.room))


class Cell(Mutable):
    family = object

    def __init__(self, content: Value) -> None:
        self.content = content

    def rebuild_parts(self, copy: "FrameCopy") -> None:
        self.content = self.content.rebuilt(copy)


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
        self.finished = False
        self.delegator: int | None = None  # the place of the generator that yields from it
        self.has_branched = False  # at run time, since paths last met in it
        self.forks_before = -1  # how often the translation had forked when it was made

    def rebuild_parts(self, copy: "FrameCopy") -> None:
        copy.key += (
            self.place,
            self.scope,
            self.at,
            self.finished,
            self.delegator,
            len(self.stack),
        )
        live = self.routine.live[self.at]
        old, self.slots = self.slots, [UNBOUND] * len(self.slots)
        for slot, value in enumerate(old):
            if live >> slot & 1:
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


class Label:
    """The family of a formatted string, which can be passed on but not looked into."""


Outcome: TypeAlias = Value | Choice | Call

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


def is_number(value: Value) -> bool:
    return isinstance(value, Num) and value.kind != "char"


def is_huge(value: Value) -> bool:
    return isinstance(value, Static) and value.family is int


def named(value: Value) -> str:
    """What to call a value in a message."""
    if isinstance(value, Num) and value.dtype:
        return f"a NumPy {value.kind}"
    name = "formatted string" if value.family is Label else value.family.__name__
    return "None" if name == "NoneType" else f"{'an' if name[0] in 'aeiouAEIOU' else 'a'} {name}"
