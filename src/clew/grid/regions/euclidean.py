"""The exact Euclidean distance transform, one axis at a time.

Along the first axis, two sweeps count the cells to the nearest false one. Along each further axis,
a line of squared distances f becomes `min(f[j] + (spacing * (i - j)) ** 2 for j in line)`. Where
distances are short, that minimum is taken directly over a widening window, many cells at once.
Otherwise it is read off the lower envelope of the parabolas, as Felzenszwalb and Huttenlocher do.
"""

import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from clew._core import array_checks
from clew._core.bits import select, unsigned
from clew._core.jit import inline, kernel
from clew._core.polling import poll_after
from clew._run.threads import in_parallel, share, thread_count

Floats: TypeAlias = NDArray[np.float64]
Gaps: TypeAlias = NDArray[np.uint32]

#: A gap from this up means that the line has no false cell. Adding a line's length cannot wrap it.
_NO_GAP = 2**31
_CELLS_PER_THREAD = 2**16
#: Vectorised loops cannot poll, so they take a long line in pieces of this many cells.
_PIECE = 2**16
#: How many cells of a line share one window.
_BLOCK = 64
#: The widest window, and the average width from which the envelope is cheaper.
_WIDEST, _AFFORDABLE = 256, 80
_MARGIN = _WIDEST + _BLOCK + 8
#: How many columns are copied out of a layer together, which is a cache line of them.
_COLUMNS = 16


