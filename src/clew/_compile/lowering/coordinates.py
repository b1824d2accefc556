"""Sets and dicts of coordinates from outside, which are looked up in a dense array.

If the keys fill much of their bounding box, the links of the hash index are followed by the box's
corner and size along each axis, and then by the position of each cell's key, or -1.
"""

from clew._compile.frontend.context import Context
from clew._compile.lowering import sequences
from clew._compile.lowering.library import primitive
from clew._compile.runtime.hash_index import axes_of
from clew._compile.types.shapes import INT, Record
from clew._compile.types.values import Num, Span, Struct, Tup, Value, Word, boolean, integer


@primitive
def are_coordinates(_code: Context, keys: Value, key: Value) -> Value:
    """Whether the keys might have a dense array, and `key` could be looked up in it."""
    if not isinstance(keys, Span) or not (axes := axes_of(keys.item)):
        return boolean(False)
    if not isinstance(keys.item, Record):
        return boolean(_is_integer(key))
    if keys.item.family is complex:
        return boolean(key.family is complex)
    if isinstance(key, Tup) and key.family is not list:
        return boolean(len(key.items) == axes and all(map(_is_integer, key.items)))
    return boolean(isinstance(key, Span) and key.family is tuple and key.item == INT)


def _is_integer(value: Value) -> bool:
    return isinstance(value, Num) and value.kind == "int"


@primitive
def position_in_box(code: Context, keys: Span, links: Span, key: Value) -> Value:
    axes, result = axes_of(keys.item), code.variable("i64", -1)
    box, done = code.offset(links.start, keys.length), code.label()
    with code.ending_at(done):
        if isinstance(key, Span):
            code.leave_if(code.test("ne", key.length, axes), done)
        cell: Word = 0
        is_inside: Word = 1
        for axis in range(axes):
            word, is_whole = _coordinate(code, key, axis)
            corner, size = (code.load("i64", code.offset(box, 2 * axis + i)) for i in (0, 1))
            offset = code.subtract(word, corner)
            is_inside = code.both(is_inside, code.both(is_whole, code.test("ult", offset, size)))
            cell = code.add(code.multiply(cell, size) if axis else 0, offset)
        code.leave_if(code.negate(is_inside), done)
        code.store("i64", code.load("i64", code.offset(box, code.add(cell, 2 * axes))), result)
    code.enter(done)
    return integer(code.load("i64", result))


def _coordinate(code: Context, key: Value, axis: int) -> tuple[Word, Word]:
    """One coordinate as an integer, and whether it is one."""
    part = key.items[axis] if isinstance(key, Struct) else key
    number = sequences.item(code, key, axis) if isinstance(key, Span) else part
    assert isinstance(number, Num)
    if number.kind == "int":
        return number.word, 1
    word = code.call("i64", "llvm.fptosi.sat.i64.f64", ("double", number.word))
    back = code.value(f"sitofp i64 {word} to double")
    return word, code.value(f"fcmp oeq double {number.word}, {back}")
