"""Shortest paths from sources to every node, with the way there and the nearest source."""

from collections.abc import Hashable, Iterable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew._core.display import Pictured, Subject
from clew._core.jit import kernel
from clew._core.path_tree import PathTree, checked_limit
from clew._core.slabs import filled
from clew._core.views import read_only
from clew._run.threads import thread_count
from clew.graph.arguments import Sources, checked, position_of, sources_of
from clew.graph.csr import Adjacency, Indices, Steps, as_signed, poll_at
from clew.graph.interruptible import blocks, taken
from clew.graph.model import Graph
from clew.graph.nodes import Nodes
from clew.graph.path_cache import PathCache
from clew.graph.paths import Path, uses_weights
from clew.graph.single_source import tree_from, weighted_arcs
from clew.graph.validate import flag


def shortest_path_tree(
    graph: Graph,
    sources: Any,
    limit: float | None = None,
    reverse: bool = False,
    *,
    weighted: bool = True,
    threads: int | None = None,
) -> "ShortestPathTree":
    """Find the shortest paths from the nearest of `sources` to every node.

    `sources` is a node, several, a boolean mask, or a dict that gives each a starting cost. Of
    equally near sources, the first listed wins. `limit` is inclusive, and the search then costs
    only what it reaches. With `reverse`, distances and paths lead *to* the sources. Weights may be
    negative if there is no limit. The search uses one thread, which `threads` therefore allows.

    >>> g = Graph.from_pairs([("a", "b"), ("b", "c"), ("d", "c")], weights=[1, 1, 5])
    >>> tree = shortest_path_tree(g, ["d", "a"])
    >>> tree.source("c"), tree.distance("c"), tree.path("c").nodes
    ('a', 2, ['a', 'b', 'c'])
    >>> shortest_path_tree(g, "c", limit=2, reverse=True).distances.tolist()
    [2, 1, 0, -1]

    Raises:
        CycleError: a source leads to a negative cycle.
    """
    given, limit = sources_of(checked(graph), sources), checked_limit(limit)
    thread_count(threads, 1)
    weighted, reverse = uses_weights(graph, weighted), flag("reverse", reverse)
    return ShortestPathTree(graph, given, limit, reverse, weighted)


