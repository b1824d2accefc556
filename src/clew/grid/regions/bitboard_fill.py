"""Flood fill on bitboards: tiles of 8 × 8 cells, in which bit 8 × row + column is a cell.

A tile floods in a few shifts, whichever way its corridors run. A band of tiles, 8 rows of the
image, is read only when the flood comes near it, so a small fill of a large image stays cheap.
Every band ends with an empty tile and every layer with an empty band, in place of edge checks.

The work is done in the memory of the mask that is returned, and is wiped afterwards.
"""

import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import select, signed, unsigned
from clew._core.jit import inline, kernel
from clew._core.polling import poll_after
from clew._core.simd import vector
from clew.grid.regions.bit_planes import ALL, ONE, Cells, Words

Bytes: TypeAlias = NDArray[np.uint8]
Shape: TypeAlias = tuple[int, int, int]
#: For each tile its fillable cells, its filled cells and its state; and a ring of the queued tiles.
Flood: TypeAlias = tuple[Words, Words, Bytes, NDArray[np.uint32]]
#: A tile in the first filled band and one in the last, and how many tiles were queued.
Extent: TypeAlias = tuple[int, int, int]
#: Two ranges of unsigned values, each as its first and the distance to its last.
Ranges: TypeAlias = tuple[int, int, int, int]

#: In place of a seed: every cell on the grid's edge.
BORDER = -1

_UNREAD, _IDLE, _QUEUED = range(3)
#: How many tiles are wiped between chances to poll.
_WIPED = 4096
_NORTH = np.uint64(0xFF)
_WEST = np.uint64(0x0101_0101_0101_0101)
_EAST = np.uint64(0x8080_8080_8080_8080)
_ROW, _SEVEN, _SEVEN_ROWS = np.uint64(8), np.uint64(7), np.uint64(56)


@inline
def _tiling(shape: Shape) -> tuple[int, int, int, int]:
    """Return the tiles in a band and in a layer, the index of the first, and the length of all."""
    depth, height, width = shape
    band = (width + 15) >> 3
    layer = band * ((height + 15) >> 3)
    margin = band + 1 + (layer if depth > 1 else 0)
    return band, layer, margin, depth * layer + 2 * margin + 8


