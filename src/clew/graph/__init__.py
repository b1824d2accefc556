"""Explicit graphs and trees: distances, paths, components and orders.

Build a `Graph` once and ask it many questions. Arguments and lists of nodes use the nodes'
names; an array with an entry for each node lines up with `Graph.names`.
"""

from typing import TYPE_CHECKING

from clew._core.lazy import lazy_exports

if TYPE_CHECKING:
    from clew.graph.articulation import articulation_points, bridges
    from clew.graph.bipartite import bipartition
    from clew.graph.brandes import betweenness
    from clew.graph.closeness_centrality import closeness
    from clew.graph.connected_components import Components, components, strong_components
    from clew.graph.errors import CycleError
    from clew.graph.johnson import simple_cycles, simple_paths
    from clew.graph.longest_paths import longest_distances, longest_path
    from clew.graph.many_sources import distance_matrix
    from clew.graph.model import Graph
    from clew.graph.nodes import Nodes
    from clew.graph.paths import Path, distances, shortest_path
    from clew.graph.routing.router import Router
    from clew.graph.search_tree import SearchTree
    from clew.graph.shortest_path_trees import ShortestPathTree, shortest_path_tree
    from clew.graph.topological_sort import generations, toposort
    from clew.graph.traversals import (
        Meeting,
        ancestors,
        bfs_order,
        bfs_tree,
        bidirectional_search,
        descendants,
        dfs_order,
        dfs_tree,
        dijkstra_tree,
    )
    from clew.graph.trees import Centroid, centroid, subtree_sizes
    from clew.graph.yen import k_shortest_paths

__all__ = [
    "Centroid",
    "Components",
    "CycleError",
    "Graph",
    "Meeting",
    "Nodes",
    "Path",
    "Router",
    "SearchTree",
    "ShortestPathTree",
    "ancestors",
    "articulation_points",
    "betweenness",
    "bfs_order",
    "bfs_tree",
    "bidirectional_search",
    "bipartition",
    "bridges",
    "centroid",
    "closeness",
    "components",
    "descendants",
    "dfs_order",
    "dfs_tree",
    "dijkstra_tree",
    "distance_matrix",
    "distances",
    "generations",
    "k_shortest_paths",
    "longest_distances",
    "longest_path",
    "shortest_path",
    "shortest_path_tree",
    "simple_cycles",
    "simple_paths",
    "strong_components",
    "subtree_sizes",
    "toposort",
]

__getattr__, __dir__ = lazy_exports(
    __name__,
    {
        "clew.graph.articulation": ["articulation_points", "bridges"],
        "clew.graph.bipartite": ["bipartition"],
        "clew.graph.brandes": ["betweenness"],
        "clew.graph.closeness_centrality": ["closeness"],
        "clew.graph.connected_components": ["Components", "components", "strong_components"],
        "clew.graph.errors": ["CycleError"],
        "clew.graph.johnson": ["simple_cycles", "simple_paths"],
        "clew.graph.longest_paths": ["longest_distances", "longest_path"],
        "clew.graph.many_sources": ["distance_matrix"],
        "clew.graph.model": ["Graph"],
        "clew.graph.nodes": ["Nodes"],
        "clew.graph.paths": ["Path", "distances", "shortest_path"],
        "clew.graph.routing.router": ["Router"],
        "clew.graph.search_tree": ["SearchTree"],
        "clew.graph.shortest_path_trees": ["ShortestPathTree", "shortest_path_tree"],
        "clew.graph.topological_sort": ["generations", "toposort"],
        "clew.graph.traversals": [
            "Meeting",
            "ancestors",
            "bfs_order",
            "bfs_tree",
            "bidirectional_search",
            "descendants",
            "dfs_order",
            "dfs_tree",
            "dijkstra_tree",
        ],
        "clew.graph.trees": ["Centroid", "centroid", "subtree_sizes"],
        "clew.graph.yen": ["k_shortest_paths"],
    },
)
