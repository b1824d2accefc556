"""Distances where there are no walls: each axis can then be settled in turn."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from clew._core import array_checks
from clew._core.bits import select, unsigned
from clew._core.jit import inline, kernel
from clew._core.simd import vector
from clew._run.threads import in_parallel, thread_count

Steps: TypeAlias = NDArray[np.int32]

#: Stands for "no source on this line". The sides of the grid must add up to less.
FAR = 2**29

_LANES = 16
_CELLS_PER_THREAD = 2**19


def swept_distances(sources: NDArray[np.bool_], moves: str, threads: int | None) -> NDArray[Any]:
    """Measure from each cell to the nearest true one, by side, king or octile moves.

    There must be one such cell at least, and more than one cell in all.
    """
    shape = sources.squeeze().shape
    parts = thread_count(threads, sources.size // _CELLS_PER_THREAD)
    steps: NDArray[Any] = np.empty(sources.size, np.int32)

    def share(work: Callable[..., None], total: int, *arguments: object) -> None:
        in_parallel(lambda i: work(*arguments, total * i // parts, total * (i + 1) // parts), parts)

    marks = array_checks.flat(sources).view(np.uint8)
    share(_along_rows, sources.size // shape[-1], marks, steps, shape[-1])
    lengths: NDArray[Any] = np.ones(3, np.int32)
    if moves == "octile":
        steps, lengths = steps.astype(np.float64), np.sqrt([1, 2, 3])
    for axis in reversed(range(len(shape) - 1)):
        stride = math.prod(shape[axis + 1 :])
        if moves == "sides":
            share(_across_rows, sources.size // shape[axis], steps, shape[axis], stride)
        else:
            share(
                _slanting, math.prod(shape[:axis]), steps, lengths, shape[axis], stride, shape[-1]
            )
    return steps.reshape(sources.shape)


@kernel
def _along_rows(marks: NDArray[np.uint8], steps: Steps, columns: int, first: int, end: int) -> None:
    """Measure to the nearest source in the same row, from the left and then from the right."""
    lanes = vector.lane_numbers(np.int32, _LANES)
    whole = columns - columns % _LANES
    for start in range(first * columns, end * columns, columns):
        carry = vector.splat(FAR, np.int32, _LANES)
        for at in range(start, start + whole, _LANES):
            near = vector.select(vector.load(marks, at, _LANES) != 0, -lanes, FAR)
            near = _running_minimum(near, -1) + lanes
            vector.store(steps, at, vector.minimum(near, carry + (lanes + 1)))
            carry = _carried(carry, near, _LANES - 1)
        gap = vector.lane(carry, 0)
        for at in range(start + whole, start + columns):
            steps[unsigned(at)] = gap = select(marks[unsigned(at)] != 0, 0, gap + 1)
        gap = FAR
        for at in range(start + columns - 1, start + whole - 1, -1):
            steps[unsigned(at)] = gap = min(steps[unsigned(at)], gap + 1)
        carry = vector.splat(gap, np.int32, _LANES)
        for at in range(start + whole - _LANES, start - 1, -_LANES):
            near = _running_minimum(vector.load(steps, at, _LANES) + lanes, 1) - lanes
            vector.store(steps, at, vector.minimum(near, carry + (_LANES - lanes)))
            carry = _carried(carry, near, 0)


@inline
def _carried(carry: vector.Vector, near: vector.Vector, edge: int) -> vector.Vector:
    """Give every lane the distance at a vector's far edge, without waiting for what it stores."""
    own = vector.shuffle(near, vector.splat(edge, np.uint32, _LANES))
    return vector.minimum(carry + _LANES, own)


@inline
def _running_minimum(values: vector.Vector, side: int) -> vector.Vector:
    """Give each lane the least of itself and all the lanes before it (-1) or after it (1)."""
    lanes = vector.lane_numbers(np.int32, _LANES)
    for doubling in range(4):
        order = vector.minimum(vector.maximum(lanes + (side << doubling), 0), _LANES - 1)
        values = vector.minimum(values, vector.shuffle(values, vector.convert(order, np.uint32)))
    return values


@kernel
def _across_rows(steps: Steps, length: int, stride: int, first: int, end: int) -> None:
    """Sweep there and back along the lines `first` to `end` of an axis, side by side."""
    while first < end:
        block, line = divmod(first, stride)
        start, width = block * length * stride + line, min(end - first, stride - line)
        for at in range(start + stride, start + length * stride, stride):
            _step_from(steps, at - stride, at, width, np.int32(1))
        for at in range(start + (length - 2) * stride, start - 1, -stride):
            _step_from(steps, at + stride, at, width, np.int32(1))
        first += width


@kernel
def _slanting(
    steps: NDArray[Any], lengths: NDArray[Any], length: int, stride: int, columns: int,
    first: int, end: int,
) -> None:  # fmt: skip
    """Sweep there and back through the blocks `first` to `end`, with diagonal steps too.

    A block is `length` rows or layers of `stride` cells, each of which is settled within itself.
    """
    for block in range(first, end):
        for turn in range(1, 2 * length - 1):
            start = (block * length + min(turn, 2 * length - 2 - turn)) * stride
            before = start - stride if turn < length else start + stride
            for row in range(0, stride, columns):
                for near in range(max(row - columns, 0), min(row + columns + 1, stride), columns):
                    for side in range(-1, 2):
                        source, target = before + near + (side > 0), start + row + (side < 0)
                        step = lengths[(near != row) + abs(side)]
                        _step_from(steps, source, target, columns - abs(side), step)


@inline
def _step_from(steps: NDArray[Any], source: int, target: int, width: int, step: Any) -> None:
    for at in range(width):
        here = unsigned(target + at)
        onward = steps.dtype.type(steps[unsigned(source + at)] + step)
        steps[here] = select(onward < steps[here], onward, steps[here])
