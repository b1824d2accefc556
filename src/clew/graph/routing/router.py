"""The public `Router`."""

import os
from collections.abc import Hashable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew._core.errors import InputError, LimitReached
from clew._run.blocks import for_each_block
from clew._run.limits import Budget
from clew._run.threads import thread_count
from clew.graph.arguments import position_of
from clew.graph.csr import Indices
from clew.graph.many_sources import (
    distance_type,
    filled_matrix,
    in_order,
    matrix_by_search,
    rows_from,
    with_weights_if,
)
from clew.graph.model import Graph
from clew.graph.paths import Path, shortest_path
from clew.graph.routing import query, router_file
from clew.graph.routing.contraction import build_hierarchy
from clew.graph.routing.hierarchy import Hierarchy

_PAIRS_PER_BLOCK = 512


class Router:
    """A graph prepared once for many exact queries, by contraction hierarchies.

    It suits roads and the like. On a graph with no hierarchy, such as a social network, preparing
    soon gives up, and each query is an ordinary search. Several threads may ask at once.

    >>> roads = Graph.from_pairs([("a", "b"), ("b", "c"), ("a", "c")], weights=[1, 1, 5])
    >>> router = Router(roads)
    >>> router.path("a", "c")
    Path(nodes=['a', 'b', 'c'], cost=2)

    Raises:
        InputError: a weight is negative.
        LimitReached: preparing ran out of time or memory.
    """

    def __init__(
        self,
        graph: Graph,
        *,
        weighted: bool = True,
        threads: int | None = None,
        time_limit: float | None = None,
        memory_limit: float | None = None,
        progress: bool = False,
    ) -> None:
        graph = with_weights_if(weighted, graph, "Router")
        with Budget(time_limit, memory_limit, progress) as budget:
            self._adopt(graph, build_hierarchy(graph, thread_count(threads), budget))

    def _adopt(self, graph: Graph, hierarchy: Hierarchy | None) -> None:
        if hierarchy is not None:  # the graph is needed only for its names and its type of weight
            weights = None if graph.weight_type is None else np.empty(0, graph.weight_type)
            graph = Graph.from_edges([], weights, directed=graph.directed, names=graph.names)
        self._graph, self._hierarchy = graph, hierarchy
        self._as_cost = graph.weight_type or int
        #: The nodes, as in the graph.
        self.names = graph.names

    @property
    def has_hierarchy(self) -> bool:
        """False if the graph has no useful hierarchy, so that queries are no faster than on it."""
        return self._hierarchy is not None

    def __repr__(self) -> str:
        return f"Router({len(self.names):,} nodes{'' if self._hierarchy else ', no hierarchy'})"

    def path(self, start: Hashable, goal: Hashable) -> Path | None:
        """A shortest path, or None if there is none. It never visits a node twice.

        >>> Router(Graph.from_edges([[0, 1], [1, 2]])).path(0, 2)
        Path(nodes=[0, 1, 2], cost=2)
        """
        source = position_of(self._graph, start, "start")
        target = position_of(self._graph, goal, "goal")
        if self._hierarchy is None:
            return shortest_path(self._graph, start, goal)
        cost, nodes = query.path(self._hierarchy, source, target)
        return Path(self.names._list(nodes), self._as_cost(cost)) if len(nodes) else None

    def distances(
        self,
        starts: Any,
        goals: Any,
        *,
        threads: int | None = None,
        time_limit: float | None = None,
        progress: bool = False,
    ) -> NDArray[Any]:
        """The distance from each start to the goal in the same place. One node may serve for all.

        The dtype, and what stands for no way, are as in `clew.graph.distances`.

        >>> Router(Graph.from_edges([[0, 1], [1, 2]])).distances([0, 2], [2, 0]).tolist()
        [2, -1]

        Raises:
            LimitReached: its `partial` is a masked array of the distances that were finished.
        """
        sources, targets = self._ends(starts, "start"), self._ends(goals, "goal")
        if sources.shape != targets.shape and sources.ndim == targets.ndim:
            raise InputError(
                f"there are {len(sources):,} starts but {len(targets):,} goals;"
                " for the distance from each to each, use matrix"
            )
        sources, targets = np.broadcast_arrays(np.atleast_1d(sources), targets)
        out = np.empty(len(sources), distance_type(self._graph))
        is_missing = np.ones(len(sources), bool)
        step = _PAIRS_PER_BLOCK if self._hierarchy else 1
        unreached = np.inf if out.dtype.kind == "f" else -1

        def work(block: int, _thread: int) -> None:
            some = slice(block * step, (block + 1) * step)
            if self._hierarchy is not None:
                found = query.distances(self._hierarchy, sources[some], targets[some])
                out[some] = np.where(found < np.inf, found, unreached)
            else:
                path = self.path(self.names[sources[block]], self.names[targets[block]])
                out[block] = unreached if path is None else path.cost
            is_missing[some] = False

        with Budget(time_limit, progress=progress) as budget:
            try:
                blocks = -(-len(out) // step)
                for_each_block(work, blocks, thread_count(threads), budget, "distances")
            except LimitReached as limit:
                raise LimitReached(str(limit), np.ma.MaskedArray(out, is_missing.copy())) from None
        return out

    def matrix(
        self,
        sources: Any = None,
        targets: Any = None,
        *,
        threads: int | None = None,
        time_limit: float | None = None,
        memory_limit: float | None = None,
        progress: bool = False,
    ) -> NDArray[Any]:
        """What `distance_matrix` gives for the graph, with the same limits.

        >>> Router(Graph.from_edges([[0, 1], [1, 2]])).matrix([0, 1], [1, 2]).tolist()
        [[1, 2], [0, 1]]
        """
        graph, hierarchy, threads = self._graph, self._hierarchy, thread_count(threads)
        starts, goals = in_order(graph, sources, "source"), in_order(graph, targets, "target")
        with Budget(time_limit, memory_limit, progress) as budget:
            if hierarchy is None:
                return matrix_by_search(graph, starts, goals, threads, budget, may_contract=False)
            dtype = distance_type(graph)
            return filled_matrix(
                starts, len(goals), dtype, lambda: rows_from(hierarchy, goals), threads, budget
            )

    def save(self, file: str | os.PathLike[str]) -> None:
        """Write the router to a file, whole or not at all. It holds data only.

        >>> import tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     Router(Graph.from_pairs([("a", "b")])).save(f"{folder}/roads.router")
        ...     Router.load(f"{folder}/roads.router").path("a", "b")
        Path(nodes=['a', 'b'], cost=1)

        Raises:
            InputError: a name is not made of numbers, strings, bytes, None, tuples and frozensets.
        """
        router_file.write(file, self._graph, self._hierarchy)

    @classmethod
    def load(cls, file: str | os.PathLike[str]) -> "Router":
        """Read what `save` wrote, in this release or an earlier one. It runs no code from the file.

        Raises:
            InputError: the file cannot be read, is damaged, or holds no router.
        """
        router = cls.__new__(cls)
        router._adopt(*router_file.read(file))
        return router

    @staticmethod
    def is_saved_in(file: str | os.PathLike[str]) -> bool:
        """Whether a file begins as a saved router does.

        >>> Router.is_saved_in(os.devnull)
        False
        """
        return router_file.is_router(file)

    def _ends(self, nodes: Any, argument: str) -> Indices:
        """The positions of several nodes, or that of one as an array with no dimension."""
        if nodes is None or np.isscalar(nodes) or nodes in self.names:
            return np.array(position_of(self._graph, nodes, argument), np.uint32)
        return in_order(self._graph, nodes, argument)
