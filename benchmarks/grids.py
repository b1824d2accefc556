"""Seeded grids of the kinds that the benchmarks share. True is open ground, or foreground."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

Shape = tuple[int, ...]
Mask = NDArray[np.bool_]


def noise(shape: Shape, density: float = 0.5, seed: int = 0) -> Mask:
    """Each cell is true with probability `density`."""
    return np.random.default_rng(seed).random(shape, np.float32) < density


def terrain(shape: Shape, scale: int = 32, seed: int = 0) -> NDArray[np.float32]:
    """Smooth hills between 0 and 1, about `scale` cells across."""
    heights = np.random.default_rng(seed).random([n // scale + 2 for n in shape], np.float32)
    for axis, length in enumerate(shape):
        knot, offset = np.divmod(np.arange(length), scale)
        share = (offset / scale).astype(np.float32).reshape([-1] + [1] * (len(shape) - axis - 1))
        heights = heights.take(knot, axis) * (1 - share) + heights.take(knot + 1, axis) * share
    return heights


def blobs(shape: Shape, scale: int = 32, seed: int = 0) -> Mask:
    """Rounded islands that cover half of the grid."""
    return terrain(shape, scale, seed) > 0.5


def patches(shape: Shape, values: int = 8, scale: int = 32, seed: int = 0) -> NDArray[np.uint8]:
    """A many-valued image of smooth bands, like a segmentation."""
    return (terrain(shape, scale, seed) * values).astype(np.uint8)


def speckles(shape: Shape, values: int = 4, seed: int = 0) -> NDArray[np.uint8]:
    """A many-valued image of independent cells."""
    return np.random.default_rng(seed).integers(0, values, shape, np.uint8)


def open_ground(shape: Shape) -> Mask:
    """No walls at all."""
    return np.ones(shape, np.bool_)


def checkerboard(shape: Shape) -> Mask:
    """As many side-connected regions as a grid can hold."""
    return np.asarray(sum(np.indices(shape, np.int32, sparse=True)) % 2 == 0)


def spiral(shape: Shape) -> Mask:
    """One corridor, a cell wide, that winds from (0, 0) to the middle of a 2-D grid."""
    rows, columns = np.indices(shape, np.int32, sparse=True)
    ring = np.minimum(
        np.minimum(rows, shape[0] - 1 - rows), np.minimum(columns, shape[1] - 1 - columns)
    )
    grid: Mask = ring % 2 == 0
    turns = np.arange((min(shape) - 1) // 2)
    grid[turns + 1, turns] ^= True  # cut each ring, and join it to the next one in
    return grid


def maze(shape: Shape, seed: int = 0) -> Mask:
    """A maze of long winding corridors, carved depth first: one route between any two cells.

    Cells whose coordinates are all even are open, (0, 0) among them.
    """
    # A border of cells that count as carved replaces edge checks.
    padded = np.pad(np.zeros(shape, np.uint8), 2, constant_values=1)
    steps = [sign * stride for stride in padded.strides for sign in (1, -1)]
    orders = np.random.default_rng(seed).permuted(np.tile(steps, (1009, 1)), axis=1).tolist()
    picks = iter(np.random.default_rng(seed + 1).integers(0, len(orders), padded.size).tolist())
    carved = bytearray(padded.tobytes())
    stack = [2 * sum(padded.strides)]
    carved[stack[0]] = 1
    while stack:
        here = stack[-1]
        for step in orders[next(picks)]:
            if not carved[here + 2 * step]:
                carved[here + step] = carved[here + 2 * step] = 1
                stack.append(here + 2 * step)
                break
        else:
            stack.pop()
    inside = (slice(2, -2),) * len(shape)
    return np.frombuffer(carved, np.bool_).reshape(padded.shape)[inside].copy()
