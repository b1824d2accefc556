"""The chamfer distance transform: where there are no walls, each axis is swept in turn."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from clew._core import array_checks
from clew._core.bits import select, unsigned
from clew._core.jit import inline, kernel
from clew._core.polling import poll_after
from clew._core.simd import vector
from clew._core.slabs import copied
from clew._run.threads import in_parallel, share, thread_count
from clew.grid.moves import Moves

Steps: TypeAlias = NDArray[np.int32]

_FAR = 2**29  # stands for "no source on this line"
_LONGEST_SIDE = 2**24  # a line is swept between polls
_WORTH_SWEEPING = 2048  # cells; below that, a search is done before the sweeps are set up
_LANES = 16
_CELLS_PER_THREAD = 2**19


def suits(shape: array_checks.Shape, moves: Moves) -> bool:
    """Tell whether `chamfer_distances` would serve a grid that has no walls."""
    return (
        math.prod(shape) >= _WORTH_SWEEPING
        and max(shape) <= _LONGEST_SIDE
        and moves.metric is not None
        and moves.shortest == 1
    )


def chamfer_distances(
    sources: NDArray[np.bool_], moves: Moves, threads: int | None
) -> NDArray[Any]:
    """Measure from each cell to the nearest true one, of which there must be one at least."""
    shape = sources.squeeze().shape
    parts = thread_count(threads, sources.size // _CELLS_PER_THREAD)
    steps: NDArray[Any] = np.empty(sources.size, np.int32)

    def sweep(work: Callable[..., None], total: int, *arguments: object) -> None:
        in_parallel(lambda part: work(*arguments, *share(total, part, parts)), parts)

    marks = array_checks.flat(sources).view(np.uint8)
    sweep(_along_rows, sources.size // shape[-1], marks, steps, shape[-1])
    lengths: NDArray[Any] = np.ones(3, np.int32)
    if moves.metric == "octile":
        steps, lengths = copied(steps, np.float64), np.sqrt([1, 2, 3])
    for axis in reversed(range(len(shape) - 1)):
        stride = math.prod(shape[axis + 1 :])
        if moves.metric == "taxicab":
            sweep(_across_rows, sources.size // shape[axis], steps, shape[axis], stride)
        else:
            blocks = math.prod(shape[:axis])
            sweep(_diagonally, blocks, steps, lengths, shape[axis], stride, shape[-1])
    if not moves.is_unit and steps.dtype != np.float64:
        steps = copied(steps, np.float64)
    return steps.reshape(sources.shape)


@kernel
def _along_rows(marks: NDArray[np.uint8], steps: Steps, columns: int, first: int, end: int) -> None:
    """Measure to the nearest source in the same row, from the left and then from the right."""
    lanes = vector.lane_numbers(np.int32, _LANES)
    whole, work = columns - columns % _LANES, 0
    for start in range(first * columns, end * columns, columns):
        work = poll_after(work + 1 + columns // 8)
        carry = vector.splat(_FAR, np.int32, _LANES)
        for at in range(start, start + whole, _LANES):
            near = vector.select(vector.load(marks, at, _LANES) != 0, -lanes, _FAR)
            near = _running_minimum(near, -1) + lanes
            vector.store(steps, at, vector.minimum(near, carry + (lanes + 1)))
            carry = _carried(carry, near, _LANES - 1)
        gap = vector.lane(carry, 0)
        for at in range(start + whole, start + columns):
            steps[unsigned(at)] = gap = select(marks[unsigned(at)] != 0, 0, gap + 1)
        gap = _FAR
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
    work = 0
    while first < end:
        block, line = divmod(first, stride)
        start = block * length * stride + line
        width = min(end - first, stride - line, _LONGEST_SIDE)
        for at in range(start + stride, start + length * stride, stride):
            _step_from(steps, at - stride, at, width, np.int32(1))
            work = poll_after(work + 1 + width // 8)
        for at in range(start + (length - 2) * stride, start - 1, -stride):
            _step_from(steps, at + stride, at, width, np.int32(1))
            work = poll_after(work + 1 + width // 8)
        first += width


@kernel
def _diagonally(
    steps: NDArray[Any], lengths: NDArray[Any], length: int, stride: int, columns: int,
    first: int, end: int,
) -> None:  # fmt: skip
    """Sweep there and back through the blocks `first` to `end`, with diagonal steps too.

    A block is `length` rows or layers of `stride` cells, each of which is settled within itself.
    """
    work = 0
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
                        work = poll_after(work + 1 + columns // 8)


@inline
def _step_from(steps: NDArray[Any], source: int, target: int, width: int, step: Any) -> None:
    for at in range(width):
        here = unsigned(target + at)
        onward = steps.dtype.type(steps[unsigned(source + at)] + step)
        steps[here] = select(onward < steps[here], onward, steps[here])
