"""Plain numbers and characters to and from Python's objects, and lists of them written in place.

Such lists are boards and marks, which most searches change. Once a call is sure to succeed, only
the items that differ are replaced. That runs none of Python's code, so nothing can come between.
"""

from clew._compile.decorator import object_layout
from clew._compile.decorator.context import CallContext
from clew._compile.decorator.object_layout import CLASS, FLOAT_VALUE, LENGTH, LIST_ITEMS
from clew._compile.types.shapes import BOOL, CHAR, FLOAT, HIGHEST, INT, Shape, Site
from clew._compile.types.values import Num, Word


def holds_scalars(shape: Shape, field: str = "") -> bool:
    """Whether it is a list of one plain type, and not the variable of an object's `field`."""
    return isinstance(shape, Site) and not field and shape.item in (INT, BOOL, FLOAT, CHAR)


def word_of(code: CallContext, kind: str, thing: str) -> tuple[Word, Word]:
    """The word for an object of the right class, and whether a word can stand for it."""
    if kind == "bool":
        return code.widen(code.is_same(thing, code.known(True))), 1
    if kind == "float":
        real = code.field("double", thing, FLOAT_VALUE)
        return code.field("i64", thing, FLOAT_VALUE), code.value(f"fcmp ord double {real}, 0.0")
    if kind == "int":
        return object_layout.integer_in(code, thing)
    word, is_one = code.variable("i64", 0), code.test("eq", code.field("i64", thing, LENGTH), 1)
    with code.when(is_one):
        object_layout.read_characters(code, thing, 1, word)
    return code.load("i64", word), is_one


def object_of(code: CallContext, kind: str, address: str) -> str:
    """A new reference to the object for the word at an address."""
    if kind == "float":
        return code.new("PyFloat_FromDouble", ("double", code.load("double", address)))
    word = code.load("i64", address)
    if kind == "char":
        return code.new("PyUnicode_FromOrdinal", ("i32", code.value(f"trunc i64 {word} to i32")))
    if kind == "bool":
        is_true = code.test("ne", word, 0)
        return code.retain(str(code.select(is_true, "ptr", code.known(True), code.known(False))))
    return code.new("PyLong_FromLongLong", ("i64", word))


def store_all(code: CallContext) -> None:
    """Give every such list that compiled code may have changed its new items."""
    for (site, field), slot in code.inferred.chains.items():
        if isinstance(site, Site) and holds_scalars(site, field):
            with code.each_copy(code.offset("%data", slot)) as (original, address):
                _store(code, site.item.kind, original, code.load("ptr", address))  # type: ignore[union-attr]


def _store(code: CallContext, kind: str, original: str, header: str) -> None:
    start, length = code.load("ptr", header), code.field("i64", header, 1)
    with code.when(code.test("sgt", code.field("i64", original, LENGTH), length)):
        tail = ("ptr", original), ("i64", length), ("i64", HIGHEST), ("ptr", "null")
        code.call("i32", "PyList_SetSlice", *tail)
    wanted = code.known(Num(kind, 0).family)
    with code.loop(length) as (index, _):
        address, following = code.offset(start, index), code.label()
        is_added = code.fork(code.test("slt", index, code.field("i64", original, LENGTH)))
        place = code.offset(code.field("ptr", original, LIST_ITEMS), index)
        old = code.load("ptr", place)
        with code.when(code.is_same(code.field("ptr", old, CLASS), wanted)):
            word, is_usable = word_of(code, kind, old)
            is_equal = code.test("eq", word, code.load("i64", address))
            code.leave_if(code.both(is_equal, is_usable), following)
        code.store("ptr", object_of(code, kind, address), place)
        code.release(old)
        code.jump(following)
        code.enter(is_added)
        code.perform("PyList_Append", original, item := object_of(code, kind, address))
        code.release(item)
        code.jump(following)
        code.enter(following)
