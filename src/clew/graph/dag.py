"""Orders of directed acyclic graphs."""

from typing import Any

import numpy as np

from clew._core.bits import unsigned
from clew._core.errors import InputError
from clew._core.heap import heap_pop, heap_push
from clew._core.jit import inline, kernel
from clew.graph._adjacency import Indices, look_ahead
from clew.graph.model import Graph, checked
from clew.graph.nodes import Nodes, Numbers, split

_SHOWN = 20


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
        order = peel_least(_directed(graph), _ranks(graph.names))
    else:
        order, _ = peel(_directed(graph))
    return _whole(graph, order)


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
    last = _peel(*graph._arcs[:2], _in_degrees(graph), order, starts)
    return order[: starts[last]], starts[: last + 1]


def peel_least(graph: Graph, ranks: Indices) -> Indices:
    """The nodes that no cycle leads to, each the one of least rank that can come next."""
    order, keys, items = (np.empty(graph.node_count, np.uint32) for _ in range(3))
    return order[: _peel_least(*graph._arcs[:2], _in_degrees(graph), ranks, order, keys, items)]


def _directed(graph: Graph) -> Graph:
    if not checked(graph).directed:
        raise InputError("the graph is undirected, so it has no topological order")
    return graph


def _in_degrees(graph: Graph) -> Indices:
    degrees = np.zeros(graph.node_count, np.uint32)
    _tally(graph._arcs.heads, degrees)
    return degrees


def _ranks(names: Nodes) -> Indices:
    ranks = np.arange(len(names), dtype=np.uint32)
    if not isinstance(names, Numbers):
        try:
            ranks[sorted(range(len(names)), key=names.tolist().__getitem__)] = ranks.copy()
        except TypeError as error:
            raise InputError(f"lexicographic order needs names that compare: {error}") from None
    return ranks


def _whole(graph: Graph, order: Indices) -> Nodes:
    """Name the nodes of an order, or raise the cycle that cut it short."""
    if len(order) == graph.node_count:
        return graph.names._pick(order)
    # Each node that still waits has an arc from another, so walking those back must loop.
    waiting = np.ones(graph.node_count, np.uint32)
    waiting[order] = 0
    before, walk = np.empty_like(waiting), np.empty_like(waiting)
    cycle = walk[: _walk_back(*graph._arcs[:2], waiting, before, walk)][::-1]
    raise CycleError(graph.names._pick(np.roll(cycle, -int(cycle.argmin()))).tolist())


@kernel
def _tally(heads: Indices, degrees: Indices) -> None:
    for head in heads:
        degrees[head] += 1


@kernel
def _peel(
    offsets: Indices, heads: Indices, waiting: Indices, order: Indices, starts: Indices
) -> int:
    """Kahn's algorithm. Return the number of generations."""
    end = 0
    for node in range(len(waiting)):
        end = _release(node, waiting, order, end)
    starts[0] = generation = 0
    while starts[generation] < end:
        starts[generation + 1] = end
        for place in range(starts[generation], end):
            look_ahead(offsets, heads, order, place, end)
            node = order[unsigned(place)]
            for arc in range(offsets[node], offsets[node + 1]):
                waiting[heads[arc]] -= 1
                end = _release(heads[arc], waiting, order, end)
        generation += 1
    return generation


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
    ranks: Indices,
    order: Indices,
    keys: Indices,
    items: Indices,
) -> int:
    size = count = 0
    for node in range(len(waiting)):
        if waiting[node] == 0:
            size = heap_push(keys, items, size, ranks[node], node)
    while size:
        order[count] = node = items[0]
        count += 1
        size = heap_pop(keys, items, size)
        for arc in range(offsets[node], offsets[node + 1]):
            head = heads[arc]
            waiting[head] -= 1
            if waiting[head] == 0:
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
