"""The generators that put a task's functions in the form that the compiler takes.

All of a search's generators yield records of one shape: a bare state in breadth-first search, and
a state and a number in an informed one.
"""

from collections.abc import Iterator
from math import inf
from typing import Any

from clew._compile import Program, Step, choose_program
from clew._core.problem import State
from clew.search.task import Task

Records = Iterator[tuple[Any, ...]]


def program_for(task: Task, steps: dict[str, Step], compile: bool | None) -> Program | None:
    """Prepare the steps, or return None if the search is to run interpreted."""
    first, *others = steps.values()
    states = task.starts + task.goals + task.samples
    program = choose_program(first, task.starts, compile, also=others)
    if program is None or program.holds(states):
        return program
    # The other states may have longer tuples or larger integers than the starts suggest.
    program = choose_program(first, states, None, also=others)
    return program if program is not None and program.holds(states) else None


def steps_of(task: Task, informed: bool, backward: Task | None = None) -> dict[str, Step]:
    """Name each function that the search needs. The first is "moves"."""
    predicate, heuristic = task.predicate, task.heuristic
    steps = {"moves": _moves(task, informed)}
    if backward is not None:
        steps["back"] = _moves(backward, informed)
    if predicate is not None:

        def goal(state: State) -> Records:
            if predicate(state):
                if informed:
                    yield state, 0.0
                else:
                    yield (state,)

        steps["goal"] = goal
    if heuristic is not None:

        def estimate(state: State) -> Records:
            yield state, 1.0 * heuristic(state)

        steps["heuristic"] = estimate
    return steps


def _moves(task: Task, informed: bool) -> Step:
    moves, labelled, weighted = task.moves, task.labelled, task.weighted

    def step(state: State) -> Records:
        for move in moves(state):
            if weighted:
                if labelled:
                    _, following, cost = move
                else:
                    following, cost = move
                if informed:
                    yield following, 1.0 * cost
                elif not cost >= 0:
                    raise ValueError
                elif cost < inf:
                    yield (following,)
            else:
                if labelled:
                    _, following = move
                else:
                    following = move
                if informed:
                    yield following, 1.0
                else:
                    yield (following,)

    return step
