"""A NetworkX graph as `clew.graph` graphs, each converted when it is first needed.

A conversion may be out of date at any time, since NetworkX does not report every edit. Answers are
therefore checked against the live graph: see `snapshot`.
"""

from collections.abc import Hashable, Iterator
from functools import cached_property
from itertools import chain, count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clew._core import cancellation
from clew._core.garbage import collection_paused
from clew.graph import Graph, Nodes
from clew.nx_backend.dict_versions import Versions
from clew.nx_backend.notes import Stale

_NODES_A_BLOCK = 1 << 11
_INTEGERS, _FLOATS = {int, bool, np.int64}, {float, np.float64}


class Rows(NamedTuple):
    """The successors of each node, or its predecessors, in NetworkX's order."""

    #: A tuple of neighbours for each node.
    neighbours: NDArray[np.object_]
    offsets: NDArray[np.intp]
    #: A directed graph without weights, with one edge for NetworkX's parallel ones.
    graph: Graph
    #: NetworkX's dictionary of all the rows, and the versions of each row and then of that.
    adjacency: Any
    versions: Versions


class Weights(NamedTuple):
    """One attribute of the edges of some `Rows`."""

    array: NDArray[Any]
    #: The classes of the attribute's values.
    kinds: set[type]
    graph: Graph
    has_infinity: bool
    #: The versions of the dictionaries below the rows, and where each node's begin among them.
    versions: list[tuple[Versions, NDArray[np.intp]]]


def blocks(positions: NDArray[Any]) -> Iterator[NDArray[Any]]:
    """Few enough nodes at a time that their edges stay in the cache, and Ctrl-C is heard."""
    for first in range(0, len(positions), _NODES_A_BLOCK):
        cancellation.check()
        yield positions[first : first + _NODES_A_BLOCK]


