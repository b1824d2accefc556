"""NetworkX's component functions. It checks for itself whether the graph is directed."""

from collections.abc import Iterator
from typing import Any

from clew.graph import Components, components, strong_components
from clew.graph.tarjan import label_as_closed
from clew.nx_backend.snapshot import BadCall, Snapshot
from clew.nx_backend.traversal import descendants


def connected_components(G: Snapshot) -> Iterator[set[Any]]:
    return map(set, components(G.forward).groups())


def number_connected_components(G: Snapshot) -> int:
    return components(G.forward).count


def is_connected(G: Snapshot) -> bool:
    return _is_one(components(G.forward))


def node_connected_component(G: Snapshot, n: Any) -> set[Any]:
    found = descendants(G, n)
    found.add(n)
    return found


weakly_connected_components = connected_components
number_weakly_connected_components = number_connected_components
is_weakly_connected = is_connected


def strongly_connected_components(G: Snapshot) -> Iterator[set[Any]]:
    return map(set, Components(*label_as_closed(G.forward._arcs), G.names).groups())


def number_strongly_connected_components(G: Snapshot) -> int:
    return strong_components(G.forward).count


def is_strongly_connected(G: Snapshot) -> bool:
    return _is_one(strong_components(G.forward))


def _is_one(parts: Components) -> bool:
    if not parts.count:
        raise BadCall
    return parts.count == 1