def euclidean_distances(
    mask: ArrayLike, spacing: array_checks.Spacing = None, *, threads: int | None = None
) -> NDArray[np.float32]:
    """Measure the straight line from each true cell to the nearest false one, exactly. O(cells).

    The edge of the grid does not count as false, so with no false cell every distance is `inf`.

    Args:
        spacing: the distance between neighbouring cells along each axis; by default, 1.

    >>> euclidean_distances([[0, 1], [1, 1]], spacing=(3, 4)).tolist()
    [[0.0, 4.0], [3.0, 5.0]]
    """
    grid = array_checks.mask(mask, "mask")
    lengths = array_checks.spacing(spacing, grid.ndim)
    parts = thread_count(threads, grid.size // _CELLS_PER_THREAD)
    distances = np.empty(grid.shape, np.float32)
    if not grid.size:
        return distances
    # An image is taken as a volume whose layers have one row each.
    axes = [axis for axis in zip(grid.shape, lengths, strict=True) if axis[0] > 1]
    while len(axes) < 3:
        axes.insert(1, (1, 1.0))
    (depth, height, width), steps = zip(*axes, strict=True)
    cells, gaps = array_checks.flat(grid, np.dtype(np.uint8)), distances.ravel().view(np.uint32)
    area = height * width

    def transform(part: int) -> None:
        stride = (max(height, width) + 2 * _MARGIN) | 8  # lines must not share their cache sets
        lines = np.empty((min(width, _COLUMNS) if height > 1 else 1, stride))
        scratch = lines, np.empty(stride), np.empty(stride, np.int32), np.empty(area * (height > 1))
        layers = share(depth, part, min(parts, depth))
        _transform_layers(gaps, height, width, steps, *layers, *scratch)

    in_parallel(lambda part: _count_gaps(cells, gaps, area, *share(area, part, parts)), parts)
    in_parallel(transform, min(parts, depth))
    return distances


@kernel
def _count_gaps(cells: NDArray[np.uint8], gaps: Gaps, area: int, first: int, stop: int) -> None:
    """Count the layers to the nearest false cell, for a layer's places from `first` to `stop`."""
    work = 0
    for low in range(first, stop, _PIECE):
        length = min(_PIECE, stop - low)
        for cell in range(low, low + length):
            gaps[unsigned(cell)] = _NO_GAP if cells[unsigned(cell)] else 0
        for start in range(low + area, len(gaps), area):
            before, here, inside = gaps[start - area :], gaps[start:], cells[start:]
            for at in range(length):
                here[at] = select(inside[at] != 0, np.uint32(before[at] + 1), np.uint32(0))
            work = poll_after(work + 1 + length // 8)
        for start in range(len(gaps) - 2 * area + low, -1, -area):
            after, here = gaps[start + area :], gaps[start:]
            for at in range(length):
                here[at] = min(here[at], np.uint32(after[at] + 1))
            work = poll_after(work + 1 + length // 8)


@kernel
def _transform_layers(
    gaps: Gaps, height: int, width: int, steps: tuple[float, float, float], first: int, stop: int,
    lines: Floats, least: Floats, hull: NDArray[np.int32], layer: Floats,
) -> None:  # fmt: skip
    """Replace the gaps of some layers by float32 distances. The last four arguments are scratch."""
    work, area = 0, height * width
    for corner in range(first * area, stop * area, area):
        if height > 1:
            work = _transform_columns(gaps[corner:], width, steps, lines, least, hull, layer, work)
        for row in range(0, area, width):
            for left in range(0, width, _PIECE):
                line, cells = lines[0, _MARGIN + left :], min(_PIECE, width - left)
                if height > 1:
                    _copy(layer[row + left :], line, cells)
                else:
                    source = gaps[corner + left :]
                    for x in range(cells):
                        line[x] = _squared(source[x], steps[0])
                work = poll_after(work + cells // 4)
            work = _transform_line(lines[0], width, steps[2] ** 2, least, hull, work)
            for left in range(0, width, _PIECE):
                squares, result = least[left:], gaps[corner + row + left :].view(np.float32)
                cells = min(_PIECE, width - left)
                for x in range(cells):
                    result[x] = math.sqrt(squares[x])
                work = poll_after(work + cells // 4)


@inline
def _transform_columns(
    gaps: Gaps, width: int, steps: tuple[float, float, float], lines: Floats, least: Floats,
    hull: NDArray[np.int32], layer: Floats, work: int,
) -> int:  # fmt: skip
    """Fill `layer` with the squared distances along the first two axes, a few columns at a time."""
    height = len(layer) // width
    for left in range(0, width, _COLUMNS):
        columns = min(_COLUMNS, width - left)
        for y in range(height):
            for column in range(columns):
                gap = gaps[unsigned(y * width + left + column)]
                lines[column, unsigned(_MARGIN + y)] = _squared(gap, steps[0])
            work = poll_after(work + 1)
        for column in range(columns):
            work = _transform_line(lines[column], height, steps[1] ** 2, least, hull, work)
            for top in range(0, height, _PIECE):
                _copy(least[top:], lines[column, top:], min(_PIECE, height - top))
                work = poll_after(work + min(_PIECE, height) // 4)
        for y in range(height):
            for column in range(columns):
                layer[unsigned(y * width + left + column)] = lines[column, y]
            work = poll_after(work + 1)
    return work


@inline
def _squared(gap: Any, step: float) -> Any:
    return select(gap < _NO_GAP, (gap * step) ** 2, math.inf)


@inline
def _copy(source: Floats, target: Floats, length: int) -> None:
    for at in range(length):
        target[at] = source[at]


@inline
def _lesser(one: Any, other: Any) -> Any:
    """Unlike `min`, this ignores NaN, and so is one vector instruction."""
    return select(one < other, one, other)


@inline
def _transform_line(
    line: Floats, length: int, weight: float, least: Floats, hull: NDArray[np.int32], work: int
) -> int:
    """Set `least[i]` to the least `f[j] + weight * (i - j) ** 2`, where f is `line[_MARGIN:]`.

    `work` is the count for `poll_after`, which is returned.
    """
    widest = min(length, _WIDEST)
    line[_MARGIN - widest - 4 : _MARGIN] = math.inf
    line[_MARGIN + length : _MARGIN + length + widest + 4] = math.inf
    credit = min(length // 4, _WIDEST)
    for first in range(0, length, _BLOCK):
        credit += _AFFORDABLE
        cells, limit = min(_BLOCK, length - first), min(credit, widest)
        radius = _search_window(line, _MARGIN + first, cells, weight, limit, least[first:])
        if radius < 0 and limit < length:
            _lower_envelope(line[_MARGIN:], first, length, weight, least, hull)
            return poll_after(work + length)
        credit -= radius
        work = poll_after(work + _BLOCK)
    return work


@inline
def _search_window(
    line: Floats, first: int, cells: int, weight: float, limit: int, least: Floats
) -> int:
    """Widen a window round each of some cells until nothing beyond it can be nearer.

    Return its radius, or -1 if `limit` is too small for that.
    """
    _copy(line[first:], least, cells)
    for radius in range(0, limit, 4):
        beyond, unsettled = weight * (radius + 5) ** 2, 0
        for at in range(cells):
            best = least[at]
            for further in range(1, 5):
                away = radius + further
                sides = line[unsigned(first + at - away)], line[unsigned(first + at + away)]
                best = _lesser(_lesser(*sides) + weight * (away * away), best)
            least[at] = best
            unsettled += best > beyond
        if not unsettled:
            return radius + 4
    return -1


@inline
def _lower_envelope(
    f: Floats, first: int, length: int, weight: float, least: Floats, hull: NDArray[np.int32]
) -> None:
    """List in `hull` the cells whose parabolas are lowest somewhere, then walk on from `first`."""
    size = work = 0
    # A parabola that is too far back to be lowest at `first` is not lowest after it either.
    for new in range(first - int(min(first, math.sqrt(f[first] / weight) + 1)), length):
        work = poll_after(work + 1)
        if f[new] == math.inf:
            continue
        while size > 1:
            old, middle = hull[unsigned(size - 2)], hull[unsigned(size - 1)]
            a, b, height = float(middle - old), float(new - middle), f[unsigned(middle)]
            if b * (height - f[unsigned(old)]) + a * (height - f[new]) < weight * a * b * (a + b):
                break
            size -= 1
        hull[unsigned(size)] = new
        size += 1
    if not size:
        hull[0] = first  # as infinite as all the rest
    place = 0
    for cell in range(first, length):
        work = poll_after(work + 1)
        best = _parabola(f, hull[unsigned(place)], weight, cell)
        while place + 1 < size:
            onward = _parabola(f, hull[unsigned(place + 1)], weight, cell)
            if onward > best:
                break
            best, place = onward, place + 1
        least[cell] = best


@inline
def _parabola(f: Floats, vertex: int, weight: float, cell: int) -> Any:
    return f[unsigned(vertex)] + weight * ((cell - vertex) * (cell - vertex))
