"""Code that copies Python's objects into compiled code's memory, and checks their types."""

from collections import deque
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any

import numpy as np

from clew._compile.decorator import conversions, object_layout, scalar_lists
from clew._compile.decorator.context import MISMATCH, CallContext
from clew._compile.decorator.object_layout import CLASS, LENGTH, LIST_ITEMS, TUPLE_ITEMS
from clew._compile.lowering import memory, subroutines
from clew._compile.lowering.arena import allocate
from clew._compile.prelude import sets
from clew._compile.status import Raises
from clew._compile.types import shapes
from clew._compile.types.classes import MISSING
from clew._compile.types.shapes import (
    CONTENTS,
    INT,
    Constant,
    Either,
    Grid,
    Record,
    Ref,
    Scalar,
    Shape,
    Site,
    width,
)
from clew._compile.types.values import Num, Value, Word

#: A copied list's header has a fourth word: the address of the container that it came from.
ORIGIN = 3
#: The second part of a deque that has just been copied.
NO_CHANGES = [0, 0, 0]
#: The first word of a variable: whether it is unbound, assigned by compiled code, or as copied.
UNBOUND, ASSIGNED, COPIED = range(3)

_LOOK_AHEAD = 8
_MOST_FIELDS = 1 << 12
_COUNTS_REFERENCES_PLAINLY = object.__basicsize__ == 16  # as builds with a GIL do


def copy_in(code: CallContext, shape: Shape, thing: str, address: str) -> None:
    """Write an object at an address in a given shape, or else return MISMATCH."""
    _Copier(code).checked(shape, thing, address)


def copy_contents_in(code: CallContext, shape: Shape, thing: str, address: str) -> None:
    """The same for what an instance of a subclass holds as its built-in base."""
    _Copier(code).unchecked(shape, thing, address)


def is_container(shape: Shape) -> bool:
    """Whether it is a list, set, dict, deque or bytearray that compiled code can change."""
    if isinstance(shape, Record) and shape.family in (set, dict, deque, bytearray):
        return isinstance(shape.items[0], Site)
    return isinstance(shape, Site) and shape.family is list


def addresses_of(code: CallContext, shape: Record, address: str) -> list[str]:
    offsets = accumulate(map(width, shape.items[:-1]), initial=0)
    return [code.offset(address, offset) for offset in offsets][: len(shape.items)]


