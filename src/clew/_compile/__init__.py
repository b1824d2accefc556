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

    program = policy.choose_program(step, starts, compile)  # None: run interpreted
    loaded = program.load()
    count = call.call_step(loaded.address, loaded.data, states, at, out, 0, room)  # in a kernel

A negative count is one of the codes in `status`. Only `call` imports Numba.
"""
