"""The replay of a sliding-tile solution."""

import numpy as np
from numpy.typing import ArrayLike

from clew._core.messages import counted
from clew.draw.documents import Replay
from clew.draw.replay.page import page
from clew.solvers.tiles import NotProved, Solution, is_solvable, play


def replay_tiles(
    board: ArrayLike,
    solution: Solution | NotProved | str | None,
    *,
    goal: ArrayLike | None = None,
    title: str = "Sliding tiles",
) -> Replay:
    """Play what `tiles.solve` returned or raised, or any string of the blank's moves.

    The page says if there is no solution, if it is not proved shortest, or if the moves do not
    reach `goal`. That is by default a `Solution`'s own goal, and otherwise `solve`'s default.

    >>> replay_tiles([[1, 2], [0, 3]], "R").html[:15]
    '<!doctype html>'
    """
    bound = solution.partial if isinstance(solution, NotProved) else None
    found = solution.solution if isinstance(solution, NotProved) else solution
    positions = play(board, "" if found is None else found)
    moves = found.moves if isinstance(found, Solution) else found or ""
    if goal is None and isinstance(found, Solution):
        goal = found.goal
    _, rows, columns = positions.shape
    tiles = positions.reshape(len(positions), -1)
    is_possible = is_solvable(board, goal)
    wanted = np.roll(np.arange(rows * columns), -1) if goal is None else np.ravel(goal)
    if found is None and bound is None:
        verdict = "No solution was given." if is_possible else "This board has no solution."
    elif found is None:
        verdict = f"Time ran out. A solution takes at least {counted(bound or 0, 'move')}."
    elif not np.array_equal(tiles[-1], wanted):
        verdict = "These moves do not solve the board."
    elif isinstance(found, Solution) and not found.optimal:
        verdict = "This solution is not proved shortest."
        verdict += f" None takes fewer than {counted(bound, 'move')}." if bound else ""
    else:
        verdict = ""
    record = {
        "columns": columns,
        "tiles": tiles[0].tolist(),
        "goal": wanted.astype(int).tolist(),
        "blanks": tiles.argmin(axis=1).tolist(),
        "moves": moves,
    }
    summary = f"{rows} × {columns} board, {counted(len(moves), 'move')} of the blank"
    return page("tiles", title, summary, [], record, verdict)
