"""Random graphs for the tests of routers, matrices and centralities, and their naive distances."""

import networkx as nx
import numpy as np
from hypothesis import strategies as st

from clew.graph import Graph

WEIGHTS = [None, [1, 2, 3], [0, 0, 1, 7], [0, 0.25, 0.5, 3.0, np.inf], [1, 2**58]]


@st.composite
def graphs(draw, weights=tuple(WEIGHTS), most=14):
    """A graph with self-loops, repeated edges and unreachable parts, and its twin in NetworkX."""
    n = draw(st.integers(1, most))
    node = st.integers(0, n - 1)
    edges = draw(st.lists(st.tuples(node, node), max_size=3 * n))
    pool, directed = draw(st.sampled_from(weights)), draw(st.booleans())
    costs = pool and [draw(st.sampled_from(pool)) for _ in edges]
    costs = pool and np.array(costs, np.array(pool).dtype).tolist()
    twin = nx.empty_graph(n, nx.DiGraph if directed else nx.Graph)
    for (tail, head), cost in zip(edges, costs or [1] * len(edges), strict=True):
        if cost < twin.get_edge_data(tail, head, {"weight": np.inf})["weight"]:
            twin.add_edge(tail, head, weight=cost)
    return Graph.from_edges(
        edges, pool and np.array(costs, np.array(pool).dtype), n, directed
    ), twin


def all_distances(graph, twin):
    unreached = np.inf if graph.weight_type is float else -1
    found = dict(nx.all_pairs_dijkstra_path_length(twin, backend="networkx"))
    return [[found[source].get(target, unreached) for target in twin] for source in twin]


def streets(side, weights=(1, 100), seed=0):
    """Most of a square grid, some of it one-way."""
    rng, cells = np.random.default_rng(seed), np.arange(side * side).reshape(side, side)
    edges = np.concatenate([np.c_[a[1:].ravel(), a[:-1].ravel()] for a in (cells, cells.T)])
    edges = np.concatenate([edges, edges[:, ::-1]])
    edges = edges[rng.random(len(edges)) < 0.9]
    return Graph.from_edges(edges, weights and rng.integers(*weights, len(edges)), side * side)


def social(n, weights=None, directed=True):
    rng = np.random.default_rng(0)
    costs = weights and rng.choice(weights, 12 * n)
    return Graph.from_edges(rng.integers(0, n, (12 * n, 2)), costs, n, directed)
