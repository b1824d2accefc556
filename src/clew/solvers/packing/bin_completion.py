"""Korf's bin completion: a depth-first search that fills one whole bin after another.

It settles small problems at once, and needs no table as large as the capacity.
"""

import numpy as np

from clew._core.hash_table import home_slot, mix
from clew._core.jit import inline, kernel
from clew.solvers.packing.instance import Assignment, Bounds, Instance, Ints, Method, first_fitting

_SEARCHING, _FOUND, _EXHAUSTED = 0, 1, 2
_STEPS_PER_SLICE = 1 << 16
_NANOSECONDS_PER_STEP = 5
_INTERPRETED_SLOWDOWN = 64
_MEMO_SLOTS = 1 << 16


def bin_completion(instance: Instance, bounds: Bounds) -> Method:
    """Try for the lower bound, and raise it by one at each failure."""
    while bounds.open:
        bins = bounds.lower
        search = BinCompletion(instance, bins)
        while bounds.lower == bins and not search.advance(_STEPS_PER_SLICE):
            yield _STEPS_PER_SLICE * _NANOSECONDS_PER_STEP
        if search.assignment is not None:
            bounds.offer(search.assignment)
        else:
            bounds.prove(bins + 1)


class BinCompletion:
    """The search for a packing into `bins` bins, which must have room for the total.

    An instance of Python integers is searched by the same code, interpreted.
    """

    def __init__(self, instance: Instance, bins: int) -> None:
        self.assignment: Assignment | None = None
        self._stock = instance
        self._counts = instance.counts.copy()
        self._path = np.empty(int(instance.counts.sum()), np.int64)
        self._rooms = np.empty_like(self._path, instance.sizes.dtype)
        self._digits = _place_values(instance.counts)
        key = int(self._digits @ instance.counts)
        self._failures = np.zeros((min(key + 1, _MEMO_SLOTS), 2), instance.sizes.dtype)
        self._state = np.array([0, instance.waste(bins), key], instance.sizes.dtype)

    def advance(self, steps: int) -> bool:
        """Search on, and say whether the search is over. Then `assignment` holds any packing."""
        sizes, _, capacity = self._stock
        stack = self._path, self._rooms, self._state
        search = _search
        if sizes.dtype == object:
            search, steps = getattr(_search, "py_func", _search), steps // _INTERPRETED_SLOWDOWN
        status = search(sizes, self._counts, capacity, self._digits, self._failures, *stack, steps)
        if status == _FOUND:
            placed = sizes[self._path]
            bins = np.cumsum(self._rooms + placed == capacity, dtype=np.int64) - 1
            self.assignment = Assignment(placed, bins, int(bins[-1]) + 1)
        return status != _SEARCHING


def _place_values(counts: Ints) -> Ints:
    """Weights that turn what is left into one exact key, or zeros if no word can hold it."""
    if counts.dtype == object or np.log2(counts + 1).sum() > 62:
        return np.zeros_like(counts)
    return np.cumprod(counts + 1) // (counts + 1)


@inline
def _next_useful(sizes: Ints, counts: Ints, kind: int, needed: int) -> tuple[int, int]:
    """The first kind with items left from `kind` on, and the last one looked at.

    The first is `len(sizes)` unless it and the smaller kinds add up to `needed`.
    """
    while kind < len(sizes) and counts[kind] == 0:
        kind += 1
    last = kind
    while last < len(sizes) and needed > 0:
        needed -= sizes[last] * counts[last]
        last += 1
    return (kind if needed <= 0 else len(sizes)), last


@inline
def _dominated(
    sizes: Ints, counts: Ints, capacity: int, path: Ints, rooms: Ints, depth: int
) -> bool:
    """Whether a larger item could replace one in the last bin, which would be no worse."""
    room = rooms[depth - 1]
    for step in range(depth - 1, 0, -1):
        size = sizes[path[step]]
        if rooms[step] + size == capacity:
            break
        larger = path[step] - 1
        while larger >= 0 and sizes[larger] - size <= room:
            if counts[larger] > 0:
                return True
            larger -= 1
    return False


@kernel
def _search(
    sizes: Ints,
    counts: Ints,
    capacity: int,
    digits: Ints,
    failures: Ints,
    path: Ints,
    rooms: Ints,
    state: Ints,
    steps: int,
) -> int:
    """Place items, largest first in each bin. `rooms[i]` is what `path[i]` leaves of its bin.

    `spare` is the room that may still be wasted. A row of `failures` holds the key of some
    items, and the spare room with which they could not be packed.
    """
    depth, spare, key = state[0], state[1], state[2]
    none = len(sizes)
    while steps > 0:
        kind, room, closes = none, 0, True
        if depth > 0:
            room = rooms[depth - 1]
            first = first_fitting(sizes, path[depth - 1], room)
            kind, last = _next_useful(sizes, counts, first, room - spare)
            steps -= 4 + last - first
            closes = kind == none and room <= spare
            closes = closes and not _dominated(sizes, counts, capacity, path, rooms, depth)
        if closes:
            if depth == len(path):
                return _FOUND
            slot = home_slot(mix(key), len(failures)) if key else 0
            if key == 0 or failures[slot, 0] != key or failures[slot, 1] < spare - room:
                spare -= room
                room = capacity
                kind, last = _next_useful(sizes, counts, 0, 0)
                steps -= last >> 2

        while kind == none:
            depth -= 1
            undone = path[depth]
            counts[undone] += 1
            key += digits[undone]
            room = rooms[depth] + sizes[undone]
            if room == capacity:  # the largest item left fits in no bin
                if depth == 0:
                    return _EXHAUSTED
                slot = home_slot(mix(key), len(failures)) if key else 0
                failures[slot, 0], failures[slot, 1] = key, spare
                spare += rooms[depth - 1]
            elif rooms[depth] > 0:  # no smaller items can do better than an exact fit
                kind, last = _next_useful(sizes, counts, undone + 1, room - spare)
                steps -= last - undone

        path[depth], rooms[depth] = kind, room - sizes[kind]
        depth += 1
        counts[kind] -= 1
        key -= digits[kind]
    state[0], state[1], state[2] = depth, spare, key
    return _SEARCHING
