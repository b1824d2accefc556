"""Explicit graphs and trees: distances, paths, components and orders.

Build a `Graph` once and ask it many questions. Arguments and lists of nodes use the nodes'
names; an array with an entry for each node lines up with `Graph.names`.
"""

from typing import TYPE_CHECKING

from clew._core.lazy import lazy_exports

if TYPE_CHECKING:
    from clew.graph.brandes import betweenness
    from clew.graph.closeness_centrality import closeness
    from clew.graph.connected_components import Components, components, strong_components
    from clew.graph.many_sources import distance_matrix
    from clew.graph.model import Graph
    from clew.graph.nodes import Nodes
    from clew.graph.orders import bfs_order, dfs_order
    from clew.graph.paths import Path, distances, shortest_path
    from clew.graph.routing.router import Router
    from clew.graph.topological_sort import CycleError, generations, toposort
    from clew.graph.trees import Centroid, centroid, subtree_sizes

__all__ = [
    "Centroid",
    "Components",
    "CycleError",
    "Graph",
    "Nodes",
    "Path",
    "Router",
    "betweenness",
    "bfs_order",
    "centroid",
    "closeness",
    "components",
    "dfs_order",
    "distance_matrix",
    "distances",
    "generations",
    "shortest_path",
    "strong_components",
    "subtree_sizes",
    "toposort",
]

__getattr__, __dir__ = lazy_exports(
    __name__,
    {
        "clew.graph.brandes": ["betweenness"],
        "clew.graph.closeness_centrality": ["closeness"],
        "clew.graph.many_sources": ["distance_matrix"],
        "clew.graph.routing.router": ["Router"],
        "clew.graph.connected_components": ["Components", "components", "strong_components"],
        "clew.graph.topological_sort": ["CycleError", "generations", "toposort"],
        "clew.graph.model": ["Graph"],
        "clew.graph.nodes": ["Nodes"],
        "clew.graph.orders": ["bfs_order", "dfs_order"],
        "clew.graph.paths": ["Path", "distances", "shortest_path"],
        "clew.graph.trees": ["Centroid", "centroid", "subtree_sizes"],
    },
)
