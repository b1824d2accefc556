"""Evening out crowded bins two at a time, by Horowitz and Sahni's meeting in the middle.

With many items in a bin and sizes of many digits, a tight packing nearly always exists, but
neither a tree search nor a linear programme comes upon it.
"""

from random import Random

import numpy as np

from clew.solvers.packing.instance import Assignment, Bounds, Instance, Ints, Method

_MIN_CHANGES, _MAX_CHANGES = 12, 42
_NANOSECONDS_PER_SUM, _NANOSECONDS_PER_ROUND = 40, 150_000


def rebalance(instance: Instance, bounds: Bounds) -> Method:
    """Deal the items into as few bins as could hold them, and relieve the overfull ones."""
    sizes, random = instance.items(), Random(0)
    while bounds.open:
        used = bounds.lower
        turn, seat = np.divmod(np.arange(len(sizes)), used)
        bins = np.where(turn % 2, used - 1 - seat, seat).astype(np.int64)
        excess = np.full(used, -instance.capacity, np.int64)
        np.add.at(excess, bins, sizes)
        changes, misses = _MIN_CHANGES, 0
        while bounds.lower == used < bounds.upper:
            if excess.max() <= 0:
                bounds.offer(Assignment(sizes, bins, used))
                return
            full = int(excess.argmax())
            # Now and then any other bin will do, so that the last two are not stuck together.
            others = excess < (0 if random.random() < 0.75 else excess[full])
            other = random.choice(np.flatnonzero(others).tolist())
            items = np.flatnonzero((bins == full) | (bins == other))
            gains = np.where(bins[items] == full, sizes[items], -sizes[items])
            flipped = _best_exchange(gains, int(excess[full]), changes, random)
            bins[items[flipped]] ^= full ^ other
            excess[full] -= gains[flipped].sum()
            excess[other] += gains[flipped].sum()
            misses += bool(excess[other] > 0 and (excess[full] or used == 2))
            if misses > 2 and changes < _MAX_CHANGES:
                changes, misses = changes + 2, 0
            sums = 1 << min(changes, len(items)) // 2
            yield _NANOSECONDS_PER_SUM * sums + _NANOSECONDS_PER_ROUND + 2 * len(sizes)


def _best_exchange(gains: Ints, wanted: int, changes: int, random: Random) -> list[int]:
    """Items whose gains add up to little more than `wanted`, from so many possible changes.

    A change moves one item across. With items to spare, it swaps two of nearly the same size.
    """
    opposed = np.flatnonzero((gains[:-1] > 0) != (gains[1:] > 0)).tolist()
    spare = max(0, min(changes, len(gains) - changes))
    groups: list[list[int]] = []
    taken: set[int] = set()
    for item in random.sample(opposed, min(len(opposed), 3 * spare)):
        if len(groups) < spare and taken.isdisjoint((item, item + 1)):
            groups.append([item, item + 1])
            taken.update(groups[-1])
    singles = random.sample(range(len(gains)), min(len(gains), 2 * changes))
    groups += [[item] for item in singles if item not in taken][: changes - len(groups)]

    steps = [int(gains[group].sum()) for group in groups]
    half = len(steps) // 2
    left, right = _subset_sums(steps[:half]), _subset_sums(steps[half:])
    needs, offers = np.sort(wanted - left), np.sort(right)
    matches = offers[np.minimum(np.searchsorted(offers, needs), len(offers) - 1)]
    over = matches - needs
    best = over.view(np.uint64).argmin() if over.max() >= 0 else over.argmax()
    chosen = int((left == wanted - needs[best]).argmax())
    chosen |= int((right == matches[best]).argmax()) << half
    return [item for bit, group in enumerate(groups) if chosen >> bit & 1 for item in group]


def _subset_sums(steps: list[int]) -> Ints:
    """Entry i is the sum of the steps whose bits are set in i."""
    sums = np.zeros(1 << len(steps), np.int64)
    for bit, step in enumerate(steps):
        np.add(sums[: 1 << bit], step, out=sums[1 << bit : 2 << bit])
    return sums
