"""Flood fill on tiles of 8 × 8 cells, each one word, with bit 8 × row + column for a cell.

A tile floods in a few shifts, whichever way its corridors run. A band of tiles, 8 rows of the
image, is read only when the flood comes near it, so a small fill of a large image stays cheap.
Every band ends with an empty tile and every layer with an empty band, in place of edge checks.

The work is done in the memory of the mask that is returned, and is wiped afterwards.
"""

import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import prefetch, select, signed, unsigned
from clew._core.jit import inline, kernel
from clew._core.simd import vector
from clew.grid.regions.bit_planes import ALL, ONE, Cells, Words

Bytes: TypeAlias = NDArray[np.uint8]
Shape: TypeAlias = tuple[int, int, int]
#: For each tile its open cells, its wet cells and its state; and a ring of the queued tiles.
Flood: TypeAlias = tuple[Words, Words, Bytes, NDArray[np.uint32]]
#: A tile in the first wet band and one in the last, and how many tiles were queued.
Extent: TypeAlias = tuple[int, int, int]
#: Two ranges of unsigned values, each as its first and the distance to its last.
Ranges: TypeAlias = tuple[int, int, int, int]

_UNREAD, _IDLE, _QUEUED = range(3)
_WEST = np.uint64(0x0101_0101_0101_0101)
_EAST = np.uint64(0x8080_8080_8080_8080)
_ROW, _SEVEN, _SEVEN_ROWS = np.uint64(8), np.uint64(7), np.uint64(56)


@inline
def _layout(shape: Shape) -> tuple[int, int, int, int]:
    """Return the tiles in a band and in a layer, the index of the first, and the length of all."""
    depth, height, width = shape
    band = (width + 15) >> 3
    layer = band * ((height + 15) >> 3)
    margin = band + 1 + (layer if depth > 1 else 0)
    return band, layer, margin, depth * layer + 2 * margin + 8


