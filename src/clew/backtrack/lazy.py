"""`solutions`: the walk that hands out each goal state as it is asked for."""

from collections.abc import Generator, Iterator
from itertools import islice
from math import inf
from operator import sub
from time import perf_counter
from typing import TYPE_CHECKING, Any, Unpack

from clew._compile import fingerprint
from clew._core.errors import InputError, LimitReached
from clew._core.problem import Moves, State
from clew._run.job import paced
from clew.backtrack.call import Call
from clew.backtrack.interpreted import Walk
from clew.backtrack.job import Piece, StartAgain, TreeJob
from clew.backtrack.problem import Aim, Running, checked_problem
from clew.backtrack.stack import VISITED, Findings, Stack

if TYPE_CHECKING:
    from clew.backtrack.compiled import CompiledWalk

_LARGEST_BATCH = 1 << 10
_SECONDS_TO_INTERPRET_A_STATE = 5e-7
_LONGEST_STEP_SECONDS = 2e-5  # more than this is taken for the caller's own time
_SECONDS_ON_TRUST = 0.02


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
    tree = checked_problem(Aim.ALL, start, moves, goal, options, route=route)
    call = Call(options)
    return iter(_Lazy(call, call.job(tree)))


class _Lazy:
    """Hands out solutions, while the caller may change the values that its functions read.

    WalkArrays code reads a snapshot of those values, so a change sends the walk to the interpreter.
    """

    def __init__(self, call: Call, job: TreeJob) -> None:
        self._call, self._job = call, job
        self._piece: Piece | None = Stack.of(job.tree.starts)
        self._done = Findings()
        self._effort, self._seconds_saved = job.first_effort, _SECONDS_ON_TRUST
        #: A copy of the compiled walk, and what was done before it, to take back a slice from.
        self._earlier: tuple[CompiledWalk, Findings] | None = None
        if job.may_compile:
            tree = job.tree
            self._moves = fingerprint(tree.moves, tree.canonical)
            others = (tree.given_goal, tree.order, tree.prune)
            before = fingerprint(others)
            job.is_still_valid = lambda: self._has_same_moves() and fingerprint(others) == before

    def __iter__(self) -> Iterator[Any]:
        job, budget = self._job, self._call.budget
        with self._call:
            while (piece := self._piece) is not None:
                try:
                    budget.check_time()
                    budget.show(lambda: job.describe(self._done, budget.elapsed))
                    if isinstance(piece, Stack | Walk):
                        piece, self._earlier = job.best_walk(piece), None
                    if isinstance(piece, Walk):
                        began, left = perf_counter(), budget.remaining
                        deadline = None if left == inf else began + left
                        findings = yield from piece.steps(self._done, self._effort, True, deadline)
                        self._add(findings)
                        self._after_interpreting(piece, findings, perf_counter() - began)
                    else:
                        self._add((yield from self._compiled_slice(piece)))
                except LimitReached as limit:
                    raise LimitReached(str(limit), self._done.solutions) from None
                except StartAgain:
                    job.start_again()
                    yield from islice(_Lazy(self._call, job), self._done.solutions, None)
                    return
            job.note_size(self._done)

    def _add(self, findings: Findings) -> None:
        self._done = self._job.merge(self._done, findings._replace(found=()))
        self._call.record(self._job, findings)

    def _after_interpreting(self, walk: Walk, findings: Findings, seconds: float) -> None:
        most = self._effort * _LONGEST_STEP_SECONDS if findings.solutions else inf
        self._job.note_interpreting(min(seconds, most))
        self._job.check_growth(walk)
        self._effort = paced(self._effort, seconds)
        self._piece = None if walk.is_over else walk

    def _compiled_slice(self, walk: "CompiledWalk") -> Generator[Any, None, Findings]:
        """Run ahead of the caller, and take that back if the caller changes a value."""
        job, is_unchanged = self._job, walk.machine.loaded.unchanged
        if self._earlier is None or walk.can_be_shared:
            self._earlier = walk.twin(), self._done
        job.quota = min(2 * job.quota, _LARGEST_BATCH)
        findings, self._piece = job.run_slice(walk, self._done)
        for handed, solution in enumerate(findings.found, start=1):
            yield solution
            if not is_unchanged():
                findings = self._redone(self._done.solutions + handed)
                self._interpret_the_rest()
                return findings
        self._seconds_saved += findings.counters[VISITED] * _SECONDS_TO_INTERPRET_A_STATE
        if findings.found and not walk.machine.program.loses_dtypes:
            began = perf_counter()
            is_unchanged()
            self._seconds_saved -= len(findings.found) * (perf_counter() - began)
            if self._seconds_saved < 0:  # large tables, read through for each of many solutions
                self._interpret_the_rest()
        return findings

    def _redone(self, solutions: int) -> Findings:
        """Walk again with the old snapshot, to stop at the last solution that was handed out."""
        assert self._earlier is not None
        job, (self._piece, done) = self._job, self._earlier
        while done.solutions < solutions and self._piece is not None:
            job.quota = solutions - done.solutions
            findings, self._piece = job.run_slice(self._piece, done)
            done = job.merge(done, findings._replace(found=()))
        counters = tuple(map(sub, done.counters, self._done.counters))
        return Findings(solutions - self._done.solutions, counters=counters)

    def _has_same_moves(self) -> bool:
        return fingerprint(self._job.tree.moves, self._job.tree.canonical) == self._moves

    def _interpret_the_rest(self) -> None:
        tree, piece = self._job.tree, self._piece
        self._job.stop_compiling()
        if piece is None or isinstance(piece, Stack | Walk):
            return
        if piece.machine.program.loses_dtypes:
            raise _changed("a search of states with NumPy scalars in them")
        # Compiled code has listed all of a state's children, where Python's might still change.
        if not self._has_same_moves() and isinstance(tree.moves(tree.starts[0]), Iterator):
            raise _changed("the move generator")
        self._piece = piece.interpreted()


def _changed(reader: str) -> InputError:
    return InputError(
        f"a value that {reader} reads changed between solutions, after the search had been "
        "compiled; pass compile=False"
    )
