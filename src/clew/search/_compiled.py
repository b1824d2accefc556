"""Sets up the compiled engines. Importing this imports Numba."""

from collections.abc import Collection

from clew._compile.program import Program
from clew._run.budget import Budget
from clew.search._best import CompiledBest
from clew.search._breadth import CompiledBreadth
from clew.search._deepening import CompiledDeepening
from clew.search._engine import Finder
from clew.search._machine import machine_of
from clew.search._meeting import Meeting
from clew.search._packing import bounds_of
from clew.search._store import Space, Store
from clew.search._task import Task

_NO_PARENT = -1


def path_engine(
    method: str,
    task: Task,
    backward: Task | None,
    program: Program,
    names: Collection[str],
    budget: Budget,
    threads: int,
) -> Finder:
    """The engine that finds a path by `method`, with a program whose steps have these names."""
    machine = machine_of(program, names)
    if method == "ida":
        return CompiledDeepening(task, program, machine, budget, threads)
    space = Space(bounds_of(program.encode(task.starts + task.goals)), budget, threads)
    if method in ("dijkstra", "astar"):
        return CompiledBest(task, program, machine, space)

    def side(task: Task, moves: str) -> CompiledBreadth:
        store = Store(space, columns=1)
        store.add(program.encode(task.starts), _NO_PARENT)
        return CompiledBreadth(task, program, machine_of(program, names, moves), space, store)

    if backward is None:
        return side(task, "moves")
    return Meeting(task, side(task, "moves"), side(backward, "back"))
