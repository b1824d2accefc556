"""The user's functions, compiled: how kernels call them, and what to do when they give up."""

from collections.abc import Sequence
from copy import copy
from itertools import islice
from math import inf
from typing import NamedTuple, NoReturn

import numpy as np

from clew._compile import DEOPT, Program, call_step
from clew._core import cancellation
from clew._core.bits import unsigned
from clew._core.clock import nanoseconds
from clew._core.errors import Deoptimize
from clew._core.float_bits import as_float
from clew._core.hash_table import Words
from clew._core.jit import inline
from clew._core.polling import poll
from clew._core.problem import State, Test
from clew._run.limits import Budget
from clew._run.threads import thread_count
from clew.search.engine.base import RUNNING
from clew.search.problem import Problem

#: Costs are added as floats, which hold every whole number below this.
EXACT = float(1 << 53)
#: A status beside the compiler's negative ones: a cost has reached EXACT.
INEXACT = -(1 << 62)
#: The most words that one state's moves may fill. They may be endless, and Python is lazy.
MOST_WORDS = 1 << 24
_MOST_MOVES_TRIED = 1 << 10

# The entries of a thread's timer.
_CALLS_LEFT, _DEADLINE, OVERDUE = range(3)
_CALLS_BETWEEN_CLOCKS, _NANOSECONDS_BETWEEN_POLLS = 32, 20_000_000


class KernelProgram(NamedTuple):
    """The addresses of the user's functions, 0 for one that is absent, and what they read."""

    moves: int
    goal: int
    heuristic: int
    data: Words
    width: int  # words in a state's row
    key_width: int  # the first of those, which tell states apart
    record: int  # words in a row and the numbers that may follow it


class Context:
    """What every compiled engine works with. Making one loads the program."""

    def __init__(
        self, problem: Problem, program: Program, budget: Budget, threads: int | None
    ) -> None:
        self.problem, self.program = problem, program
        self.budget, self.threads = budget, thread_count(threads)
        loaded, width = program.load(), program.fields[0].width
        address = dict(zip(problem.step_functions, (loaded.address, *loaded.also), strict=True))
        moves, goal, heuristic = (address.get(name, 0) for name in ("moves", "goal", "heuristic"))
        key_width = width if problem.key is None else program.part_widths[0]
        if width and not key_width:
            raise Deoptimize(reason="all keys are equal")
        self.code = KernelProgram(
            moves, goal, heuristic, loaded.data, width, key_width, program.width
        )
        self._back = address.get("back", 0)

    def reversed(self) -> "Context":
        """The context of a bidirectional search's backward half."""
        assert self.problem.backward is not None
        other = copy(self)
        other.problem, other.code = self.problem.backward, self.code._replace(moves=self._back)
        return other

    def rows(self, states: Sequence[State]) -> Words:
        """A row for each state."""
        rows: Words = self.problem.rows(self.program, states)
        return rows

    def states(self, rows: Words) -> list[State]:
        """The state of each row."""
        return self.problem.plain_form(self.program.decode(rows))

    def give_up(self, status: int) -> NoReturn:
        """Ask for another program or for the interpreter, after a negative status."""
        if status == INEXACT:
            raise Deoptimize(reason="a cost reached 2**53, beyond which floats are not exact")
        raise Deoptimize(status)

    def give_up_at(self, status: int, row: Words, ends_at: Test | None = None) -> NoReturn:
        """Raise what plain Python raises on expanding a state, which is the first to go wrong.

        If it raises nothing, or meets a goal first by `ends_at`, give up.
        """
        problem, [state] = self.problem, self.states(row)
        is_true_state = not self.program.loses_dtypes  # a NumPy scalar wraps round; an int does not
        # With a key, Python would not test or estimate every child.
        can_tell = status == DEOPT and is_true_state and problem.key is None
        if can_tell and (ends_at or not problem.goal_test()(state)):
            for _, following, cost in islice(problem.steps(state), _MOST_MOVES_TRIED):
                cancellation.check()
                if ends_at and ends_at(following):
                    break
                if cost < inf:
                    problem.estimate(following)
        self.give_up(status)


def too_many_moves() -> Deoptimize:
    """The error for a state whose moves would fill more than MOST_WORDS."""
    return Deoptimize(reason="one state has more moves than compiled code can list")


@inline
def estimate_of(code: KernelProgram, rows: Words, at: int, answer: Words) -> tuple[int, float]:
    """Return a status, and what the heuristic, if any, says of the state at `rows[at]`."""
    if not code.heuristic:
        return RUNNING, 0.0
    made = call_step(code.heuristic, code.data, rows, at, answer, 0, 1)
    estimate = as_float(answer[unsigned(code.width)])
    return min(made, RUNNING), estimate if estimate > 0 else 0.0


def new_timer() -> Words:
    """One thread's timer, padded so that no other thread's memory shares its cache line."""
    return np.zeros(24, np.int64)[8:]


@inline
def start_timer(timer: Words) -> None:
    """Begin a slice."""
    timer[_CALLS_LEFT], timer[OVERDUE] = _CALLS_BETWEEN_CLOCKS, False
    timer[_DEADLINE] = nanoseconds() + _NANOSECONDS_BETWEEN_POLLS


@inline
def tick(timer: Words) -> None:
    """Count a call of the user's code, which may turn slow. If time has passed, poll and say so."""
    timer[_CALLS_LEFT] -= 1
    if timer[_CALLS_LEFT] == 0:
        timer[_CALLS_LEFT] = _CALLS_BETWEEN_CLOCKS
        if nanoseconds() > timer[_DEADLINE]:
            poll()
            timer[_DEADLINE], timer[OVERDUE] = nanoseconds() + _NANOSECONDS_BETWEEN_POLLS, True