def room_for(shape: Shape) -> tuple[int, int]:
    """Choose the byte at which the wet tiles lie, and give the length of all the memory.

    They lie so far back that the mask, written from the front, never catches up with them.
    """
    tiles, cells = _layout(shape)[-1], math.prod(shape)
    wet_at = max(13 * tiles, cells - cells // 8 + shape[-1] + 64) + 64 & -64
    return wet_at, wet_at + 8 * tiles


@inline
def _carved(room: Bytes, tiles: int, wet_at: int) -> Flood:
    ground, queue = room[: 8 * tiles].view(np.uint64), room[8 * tiles : 12 * tiles].view(np.uint32)
    return ground, room[wet_at:].view(np.uint64), room[12 * tiles : 13 * tiles], queue


@inline
def _wanted(values: vector.Vector, ranges: Ranges) -> Any:
    low, extent, other_low, other_extent = ranges
    return (values - low <= extent) | (values - other_low <= other_extent)


@kernel
def _read_band(
    cells: Cells, shape: Shape, ranges: Ranges, ground: Words, states: Bytes, tile: int
) -> None:
    """Pack the band that holds `tile`."""
    depth, height, width = shape
    band, layer, margin, _ = _layout(shape)
    states[tile] = _IDLE
    z, place = divmod(tile - margin, layer)
    top = 8 * (place // band)
    if not 0 <= z < depth or top >= height:
        return
    tile -= place % band
    for near in range(tile, tile + band):
        states[unsigned(near)] = _IDLE
    shifts, rows = vector.lane_numbers(np.uint64, 8) * 8, min(8, height - top)
    for left in range(0, width, 64):
        first = (z * height + top) * width + left
        tiles = vector.splat(0, np.uint64, 8)
        if rows == 8 and first + 7 * width + 64 <= len(cells):
            for row in range(8):
                prefetch(cells, first + row * width + 256)
                bits = _wanted(vector.load(cells, first + row * width, 64), ranges)
                tiles |= (vector.splat(bits, np.uint64, 8) >> shifts & 255) << 8 * row
        else:
            for row in range(rows):
                bits = _wanted_at_edge(cells, first + row * width, ranges)
                tiles |= (vector.splat(bits, np.uint64, 8) >> shifts & 255) << 8 * row
        inside = vector.splat(_inside(left, width), np.uint64, 8) >> shifts & 255
        at = tile + (left >> 3)
        vector.store(ground, at, vector.load(ground, at, 8) | tiles & inside * _WEST)


@inline
def _inside(left: int, width: int) -> Any:
    """Which of the 64 columns from `left` on exist."""
    return ALL >> unsigned(max(0, left + 64 - width))


@inline
def _wanted_at_edge(cells: Cells, first: int, ranges: Ranges) -> Any:
    """Test 64 cells, or as many as are left."""
    if len(cells) >= 64:
        start = min(first, len(cells) - 64)
        return _wanted(vector.load(cells, start, 64), ranges) >> unsigned(first - start)
    bits = unsigned(0)
    for cell in range(first, len(cells)):
        bits |= _wanted(vector.load(cells, cell, 1), ranges) << unsigned(cell - first)
    return bits


@inline
def _across(bits: Any) -> Any:
    return bits | (bits << ONE & ~_WEST) | (bits >> ONE & ~_EAST)


@inline
def _along(bits: Any) -> Any:
    return bits | bits << _ROW | bits >> _ROW


@inline
def _slid(wet: Any, joined: Any, step: int) -> Any:
    """Flood straight along one axis, both ways. `joined` has the cells open along with the next."""
    one, two, four = unsigned(step), unsigned(2 * step), unsigned(4 * step)
    by_two = joined & joined >> one
    by_four = by_two & by_two >> two
    on, back = wet | (wet & joined) << one, wet | wet >> one & joined
    on, back = on | (on & by_two) << two, back | back >> two & by_two
    return on | (on & by_four) << four | back | back >> four & by_four


@inline
def _flooded(wet: Any, ground: Any, diagonals: bool) -> Any:
    """Flood one tile."""
    eastwards, southwards = ground & ground >> ONE & ~_EAST, ground & ground >> _ROW
    while wet != ground:
        wet = _slid(_slid(wet, eastwards, 1), southwards, 8)
        before = wet
        wet = (_along(_across(wet)) if diagonals else _along(wet) | _across(wet)) & ground
        if wet == before:
            break
    return wet


@inline
def _offer(flood: Flood, tail: int, tile: int, bits: Any) -> int:
    """Wet a tile's open cells among `bits`, and queue it if that is news. Return the new tail."""
    ground, filled, states, queue = flood
    at = unsigned(tile)
    fresh = bits & ground[at] & ~filled[at]
    if not fresh:
        return tail
    filled[at] |= fresh
    if states[at] == _QUEUED:
        return tail
    states[at] = _QUEUED
    queue[unsigned(tail)] = tile
    return 0 if tail + 1 == len(queue) else tail + 1


@inline
def _offer_span(flood: Flood, tail: int, first: int, last: int, bits: Any) -> int:
    """Offer `bits` to a span of tiles. An open tile that follows another will be reached by it."""
    tail = _offer(flood, tail, first, bits)
    ground, tile = flood[0], first
    while tile < last:
        tile += 1
        if ground[unsigned(tile)] & ground[unsigned(tile - 1)] != ALL:
            tail = _offer(flood, tail, tile, bits)
    return tail


@inline
def _sweep(ground: Words, filled: Words, tile: int, step: int) -> int:
    """Fill the wholly open tiles beside a full one, and return the furthest."""
    while ground[unsigned(tile + step)] == ALL and filled[unsigned(tile + step)] != ALL:
        tile += step
        filled[unsigned(tile)] = ALL
    return tile


@kernel
def flood_tiles(
    cells: Cells, shape: Shape, ranges: Ranges, reach: int, seed: int, room: Bytes, wet_at: int
) -> Extent:
    """Wet the tiles that the flood from cell number `seed` reaches, in a zeroed `room_for`."""
    depth, height, width = shape
    band, layer, margin, tiles = _layout(shape)
    ground, filled, states, queue = flood = _carved(room, tiles, wet_at)
    z, y, x = seed // (height * width), seed // width % height, seed % width
    tile = margin + z * layer + (y >> 3) * band + (x >> 3)
    _read_band(cells, shape, ranges, ground, states, tile)
    head, tail = 0, _offer(flood, 0, tile, ONE << unsigned(8 * (y & 7) + (x & 7)))
    low, high, turns = tile, tile, 0
    while head != tail:
        source = queue[unsigned(head)]
        head = 0 if head + 1 == len(queue) else head + 1
        wet = filled[source] = _flooded(filled[source], ground[source], reach > 1)
        states[source] = _IDLE
        leftmost = rightmost = signed(source)
        low, high, turns = min(low, leftmost), max(high, leftmost), turns + 1
        if wet == ALL:
            leftmost = _sweep(ground, filled, leftmost, -1)
            rightmost = _sweep(ground, filled, rightmost, 1)
        for rise in range(-1 if depth > 1 else 0, 2 if depth > 1 else 1):
            first, last = leftmost + rise * layer, rightmost + rise * layer
            spread = reach - (rise != 0)  # along how many axes the flood may still move
            for near in (first, first - band, first + band):
                if states[unsigned(near)] == _UNREAD:
                    _read_band(cells, shape, ranges, ground, states, near)
            if spread == 0:
                tail = _offer_span(flood, tail, first, last, wet)
                continue
            wide, east, west = wet, wet >> _SEVEN & _WEST, wet << _SEVEN & _EAST
            if spread > 1:
                tail = _offer(flood, tail, first - band - 1, west << _SEVEN_ROWS)
                tail = _offer(flood, tail, last - band + 1, east << _SEVEN_ROWS)
                tail = _offer(flood, tail, first + band - 1, west >> _SEVEN_ROWS)
                tail = _offer(flood, tail, last + band + 1, east >> _SEVEN_ROWS)
                wide, east, west = _across(wet), _along(east), _along(west)
            if rise:
                tail = _offer_span(flood, tail, first, last, _along(wide) | _across(wet))
            tail = _offer(flood, tail, first - 1, west)
            tail = _offer(flood, tail, last + 1, east)
            tail = _offer_span(flood, tail, first - band, last - band, wide << _SEVEN_ROWS)
            tail = _offer_span(flood, tail, first + band, last + band, wide >> _SEVEN_ROWS)
    return low, high, turns


@kernel
def unpack_tiles(mask: Bytes, shape: Shape, wet_at: int, extent: Extent) -> None:
    """Turn the flood's memory into the mask. What was not used stays untouched."""
    depth, height, width = shape
    band, layer, margin, tiles = _layout(shape)
    ground, filled, states, queue = _carved(mask, tiles, wet_at)
    low, high, turns = extent
    for tile in range(max(0, low - margin - band), min(tiles, high + margin + band)):
        ground[unsigned(tile)] = states[unsigned(tile)] = 0
    for turn in range(min(tiles, turns)):
        queue[unsigned(turn)] = 0
    tile_rows, lanes = filled.view(np.uint8), vector.lane_numbers(np.uint8, 64)
    for z in range(depth):
        for top in range(0, height, 8):
            tile = margin + z * layer + (top >> 3) * band
            if not low - band < tile <= high:
                continue
            first, stop = width, 0
            for left in range(0, width, 64):
                wet = vector.load(filled, tile + (left >> 3), 8) != 0
                first, stop = (
                    select(wet != 0, min(first, left), first),
                    select(wet != 0, left + 1, stop),
                )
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
