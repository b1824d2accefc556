"""A user's plain Python function to machine code, with Python's meaning kept.

An engine wraps the user's functions in one generator, which is compiled with all that it calls:

    def step(state):
        for child in moves(state):
            if prune is not None and prune(child):
                yield child, CUT, 0
            else:
                yield child, bool(goal(child)), bound(child)

Each yield is a record, `(next state, extra, ...)`, written as a row of int64 words. None and
booleans from outside the function are constants, so dead branches are never looked at. All other
numbers and tables from outside are run-time data.

    program = prepare(step, starts)  # or it raises Uncompilable
    loaded = program.load()
    count = call_step(loaded.address, loaded.data, states, at, out, 0, room)  # in a kernel

An engine's step may instead call itself: see `recursive_steps`. A negative count is one of the
codes in `status`. Only `call_step` needs Numba.

From source to machine code:

- `frontend` reads a function's bytecode and follows every path through it.
- `types` describes the values on those paths, and how they lie in memory.
- `lowering` writes the LLVM code of each operation. `prelude` has built-ins written in Python.
- `runtime` loads the machine code, and converts the states and tables that it works on.
"""

from typing import TYPE_CHECKING

from clew._core.lazy import lazy_exports

if TYPE_CHECKING:
    from clew._compile.frontend.environment import Fixed
    from clew._compile.frontend.explainer import explain
    from clew._compile.lowering.records import as_cost, emit, keyed
    from clew._compile.lowering.recursive_steps import (
        FIRST_FREE_REGISTER,
        add_to_register,
        can_recurse,
        real_register,
        recurse,
        recursive,
        register,
    )
    from clew._compile.runtime.call import call_recursive_step, call_step, passed_on
    from clew._compile.runtime.encoding import decode_stored
    from clew._compile.runtime.program import Program, Step, prepare
    from clew._compile.runtime.table_cost import table_cost
    from clew._compile.status import DEOPT, FULL, Uncompilable

__all__ = [
    "DEOPT",
    "FIRST_FREE_REGISTER",
    "FULL",
    "Fixed",
    "Program",
    "Step",
    "Uncompilable",
    "add_to_register",
    "as_cost",
    "call_recursive_step",
    "call_step",
    "can_recurse",
    "decode_stored",
    "emit",
    "explain",
    "keyed",
    "passed_on",
    "prepare",
    "real_register",
    "recurse",
    "recursive",
    "register",
    "table_cost",
]

__getattr__, __dir__ = lazy_exports(
    __name__,
    {
        "clew._compile.frontend.environment": ["Fixed"],
        "clew._compile.lowering.records": ["as_cost", "emit", "keyed"],
        "clew._compile.lowering.recursive_steps": [
            "FIRST_FREE_REGISTER",
            "add_to_register",
            "can_recurse",
            "recurse",
            "recursive",
            "real_register",
            "register",
        ],
        "clew._compile.runtime.call": ["call_recursive_step", "call_step", "passed_on"],
        "clew._compile.runtime.encoding": ["decode_stored"],
        "clew._compile.runtime.program": ["Program", "Step", "prepare"],
        "clew._compile.runtime.table_cost": ["table_cost"],
        "clew._compile.frontend.explainer": ["explain"],
        "clew._compile.status": ["FULL", "DEOPT", "Uncompilable"],
    },
)
