"""Kahn's algorithm: take away the nodes that no edge enters, again and again.

It stops short of the nodes that a cycle leads to.
"""

import numpy as np

from clew._core.bits import unsigned
from clew._core.heap import heap_pop, heap_push
from clew._core.jit import inline, kernel
from clew._core.polling import poll_after
from clew._core.slabs import filled
from clew.graph.csr import Adjacency, Indices, poll_at, poll_for_row, prefetch_rows
from clew.graph.interruptible import blocks


def order(arcs: Adjacency) -> Indices:
    """The nodes, generation by generation."""
    return generations(arcs)[0]


def generations(arcs: Adjacency) -> tuple[Indices, Indices]:
    """The nodes by generation, and where the generations begin and end."""
    n = len(arcs.offsets) - 1
    nodes, starts = np.empty(n + 1, np.uint32), np.empty(n + 1, np.uint32)
    count, last = _generations(*arcs[:2], np.zeros(n, np.uint32), nodes, starts)
    return nodes[:count], starts[: last + 1]


def least_order(arcs: Adjacency, ranked: Indices) -> Indices:
    """The nodes, each the first in `ranked` that can come next."""
    in_degrees = np.zeros(len(ranked), np.uint32)
    ranks, nodes, keys, items = (np.empty_like(in_degrees) for _ in range(4))
    return nodes[: _least_order(*arcs[:2], in_degrees, ranked, ranks, nodes, keys, items)]


def cycle_after(arcs: Adjacency, taken: Indices) -> Indices:
    """A cycle among the nodes that an order left out."""
    left = filled((len(arcs.offsets) - 1,), 1, np.uint32)
    for block in blocks(len(taken)):
        left[taken[block]] = 0
    before, walk = np.empty_like(left), np.empty_like(left)
    return walk[: _walk_back(*arcs[:2], left, before, walk)][::-1]


@inline
def _count_in_degrees(heads: Indices, in_degrees: Indices) -> None:
    for arc in range(len(heads)):
        poll_at(arc)
        in_degrees[heads[arc]] += 1


@kernel
def _generations(
    offsets: Indices, heads: Indices, in_degrees: Indices, nodes: Indices, starts: Indices
) -> tuple[int, int]:
    """Count the nodes and the generations."""
    _count_in_degrees(heads, in_degrees)
    first = end = generation = steps = 0
    for node in range(len(in_degrees)):
        poll_at(node)
        end = _enqueue_if_free(node, in_degrees, nodes, end)
    while True:
        starts[generation] = first
        if first == end:
            return end, generation
        begun, first = first, end
        for place in range(begun, first):
            prefetch_rows(offsets, heads, nodes, place, end)
            node = nodes[unsigned(place)]
            steps = poll_for_row(steps, offsets, node)
            for arc in range(offsets[node], offsets[node + 1]):
                in_degrees[heads[arc]] -= 1
                end = _enqueue_if_free(heads[arc], in_degrees, nodes, end)
        generation += 1


@inline
def _enqueue_if_free(node: int, in_degrees: Indices, nodes: Indices, end: int) -> int:
    """Write the node in any case, but keep it only if no arc enters it."""
    free: bool = in_degrees[node] == 0
    nodes[unsigned(end)] = node
    return end + free


@kernel
def _least_order(
    offsets: Indices,
    heads: Indices,
    in_degrees: Indices,
    ranked: Indices,
    ranks: Indices,
    nodes: Indices,
    keys: Indices,
    items: Indices,
) -> int:
    """Scan the nodes by rank. Only one that comes free behind the scan needs the heap."""
    _count_in_degrees(heads, in_degrees)
    for rank in range(len(ranked)):
        poll_at(rank)
        ranks[ranked[rank]] = rank
    count = steps = 0
    for scanned in range(len(ranked)):
        poll_at(scanned)
        keys[0], items[0] = scanned, ranked[scanned]
        size = int(in_degrees[ranked[scanned]] == 0)
        while size:
            nodes[count] = node = items[0]
            count += 1
            size = heap_pop(keys, items, size)
            steps = poll_for_row(steps, offsets, node)
            for arc in range(offsets[node], offsets[node + 1]):
                head = heads[arc]
                in_degrees[head] -= 1
                if in_degrees[head] == 0 and ranks[head] < scanned:
                    size = heap_push(keys, items, size, ranks[head], head)
    return count


@kernel
def _walk_back(
    offsets: Indices, heads: Indices, left: Indices, before: Indices, walk: Indices
) -> int:
    """Write a cycle backwards, and return its length.

    Each node that is left has an arc from another, so walking those back must loop.
    """
    node = steps = 0
    for tail in range(len(left)):
        steps = poll_for_row(steps, offsets, tail)
        if left[tail]:
            node = tail
            for arc in range(offsets[tail], offsets[tail + 1]):
                before[heads[arc]] = tail
    while left[node]:
        steps = poll_after(steps + 8)
        left[node] = 0
        node = before[node]
    walk[0], length = node, 1
    while before[walk[length - 1]] != node:
        steps = poll_after(steps + 8)
        walk[length] = before[walk[length - 1]]
        length += 1
    return length
