"""NetworkX's calls, answered by `clew.graph`: pass `backend="clew"`.

NetworkX imports this module whenever it is imported itself, so it holds only lists of names.
"""

from typing import Any

#: The functions that each module of this package provides.
FUNCTIONS = {
    "traversal": [
        "ancestors",
        "bfs_edges",
        "bfs_layers",
        "bfs_predecessors",
        "bfs_successors",
        "bfs_tree",
        "descendants",
        "descendants_at_distance",
        "dfs_edges",
        "dfs_postorder_nodes",
        "dfs_predecessors",
        "dfs_preorder_nodes",
        "dfs_successors",
        "dfs_tree",
    ],
    "paths": [
        "all_pairs_dijkstra_path_length",
        "all_pairs_shortest_path_length",
        "all_simple_paths",
        "bellman_ford_path_length",
        "bidirectional_dijkstra",
        "bidirectional_shortest_path",
        "closeness_centrality",
        "dijkstra_path",
        "dijkstra_path_length",
        "has_path",
        "multi_source_dijkstra",
        "multi_source_dijkstra_path",
        "multi_source_dijkstra_path_length",
        "negative_edge_cycle",
        "shortest_path",
        "shortest_path_length",
        "single_source_dijkstra",
        "single_source_dijkstra_path",
        "single_source_dijkstra_path_length",
        "single_source_shortest_path",
        "single_source_shortest_path_length",
        "single_target_shortest_path",
        "single_target_shortest_path_length",
    ],
    "components": [
        "articulation_points",
        "bridges",
        "connected_components",
        "has_bridges",
        "is_bipartite",
        "is_connected",
        "is_strongly_connected",
        "is_weakly_connected",
        "node_connected_component",
        "number_connected_components",
        "number_strongly_connected_components",
        "number_weakly_connected_components",
        "strongly_connected_components",
        "weakly_connected_components",
    ],
    "dag": [
        "dag_longest_path",
        "dag_longest_path_length",
        "has_cycle",
        "is_directed_acyclic_graph",
        "lexicographical_topological_sort",
        "topological_generations",
        "topological_sort",
    ],
}

#: Those of them that yield their results as they go.
GENERATORS = {
    "all_simple_paths",
    "articulation_points",
    "bfs_edges",
    "bfs_layers",
    "bfs_predecessors",
    "bfs_successors",
    "bridges",
    "connected_components",
    "dfs_edges",
    "dfs_postorder_nodes",
    "dfs_preorder_nodes",
    "lexicographical_topological_sort",
    "strongly_connected_components",
    "topological_generations",
    "topological_sort",
    "weakly_connected_components",
}


def describe() -> dict[str, Any]:
    """What NetworkX says of this backend in its functions' documentation."""
    return {
        "backend_name": "clew",
        "project": "clew",
        "package": "clew",
        "short_summary": "Traversals, shortest paths, components and DAG orders, compiled.",
        "functions": {name: {} for names in FUNCTIONS.values() for name in names},
    }
