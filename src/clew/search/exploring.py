"""Every state that can be reached, layer by layer."""

import os
import warnings
from collections.abc import Callable
from contextlib import nullcontext, suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from clew._core.checks import whole_number
from clew._core.errors import InputError, LimitReached
from clew._core.problem import AnyOf, Moves, State
from clew._core.stats import Stats
from clew._run.limits import Budget
from clew.search.driver import Driver
from clew.search.engine.base import EXHAUSTED, NEVER, BFSEngine, Explorer, Portion, in_order
from clew.search.interpreted import InterpretedBFS
from clew.search.problem import checked_problem
from clew.search.results import Exploration

if TYPE_CHECKING:
    from clew._compile import Program
    from clew.search.checkpoint import Saver

_LEAST_SECONDS_AGAIN = 10.0


def explore(
    start: State,
    moves: Moves,
    max_depth: int | None = None,
    *,
    weighted: bool = False,
    labelled: bool = False,
    key: Callable[[State], Any] | None = None,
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
    problem = checked_problem(start, moves, labelled=labelled, weighted=weighted, key=key)
    depth = NEVER if max_depth is None else min(whole_number("max_depth", max_depth), NEVER)
    if client is not None:
        from clew._run.cluster import checked_client

        checked_client(client)
    budget = Budget(time_limit, memory_limit, progress)
    driver: Driver[Explorer] = Driver(problem, budget, threads, compile, stats)
    saver = None
    if checkpoint is not None:
        from clew.search.checkpoint import Saver

        saver = Saver(checkpoint, driver, depth)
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
        self._problem = problem = driver.problem
        self._ends = saver.ends if saver else [len(problem.starts)]
        self._is_resumed = saver is not None and saver.is_resumed

    def run(self) -> Exploration:
        problem, saver = self._problem, self._saver
        if not problem.starts or self._max_depth == 0:
            return Exploration(self._ends, not problem.starts, lambda _: list(problem.starts))
        if saver and saver.complete is not None:
            return self._without_states(self._ends, saver.complete)
        with saver.saving() if saver else nullcontext():
            if self._client is None:
                engine, status = self._search(at_once=self._is_resumed)
            else:
                engine, status = self._search_on_cluster()
        if saver:
            saver.finish(engine.ends, status == EXHAUSTED)
        return self.result(engine, status == EXHAUSTED)

    def _search(self, at_once: bool) -> tuple[Explorer, int]:
        return self._driver.run(self._engine, self._engine, at_once=at_once)

    def _search_on_cluster(self) -> tuple[Explorer, int]:
        from clew._run.side_effects import SideEffectError

        try:
            return self._search(at_once=True)
        except SideEffectError as error:
            if self._saver:
                raise
            # Only the workers' copies have changed, so this process can still begin afresh.
            warnings.warn(f"this search runs without the cluster: {error}", RuntimeWarning, 4)
        except Exception as error:
            if not isinstance(error, LimitReached | MemoryError):
                self._raise_first_exception()
            raise
        if self._driver.engine is not None:
            self._driver.engine.close()
        self._client = self._driver.engine = None
        return self._search(at_once=False)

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
            self._again()(depth, compile=None if engine.program else False, **limits)

    def _again(self) -> Callable[..., Exploration]:
        """The same search with no cluster or checkpoint, given its depth."""
        problem, driver = self._problem, self._driver
        return partial(
            explore,
            AnyOf(*problem.starts),
            problem.moves,
            weighted=problem.weighted,
            labelled=problem.labelled,
            threads=driver.threads,
            key=problem.key,
            compile=driver.tiering.compile,
        )

    def result(self, engine: Explorer | None, complete: bool) -> Exploration:
        """What `engine` has found. Layers are in the order of BFS only if it began at the start."""
        if engine is None:
            return self._without_states(self._ends, complete)
        if not isinstance(engine, BFSEngine) or self._is_resumed:
            return self._without_states(engine.ends, complete)
        listed, edges = engine.lister(), [0, *engine.ends]
        return Exploration(engine.ends, complete, partial(_stored_layer, listed, edges))

    def _without_states(self, ends: list[int], complete: bool) -> Exploration:
        return Exploration(ends, complete, partial(_layer_found_again, self._again(), ends))

    def _engine(self, program: "Program | None" = None) -> Explorer:
        problem, driver = self._problem, self._driver
        if self._saver:
            portions, ends = self._saver.portions(program), list(self._saver.ends)
        else:
            starts = problem.rows(program, problem.starts) if program else list(problem.starts)
            portions, ends = [Portion(starts[:0], starts, starts[:0])], list(self._ends)
        if self._client is not None:
            from clew.search.cluster.coordinator import ClusterExplorer

            if program is None:
                problem.side_effects("client=").check_code()
            limits = self._max_depth, self._memory_limit, driver.check
            return ClusterExplorer(
                self._client, problem, program, driver.widenings, portions, ends, *limits
            )
        blocks, expanded = in_order(portions)
        engine: BFSEngine
        if program is None:
            engine = InterpretedBFS(problem, blocks, ends, expanded)
        else:
            from clew.search.bfs import CompiledBFS
            from clew.search.engine.kernel_program import Context

            context = Context(problem, program, driver.budget, driver.threads)
            engine = CompiledBFS(context, None, blocks, ends, expanded)
        engine.max_depth = self._max_depth
        return engine


def _stored_layer(listed: Callable[[slice], list[State]], edges: list[int], depth: int) -> Any:
    return listed(slice(edges[depth], edges[depth + 1]))


def _layer_found_again(
    search: Callable[[int], Exploration], ends: list[int], depth: int
) -> list[State]:
    again = search(depth)
    if again.total != ends[depth]:
        raise InputError("a layer must be found again, but moves has changed since the search")
    return again.layer(depth)
