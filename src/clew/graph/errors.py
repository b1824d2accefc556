"""The error for a cycle where there may be none."""

from typing import Any

import numpy as np

from clew._core.errors import InputError
from clew.graph.csr import Indices
from clew.graph.nodes import Nodes

_SHOWN = 20


class CycleError(InputError):
    """There is no answer, because of `cycle`: each node has an edge to the next, and round again.

    Any cycle rules out a topological order. One that is `negative` rules out shortest paths.

    >>> from clew.graph import Graph, shortest_path
    >>> shortest_path(Graph.from_edges([[0, 1], [1, 0]], [1, -2]), 0, 1)
    Traceback (most recent call last):
    clew.graph.errors.CycleError: the graph has a negative cycle: 0 -> 1 -> 0
    """

    def __init__(self, cycle: list[Any], negative: bool = False) -> None:
        super().__init__(cycle, negative)
        self.cycle, self.negative = cycle, negative

    def __str__(self) -> str:
        shown = list(map(repr, self.cycle[:_SHOWN]))
        if len(self.cycle) > _SHOWN:
            shown.append(f"... {len(self.cycle) - _SHOWN:,} more ...")
        kind = "negative cycle" if self.negative else "cycle"
        return f"the graph has a {kind}: {' -> '.join([*shown, shown[0]])}"


def cycle_error(names: Nodes, cycle: Indices, negative: bool = False) -> CycleError:
    """Name the positions of a cycle, beginning with the earliest."""
    return CycleError(names._list(np.roll(cycle, -int(cycle.argmin()))), negative)
