"""One iteration of IDA*: depth-first search of the move sequences within a bound."""

from functools import lru_cache
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import signed, trailing_zeros, unsigned
from clew._core.jit import inline, kernel
from clew._run.job import Job
from clew.solvers.tiles.heuristic import Heuristic
from clew.solvers.tiles.pattern_database import Table
from clew.solvers.tiles.validate import STEPS, Board

Numbers: TypeAlias = NDArray[np.int64]
# The moves to a position, and for it and each one before it, a mask of the moves left to try.
Unit: TypeAlias = tuple[bytes, bytes]
Outcome: TypeAlias = tuple[bytes | None, int]  # a solution, and the moves tried

WHOLE_TREE: Unit = (b"", bytes([0b1111]))

# What the stack records of each position: its bounds are those of the two views.
_UNTRIED, _MOVE, _BLANK, _BOUND = range(4)
_FRAME = 5
_PIECES = 6


@lru_cache(maxsize=64)
def neighbour_table(rows: int, columns: int) -> Numbers:
    """For each cell, the cell after each move, and last a mask of the moves that exist."""
    table = np.zeros((rows * columns, 5), np.int64)
    for cell in range(rows * columns):
        row, column = divmod(cell, columns)
        for move, (down, across) in enumerate(STEPS):
            if 0 <= row + down < rows and 0 <= column + across < columns:
                table[cell, move] = cell + down * columns + across
                table[cell, 4] |= 1 << move
    return table


class Iteration(Job[Unit, Outcome]):
    """Finds the alphabetically first solution of `limit` moves, given that none is shorter."""

    nothing = (None, 0)
    first_effort = 1 << 14

    def __init__(self, board: Board, heuristic: Heuristic, least: int) -> None:
        self.board, self.heuristic = board, heuristic
        self.indices = heuristic.mapping.indices(board.homes)
        self.bounds = heuristic.tables[self.indices].reshape(2, -1).sum(axis=1).tolist()
        self.limit: int = max(least, *self.bounds)

    def advance(self, unit: Unit, before: Outcome, effort: int) -> tuple[Outcome, Unit | None]:
        board, (mapping, tables), (moves, untried) = self.board, self.heuristic, unit
        neighbours = neighbour_table(board.rows, board.columns)
        stack = np.zeros((self.limit + 2, _FRAME), np.int64)
        stack[0, _BLANK], stack[0, _BOUND : _BOUND + 2] = board.blank, self.bounds
        stack[: len(moves), _MOVE], stack[: len(untried), _UNTRIED] = list(moves), list(untried)
        stack[0, _UNTRIED] &= neighbours[board.blank, 4]
        position = board.homes.copy(), self.indices.copy()
        views = mapping.cells, mapping.slots, mapping.weights
        depth, tried, solved = _search(
            stack, len(moves), self.limit, effort, position, views, tables, neighbours
        )
        moves = bytes(stack[: max(depth, 0), _MOVE].tolist())
        if solved or depth < 0:
            return (moves if solved else None, tried), None
        return (None, tried), (moves, bytes(stack[: depth + 1, _UNTRIED].tolist()))

    def split(self, unit: Unit) -> list[Unit]:
        moves, untried = unit
        # Several pieces keep the threads near each other, so little is searched past a solution.
        forks = [depth for depth in range(len(moves)) if untried[depth]][:_PIECES]
        own = forks[-1] + 1 if forks else 0
        later = [(moves[:depth], bytes([*[0] * depth, untried[depth]])) for depth in forks[::-1]]
        return [(moves, bytes(own) + untried[own:]), *later]

    def merge(self, earlier: Outcome, later: Outcome) -> Outcome:
        return later[0] if earlier[0] is None else earlier[0], earlier[1] + later[1]

    def settles(self, result: Outcome) -> bool:
        return result[0] is not None

    def describe(self, result: Outcome, seconds: float) -> str:
        return f"trying {self.limit} moves: {result[1]:,} positions"


@inline
def _shift(cells: Numbers, weights: Numbers, view: int, tile: int, source: int, target: int) -> int:
    """What sliding a tile adds to its slot's index."""
    step = cells[view, unsigned(target)] - cells[view, unsigned(source)]
    return int(step * weights[view, unsigned(tile)])


@kernel
def _search(
    stack: Numbers,
    resume: int,
    limit: int,
    effort: int,
    position: tuple[Numbers, Numbers],
    views: tuple[Numbers, Numbers, Numbers],
    tables: Table,
    neighbours: Numbers,
) -> tuple[int, int, bool]:
    """Replay the stack's first `resume` moves, then try about `effort` more.

    Returns the depth reached (-1 at the end), the moves tried, and whether that is the goal.
    """
    (homes, indices), (cells, slots, weights) = position, views
    depth = tried = 0
    while depth >= 0 and (tried < effort or resume):
        here, below = stack[unsigned(depth)], stack[unsigned(depth + 1)]
        blank = here[_BLANK]
        if not resume and not here[_UNTRIED]:
            depth -= 1
            if depth >= 0:
                cell = stack[unsigned(depth), _BLANK]
                tile = homes[unsigned(blank)] = homes[unsigned(cell)]
                for view in range(2):
                    slot = unsigned(slots[view, unsigned(tile)])
                    indices[slot] += _shift(cells, weights, view, tile, cell, blank)
            continue
        if not resume:
            here[_MOVE] = trailing_zeros(here[_UNTRIED])
            here[_UNTRIED] &= here[_UNTRIED] - 1
            tried += 1
        cell = neighbours[unsigned(blank), unsigned(here[_MOVE])]
        tile, bound = homes[unsigned(cell)], 0
        for view in range(2):
            index = indices[unsigned(slots[view, unsigned(tile)])]
            moved = index + _shift(cells, weights, view, tile, cell, blank)
            change = signed(tables[unsigned(moved)]) - signed(tables[unsigned(index)])
            below[_BOUND + view] = here[_BOUND + view] + change
            bound = max(bound, below[_BOUND + view])
        if depth + 1 + bound > limit:
            continue
        depth += 1
        if bound == 0:
            return depth, tried, True

        homes[unsigned(blank)] = tile
        for view in range(2):
            slot = unsigned(slots[view, unsigned(tile)])
            indices[slot] += _shift(cells, weights, view, tile, cell, blank)
        below[_BLANK] = cell
        if resume:
            resume -= 1
            continue
        below[_UNTRIED] = neighbours[unsigned(cell), 4] & ~(8 >> here[_MOVE])  # never undo a move
    return depth, tried, False
