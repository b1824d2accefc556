"""Giving positions to names."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import unsigned
from clew._core.errors import InputError
from clew._core.interning import intern
from clew._core.jit import kernel
from clew._run.threads import in_parallel, thread_count
from clew.graph.csr import read_only
from clew.graph.nodes import Nodes, Numbers, named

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
    if not np.iterable(pairs):
        raise InputError(f"pairs must be an iterable of pairs, not {type(pairs).__name__}")
    ends = None
    if (plain := _plain_ends(pairs)) is not None:
        if not positions and len(plain) > _FEW_ENDS and set(map(type, plain)) == {int}:
            with suppress(OverflowError):
                return _number_integers(np.array(plain, np.int64))
        with suppress(TypeError):  # the checked way below names the pair at fault
            ends = np.fromiter(map(positions.__getitem__, plain), np.int64)
    if ends is None:
        listed = pairs.tolist() if isinstance(pairs, np.ndarray) else pairs
        ends = np.fromiter(_checked_ends(listed, positions), np.int64)
    positions.default_factory = None
    names = named(positions)
    names._positions = positions
    return ends.reshape(-1, 2), names


def _plain_ends(pairs: Iterable[Any]) -> list[Any] | None:
    """The names of all pairs in a row, if it is quick to see that they are pairs."""
    if isinstance(pairs, np.ndarray):
        return pairs.ravel().tolist() if pairs.shape[1:] == (2,) else None
    is_plain = isinstance(pairs, list | tuple) and set(map(type, pairs)) <= {list, tuple}
    return list(chain.from_iterable(pairs)) if is_plain and set(map(len, pairs)) == {2} else None


def _number_integers(ends: NDArray[np.int64]) -> tuple[NDArray[Any], Nodes]:
    numbers, firsts = intern(ends)
    return numbers.reshape(-1, 2), named(ends[firsts].tolist())


def _checked_ends(pairs: Iterable[Any], positions: dict[Hashable, int]) -> Iterator[int]:
    for row, pair in enumerate(pairs):
        try:
            tail, head = [] if isinstance(pair, str) else pair  # "ab" is no pair
            yield positions[tail]
            yield positions[head]
        except (TypeError, ValueError):
            raise InputError(f"pairs[{row}] is {pair!r}, not a pair of hashable names") from None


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
    parts = thread_count(threads, min(len(ends) // _ENDS_A_THREAD, _MOST_BITMAPS))
    cuts = [slice(len(ends) * k // parts, len(ends) * (k + 1) // parts) for k in range(parts)]
    bitmaps = np.zeros((parts, len(ends) // 4 + 1), np.uint8)
    largest = max(in_parallel(lambda part: _mark(ends[cuts[part]], bitmaps[part]), parts))
    if largest < 2 * len(ends):
        present = np.bitwise_or.reduce(bitmaps[:, : largest // 8 + 1])
        names = np.flatnonzero(np.unpackbits(present, bitorder="little").view(np.bool_))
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
def _mark(ends: NDArray[Any], bitmap: NDArray[np.uint8]) -> int:
    """Set each id's bit, and return the largest id, taken as unsigned. It may have had no place."""
    last, largest = unsigned(len(bitmap) - 1), unsigned(0)
    for end in ends:
        largest = max(largest, unsigned(end))
        bitmap[min(unsigned(end) >> unsigned(3), last)] |= 1 << (end & 7)
    return largest  # type: ignore[no-any-return]


@kernel
def _look_up(rank: NDArray[np.int32], ends: NDArray[Any], places: NDArray[np.int32]) -> None:
    for end in range(len(ends)):
        places[end] = rank[unsigned(ends[end])]
