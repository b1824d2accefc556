"""NetworkX's functions on connectivity. It checks for itself whether the graph is directed."""

from collections.abc import Iterator
from typing import Any

from clew import graph
from clew.graph import Components, Graph
from clew.nx_backend.notes import HandOver
from clew.nx_backend.snapshot import Snapshot
from clew.nx_backend.traversal import descendants


def connected_components(G: Snapshot) -> Iterator[set[Any]]:
    return map(set, graph.components(G.whole()).groups())


def number_connected_components(G: Snapshot) -> int:
    return graph.components(G.whole()).count


def is_connected(G: Snapshot) -> bool:
    return _is_one(graph.components(G.whole()))


def node_connected_component(G: Snapshot, n: Any) -> set[Any]:
    found = descendants(G, n)
    found.add(n)
    return found


weakly_connected_components = connected_components
number_weakly_connected_components = number_connected_components
is_weakly_connected = is_connected


def strongly_connected_components(G: Snapshot) -> Iterator[set[Any]]:
    return map(set, graph.strong_components(G.whole(), sort=False).groups())


def number_strongly_connected_components(G: Snapshot) -> int:
    return graph.strong_components(G.whole()).count


def is_strongly_connected(G: Snapshot) -> bool:
    return _is_one(graph.strong_components(G.whole()))


def articulation_points(G: Snapshot) -> Iterator[Any]:
    return iter(graph.articulation_points(_undirected(G), sort=False))


def bridges(G: Snapshot, root: Any = None) -> Iterator[tuple[Any, Any]]:
    if root is not None:  # NetworkX then lists them in the order of a set
        raise HandOver
    found, rows = graph.bridges(_undirected(G)), G.network._adj
    if G.network.is_multigraph():
        found = [(one, other) for one, other in found if len(rows[one][other]) == 1]
    return iter(found)


def has_bridges(G: Snapshot, root: Any = None) -> bool:
    return any(bridges(G, root))


def is_bipartite(G: Snapshot) -> bool:
    return graph.bipartition(G.whole()) is not None


def _undirected(G: Snapshot) -> Graph:
    G.confirm()
    return G.conversion.undirected


def _is_one(parts: Components) -> bool:
    if not parts.count:
        raise HandOver
    return parts.count == 1
