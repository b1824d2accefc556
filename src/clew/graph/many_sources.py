"""Distances from many sources: the matrix, and the choice of a method for its rows."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clew._core.errors import InputError, LimitReached
from clew._run.blocks import for_each_block
from clew._run.limits import Budget
from clew._run.threads import thread_count
from clew.graph import multi_source_bfs
from clew.graph.arguments import checked, positions_of, refuse_negative_weights
from clew.graph.csr import Indices
from clew.graph.model import Graph
from clew.graph.paths import distances
from clew.graph.routing import rphast
from clew.graph.routing.contraction import build_hierarchy
from clew.graph.routing.hierarchy import Hierarchy

_FEW_SOURCES, _MANY_SOURCES = 8, 512
_DEEP = 80  # levels, beyond which breadth-first searches share too little
_STEPS_PER_THREAD = 1 << 17


class Rows(NamedTuple):
    """A way to fill up to `at_once` rows of a matrix: `fill(sources, out)`."""

    fill: Callable[[Indices, NDArray[Any]], None]
    at_once: int
    bytes_per_thread: int


def distance_matrix(
    graph: Graph,
    sources: Any = None,
    targets: Any = None,
    *,
    weighted: bool = True,
    threads: int | None = None,
    time_limit: float | None = None,
    memory_limit: float | None = None,
    progress: bool = False,
) -> NDArray[Any]:
    """The distance from each of `sources`, a row, to each of `targets`; by default all nodes.

    The dtype, and what stands for no way, are as in `distances`.

    >>> g = Graph.from_pairs([("a", "b"), ("b", "c")], weights=[2, 3])
    >>> distance_matrix(g, ["a", "c"]).tolist()
    [[0, 2, 5], [-1, -1, 0]]

    Raises:
        InputError: a source or a target is not a node, or a weight is negative.
        LimitReached: the matrix cannot fit in memory, which is found before any search; or time
            ran out, and `partial` is a masked array of the entries that were finished.
    """
    starts, goals = in_order(graph, sources, "source"), in_order(graph, targets, "target")
    graph = with_weights_if(weighted, graph, "distance_matrix")
    with Budget(time_limit, memory_limit, progress) as budget:
        return matrix_by_search(
            graph, starts, goals, thread_count(threads), budget, may_contract=True
        )


def in_order(graph: Graph, nodes: Any, argument: str) -> Indices:
    """The positions of nodes whose order matters. None stands for all."""
    if nodes is None:
        return np.arange(checked(graph).node_count, dtype=np.uint32)
    if isinstance(nodes, set | frozenset) and nodes not in checked(graph).names:
        raise InputError(f"{argument}s must be in a definite order: give a list, not a set")
    return positions_of(checked(graph), nodes, argument)


def with_weights_if(weighted: bool, graph: Graph, call: str) -> Graph:
    """The graph, or else one that shares its arcs and has no weights."""
    if checked(graph).weight_type is None:
        return graph
    if not weighted:
        return Graph(graph._arcs._replace(weights=None), graph.names, graph.directed)
    refuse_negative_weights(graph, call)
    return graph


def distance_type(graph: Graph) -> type[np.generic]:
    if graph.weight_type is None:
        return np.int32
    return np.float64 if graph.weight_type is float else np.int64


def matrix_by_search(
    graph: Graph, starts: Indices, goals: Indices, threads: int, budget: Budget, may_contract: bool
) -> NDArray[Any]:
    """Search from the sources, or backward from the targets if those are far fewer."""
    # Floats are summed in the order that `distances` uses, unless that would cost a great deal.
    may_reorder = graph.weight_type is not float or len(starts) >= _MANY_SOURCES
    is_backward = may_reorder and 2 * len(goals) < len(starts)
    if is_backward:
        graph, starts, goals = graph.reversed(), goals, starts
    threads = threads_for(graph, len(starts), threads)

    def rows() -> Rows:
        return rows_for(graph, starts, goals, threads, budget, may_contract)

    try:
        matrix = filled_matrix(starts, len(goals), distance_type(graph), rows, threads, budget)
    except LimitReached as limit:
        if is_backward and limit.partial is not None:
            limit.partial = limit.partial.T
        raise
    return matrix.T if is_backward else matrix


def filled_matrix(
    starts: Indices,
    width: int,
    dtype: type[np.generic],
    prepare: Callable[[], Rows],
    threads: int,
    budget: Budget,
) -> NDArray[Any]:
    """Check that the matrix fits, and only then `prepare` a method and run it."""
    size = len(starts) * width * np.dtype(dtype).itemsize
    budget.check_memory(size)
    matrix, is_missing = np.empty((len(starts), width), dtype), np.ones(len(starts), np.bool_)

    def work(block: int, _thread: int) -> None:
        some = slice(block * rows.at_once, (block + 1) * rows.at_once)
        rows.fill(starts[some], matrix[some])
        is_missing[some] = False

    try:
        if size:
            rows = prepare()
            blocks = -(-len(starts) // rows.at_once)
            threads = budget.affordable_threads(
                min(threads, blocks), lambda count: size + count * rows.bytes_per_thread
            )
            for_each_block(work, blocks, threads, budget, "distance matrix")
    except LimitReached as limit:
        mask = np.broadcast_to(is_missing.copy()[:, None], matrix.shape)
        raise LimitReached(str(limit), np.ma.MaskedArray(matrix, mask)) from None
    return matrix


def rows_from(hierarchy: Hierarchy, goals: Indices) -> Rows:
    sweeps = rphast.RPHAST(hierarchy, goals)

    def fill(sources: Indices, out: NDArray[Any]) -> None:
        sweeps.fill(sources, out, np.inf if out.dtype.kind == "f" else -1)

    return Rows(fill, rphast.LANES, sweeps.bytes_per_thread)


def threads_for(graph: Graph, searches: int, threads: int | None) -> int:
    steps = searches * (graph.node_count + graph.edge_count)
    return thread_count(threads, steps // _STEPS_PER_THREAD)


def rows_for(
    graph: Graph, starts: Indices, goals: Indices, threads: int, budget: Budget, may_contract: bool
) -> Rows:
    """The quickest method for so many sources on this graph."""
    names = graph.names
    if graph.weight_type is None and len(starts) >= _FEW_SOURCES:
        probes = starts[:: len(starts) // 3].tolist()
        if all(distances(graph, names[start], threads=1).max() < _DEEP for start in probes):
            return _rows_by_bits(graph, goals)
    if may_contract and len(starts) >= _MANY_SOURCES:
        # It is tried for half the work of searching, and only as far as memory allows.
        with suppress(LimitReached):
            if hierarchy := build_hierarchy(graph, threads, budget, len(starts) // 2):
                return rows_from(hierarchy, goals)

    def fill(sources: Indices, out: NDArray[Any]) -> None:
        distances(graph, names[sources[0]], threads=1).take(goals, out=out[0], mode="clip")

    return Rows(fill, 1, 32 * graph.node_count)


def _rows_by_bits(graph: Graph, goals: Indices) -> Rows:
    columns = np.full(graph.node_count, -1, np.int32)
    columns[goals] = np.arange(len(goals))
    repeats = np.flatnonzero(columns[goals] != np.arange(len(goals)))

    def fill(sources: Indices, out: NDArray[Any]) -> None:
        multi_source_bfs.multi_source_bfs(graph._arcs, sources, columns, out)
        out[:, repeats] = out[:, columns[goals[repeats]]]

    n = graph.node_count
    return Rows(fill, multi_source_bfs.LANES, 32 * n + 8 * n.bit_length() * len(goals))
