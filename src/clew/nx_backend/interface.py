"""What NetworkX's dispatcher talks to. It loads Numba only once a call is accepted."""

import inspect
import sys
from collections.abc import Callable, Iterator
from functools import cache, partial
from importlib import import_module
from itertools import islice
from numbers import Real
from typing import Any

import networkx as nx

from clew.nx_backend import FUNCTIONS
from clew.nx_backend.snapshot import BadCall, Snapshot, is_view, notes_on

_FEWEST_NODES = 500
# A conversion must be outweighed by a margin, as a call may reach only a little of the graph.
_PRICE = 2.0
# Loading Numba and the kernels takes as long as converting this many arcs.
_START_UP_ARCS = 3_000_000
# The time that NetworkX takes for a call, as a share of the time for converting the graph. The
# functions not listed call one of these, and must not be counted twice.
_SHARES = {
    "bidirectional_shortest_path": 0.002,
    "bidirectional_dijkstra": 0.005,
    "dijkstra_path_length": 0.5,
    "multi_source_dijkstra": 2.0,
    "multi_source_dijkstra_path_length": 2.0,
    "strongly_connected_components": 4.0,
    "lexicographical_topological_sort": 2.0,
    "topological_generations": 2.0,
} | dict.fromkeys(
    (
        "bfs_edges",
        "bfs_layers",
        "connected_components",
        "dfs_edges",
        "dfs_postorder_nodes",
        "dfs_preorder_nodes",
        "node_connected_component",
        "single_source_shortest_path",
        "single_source_shortest_path_length",
        "single_target_shortest_path",
        "single_target_shortest_path_length",
        "weakly_connected_components",
    ),
    1.0,
)
_LIMITS = ("cutoff", "depth_limit", "distance")
_NETWORKX_CLASSES = (nx.Graph, nx.DiGraph)


class Backend:
    """Has each of `FUNCTIONS` as an attribute, beside the dispatcher's hooks."""

    def __init__(self) -> None:
        for module, names in FUNCTIONS.items():
            for name in names:
                setattr(self, name, partial(_answer, module, name))

    def convert_from_nx(self, network: Any, *_: Any, **__: Any) -> Snapshot:
        return Snapshot(network)

    def convert_to_nx(self, result: Any, *_: Any, **__: Any) -> Any:
        return result.network if isinstance(result, Snapshot) else result

    def can_run(self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool | str:
        """True, or why the answer might not be NetworkX's own."""
        given = _arguments(name, args, kwargs)
        kind = type(given["G"])
        for method in ("__getitem__", "__iter__", "adjacency", "neighbors"):
            if getattr(kind, method, None) not in (getattr(c, method) for c in _NETWORKX_CLASSES):
                return f"the graph's class has its own {method}"
        if callable(given.get("weight")) or given.get("sort_neighbors") is not None:
            return "it would call a Python function for each edge"
        if given.get("method", "dijkstra") == "bellman-ford" and given.get("weight") is not None:
            return "Bellman-Ford is not provided"
        if name.startswith("shortest_path") and given.get("source") is given.get("target") is None:
            return "paths between all pairs are not provided"
        if isinstance(given.get("sources"), Iterator):
            return "the sources can be read only once"
        for limit in map(given.get, _LIMITS):
            if limit is not None and not (isinstance(limit, Real) and limit == limit):
                return f"{limit!r} is not a number"
        return True

    def should_run(self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool | str:
        """True, or why NetworkX would be quicker.

        A graph is converted once the calls on it, since it last changed, have cost NetworkX about
        as much as converting does.
        """
        given = _arguments(name, args, kwargs)
        network = given["G"]
        if len(network) < _FEWEST_NODES:
            return "the graph is small"
        if any(given.get(limit) is not None for limit in _LIMITS):
            return "a limited search may see little of the graph"
        notes = notes_on(network)
        if notes is None or is_view(network) or not nx.config.cache_converted_graphs:
            return "the conversion could not be kept"
        if network.__networkx_cache__.get("backends", {}).get("clew"):
            return True
        notes["spent"] = notes.get("spent", 0) + _SHARES.get(name, 0)
        price = _PRICE
        if "clew.graph.model" not in sys.modules:
            sample = list(map(len, islice(network._adj.values(), _FEWEST_NODES)))
            price += _START_UP_ARCS / (len(network) * (1 + sum(sample) / len(sample)))
        return notes["spent"] >= price or "converting the graph would take longer"


def _answer(module: str, name: str, snapshot: Snapshot, *args: Any, **kwargs: Any) -> Any:
    own = partial(_own(name), snapshot.network, *args, backend="networkx", **kwargs)
    snapshot = snapshot.current()
    try:
        result = getattr(import_module(f"clew.nx_backend.{module}"), name)(
            snapshot, *args, **kwargs
        )
    except BadCall:
        pass
    else:
        return _when_asked(snapshot, result, own) if isinstance(result, Iterator) else result
    return own()


def _when_asked(snapshot: Snapshot, result: Iterator[Any], own: Callable[[], Any]) -> Iterator[Any]:
    """NetworkX's generators look at the graph only when their first item is wanted."""
    yield from own() if snapshot.is_stale() else result


def _own(name: str) -> Any:
    return getattr(nx, name, None) or getattr(nx.dag, name)  # has_cycle is only there


@cache
def _parameters(name: str) -> list[str]:
    return list(inspect.signature(_own(name)).parameters)


def _arguments(name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
    return dict(zip(_parameters(name), args, strict=False)) | kwargs


backend = Backend()
