"""Code that makes Python's objects from values in compiled code's memory.

A container that was copied in comes out as the very object that it was copied from. Its new members
are only listed, for `write_back`.
"""

import dataclasses
from collections.abc import Sequence
from typing import Any

from clew._compile.decorator import conversions, object_layout, scalar_lists
from clew._compile.decorator.context import CallContext
from clew._compile.decorator.copy_in import ASSIGNED, ORIGIN, addresses_of, is_container
from clew._compile.lowering import memory
from clew._compile.lowering.arena import allocate
from clew._compile.prelude import dicts
from clew._compile.status import OVERFLOW, Raises, Unsupported
from clew._compile.types import classes, shapes
from clew._compile.types.classes import MISSING
from clew._compile.types.shapes import (
    CONTENTS,
    IDENTITY,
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
from clew._compile.types.values import Internal, Word

_ROOM = 2  # this word of a new list's header is free by now, and notes the object made from it
_FIX = "return or store only numbers, strings, plain objects and containers of those"


def copy_out(code: CallContext, shape: Shape, address: str) -> str:
    """A new reference to an object that equals the value at an address."""
    match shape:
        case Scalar() if shape.kind != "long" and not (shape.dtype and shape.dtype.sure):
            return scalar_lists.object_of(code, shape.kind, address)
        case Scalar() | Grid():
            plain = Scalar(shape.kind) if isinstance(shape, Scalar) and shape.dtype else INT
            return _made(code, shape, _parts(code, Record(tuple, (plain,) * width(shape)), address))
        case Constant(origin="refused"):
            return code.retain(code.known(MISSING))
        case Constant() if shape != shapes.HUGE:
            return code.retain(code.known(code.inferred.object_of(shape)))
        case Either():
            return _either(code, shape, address)
        case Ref() if shape.family is str:
            return _text(code, address)
        case Ref() if shape.family in (tuple, bytes):
            made = _sequence(code, "PyTuple", shape.item, address)
            return _converted(code, "PyBytes_FromObject", made) if shape.family is bytes else made
        case Record() if shape.family is tuple:
            return _parts(code, shape, address)
        case Record(items=(Ref() as keys, *_)) if shape.family is frozenset:
            return _converted(
                code, "PyFrozenSet_New", _sequence(code, "PyTuple", keys.item, address)
            )
        case Site() if shape.family is not list:
            return variable(code, shape, address, even_if_unchanged=True)
        case Site() | Record() if _contents(shape) is not None:
            result = code.stack_words(1)
            code.call_shared(("out", shape), lambda inner: _once(inner, shape), address, result)
            return code.load("ptr", result)
        case Record() if _can_be_made(shape):
            return _made(code, shape, _parts(code, shape, address))
        case Ref() | Record():
            name = shape.family.__name__
            raise Unsupported(
                f"an object of class `{name}` would have to leave compiled code", _FIX
            )
    raise Raises(OVERFLOW)


def variable(
    code: CallContext, site: Site, address: str, *, even_if_unchanged: bool = False
) -> str:
    """The value of a variable, or MISSING if compiled code has not assigned to it."""
    site.relied_on = True
    box, result = code.load("ptr", address), code.variable("ptr", "null")
    state = code.load("i64", box)
    is_wanted = code.test("ne", state, 0) if even_if_unchanged else code.test("eq", state, ASSIGNED)
    with code.when(is_wanted):
        code.store("ptr", copy_out(code, site.item, code.offset(box, 1)), result)
    with code.when(code.negate(is_wanted)):
        code.store("ptr", code.retain(code.known(MISSING)), result)
    return code.load("ptr", result)


def list_changes(code: CallContext, shape: Site | Record, name: str, head: str) -> None:
    """Add each of a chain of copies to the call's `changed`, with its new parts or value."""
    with code.each_copy(head) as (original, address):
        if isinstance(shape, Site) and name:
            parts = [variable(code, shape, address), code.retain(code.known(name))]
        else:
            parts = [_new_parts(code, shape, address)]
        change = code.new_tuple([code.retain(original), *parts])
        code.perform("PyList_Append", code.load("ptr", "%changed"), change)
        code.release(change)


def _new_parts(code: CallContext, shape: Site | Record, address: str) -> str:
    if isinstance(shape, Site):
        return _sequence(code, "PyList", shape.item, code.load("ptr", address))
    parts: Sequence[Any] = shape.items
    places = addresses_of(code, shape, address)
    listed = (0, -1) if shape.family is dict else (0,)
    if shape.family is dict and code.inferred.dicts_have_gaps:
        kept = (
            (parts[i].item, _without_gaps(code, parts[i], places[i], places[2])) for i in listed
        )
        return code.new_tuple([_sequence(code, "PyList", *each) for each in kept])
    return code.new_tuple([_new_parts(code, parts[i], places[i]) for i in listed])


def _without_gaps(code: CallContext, site: Site, address: str, links_address: str) -> str:
    """The start and length of a copy of a dict's keys or values, less the deleted ones."""
    header, links = code.load("ptr", address), code.load("ptr", links_address)
    length, size = code.field("i64", header, 1), width(site.item)
    copy, count = allocate(code, code.add(code.multiply(length, size), 2)), code.variable("i64", 0)
    with code.loop(length) as (index, _):
        at = code.load("i64", count)
        source = code.offset(code.load("ptr", header), code.multiply(index, size))
        memory.move_words(
            code, source, code.offset(copy, code.add(code.multiply(at, size), 2)), size
        )
        code.store("i64", code.add(at, 1), count)
        with code.when(code.test("slt", index, code.field("i64", links, 1))):
            is_gap = code.test("eq", code.field("i64", code.load("ptr", links), index), dicts.GAP)
            code.store("i64", code.add(at, code.widen(code.negate(is_gap))), count)
    code.store("ptr", code.offset(copy, 2), copy)
    code.store("i64", code.load("i64", count), code.offset(copy, 1))
    return copy


def _either(code: CallContext, shape: Either, address: str) -> str:
    result, tag = code.variable("ptr", "null"), code.load("i64", address)
    for i, option in enumerate(shape.options):
        with code.when(code.test("eq", tag, i)):
            code.store("ptr", copy_out(code, option, code.offset(address, 1)), result)
    return code.load("ptr", result)


def _text(code: CallContext, address: str) -> str:
    start, length = code.load("ptr", address), code.field("i64", address, 1)
    return code.checked_new(object_layout.new_text(code, start, length))


def _sequence(code: CallContext, kind: str, item: Shape, address: str) -> str:
    """A tuple or list of the items whose start and number are at an address."""
    made = code.new(f"{kind}_New", ("i64", code.field("i64", address, 1)))
    _fill(code, kind, made, item, address)
    return made


def _fill(code: CallContext, kind: str, made: str, item: Shape, address: str) -> None:
    start = code.load("ptr", address)
    with code.loop(code.field("i64", address, 1)) as (index, _):
        source = code.offset(start, code.multiply(index, width(item)))
        code.set_item(kind, made, index, copy_out(code, item, source))


def _parts(code: CallContext, shape: Record, address: str) -> str:
    places = zip(shape.items, addresses_of(code, shape, address), strict=True)
    return code.new_tuple([copy_out(code, *each) for each in places])


def _converted(code: CallContext, function: str, reference: str) -> str:
    made = code.new(function, ("ptr", reference))
    code.release(reference)
    return made


def _made(code: CallContext, shape: Scalar | Grid | Record, parts: str) -> str:
    made = code.call_python(conversions.Conversion.of(shape, "make"), parts)
    code.release(parts)
    is_made = code.negate(code.is_same(made, code.known(MISSING)))
    code.require(is_made, cause="it hands out a part of an array, or of an object")
    return made


def _can_be_made(shape: Record) -> bool:
    """Whether a copy is as good as the value, or else the value can be told by its IDENTITY."""
    kind = shape.family
    if kind in (range, slice, complex) or classes.is_named_tuple(kind) or classes.is_enum(kind):
        return True
    if issubclass(kind, Internal | BaseException) or not classes.is_plain_class(kind):
        return False
    is_whole = not any(
        isinstance(part, Constant) and part.origin == "refused" for part in shape.items
    )
    is_frozen = dataclasses.is_dataclass(kind) and kind.__dataclass_params__.frozen  # type: ignore[attr-defined]
    return IDENTITY in shape.names or (is_whole and (is_frozen or issubclass(kind, tuple | str)))


def _contents(shape: Site | Record) -> tuple[Any, int] | None:
    """The container that a value is, or that an instance of a subclass is, and its offset."""
    if is_container(shape):
        return shape, 0
    if isinstance(shape, Record) and CONTENTS in shape.names:
        place = shape.names.index(CONTENTS)
        if is_container(shape.items[place]):
            return shape.items[place], sum(map(width, shape.items[:place]))
    return None


def _once(code: CallContext, shape: Site | Record) -> None:
    """Put at `%second` the object for the container at `%first`, making it if it has none yet."""
    contents, offset = _contents(shape) or (shape, 0)
    code.inferred.handed_out.append(contents)
    address = code.offset("%first", offset)
    header = code.load("ptr", address)
    is_copy = code.value(f"icmp ult ptr {header}, {code.load('ptr', '%copies_end')}")
    note = code.offset(header, code.select(is_copy, "i64", ORIGIN, _ROOM))
    noted: Word = code.load("i64", note)
    # A room is never below -1, so a new list's note is the negated address.
    known = code.select(is_copy, "i64", noted, code.subtract(0, noted))
    is_new = code.fork(code.test("sgt", known, 1))
    code.store("ptr", code.retain(code.value(f"inttoptr i64 {known} to ptr")), "%second")
    code.jump("done")
    code.enter(is_new)
    is_held = code.late(lambda: int(code.inferred.may_be_held(contents)))
    code.require(
        code.test("eq", is_held, 0), cause="it hands out a container that it goes on using"
    )
    if shape is contents and isinstance(shape, Site):
        made = code.new("PyList_New", ("i64", code.field("i64", header, 1)))
    else:
        made = _made(code, *_without_contents(code, shape, contents))
    code.keep(made)
    code.store("i64", code.subtract(0, code.value(f"ptrtoint ptr {made} to i64")), note)
    code.store("ptr", made, "%second")
    if shape is contents and isinstance(shape, Site):
        _fill(code, "PyList", made, shape.item, header)
    else:
        pair = code.new_tuple([code.retain(made), _new_parts(code, contents, address)])
        code.release(code.call_python(conversions.Copies.fill, pair))
        code.release(pair)


def _without_contents(code: CallContext, shape: Any, contents: Any) -> tuple[Record, str]:
    """The shape and parts from which a container is made empty."""
    if shape is contents:
        return shape, code.new_tuple([])
    parts = [Record(tuple, ()) if part is contents else part for part in shape.items]
    places = zip(parts, addresses_of(code, shape, "%first"), strict=True)
    return shape, code.new_tuple([copy_out(code, *each) for each in places])
