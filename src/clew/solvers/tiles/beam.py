"""A short solution without a proof, by beam search on Manhattan distance."""

from collections.abc import Iterator

import numpy as np

from clew import search, swap
from clew._core.errors import LimitReached
from clew.solvers.tiles.ida_star import neighbour_table
from clew.solvers.tiles.validate import MOVES, STEPS, Board

Homes = tuple[int, ...]


def short_solution(
    board: Board, seconds: float, memory_limit: float | None, threads: int | None, progress: bool
) -> str | None:
    """The blank's moves in the shortest solution that is found in time, if any is."""
    cells, blank_home = len(board.homes), board.blank_home
    neighbours = neighbour_table(board.rows, board.columns)
    rows, columns = np.divmod(np.arange(cells), board.columns)
    distances = abs(rows[:, None] - rows) + abs(columns[:, None] - columns)
    distances[blank_home] = 0
    steps = tuple(
        tuple(int(row[move]) for move in range(4) if row[4] >> move & 1) for row in neighbours
    )
    table = tuple(distances.ravel().tolist())

    def moves(homes: Homes) -> Iterator[Homes]:
        blank = homes.index(blank_home)
        for cell in steps[blank]:
            yield swap(homes, blank, cell)

    def manhattan(homes: Homes) -> int:
        return sum(table[home * cells + cell] for cell, home in enumerate(homes))

    try:
        found = search.anytime_path(
            tuple(board.homes.tolist()),
            moves,
            tuple(range(cells)),
            heuristic=manhattan,
            time_limit=seconds,
            memory_limit=memory_limit,
            threads=threads,
            progress=progress,
        )
    except LimitReached:
        return None
    assert found is not None
    blanks = [homes.index(blank_home) for homes in found.states]
    places = np.column_stack((rows[blanks], columns[blanks]))
    return "".join(MOVES[STEPS.index(tuple(step))] for step in np.diff(places, axis=0).tolist())
