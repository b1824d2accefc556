"""Every call looks for Ctrl-C in step with its work, and leaves the graph fit for the next."""

import sys

import numpy as np
import pytest

from clew import graph
from clew._core.cancellation import checking
from clew._core.polling import STEPS_PER_POLL
from clew.graph import Graph

N = STEPS_PER_POLL // 2  # a node counts for several steps


@pytest.fixture(scope="module")
def chains():
    edges = np.arange(N - 1)[:, None] + [0, 1]
    return {weight: Graph.from_edges(edges, np.full(N - 1, weight)) for weight in (1, -1, 2**43)}


CALLS = {
    "BFS": lambda g: graph.distances(g[1], 0, weighted=False)[-1] + 1,
    "rho-stepping": lambda g: graph.distances(g[1], 0)[-1] + 1,
    "Dijkstra": lambda g: (graph.distances(g[2**43], 0)[-1] >> 43) + 1,
    "Bellman-Ford": lambda g: 1 - graph.shortest_path(g[-1], 0, N - 1).cost,
    "tree": lambda g: graph.shortest_path_tree(g[1], 0).distance(N - 1) + 1,
    "BFS tree": lambda g: graph.shortest_path_tree(g[1], 0, weighted=False).distance(N - 1) + 1,
    "path": lambda g: graph.shortest_path(g[1], 0, N - 1).cost + 1,
    "BFS path": lambda g: graph.shortest_path(g[1], 0, N - 1, weighted=False).cost + 1,
    "meeting": lambda g: len(graph.bidirectional_search(g[1], 0, N - 1).path),
    "BFS order": lambda g: len(graph.bfs_order(g[1], 0)),
    "DFS order": lambda g: len(graph.dfs_order(g[1], 0)),
    "components": lambda g: graph.components(g[1]).sizes[0],
    "strong": lambda g: graph.strong_components(g[1], sort=False).count,
    "toposort": lambda g: len(graph.toposort(g[1])),
    "least order": lambda g: len(graph.toposort(g[1], lexicographic=True)),
    "subtrees": lambda g: graph.subtree_sizes(g[1], 0)[0],
    "points": lambda g: len(graph.articulation_points(g[1])) + 2,
    "longest": lambda g: graph.longest_distances(g[1])[-1] + 1,
    "simple paths": lambda g: len(next(graph.simple_paths(g[1], 0, N - 1))),
}


@pytest.mark.parametrize("name", CALLS)
def test_a_search_stops_at_any_poll_and_the_next_is_right(name, chains):
    polls, stop_at = [], None

    def check():
        if sys._getframe(2).f_code.co_name == "__call__":  # a kernel, and not Python between two
            polls.append(None)
            if len(polls) == stop_at:
                raise KeyboardInterrupt

    assert CALLS[name](chains) == N
    with checking(check):
        CALLS[name](chains)
    assert len(polls) >= 3
    for stop_at in (1, len(polls)):  # noqa: B007
        polls.clear()
        with pytest.raises(KeyboardInterrupt), checking(check):
            CALLS[name](chains)
    assert CALLS[name](chains) == N


def test_numbering_names_stops_early():
    hashed = []

    class Name(int):
        def __hash__(self):
            hashed.append(None)
            return int(self)

    def check():
        if hashed:
            raise KeyboardInterrupt

    pairs = [(Name(0), Name(1))] * 200_000
    with pytest.raises(KeyboardInterrupt), checking(check):
        Graph.from_pairs(pairs)
    assert len(hashed) < 100_000
