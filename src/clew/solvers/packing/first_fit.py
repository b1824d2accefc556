"""First-fit decreasing and minimum bin slack, which both fill one bin at a time."""

import numpy as np

from clew._core.jit import inline, kernel
from clew._core.polling import poll_after
from clew.solvers.packing.instance import Assignment, Instance, Ints, first_fitting


def first_fit(instance: Instance, tries: int) -> Assignment:
    """Give each bin the largest item left and the fullest of its first `tries` completions.

    One try is first-fit decreasing, and many are Gupta and Ho's minimum bin slack.
    """
    sizes, counts, capacity = instance
    kinds, bins, path = np.empty((3, int(counts.sum())), np.int64)
    onward = np.arange(len(sizes) + 1, dtype=np.int64)
    used = _first_fit(sizes, counts.copy(), capacity, tries, onward, path, kinds, bins)
    return Assignment(sizes[kinds], bins, used)


@inline
def _next_available(counts: Ints, onward: Ints, kind: int) -> int:
    """The first kind from `kind` on with an item left. `onward` skips those used up for good."""
    while kind < len(counts) and counts[kind] == 0:
        onward[kind] = onward[onward[kind]]
        kind = max(kind + 1, onward[kind])
    return kind


@kernel
def _first_fit(
    sizes: Ints,
    counts: Ints,
    capacity: int,
    tries: int,
    onward: Ints,
    path: Ints,
    kinds: Ints,
    bins: Ints,
) -> int:
    placed = used = largest = steps = 0
    while placed < len(kinds):
        kind = largest = _next_available(counts, onward, largest)
        room = least_room = capacity
        depth = chosen = 0
        tries_left = tries
        while True:
            while kind < len(sizes):
                path[depth] = kind
                depth += 1
                counts[kind] -= 1
                room -= sizes[kind]
                kind = _next_available(counts, onward, first_fitting(sizes, kind, room))
            if room < least_room:
                least_room, chosen = room, depth
                for step in range(depth):
                    kinds[placed + step] = path[step]
            tries_left -= 1
            steps = poll_after(steps + depth)
            while depth > 0 and kind == len(sizes):
                depth -= 1
                counts[path[depth]] += 1
                room += sizes[path[depth]]
                if depth > 0 and tries_left > 0 and least_room > 0:
                    kind = _next_available(counts, onward, path[depth] + 1)
            if depth == 0:
                break
        for item in range(placed, placed + chosen):
            bins[item] = used
            counts[kinds[item]] -= 1
            if counts[kinds[item]] == 0:
                onward[kinds[item]] = kinds[item] + 1
        placed += chosen
        used += 1
    return used
