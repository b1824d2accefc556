"""Orders of directed acyclic graphs."""

from typing import Any

import numpy as np

from clew._core.bits import prefetch, unsigned
from clew._core.errors import InputError
from clew._core.heap import heap_pop, heap_push
from clew._core.jit import inline, kernel
from clew.graph.csr import Indices, look_ahead
from clew.graph.model import Graph, checked
from clew.graph.nodes import Nodes, Numbers, split

_SHOWN = 20
_NO_STARTS = np.empty(0, np.uint32)


class CycleError(InputError):
    """There is no order, because of `cycle`: each node has an edge to the next, and round again."""

    def __init__(self, cycle: list[Any]) -> None:
        super().__init__(cycle)
        self.cycle = cycle

    def __str__(self) -> str:
        shown = list(map(repr, self.cycle[:_SHOWN]))
        if len(self.cycle) > _SHOWN:
            shown.append(f"... {len(self.cycle) - _SHOWN:,} more ...")
        return f"the graph has a cycle: {' -> '.join([*shown, shown[0]])}"


def toposort(graph: Graph, lexicographic: bool = False) -> Nodes:
    """All nodes, in an order in which every edge points forward. O(n + m).

    They come generation by generation. With `lexicographic`, each is instead the least name that
    can come next, which takes O(m + n log n).

    >>> g = Graph.from_pairs([("c", "d"), ("a", "b")])
    >>> toposort(g), toposort(g, lexicographic=True)
    (Nodes(['c', 'a', 'd', 'b']), Nodes(['a', 'b', 'c', 'd']))

    Raises:
        CycleError: there is no such order. A self-loop is a cycle.
    """
    if lexicographic:
        return _whole(graph, peel_least(_directed(graph), _sorted(graph.names)))
    order = np.empty(_directed(graph).node_count + 1, np.uint32)
    offsets, heads, _ = graph._arcs
    count, _ = _peel(offsets, heads, np.zeros(graph.node_count, np.uint32), order, _NO_STARTS)
    return _whole(graph, order[:count])


def generations(graph: Graph) -> list[list[Any]]:
    """The nodes that no edge enters, then those that only they lead to, and so on. O(n + m).

    >>> generations(Graph.from_edges([[0, 2], [1, 2], [2, 3]]))
    [[0, 1], [2], [3]]

    Raises:
        CycleError: the graph has a cycle.
    """
    order, starts = peel(_directed(graph))
    return split(_whole(graph, order), starts)


def peel(graph: Graph) -> tuple[Indices, Indices]:
    """The nodes that no cycle leads to, by generation, and where generations begin and end."""
    order, starts = (np.empty(graph.node_count + 1, np.uint32) for _ in range(2))
    count, last = _peel(*graph._arcs[:2], np.zeros(graph.node_count, np.uint32), order, starts)
    return order[:count], starts[: last + 1]


def peel_least(graph: Graph, ranked: Indices) -> Indices:
    """The nodes that no cycle leads to, each the first in `ranked` that can come next."""
    waiting = np.zeros(graph.node_count, np.uint32)
    ranks, order, keys, items = (np.empty_like(waiting) for _ in range(4))
    return order[: _peel_least(*graph._arcs[:2], waiting, ranked, ranks, order, keys, items)]


def _directed(graph: Graph) -> Graph:
    if not checked(graph).directed:
        raise InputError("the graph is undirected, so it has no topological order")
    return graph


def _sorted(names: Nodes) -> Indices:
    """The positions of the names in ascending order."""
    if isinstance(names, Numbers):
        return np.arange(len(names), dtype=np.uint32)
    try:
        return np.array(sorted(range(len(names)), key=names.tolist().__getitem__), np.uint32)
    except TypeError as error:
        raise InputError(f"lexicographic order needs names that compare: {error}") from None


def _whole(graph: Graph, order: Indices) -> Nodes:
    """Name the nodes of an order, or raise the cycle that cut it short."""
    if len(order) == graph.node_count:
        return graph.names._pick(order)
    # Each node that still waits has an arc from another, so walking those back must loop.
    waiting = np.ones(graph.node_count, np.uint32)
    waiting[order] = 0
    before, walk = np.empty_like(waiting), np.empty_like(waiting)
    cycle = walk[: _walk_back(*graph._arcs[:2], waiting, before, walk)][::-1]
    raise CycleError(graph.names._list(np.roll(cycle, -int(cycle.argmin()))))


@inline
def _tally(heads: Indices, degrees: Indices) -> None:
    for head in heads:
        degrees[head] += 1


@kernel
def _peel(
    offsets: Indices, heads: Indices, waiting: Indices, order: Indices, starts: Indices
) -> tuple[int, int]:
    """Kahn's algorithm. Count the nodes and the generations, whose `starts` may be left out."""
    _tally(heads, waiting)
    first = end = generation = 0
    for node in range(len(waiting)):
        end = _release(node, waiting, order, end)
    while True:
        if len(starts):
            starts[generation] = first
        if first == end:
            return end, generation
        begun, first = first, end
        for place in range(begun, first):
            look_ahead(offsets, heads, order, place, end)
            node = order[unsigned(place)]
            for arc in range(offsets[node], offsets[node + 1]):
                waiting[heads[arc]] -= 1
                end = _release(heads[arc], waiting, order, end)
        generation += 1


@inline
def _release(node: int, waiting: Indices, order: Indices, end: int) -> int:
    """Write the node in any case, but keep it only if it waits for nothing."""
    free: bool = waiting[node] == 0
    order[unsigned(end)] = node
    return end + free


@kernel
def _peel_least(
    offsets: Indices,
    heads: Indices,
    waiting: Indices,
    ranked: Indices,
    ranks: Indices,
    order: Indices,
    keys: Indices,
    items: Indices,
) -> int:
    """Scan the nodes by rank. Only one that comes free behind the scan needs the heap."""
    _tally(heads, waiting)
    for rank in range(len(ranked)):
        ranks[ranked[rank]] = rank
    count = 0
    for scanned in range(len(ranked)):
        keys[0], items[0] = scanned, ranked[scanned]
        size = int(waiting[ranked[scanned]] == 0)
        while size:
            order[count] = node = items[0]
            count += 1
            size = heap_pop(keys, items, size)
            for arc in range(offsets[node], offsets[node + 1]):
                head = heads[arc]
                waiting[head] -= 1
                if waiting[head] == 0 and ranks[head] < scanned:
                    prefetch(offsets, head)
                    size = heap_push(keys, items, size, ranks[head], head)
    return count


@kernel
def _walk_back(
    offsets: Indices, heads: Indices, waiting: Indices, before: Indices, walk: Indices
) -> int:
    """Write a cycle backwards, and return its length."""
    node = 0
    for tail in range(len(waiting)):
        if waiting[tail]:
            node = tail
            for arc in range(offsets[tail], offsets[tail + 1]):
                before[heads[arc]] = tail
    while waiting[node]:
        waiting[node] = 0
        node = before[node]
    walk[0], length = node, 1
    while before[walk[length - 1]] != node:
        walk[length] = before[walk[length - 1]]
        length += 1
    return length
