"""What the prelude needs that Python has no way to say."""

from collections.abc import Sequence
from types import GeneratorType

from clew._compile.frontend.context import Context
from clew._compile.lowering import arithmetic, hashing, lists, memory, objects, sequences
from clew._compile.lowering.library import primitive
from clew._compile.status import Raises, Thrown, Unsupported
from clew._compile.types import shapes
from clew._compile.types.shapes import Shape, Site
from clew._compile.types.values import (
    NONE,
    Call,
    Frame,
    List,
    Num,
    Object,
    Outcome,
    SequenceIterator,
    Span,
    Static,
    Struct,
    Tup,
    Value,
    boolean,
    contents_of,
    integer,
)


@primitive
def struct(_code: Context, family: Static, *items: Value) -> Value:
    return Struct(items, family.value)


@primitive
def parts(_code: Context, whole: Value) -> Value:
    return Tup(memory.parts_of(contents_of(whole)))


@primitive
def refuse(code: Context, reason: Value, fix: Value) -> Value:
    """Stop compiling."""
    raise Unsupported(str(code.text_of(reason)), str(code.text_of(fix)))


@primitive
def throw(_code: Context, exception: Static) -> Value:
    """Raise what Python is sure to raise here, so that the user's code can catch it."""
    raise Thrown(exception.value)


@primitive
def leave_to_python(code: Context, reason: Value) -> Value:
    """Like `raise`, with a reason for `Stats.reason`."""
    raise Raises(code.text_of(reason))


@primitive
def special_method(code: Context, value: Value, name: Value) -> Value:
    """The function by which a value's class overrides a special method, or None."""
    return objects.special(code, value, str(code.text_of(name))) or NONE


@primitive
def underlying(code: Context, value: Value) -> Value:
    return objects.underlying(code, value)


@primitive
def call_with_tuple(
    _code: Context, function: Value, first: Tup, rest: Value, keywords: Object
) -> Call:
    """Call a function that takes `*arguments`, with `rest` as those."""
    return Call(function, first.items, keywords.fields, rest)


@primitive
def keyword_pairs(code: Context, keywords: Object) -> Value:
    return Tup(Tup([code.literal(name), value]) for name, value in keywords.fields.items())


@primitive
def note(code: Context, fact: Value) -> Value:
    """Set a flag of the `Inference`."""
    setattr(code.inferred, str(code.text_of(fact)), True)
    return NONE


@primitive
def dicts_have_gaps(code: Context, makes_one: Num) -> Value:
    """Whether any code deletes from the middle of a dict, as the caller may be about to."""
    inferred = code.inferred
    if makes_one.word and not inferred.dicts_have_gaps:
        inferred.dicts_have_gaps = inferred.current.is_stale = True
    return boolean(inferred.dicts_have_gaps)


@primitive
def may_skip_insertion(code: Context) -> Value:
    """Whether nothing would notice that an outside defaultdict lacks a key that was looked up."""
    code.inferred.note_defaultdict("defaulted")
    return boolean("inspected" not in code.inferred.defaultdict_uses)


@primitive
def require_plain_string(code: Context, action: Value) -> Value:
    code.inferred.require_plain_string(str(code.text_of(action)))
    return NONE


@primitive
def read_only(code: Context, value: Value) -> Outcome:
    is_mutable = any(isinstance(part, Site) for part in shapes.within(memory.shape_of(value)))
    return memory.read_only(code, value) if is_mutable else value


@primitive
def frozen(code: Context, items: List, family: Static) -> Value:
    """A list's items as a string, as bytes or as a list that cannot change."""
    if family.value is not list:
        items.site.admit(shapes.CHAR if family.value is str else shapes.INT)
    return lists.frozen(code, items, family.value)


@primitive
def version(code: Context, items: Value) -> Value:
    """A number that changes with `new_version`, or when a list moves."""
    return integer(lists.end_address(code, items) if isinstance(items, List) else 0)


@primitive
def place_in_state(code: Context, items: Value) -> Value:
    """A number that tells one of the state's lists from the rest, or 0 for a list from a table.

    It is None if that cannot be known. Rows hold no list twice, once this has been asked.
    """
    inferred = code.inferred
    if not code.state or not isinstance(items, Span) or not _holds_containers(inferred.fields):
        return NONE
    inferred.current.is_stale |= not inferred.deep_copies_states
    inferred.deep_copies_states = True
    row, words = code.state
    start, state = (code.value(f"ptrtoint ptr {each} to i64") for each in (items.start, row))
    is_within = code.test("ult", code.subtract(start, state), 8 * words)
    # A list begins where its first item does, so add how many containers that holds.
    inner = sum(map(_is_mutable, shapes.within(items.item)))
    return integer(code.select(is_within, "i64", code.add(start, min(inner + 1, 7)), 0))