class Conversion:
    """The parts of a graph that have been converted."""

    def __init__(self, network: Any) -> None:
        self.network = network
        self.names = Nodes.of(network)
        self.positions = np.arange(len(self.names))
        self._rows: dict[bool, Rows] = {}
        self.weighings: dict[tuple[Hashable, bool], Weights] = {}

    def rows(self, reverse: bool = False) -> Rows:
        reverse &= self.network.is_directed()
        if reverse not in self._rows:
            self._rows[reverse] = self._read_rows(reverse)
        return self._rows[reverse]

    def has_rows(self, reverse: bool) -> bool:
        return (reverse and self.network.is_directed()) in self._rows

    def has_weights(self, attribute: Hashable, reverse: bool) -> bool:
        return (attribute, reverse and self.network.is_directed()) in self.weighings

    def weights(self, attribute: Hashable, reverse: bool = False) -> Weights:
        key = attribute, reverse and self.network.is_directed()
        if key not in self.weighings:
            self.weighings[key] = self._read_weights(*key)
        return self.weighings[key]

    @cached_property
    def undirected(self) -> Graph:
        """An undirected graph as such, with its neighbours in order and parallel edges merged."""
        return Graph.from_networkx(_Listing(self.names, self.rows().neighbours), weight=None)

    def adjacency(self, reverse: bool) -> Any:
        return self.network._pred if reverse and self.network.is_directed() else self.network._adj

    def live_rows(self, positions: NDArray[Any], reverse: bool) -> list[Any]:
        """The graph's own dictionaries of neighbours. Raise `KeyError` if a node has gone."""
        nodes = np.asarray(self.names).take(positions).tolist()
        return list(map(self.adjacency(reverse).__getitem__, nodes))

    def live_edges(self, rows: list[Any]) -> list[list[Any]]:
        """The dictionaries below some rows: a multigraph's bundles, and then the attributes."""
        levels = [[edge for row in rows for edge in row.values()]]
        if self.network.is_multigraph():
            levels.append([edge for bundle in levels[0] for edge in bundle.values()])
        return levels

    def _read_rows(self, reverse: bool) -> Rows:
        if self.names != list(self.network):
            raise Stale
        is_numbered = all(type(name) is int and name == at for at, name in enumerate(self.names))
        position_of = None if is_numbered else dict(zip(self.names, count())).__getitem__
        neighbours, heads = np.empty(len(self.names), object), [np.empty(0, np.int32)]
        adjacency, rows = self.adjacency(reverse), []
        with collection_paused():
            for block in blocks(self.positions):
                rows += (some := self.live_rows(block, reverse))
                neighbours[block] = listed = np.fromiter(map(tuple, some), object, len(some))
                ends = chain.from_iterable(listed)
                heads.append(np.fromiter(map(position_of, ends) if position_of else ends, np.int32))
        degrees = np.fromiter(map(len, neighbours), np.intp, len(neighbours))
        tails = self.positions.astype(np.int32).repeat(degrees)
        graph = Graph.from_edges(np.column_stack((tails, np.concatenate(heads))), names=self.names)
        offsets = np.append(0, degrees.cumsum())
        return Rows(neighbours, offsets, graph, adjacency, Versions([*rows, adjacency]))

    def _read_weights(self, attribute: Hashable, reverse: bool) -> Weights:
        """The rows must be up to date."""
        rows, parts, kinds = self.rows(reverse), [np.empty(0, np.int64)], set[type]()
        dictionaries: list[list[Any]] = [[] for _ in range(1 + self.network.is_multigraph())]
        for block in blocks(self.positions):
            levels = self.live_edges(self.live_rows(block, reverse))
            part, found = weights_of(levels, attribute)
            parts.append(part)
            kinds |= found
            for known, level in zip(dictionaries, levels, strict=True):
                known += level
        array = np.concatenate(parts)
        if not (array > -np.inf).all():
            raise NotImplementedError("a weight is NaN or -inf")
        exact = 2**52 if kinds & _FLOATS else 2**62
        with np.errstate(over="ignore"):
            if kinds & _INTEGERS and np.abs(array, dtype=float).sum(where=array < np.inf) > exact:
                raise NotImplementedError("sums of these integers might not be exact")
        versions = [(Versions(dictionaries[0]), rows.offsets)]
        if self.network.is_multigraph():
            sizes = np.fromiter(map(len, dictionaries[0]), np.intp, len(array))
            versions.append((Versions(dictionaries[1]), np.append(0, sizes.cumsum())[rows.offsets]))
        graph = Graph.from_edges(rows.graph.edges()[0], array, names=self.names)
        return Weights(array, kinds, graph, bool(np.isinf(array).any()), versions)


def weights_of(levels: list[list[Any]], attribute: Hashable) -> tuple[NDArray[Any], set[type]]:
    """The weights of `live_edges`, the least of parallel ones, and the classes among them."""
    values = [edge.get(attribute, 1) for edge in levels[-1]]
    kinds = set(map(type, values))
    if not kinds <= _INTEGERS | _FLOATS:
        raise NotImplementedError("weights must be integers or floats")
    try:
        array = np.fromiter(values, np.float64 if kinds & _FLOATS else np.int64, len(values))
    except OverflowError:
        raise NotImplementedError("weights must fit in 64 bits") from None
    if len(values) != len(levels[0]):
        sizes = np.fromiter(map(len, levels[0]), np.intp, len(levels[0]))
        array = np.minimum.reduceat(array, sizes.cumsum() - sizes)
    return array, kinds


class _Listing:
    """As much of an undirected NetworkX graph as `Graph.from_networkx` reads."""

    def __init__(self, names: Nodes, neighbours: NDArray[np.object_]) -> None:
        self._names, self._neighbours = names, neighbours

    def __iter__(self) -> Iterator[Any]:
        return iter(self._names)

    def adjacency(self) -> Iterator[tuple[Any, Any]]:
        return zip(self._names, self._neighbours, strict=True)

    def is_directed(self) -> bool:
        return False

    is_multigraph = is_directed
