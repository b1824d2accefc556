"""The graph, and the ways to build one."""

from collections.abc import Hashable, Iterable
from functools import cached_property
from itertools import chain
from operator import methodcaller
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from clew._core.checks import whole_number
from clew._core.display import Pictured, Subject
from clew._core.errors import InputError
from clew.graph.csr import (
    MAX_ARCS,
    MAX_NODES,
    Adjacency,
    Indices,
    build,
    from_rows,
    turned_edges,
)
from clew.graph.dijkstra import scale_of
from clew.graph.nodes import Counting, Nodes, named
from clew.graph.numbering import edges_of_rows, number_ids, number_names
from clew.graph.validate import edge_array, fits_int64, weight_array


class Graph(Pictured):
    """A graph that never changes. Build one with a `from_` method or `clew.formats.read_graph`.

    Self-loops and repeated edges are kept; of repeated edges the cheapest counts. Weights are
    integers, which stay exact, or floats; zero is a weight like any other. Each node's
    neighbours keep the order in which its edges were given.

    >>> g = Graph.from_pairs([("a", "b"), ("b", "c")], weights=[2, 3])
    >>> g
    Graph(3 nodes, 2 edges, directed, integer weights)
    >>> g.names
    Nodes(['a', 'b', 'c'])
    """

    def __init__(self, arcs: Adjacency, names: Nodes, directed: bool) -> None:
        #: The nodes. Every array with an entry for each node lines up with them.
        self.names = names
        self.directed = directed
        self.node_count = len(names)
        self.edge_count = len(arcs.heads) if directed else len(arcs.heads) // 2
        self._arcs = arcs
        #: How many nodes are named by their own positions.
        self._counted = self.node_count if isinstance(names, Counting) else 0
        #: Clean working memory that searches between two nodes left behind, by kind of search.
        self._spare_for_edges: list[Any] = []
        self._spare_for_weight: list[Any] = []

    @classmethod
    def from_edges(
        cls,
        edges: ArrayLike,
        weights: ArrayLike | None = None,
        n: int | None = None,
        directed: bool = True,
        *,
        names: Iterable[Hashable] | None = None,
        threads: int | None = None,
    ) -> "Graph":
        """Build a graph on the nodes 0 to n - 1 from an (m, 2) array. O(n + m).

        `n` defaults to one more than the largest end. With `names`, the ends are positions in
        that sequence of distinct names.

        >>> Graph.from_edges([[0, 1], [1, 2]], n=4, directed=False)
        Graph(4 nodes, 2 edges, undirected)
        """
        ends = edge_array(edges)
        costs = None if weights is None else weight_array(weights, len(ends))
        if n is not None:
            n = whole_number("n", n, 0, MAX_NODES)
        if names is not None:
            names = _distinct(names)
            if n not in (None, len(names)):
                raise InputError(f"n is {n}, but there are {len(names)} names")
            n = len(names)
        arcs = build(ends, costs, n, not directed, threads)
        nodes = Counting(len(arcs.offsets) - 1) if names is None else names
        return cls(arcs, nodes, bool(directed))

    @classmethod
    def from_pairs(
        cls,
        pairs: Iterable[Any],
        weights: ArrayLike | None = None,
        directed: bool = True,
        *,
        nodes: Iterable[Hashable] | None = None,
        threads: int | None = None,
    ) -> "Graph":
        """Build a graph from pairs of any hashable names.

        Names are listed as they first appear, in `nodes`, which may add some without edges, and
        then in `pairs`. A NumPy array of integer ids alone is numbered at compiled speed
        instead, and its ids are listed in ascending order.

        >>> Graph.from_pairs(np.array([[10**12, 7]])).names
        Nodes([7, 1000000000000])
        """
        edges: NDArray[Any]
        if hasattr(pairs, "__array__"):
            pairs = np.asarray(pairs)
        if isinstance(pairs, np.ndarray) and fits_int64(pairs) and nodes is None:
            edges, names = number_ids(edge_array(pairs), threads)
        else:
            edges, names = number_names(pairs, () if nodes is None else nodes)
        return cls.from_edges(edges, weights, directed=directed, names=names, threads=threads)

    @classmethod
    def from_scipy(cls, matrix: Any, directed: bool = True, *, weighted: bool = True) -> "Graph":
        """Build a graph from a square sparse matrix, whose entry (i, j) is an edge from i to j.

        Every stored entry is an edge, even a zero. Repeated entries are repeated edges, which
        SciPy would add up.
        """
        if not hasattr(matrix, "tocoo"):
            raise InputError(f"matrix must be a SciPy sparse matrix, not {type(matrix).__name__}")
        if len(matrix.shape) != 2 or matrix.shape[0] != matrix.shape[1]:
            raise InputError(f"matrix must be square, not of shape {matrix.shape}")
        n, count = matrix.shape[0], matrix.nnz
        if matrix.format == "csr" and directed and n <= MAX_NODES and count <= MAX_ARCS:
            weights = weight_array(matrix.data[:count], count) if weighted else None
            arcs = from_rows(n, matrix.indptr, matrix.indices[:count], weights)
            return cls(arcs, Counting(n), True)
        entries = matrix.tocoo(copy=False)
        edges = np.column_stack((entries.row, entries.col))
        return cls.from_edges(edges, entries.data if weighted else None, n, directed)

    @classmethod
    def from_networkx(cls, network: Any, weight: Hashable | None = "weight") -> "Graph":
        """Build a graph from any of NetworkX's, in its order of nodes and of neighbours.

        An edge without the attribute `weight` weighs 1. If none has it, or `weight` is None,
        the graph has no weights.
        """
        if not hasattr(network, "adjacency"):
            raise InputError(f"network must be a NetworkX graph, not {type(network).__name__}")
        names = named(network)
        rows = list(map(dict(network.adjacency()).__getitem__, names))
        edges = edges_of_rows(rows, names)
        attributes = chain.from_iterable(map(methodcaller("values"), rows))
        if network.is_multigraph():
            bundles = list(attributes)
            edges = edges.repeat(np.fromiter(map(len, bundles), np.intp), axis=0)
            attributes = chain.from_iterable(bundle.values() for bundle in bundles)
        weights = None
        if weight is not None:
            found = list(attributes)
            if any(weight in edge for edge in found):
                weights = weight_array([edge.get(weight, 1) for edge in found], len(edges))
        # NetworkX lists an undirected edge from both ends already, but a self-loop only once.
        if not network.is_directed() and (loops := edges[:, 0] == edges[:, 1]).any():
            edges = edges.repeat(loops + 1, axis=0)
            weights = None if weights is None else weights.repeat(loops + 1)
        return cls(build(edges, weights, len(names), False), names, network.is_directed())

    @property
    def weight_type(self) -> type[int] | type[float] | None:
        """`int` or `float`, or None if the graph has no weights."""
        weights = self._arcs.weights
        return None if weights is None else float if weights.dtype.kind == "f" else int

    def reversed(self) -> "Graph":
        """The graph with every edge turned round. It is built once, and kept.

        `shortest_path` needs it, and unweighted `distances` are quicker once it exists.
        """
        if not self.directed:
            return self
        turned = Graph(self._back, self.names, True)
        turned._back = self._arcs
        return turned

    def __repr__(self) -> str:
        weights = {None: "", int: ", integer weights", float: ", float weights"}[self.weight_type]
        kind = "directed" if self.directed else "undirected"
        return f"Graph({self.node_count:,} nodes, {self.edge_count:,} edges, {kind}{weights})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Graph, (self._arcs, self.names, self.directed)

    @cached_property
    def _back(self) -> Adjacency:
        """The arcs into each node."""
        if not self.directed:
            return self._arcs
        return build(turned_edges(self._arcs), self._arcs.weights, self.node_count, False)

    @property
    def _back_if_built(self) -> Adjacency | None:
        return self.__dict__.get("_back") if self.directed else self._arcs

    @cached_property
    def _either_way(self) -> Adjacency:
        """The arcs with their direction ignored. Their weights are of no use."""
        if not self.directed:
            return self._arcs
        return build(turned_edges(self._arcs), None, self.node_count, True)

    @cached_property
    def _sums_fit(self) -> bool:
        """Whether even two paths through every node weigh less than a distance may."""
        weights = self._arcs.weights
        heaviest = float(weights.max(initial=0))
        if heaviest == np.inf:
            heaviest = float(weights.max(initial=0, where=weights < np.inf))
        return heaviest * 4 * self.node_count < float(scale_of(weights).ceiling)

    def _position(self, name: Any, argument: str) -> int:
        if type(name) is int and 0 <= name < self._counted:
            return name
        position = self.names._find(name)
        if position < 0:
            raise InputError(f"{argument} {name!r} is not a node of the graph")
        return position

    def _positions(self, names: Any, argument: str) -> Indices:
        """The positions of one node, of several, or of those that a mask picks."""
        one = np.isscalar(names) or not np.iterable(names) or names in self.names
        if one:
            return np.array([self._position(names, argument)], np.uint32)
        listed = names if isinstance(names, np.ndarray) else list(names)
        if len(listed) and isinstance(listed[0], bool | np.bool_):
            if np.shape(listed) != (self.node_count,):
                raise InputError(f"a mask of {argument}s must have one entry for each node")
            return np.flatnonzero(listed).astype(np.uint32)
        positions = self.names._find_all(listed)
        if positions.min(initial=0) < 0:
            self._position(listed[int(positions.argmin())], argument)
        return positions.astype(np.uint32)

    def _subject(self) -> Subject:
        return "graph", self


def checked(graph: Any) -> Graph:
    """Return `graph`, or say how to make a `Graph` of it."""
    if not isinstance(graph, Graph):
        raise InputError(
            f"expected a clew Graph, not {type(graph).__module__}.{type(graph).__name__}; "
            "build one with Graph.from_edges, from_pairs, from_scipy or from_networkx"
        )
    return graph


def _distinct(names: Iterable[Hashable]) -> Nodes:
    if isinstance(names, Nodes):
        return names
    try:
        nodes = named(names.tolist() if isinstance(names, np.ndarray) else names)
        if len(nodes._positions) == len(nodes):
            return nodes
    except TypeError:
        pass
    raise InputError("names must be hashable, and all different")
