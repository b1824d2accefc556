"""For few items that leave little room: list every bin that is full enough, and choose among them.

The bins are listed by meeting in the middle, as in Schreiber and Korf's partitioning. With sizes of
many digits there are few of them, and a search item by item would take long to come upon each.
"""

import numpy as np

from clew._core import cancellation
from clew.solvers.packing.instance import Assignment, Bounds, Instance, Ints, Method, Resumable

MAX_COVERED_ITEMS = 42
_MAX_BINS = 1 << 21
_NANOSECONDS_PER_SUM, _NANOSECONDS_PER_CHOICE = 60, 6000


def exact_cover(instance: Instance, bounds: Bounds) -> Method:
    """Try for the lower bound, and raise it at each failure, until there are too many bins."""
    sizes = instance.items()
    while bounds.open:
        bins = bounds.lower
        waste = instance.waste(bins)
        yield _NANOSECONDS_PER_SUM << (len(sizes) + 1) // 2  # ahead, so cheaper methods go first
        if (listed := _full_bins(sizes, instance.capacity, waste)) is None:
            return
        chosen = yield from _choose(*listed, (1 << len(sizes)) - 1, waste)
        if chosen is None:
            bounds.prove(bins + 1)
        else:
            holds = np.array(chosen, np.int64)[:, None] >> np.arange(len(sizes)) & 1
            bounds.offer(Assignment(sizes, holds.argmax(axis=0), len(chosen)))


def _full_bins(sizes: Ints, capacity: int, waste: int) -> tuple[Ints, Ints] | None:
    """Each set of items that leaves at most `waste` of a bin, as a mask, and the room it leaves."""
    half = len(sizes) // 2
    negated, lows = _ascending_sums(-sizes[:half])
    sums, highs = _ascending_sums(sizes[half:])
    rooms = capacity + negated
    stops = np.searchsorted(sums, rooms, "right")
    matches = stops - np.searchsorted(sums, rooms - waste)
    if (total := int(matches.sum())) > _MAX_BINS:
        return None
    low = np.repeat(np.arange(len(rooms)), matches)
    high = (stops - np.cumsum(matches))[low] + np.arange(total)
    return lows[low] | highs[high] << half, rooms[low] - sums[high]


def _ascending_sums(sizes: Ints) -> tuple[Ints, Ints]:
    """The sum of every subset, and its mask. A stable sort merges two runs in linear time."""
    sums = masks = np.zeros(1, np.int64)
    for item, size in enumerate(sizes.tolist()):
        sums, masks = np.append(sums, sums + size), np.append(masks, masks | 1 << item)
        cancellation.check()
        order = np.argsort(sums, kind="stable")
        sums, masks = sums[order], masks[order]
    return sums, masks


def _choose(masks: Ints, rooms: Ints, items: int, spare: int) -> Resumable[list[int] | None]:
    """Masks that share out `items` and leave at most `spare` room. Each given one is eligible."""
    if not items:
        return []
    takes_largest = masks & (items & -items) != 0
    others, other_rooms = masks[~takes_largest], rooms[~takes_largest]
    for mask, room in zip(
        masks[takes_largest].tolist(), rooms[takes_largest].tolist(), strict=True
    ):
        yield _NANOSECONDS_PER_CHOICE + len(others)
        kept = np.flatnonzero((others & mask == 0) & (other_rooms <= spare - room))
        rest = yield from _choose(others[kept], other_rooms[kept], items ^ mask, spare - room)
        if rest is not None:
            return [mask, *rest]
    return None
