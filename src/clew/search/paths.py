"""Shortest paths through a space that a move function describes."""

from collections.abc import Callable
from typing import Any, Literal

from clew._compile import Program
from clew._core.checks import one_of
from clew._core.errors import InputError
from clew._core.problem import Moves, State, Test, checked_function, states_of
from clew._core.stats import Stats
from clew._run.limits import Budget
from clew._run.threads import thread_count
from clew.search.bidirectional import BidirectionalBFS, reversed_task
from clew.search.engine.base import FOUND, PathEngine
from clew.search.engine.driver import Driver
from clew.search.engine.steps import steps_of
from clew.search.interpreted import InterpretedAStar, InterpretedBFS, InterpretedIDAStar
from clew.search.results import Path, Unfinished
from clew.search.task import Task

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
        weighted: each yield ends with a cost from 0 up: `(state, cost)`.
        labelled: each yield begins with a label: `(label, state)` or `(label, state, cost)`.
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
    checked_function(moves, "moves")
    for name, function in (("heuristic", heuristic), ("back", back)):
        if function is not None:
            checked_function(function, name)
    predicate = goal if callable(goal) else None
    chosen = _method(method, bool(weighted), heuristic is not None, back is not None, predicate)
    task = Task(
        starts=states_of(start, "start"),
        moves=moves,
        labelled=bool(labelled),
        weighted=bool(weighted),
        goals=() if predicate else states_of(goal, "goal"),
        predicate=predicate,
        heuristic=heuristic if chosen in ("astar", "ida") else None,
    )

    def unfinished(engine: PathEngine | None) -> Unfinished:
        if engine is None:
            return Unfinished(0, len(task.starts))
        return Unfinished(engine.lower_bound(), engine.visited)

    with Budget(time_limit, memory_limit, progress) as budget:
        driver: Driver[PathEngine] = Driver(task, budget, threads, compile, stats)
        with driver.reporting(unfinished):
            return _search(driver, chosen, back if chosen == "bidirectional" else None)


def _method(method: Any, weighted: bool, informed: bool, has_back: bool, predicate: Any) -> str:
    chosen = one_of("method", method, _METHODS)
    if chosen is None:
        if informed or weighted:
            return "astar"
        chosen = "bidirectional" if has_back else "bfs"
    if chosen == "bidirectional":
        if not has_back:
            raise InputError("a bidirectional search needs back=, the moves in reverse")
        if predicate is not None:
            raise InputError("back= needs goal states to start from, and goal is a predicate")
    if weighted and chosen in ("bfs", "bidirectional"):
        # Both count moves, so neither could keep the promise of a cheapest path.
        return "dijkstra"
    return chosen


def _search(driver: Driver[PathEngine], method: str, back: Moves | None) -> Path | None:
    task, informed = driver.task, method not in ("bfs", "bidirectional")
    if not task.starts or not (task.goals or task.predicate):
        return None
    if not informed:
        for start in filter(task.goal_test(), task.starts):
            return task.path([start])
    backward, sampled = reversed_task(task, back) if back else (None, None)

    def interpreted() -> PathEngine:
        if informed:
            return InterpretedIDAStar(task) if method == "ida" else InterpretedAStar(task)
        forward = InterpretedBFS(task)
        return BidirectionalBFS(task, forward, InterpretedBFS(sampled)) if sampled else forward

    def compiled(program: Program, _: object) -> PathEngine:
        from clew.search.engine.select import path_engine

        names, threads = steps_of(task, informed, backward), thread_count(driver.threads)
        return path_engine(method, task, backward, program, names, driver.budget, threads)

    engine, status = driver.run(lambda: steps_of(task, informed, backward), interpreted, compiled)
    return engine.path() if status == FOUND else None
