"""The assignment problem, whose answer bounds any route that visits places at most once."""

import numpy as np
from numpy.typing import NDArray

from clew._core.jit import kernel

Numbers = NDArray[np.int64]

_FAR = 2**62


def best_assignment(gains: Numbers) -> Numbers:
    """Give each column of a square table its own row, for the greatest total. O(n³).

    >>> best_assignment(np.array([[5, 4], [3, 1]])).tolist()
    [1, 0]
    """
    n = len(gains)
    owners = np.full(n + 1, -1, np.int64)
    _assign(-gains, owners, np.zeros((4, n + 1), np.int64), np.empty(n + 1, np.bool_))
    return owners[:n]


@kernel
def _assign(costs: Numbers, owners: Numbers, work: Numbers, settled: NDArray[np.bool_]) -> None:
    """The Hungarian method: each row in turn takes the cheapest way to a free column.

    Prices keep every cost from being negative, so that Dijkstra's search can find that way.
    """
    n = len(costs)
    row_prices, column_prices, distances, parents = work[0], work[1], work[2], work[3]
    for new_row in range(n):
        for column in range(n + 1):
            distances[column], settled[column] = _FAR, False
        at = n  # a spare column, which holds the new row
        owners[at], distances[at] = new_row, 0
        while owners[at] >= 0:
            settled[at] = True
            row, nearest = owners[at], n
            for column in range(n):
                if not settled[column]:
                    step = costs[row, column] - row_prices[row] - column_prices[column]
                    if distances[at] + step < distances[column]:
                        distances[column], parents[column] = distances[at] + step, at
                    if nearest == n or distances[column] < distances[nearest]:
                        nearest = column
            at = nearest
        for column in range(n + 1):
            if settled[column]:
                row_prices[owners[column]] += distances[at] - distances[column]
                column_prices[column] -= distances[at] - distances[column]
        while at != n:
            owners[at] = owners[parents[at]]
            at = parents[at]
