"""What can be known of a function from its instructions alone: its flow and its live variables."""

import inspect
from collections import Counter
from functools import lru_cache
from types import CodeType

from clew._compile.frontend.bytecode import Op, decode

_ENDS = ("jump", "leave", "fail", "refuse")
_READS = ("load", "take", "delete", "load_cell", "make_cell")
_WRITES = ("store", "store_cell")


class Routine:
    """A function's instructions, analysed. Variables are numbered slots, as in CPython."""

    def __init__(self, code: CodeType) -> None:
        self.code = code
        self.is_generator = bool(code.co_flags & inspect.CO_GENERATOR)
        self.ops = decode(code)
        if code.co_flags & (inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR):
            self.ops = [Op("refuse", "it is an `async` function", None, code.co_firstlineno)]
        self.first_free = len({*code.co_varnames, *code.co_cellvars})
        self._fail_early()
        edges = self._edges()
        arrivals = Counter(after for afters in edges.values() for after in afters)
        self.loop_heads = {after for at in edges for after in edges[at] if after <= at}
        self.joins = {at for at, count in arrivals.items() if count > 1} | self.loop_heads
        self.live = self._liveness(edges)
        self.reassigned = self._reassigned()

    def _fail_early(self) -> None:
        """Cut off straight code that ends in `raise`: Python will build the exception."""
        targets = {op.target for op in self.ops}
        for at in range(len(self.ops) - 1, 0, -1):
            before = self.ops[at - 1]
            falls_in = before.target is None and before.name not in ("leave", "fail", "suspend")
            if self.ops[at].name == "fail" and at not in targets and falls_in:
                self.ops[at - 1] = Op("fail", line=before.line)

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
                waiting += edges[at]
        return edges

    def _liveness(self, edges: dict[int, list[int]]) -> list[int]:
        """Before each instruction, a bit for each slot whose value may yet be read."""
        shared = -1 << self.first_free  # cells of an enclosing function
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


def routine_of(code: CodeType) -> Routine:
    return _routine_of(id(code), code)  # code objects from different files can be equal


@lru_cache(maxsize=512)
def _routine_of(_identity: int, code: CodeType) -> Routine:
    return Routine(code)