def memory_layout(shape: Shape) -> tuple[int, int]:
    """Choose the byte at which the filled tiles lie, and give the length of all the memory.

    They lie so far back that the mask, written from the front, never catches up with them.
    """
    tiles, cells = _tiling(shape)[-1], math.prod(shape)
    filled_at = max(13 * tiles, cells - cells // 8 + shape[-1] + 64) + 64 & -64
    return filled_at, filled_at + 8 * tiles


@inline
def _arrays(memory: Bytes, tiles: int, filled_at: int) -> Flood:
    fillable = memory[: 8 * tiles].view(np.uint64)
    queue = memory[8 * tiles : 12 * tiles].view(np.uint32)
    return fillable, memory[filled_at:].view(np.uint64), memory[12 * tiles : 13 * tiles], queue


@inline
def _in_range(values: vector.Vector, ranges: Ranges) -> Any:
    low, extent, other_low, other_extent = ranges
    return (values - low <= extent) | (values - other_low <= other_extent)


@inline
def _read_band(
    cells: Cells, shape: Shape, ranges: Ranges, fillable: Words, states: Bytes, tile: int
) -> None:
    """Pack the band that holds `tile`."""
    depth, height, width = shape
    band, layer, margin, _ = _tiling(shape)
    states[tile] = _IDLE
    z, place = divmod(tile - margin, layer)
    top = 8 * (place // band)
    if not 0 <= z < depth or top >= height:
        return
    tile -= place % band
    for near in range(tile, tile + band):
        states[unsigned(near)] = _IDLE
    shifts, rows = vector.lane_numbers(np.uint64, 8) * 8, min(8, height - top)
    steps = 0
    for left in range(0, width, 64):
        steps = poll_after(steps + 64)
        first = (z * height + top) * width + left
        tiles = vector.splat(0, np.uint64, 8)
        if rows == 8 and first + 7 * width + 64 <= len(cells):
            for row in range(8):
                bits = _in_range(vector.load(cells, first + row * width, 64), ranges)
                tiles |= (vector.splat(bits, np.uint64, 8) >> shifts & 255) << 8 * row
        else:
            for row in range(rows):
                bits = _in_range_at_edge(cells, first + row * width, ranges)
                tiles |= (vector.splat(bits, np.uint64, 8) >> shifts & 255) << 8 * row
        inside = vector.splat(_inside(left, width), np.uint64, 8) >> shifts & 255
        at = tile + (left >> 3)
        vector.store(fillable, at, vector.load(fillable, at, 8) | tiles & inside * _WEST)


@inline
def _inside(left: int, width: int) -> Any:
    """Which of the 64 columns from `left` on exist."""
    return ALL >> unsigned(max(0, left + 64 - width))


@inline
def _in_range_at_edge(cells: Cells, first: int, ranges: Ranges) -> Any:
    """Test 64 cells, or as many as are left."""
    if len(cells) >= 64:
        start = min(first, len(cells) - 64)
        return _in_range(vector.load(cells, start, 64), ranges) >> unsigned(first - start)
    bits = unsigned(0)
    for cell in range(first, len(cells)):
        bits |= _in_range(vector.load(cells, cell, 1), ranges) << unsigned(cell - first)
    return bits


@inline
def _grow_sideways(bits: Any) -> Any:
    return bits | (bits << ONE & ~_WEST) | (bits >> ONE & ~_EAST)


@inline
def _grow_vertically(bits: Any) -> Any:
    return bits | bits << _ROW | bits >> _ROW


@inline
def _flood_straight(reached: Any, joined: Any, step: int) -> Any:
    """Flood straight along one axis, both ways. `joined` has the cells open along with the next."""
    one, two, four = unsigned(step), unsigned(2 * step), unsigned(4 * step)
    by_two = joined & joined >> one
    by_four = by_two & by_two >> two
    on, back = reached | (reached & joined) << one, reached | reached >> one & joined
    on, back = on | (on & by_two) << two, back | back >> two & by_two
    return on | (on & by_four) << four | back | back >> four & by_four


@inline
def _flood_tile(reached: Any, fillable: Any, diagonals: bool) -> Any:
    """Flood one tile."""
    eastwards, southwards = fillable & fillable >> ONE & ~_EAST, fillable & fillable >> _ROW
    while reached != fillable:
        reached = _flood_straight(_flood_straight(reached, eastwards, 1), southwards, 8)
        before = reached
        reached = (
            _grow_vertically(_grow_sideways(reached))
            if diagonals
            else _grow_vertically(reached) | _grow_sideways(reached)
        ) & fillable
        if reached == before:
            break
    return reached


@inline
def _spread(flood: Flood, tail: int, tile: int, bits: Any) -> int:
    """Fill a tile's fillable cells among `bits`, and queue it if any is new. Return the tail."""
    fillable, filled, states, queue = flood
    at = unsigned(tile)
    fresh = bits & fillable[at] & ~filled[at]
    if not fresh:
        return tail
    filled[at] |= fresh
    if states[at] == _QUEUED:
        return tail
    states[at] = _QUEUED
    queue[unsigned(tail)] = tile
    return 0 if tail + 1 == len(queue) else tail + 1


@inline
def _spread_over(flood: Flood, tail: int, first: int, last: int, bits: Any) -> int:
    """Spread `bits` over a span of tiles. An open tile is left to the open one before it."""
    tail = _spread(flood, tail, first, bits)
    fillable, tile = flood[0], first
    while tile < last:
        tile += 1
        if fillable[unsigned(tile)] & fillable[unsigned(tile - 1)] != ALL:
            tail = _spread(flood, tail, tile, bits)
    return tail


@inline
def _fill_span(fillable: Words, filled: Words, tile: int, step: int) -> int:
    """Fill the wholly open tiles beside a full one, and return the furthest."""
    while fillable[unsigned(tile + step)] == ALL and filled[unsigned(tile + step)] != ALL:
        tile += step
        filled[unsigned(tile)] = ALL
    return tile


@inline
def _seed_border(cells: Cells, shape: Shape, ranges: Ranges, flood: Flood) -> int:
    """Start the flood at every fillable cell on the grid's edge, and return the queue's tail."""
    depth, height, width = shape
    band, layer, margin, _ = _tiling(shape)
    last, tail, steps = (width - 1) >> 3, 0, 0
    for z in range(depth):
        for top in range(0, height, 8):
            first = margin + z * layer + (top >> 3) * band
            _read_band(cells, shape, ranges, flood[0], flood[2], first)
            edge = ALL if depth > 1 and z in (0, depth - 1) else _NORTH * unsigned(top == 0)
            if top + 8 >= height:
                edge |= _NORTH << unsigned(8 * (height - 1 - top))
            for tile in range(first, first + (last + 1 if edge else 0)):
                tail = _spread(flood, tail, tile, edge)
            tail = _spread(flood, tail, first, _WEST)
            tail = _spread(flood, tail, first + last, _WEST << unsigned(width - 1 & 7))
            steps = poll_after(steps + width)
    return tail


@kernel
def flood_tiles(
    cells: Cells, shape: Shape, ranges: Ranges, hops: int, seed: int, memory: Bytes, filled_at: int
) -> Extent:
    """Flood from cell number `seed` or from `BORDER`, in zeroed memory of `memory_layout`."""
    depth, height, width = shape
    band, layer, margin, tiles = _tiling(shape)
    fillable, filled, states, queue = flood = _arrays(memory, tiles, filled_at)
    if seed == BORDER:
        low, high = margin, margin + depth * layer - 1
        tail = _seed_border(cells, shape, ranges, flood)
    else:
        z, y, x = seed // (height * width), seed // width % height, seed % width
        low = high = margin + z * layer + (y >> 3) * band + (x >> 3)
        _read_band(cells, shape, ranges, fillable, states, low)
        tail = _spread(flood, 0, low, ONE << unsigned(8 * (y & 7) + (x & 7)))
    head = visits = steps = 0
    while head != tail:
        source = queue[unsigned(head)]
        head = 0 if head + 1 == len(queue) else head + 1
        reached = filled[source] = _flood_tile(filled[source], fillable[source], hops > 1)
        states[source] = _IDLE
        leftmost = rightmost = signed(source)
        low, high, visits = min(low, leftmost), max(high, leftmost), visits + 1
        if reached == ALL:
            leftmost = _fill_span(fillable, filled, leftmost, -1)
            rightmost = _fill_span(fillable, filled, rightmost, 1)
        steps = poll_after(steps + 4 + rightmost - leftmost)
        for dz in range(-1 if depth > 1 else 0, 2 if depth > 1 else 1):
            first, last = leftmost + dz * layer, rightmost + dz * layer
            hops_left = hops - (dz != 0)  # along how many axes the flood may still move
            for near in (first, first - band, first + band):
                if states[unsigned(near)] == _UNREAD:
                    _read_band(cells, shape, ranges, fillable, states, near)
                    steps += width
            if hops_left == 0:
                tail = _spread_over(flood, tail, first, last, reached)
                continue
            wide, east, west = reached, reached >> _SEVEN & _WEST, reached << _SEVEN & _EAST
            if hops_left > 1:
                tail = _spread(flood, tail, first - band - 1, west << _SEVEN_ROWS)
                tail = _spread(flood, tail, last - band + 1, east << _SEVEN_ROWS)
                tail = _spread(flood, tail, first + band - 1, west >> _SEVEN_ROWS)
                tail = _spread(flood, tail, last + band + 1, east >> _SEVEN_ROWS)
                wide = _grow_sideways(reached)
                east, west = _grow_vertically(east), _grow_vertically(west)
            if dz:
                tail = _spread_over(
                    flood, tail, first, last, _grow_vertically(wide) | _grow_sideways(reached)
                )
            tail = _spread(flood, tail, first - 1, west)
            tail = _spread(flood, tail, last + 1, east)
            tail = _spread_over(flood, tail, first - band, last - band, wide << _SEVEN_ROWS)
            tail = _spread_over(flood, tail, first + band, last + band, wide >> _SEVEN_ROWS)
    return low, high, visits


@kernel
def unpack_tiles(mask: Bytes, shape: Shape, filled_at: int, extent: Extent) -> None:
    """Turn the flood's memory into the mask. What was not used stays untouched."""
    depth, height, width = shape
    band, layer, margin, tiles = _tiling(shape)
    fillable, filled, states, queue = _arrays(mask, tiles, filled_at)
    low, high, visits = extent
    steps, end = 0, min(tiles, high + margin + band)
    for tile in range(max(0, low - margin - band), end, _WIPED):
        fillable[tile : min(end, tile + _WIPED)] = states[tile : min(end, tile + _WIPED)] = 0
        steps = poll_after(steps + _WIPED)
    for visit in range(0, min(tiles, visits), _WIPED):
        queue[visit : min(visits, visit + _WIPED)] = 0
        steps = poll_after(steps + _WIPED)
    tile_rows, lanes = filled.view(np.uint8), vector.lane_numbers(np.uint8, 64)
    for z in range(depth):
        for top in range(0, height, 8):
            tile = margin + z * layer + (top >> 3) * band
            if not low - band < tile <= high:
                continue
            steps = poll_after(steps + width)
            first, stop = width, 0
            for left in range(0, width, 64):
                reached = vector.load(filled, tile + (left >> 3), 8) != 0
                first = select(reached != 0, min(first, left), first)
                stop = select(reached != 0, left + 1, stop)
            for y in range(top, min(top + 8, height)):
                # What overruns a row is zero, and the next row is written after it.
                for left in range(first, stop, 64):
                    rows = vector.load(tile_rows, 8 * tile + left + (y & 7), 64)
                    bits = vector.shuffle(rows, lanes & ~7) & 1 << (lanes & 7)
                    ones = vector.minimum(bits, 1)
                    if left + 64 > width:
                        ones = vector.select(_inside(left, width), ones, 0)
                    vector.store(mask, (z * height + y) * width + left, ones)
            for near in range(tile + (first >> 3), tile + band):
                filled[unsigned(near)] = 0
