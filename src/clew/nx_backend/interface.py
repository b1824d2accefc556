"""What NetworkX's dispatcher talks to. It loads NumPy and the kernels only for an accepted call."""

import inspect
import math
import sys
import time
from collections.abc import Iterator
from functools import cache, partial
from importlib import import_module
from itertools import islice
from typing import Any

import networkx as nx

from clew._core.errors import InputError
from clew.nx_backend import FUNCTIONS, GENERATORS
from clew.nx_backend.notes import HandOver, Notes, Stale, StaleWeights, notes_on

_FEWEST_NODES = 500
_SECONDS_AN_EDGE = 4e-7  # to convert it, or a node
_WITH_WEIGHTS = 3  # times as long
_START_UP_SECONDS = 0.2
# Costs as multiples of a conversion's. One must be outweighed by a margin, since later calls may
# reach only a little of the graph. No call left to NetworkX counts for more than `_DEAREST`.
_MARGIN, _DEAREST = 2, 4
# These read the whole graph, so NetworkX's cost is known beforehand.
_KNOWN_COSTS = {
    "articulation_points": 1,
    "bridges": 10,
    "closeness_centrality": math.inf,
    "dag_longest_path": 4,
    "lexicographical_topological_sort": 2,
    "strongly_connected_components": 2,
    "topological_generations": 1,
}
_LIMITS = ("cutoff", "depth_limit")
_NETWORKX_CLASSES = (nx.Graph, nx.DiGraph)
_MODULES = {name: module for module, names in FUNCTIONS.items() for name in names}


class Handle:
    """What NetworkX takes for the converted graph. The real one is in the graph's `Notes`."""

    __networkx_backend__ = "clew"

    def __init__(self, network: Any) -> None:
        self.network = network

    def __reduce__(self) -> tuple[Any, ...]:
        return type(None), ()


class Backend:
    """Has each of `FUNCTIONS` as an attribute, beside the dispatcher's hooks."""

    def __init__(self) -> None:
        for name in _MODULES:
            setattr(self, name, partial(_call, name))

    def convert_from_nx(self, network: Any, *_: Any, **__: Any) -> Handle:
        return Handle(network)

    def convert_to_nx(self, result: Any, *_: Any, **__: Any) -> Any:
        return result.network if isinstance(result, Handle) else result

    def can_run(self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool | str:
        """True, or why the answer might not be NetworkX's own."""
        given = _arguments(name, args, kwargs)
        kind = type(given["G"])
        for method in ("__getitem__", "__iter__", "adjacency", "neighbors"):
            if getattr(kind, method, None) not in (getattr(c, method) for c in _NETWORKX_CLASSES):
                return f"the graph's class has its own {method}"
        if any(callable(given.get(key)) for key in ("weight", "distance", "sort_neighbors")):
            return "it would call a Python function for each edge"
        if given.get("method", "dijkstra") == "bellman-ford" and given.get("weight") is not None:
            return "Bellman-Ford would choose other paths among equals"
        if name.startswith("shortest_path") and given.get("source") is given.get("target") is None:
            return "paths between all pairs are not provided"
        if any(isinstance(given.get(key), Iterator) for key in ("sources", "target")):
            return "the nodes can be read only once"
        return True

    def should_run(self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool | str:
        """True, or why NetworkX would be quicker.

        A graph is converted once the calls on it, since it last changed, may have cost NetworkX
        more than converting does. All that is known of a call's cost is the processor time until
        the next one.
        """
        given = _arguments(name, args, kwargs)
        network = given["G"]
        if len(network) < _FEWEST_NODES and _KNOWN_COSTS.get(name) != math.inf:
            return "the graph is small"
        if "dijkstra" not in name and any(given.get(limit) is not None for limit in _LIMITS):
            return "a search of limited depth may see little of the graph"
        notes = notes_on(network)
        if notes is None or not nx.config.cache_converted_graphs:
            return "the conversion could not be kept"
        if notes.seconds_spent == math.inf:
            return True
        degrees = list(map(len, islice(network._adj.values(), 100)))
        converting = _SECONDS_AN_EDGE * len(network) * (1 + sum(degrees) / max(len(degrees), 1))
        if "dijkstra" in name or given.get("weight") is not None:
            converting *= _WITH_WEIGHTS
        now = time.process_time()
        if notes.last_call is not None:
            notes.seconds_spent += min(now - notes.last_call, _DEAREST * converting)
        notes.last_call = now
        price = _MARGIN * converting + _START_UP_SECONDS * ("clew.graph.model" not in sys.modules)
        if notes.seconds_spent + _KNOWN_COSTS.get(name, 0) * converting < price:
            return "converting the graph would take longer"
        return True


def _call(name: str, G: Handle, *args: Any, **kwargs: Any) -> Any:
    # The handle is never out of date, so NetworkX is not to keep it and warn that it may be.
    (getattr(G.network, "__networkx_cache__", None) or {}).get("backends", {}).pop("clew", None)
    if name in GENERATORS:
        return _generate(name, G.network, args, kwargs)
    return answer(name, G.network, *args, **kwargs)


def answer(name: str, network: Any, *args: Any, **kwargs: Any) -> Any:
    """The result of a function that is not a generator."""
    try:
        return _run(name, network, notes_on(network), args, kwargs)[1]
    except HandOver:
        pass
    return own(name)(network, *args, backend="networkx", **kwargs)


def _generate(name: str, network: Any, args: Any, kwargs: Any) -> Iterator[Any]:
    """Like NetworkX's generators, look at the graph only when the first item is wanted."""
    from clew.nx_backend.iteration import is_being_edited, watched

    def by_networkx(graph: Any) -> Any:
        return own(name)(graph, *args, backend="networkx", **kwargs)

    notes = notes_on(network)
    try:
        if notes is None or is_being_edited(network):
            raise HandOver  # an edit would go unnoticed
        snapshot, items = _run(name, network, notes, args, kwargs)
        items = watched(snapshot, notes, items, by_networkx)
    except (HandOver, NotImplementedError):
        items = by_networkx(network)
    yield from items


def _run(name: str, network: Any, notes: Notes | None, args: Any, kwargs: Any) -> tuple[Any, Any]:
    from clew.nx_backend.conversion import Conversion
    from clew.nx_backend.snapshot import Snapshot

    if notes is None or not nx.config.cache_converted_graphs:
        notes = Notes()
    conversion = notes.conversion
    if conversion is None or conversion.network is not network:  # shallow copies share a cache
        conversion = notes.conversion = Conversion(network)
    notes.seconds_spent = math.inf
    function = getattr(import_module(f"clew.nx_backend.{_MODULES[name]}"), name)
    snapshot = Snapshot(conversion)
    try:
        return snapshot, function(snapshot, *args, **kwargs)
    except (Stale, StaleWeights, NotImplementedError) as reason:
        notes.forget(weights_only=not isinstance(reason, Stale))
        raise
    except InputError:
        raise HandOver from None


def own(name: str) -> Any:
    """NetworkX's function of this name."""
    return getattr(nx, name, None) or getattr(nx.dag, name)  # has_cycle is only there


@cache
def _parameters(name: str) -> list[str]:
    return list(inspect.signature(own(name)).parameters)


def _arguments(name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
    return dict(zip(_parameters(name), args, strict=False)) | kwargs


backend = Backend()