class _Copier:
    def __init__(self, code: CallContext) -> None:
        self.code = code

    def checked(self, shape: Shape, thing: str, address: str, *, in_list: bool = False) -> None:
        code = self.code
        if isinstance(shape, Site) and shape.family is not list:
            self._variable(shape, thing, address)
            return
        if not isinstance(shape, Either):
            code.require(self._matches(shape, thing), MISMATCH)
            self.unchecked(shape, thing, address, in_list=in_list)
            return
        done = code.label()
        for tag, option in enumerate(shape.options):
            otherwise = code.fork(self._matches(option, thing, shape))
            with code.ending_at(done):
                code.store("i64", tag, address)
                self.unchecked(option, thing, code.offset(address, 1), in_list=in_list)
            code.enter(otherwise)
        code.give_up(Raises(status=MISMATCH))
        code.enter(done)

    def _matches(self, shape: Shape, thing: str, among: Either | None = None) -> Word:
        code = self.code
        match shape:
            case Constant(origin="refused"):
                return 1
            case Constant() if shape != shapes.HUGE:
                return code.is_same(thing, code.known(code.inferred.object_of(shape)))
            case Constant():
                kind: Any = int
            case Scalar() if shape.dtype and shape.dtype.sure:
                kind = conversions.numpy_type(shape)
            case Scalar():
                kind = Num(shape.kind, 0).family
            case Grid():
                kind = bytes if shape.dtype == "bytes" else np.ndarray
            case Ref() | Record() if shape.family in (list, set, dict) and not is_container(shape):
                return 0  # a copy that cannot change would hide its aliases
            case Ref() | Record() | Site():
                kind = shape.family
            case _:
                return 0
        is_of_kind = code.is_same(code.field("ptr", thing, CLASS), code.known(kind))
        if among and isinstance(shape, Record) and shape.names:  # a class may have several layouts
            return code.both(is_of_kind, self._has_fields(shape, thing, is_of_kind))
        return is_of_kind

    def _has_fields(self, shape: Record, thing: str, is_of_kind: Word) -> Word:
        code = self.code
        answer = code.variable("i1", 0)
        with code.when(is_of_kind):
            parts = code.call_python(conversions.Conversion.of(shape, "take_apart"), thing)
            code.store("i1", code.negate(code.is_same(parts, code.known(MISSING))), answer)
            code.release(parts)
        return code.load("i1", answer)

    def unchecked(self, shape: Shape, thing: str, address: str, *, in_list: bool = False) -> None:
        code = self.code
        match shape:
            case Constant():
                code.require(int(shape != shapes.HUGE), MISMATCH)
            case Scalar() if shape.kind != "long" and not (shape.dtype and shape.dtype.sure):
                word, is_usable = scalar_lists.word_of(code, shape.kind, thing)
                code.require(is_usable, MISMATCH)
                code.store("i64", word, address)
            case Scalar() | Grid():
                plain = Scalar(shape.kind) if isinstance(shape, Scalar) and shape.dtype else INT
                parts = self._taken_apart(shape, thing)
                self._items(Record(tuple, (plain,) * width(shape)), parts, address)
            case Ref():
                self._span(shape, thing, address)
            case Record() if shape.family is tuple:
                self._keep_if_nested(shape, thing)
                code.require(code.test("eq", self._length(thing), len(shape.items)), MISMATCH)
                self._items(shape, thing, address)
            case Site() | Record():
                # Only a list's item that nothing else refers to is sure not to be met again.
                is_alone = in_list and _COUNTS_REFERENCES_PLAINLY

                def body(inner: CallContext) -> None:
                    _Copier(inner)._once(shape, "%first", "%second", is_alone)

                code.call_shared(("in", shape, is_alone), body, thing, address)
            case _:
                raise Raises(status=MISMATCH)

    def _length(self, thing: str) -> str:
        return self.code.field("i64", thing, LENGTH)

    def _span(self, shape: Ref, thing: str, address: str) -> None:
        code = self.code
        if shape.family is bytes:
            thing = self._kept(code.new("PySequence_Tuple", ("ptr", thing)))
        self._keep_if_nested(shape, thing)
        length = self._length(thing)
        if shape.length is not None:
            code.require(code.test("eq", length, shape.length), MISMATCH)
        start = allocate(code, code.multiply(length, width(shape.item)))
        if shape.family is str:
            object_layout.read_characters(code, thing, length, start)
        else:
            with code.loop(length) as (index, _):
                target = code.offset(start, code.multiply(index, width(shape.item)))
                self.checked(
                    shape.item, code.field("ptr", thing, code.add(index, TUPLE_ITEMS)), target
                )
        code.store("ptr", start, address)
        code.store("i64", length, code.offset(address, 1))

    def _items(self, shape: Record, parts: str, address: str, owner: str = "") -> None:
        places = zip(shape.items, addresses_of(self.code, shape, address), strict=True)
        for i, (part, target) in enumerate(places):
            item, name = self.code.field("ptr", parts, TUPLE_ITEMS + i), shape.names[i : i + 1]
            if name == (CONTENTS,):
                self.unchecked(part, item, target)
            elif isinstance(part, Site) and part.family is not list:
                self._field(part, owner, i, name[0], item, target)
            else:
                self.checked(part, item, target)

    def _field(
        self, site: Site, owner: str, place: int, name: str, item: str, address: str
    ) -> None:
        """Copy a field that is assigned to. All copies of its object share one variable for it."""
        code, done = self.code, self.code.label()
        number = code.multiply(code.value(f"ptrtoint ptr {owner} to i64"), -_MOST_FIELDS)
        self._share(
            site, code.value(f"inttoptr i64 {code.add(number, place)} to ptr"), address, done
        )
        self._variable(site, item, address)
        self._register((site, name), owner, address)
        code.jump(done)
        code.enter(done)

    def _keep_if_nested(self, shape: Ref | Record, thing: str) -> None:
        """Python's code may run while its parts are copied, and another thread could drop it."""
        parts = shape.items if isinstance(shape, Record) else [shape.item]
        if not all(
            part in (INT, shapes.BOOL, shapes.FLOAT, shapes.CHAR, shapes.TEXT) for part in parts
        ):
            self.code.keep(thing)

    def _kept(self, reference: str) -> str:
        self.code.keep(reference)
        self.code.release(reference)
        return reference

    def _taken_apart(self, shape: Scalar | Grid | Record, thing: str) -> str:
        code = self.code
        parts = self._kept(code.call_python(conversions.Conversion.of(shape, "take_apart"), thing))
        code.require(code.negate(code.is_same(parts, code.known(MISSING))), MISMATCH)
        return parts

    def _variable(self, site: Site, thing: str, address: str) -> None:
        code = self.code
        site.relied_on = True
        code.store("ptr", box := allocate(code, 1 + width(site.item)), address)
        code.store("i64", UNBOUND, box)
        with code.when(code.negate(code.is_same(thing, code.known(MISSING)))):
            code.store("i64", COPIED, box)
            self.checked(site.item, thing, code.offset(box, 1))

    # What has an identity

    def _once(self, shape: Site | Record, thing: str, address: str, is_alone: bool) -> None:
        """Copy a container or an object, unless it has been copied already."""
        code = self.code
        fill = self._begin(shape, thing, address)
        if is_container(shape):
            count = code.value(f"and i64 {code.load('i64', thing)}, {2**32 - 1}")
            with code.when(is_shared := code.test("ne", count, 1) if is_alone else 1):
                self._share(shape, thing, address, "done")
            sites: Sequence[Any] = shape.items if isinstance(shape, Record) else [shape]
            is_written = any(site.is_written for site in (sites[0], *sites[3:]))  # not by its index
            # Of the many rows of a table that is only read, none is looked at again.
            is_row = is_alone and not is_written and scalar_lists.holds_scalars(shape)
            is_needed = code.late(lambda: int(not is_row or shape in code.inferred.handed_out))
            with code.when(code.either(code.test("ne", is_needed, 0), is_shared)):
                code.keep(thing)
            if is_written or code.inferred.is_generator:
                is_watched = code.test("ne", code.load("i64", "%is_watched"), 0)
                with code.when(1 if code.inferred.is_generator else is_watched):
                    code.release(code.call_python(conversions.Copies.watch, thing))
            if is_written:
                self._register((shape, ""), thing, address)
        fill()

    def _begin(self, shape: Site | Record, thing: str, address: str) -> Callable[[], None]:
        """Write a value's own words, so that a cycle can refer to it. Return what does the rest."""
        code = self.code
        if isinstance(shape, Site):
            header = self._header(thing, address)
            return lambda: self._fill(shape, header, thing, is_own_list=True)
        if shape.family is frozenset:
            return lambda: self._frozenset(shape, thing, address)
        if not is_container(shape):
            return lambda: self._items(shape, self._taken_apart(shape, thing), address, thing)
        headers = [self._header(thing, each) for each in addresses_of(code, shape, address)]
        return lambda: self._container(shape, thing, address, headers)

    def _share(self, shape: Site | Record, thing: str, address: str, done: str) -> None:
        """Take the first copy and go to `done`, if there is one. Otherwise note this one."""
        code = self.code
        key = self._kept(code.new("PyLong_FromVoidPtr", ("ptr", thing)))
        seen = code.load("ptr", "%seen")
        found = code.call("ptr", "PyDict_GetItem", ("ptr", seen), ("ptr", key))
        number = code.inferred.functions.setdefault(("shape", shape), len(code.inferred.functions))
        is_new = code.fork(code.negate(code.is_same(found, "null")))
        note = code.call("ptr", "PyLong_AsVoidPtr", ("ptr", found))
        code.require(code.test("eq", code.load("i64", note), number), MISMATCH)
        first = code.field("ptr", note, 1)
        memory.move_words(code, first, address, width(shape))
        code.jump(done)
        code.enter(is_new)
        code.store("i64", number, note := allocate(code, 2))
        code.store("ptr", address, code.offset(note, 1))
        code.perform(
            "PyDict_SetItem", seen, key, self._kept(code.new("PyLong_FromVoidPtr", ("ptr", note)))
        )

    def _register(self, kind: tuple[Site | Record, str], thing: str, address: str) -> None:
        """Chain a container, or an object's field, to the others of its shape and name.

        A link holds the next, the original, and the copy's own words.
        """
        code, words = self.code, width(kind[0])
        head, link = code.offset("%data", code.inferred.chain_of(kind)), allocate(code, 2 + words)
        code.store("ptr", code.load("ptr", head), link)
        code.store("ptr", thing, code.offset(link, 1))
        memory.move_words(code, address, code.offset(link, 2), words)
        code.store("ptr", link, head)

    def _header(self, origin: str, address: str) -> str:
        code = self.code
        code.store("ptr", header := allocate(code, ORIGIN + 1), address)
        for i, word in enumerate((header, "null", "null", origin)):
            code.store("ptr", word, code.offset(header, i))
        return header

    def _fill(self, site: Site, header: str, items: str, *, is_own_list: bool = False) -> None:
        code, length = self.code, self._length(items)
        site.relied_on = True
        start = allocate(code, room := code.multiply(length, width(site.item)))
        first = code.field("ptr", items, LIST_ITEMS)
        with code.loop(length) as (index, _):
            if not scalar_lists.holds_scalars(site):  # Python's code may have changed the list
                code.require(code.test("eq", self._length(items), length), MISMATCH)
                first = code.field("ptr", items, LIST_ITEMS)
            if isinstance(site.item, Site):
                self._prefetch_rows(first, index, length)
            item = code.field("ptr", first, index)
            target = code.offset(start, code.multiply(index, width(site.item)))
            self.checked(site.item, item, target, in_list=is_own_list)
        code.store("ptr", start, header)
        code.store("i64", length, code.offset(header, 1))
        code.store("i64", room, code.offset(header, 2))

    def _prefetch_rows(self, rows: str, index: str, count: str) -> None:
        """The lists of a graph's neighbours, and their numbers, lie all over the heap."""
        code = self.code
        for ahead in (2 * _LOOK_AHEAD, _LOOK_AHEAD):
            row = code.field("ptr", rows, code.least(code.add(index, ahead), code.add(count, -1)))
            with code.when(code.is_same(code.field("ptr", row, CLASS), code.known(list))):
                first = code.field("ptr", row, LIST_ITEMS)
                if ahead == _LOOK_AHEAD:  # its items have arrived by now
                    is_empty = code.test("eq", self._length(row), 0)
                    first = code.load("ptr", str(code.select(is_empty, "ptr", rows, first)))
                object_layout.prefetch(code, first)

    def _container(self, shape: Record, thing: str, address: str, headers: list[str]) -> None:
        code, parts = self.code, self._taken_apart(shape, thing)
        sites: Sequence[Any] = shape.items
        for i, place in enumerate((0, -1) if shape.family is dict else (0,)):
            self._fill(sites[place], headers[place], code.field("ptr", parts, TUPLE_ITEMS + i))
        if shape.family is deque:  # how often it has changed
            self._fill(sites[1], headers[1], code.known(NO_CHANGES))
        elif shape.family is not bytearray:
            self._index(shape, address)

    def _index(self, shape: Record, address: str) -> None:
        table = memory.load(self.code, shape, address)
        assert isinstance(table, Value)
        subroutines.call_test(self.code, sets.index_all, table)

    def _frozenset(self, shape: Record, thing: str, address: str) -> None:
        code, keys = self.code, shape.items[0]
        assert isinstance(keys, Ref)
        draft, words = code.inferred.set_of(keys.item), allocate(code, 3)
        headers = [self._header("null", each) for each in addresses_of(code, draft, words)]
        self._container(draft, thing, words, headers)
        for header, target in zip(headers, addresses_of(code, shape, address), strict=True):
            memory.move_words(code, header, target, 2)
