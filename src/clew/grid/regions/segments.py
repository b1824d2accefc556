"""Comparing every cell with its neighbours, a segment of a row at a time.

Within a segment, the cells that have a neighbour in some direction are one range, so the loop over
them needs no edge checks. Segments are short enough to stay in the cache for every direction.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from clew._core.jit import inline
from clew.grid.regions.connectivity import earlier_steps, squeezed_3d

Shape: TypeAlias = tuple[int, int, int]
#: A segment's layer, row and first column.
Segment: TypeAlias = tuple[int, int, int]
Steps: TypeAlias = NDArray[np.int64]

LENGTH = 2048


def layout(shape: tuple[int, ...], hops: int) -> tuple[Shape, Steps]:
    """Give a grid's shape in 3-D, and the steps to a cell's earlier neighbours."""
    solid = squeezed_3d(shape)
    steps = [step for step in earlier_steps(3, hops) if solid[0] > 1 or not step[0]]
    return solid, np.array(steps, np.int64)


@inline
def count(shape: Shape) -> int:
    """The number of segments."""
    return shape[0] * shape[1] * ((shape[2] + LENGTH - 1) // LENGTH)


@inline
def locate(shape: Shape, number: int) -> Segment:
    """Find a segment by its number in reading order."""
    line, piece = divmod(number, (shape[2] + LENGTH - 1) // LENGTH)
    return line // shape[1], line % shape[1], piece * LENGTH


@inline
def cells(shape: Shape, segment: Segment) -> tuple[int, int]:
    """The flat index of a segment's first cell, and of the one after its last."""
    z, y, x = segment
    start = (z * shape[1] + y) * shape[2] + x
    return start, start + min(LENGTH, shape[2] - x)


@inline
def with_neighbour(shape: Shape, segment: Segment, steps: Steps, step: int) -> tuple[int, int, int]:
    """The range of a segment's cells with a neighbour at `steps[step]`, and the offset to it."""
    (depth, height, width), (z, y, x) = shape, segment
    dz, dy, dx = steps[step, 0], steps[step, 1], steps[step, 2]
    start, end = cells(shape, segment)
    if not (0 <= z + dz < depth and 0 <= y + dy < height):
        return start, start, 0
    offset = (dz * height + dy) * width + dx
    return start + (x + dx < 0), end - (x + end - start + dx > width), offset
