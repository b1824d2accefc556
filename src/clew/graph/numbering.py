"""Giving positions to names."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import unsigned
from clew._core.errors import InputError
from clew._core.interning import intern
from clew._core.jit import kernel
from clew._core.slabs import copied
from clew._core.views import read_only
from clew._run.threads import in_parallel, share, thread_count
from clew.graph.csr import poll_at
from clew.graph.interruptible import ascending, blocks, in_blocks, listed, taken
from clew.graph.nodes import Nodes, SortedIds

_FEW_ENDS = 1 << 16  # for so many, a dictionary is quicker than loading a kernel
_ENDS_A_THREAD = 1 << 18
_MOST_BITMAPS = 16  # one a thread; together no larger than the ids


def number_names(pairs: Iterable[Any], nodes: Iterable[Hashable]) -> tuple[NDArray[Any], Nodes]:
    """Number names in order of first appearance. Return the edges and the names."""
    positions: defaultdict[Hashable, int] = defaultdict(count().__next__)
    try:
        for node in nodes:
            positions[node]
    except TypeError:
        raise InputError("nodes must be an iterable of hashable names") from None
    ends = None
    if (plain := _plain_ends(pairs)) is not None:
        if not positions and len(plain) > _FEW_ENDS and set(map(type, in_blocks(plain))) == {int}:
            with suppress(OverflowError):
                return _number_integers(np.fromiter(in_blocks(plain), np.int64))
        with suppress(TypeError):  # the checked way below names the pair at fault
            ends = np.fromiter(map(positions.__getitem__, in_blocks(plain)), np.int64)
    if ends is None:
        rows = listed(pairs) if isinstance(pairs, np.ndarray) else pairs
        ends = np.fromiter(_checked_ends(rows, positions), np.int64)
    positions.default_factory = None
    for name, position in positions.items():
        is_itself: Any = name == name
        if is_itself is not True and is_itself is not np.True_:  # NaN, NaT or pandas' NA
            rows = np.flatnonzero(ends == position) // 2
            place = f"pairs[{rows[0]}]" if len(rows) else "nodes"
            raise InputError(f"{place} holds {name!r}, a missing value, in place of a node")
    names = Nodes.of(positions)
    names._positions = positions
    return ends.reshape(-1, 2), names


def _plain_ends(pairs: Iterable[Any]) -> list[Any] | None:
    """The names of all pairs in a row, if it is quick to see that they are pairs."""
    if isinstance(pairs, np.ndarray):
        return listed(copied(pairs).reshape(-1)) if pairs.shape[1:] == (2,) else None
    if not isinstance(pairs, list | tuple):
        return None
    ends: list[Any] = []
    for block in blocks(len(pairs)):
        some = pairs[block]
        if not (set(map(type, some)) <= {list, tuple} and set(map(len, some)) == {2}):
            return None
        ends += chain.from_iterable(some)
    return ends


def _number_integers(ends: NDArray[np.int64]) -> tuple[NDArray[Any], Nodes]:
    numbers, firsts = intern(ends)
    return numbers.reshape(-1, 2), Nodes.of(listed(taken(ends, firsts)))


def _checked_ends(pairs: Iterable[Any], positions: dict[Hashable, int]) -> Iterator[int]:
    for row, pair in enumerate(pairs):
        try:
            tail, head = [] if isinstance(pair, str | bytes | dict) else pair  # "ab" is no pair
            yield positions[tail]
            yield positions[head]
        except (TypeError, ValueError):
            raise InputError(f"pairs[{row}] is {pair!r}, not a pair of hashable names") from None


def number_ids(ids: NDArray[Any], threads: int | None) -> tuple[NDArray[Any], Nodes]:
    """Number integer ids in ascending order, in memory that does not depend on their size.

    Small ids are marked in a bitmap, and others are hashed and then sorted.
    """
    ends = read_only(ids.reshape(-1))
    parts = thread_count(threads, min(len(ends) // _ENDS_A_THREAD, _MOST_BITMAPS))
    cuts = [slice(*share(len(ends), part, parts)) for part in range(parts)]
    bitmaps = np.zeros((parts, len(ends) // 4 + 1), np.uint8)
    largest = max(in_parallel(lambda part: _mark(ends[cuts[part]], bitmaps[part]), parts))
    order: NDArray[Any]
    if largest < 2 * len(ends):
        present = np.bitwise_or.reduce(bitmaps[:, : largest // 8 + 1])
        names = np.flatnonzero(np.unpackbits(present, bitorder="little").view(np.bool_))
        if len(names) == largest + 1:
            return ids, SortedIds(names)
        order, rank = names, np.empty(largest + 1, np.int32)
    else:
        numbers, firsts = intern(ends if ends.itemsize == 8 else copied(ends, np.int64))
        distinct = taken(ends, firsts).astype(np.int64, copy=False)
        order, rank = ascending(distinct), np.empty(len(distinct), np.int32)
        ends, names = read_only(numbers), taken(distinct, order)
    for block in blocks(len(order)):
        rank[order[block]] = np.arange(*block.indices(len(order)), dtype=np.int32)
    places = np.empty(len(ends), np.int32)
    in_parallel(lambda part: _look_up(rank, ends[cuts[part]], places[cuts[part]]), parts)
    return places.reshape(-1, 2), SortedIds(names)


@kernel
def _mark(ends: NDArray[Any], bitmap: NDArray[np.uint8]) -> int:
    """Set each id's bit, and return the largest id, taken as unsigned. It may have had no place."""
    last, largest = unsigned(len(bitmap) - 1), unsigned(0)
    for place in range(len(ends)):
        poll_at(place)
        end = ends[place]
        largest = max(largest, unsigned(end))
        bitmap[min(unsigned(end) >> unsigned(3), last)] |= 1 << (end & 7)
    return largest  # type: ignore[no-any-return]


@kernel
def _look_up(rank: NDArray[np.int32], ends: NDArray[Any], places: NDArray[np.int32]) -> None:
    for end in range(len(ends)):
        poll_at(end)
        places[end] = rank[unsigned(ends[end])]
