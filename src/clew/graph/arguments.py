"""The checks on the arguments of searches: the graph, its nodes, and sources with their costs."""

import math
from collections.abc import Mapping, Set
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from clew._core.errors import InputError
from clew._core.problem import AnyOf
from clew.graph.csr import Costs, Indices
from clew.graph.interruptible import in_blocks
from clew.graph.model import Graph
from clew.graph.validate import LARGEST_INTEGER

# Up to so many, a list of 0s and 1s as long as the graph may well be a list of nodes.
_FEW_NODES = 16


class Sources(NamedTuple):
    """Where a search starts, in the order given. A node may come more than once."""

    positions: Indices
    #: The starting costs as uint64 or float64, or None if none were given.
    costs: Costs | None = None


def checked(graph: Any) -> Graph:
    """Return `graph`, or say how to make a `Graph` of it."""
    if not isinstance(graph, Graph):
        raise InputError(
            f"expected a clew Graph, not {type(graph).__module__}.{type(graph).__name__}; "
            "build one with Graph.from_edges, from_pairs, from_scipy or from_networkx"
        )
    return graph


def refuse_negative_weights(graph: Graph, call: str) -> None:
    """Stop a call whose algorithm or result has no room for negative weights."""
    if graph.has_negative_weights:
        raise InputError(
            f"{call} cannot take negative weights; use shortest_path_tree or shortest_path"
        )


def position_of(graph: Graph, node: Any, argument: str, advice: str = "") -> int:
    """The position of one node. The `advice` is for a caller who gave several."""
    if type(node) is int and 0 <= node < graph._numbered:
        return node
    position = graph.names._find(node)
    if position < 0:
        if _is_collection(node) and not isinstance(node, tuple):
            raise InputError(f"{argument} must be one node, not a {type(node).__name__}{advice}")
        advice *= isinstance(node, tuple)
        raise InputError(f"{argument} {node!r} is not a node of the graph{advice}")
    return position


def ends_of(graph: Graph, nodes: Any, argument: str) -> list[int]:
    """The distinct positions of one end of a path: a node or an `AnyOf`."""
    if not isinstance(nodes, AnyOf):
        return [position_of(graph, nodes, argument, "; for several, give clew.AnyOf(*nodes)")]
    return list(dict.fromkeys(position_of(graph, node, argument) for node in nodes))


def positions_of(graph: Graph, nodes: Any, argument: str) -> Indices:
    """The positions of one node, of several, or of those that a boolean mask picks."""
    if not _is_collection(nodes) or nodes in graph.names:
        return np.array([position_of(graph, nodes, argument)], np.uint32)
    if isinstance(nodes, dict):
        raise InputError(f"{argument}s is a dict, whose values would be ignored; give list(...)")
    given = np.asarray(nodes) if hasattr(nodes, "__array__") else list(in_blocks(nodes))
    if len(given) and isinstance(given[0], bool | np.bool_) and not isinstance(nodes, AnyOf):
        mask = np.asarray(given)
        if mask.shape != (graph.node_count,) or mask.dtype.kind not in "bO":
            raise InputError(f"a mask of {argument}s must have a boolean for each node")
        return np.flatnonzero(mask).astype(np.uint32)
    positions = _found(graph, given, argument)
    if len(given) == graph.node_count > _FEW_NODES and all(node in (0, 1) for node in given):
        raise InputError(f"{argument}s has a 0 or 1 for each node; a mask must be of booleans")
    return positions


def sources_of(graph: Graph, sources: Any) -> Sources:
    """Read what `positions_of` does, or a dict that gives each source a starting cost."""
    if not isinstance(sources, Mapping) or isinstance(sources, Set):  # NetworkX's G.nodes is both
        return Sources(positions_of(graph, sources, "source"))
    are_whole = True
    for node, cost in sources.items():
        are_whole &= isinstance(cost, Integral)
        too_much = LARGEST_INTEGER + 1 if isinstance(cost, Integral) else math.inf
        if not (isinstance(cost, Real) and cost < too_much and not cost < 0):
            raise InputError(
                f"source {node!r} has the starting cost {cost!r}; it must be finite and at least 0"
            )
    costs = np.fromiter(sources.values(), np.uint64 if are_whole else np.float64, len(sources))
    return Sources(_found(graph, list(sources), "source"), costs)


def _found(graph: Graph, nodes: Any, argument: str) -> Indices:
    positions = graph.names._find_all(nodes)
    if positions.min(initial=0) < 0:
        position_of(graph, nodes[int(positions.argmin())], argument)
    return positions.astype(np.uint32)


def _is_collection(value: Any) -> bool:
    return type(value) is not int and not isinstance(value, str | bytes) and np.iterable(value)
