"""Patterns, the ways to fill one bin, kept as the sparse columns of a linear programme."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from clew._core.jit import inline, kernel
from clew.solvers.packing.instance import Assignment, Instance, Ints

#: Entry (a, b) is true if kinds a and b may not share a bin.
Conflicts = NDArray[np.bool_]
NO_PAIR = (-1, -1, -1)


class Patterns(NamedTuple):
    """Pattern p holds `copies[e]` items of `kinds[e]`, for e in `starts[p]:starts[p + 1]`."""

    starts: Ints
    kinds: Ints
    copies: Ints

    @classmethod
    def blank(cls, patterns: int, entries: int) -> "Patterns":
        """Room for a kernel to write patterns in."""
        starts = np.zeros(patterns + 1, np.int64)
        return cls(starts, np.empty(entries, np.int64), np.empty(entries, np.int64))

    @property
    def size(self) -> int:
        return len(self.starts) - 1

    def first(self, patterns: int) -> "Patterns":
        end = self.starts[patterns]
        return Patterns(self.starts[: patterns + 1], self.kinds[:end], self.copies[:end])

    def then(self, other: "Patterns") -> "Patterns":
        return Patterns(
            np.concatenate((self.starts, other.starts[1:] + self.starts[-1])),
            np.concatenate((self.kinds, other.kinds)),
            np.concatenate((self.copies, other.copies)),
        )


def filled(
    patterns: Patterns, chosen: Ints, times: Ints, instance: Instance
) -> tuple[Assignment, Ints]:
    """Fill `times[i]` bins with pattern `chosen[i]` while items last. Also count the rest."""
    counts = instance.counts.copy()
    kinds, bins = np.empty((2, int(counts.sum())), np.int64)
    items, used = _fill(patterns, chosen, times, counts, kinds, bins)
    return Assignment(instance.sizes[kinds[:items]], bins[:items], used), counts


def carried(
    patterns: Patterns,
    chosen: Ints,
    renamed: Ints,
    pair: tuple[int, int, int],
    instance: Instance,
    conflicts: Conflicts,
    waste: int,
) -> tuple[Patterns, Ints]:
    """Adapt `chosen` patterns to another instance. Return the valid ones, and their places.

    `renamed` maps each old kind to its new number, or to -1. `pair` is two old kinds and the
    new kind that they make when joined.
    """
    kept = Patterns.blank(len(chosen), len(patterns.kinds) + len(chosen))
    places = np.empty(len(chosen), np.int64)
    count = _carry(patterns, chosen, renamed, pair, instance, conflicts, waste, kept, places)
    return kept.first(count), places[:count]


@inline
def clashes(conflicts: Conflicts, kinds: Ints, begin: int, end: int, kind: int, many: int) -> bool:
    """Whether `many` items of `kind` conflict with each other or with `kinds[begin:end]`."""
    found = many > 1 and conflicts[kind, kind]
    for entry in range(begin, end):
        found |= conflicts[kind, kinds[entry]]
    return bool(found)


@kernel
def _carry(
    patterns: Patterns,
    chosen: Ints,
    renamed: Ints,
    pair: tuple[int, int, int],
    instance: Instance,
    conflicts: Conflicts,
    waste: int,
    new: Patterns,
    places: Ints,
) -> int:
    (starts, kinds, copies), (sizes, counts, capacity) = patterns, instance
    left, right, joined = pair
    kept = 0
    for place in range(len(chosen)):
        first, last = starts[chosen[place]], starts[chosen[place] + 1]
        lefts = rights = joins = 0
        for entry in range(first, last):
            lefts += copies[entry] * (kinds[entry] == left)
            rights += copies[entry] * (kinds[entry] == right)
            joins += copies[entry] * (renamed[kinds[entry]] == joined)
        joining = int(lefts > (left == right) and rights > 0)

        begin = end = new.starts[kept]
        room, valid = capacity, True
        for entry in range(first, last + 1):
            if entry < last:
                old = kinds[entry]
                kind = renamed[old]
                many = copies[entry] - joining * (int(old == left) + int(old == right))
                many *= kind != joined
            else:
                kind, many = joined, joins + joining
            if kind >= 0 and many > 0:
                many = min(many, counts[kind])
                valid &= not clashes(conflicts, new.kinds, begin, end, kind, many)
                new.kinds[end], new.copies[end] = kind, many
                end += 1
                room -= many * sizes[kind]
        if valid and end > begin and room <= waste:
            places[kept] = place
            kept += 1
            new.starts[kept] = end
    return kept


@kernel
def _fill(
    patterns: Patterns, chosen: Ints, times: Ints, counts: Ints, placed: Ints, bins: Ints
) -> tuple[int, int]:
    starts, kinds, copies = patterns
    items = used = 0
    for place in range(len(chosen)):
        entries = range(starts[chosen[place]], starts[chosen[place] + 1])
        repeats = times[place]
        for entry in entries:
            repeats = min(repeats, counts[kinds[entry]] // copies[entry])
        for _ in range(repeats):
            for entry in entries:
                counts[kinds[entry]] -= copies[entry]
                for _ in range(copies[entry]):
                    placed[items], bins[items] = kinds[entry], used
                    items += 1
            used += 1
    return items, used
