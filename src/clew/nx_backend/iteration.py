"""Generators over a graph that may be edited between two of their items.

NetworkX's generators read the live graph as they go, so they define what an edit does. After one,
NetworkX's own generator is brought to the same point on a copy of the old graph, which then turns
into the live one.
"""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from types import FrameType
from typing import Any

import networkx as nx

from clew.nx_backend.notes import Notes, Stale
from clew.nx_backend.snapshot import Snapshot

_AN_EDGE: dict[int, Any] = {0: {}}  # stands for the attributes, or the parallel edges, of one gone


def watched(
    G: Snapshot, notes: Notes, items: Iterable[Any], own: Callable[[Any], Iterator[Any]]
) -> Iterator[Any]:
    """Yield `items` for as long as the graph stays as it is, and then go on as `own` would."""
    notes_now = G.network.__networkx_cache__.get
    for done, item in enumerate(items):
        yield item
        if notes_now("clew") is not notes:
            yield from _resumed(G, own, done)
            return
    try:
        G.confirm_again()
    except Stale:  # NetworkX did not report the edit, so it is not known which items came after it
        raise RuntimeError("Graph changed during iteration") from None


def is_being_edited(network: Any) -> bool:
    """Whether a caller is a method such as `add_edges_from`, which reports edits at its end."""
    frame: FrameType | None = sys._getframe()
    while frame is not None:
        is_networkx = frame.f_globals.get("__name__", "").startswith("networkx.classes")
        if is_networkx and frame.f_locals.get("self") is network:
            return True
        frame = frame.f_back
    return False


def _resumed(G: Snapshot, own: Callable[[Any], Iterator[Any]], last: int) -> Iterator[Any]:
    live = G.network
    if live.is_directed():
        old = nx.MultiDiGraph() if live.is_multigraph() else nx.DiGraph()
    else:
        old = nx.MultiGraph() if live.is_multigraph() else nx.Graph()
    old.__networkx_cache__ = None
    old._node = _OldDict(dict.fromkeys(G.names, _AN_EDGE), live._node)
    copies = [old._node]
    for name in ("_adj", "_pred")[: 1 + live.is_directed()]:
        rows = _old_rows(G, name == "_pred", getattr(live, name))
        setattr(old, name, _OldDict(rows, getattr(live, name)))
        copies += [getattr(old, name), *rows.values()]
    rest = own(old)
    next(islice(rest, last, None))
    for copy in copies:
        copy.is_replaying = False
    old.__dict__ = live.__dict__
    return rest


def _old_rows(G: Snapshot, reverse: bool, live: Any) -> dict[Any, "_OldDict"]:
    neighbours: Any
    if G.conversion.has_rows(reverse):
        neighbours = G.conversion.rows(reverse).neighbours
    else:  # the search did not depend on their order
        ends = G.graph(not reverse).edges()[0].tolist()
        neighbours = [[] for _ in G.names]
        for tail, head in ends:
            neighbours[head].append(G.names[tail])
    rows = {}
    for node, row in zip(G.names, neighbours, strict=True):
        now = live.get(node, {})
        kept = {other: now.get(other, _AN_EDGE) for other in row}
        rows[node] = _OldDict(kept, live.get(node, kept))
    return rows


class _OldDict(Mapping[Any, Any]):
    """A dictionary as it was. After the replay, its iterators go on in the live one."""

    def __init__(self, old: dict[Any, Any], live: Mapping[Any, Any]) -> None:
        self._old, self._live, self.is_replaying = old, live, True

    def __getitem__(self, key: Any) -> Any:
        return (self._old if self.is_replaying else self._live)[key]

    def __len__(self) -> int:
        return len(self._old if self.is_replaying else self._live)

    def __iter__(self) -> Iterator[Any]:
        return self._keys() if self.is_replaying else iter(self._live)

    def _keys(self) -> Iterator[Any]:
        done = 0
        for key in self._old:
            if not self.is_replaying:
                break
            yield key
            done += 1
        if not self.is_replaying:
            if len(self._live) != len(self._old):
                raise RuntimeError("dictionary changed size during iteration")
            yield from islice(self._live, done, None)
