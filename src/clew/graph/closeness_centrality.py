"""Closeness centrality, from the rows of the distance matrix, a few at a time."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew._core.errors import LimitReached
from clew._core.jit import kernel
from clew._run.blocks import for_each_block
from clew._run.limits import Budget
from clew.graph.many_sources import distance_type, in_order, rows_for, threads_for, with_weights_if
from clew.graph.model import Graph


def closeness(
    graph: Graph,
    *,
    weighted: bool = True,
    threads: int | None = None,
    time_limit: float | None = None,
    memory_limit: float | None = None,
    progress: bool = False,
) -> NDArray[np.float64]:
    """Each node's closeness centrality, from the distances *to* it, scaled as NetworkX's is.

    If r other nodes can reach it, over a total distance d, that is r / d × r / (n - 1), or 0 if d
    is. Weights are lengths; `weighted=False` counts edges.

    >>> closeness(Graph.from_edges([[0, 1], [1, 2]], directed=False)).round(2).tolist()
    [0.67, 1.0, 0.67]

    Raises:
        LimitReached: its `partial` has NaN for the nodes that were not finished.
    """
    graph = with_weights_if(weighted, graph, "closeness").reversed()
    n, nodes = graph.node_count, in_order(graph, None, "node")
    threads, result = threads_for(graph, n, threads), np.full(n, np.nan)

    def work(block: int, _thread: int) -> None:
        some = slice(block * rows.at_once, (block + 1) * rows.at_once)
        found = np.empty((len(nodes[some]), n), distance_type(graph))
        rows.fill(nodes[some], found)
        _closeness_of_rows(found, result[some])

    with Budget(time_limit, memory_limit, progress) as budget:
        try:
            rows = rows_for(graph, nodes, nodes, threads, budget, may_contract=True)
            each = rows.bytes_per_thread + 8 * rows.at_once * n
            threads = budget.affordable_threads(threads, lambda count: count * each)
            for_each_block(work, -(-n // rows.at_once), threads, budget, "closeness")
        except LimitReached as limit:
            raise LimitReached(str(limit), result.copy()) from None
    return result


@kernel
def _closeness_of_rows(rows: NDArray[Any], out: NDArray[np.float64]) -> None:
    n = rows.shape[1]
    for row in range(len(rows)):
        total, others = 0.0, -1
        for distance in rows[row]:
            is_reached = (distance >= 0) & (distance < np.inf)
            total += distance if is_reached else 0
            others += is_reached
        count = float(others)
        if total == np.inf:  # the sum overflowed, but the mean cannot
            total, count = 0.0, 0.5
            for distance in rows[row]:
                total += distance / (2 * others) if distance < np.inf else 0
        out[row] = count / total * (others / (n - 1)) if total > 0 else 0
