"""Where paths meet. They share their code from there on if their values have the same types.

Otherwise each goes on in a version of its own, so a variable can be None on one path and a float
on another at no cost. Constants and lengths that would make endless versions are forgotten.
"""

from typing import Any

from clew._compile.frontend.context import Context
from clew._compile.lowering import memory
from clew._compile.lowering.emitter import Join
from clew._compile.status import Unsupported
from clew._compile.types.values import Cell, FrameCopy, List, Span, Struct, Tup, Value

_MOST_VERSIONS = 48


class Joins:
    def __init__(self, code: Context) -> None:
        self._code = code
        self._blocks: dict[tuple[Any, ...], Join] = {}
        self._versions: dict[tuple[Any, ...], int] = {}
        self._outlines: dict[tuple[int, int, int], Any] = {}

    def arrive(self, *, at_loop_head: bool, has_result: bool) -> bool:
        """Jump to the block for the current values. Return whether it is new, and now entered."""
        code = self._code
        frame = code.frames[-1]
        if at_loop_head:
            self._forget_lengths()
        elif has_result and frame.stack:
            frame.stack[-1] = frame.stack[-1].generalised()
        label = code.label()
        copy = FrameCopy(code.frames, f"%{label}")
        key, words = tuple(copy.key), [word for _, word in copy.words]
        if key in self._blocks:
            code.arrive(self._blocks[key], words)
            return False
        self._count_version(copy)
        block = self._blocks[key] = Join(label, [llvm_type for llvm_type, _ in copy.words])
        code.arrive(block, words)
        code.enter_join(block)
        code.frames = copy.frames
        return True

    def _count_version(self, copy: FrameCopy) -> None:
        position = tuple(getattr(each, "at", None) for _, each in copy.copies.values())
        key = (copy.frames[-1].place, *(at for at in position if at is not None))
        self._versions[key] = self._versions.get(key, 0) + 1
        if self._versions[key] > _MOST_VERSIONS:
            raise Unsupported("its variables take too many combinations of types")

    def _forget_lengths(self) -> None:
        """Let go of any length that differs from the first seen at this loop."""
        frame = self._code.frames[-1]
        for slot in frame.routine.reassigned:
            if frame.routine.live[frame.at] >> slot & 1:
                holder = frame.slots[slot]
                value = holder.content if isinstance(holder, Cell) else holder
                first = self._outlines.setdefault((frame.place, frame.at, slot), _outline(value))
                if isinstance(holder, Cell):
                    holder.content = self._relaxed(value, first)
                else:
                    frame.slots[slot] = self._relaxed(value, first)

    def _relaxed(self, value: Value, first: Any) -> Value:
        if first is None or _outline(value) == first:
            return value
        if isinstance(value, List):
            value.site.is_elastic = True
        elif isinstance(value, Tup) and isinstance(first, tuple) and len(first) == len(value.items):
            return Tup(map(self._relaxed, value.items, first), value.family)
        elif isinstance(value, Span) or (isinstance(value, Tup) and value.family is tuple):
            run = memory.in_memory(self._code, value)
            return Span(run.family, run.item, run.start, str(run.length), run.stride)
        return value


def _outline(value: Value) -> Any:
    """The lengths within a value. Of those known only at run time, the limits."""
    if isinstance(value, Struct):
        return tuple(map(_outline, value.items))
    if isinstance(value, Span | List):
        unknown = f"at most {getattr(value, 'padded', 0) or 'any'}"
        return value.length if isinstance(value.length, int) else unknown
    return None
