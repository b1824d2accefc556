"""Runs a function compiled, with no engine, to set it beside Python."""

import ctypes
import struct

import numpy as np

from clew._compile.runtime.program import prepare
from clew._compile.status import DEOPT, FULL

_STEP = ctypes.PYFUNCTYPE(ctypes.c_int64, *[ctypes.c_void_p] * 3, ctypes.c_int64)


def rows_of(program, loaded, state, address=None):
    """The records of one state, or a negative status."""
    row, room = program.encode([state]), 2
    while True:
        out = np.full((room + 1, program.width), 77, np.int64)
        step = _STEP(address or loaded.address)
        count = step(loaded.data.ctypes.data, row.ctypes.data, out.ctypes.data, room)
        assert (out[room] == 77).all()
        if count != FULL:
            return out[:count] if count >= 0 else count
        room *= 4


def run(step, states, like=()):
    """For each state, its records as Python values, or DEOPT. A key is given as its words."""
    program, results = prepare(step, [*states, *like]), []
    loaded = program.load()
    for state in states:
        while isinstance(rows := rows_of(program, loaded, state), int):
            if (wider := program.widened(rows)) is None:
                break
            program, loaded = wider, wider.load()
        results.append(DEOPT if isinstance(rows, int) else _records(program, rows))
    return results


def _records(program, rows):
    states = program.decode(rows)
    assert (program.encode(states) == rows[:, : program.fields[0].width]).all()
    return [
        (state, *(_extra(field, row) for field in program.fields[1:]))
        for state, row in zip(states, rows.tolist(), strict=True)
    ]


def _extra(field, row):
    word = row[field.offset]
    if field.kind == "key":
        return row[field.offset : field.offset + field.width]
    if field.kind == "float":
        return struct.unpack("d", struct.pack("q", word))[0]
    return bool(word) if field.kind == "bool" else word


def successors(moves, states, like=()):
    """For each state, what `moves` gives when compiled, or DEOPT. Rows also fit states `like`."""

    def step(state):
        for child in moves(state):
            yield (child,)

    return [
        found if found == DEOPT else [child for (child,) in found]
        for found in run(step, states, like)
    ]


def plain(value):
    """A value with NumPy's scalars made Python's, as compiled searches return them."""
    if isinstance(value, list):
        return [plain(item) for item in value]
    if isinstance(value, tuple):
        return getattr(value, "_make", tuple)(map(plain, value))
    return value.item() if isinstance(value, np.generic) else value


def check(moves, states):
    """Require Python's very answer, and DEOPT exactly where Python raises."""
    for state, found in zip(states, successors(moves, states), strict=True):
        try:
            expected = plain(list(moves(state)))
        except Exception:
            expected = DEOPT
        assert repr(found) == repr(expected), state
