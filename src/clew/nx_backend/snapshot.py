"""A NetworkX graph as arrays, each part converted when it is first needed."""

from collections.abc import Hashable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from clew.graph import Graph, Nodes


class BadCall(Exception):
    """The call is wrong, such as by naming a missing node. NetworkX itself is to say how."""


class Weights(NamedTuple):
    """One attribute of each arc."""

    #: int64 or float64.
    array: "NDArray[Any]"
    #: The attributes themselves, unless all are `int` or all are `float`.
    mixed: list[Any] | None


def is_view(network: Any) -> bool:
    return hasattr(network, "_graph")


def notes_on(network: Any) -> dict[str, Any] | None:
    """A dictionary that NetworkX drops as soon as the graph changes; None if it keeps none."""
    while is_view(network):
        network = network._graph
    cache = getattr(network, "__networkx_cache__", None)
    return None if cache is None else cache.setdefault("clew", {})


class Snapshot:
    """What NetworkX keeps as the converted graph. Neighbours keep their order."""

    __networkx_backend__ = "clew"

    def __init__(self, network: Any) -> None:
        self.network = network
        self._notes = notes_on(network)
        self._weights: dict[tuple[Hashable, bool], Weights | str] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickled or copied graph carries no arrays, and loads where clew is not installed."""
        return type(None), ()

    def is_stale(self) -> bool:
        return notes_on(self.network) is not self._notes

    def current(self) -> "Snapshot":
        """This, or a new one for a view, which NetworkX caches even though its graph may change."""
        return Snapshot(self.network) if is_view(self.network) or self.is_stale() else self

    @cached_property
    def names(self) -> "Nodes":
        from clew.graph.nodes import named

        return named(self.network)

    @cached_property
    def forward(self) -> "Graph":
        """The graph without weights, and with one arc for parallel edges."""
        return self._converted(reverse=False)

    @cached_property
    def backward(self) -> "Graph":
        return self._converted(reverse=True) if self.network.is_directed() else self.forward

    def graph(self, reverse: bool) -> "Graph":
        return self.backward if reverse else self.forward

    def positions(self, nodes: Iterable[Any]) -> "NDArray[Any]":
        positions = self.names._find_all(nodes)
        if positions.min(initial=0) < 0:
            raise BadCall
        return positions.astype("uint32")

    def at(self, positions: "NDArray[Any]") -> list[Any]:
        return self.names._list(positions)

    def weights(self, attribute: Hashable, reverse: bool = False) -> Weights:
        key = (attribute, reverse and self.network.is_directed())
        if key not in self._weights:
            self._weights[key] = self._weighed(*key)
        found = self._weights[key]
        if isinstance(found, str):
            raise NotImplementedError(found)
        return found

    def _rows(self, reverse: bool) -> list[Any]:
        rows = self.network._pred if reverse else self.network._adj
        return list(map(rows.__getitem__, self.names))

    def _converted(self, reverse: bool) -> "Graph":
        from clew.graph import Graph
        from clew.graph.csr import build
        from clew.graph.numbering import edges_of_rows

        arcs = build(edges_of_rows(self._rows(reverse), self.names), None, len(self.names), False)
        return Graph(arcs, self.names, self.network.is_directed())

    def _weighed(self, attribute: Hashable, reverse: bool) -> Weights | str:
        """The weights, or why sums of them in 64 bits might not be Python's."""
        import numpy as np

        rows = self._rows(reverse)
        try:
            if self.network.is_multigraph():
                bundles = (bundle.values() for row in rows for bundle in row.values())
                values = [min(edge.get(attribute, 1) for edge in bundle) for bundle in bundles]
            else:
                values = [edge.get(attribute, 1) for row in rows for edge in row.values()]
            kinds = set(map(type, values))
            whole = kinds <= {int, bool, np.int64}
            if not kinds <= {int, bool, float, np.int64, np.float64}:
                return "weights must be integers or floats"
            array = np.fromiter(values, np.int64 if whole else np.float64, len(values))
        except (TypeError, OverflowError):
            return "weights must be integers or floats of 64 bits"
        if not array.min(initial=0) >= 0:
            return "a weight is negative or NaN"
        exact = 2**62 if whole else 2**52 if kinds - {float, np.float64} else np.inf
        if array.sum(dtype=float, where=array < np.inf) > exact:
            return "sums of these integers might not be exact"
        return Weights(array, None if kinds in ({int}, {float}) else values)
