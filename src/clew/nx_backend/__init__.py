"""NetworkX's calls, answered by `clew.graph`: pass `backend="clew"`.

NetworkX imports this module whenever it is imported itself, so it holds only a list of names.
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
        "bidirectional_dijkstra",
        "bidirectional_shortest_path",
        "dijkstra_path",
        "dijkstra_path_length",
        "has_path",
        "multi_source_dijkstra",
        "multi_source_dijkstra_path",
        "multi_source_dijkstra_path_length",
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
        "connected_components",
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
        "has_cycle",
        "is_directed_acyclic_graph",
        "lexicographical_topological_sort",
        "topological_generations",
        "topological_sort",
    ],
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
