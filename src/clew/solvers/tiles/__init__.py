"""Sliding-tile puzzles, such as the 8-puzzle and the 15-puzzle, solved in the fewest moves."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray

from clew._core.display import Pictured, Subject
from clew._core.errors import InputError, LimitReached
from clew._run.limits import Budget
from clew._run.runner import run_job
from clew._run.threads import thread_count
from clew.solvers.tiles.validate import MOVES, STEPS, Board, checked, checked_tiles

__all__ = ["Solution", "play", "solve"]


@dataclass(frozen=True)
class Solution(Pictured):
    """A shortest solution. `moves` are the blank's: `U`, `D`, `L` and `R`."""

    moves: str
    #: The board that was solved, for its replay in a notebook.
    _board: ArrayLike | None = field(default=None, repr=False, compare=False)

    @property
    def cost(self) -> int:
        """The number of moves."""
        return len(self.moves)

    def _subject(self) -> Subject:
        return "tiles", self, self._board


def solve(
    board: ArrayLike,
    goal: ArrayLike | None = None,
    *,
    threads: int | None = None,
    time_limit: float | None = None,
    memory_limit: float | None = None,
    progress: bool = False,
) -> Solution | None:
    """Find the alphabetically first of the shortest solutions, or None at once if there is none.

    `board` and `goal` are rows of the numbers from 0 up, where 0 is the blank. The default goal
    is 1, 2, 3 and so on, with the blank last. The first hard board of each shape builds pattern
    databases, which are then kept in the cache folder.

    >>> solve([[1, 2, 3], [0, 4, 6], [7, 5, 8]])
    Solution(moves='RDR')
    >>> solve([[2, 1], [3, 0]]) is None
    True

    Raises:
        LimitReached: time ran out; its `partial` is a number of moves that no solution is below.
    """
    position = checked(board, goal)
    thread_count(threads, parts=1)
    with Budget(time_limit, memory_limit, progress) as budget:
        if not position.is_solvable():
            return None
        if position.homes.tolist() == list(range(len(position.homes))):
            return Solution("", position.tiles)
        moves = _ida_star(position, threads, budget)
        return Solution("".join(MOVES[move] for move in moves), position.tiles)


def play(board: ArrayLike, solution: Solution | str) -> NDArray[np.uint8]:
    """Every position along a solution, or any string of the blank's moves, beginning with `board`.

    >>> play([[1, 2], [0, 3]], "R").tolist()
    [[[1, 2], [0, 3]], [[1, 2], [3, 0]]]
    """
    tiles = checked_tiles("board", board)
    moves = solution.moves if isinstance(solution, Solution) else solution
    if not isinstance(moves, str) or not set(moves) <= set(MOVES):
        raise InputError(f"solution must be a Solution or letters of UDLR, not {solution!r}")
    positions = np.empty((len(moves) + 1, *tiles.shape), np.uint8)
    positions[0] = tiles
    blank = divmod(int(tiles.argmin()), tiles.shape[1])
    for number, move in enumerate(moves, 1):
        down, right = STEPS[MOVES.index(move)]
        cell = blank[0] + down, blank[1] + right
        if not (0 <= cell[0] < tiles.shape[0] and 0 <= cell[1] < tiles.shape[1]):
            raise InputError(f"move {number}, {move}, takes the blank off the board")
        tiles[blank], tiles[cell] = tiles[cell], 0
        positions[number], blank = tiles, cell
    return positions


def _ida_star(board: Board, threads: int | None, budget: Budget) -> bytes:
    """IDA*: search with a rising limit, and change to better tables once that is worth it."""
    from clew.solvers.tiles import heuristic, ida_star

    limit = tried = 0
    try:
        while True:
            tables = heuristic.heuristic_for(board, tried, threads, budget)
            search = ida_star.Iteration(board, tables, limit)
            limit = search.limit
            moves, more = run_job(search, [ida_star.WHOLE_TREE], budget, threads=threads)
            if moves is not None:
                return moves
            # Every solution has the parity of every bound, so odd steps are needless.
            limit, tried = limit + 2, tried + more
    except LimitReached as reached:
        raise LimitReached(str(reached), limit) from None
