"""Where paths meet. They share their code from there on if their values have the same types.

Otherwise each goes on in a version of its own, so a variable can be None on one path and a float
on another at no cost. Constants and lengths that would make endless versions are forgotten.
"""

from typing import Any

from clew._compile.frontend import bytecode
from clew._compile.frontend.context import Context
from clew._compile.lowering import iteration, memory
from clew._compile.lowering.emitter import Join
from clew._compile.lowering.unrolling import MOST_TURNS, Latch
from clew._compile.status import TooComplex
from clew._compile.types.shapes import NOTHING, Site, merged
from clew._compile.types.values import Cell, Frame, FrameCopy, List, Span, Struct, Tup, Value

_MOST_VERSIONS = 64


class Joins:
    def __init__(self, code: Context) -> None:
        self._code = code
        self._blocks: dict[tuple[Any, ...], Join] = {}
        self._latches: dict[tuple[Any, ...], Latch] = {}
        self._versions: dict[tuple[Any, ...], int] = {}
        self._sites: dict[tuple[Any, ...], dict[int, Site]] = {}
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
        is_for = at_loop_head and frame.op.name == "advance"
        turns = iteration.turns_ahead(code, frame.stack[-bytecode.ITERATOR_SLOTS]) if is_for else 0
        if key in self._latches and not turns:
            self._latches[key].go_round(code, words)
            return False
        if key in self._blocks:
            code.arrive(self._blocks[key], words)
            return False
        self._unify_sites(copy)
        self._count_version(copy)
        block = self._blocks[key] = Join(label, [llvm_type for llvm_type, _ in copy.words])
        code.arrive(block, words)
        if 1 < turns <= MOST_TURNS:
            self._latches[key] = latch = Latch(block, turns)
            code.lines.append(latch)
        code.enter_join(block)
        code.frames = copy.frames
        return True

    def _count_version(self, copy: FrameCopy) -> None:
        frames = (each for _, each in copy.copies.values() if isinstance(each, Frame))
        key = (copy.frames[-1].place, *(each.at for each in frames))
        self._versions[key] = self._versions.get(key, 0) + 1
        if self._versions[key] > _MOST_VERSIONS:
            raise TooComplex(
                "its variables take too many combinations of types",
                "keep each variable to one type, and nest no value in itself",
            )

    def _unify_sites(self, copy: FrameCopy) -> None:
        """If an earlier version differs only in where its lists were made, let them be one."""
        key = list(copy.key)
        for at in copy.sites:
            key[at : at + 2] = None, None
        earlier = self._sites.setdefault(tuple(key), copy.sites)
        for old, new in zip(earlier.values(), copy.sites.values(), strict=True):
            if old != new and (NOTHING in (old.item, new.item) or merged(old.item, new.item)):
                if old != new:
                    old.unify(new)
                old.is_elastic = True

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