def _holds_containers(fields: Sequence[Shape]) -> bool:
    return any(map(_is_mutable, [part for layout in fields[:1] for part in shapes.within(layout)]))


def _is_mutable(shape: Shape) -> bool:
    return getattr(shape, "family", None) in (list, set, dict)


@primitive
def new_version(code: Context, items: Value) -> Value:
    lists.give_up_room(code, lists.own(code, items))
    return NONE


@primitive
def check_hashable(code: Context, key: Value) -> Value:
    hashing.check_hashable(code, key)
    return NONE


@primitive
def is_held_apart(_code: Context, items: Value) -> Value:
    return boolean(isinstance(items, Tup))


@primitive
def hashed(code: Context, key: Value) -> Value:
    return integer(hashing.emit_hash(code, key))


@primitive
def is_own(_code: Context, items: Value) -> Value:
    """Whether compiled code made this list."""
    return boolean(isinstance(items, List))


@primitive
def is_slow_to_compare(_code: Context, value: Value) -> Value:
    """Whether a value is a string or tuple whose length is known only at run time."""
    return boolean(isinstance(value, Span) and isinstance(value.length, str))


@primitive
def lacks_index(_code: Context, table: Value) -> Value:
    """Whether a set is known to have no hash index, as one within a state has none."""
    heads = memory.parts_of(contents_of(table))[1]
    return boolean(isinstance(heads, Tup))


@primitive
def is_iterator(_code: Context, value: Value) -> Value:
    return boolean(value.family is GeneratorType)


@primitive
def is_constant(_code: Context, value: Value) -> Value:
    return boolean(isinstance(value, Num) and isinstance(value.word, int))


@primitive
def is_plain(_code: Context, value: Value, family: Static) -> Value:
    """Whether a value is an instance of int or float, and not one of NumPy's."""
    if isinstance(value, Num) and value.dtype:
        if value.kind == "float" and not value.dtype.sure:
            raise Unsupported("it mixes NumPy's floats and Python's", "convert them with float()")
        return boolean(False)
    return boolean(issubclass(value.family, family.value))


@primitive
def splice(code: Context, items: Value, start: Value, count: Value, new: Value) -> Value:
    first, size = (arithmetic.as_index(code, each) for each in (start, count))
    lists.splice(code, lists.own(code, items), first, size, new)
    return NONE


@primitive
def shorten(code: Context, items: Value, front: Num, back: Num) -> Value:
    lists.shorten(code, lists.own(code, items), front.word, back.word)
    return NONE


@primitive
def selected(code: Context, key: Struct, size: Num) -> Value:
    """The first index, the number of items and the step that a slice selects."""
    return Tup(map(integer, sequences.bounds(code, key, size.word)))


@primitive
def as_character(code: Context, text: Num | Span) -> Value:
    """A string that must be one character long."""
    if isinstance(text, Num):
        return text
    code.require(code.test("eq", memory.length_of(text), 1))
    return Num("char", code.load("i64", text.start))


@primitive
def is_unchanging(_code: Context, value: Value) -> Value:
    """Whether nothing within a value can change."""
    return boolean(memory.is_hashable(memory.shape_of(value)))


@primitive
def holds_characters(code: Context, items: Value) -> Value:
    is_sequence = isinstance(items, Span | Tup | List)
    return boolean(is_sequence and memory.item_shape(memory.sequence(code, items)) == shapes.CHAR)


@primitive
def is_character(_code: Context, value: Value) -> Value:
    """Whether a value is known to be a string of one character."""
    return boolean(isinstance(value, Num) and value.kind == "char")


@primitive
def is_integer(_code: Context, value: Value) -> Value:
    """Whether a value is one of Python's or NumPy's integers, and not a boolean."""
    return boolean(value.family is int)


@primitive
def no_index(_code: Context) -> Value:
    return memory.NO_INDEX


@primitive
def new_index(code: Context, items: Value) -> Value:
    return lists.new_index(code, memory.sequence(code, items))


@primitive
def view(code: Context, items: Value) -> Value:
    """A list's items, without a copy. It is good only until the list changes."""
    return memory.sequence(code, items)


@primitive
def is_exactly(_code: Context, value: Value, family: Static) -> Value:
    return boolean(value.family is family.value)


@primitive
def unshared(code: Context, value: Value) -> Value:
    """Refuse an iterator that something else can still read."""
    if isinstance(value, Frame | SequenceIterator) and code.is_reachable(value):
        raise Unsupported("it applies `zip(*...)` to iterators that it keeps", "make them tuples")
    return value
