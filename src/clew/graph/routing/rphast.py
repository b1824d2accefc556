"""Distance matrices from a hierarchy, by RPHAST (Delling, Goldberg and Werneck).

Only the nodes above the targets matter. After an upward search from each source, one sweep down
those nodes finishes many sources at once, a source in each lane of a vector.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import unsigned
from clew._core.jit import kernel
from clew._core.polling import poll_after
from clew.graph.routing.arcs import IN, OUT, Floats, Indices, Numbers, row
from clew.graph.routing.hierarchy import Hierarchy, Upward
from clew.graph.routing.query import REACHED, Scratch, search_upward, take_scratch

LANES = 32
_COLUMNS_PER_TILE = 64  # their distances stay in the cache while each lane's row is written


class RPHAST:
    """Fills rows of distances to fixed `targets`."""

    def __init__(self, hierarchy: Hierarchy, targets: Indices) -> None:
        self._hierarchy, ranks = hierarchy, hierarchy.ranks[targets]
        is_above = np.zeros(len(hierarchy.nodes), np.bool_)
        is_above[ranks] = True
        _mark_above(hierarchy.arcs, is_above)
        self._nodes = np.flatnonzero(is_above).astype(np.int32)
        #: Each node's row in a sweep's table. All other nodes share the last row, which is unused.
        self._slots = np.full(len(is_above), len(self._nodes), np.int32)
        self._slots[self._nodes] = np.arange(len(self._nodes))
        self._columns = self._slots[ranks]
        self.bytes_per_thread = 8 * LANES * len(self._nodes)

    def fill(self, sources: Indices, out: NDArray[Any], unreached: float) -> None:
        """Write a row of `out` for each of up to LANES sources."""
        hierarchy = self._hierarchy
        table = np.full((len(self._nodes) + 1, len(sources)), np.inf)
        scratch = take_scratch(hierarchy)
        _sweep(hierarchy.arcs, hierarchy.ranks[sources], self._nodes, self._slots, scratch, table)
        hierarchy.spare.append(scratch)
        _write_rows(table, self._columns, float(unreached), out)


@kernel
def _mark_above(arcs: Upward, is_above: NDArray[np.bool_]) -> None:
    for node in range(len(is_above) - 1, -1, -1):
        if is_above[node]:
            for arc in row(arcs.offsets, node, IN):
                is_above[arcs.ends[arc]] = True


@kernel
def _sweep(
    arcs: Upward, starts: Numbers, nodes: Numbers, slots: Numbers, scratch: Scratch, table: Floats
) -> None:
    steps, distances = 0, scratch.distances[OUT]
    for lane in range(len(starts)):
        count, _ = search_upward(arcs, starts[lane], OUT, 0, scratch, False)
        for node in scratch.lists[REACHED + OUT][:count]:
            table[slots[node], lane], distances[node] = distances[node], np.inf
    for slot in range(len(nodes)):
        here = table[slot]
        for arc in row(arcs.offsets, nodes[slot], IN):
            above, weight = table[unsigned(slots[arcs.ends[arc]])], arcs.weights[arc]
            for lane in range(len(here)):
                here[unsigned(lane)] = min(here[unsigned(lane)], above[unsigned(lane)] + weight)
        steps = poll_after(steps + 8)


@kernel
def _write_rows(table: Floats, columns: Numbers, unreached: float, out: NDArray[Any]) -> None:
    for first in range(0, len(columns), _COLUMNS_PER_TILE):
        for lane in range(len(out)):
            for column in range(first, min(first + _COLUMNS_PER_TILE, len(columns))):
                distance = table[unsigned(columns[unsigned(column)]), lane]
                out[lane, unsigned(column)] = distance if distance < np.inf else unreached
