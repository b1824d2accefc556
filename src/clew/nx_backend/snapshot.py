"""One call's view of a converted graph, and the check that its answer is not stale.

A search depends only on the rows that it reads. So it runs on the kept conversion, and those rows
are then read again from the live graph. If they are the same, so is the answer. Rows whose
dictionaries are known not to have been edited need not be read.
"""

import operator
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew import AnyOf
from clew.graph import Graph
from clew.nx_backend.conversion import Conversion, Weights, blocks, weights_of
from clew.nx_backend.notes import HandOver, Stale, StaleWeights


class Snapshot:
    """What the backend's functions take in place of NetworkX's graph."""

    def __init__(self, conversion: Conversion) -> None:
        self.conversion, self.network, self.names = conversion, conversion.network, conversion.names
        self._confirmed: list[tuple[NDArray[Any] | None, bool]] = []

    def graph(self, reverse: bool = False) -> Graph:
        """The graph without weights. Confirm what a search reads of it."""
        try:
            return self.conversion.rows(reverse).graph
        except KeyError:
            raise Stale from None

    def weights(self, attribute: Hashable, reverse: bool = False) -> Weights:
        if not self.conversion.has_weights(attribute, reverse):
            self.confirm(reverse=reverse)
        return self.conversion.weights(attribute, reverse)

    def whole(self, reverse: bool = False) -> Graph:
        """The graph without weights, confirmed throughout."""
        self.confirm(reverse=reverse)
        return self.graph(reverse)

    def nodes(self, nodes: Iterable[Any]) -> AnyOf:
        """Some nodes of the live graph. NetworkX is to say what is wrong with any others."""
        nodes = list(nodes)
        if not all(map(self.network.__contains__, nodes)):
            raise HandOver
        return AnyOf(*dict.fromkeys(nodes))

    def at(self, positions: NDArray[Any]) -> list[Any]:
        """The nodes at some positions."""
        return self.names[positions].tolist()  # type: ignore[no-any-return]

    def confirm(self, positions: NDArray[Any] | None = None, reverse: bool = False) -> None:
        """Raise `Stale` unless these nodes, or all, have the neighbours that were converted."""
        self._confirmed.append((positions, reverse))
        self._compare_rows(positions, reverse)

    def confirm_again(self) -> None:
        for positions, reverse in self._confirmed:
            self._compare_rows(positions, reverse)

    def confirm_weighted(
        self, positions: NDArray[Any] | None, attribute: Hashable, reverse: bool = False
    ) -> None:
        """Like `confirm`, and raise `StaleWeights` unless their edges weigh the same too."""
        conversion, kept = self.conversion, self.weights(attribute, reverse)
        doubtful = [self._compare_rows(positions, reverse)]
        positions = conversion.positions if positions is None else positions
        for versions, offsets in kept.versions:
            indices, counts = _ranges(offsets, positions)
            if (edited := versions.may_differ(indices)).any():
                doubtful.append(positions.repeat(counts)[edited])
        if not any(map(len, doubtful)):
            return
        for block in blocks(np.unique(np.concatenate(doubtful))):
            levels = conversion.live_edges(conversion.live_rows(block, reverse))
            live, kinds = weights_of(levels, attribute)
            edges, _ = _ranges(conversion.rows(reverse).offsets, block)
            if not (kinds <= kept.kinds and (live == kept.array.take(edges)).all()):
                raise StaleWeights

    def weight(self, tail: Any, head: Any, attribute: Hashable) -> Any:
        """The live weight of a step, as NetworkX takes it."""
        edge = self.network._adj[tail][head]
        if self.network.is_multigraph():
            return min(parallel.get(attribute, 1) for parallel in edge.values())
        return edge.get(attribute, 1)

    def length(self, steps: Iterable[tuple[Any, Any]], attribute: Hashable) -> Any:
        length = 0
        for tail, head in steps:
            length += self.weight(tail, head, attribute)  # not `sum`, which rounds more carefully
        return length

    def _compare_rows(self, positions: NDArray[Any] | None, reverse: bool) -> NDArray[Any]:
        """Raise `Stale` if a row differs. Return the nodes whose rows had to be read."""
        self.graph(reverse)
        conversion, kept = self.conversion, self.conversion.rows(reverse)
        is_whole = positions is None
        positions = conversion.positions if positions is None else positions
        edited = kept.versions.may_differ(np.append(positions, len(self.names)))
        if not edited[-1] and conversion.adjacency(reverse) is kept.adjacency:
            positions = positions[edited[:-1]]
        elif is_whole and self.names != list(self.network):
            raise Stale
        for block in blocks(np.sort(positions)):  # in their own order, nodes lie closer in memory
            try:
                rows = conversion.live_rows(block, reverse)
            except KeyError:
                raise Stale from None
            if not all(map(operator.eq, map(tuple, rows), kept.neighbours.take(block).tolist())):
                raise Stale
        return positions


def _ranges(offsets: NDArray[Any], positions: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """The indices from `offsets[p]` to `offsets[p + 1]` for each position, and their counts."""
    stops = offsets[1:].take(positions)
    counts = stops - offsets.take(positions)
    shifts = (stops - counts.cumsum()).repeat(counts)
    return np.arange(len(shifts)) + shifts, counts
