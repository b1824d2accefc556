"""Small random graphs with self-loops, repeated edges and isolated nodes, also as NetworkX's."""

import networkx as nx
import numpy as np
from hypothesis import strategies as st

from clew.graph import Graph

WEIGHTS = {
    "none": None,
    "zero-one": st.integers(0, 1),
    "integers": st.integers(0, 20),
    "huge": st.integers(0, 2**59),
    "floats": st.floats(0, 1e3) | st.sampled_from([0.0, 1e-9, 0.1, 0.2]),
}
NEGATIVE = {
    "negative": st.integers(-2, 9),
    "negative floats": st.integers(-4, 30).map(lambda quarters: quarters / 4),
}


def both(n, edges, weights=None, directed=True):
    """The same graph for clew and for NetworkX."""
    theirs = nx.MultiDiGraph() if directed else nx.MultiGraph()
    theirs.add_nodes_from(range(n))
    costs = [1] * len(edges) if weights is None else np.asarray(weights).tolist()
    rows = np.asarray(edges).tolist()
    theirs.add_weighted_edges_from((*edge, cost) for edge, cost in zip(rows, costs, strict=True))
    return Graph.from_edges(edges, weights, n, directed), theirs


@st.composite
def graphs(draw, kind="none", directed=None, most=12):
    n = draw(st.integers(1, most))
    node = st.integers(0, n - 1)
    edges = draw(st.lists(st.tuples(node, node), max_size=4 * n))
    weights = None
    if (weight := (WEIGHTS | NEGATIVE)[kind]) is not None:
        weights = draw(st.lists(weight, min_size=len(edges), max_size=len(edges)))
        weights = np.array(weights, float if "floats" in kind else np.int64)
    return both(n, edges, weights, draw(st.booleans()) if directed is None else directed)
