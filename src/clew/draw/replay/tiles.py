"""The replay of a sliding-tile solution."""

import numpy  # noqa: F401 (waits for another thread that is importing it)
from numpy.typing import ArrayLike

from clew._core.errors import InputError
from clew.draw.documents import Replay
from clew.draw.replay.page import page
from clew.draw.text import counted
from clew.solvers.tiles import Solution
from clew.solvers.tiles.validate import MOVES, STEPS, checked_tiles


def replay_tiles(
    board: ArrayLike, solution: Solution | str, *, title: str = "Sliding tiles"
) -> Replay:
    """Play a solution, or any string of the blank's moves, from `board`.

    >>> replay_tiles([[1, 2], [0, 3]], "R").html[:15]
    '<!doctype html>'
    """
    tiles = checked_tiles("board", board)
    moves = solution.moves if isinstance(solution, Solution) else solution
    if not isinstance(moves, str) or not set(moves) <= set(MOVES):
        raise InputError(f"solution must be a Solution or letters of UDLR, not {solution!r}")
    rows, columns = tiles.shape
    blanks = [int(tiles.argmin())]
    for number, move in enumerate(moves, 1):
        (row, column), (down, right) = divmod(blanks[-1], columns), STEPS[MOVES.index(move)]
        if not (0 <= row + down < rows and 0 <= column + right < columns):
            raise InputError(f"move {number}, {move}, takes the blank off the board")
        blanks.append(blanks[-1] + down * columns + right)
    record = {"columns": columns, "tiles": tiles.ravel().tolist(), "blanks": blanks, "moves": moves}
    summary = f"{rows} × {columns} board, {counted(len(moves), 'move')} of the blank"
    return page("tiles", title, summary, [], record)
