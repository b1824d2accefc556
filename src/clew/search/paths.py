"""Shortest paths through a space that a move function describes."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

from clew._core.checks import one_of
from clew._core.errors import InputError
from clew._core.problem import Moves, State, Test, checked_function
from clew._core.stats import Stats
from clew._run.limits import Budget
from clew.search.bidirectional import BidirectionalBFS, reversed_problem
from clew.search.driver import Driver
from clew.search.engine.base import FOUND, Engine, PathEngine
from clew.search.interpreted import InterpretedAStar, InterpretedBFS, InterpretedIDAStar
from clew.search.problem import Problem, checked_problem
from clew.search.results import Path, Unfinished

if TYPE_CHECKING:
    from clew._compile import Program

Method = Literal["bfs", "bidirectional", "dijkstra", "astar", "ida"]
_METHODS = (None, "bfs", "bidirectional", "dijkstra", "astar", "ida")


def shortest_path(
    start: State,
    moves: Moves,
    goal: State | Test,
    *,
    heuristic: Callable[[State], Any] | None = None,
    back: Moves | None = None,
    weighted: bool = False,
    labelled: bool = False,
    key: Callable[[State], Any] | None = None,
    method: Method | None = None,
    time_limit: float | None = None,
    memory_limit: float | None = None,
    threads: int | None = None,
    compile: bool | None = None,
    progress: bool = False,
    stats: Stats | None = None,
) -> Path | None:
    """Find a shortest path from `start` to `goal`, or return None if there is none.

    Of several shortest paths, plain BFS returns the first in the order that moves are yielded.

    >>> def moves(x):
    ...     yield x - 1
    ...     yield x + 1
    ...     yield 2 * x
    >>> shortest_path(5, moves, 17)
    Path(cost=4, states=[5, 4, 8, 16, 17])

    Args:
        start: a hashable state, or an `AnyOf` of several.
        moves: yields, or returns a list of, the states that follow a state.
        goal: a state, an `AnyOf` or a predicate.
        heuristic: the cost that remains from a state, never overestimated. It need not be
            consistent, and `inf` marks a dead end.
        back: yields the states one move earlier, so that the search can run from both ends.
        weighted: each yield ends with a cost that is not negative: `(state, cost)`.
        labelled: each yield begins with a label: `(label, state)` or `(label, state, cost)`.
        key: states with equal keys count as one, as mirror images might. The path is still made
            of true moves, and it ends at any state with a goal's key.
        method: by default A* given a heuristic, else Dijkstra's algorithm if weighted, else
            bidirectional BFS given `back`, else BFS. `"ida"` keeps only one path in memory.
        time_limit: seconds.
        memory_limit: bytes; by default most of the free memory.
        threads: by default the cores that the process may use. The result does not depend on it.
        compile: False never compiles; True always does, and raises if it cannot.
        progress: show a progress line on a terminal.
        stats: filled in with what the search did.

    Raises:
        LimitReached: its `partial` is an `Unfinished`, with a lower bound on the cost.
    """
    problem = checked_problem(
        start, moves, goal, labelled=labelled, weighted=weighted, key=key, heuristic=heuristic
    )
    chosen = _method(method, problem, back)
    problem.has_costs = chosen not in ("bfs", "bidirectional")
    if chosen not in ("astar", "ida"):
        problem.heuristic = None
    budget = Budget(time_limit, memory_limit, progress)
    driver: Driver[PathEngine] = Driver(problem, budget, threads, compile, stats)
    with driver.reporting(partial(unfinished, problem)):
        if problem.is_trivial:
            return None
        if not problem.has_costs:  # BFS tests a state when a move leads to it
            for state in filter(problem.goal_test(), problem.starts):
                return problem.path([state])
        if chosen == "bidirectional" and back is not None:
            return _search_from_both_ends(driver, back)
        return _search(driver, chosen)


def _search(
    driver: Driver[PathEngine], method: str, backward: Problem | None = None
) -> Path | None:
    engine, status = driver.run(
        partial(_interpreted, method, driver.problem, backward), partial(_compiled, method, driver)
    )
    return engine.path() if status == FOUND else None


def _search_from_both_ends(driver: Driver[PathEngine], back: Moves) -> Path | None:
    """That meets states in another order than BFS, which matters if the functions keep notes."""
    from clew._run.side_effects import SideEffectError

    effects = driver.problem.side_effects("back=", back)
    try:
        effects.check_code()
    except SideEffectError as error:
        warnings.warn(f"this search runs from the start alone: {error}", RuntimeWarning, 3)
        return _search(driver, "bfs")
    driver.problem.backward, backward = reversed_problem(driver.problem, back)
    path = _search(driver, "bidirectional", backward)
    if not driver.is_compiled:
        effects.check_values()
    return path


def unfinished(problem: Problem, engine: Engine | None) -> Unfinished:
    """What a search knew when it was cut off."""
    if engine is None:
        return Unfinished(0, len(problem.starts))
    return Unfinished(engine.lower_bound(), engine.visited)


def _method(method: Any, problem: Problem, back: Moves | None) -> str:
    chosen = one_of("method", method, _METHODS)
    if back is not None:
        checked_function(back, "back")
    if chosen is None:
        if problem.heuristic is not None or problem.weighted:
            return "astar"
        chosen = "bfs" if back is None else "bidirectional"
    if chosen == "bidirectional":
        if back is None:
            raise InputError("a bidirectional search needs back=, the moves in reverse")
        if problem.predicate is not None:
            raise InputError("back= needs goal states to start from, and goal is a predicate")
    if problem.weighted and chosen in ("bfs", "bidirectional"):
        # Both count moves, so neither could keep the promise of a cheapest path.
        return "dijkstra"
    return chosen


def _interpreted(method: str, problem: Problem, backward: Problem | None) -> PathEngine:
    if problem.has_costs:
        return InterpretedIDAStar(problem) if method == "ida" else InterpretedAStar(problem)
    if backward is None:
        return InterpretedBFS(problem)
    return BidirectionalBFS(problem, InterpretedBFS(problem), InterpretedBFS(backward))


def _compiled(method: str, driver: Driver[PathEngine], program: "Program") -> PathEngine:
    """Each engine is imported only when it is needed, since a tiny search needs none."""
    from clew.search.engine.kernel_program import Context

    problem = driver.problem
    context = Context(problem, program, driver.budget, driver.threads)
    if method == "ida":
        from clew.search.ida_star import CompiledIDAStar

        return CompiledIDAStar(context)
    if problem.has_costs:
        from clew.search.astar import CompiledAStar

        return CompiledAStar(context)
    from clew.search.bfs import CompiledBFS

    forward = CompiledBFS(context)
    if problem.backward is None:
        return forward
    return BidirectionalBFS(problem, forward, CompiledBFS(context.reversed(), forward.stores))
