"""One call's view of a converted graph, and the check that its answer is not stale.

A search depends only on the rows that it reads. So it runs on the kept conversion, and those rows
are then read again from the live graph. If they are the same, so is the answer.
"""

import operator
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew import AnyOf
from clew.graph import Graph
from clew.nx_backend.conversion import Conversion, Weights, blocks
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
        self.graph(reverse)
        try:
            return self.conversion.weights(attribute, reverse)
        except (KeyError, ValueError):  # a node has gone, or the edges are no longer as many
            raise Stale from None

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
        self._compare(positions, reverse, None)

    def confirm_weighted(
        self, positions: NDArray[Any] | None, attribute: Hashable, reverse: bool = False
    ) -> None:
        """Like `confirm`, and raise `StaleWeights` unless their edges weigh the same too."""
        self._compare(positions, reverse, (attribute, self.weights(attribute, reverse)))

    def confirm_again(self) -> None:
        for positions, reverse in self._confirmed:
            self._compare(positions, reverse, None)

    def weight(self, tail: Any, head: Any, attribute: Hashable) -> Any:
        """The live weight of a step, as NetworkX takes it."""
        edge = self.network._adj[tail][head]
        if self.network.is_multigraph():
            return min(parallel.get(attribute, 1) for parallel in edge.values())
        return edge.get(attribute, 1)

    def _compare(
        self,
        positions: NDArray[Any] | None,
        reverse: bool,
        weights: tuple[Hashable, Weights] | None,
    ) -> None:
        self.graph(reverse)
        neighbours, offsets, _ = self.conversion.rows(reverse)
        if positions is None and self.names != list(self.network):
            raise Stale
        # In their own order, nodes lie closer in memory.
        for block in blocks(self.conversion.positions if positions is None else np.sort(positions)):
            try:
                rows = self.conversion.live_rows(block, reverse)
            except KeyError:
                raise Stale from None
            if not all(map(operator.eq, map(tuple, rows), neighbours.take(block).tolist())):
                raise Stale
            if weights is not None:
                attribute, kept = weights
                live, kinds = self.conversion.live_weights(rows, attribute)
                stops = offsets.take(block + 1)
                degrees = stops - offsets.take(block)
                edges = np.arange(len(live)) + (stops - degrees.cumsum()).repeat(degrees)
                if not (kinds <= kept.kinds and (live == kept.array.take(edges)).all()):
                    raise StaleWeights
