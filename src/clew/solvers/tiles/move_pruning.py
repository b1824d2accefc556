"""Move sequences that need never be tried, because a better one has the same effect.

Going half way round a 2 × 2 block clockwise equals going the other way, and so on. Of such
sequences only the shortest, and then the alphabetically first, is kept (Taylor and Korf).
"""

from collections import deque
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from clew.solvers.tiles.validate import STEPS

Automaton: TypeAlias = NDArray[np.int32]
Cell: TypeAlias = tuple[int, int]
Reach: TypeAlias = tuple[int, int, int, int]  # how far the blank went down, left, right and up


def automaton(rows: int, columns: int, effort: int) -> Automaton:
    """Recognise the needless sequences among the `effort` shortest that fit on a board.

    Row `state` gives the state after each move, then a mask of the moves worth trying.
    State 0 is the start.
    """
    detours = _detours(rows, columns, effort)
    prefixes = sorted({detour[:end] for detour in detours for end in range(len(detour))})
    states = {prefix: state for state, prefix in enumerate(prefixes)}
    table = np.zeros((len(states), 5), np.int32)
    for prefix, state in states.items():
        for move in range(4):
            endings = _endings(prefix + bytes([move]))
            if detours.isdisjoint(endings):
                table[state, move] = next(states[end] for end in endings if end in states)
                table[state, 4] |= 1 << move
    return table


def _endings(moves: bytes) -> list[bytes]:
    return [moves[start:] for start in range(len(moves) + 1)]


def _detours(rows: int, columns: int, effort: int) -> set[bytes]:
    """Go through sequences from best to worst, noting which tiles each one moves where.

    One is needless if an earlier one has its effect and reaches no further in any direction,
    since that one is then possible wherever it is.
    """
    detours: set[bytes] = set()
    reaches: dict[object, list[Reach]] = {((0, 0), frozenset()): [(0, 0, 0, 0)]}
    queue: deque[tuple[bytes, Cell, dict[Cell, Cell], Reach]] = deque()
    queue.append((b"", (0, 0), {}, (0, 0, 0, 0)))
    while queue and (effort := effort - 1) >= 0:
        before, blank, origins, (down, left, right, up) = queue.popleft()
        for move, step in enumerate(STEPS):
            moves = before + bytes([move])
            row, column = cell = (blank[0] + step[0], blank[1] + step[1])
            reach = (max(down, row), max(left, -column), max(right, column), max(up, -row))
            fits = reach[0] + reach[3] < rows and reach[1] + reach[2] < columns
            if not fits or not detours.isdisjoint(_endings(moves)):
                continue
            moved = origins.copy()
            if (origin := moved.pop(cell, cell)) != blank:
                moved[blank] = origin
            rivals = reaches.setdefault((cell, frozenset(moved.items())), [])
            if any(all(map(int.__le__, rival, reach)) for rival in rivals):
                detours.add(moves)
            else:
                rivals.append(reach)
                queue.append((moves, cell, moved, reach))
    return detours
