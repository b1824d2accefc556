"""Listing simple paths and cycles: depth-first search with Johnson's blocking.

A node from which no goal was found stays blocked until a node that it leads to leaves the path
having found one. So no dead end is searched twice in vain.
"""

from collections.abc import Hashable, Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import signed, unsigned
from clew._core.checks import whole_number
from clew._core.jit import inline, kernel
from clew._core.polling import STEPS_PER_POLL, poll_after
from clew.graph import bfs, tarjan
from clew.graph.arguments import checked, ends_of, position_of
from clew.graph.articulation import two_edge_components
from clew.graph.csr import Adjacency, Flags, Indices, Steps, poll_for_row, transposed
from clew.graph.interruptible import blocks, listed
from clew.graph.model import Graph
from clew.graph.nodes import Nodes

Batch = Iterable[list[Any]]

_BARRED = np.iinfo(np.int64).max  # the mark of a node that is on the path, or left out
_DEPTH, _SEARCH, _BLOCKED, _GOALS_LEFT, _STEPS = range(5)
_PATHS_A_BATCH, _NODES_A_BATCH = 1 << 10, 1 << 15
_STEPS_A_CALL = 500  # what Python's part in a search costs


def simple_paths(
    graph: Graph, source: Hashable, target: Hashable, *, max_edges: int | None = None
) -> Iterator[list[Any]]:
    """List lazily, in depth-first order, the paths from `source` to `target` that repeat no node.

    `target` may be a `clew.AnyOf`. Paths differ if their nodes do, and weights play no part.
    Without `max_edges`, each path takes O(n + m) at most.

    >>> g = Graph.from_pairs([("a", "b"), ("b", "c"), ("a", "c")])
    >>> list(simple_paths(g, "a", "c")), list(simple_paths(g, "a", "c", max_edges=1))
    ([['a', 'b', 'c'], ['a', 'c']], [['a', 'c']])
    """
    start = position_of(checked(graph), source, "source")
    goals, limit = np.array(ends_of(graph, target, "target"), np.uint32), _limit(graph, max_edges)
    _, to_go = bfs.levels(graph._back, goals)
    lister = _Lister(_simple(graph._arcs), graph._back, graph.names, to_go, limit)
    return chain.from_iterable(lister.paths([start], goals))


def simple_cycles(graph: Graph, *, max_edges: int | None = None) -> Iterator[list[Any]]:
    """List lazily the cycles that repeat no node. Each comes once, from its earliest node.

    A self-loop is a cycle of one node, and two undirected edges between the same nodes are a
    cycle of two. Without `max_edges`, each cycle takes O(n + m) on average.

    >>> list(simple_cycles(Graph.from_edges([[0, 1], [1, 2], [2, 0], [1, 0], [2, 2]])))
    [[2], [0, 1], [0, 1, 2]]
    """
    return chain.from_iterable(_cycles(graph, _limit(checked(graph), max_edges)))


def _limit(graph: Graph, max_edges: int | None) -> int:
    n = graph.node_count
    return n if max_edges is None else min(whole_number("max_edges", max_edges), n)


def _cycles(graph: Graph, limit: int) -> Iterator[Batch]:
    """Search from each node in turn, among the later ones.

    When searches in vain have cost as much as it does, the arcs on no cycle are dropped again.
    """
    yield from _short_cycles(graph, limit)
    arcs, first, n = graph._arcs, 0, graph.node_count
    while len((arcs := _on_cycles(arcs, first, graph.directed)).heads):
        back = transposed(arcs) if graph.directed else arcs
        lister = _Lister(arcs, back, graph.names, np.zeros(n, np.int32), limit - 1)
        patience = 8 * (n + len(arcs.heads)) + 50 * _STEPS_A_CALL
        for start in Nodes(np.flatnonzero(np.diff(arcs.offsets))):
            ends = back.heads[back.offsets.item(start) : back.offsets.item(start + 1)]
            ends = ends[ends > start]
            if graph.directed:
                yield from lister.paths([start], ends)
            else:  # each cycle is found in the direction that leaves by the earlier edge
                for index in range(len(ends) - 1):
                    yield from lister.paths([start, ends.item(index)], ends[index + 1 :])
            lister.bar(start)
            first = start + 1
            if lister.wasted > patience:
                break


