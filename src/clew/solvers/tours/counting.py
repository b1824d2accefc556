"""The count of tours as a job for the slice runner."""

import numpy as np

from clew._run.job import Job
from clew._run.limits import Budget
from clew._run.threads import in_parallel
from clew.solvers.tours.board import Board
from clew.solvers.tours.frontier import state_words, successors, window
from clew.solvers.tours.state_counts import Partitioned, partitioned, summed, total

#: The ends that the sweep allows, with their weights; its step; the rows that the last step
#: made; and what this step has made of their first buckets, one part for each.
Sweep = tuple[list[tuple[int, int]], int, list[Partitioned], list[Partitioned]]

_BYTES_PER_BUCKET = 3 << 18
_MAX_BUCKETS = 1 << 10
_WIDEST_SHARED = 6


class FrontierCount(Job[Sweep, int]):
    """Sweeps for different ends are independent, but one sweep for all shares most of its states.

    So threads divide the buckets of one sweep, and only a cluster divides the ends.
    """

    nothing = 0
    parallel = False

    def __init__(self, board: Board, threads: int, memory_limit: float | None) -> None:
        self._board = board.with_late_start()  # fewer states hold a tail that way
        self._words = state_words(board.width)
        self._threads = threads
        self._memory = Budget(memory_limit=memory_limit)

    def sweeps(self) -> list[Sweep]:
        """All the work. A wide board takes its ends one at a time, to need less memory."""
        empty = np.zeros((1, self._words + 1), np.int64)
        empty[0, -1] = 1
        sweep: Sweep = self._board.ends(), 0, [partitioned(empty, self._words, 1)], []
        return [sweep] if self._board.width <= _WIDEST_SHARED else self.split(sweep)

    def split(self, unit: Sweep) -> list[Sweep]:
        ends, step, parts, _ = unit
        return [([end], 0, parts, []) for end in ends] if step == 0 else [unit]

    def advance(self, unit: Sweep, before: int, effort: int) -> tuple[int, Sweep | None]:
        ends, step, parts, made = unit
        weights = dict(ends)
        while effort > 0:
            rows = sum(len(rows) for rows, _ in parts)
            if rows == 0 or step == self._board.squares + window(self._board.width) - 1:
                return sum(total(rows, self._words) for rows, _ in parts), None
            buckets = len(parts[0][1]) - 1
            held = sum(rows.nbytes for rows, _ in parts + made)
            threads = self._threads_for(held, buckets)
            share = max(threads, effort * buckets // rows // threads * threads)
            batch = range(len(made), min(buckets, len(made) + share))
            end = weights.get(step, 0), step == ends[-1][0]
            coming = len(made[0][1]) - 1 if made else _buckets_for(held)
            made = made + self._step(parts, batch, step, end, coming, threads)
            effort -= 256 + rows * len(batch) // buckets
            if len(made) == buckets:
                step, parts, made = step + 1, made, []
        return 0, (ends, step, parts, made)

    def _threads_for(self, held: int, buckets: int) -> int:
        return self._memory.affordable_threads(
            min(self._threads, buckets), lambda count: held + 8 * count * held // buckets
        )

    def _step(
        self,
        parts: list[Partitioned],
        batch: range,
        step: int,
        end: tuple[int, bool],
        buckets: int,
        threads: int,
    ) -> list[Partitioned]:
        threads = min(threads, len(batch))

        def work(thread: int) -> list[Partitioned]:
            added = (summed(parts, bucket, self._words) for bucket in batch[thread::threads])
            grown = (successors(rows, self._board, step, *end) for rows in added)
            return [partitioned(rows, self._words, buckets) for rows in grown]

        return [part for share in in_parallel(work, threads) for part in share]

    def merge(self, earlier: int, later: int) -> int:
        return earlier + later

    def describe(self, result: int, seconds: float) -> str:
        return f"{result:,} tours so far" if result else "sweeping the board"

    def identity(self) -> object:
        return ["tours.count", *self._board]


def _buckets_for(size: int) -> int:
    """One bucket for a small step, and otherwise an even number, which two threads share."""
    return (
        min(_MAX_BUCKETS, 2 * ((size + 3 * _BYTES_PER_BUCKET // 2) // (2 * _BYTES_PER_BUCKET))) or 1
    )
