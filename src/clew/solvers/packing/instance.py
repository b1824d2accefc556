"""What the packing methods share: the items, a packing of them, and the bounds so far."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from clew._core.jit import inline

Ints: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.float64]
Answer = TypeVar("Answer")
#: A method yields after each slice the work done, in rough nanoseconds. The figures are
#: counted, not timed, so that methods take turns in the same way on every run.
Method: TypeAlias = Iterator[int]
Resumable: TypeAlias = Generator[int, None, Answer]


class Instance(NamedTuple):
    """Items to pack: `counts[kind]` of size `sizes[kind]`, the sizes distinct and descending."""

    sizes: Ints
    counts: Ints
    capacity: int

    @classmethod
    def of(cls, sizes: Ints, capacity: int) -> "Instance":
        negated, counts = np.unique(-sizes, return_counts=True)
        return cls(-negated, counts.astype(sizes.dtype), capacity)

    @property
    def total(self) -> int:
        return int(self.sizes @ self.counts)

    def items(self) -> Ints:
        """The size of every item, descending."""
        return np.repeat(self.sizes, self.counts)

    def waste(self, bins: int) -> int:
        """The room left over when the items fill this many bins."""
        return bins * self.capacity - self.total


class Assignment(NamedTuple):
    """A packing: an item of size `sizes[i]` lies in bin `bins[i]`, and `used` bins hold items."""

    sizes: Ints
    bins: Ints
    used: int

    def beside(self, other: "Assignment") -> "Assignment":
        """These bins and the other's."""
        return Assignment(
            np.concatenate((self.sizes, other.sizes)),
            np.concatenate((self.bins, other.bins + self.used)),
            self.used + other.used,
        )


NOTHING_ASSIGNED = Assignment(np.empty(0, np.int64), np.empty(0, np.int64), 0)


@dataclass
class Bounds:
    """No packing has fewer than `lower` bins, and only one with fewer than `upper` is wanted."""

    lower: int
    upper: int
    best: Assignment | None = None

    @property
    def open(self) -> bool:
        return self.lower < self.upper

    def offer(self, assignment: Assignment) -> None:
        if assignment.used < self.upper:
            self.best, self.upper = assignment, assignment.used

    def prove(self, lower: int) -> None:
        self.lower = max(self.lower, lower)


@inline
def first_fitting(sizes: Ints, kind: int, room: int) -> int:
    """The first kind from `kind` on whose size is at most `room`, or else `len(sizes)`."""
    end = len(sizes)
    while kind < end:
        middle = (kind + end) >> 1
        if sizes[middle] > room:
            kind = middle + 1
        else:
            end = middle
    return kind
