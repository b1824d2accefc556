"""The graph, and the ways to build one."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from clew._core.checks import whole_number
from clew._core.display import Pictured, Subject
from clew._core.errors import InputError
from clew._core.slabs import copied, filled, slabs
from clew.graph.csr import MAX_NODES, Adjacency, arc_ends, as_signed, build, transposed
from clew.graph.interruptible import listed
from clew.graph.nodes import NodeRange, Nodes
from clew.graph.numbering import number_ids, number_names
from clew.graph.validate import edge_array, fits_int64, flag, name_table, weight_array


class Graph(Pictured):
    """A graph that never changes. Build one with a `from_` method or `clew.formats.read_graph`.

    Self-loops and repeated edges are kept; of repeated edges a shortest path takes the cheapest.
    Weights are integers, which stay exact, or floats, and may be zero or negative. Each node's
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
        self._numbered = self.node_count if isinstance(names, NodeRange) else 0
        #: Clean working arrays by kind of search, so that a search costs only what it visits. A
        #: search takes one out, and puts it back only if it ends well.
        self._workspaces: defaultdict[Hashable, list[Any]] = defaultdict(list)
        self._reweighted: dict[Hashable, Adjacency] = {}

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
    ) -> Self:
        """Build a graph on the nodes 0 to n - 1 from an (m, 2) array. O(n + m).

        `n` defaults to one more than the largest end. With `names`, the ends are positions in
        that sequence of distinct names.

        >>> Graph.from_edges([[0, 1], [1, 2]], n=4, directed=False)
        Graph(4 nodes, 2 edges, undirected)
        """
        ends, directed = edge_array(edges), flag("directed", directed)
        costs = None if weights is None else weight_array(weights, len(ends))
        if n is not None:
            n = whole_number("n", n, 0, MAX_NODES)
        if names is not None:
            names = _distinct(names)
            if n not in (None, len(names)):
                raise InputError(f"n is {n}, but there are {len(names)} names")
            n = len(names)
        arcs = build(ends, costs, n, not directed, threads)
        return cls(arcs, NodeRange(len(arcs.offsets) - 1) if names is None else names, directed)

    @classmethod
    def from_pairs(
        cls,
        pairs: Iterable[Any],
        weights: ArrayLike | None = None,
        directed: bool = True,
        *,
        nodes: Iterable[Hashable] | None = None,
        threads: int | None = None,
    ) -> Self:
        """Build a graph from pairs of any hashable names, or from a data frame of two columns.

        Names are listed as they first appear, in `nodes`, which may add some without edges, and
        then in `pairs`. An array of integer ids alone is numbered at compiled speed instead, and
        its ids are listed in ascending order.

        >>> Graph.from_pairs(np.array([[10**12, 7]])).names
        Nodes([7, 1000000000000])
        """
        edges: NDArray[Any]
        if hasattr(pairs, "__array__"):
            pairs = name_table(pairs)
        _check_pairs(pairs, weights)
        if isinstance(pairs, np.ndarray) and fits_int64(pairs) and nodes is None:
            edges, names = number_ids(edge_array(pairs), threads)
        else:
            edges, names = number_names(pairs, () if nodes is None else nodes)
        return cls.from_edges(edges, weights, directed=directed, names=names, threads=threads)

    @classmethod
    def from_scipy(cls, matrix: Any, directed: bool = True, *, weighted: bool = True) -> Self:
        """Build a graph from a square sparse matrix, whose entry (i, j) is an edge from i to j.

        The sparse format makes no difference: repeated entries add up, as they do in SciPy, and
        neighbours are in ascending order. A stored zero is an edge, except where it pads a block
        (BSR) or a diagonal (DIA). If undirected, equal entries (i, j) and (j, i) are one edge.

        >>> from scipy.sparse import coo_array
        >>> Graph.from_scipy(coo_array([[0, 5], [5, 0]]), directed=False)
        Graph(2 nodes, 1 edges, undirected, integer weights)
        """
        from clew.graph.convert import arcs_of_matrix

        directed = flag("directed", directed)
        arcs = arcs_of_matrix(matrix, directed, flag("weighted", weighted))
        return cls(arcs, NodeRange(matrix.shape[0]), directed)

    @classmethod
    def from_networkx(cls, network: Any, weight: Hashable | None = "weight") -> Self:
        """Build a graph from any of NetworkX's, in its order of nodes and of neighbours.

        An edge without the attribute `weight` weighs 1. The graph has no weights if `weight` is
        None, or is "weight" and no edge has one.

        Raises:
            InputError: `weight` is another name, which no edge has.
        """
        from clew.graph.convert import arcs_of_network

        return cls(*arcs_of_network(network, weight), network.is_directed())

    @property
    def weight_type(self) -> type[int] | type[float] | None:
        """`int` or `float`, or None if the graph has no weights."""
        weights = self._arcs.weights
        return None if weights is None else float if weights.dtype.kind == "f" else int

    @cached_property
    def has_negative_weights(self) -> bool:
        """Whether some edge weighs less than 0."""
        return self._weight_range[0] < 0

    def edges(self) -> tuple[NDArray[np.int32], NDArray[Any] | None]:
        """The edges as an (m, 2) array of positions in `names`, and their weights or None.

        They are sorted by their first node, which for an undirected edge is the earlier.

        >>> ends, weights = Graph.from_edges([[2, 1], [0, 1]], [7, 8], directed=False).edges()
        >>> ends.tolist(), weights.tolist()
        ([[0, 1], [1, 2]], [8, 7])
        """
        ends, weights = arc_ends(self._arcs), self._arcs.weights
        weights = None if weights is None else copied(as_signed(weights))
        if self.directed:
            return ends, weights
        count = loops = 0
        for slab in slabs((len(ends),)):
            tails, heads = ends[slab].T
            is_loop = tails == heads  # its two arcs stand side by side
            kept = (tails < heads) | (is_loop & ((loops + is_loop.cumsum()) % 2 == 0))
            first, count, loops = count, count + kept.sum(), loops + is_loop.sum()
            ends[first:count] = ends[slab][kept]
            if weights is not None:
                weights[first:count] = weights[slab][kept]
        return ends[:count], None if weights is None else weights[:count]

    def reversed(self) -> "Graph":
        """The graph with every edge turned round. Its edges are sorted once, and kept.

        `shortest_path` needs them, and unweighted `distances` are quicker once they exist.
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
        return transposed(self._arcs) if self.directed else self._arcs

    @property
    def _back_if_built(self) -> Adjacency | None:
        return self.__dict__.get("_back") if self.directed else self._arcs

    @cached_property
    def _undirected(self) -> Adjacency:
        """The arcs with their direction ignored. Their weights are of no use."""
        if not self.directed:
            return self._arcs
        return build(arc_ends(self._arcs), None, self.node_count, True)

    def _weighted_arcs(self, dtype: Any, weighted: bool, reverse: bool = False) -> Adjacency:
        """The arcs with weights of a type, uint64 or float64. They are 1 unless `weighted`."""
        arcs = self._back if reverse else self._arcs
        if weighted and arcs.weights.dtype == dtype:
            return arcs
        key = np.dtype(dtype), weighted, reverse
        if key not in self._reweighted:
            if weighted:
                weights = copied(as_signed(arcs.weights), dtype)
            else:
                weights = filled(arcs.heads.shape, 1, dtype)
            self._reweighted[key] = arcs._replace(weights=weights)
        return self._reweighted[key]

    @cached_property
    def _weight_range(self) -> tuple[float, float]:
        """Bounds on the finite weights, which take in 0 and 1."""
        lightest, heaviest = 0.0, 1.0
        if self._arcs.weights is not None:
            for slab in slabs(self._arcs.heads.shape):
                weights = as_signed(self._arcs.weights[slab])
                if (most := weights.max(initial=0)) == math.inf:
                    most = weights.max(initial=0, where=weights < math.inf)
                lightest = min(lightest, float(weights.min(initial=0)))
                heaviest = max(heaviest, float(most))
        return lightest, heaviest

    def _subject(self) -> Subject:
        return "graph", self


def _check_pairs(pairs: Any, weights: Any) -> None:
    """Refuse what is not a collection of pairs, although its items may look like pairs."""
    if hasattr(pairs, "adjacency"):
        raise InputError("pairs is a NetworkX graph; use Graph.from_networkx")
    if isinstance(pairs, dict) and weights is None:
        raise InputError(
            "pairs is a dict, whose values would be ignored. For {edge: weight}, give "
            "weights=list(d.values()); for {node: neighbours}, give "
            "[(u, v) for u in d for v in d[u]]"
        )
    if not np.iterable(pairs):
        raise InputError(f"pairs must be an iterable of pairs, not {type(pairs).__name__}")


def _distinct(names: Iterable[Hashable]) -> Nodes:
    if isinstance(names, Nodes):
        return names
    try:
        nodes = Nodes.of(listed(names) if isinstance(names, np.ndarray) else names)
        if isinstance(names, range) or len(nodes._positions) == len(nodes):
            return nodes
    except TypeError:
        pass
    raise InputError("names must be hashable, and all different")
