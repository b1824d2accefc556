"""Sets up the compiled engines. Importing this imports Numba."""

from collections.abc import Collection

from clew._compile import Program
from clew._run.limits import Budget
from clew.search.astar import CompiledAStar
from clew.search.bfs import CompiledBFS
from clew.search.bidirectional import BidirectionalBFS
from clew.search.engine.base import PathEngine
from clew.search.engine.kernel_program import kernel_program_of
from clew.search.engine.state_packing import bounds_of
from clew.search.engine.store import Space, Store
from clew.search.ida_star import CompiledIDAStar
from clew.search.task import Task

_NO_PARENT = -1


def path_engine(
    method: str,
    task: Task,
    backward: Task | None,
    program: Program,
    names: Collection[str],
    budget: Budget,
    threads: int,
) -> PathEngine:
    """The engine that finds a path by `method`, with a program whose steps have these names."""
    machine = kernel_program_of(program, names)
    if method == "ida":
        return CompiledIDAStar(task, program, machine, budget, threads)
    space = Space(bounds_of(program.encode(task.starts + task.goals)), budget, threads)
    if method in ("dijkstra", "astar"):
        return CompiledAStar(task, program, machine, space)

    def side(task: Task, moves: str) -> CompiledBFS:
        store = Store(space, columns=1)
        store.add(program.encode(task.starts), _NO_PARENT)
        return CompiledBFS(task, program, kernel_program_of(program, names, moves), space, store)

    if backward is None:
        return side(task, "moves")
    return BidirectionalBFS(task, side(task, "moves"), side(backward, "back"))
