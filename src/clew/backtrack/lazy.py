"""`solutions`: the walk that hands out each goal state as it is asked for."""

from collections.abc import Generator, Iterator
from itertools import islice
from time import perf_counter
from typing import Any, Unpack

from clew._compile.fingerprint import fingerprint
from clew._core.errors import InputError
from clew.backtrack.call import Call
from clew.backtrack.interpreted import Walk
from clew.backtrack.job import Piece, StartAgain, TreeJob
from clew.backtrack.stack import VISITED, Findings, Stack
from clew.backtrack.tree import Aim, Running, checked_tree
from clew.search.problem import Moves, State

_LARGEST_BATCH = 1 << 10
_ENDLESS = 1 << 40
_SECONDS_TO_INTERPRET_A_STATE = 2e-6
_SECONDS_ON_TRUST = 0.05


def solutions(
    start: State, moves: Moves, goal: Any, *, route: bool = False, **options: Unpack[Running]
) -> Iterator[Any]:
    """Yield the goal states lazily, in the order of the search, on one thread.

    `route=True` yields the list of states from the start to each.

    >>> list(solutions((), lambda s: [s + (0,), s + (1,)], lambda s: len(s) == 2))
    [(0, 0), (0, 1), (1, 0), (1, 1)]

    Raises:
        LimitReached: its `partial` is how many were handed out. Time counts from the call.
    """
    tree = checked_tree(Aim.ALL, start, moves, goal, options, route=route)
    call = Call(options)
    return iter(_Lazy(call, call.job(tree)))


class _Lazy:
    """Hands out solutions, while the caller may change the values that its functions read.

    Machine code reads a snapshot of those values, so a change sends the walk to the interpreter.
    """

    def __init__(self, call: Call, job: TreeJob) -> None:
        self._call, self._job = call, job
        self._piece: Piece | None = Stack.of(job.tree.starts)
        self._done = Findings()
        self._seconds_saved = _SECONDS_ON_TRUST
        if job.may_compile:
            tree = job.tree
            functions, moves = fingerprint(tree.parts), fingerprint(tree.moves, tree.canonical)
            job.is_still_valid = lambda: fingerprint(tree.parts) == functions
            self._moves_at_first = moves

    def __iter__(self) -> Iterator[Any]:
        job, budget = self._job, self._call.budget
        with self._call:
            while self._piece is not None:
                budget.check_time(self._done.solutions)
                budget.show(lambda: job.describe(self._done, budget.elapsed))
                try:
                    findings = yield from self._slice(self._piece)
                except StartAgain:
                    job.stop_compiling()
                    yield from islice(_Lazy(self._call, job), self._done.solutions, None)
                    return
                self._done = job.merge(self._done, findings._replace(found=()))
                self._call.record(job, findings)

    def _slice(self, piece: Piece) -> Generator[Any, None, Findings]:
        job = self._job
        # A slice may run ahead of the caller only if it can be taken back.
        can_redo = not isinstance(piece, Stack | Walk) and piece.can_be_shared
        job.quota = min(2 * job.quota, _LARGEST_BATCH) if can_redo else 1
        machine = job.machine
        findings, self._piece = job.run_slice(piece, self._done)
        machine = machine or job.machine
        for handed, solution in enumerate(findings.found, start=1):
            yield solution
            if machine is None:
                continue
            began = perf_counter()
            is_unchanged = machine.loaded.unchanged()
            self._seconds_saved -= perf_counter() - began
            if not is_unchanged:
                if can_redo:
                    job.quota = handed
                    findings, self._piece = job.advance(piece, self._done, _ENDLESS)
                self._interpret_the_rest()
                return findings
        if machine is not None:
            self._seconds_saved += findings.counters[VISITED] * _SECONDS_TO_INTERPRET_A_STATE
            if self._seconds_saved < 0:  # large tables, read through for each of many solutions
                self._interpret_the_rest()
        return findings

    def _interpret_the_rest(self) -> None:
        job, piece = self._job, self._piece
        job.stop_compiling()
        if piece is None or isinstance(piece, Stack | Walk):
            return
        # Compiled code has listed all of a state's children, where Python's might still change.
        tree = job.tree
        have_changed = fingerprint(tree.moves, tree.canonical) != self._moves_at_first
        if have_changed and isinstance(tree.moves(tree.starts[0]), Iterator):
            raise InputError(
                "a value that the move generator reads changed between solutions, after the "
                "search had been compiled; pass compile=False"
            )
        self._piece = piece.interpreted()
