"""Giving positions to names."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import prefetch, signed, unsigned
from clew._core.errors import InputError
from clew._core.jit import kernel
from clew._core.table import home_slot, mix, next_slot
from clew._run.threads import in_parallel, thread_count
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


def number_ids(ids: NDArray[Any], threads: int | None) -> tuple[NDArray[np.int32], Nodes]:
    """Number integer ids in ascending order, in memory that does not depend on their size."""
    ends = ids.reshape(-1).astype(np.int64, copy=False)
    ends.flags.writeable = False
    places = np.empty(len(ends), np.int32)
    parts = thread_count(threads, len(ends) // _ENDS_A_THREAD)
    cuts = [slice(len(ends) * k // parts, len(ends) * (k + 1) // parts) for k in range(parts)]
    present = np.zeros(2 * len(ends) + 1, np.bool_)
    largest = max(in_parallel(lambda part: _mark(ends[cuts[part]], present), parts))
    if largest < len(present) - 1:
        names = np.flatnonzero(present[: largest + 1])
        rank = np.empty(largest + 1, np.int32)
        rank[names] = np.arange(len(names), dtype=np.int32)
        in_parallel(lambda part: _look_up(rank, ends[cuts[part]], places[cuts[part]]), parts)
    else:
        names = _hash_ids(ends, places)
        order = np.argsort(names)
        names, rank = names[order], np.empty(len(names), np.int32)
        rank[order] = np.arange(len(names), dtype=np.int32)
        _look_up(rank, places, places)
    return places.reshape(-1, 2), Numbers(names)


def _hash_ids(ends: NDArray[np.int64], places: NDArray[np.int32]) -> NDArray[np.int64]:
    """Number the ids in order of first appearance into `places`, and return them in that order."""
    distinct = np.empty(len(ends), np.int64)
    done = count = 0
    while done < len(ends):
        table = np.zeros((max(1024, 8 * count), 2), np.int64)
        known = distinct[:count]
        known.flags.writeable = False
        _intern(known, table, distinct, 0, np.empty(count, np.int32))
        more, count = _intern(ends[done:], table, distinct, count, places[done:])
        done += more
    return distinct[:count]


@kernel
def _mark(ends: NDArray[np.int64], present: NDArray[np.bool_]) -> int:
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


@kernel
def _intern(
    ends: NDArray[np.int64],
    table: NDArray[np.int64],
    distinct: NDArray[np.int64],
    count: int,
    places: NDArray[np.int32],
) -> tuple[int, int]:
    """Number ids until the table, of (id, number + 1), is half full. Return how many, and count."""
    for end in range(len(ends)):
        if 2 * count >= len(table):
            return end, count
        prefetch(table, 2 * home_slot(mix(ends[min(end + 24, len(ends) - 1)]), len(table)))
        slot = unsigned(home_slot(mix(ends[end]), len(table)))
        while table[slot, 1] and table[slot, 0] != ends[end]:
            slot = unsigned(next_slot(signed(slot), len(table)))
        if not table[slot, 1]:
            table[slot, 0] = distinct[count] = ends[end]
            count += 1
            table[slot, 1] = count
        places[end] = table[slot, 1] - 1
    return len(ends), count
