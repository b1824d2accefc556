"""Joining regions across seams: between chunks, and between the two ends of a wrapped axis.

A grid in memory is the case of one chunk, which on a wrapped axis is its own neighbour.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import unsigned
from clew._core.jit import kernel
from clew._core.polling import poll_after
from clew._core.slabs import copied
from clew.grid.regions.connectivity import Step, earlier_steps
from clew.grid.regions.contacts import count_pairs
from clew.grid.regions.ranks import off_thread
from clew.grid.regions.renumber import first_cells
from clew.grid.regions.union_find import Labels, number_trees, unite

#: Two lists of labels, in which those at the same index belong to one region.
Pairs: TypeAlias = tuple[Labels, Labels]

# A chunk's cells on the side that a step of 0, 1 or -1 leads to.
_SIDE = (slice(None), slice(-1, None), slice(1))


class Faces(NamedTuple):
    """What a chunk shows to its neighbours."""

    #: For each axis with a seam, labels of which only the two ends on that axis are read.
    labels: Mapping[int, Labels]
    #: The value of the cells with each label from 1 on.
    values: NDArray[Any]


def join_ends(
    grid: NDArray[Any], labels: Labels, count: int, hops: int, wrap: Sequence[bool]
) -> tuple[Labels, int]:
    """Make the table that merges the regions of a grid in memory across its wrapped axes."""
    values = off_thread(lambda: grid.ravel()[first_cells(labels, count)], count)
    faces = Faces(dict.fromkeys(range(grid.ndim), labels), values)
    seams = earlier_chunks((0,) * grid.ndim, (1,) * grid.ndim, hops, wrap)
    return merging_table(count, [touching_labels(faces, faces, way, hops) for way, _ in seams])


def earlier_chunks(
    place: Step, chunks: Sequence[int], hops: int, wrap: Sequence[bool]
) -> Iterator[tuple[Step, Step]]:
    """Give the direction and the place of each earlier neighbour, in a grid of so many chunks."""
    for direction in earlier_steps(len(place), hops):
        other = np.add(place, direction)
        if ((other % chunks == other) | wrap).all():
            yield direction, tuple((other % chunks).tolist())


def touching_labels(here: Faces, there: Faces, direction: Step, hops: int) -> Pairs:
    """Pair the labels of equal neighbours in a chunk and in the one that lies in `direction`."""
    if not len(here.values) or not len(there.values):
        return np.empty(0, np.int32), np.empty(0, np.int32)
    axis = next(axis for axis, step in enumerate(direction) if step)
    ours, theirs = (
        copied(faces.labels[axis][tuple(_SIDE[sign * step] for step in direction)].squeeze(axis))
        for faces, sign in ((here, 1), (there, -1))
    )
    # Within the seam, a step may also go along any axis that `direction` leaves alone.
    free = [(0,) if step else (-1, 0, 1) for step in (1, 1, *np.delete(direction, axis))][-3:]
    spare_hops = hops - np.count_nonzero(direction)
    steps = np.array([step for step in product(*free) if 3 - step.count(0) <= spare_hops])
    *_, height, width = 1, *ours.shape
    pairs = count_pairs(ours, theirs, (1, height, width), steps, 1).pairs

    def equal() -> Pairs:
        ones, others = pairs[here.values[pairs[:, 0] - 1] == there.values[pairs[:, 1] - 1]].T
        return ones.astype(np.int32), others.astype(np.int32)

    return off_thread(equal, len(pairs))


def merging_table(count: int, seams: Sequence[Pairs]) -> tuple[Labels, int]:
    """Make the table that gives paired labels one number, keeping their order. Count the rest."""
    table = np.empty(count + 1, np.int32)
    _make_roots(table)
    for ones, others in seams:
        _unite_pairs(table, ones, others)
    return table, number_trees(table, 1, len(table), 0)


@kernel
def _make_roots(parents: Labels) -> None:
    steps = 0
    for node in range(len(parents)):
        parents[node] = node
        steps = poll_after(steps + 1)


@kernel
def _unite_pairs(parents: Labels, ones: Labels, others: Labels) -> None:
    steps = 0
    for pair in range(len(ones)):
        unite(parents, unsigned(ones[pair]), unsigned(others[pair]))
        steps = poll_after(steps + 4)
