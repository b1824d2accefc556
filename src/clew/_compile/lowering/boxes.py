"""Variables and attributes that must be in memory, since several copies of their owner exist."""

from types import CellType
from typing import Any

from clew._compile.frontend.context import Context
from clew._compile.lowering import memory
from clew._compile.lowering.arena import allocate
from clew._compile.lowering.emitter import ITEMS
from clew._compile.types.shapes import is_in_arena, width
from clew._compile.types.values import UNBOUND, Box, Cell, Choice, Value


def new_variable(code: Context, key: tuple[Any, ...], content: Value) -> Cell | Box:
    """A variable of the allocation site that `key` names."""
    site = code.site_of(key, CellType)
    if not site.boxed:
        return Cell(content, site)
    site.relied_on = True
    box = Box(site, allocate(code, 1 + width(site.item)))
    code.store("i64", 0, box.address)
    if content is not UNBOUND:
        assign(code, box, content)
    return box


def assign(code: Context, box: Box, value: Value) -> None:
    shape = box.site.admit(memory.shape_of(value))
    code.store("i64", 1, box.address)
    if is_in_arena(shape):
        code.note_escape(box.address)
    with code.region(ITEMS):
        memory.store(code, shape, code.offset(box.address, 1), value)


def content(code: Context, box: Box) -> Value | Choice:
    box.site.relied_on = True
    code.require(code.test("ne", code.load("i64", box.address), 0))
    return memory.load(code, box.site.item, code.offset(box.address, 1))
