"""Asks LLVM to unroll the short loops of a small function, such as one over four directions.

Indices and masks then become constants, and each turn has branches of its own to be predicted.
Left to itself, LLVM takes the checks in the body for too much code, and a loop that goes round by
several paths for a nest of loops.
"""

import re
from collections.abc import Sequence

from clew._compile.lowering.emitter import Emitter, Join
from clew._compile.types.values import Word

MOST_TURNS = 16
_MOST_LINES = 5000  # in the function, times the turns of all the loops that are unrolled
# LLVM prints a warning if it declines, as it does for a loop with a call that it might yet inline.
_OTHER_CALL = re.compile(r"call [^@]*@(?!llvm\.|(poll|extend|relocate|release|recursion)\()")


class Latch(Join):
    """The one block through which a loop of so many `turns` goes round to its `head`."""

    def __init__(self, head: Join, turns: int) -> None:
        super().__init__(f"{head.label}.latch", head.types)
        self.head, self.turns, self.hint = head, turns, ""

    def go_round(self, code: Emitter, words: Sequence[Word]) -> None:
        if not self.arrivals:
            own = [f"%{self.label}.{i + 1}" for i in range(len(self.types))]
            self.head.arrivals.append((self.label, own))
        code.arrive(self, words)

    def __str__(self) -> str:
        jump = f"br label %{self.head.label}{self.hint}"
        return f"{super().__str__()}\n{jump}" if self.arrivals else ""


def unroll(code: Emitter) -> None:
    """Choose among the loops of a finished function, the innermost first."""
    size = len(code.lines)
    latches = [line for line in code.lines if isinstance(line, Latch) and line.arrivals]
    if not latches or any(_OTHER_CALL.search(line) for line in code.lines if isinstance(line, str)):
        return
    for latch in reversed(latches):
        if size * latch.turns <= _MOST_LINES:
            size *= latch.turns
            name = f"!{100 + len(code.definitions)}"
            count = f'!{{!"llvm.loop.unroll.count", i32 {latch.turns}}}'
            code.definitions[name] = f"{name} = distinct !{{{name}, {count}}}"
            latch.hint = f", !llvm.loop {name}"
