"""Sliding-tile puzzles, such as the 8-puzzle and the 15-puzzle, solved in the fewest moves."""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray

from clew._core.checks import not_negative
from clew._core.display import Pictured, Subject
from clew._core.errors import InputError, LimitReached
from clew._run.limits import Budget
from clew._run.runner import run_job
from clew._run.threads import thread_count
from clew.solvers.tiles.validate import MOVES, STEPS, Board, checked, checked_tiles

__all__ = ["NotProved", "Solution", "is_solvable", "play", "solve"]

# Of a time limit, the share and the most seconds that are kept for finding an unproved solution.
# That search may also run a little over the limit, so a short one loses nothing to it.
_RESERVED_SHARE, _MAX_RESERVED, _OVERTIME = 0.2, 5.0, 0.25


@dataclass(frozen=True)
class Solution(Pictured):
    """A solution. `moves` are the blank's: `U`, `D`, `L` and `R`."""

    moves: str
    #: The board that was solved, for its replay in a notebook.
    _board: ArrayLike | None = field(default=None, compare=False)
    #: Whether it is proved shortest, as all that `solve` returns are.
    optimal: bool = True

    @property
    def cost(self) -> int:
        """The number of moves."""
        return len(self.moves)

    @property
    def goal(self) -> NDArray[np.uint8] | None:
        """The board that the moves lead to, if `solve` made this solution."""
        return None if self._board is None else play(self._board, self)[-1]

    def __repr__(self) -> str:
        return f"Solution(moves={self.moves!r}{'' if self.optimal else ', optimal=False'})"

    def _subject(self) -> Subject:
        return "tiles", self, self._board


class NotProved(LimitReached):
    """What `solve` raises when time runs out. No solution is shorter than `partial` moves.

    >>> try:
    ...     solve([[8, 6, 7], [2, 5, 4], [3, 0, 1]], time_limit=0)
    ... except NotProved as cut:
    ...     cut.partial <= 31
    True
    """

    #: The shortest solution that was found, or None.
    solution: Solution | None = None


def is_solvable(board: ArrayLike, goal: ArrayLike | None = None) -> bool:
    """Whether a board can reach its goal, which takes no search.

    >>> is_solvable([[2, 1], [3, 0]])
    False
    """
    return checked(board, goal).is_solvable()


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
        NotProved: time ran out. It is a `LimitReached`, whose `partial` is a number of moves that
            no solution is below. Its `solution` is the best that the last of the time turned up.
    """
    position = checked(board, goal)
    thread_count(threads, parts=1)
    seconds = math.inf if time_limit is None else not_negative("time_limit", time_limit)
    reserved = min(max(0, _RESERVED_SHARE * seconds - _OVERTIME), _MAX_RESERVED)
    try:
        with Budget(seconds - reserved, memory_limit, progress) as budget:
            if not position.is_solvable():
                return None
            is_solved = position.homes.tolist() == list(range(len(position.homes)))
            moves = b"" if is_solved else _ida_star(position, threads, budget)
            return Solution("".join(MOVES[move] for move in moves), position.tiles)
    except LimitReached as reached:
        if budget.remaining >= 0:  # it was the limit of an outer call
            raise
        cut = NotProved(f"the time limit of {seconds:g} s was reached", reached.partial)
    if (left := _time_for_beam(seconds, budget)) > 0:
        from clew.solvers.tiles.beam import short_solution

        if (found := short_solution(position, left, memory_limit, threads, progress)) is not None:
            cut.solution = Solution(found, position.tiles, optimal=len(found) == cut.partial)
    raise cut


def _time_for_beam(time_limit: float, budget: Budget) -> float:
    return time_limit + min(time_limit, _OVERTIME) - budget.elapsed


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