class ShortestPathTree(PathTree[int, Path], Pictured):
    """What `shortest_path_tree` found. Distances and costs include the starting cost.

    The arrays line up with `Graph.names`. They are read-only, and made when first asked for.
    `graph` and `reverse` are the arguments of the search.

    >>> tree = shortest_path_tree(Graph.from_edges([[0, 1], [0, 2], [1, 3], [2, 3]], n=5), 0)
    >>> tree.nodes, tree.parents.tolist(), tree.nearest.tolist()
    (Nodes([0, 1, 2, 3]), [-1, 0, 0, 1, -1], [0, 0, 0, 0, -1])
    >>> tree.count_paths(3), [path.nodes for path in tree.all_paths(3)]
    (2, [[0, 1, 3], [0, 2, 3]])
    """

    def __init__(
        self, graph: Graph, sources: Sources, limit: float, reverse: bool, weighted: bool
    ) -> None:
        self.graph, self._sources = graph, sources
        self.reverse, self._weighted = reverse, weighted
        self._tree = tree_from(graph, sources, limit, reverse, weighted)
        self._spare_caches: list[PathCache] = []

    def distance(self, node: Hashable) -> float | None:
        """The distance between a node and its nearest source, or None if it is not reached."""
        place = self._reached_node(node)
        return None if place is None else self._costs.item(place)

    def path(self, node: Hashable) -> Path | None:
        """A shortest path from the nearest source to a node, or None. With `reverse`, to it."""
        place = self._reached_node(node)
        if place is None:
            return None
        try:
            cache = self._spare_caches.pop()
        except IndexError:
            cache = PathCache(self._tree, self.graph.names)
        nodes = cache.path(place)
        self._spare_caches.append(cache)
        return self._path(nodes, place)

    def source(self, node: Hashable) -> Any:
        """The nearest source, or None if the node is not reached."""
        place = self._reached_node(node)
        if place is None:
            return None
        return self.graph.names[self._sources.positions.item(self._tree.roots[place])]

    @cached_property
    def nodes(self) -> Nodes:
        """The nodes reached, each after its parent. Unlike the arrays, it is only that long."""
        return self.graph.names._pick(self._tree.order)

    @cached_property
    def distances(self) -> NDArray[Any]:
        """The array that `graph.distances` gives. With negative weights, -1 may be a distance."""
        return self._by_node(self._costs, np.inf if self._costs.dtype.kind == "f" else -1)

    @cached_property
    def reached(self) -> NDArray[np.bool_]:
        """Whether each node has a path within the limit."""
        return self._by_node(np.broadcast_to(True, self._tree.order.shape), False)

    @cached_property
    def nearest(self) -> NDArray[np.int32]:
        """The index in `sources` of each node's nearest source, or -1."""
        return self._by_node(self._tree.roots, -1)

    @cached_property
    def parents(self) -> NDArray[np.int32]:
        """The position of the next node towards the source; -1 at a source, or if not reached."""
        parents = filled((self.graph.node_count,), -1, np.int32)
        _name_parents(self._tree.order, self._tree.parents, parents)
        return read_only(parents)

    def __repr__(self) -> str:
        reached, n = len(self._tree.order), self.graph.node_count
        return f"ShortestPathTree({reached:,} of {n:,} nodes reached)"

    def _subject(self) -> Subject:
        return "graph tree", self

    # To `PathTree`, a node is its place in the search's order.

    def _reached_node(self, end: Any) -> int | None:
        return self._place(position_of(self.graph, end, "node"))

    def _predecessors(self, node: int) -> Iterable[int]:
        offsets, tails, weights = self._inward
        position, cost = self._tree.order.item(node), self._costs.item(node)
        row = slice(offsets.item(position), offsets.item(position + 1))
        for tail, weight in zip(tails[row].tolist(), weights[row].tolist(), strict=True):
            place = self._place(tail)
            if place is not None and self._costs.item(place) + weight == cost:
                yield place

    def _is_root(self, node: int) -> bool:
        cost: float = self._costs.item(node)
        return self._starting_costs.get(self._tree.order.item(node)) == cost

    def _path_along(self, nodes: list[int]) -> Path:
        positions = taken(self._tree.order, np.array(nodes))
        return self._path(self.graph.names._list(positions), nodes[-1])

    def _name_of(self, node: int) -> object:
        return self.graph.names[self._tree.order.item(node)]

    def _path(self, nodes: list[Any], end: int) -> Path:
        return Path(nodes[::-1] if self.reverse else nodes, self._costs.item(end))

    def _place(self, position: int) -> int | None:
        place, order = self._places.item(position), self._tree.order
        return place if place < len(order) and order.item(place) == position else None

    def _by_node(self, values: NDArray[Any], missing: float) -> NDArray[Any]:
        array = filled((self.graph.node_count,), missing, values.dtype)
        for block in blocks(len(values)):
            array[self._tree.order[block]] = values[block]
        return read_only(array)

    @cached_property
    def _costs(self) -> NDArray[Any]:
        return self._tree.depths if self._tree.costs is None else self._tree.costs

    @cached_property
    def _places(self) -> Indices:
        """A sparse set: only the entries of the nodes reached are written, so check the others."""
        places = np.empty(self.graph.node_count, np.uint32)
        _invert(self._tree.order, places)
        return places

    @cached_property
    def _inward(self) -> Adjacency:
        graph, reverse = self.graph, not self.reverse
        arcs, _ = weighted_arcs(graph, self._sources, self._weighted, reverse)
        return arcs._replace(weights=as_signed(arcs.weights))

    @cached_property
    def _starting_costs(self) -> dict[int, float]:
        positions, costs = self._sources
        if costs is None:
            return dict.fromkeys(positions.tolist(), 0)
        return dict(zip(positions.tolist(), costs.astype(self._costs.dtype).tolist(), strict=True))


@kernel
def _invert(order: Indices, places: Indices) -> None:
    for place in range(len(order)):
        poll_at(place)
        places[order[place]] = place


@kernel
def _name_parents(order: Indices, parent_places: Steps, parents: Steps) -> None:
    for place in range(len(order)):
        poll_at(place)
        if parent_places[place] >= 0:
            parents[order[place]] = order[parent_places[place]]