def _short_cycles(graph: Graph, limit: int) -> Iterator[Batch]:
    """The self-loops, and the pairs of undirected edges between the same nodes."""
    offsets, heads, _ = graph._arcs
    ends, seen = np.empty((len(heads), 2), np.uint32), np.zeros(graph.node_count, np.int64)
    ends = ends[: _list_repeats(offsets, heads, limit > 1 and not graph.directed, seen, ends)]
    for block in blocks(len(ends) if limit else 0):
        tails, others = (graph.names._list(column.copy()) for column in ends[block].T)
        loops = listed(ends[block, 0] == ends[block, 1])
        yield [[u] if loop else [u, v] for u, v, loop in zip(tails, others, loops, strict=True)]


def _on_cycles(arcs: Adjacency, first: int, directed: bool) -> Adjacency:
    """The arcs that lie on cycles of nodes from `first` on."""
    arcs = _simple(arcs, first)
    labels, _ = tarjan.label(arcs) if directed else two_edge_components(arcs, True)
    return _simple(arcs, first, labels)


def _simple(arcs: Adjacency, first: int = 0, labels: Steps | None = None) -> Adjacency:
    """The arcs between nodes from `first` on with equal labels, less loops and repeats."""
    n = len(arcs.offsets) - 1
    offsets, heads = np.zeros(n + 1, np.uint32), np.empty_like(arcs.heads)
    labels = np.zeros(n, np.int32) if labels is None else labels
    _filter_arcs(*arcs[:2], first, labels, np.zeros(n, np.uint32), offsets, heads)
    return Adjacency(offsets, heads[: offsets[-1]], None)


class _State(NamedTuple):
    #: By depth: the node, its next arc, and whether a goal was found at it or below it.
    path: Indices
    cursors: Indices
    found: Flags
    #: By node: `_BARRED`, or the number of the last search that blocked it, or 0.
    marks: NDArray[np.int64]
    is_goal: Flags
    unblocking: Indices
    counters: NDArray[np.int64]


class _Lister:
    """Lists paths of at most `limit` edges. `to_go` bounds the edges to a goal, or is -1."""

    def __init__(
        self, arcs: Adjacency, back: Adjacency, names: Nodes, to_go: Steps, limit: int
    ) -> None:
        n = len(names)
        self._names, self._problem = names, (*arcs[:2], *back[:2], to_go, limit)
        path, cursors, unblocking = np.empty((3, n + 1), np.uint32)
        found, is_goal = np.zeros((2, n + 1), np.uint8)
        marks, counters = np.zeros(n, np.int64), np.zeros(5, np.int64)
        self._state = _State(path, cursors, found, marks, is_goal, unblocking, counters)
        self._nodes = np.empty(max(n, _NODES_A_BATCH), np.uint32)
        self._starts = np.zeros(_PATHS_A_BATCH + 1, np.uint32)
        #: The steps spent on searches that found nothing.
        self.wasted = 0

    def paths(self, prefix: list[int], goals: Indices) -> Iterator[Batch]:
        """The paths that begin with `prefix` and end at a goal."""
        state, base, is_fruitless = self._state, len(prefix) - 1, True
        _begin(self._problem[0], state, prefix[0], prefix[-1], goals)
        while state.counters.item(_DEPTH) > base:
            if count := _advance(*self._problem, base, state, self._nodes, self._starts):
                stops, is_fruitless = self._starts[1 : count + 1].tolist(), False
                yield _pieces(self._names._list(self._nodes[: stops[-1]]), stops)
        state.is_goal[goals] = 0
        self.wasted += state.counters.item(_STEPS) * is_fruitless

    def bar(self, node: int) -> None:
        """Leave a node out of later paths."""
        self._state.marks[node] = _BARRED
        self.wasted += _STEPS_A_CALL


def _pieces(names: list[Any], stops: list[int]) -> Batch:
    """A list that is made only when asked for, and then dropped, costs half as much."""
    first = 0
    for stop in stops:
        yield names[first:stop]
        first = stop


@kernel
def _begin(offsets: Indices, state: _State, first: int, last: int, goals: Indices) -> None:
    """Start a search with a path of one or two nodes."""
    depth = 1 if first == last else 2
    state.path[0], state.path[depth - 1] = first, last
    state.marks[first] = state.marks[last] = _BARRED
    state.cursors[depth - 1], state.found[depth - 1] = offsets[last], 0
    for goal in goals:
        state.is_goal[goal] = 1
    counters = state.counters
    counters[_DEPTH], counters[_GOALS_LEFT] = depth, len(goals)
    counters[_SEARCH], counters[_BLOCKED], counters[_STEPS] = counters[_SEARCH] + 1, 0, 0


