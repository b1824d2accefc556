"""What can be known of a function from its instructions alone: its flow and its live variables."""

import inspect
import os
from collections import Counter
from functools import lru_cache
from types import CodeType

import numpy as np

import clew
from clew._compile.frontend.bytecode import Op, begins_finally, decode

_ENDS = ("jump", "leave", "fail", "throw", "refuse")
_READS = ("load", "take", "delete", "load_cell", "make_cell")
_WRITES = ("store", "store_cell")
_PACKAGE = os.path.dirname(clew.__file__)
_NUMPY = os.path.join(os.path.dirname(np.__file__), "")
_LIBRARIES = (
    *(os.path.join(_PACKAGE, name, "") for name in ("_compile", "_core", "search", "backtrack")),
    os.path.join(os.path.dirname(os.__file__), ""),
    "<frozen ",
)


class Routine:
    """A function's instructions, analysed. Variables are numbered slots, as in CPython."""

    def __init__(self, code: CodeType) -> None:
        self.code = code
        self.is_generator = bool(code.co_flags & inspect.CO_GENERATOR)
        self.ops = decode(code)
        if code.co_flags & (inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR):
            self.ops = [Op("refuse", "it is an `async` function", None, code.co_firstlineno)]
        self.first_free = len({*code.co_varnames, *code.co_cellvars})
        if self._runs_on_closing():
            reason = "it yields within a `try` that has a `finally`"
            self.ops = [Op("refuse", reason, None, code.co_firstlineno)]
        self.doomed = self._doomed()
        self.is_library = _is_library(code.co_filename)
        edges = self._edges()
        arrivals = Counter(after for afters in edges.values() for after in afters)
        self.loop_heads = {after for at in edges for after in edges[at] if after <= at}
        self.joins = {at for at, count in arrivals.items() if count > 1} | self.loop_heads
        self.joins |= {op.handler.target for op in self.ops if op.handler}
        self.live = self._liveness(edges)
        self.reassigned = self._reassigned()

    def _doomed(self) -> set[int]:
        """The straight code that ends in `raise`. Unless that may be caught, Python runs it."""
        targets = {op.target for op in self.ops}
        doomed = {at for at, op in enumerate(self.ops) if op.name in ("fail", "throw")}
        for at in range(len(self.ops) - 1, 0, -1):
            before = self.ops[at - 1]
            falls_in = before.target is None and before.name not in (*_ENDS, "suspend")
            if at in doomed and at not in targets and falls_in:
                doomed.add(at - 1)
        return doomed

    def _runs_on_closing(self) -> bool:
        """Whether a `finally` would run when the generator is dropped at a `yield`."""
        for op in self.ops:
            handler = op.handler if op.name == "suspend" else None
            while handler:
                if begins_finally(self.ops[handler.target :]):
                    return True
                handler = self.ops[handler.target].handler
        return False

    def _edges(self) -> dict[int, list[int]]:
        """The successors of each instruction that can be reached."""
        edges: dict[int, list[int]] = {}
        waiting = [0]
        while waiting:
            if (at := waiting.pop()) not in edges:
                op = self.ops[at]
                edges[at] = [] if op.name in _ENDS else [at + 1]
                if op.target is not None:
                    edges[at].append(op.target)
                if op.handler:
                    edges[at].append(op.handler.target)
                waiting += edges[at]
        return edges

    def _liveness(self, edges: dict[int, list[int]]) -> list[int]:
        """Before each instruction, a bit for each slot whose value may yet be read."""
        shared = -1 << self.first_free  # cells of an enclosing function
        shared |= "__class__" in self.code.co_freevars  # `super()` reads the first parameter
        live = [shared] * len(self.ops)
        backwards = sorted(edges, reverse=True)
        changed = True
        while changed:
            changed = False
            for at in backwards:
                op, slots = self.ops[at], shared
                for after in edges[at]:
                    slots |= live[after]
                if op.name in _READS:
                    slots |= 1 << op.argument
                elif op.name in _WRITES:
                    slots = slots & ~(1 << op.argument) | shared
                if op.handler:
                    slots |= live[op.handler.target]
                if slots != live[at]:
                    live[at], changed = slots, bool(self.loop_heads)
        return live

    def _reassigned(self) -> set[int]:
        """The slots that are given a value in more than one place."""
        code = self.code
        starred = (code.co_flags & (inspect.CO_VARARGS | inspect.CO_VARKEYWORDS)).bit_count()
        parameters = code.co_argcount + code.co_kwonlyargcount + starred
        writes = Counter(op.argument for op in self.ops if op.name in _WRITES)
        return {
            slot
            for slot, count in writes.items()
            if count > 1 or slot < parameters or slot >= self.first_free
        }


def _is_library(filename: str) -> bool:
    """Whether code is clew's, Python's or NumPy's, so that no message should point to it."""
    is_installed = "-packages" in filename.removeprefix(_PACKAGE)
    return filename.startswith(_NUMPY) or (filename.startswith(_LIBRARIES) and not is_installed)


def routine_of(code: CodeType) -> Routine:
    return _routine_of(id(code), code)  # code objects from different files can be equal


@lru_cache(maxsize=512)
def _routine_of(_identity: int, code: CodeType) -> Routine:
    return Routine(code)
