"""Giving positions to names."""

from collections.abc import Collection, Hashable, Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import unsigned
from clew._core.errors import InputError
from clew._core.interning import intern
from clew._core.jit import kernel
from clew._run.threads import in_parallel, thread_count
from clew.graph._adjacency import read_only
from clew.graph.nodes import Nodes, Numbers, named

_ENDS_A_THREAD = 1 << 18


def number_names(
    pairs: Iterable[Any], nodes: Iterable[Hashable]
) -> tuple[NDArray[np.int64], Nodes]:
    """Number names in order of first appearance. Return the edges and the names."""
    positions: dict[Hashable, int] = {}
    position = positions.setdefault
    ends: list[int] = []
    try:
        for node in nodes:
            position(node, len(positions))
    except TypeError:
        raise InputError("nodes must be an iterable of hashable names") from None
    if not isinstance(pairs, Iterable):
        raise InputError(f"pairs must be an iterable of pairs, not {type(pairs).__name__}")
    for pair in pairs:
        try:
            tail, head = [] if isinstance(pair, str) else pair  # "ab" is no pair
            ends += (position(tail, len(positions)), position(head, len(positions)))
        except (TypeError, ValueError):
            raise InputError(
                f"pairs[{len(ends) // 2}] is {pair!r}, not a pair of hashable names"
            ) from None
    names = named(positions)
    names._positions = positions
    return np.array(ends, np.int64).reshape(-1, 2), names


def edges_of_rows(rows: Sequence[Collection[Hashable]], names: Nodes) -> NDArray[np.int32]:
    """The edges from each of `names` to the names in its row."""
    degrees = np.fromiter(map(len, rows), np.intp, len(rows))
    heads: Iterable[Any] = chain.from_iterable(rows)
    if not all(type(name) is int and name == place for place, name in enumerate(names)):
        heads = map(names._positions.__getitem__, heads)
    tails = np.arange(len(rows), dtype=np.int32).repeat(degrees)
    return np.column_stack((tails, np.fromiter(heads, np.int32, len(tails))))


def number_ids(ids: NDArray[Any], threads: int | None) -> tuple[NDArray[Any], Nodes]:
    """Number integer ids in ascending order, in memory that does not depend on their size."""
    ends = read_only(ids.reshape(-1))
    parts = thread_count(threads, len(ends) // _ENDS_A_THREAD)
    cuts = [slice(len(ends) * k // parts, len(ends) * (k + 1) // parts) for k in range(parts)]
    present = np.zeros(2 * len(ends) + 1, np.bool_)
    largest = max(in_parallel(lambda part: _mark(ends[cuts[part]], present), parts))
    if largest < len(present) - 1:
        names = np.flatnonzero(present[: largest + 1])
        if len(names) == largest + 1:
            return ids, Numbers(names)
        order, rank = names, np.empty(largest + 1, np.int32)
    else:
        numbers, firsts = intern(ends.astype(np.int64, copy=False))
        names = ends[firsts].astype(np.int64)
        order, rank = np.argsort(names), np.empty(len(names), np.int32)
        ends, names = read_only(numbers), names[order]
    rank[order] = np.arange(len(names), dtype=np.int32)
    places = np.empty(len(ends), np.int32)
    in_parallel(lambda part: _look_up(rank, ends[cuts[part]], places[cuts[part]]), parts)
    return places.reshape(-1, 2), Numbers(names)


@kernel
def _mark(ends: NDArray[Any], present: NDArray[np.bool_]) -> int:
    """Return the largest id, taken as unsigned. The last flag takes all that have no place."""
    spare, largest = unsigned(len(present) - 1), unsigned(0)
    for end in ends:
        largest = max(largest, unsigned(end))
        place = min(unsigned(end), spare)
        if not present[place]:  # writing only once keeps the threads out of each other's caches
            present[place] = True
    return largest  # type: ignore[no-any-return]


@kernel
def _look_up(rank: NDArray[np.int32], ends: NDArray[Any], places: NDArray[np.int32]) -> None:
    for end in range(len(ends)):
        places[end] = rank[unsigned(ends[end])]
