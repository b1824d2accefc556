"""The few ways to make and change a list that the prelude builds the others from."""

from collections.abc import Sequence

from clew._compile.frontend.context import Context
from clew._compile.lowering import memory, sequences
from clew._compile.lowering.arena import allocate, reallocate
from clew._compile.lowering.emitter import HEADERS, ITEMS
from clew._compile.status import Raises, Unsupported
from clew._compile.types import shapes
from clew._compile.types.shapes import Shape, width
from clew._compile.types.values import (
    List,
    Span,
    Tup,
    Value,
    Word,
    check_known,
    contents_of,
    is_built_in,
)

_FIRST_ROOM = 24
_CHANGED_STATE = "it changed a list after putting it in a state"
_COPY_FIX = "change a copy that the function makes, and count with `stats=`"


def own(code: Context, value: Value) -> List:
    """A list that compiled code made, and so may change."""
    value = contents_of(value)
    if isinstance(value, List):
        value.site.is_written = True
        if value.site.is_published:
            code.require(code.test("sge", _room(code, value), 0), cause=_CHANGED_STATE)
        return value
    if value.family not in (list, bytearray) and is_built_in(value):
        raise Raises
    check_known(value)
    raise Unsupported("it changes a container that it did not make, a side effect", _COPY_FIX)


def publish(code: Context, items: List) -> None:
    """Note that a list is now part of a state, which Python would see change along with it."""
    items.site.set_flag("boxed")
    items.site.set_flag("is_published")
    with code.region(HEADERS):
        code.store("i64", -1, code.offset(items.start, 2))


def end_address(code: Context, items: List) -> Word:
    """A number that changes when a list moves, or gives up some of its room."""
    end = code.offset(memory.contents(code, items).start, _room(code, items))
    return code.value(f"ptrtoint ptr {end} to i64")


def give_up_room(code: Context, items: List) -> None:
    """Change the `end_address` of a list. It moves when next it grows, if it now lacks room."""
    span = memory.contents(code, items)
    _update(
        code, items, span.start, span.length, code.most(code.subtract(_room(code, items), 1), 0)
    )


def empty(code: Context) -> List:
    code.site().is_elastic = True
    return _headed(code, allocate(code, _FIRST_ROOM), 0, _FIRST_ROOM)


def made_of(code: Context, parts: Sequence[Span | Tup]) -> List:
    shape = code.site().admit(shapes.join_all(map(memory.item_shape, parts)))
    return _adopt(code, memory.gather(code, list, parts, shape))


def new_index(code: Context, items: Span | Tup) -> List:
    """Half of a hash index. All have one site, so that the code that builds them is shared."""
    site = code.site_of(("index",))
    site.boxed = True
    site.admit(shapes.INT)
    made = List(site, allocate(code, 3))
    size = memory.length_of(items)
    start = memory.gather(code, list, [items], shapes.INT).start if size else made.start
    _update(code, made, start, size, size)
    return made


def repeated(code: Context, items: Span | Tup, times: Word) -> List:
    shape = code.site().admit(memory.item_shape(items))
    return _adopt(code, sequences.repeated(code, items, times, shape))


def _adopt(code: Context, span: Span) -> List:
    return _headed(code, span.start, span.length, code.multiply(span.length, width(span.item)))


def _headed(code: Context, start: str, length: Word, room: Word) -> List:
    site = code.site()
    made = List(site, allocate(code, 3) if site.boxed else start)
    _update(code, made, start, length, room)
    return made


def _update(code: Context, items: List, start: str, length: Word, room: Word) -> None:
    if items.site.boxed:
        with code.region(HEADERS):
            code.store("ptr", start, items.start)
            code.store("i64", length, code.offset(items.start, 1))
            code.store("i64", room, code.offset(items.start, 2))
    else:
        items.start, items.length, items.room = start, length, room


def _room(code: Context, items: List) -> Word:
    return memory.header(code, items, "i64", 2) if items.site.boxed else items.room


def _resize(code: Context, items: List, length: Word) -> Span:
    """Give a list a new length, keeping the items that it has."""
    span, room = memory.contents(code, items), _room(code, items)
    words = code.multiply(length, width(span.item))
    start_now, room_now = code.variable("ptr", span.start), code.variable("i64", room)
    with code.when(code.test("sgt", words, room), rarely=True):
        doubled = code.multiply(words, 2)
        start = reallocate(code, span.start, code.multiply(span.length, width(span.item)), doubled)
        code.store("ptr", start, start_now)
        if items.site.boxed:
            code.note_escape(items.start)
        code.store("i64", doubled, room_now)
    start = code.load("ptr", start_now)
    _update(code, items, start, length, code.load("i64", room_now))
    items.site.is_elastic = True
    return Span(list, span.item, start, length)


def _admit(code: Context, items: List, shape: Shape) -> Shape:
    """Prepare to store values of a shape in a list, and return the shape of its items."""
    wider = items.site.admit(shape)
    if items.site.boxed and shapes.is_in_arena(wider):
        code.note_escape(items.start)
    return wider


def append(code: Context, items: List, value: Value) -> None:
    shape = _admit(code, items, memory.shape_of(value))
    end = memory.list_length(code, items)
    span = _resize(code, items, code.add(end, 1))
    with code.region(ITEMS):
        memory.store(code, shape, memory.item_address(code, span, end), value)


def assign(code: Context, items: List, index: Word, value: Value) -> None:
    shape = _admit(code, items, memory.shape_of(value))
    span = memory.contents(code, items)
    address = memory.item_address(code, span, sequences.position(code, index, span.length))
    with code.region(ITEMS):
        memory.store(code, shape, address, value)


def splice(code: Context, items: List, start: Word, count: Word, source: Value) -> None:
    """Put the items of a sequence in place of the `count` items from `start` on."""
    new = memory.sequence(code, source)
    shape = _admit(code, items, memory.item_shape(new))
    if isinstance(source, List) and source.site is items.site:  # it may be the same list
        new = memory.gather(code, list, [new], shape)
    stop, size = code.add(start, count), memory.list_length(code, items)
    tail, new_stop = code.subtract(size, stop), code.add(start, memory.length_of(new))
    span = _resize(code, items, code.add(new_stop, tail))
    with code.when(code.both(code.test("ne", stop, new_stop), code.test("ne", tail, 0))):
        code.count(tail)
        old, moved = (memory.item_address(code, span, each) for each in (stop, new_stop))
        memory.move_words(code, old, moved, code.multiply(tail, width(shape)))
    code.count(memory.length_of(new))
    memory.copy(code, new, shape, memory.item_address(code, span, start))


def shorten(code: Context, items: List, front: Word, back: Word) -> None:
    """Drop items from the ends of a list that is long enough, without moving the rest.

    A negative `front` takes back items that were dropped.
    """
    span = memory.contents(code, items)
    length, items.site.is_elastic = code.subtract(span.length, code.add(front, back)), True
    room = code.subtract(_room(code, items), code.multiply(front, width(span.item)))
    _update(code, items, memory.item_address(code, span, front), length, room)


def frozen(code: Context, items: List, family: type) -> Span:
    """A list's items as a tuple or string. A list that is never used again is not copied."""
    span = memory.contents(code, items)
    is_slow_to_read = span.is_edited and memory.is_few_words(span)  # see `vectors.copy`
    if items.site.boxed or code.is_reachable(items) or is_slow_to_read:
        return memory.gather(code, family, [span], span.item)
    return Span(family, span.item, span.start, span.length)
