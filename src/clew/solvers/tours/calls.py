"""The public calls."""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew._core.errors import InputError
from clew._run.limits import Budget
from clew._run.runner import run_job
from clew._run.threads import thread_count
from clew.solvers.tours.board import Board
from clew.solvers.tours.counting import FrontierCount
from clew.solvers.tours.frontier import MAX_WIDTH
from clew.solvers.tours.splicing import SURE_LENGTH_OF_THREE, build_tour

MAX_COUNTED_SQUARES = 100_000
MAX_SQUARES = 1_000_000_000
_BYTES_PER_SQUARE = 21


def count(
    rows: int,
    columns: int,
    start: Sequence[int],
    *,
    threads: int | None = None,
    time_limit: float | None = None,
    memory_limit: float | None = None,
    progress: bool = False,
    client: Any = None,
    checkpoint: str | os.PathLike[str] | None = None,
) -> int:
    """Count the tours that begin on the square `start`, a (row, column) pair.

    The work grows steeply with the board's shorter side, and gently with its longer one.

    >>> count(5, 5, (0, 0))
    304

    Raises:
        LimitReached: time or memory ran out; its `partial` is the count so far.
    """
    board = Board.checked(rows, columns, start)
    # A cluster's workers bring their own threads, and run a sweep on each.
    threads = thread_count(threads, None if client is None else 1)
    with Budget(time_limit, memory_limit, progress) as budget:
        if board.squares == 1 or board.is_ruled_out():
            return int(board.squares == 1)
        if board.width > MAX_WIDTH or board.squares > MAX_COUNTED_SQUARES:
            limit = f"{MAX_WIDTH} squares across and {MAX_COUNTED_SQUARES:,} in all"
            raise InputError(f"a {rows} × {columns} board is over the limit for counting, {limit}")
        job = FrontierCount(board, threads, memory_limit)
        return run_job(job, job.sweeps(), budget, client=client, checkpoint=checkpoint)


def first(rows: int, columns: int, start: Sequence[int]) -> NDArray[np.int32] | None:
    """Find a tour from `start`, as a (rows × columns, 2) array of cells, or return None.

    Any one tour is given, the same on every call. It takes time in proportion to the board.

    >>> first(3, 4, (0, 0)).shape
    (12, 2)
    >>> first(4, 4, (0, 0)) is None
    True
    """
    board = Board.checked(rows, columns, start)
    if board.is_ruled_out():
        return None
    too_small = board.width <= 4 and board.squares < 3 * SURE_LENGTH_OF_THREE
    if too_small and count(rows, columns, start) == 0:
        return None
    if board.squares > MAX_SQUARES:
        raise InputError(f"a {rows} × {columns} board is over the limit of {MAX_SQUARES:,} squares")
    Budget().check_memory(_BYTES_PER_SQUARE * board.squares)
    return build_tour(board, transposed=rows < columns)
