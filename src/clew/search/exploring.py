"""Every state that can be reached, layer by layer."""

import os
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from clew._compile import Program
from clew._core.checks import whole_number
from clew._core.errors import InputError, LimitReached
from clew._core.problem import AnyOf, Moves, State, checked_function, states_of
from clew._core.stats import Stats
from clew._run.limits import Budget
from clew._run.threads import thread_count
from clew.search.cluster.explorer import (
    Explorer,
    InterpretedStateAccess,
    Portion,
    StateAccess,
    in_order,
)
from clew.search.engine.base import EXHAUSTED, NEVER
from clew.search.engine.driver import Driver
from clew.search.engine.steps import steps_of
from clew.search.results import Exploration
from clew.search.task import Task

if TYPE_CHECKING:
    from clew.search.checkpoint import Saver

_LEAST_SECONDS_AGAIN = 10.0


def explore(
    start: State,
    moves: Moves,
    max_depth: int | None = None,
    *,
    weighted: bool = False,
    labelled: bool = False,
    time_limit: float | None = None,
    memory_limit: float | None = None,
    threads: int | None = None,
    compile: bool | None = None,
    progress: bool = False,
    stats: Stats | None = None,
    client: Any = None,
    checkpoint: str | os.PathLike[str] | None = None,
) -> Exploration:
    """Count the states at each number of moves from `start`, up to `max_depth` moves.

    >>> def flips(stack):
    ...     return [stack[:k][::-1] + stack[k:] for k in range(2, len(stack) + 1)]
    >>> pancakes = explore((1, 2, 3, 4), flips)
    >>> pancakes
    Exploration(total=24, sizes=[1, 3, 6, 11, 3])
    >>> pancakes.layer(1)
    [(2, 1, 3, 4), (3, 2, 1, 4), (4, 3, 2, 1)]

    The options mean what they do for `shortest_path`, but labels and finite costs are ignored.

    Args:
        client: a Dask client, whose workers then share the states among them.
        checkpoint: a file to save progress to, and to resume from.

    Raises:
        LimitReached: its `partial` is an `Exploration` of the finished layers.
    """
    checked_function(moves, "moves")
    task = Task(states_of(start, "start"), moves, bool(labelled), bool(weighted))
    depth = NEVER if max_depth is None else min(whole_number("max_depth", max_depth), NEVER)
    if client is not None:
        from clew._run.cluster import checked_client

        checked_client(client)
    with Budget(time_limit, memory_limit, progress) as budget:
        driver: Driver[Explorer] = Driver(task, budget, threads, compile, stats)
        saver = None
        if checkpoint is not None:
            from clew.search.checkpoint import Saver

            saver = Saver(checkpoint, driver, depth)
            driver.task = replace(task, samples=saver.samples())
            driver.compile = False if saver.shuns_compiling else driver.compile
        call = _Call(driver, depth, client, memory_limit, saver)
        with driver.reporting(lambda engine: call.result(engine, complete=False)):
            return call.run()


class _Call:
    """One call of `explore`: where it begins, and where it runs."""

    def __init__(
        self,
        driver: Driver[Explorer],
        max_depth: int,
        client: Any,
        memory_limit: float | None,
        saver: "Saver | None",
    ) -> None:
        self._driver, self._max_depth, self._saver = driver, max_depth, saver
        self._client, self._memory_limit = client, memory_limit
        self._task = task = driver.task
        self._ends = saver.ends if saver else [len(task.starts)]
        self._is_resumed = saver is not None and saver.is_resumed

    def run(self) -> Exploration:
        task, saver = self._task, self._saver
        if not task.starts or self._max_depth == 0:
            return Exploration(self._ends, not task.starts, lambda _: list(task.starts))
        if saver and saver.complete is not None:
            return self._without_states(self._ends, saver.complete)
        try:
            with saver.saving() if saver else nullcontext():
                engine, status = self._driver.run(
                    partial(steps_of, task, informed=False),
                    lambda: self._engine(None, ()),
                    self._engine,
                    trial=self._client is None and not self._is_resumed,
                )
        except Exception as error:
            if self._client is not None and not isinstance(error, LimitReached | MemoryError):
                self._raise_first_exception()
            raise
        if saver:
            saver.finish(engine.ends, status == EXHAUSTED)
        return self.result(engine, status == EXHAUSTED)

    def _raise_first_exception(self) -> None:
        """Workers meet a layer's states in no fixed order, so search as far again in this process.

        That may take twice as long as the cluster has, and no more than the limits allow.
        """
        engine, budget = self._driver.engine, self._driver.budget
        if engine is None:
            return
        engine.close()
        seconds = min(budget.remaining, max(_LEAST_SECONDS_AGAIN, 2 * budget.elapsed))
        limits = {"time_limit": max(0, seconds), "memory_limit": self._memory_limit}
        depth = min(self._max_depth, len(engine.ends) + 1)
        with suppress(LimitReached):
            self._again()(depth, compile=self._driver.is_compiled, **limits)

    def _again(self) -> Callable[..., Exploration]:
        """The same search with no cluster or checkpoint, given its depth."""
        task, driver = self._task, self._driver
        return partial(
            explore,
            AnyOf(*task.starts),
            task.moves,
            weighted=task.weighted,
            labelled=task.labelled,
            threads=driver.threads,
            compile=driver.compile,
        )

    def result(self, engine: Explorer | None, complete: bool) -> Exploration:
        """What `engine` has found. Layers are in the order of BFS only if it began at the start."""
        if engine is None:
            return self._without_states(self._ends, complete)
        if not isinstance(engine, StateAccess) or self._is_resumed:
            return self._without_states(engine.ends, complete)
        listed, edges = engine.lister(), [0, *engine.ends]
        return Exploration(engine.ends, complete, partial(_stored_layer, listed, edges))

    def _without_states(self, ends: list[int], complete: bool) -> Exploration:
        return Exploration(ends, complete, partial(_layer_found_again, self._again(), ends))

    def _engine(self, program: Program | None, widenings: tuple[int, ...]) -> Explorer:
        task, driver = self._task, self._driver
        if self._saver:
            portions, ends = self._saver.portions(program), list(self._saver.ends)
        else:
            ends = list(self._ends)
            starts = program.encode(task.starts) if program else list(task.starts)
            portions = [Portion(starts[:0], starts, starts[:0])]
        if self._client is not None:
            from clew.search.cluster.coordinator import ClusterExplorer

            recipe = widenings if program else None
            return ClusterExplorer(
                self._client, task, recipe, portions, ends, self._max_depth, self._memory_limit
            )
        blocks, expanded = in_order(portions)
        holder: StateAccess
        if program is None:
            holder = InterpretedStateAccess(task, blocks, ends, expanded)
        else:
            from clew.search.cluster.compiled_states import CompiledStateAccess

            threads = thread_count(driver.threads)
            holder = CompiledStateAccess(
                task, program, blocks, ends, expanded, driver.budget, threads
            )
        holder.max_depth = self._max_depth
        return holder


def _stored_layer(listed: Callable[[slice], list[State]], edges: list[int], depth: int) -> Any:
    return listed(slice(edges[depth], edges[depth + 1]))


def _layer_found_again(
    search: Callable[[int], Exploration], ends: list[int], depth: int
) -> list[State]:
    again = search(depth)
    if again.total != ends[depth]:
        raise InputError("a layer must be found again, but moves has changed since the search")
    return again.layer(depth)
