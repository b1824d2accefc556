"""The replay of a sliding-tile solution."""

import numpy  # noqa: F401 (waits for another thread that is importing it)
from numpy.typing import ArrayLike

from clew.draw.documents import Replay
from clew.draw.replay.page import page
from clew.draw.text import counted
from clew.solvers.tiles import Solution, play


def replay_tiles(
    board: ArrayLike, solution: Solution | str, *, title: str = "Sliding tiles"
) -> Replay:
    """Play a solution, or any string of the blank's moves, from `board`.

    >>> replay_tiles([[1, 2], [0, 3]], "R").html[:15]
    '<!doctype html>'
    """
    positions = play(board, solution)
    moves = solution.moves if isinstance(solution, Solution) else solution
    _, rows, columns = positions.shape
    tiles = positions.reshape(len(positions), -1)
    blanks = tiles.argmin(axis=1).tolist()
    record = {"columns": columns, "tiles": tiles[0].tolist(), "blanks": blanks, "moves": moves}
    summary = f"{rows} × {columns} board, {counted(len(moves), 'move')} of the blank"
    return page("tiles", title, summary, [], record)
