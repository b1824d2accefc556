"""NetworkX's orders of directed acyclic graphs."""

import operator
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import Any

import networkx as nx
import numpy as np

from clew.graph import Graph
from clew.graph.csr import turned_edges
from clew.graph.nodes import split
from clew.graph.topological_sort import peel, peel_least
from clew.nx_backend.snapshot import BadCall, Snapshot


def has_cycle(G: Snapshot) -> bool:
    return len(peel(_directed(G))[0]) < len(G.names)


def is_directed_acyclic_graph(G: Snapshot) -> bool:
    return G.network.is_directed() and not has_cycle(G)


def topological_generations(G: Snapshot) -> Iterator[list[Any]]:
    order, starts = peel(_directed(G))
    generations = split(G.names._pick(order), starts)
    return _watched(G, generations, len(order), nx.topological_generations)


def topological_sort(G: Snapshot) -> Iterator[Any]:
    return chain.from_iterable(topological_generations(G))


def lexicographical_topological_sort(
    G: Snapshot, key: Callable[[Any], Any] | None = None
) -> Iterator[Any]:
    graph = _directed(G)
    try:
        keys = G.names.tolist() if key is None else list(map(key, G.names))
        ranked = sorted(range(len(keys)), key=keys.__getitem__)
        keys = list(map(keys.__getitem__, ranked))
        in_line = all(map(operator.le, keys, keys[1:]))
    except Exception:  # NetworkX may never meet the failure, or meet it midway
        in_line = False
    if not in_line:
        raise NotImplementedError("the keys have no total order")
    order = peel_least(graph, np.array(ranked, np.uint32))
    own = partial(nx.lexicographical_topological_sort, key=key)
    return _watched(G, G.at(order), len(order), own)


def _directed(G: Snapshot) -> Graph:
    if not G.network.is_directed():
        raise BadCall
    return G.forward


def _watched(
    G: Snapshot, items: Iterable[Any], nodes: int, own: Callable[..., Iterator[Any]]
) -> Iterator[Any]:
    """Yield `items`, which hold so many `nodes`, for as long as the graph stays as it is.

    NetworkX defines what a change between two items does. So after one, its own function is
    brought to the same point on a copy of the old graph, which then turns into the new one.
    """
    for done, item in enumerate(items, start=1):
        yield item
        if G.is_stale():
            old = _as_it_was(G)
            rest = own(old, backend="networkx")
            next(islice(rest, done - 1, None))
            old.__dict__ = G.network.__dict__
            yield from rest
            return
    if nodes < len(G.names):
        raise nx.NetworkXUnfeasible("Graph contains a cycle or graph changed during iteration")


def _as_it_was(G: Snapshot) -> Any:
    if G.network.is_multigraph():  # the snapshot has not kept how many edges were parallel
        parallel = G.network.number_of_edges
        old = nx.MultiDiGraph()
    else:
        parallel, old = None, nx.DiGraph()
    old.add_nodes_from(dict.fromkeys(G.names))
    heads, tails = map(G.at, turned_edges(G.forward._arcs).T)
    for edge in zip(tails, heads, strict=True):
        old.add_edges_from([edge] * (max(1, parallel(*edge)) if parallel else 1))
    return old