@kernel
def _advance(
    offsets: Indices,
    heads: Indices,
    back_offsets: Indices,
    tails: Indices,
    to_go: Steps,
    limit: int,
    base: int,
    state: _State,
    nodes: Indices,
    starts: Indices,
) -> int:
    """Search until the path is back to `base` nodes, or a batch is ready. Count its paths."""
    path, cursors, found, marks, is_goal, _, counters = state
    depth, search, blocked = counters[_DEPTH], counters[_SEARCH], counters[_BLOCKED]
    goals_left, count, used, steps = counters[_GOALS_LEFT], 0, 0, 0
    while depth > base and not (count and steps >= STEPS_PER_POLL):
        steps = poll_after(steps) + 4
        counters[_STEPS] += 1
        top = unsigned(depth - 1)
        node = path[top]
        if is_goal[node] and not found[top]:  # it has just been entered
            if count == len(starts) - 1 or used + depth > len(nodes):
                break
            for place in range(depth):
                nodes[unsigned(used + place)] = path[place]
            found[top], goals_left, count, used = 1, goals_left - 1, count + 1, used + depth
            starts[count] = used
        arc, stop = unsigned(cursors[top]), unsigned(offsets[node + 1])
        while goals_left and arc < stop:
            head = heads[arc]
            arc += unsigned(1)
            steps += 1
            if marks[head] >= search or to_go[head] < 0:
                continue
            if depth + to_go[head] > limit:
                found[top] = 1  # a shorter path might lead on, so this is no dead end
                continue
            cursors[top], marks[head] = arc, _BARRED
            path[depth], cursors[depth], found[depth] = head, offsets[head], 0
            depth += 1
            break
        else:
            depth, goals_left = depth - 1, goals_left + is_goal[node]
            if found[top]:
                found[max(depth - 1, 0)], marks[node] = 1, 0
                if blocked:
                    blocked, steps = _unblock(back_offsets, tails, state, node, blocked, steps)
            else:
                marks[node], blocked = search, blocked + 1
    counters[_DEPTH], counters[_BLOCKED], counters[_GOALS_LEFT] = depth, blocked, goals_left
    return count


@inline
def _unblock(
    offsets: Indices, tails: Indices, state: _State, node: int, blocked: int, steps: int
) -> tuple[int, int]:
    """Unblock the nodes that lead to `node` through blocked ones. Return the new counts."""
    stack, size = state.unblocking, 1
    stack[0] = node
    while size:
        size -= 1
        node = stack[size]
        steps = poll_for_row(steps, offsets, node)
        for arc in range(offsets[node], offsets[node + 1]):
            if state.marks[tails[arc]] == state.counters[_SEARCH]:
                state.marks[tails[arc]], stack[size] = 0, tails[arc]
                size, blocked = size + 1, blocked - 1
    return blocked, steps


@kernel
def _filter_arcs(
    offsets: Indices,
    heads: Indices,
    first: int,
    labels: Steps,
    last_tails: Indices,
    kept_offsets: Indices,
    kept_heads: Indices,
) -> None:
    count = steps = 0
    for tail in range(first, len(labels)):
        steps = poll_for_row(steps, offsets, tail)
        last_tails[tail] = tail + 1
        for arc in range(offsets[tail], offsets[tail + 1]):
            head = heads[arc]
            if head >= first and labels[head] == labels[tail] and last_tails[head] != tail + 1:
                kept_heads[count], last_tails[head] = head, tail + 1
                count += 1
        kept_offsets[tail + 1] = count


@kernel
def _list_repeats(
    offsets: Indices, heads: Indices, pairs: bool, seen: NDArray[np.int64], ends: Indices
) -> int:
    """List each node's first loop and, for `pairs`, its second arc to each later node."""
    count = steps = 0
    for tail in range(len(seen)):
        steps = poll_for_row(steps, offsets, tail)
        for arc in range(offsets[tail], offsets[tail + 1]):
            head = signed(heads[arc])
            if head == tail or (pairs and head > tail):
                earlier = max(seen[head] - 2 * tail, 0)  # arcs from this tail: 0, 1, or 2 for more
                seen[head] = 2 * tail + min(earlier + 1, 2)
                if earlier == (head != tail):
                    ends[count, 0], ends[count, 1] = tail, head
                    count += 1
    return count
