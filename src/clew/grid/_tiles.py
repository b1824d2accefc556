"""Flood fill on tiles of 8 × 8 cells, each one word, with bit 8 × row + column for a cell.

A tile floods in a few shifts, whichever way its corridors run. A band of tiles, 8 rows of the
image, is read only when the flood comes near it, so a small fill of a large image stays cheap.
Every band ends with an empty tile and every layer with an empty band, in place of edge checks.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from clew._core import vector
from clew._core.bits import signed, unsigned
from clew._core.jit import inline, kernel
from clew.grid._planes import ALL, ONE, Cells, Words

Bytes: TypeAlias = NDArray[np.uint8]
Shape: TypeAlias = tuple[int, int, int]
#: Two ranges of unsigned values, each as its first and the distance to its last.
Ranges: TypeAlias = tuple[int, int, int, int]

_UNREAD, _IDLE, _QUEUED = range(3)
_WEST = np.uint64(0x0101_0101_0101_0101)
_EAST = np.uint64(0x8080_8080_8080_8080)
_ROW, _SEVEN, _SEVEN_ROWS = np.uint64(8), np.uint64(7), np.uint64(56)
_TILE_OF_LANE = np.repeat(np.arange(8, dtype=np.uint8), 8)
_BIT_OF_LANE = np.tile(1 << np.arange(8, dtype=np.uint8), 8)


@inline
def layout(shape: Shape) -> tuple[int, int, int, int]:
    """Return the tiles in a band and in a layer, the index of the first, and the length of all."""
    depth, height, width = shape
    band = (width + 15) >> 3
    layer = band * ((height + 15) >> 3)
    margin = band + 1 + (layer if depth > 1 else 0)
    return band, layer, margin, depth * layer + 2 * margin + 8


@inline
def _wanted(cells: Cells, first: int, ranges: Ranges) -> Any:
    """Which of 64 cells lie in one of the ranges."""
    low, extent, other_low, other_extent = ranges
    if first + 64 <= len(cells):
        values = vector.load(cells, first, 64)
        return (values - low <= extent) | (values - other_low <= other_extent)
    bits, cell = unsigned(0), first
    while cell < len(cells):
        value = vector.load(cells, cell, 1)
        bits |= ((value - low <= extent) | (value - other_low <= other_extent)) << unsigned(
            cell - first
        )
        cell += 1
    return bits


@kernel
def _read_band(
    cells: Cells, shape: Shape, ranges: Ranges, ground: Words, states: Bytes, tile: int
) -> None:
    """Pack the band that holds `tile`."""
    depth, height, width = shape
    band, layer, margin, _ = layout(shape)
    states[tile] = _IDLE
    z, place = divmod(tile - margin, layer)
    top = 8 * (place // band)
    if not 0 <= z < depth or top >= height:
        return
    tile -= place % band
    states[tile : tile + band] = _IDLE
    shifts = vector.lane_numbers(np.uint64, 8) * 8
    for left in range(0, width, 64):
        inside = ALL >> unsigned(max(0, left + 64 - width))
        at = tile + (left >> 3)
        tiles = vector.load(ground, at, 8)
        for row in range(min(8, height - top)):
            bits = _wanted(cells, (z * height + top + row) * width + left, ranges) & inside
            tiles |= (vector.splat(bits, np.uint64, 8) >> shifts & 255) << 8 * row
        vector.store(ground, at, tiles)


@inline
def _across(bits: Any) -> Any:
    return bits | (bits << ONE & ~_WEST) | (bits >> ONE & ~_EAST)


@inline
def _along(bits: Any) -> Any:
    return bits | bits << _ROW | bits >> _ROW


@inline
def _flooded(wet: Any, ground: Any, diagonals: bool) -> Any:
    """Flood one tile. Several steps between tests cost less than the mispredictions they save."""
    if ground == ALL:
        return ALL
    while True:
        for _ in range(4):
            before = wet
            wet = (_along(_across(wet)) if diagonals else _along(wet) | _across(wet)) & ground
        if wet == before:
            return wet


@inline
def _offer(
    flood: tuple[Words, Words, Bytes, NDArray[np.uint32]], tail: int, tile: int, bits: Any
) -> int:
    """Wet a tile's open cells among `bits`, and queue it if that is news. Return the new tail."""
    ground, filled, states, queue = flood
    at = unsigned(tile)
    fresh = bits & ground[at] & ~filled[at]
    filled[at] |= fresh
    news = (fresh != 0) & (states[at] == _IDLE)
    states[at] += news
    queue[unsigned(tail & len(queue) - 1)] = tile
    return tail + int(news)


@kernel
def flood_tiles(
    cells: Cells, shape: Shape, ranges: Ranges, reach: int, seed: int,
    words: Words, states: Bytes, queue: NDArray[np.uint32], mask: Bytes,
) -> None:  # fmt: skip
    """Set `mask` where the flood from cell number `seed` reaches.

    `words` has two for each tile and `states` one, all zero like `mask`, which has 64 spare
    bytes. The queue's length is a power of two, more than there are tiles.
    """
    depth, height, width = shape
    band, layer, margin, length = layout(shape)
    ground, filled = words[:length], words[length:]
    flood = (ground, filled, states, queue)
    z, y, x = seed // (height * width), seed // width % height, seed % width
    tile = margin + z * layer + (y >> 3) * band + (x >> 3)
    _read_band(cells, shape, ranges, ground, states, tile)
    head, tail = 0, _offer(flood, 0, tile, ONE << unsigned(8 * (y & 7) + (x & 7)))
    while head < tail:
        source = queue[unsigned(head & len(queue) - 1)]
        head += 1
        wet = filled[source] = _flooded(filled[source], ground[source], reach > 1)
        states[source] = _IDLE
        for rise in range(-1 if depth > 1 else 0, 2 if depth > 1 else 1):
            tile = signed(source) + rise * layer
            spread = reach - (rise != 0)  # along how many axes the flood may still move
            for near in (tile, tile - band, tile + band):
                if states[unsigned(near)] == _UNREAD:
                    _read_band(cells, shape, ranges, ground, states, near)
            if spread == 0:
                tail = _offer(flood, tail, tile, wet)
                continue
            wide, east, west = wet, wet >> _SEVEN & _WEST, wet << _SEVEN & _EAST
            if spread > 1:
                tail = _offer(flood, tail, tile - band - 1, west << _SEVEN_ROWS)
                tail = _offer(flood, tail, tile - band + 1, east << _SEVEN_ROWS)
                tail = _offer(flood, tail, tile + band - 1, west >> _SEVEN_ROWS)
                tail = _offer(flood, tail, tile + band + 1, east >> _SEVEN_ROWS)
                wide, east, west = _across(wet), _along(east), _along(west)
            if rise:
                tail = _offer(flood, tail, tile, _along(wide) | _across(wet))
            tail = _offer(flood, tail, tile - 1, west)
            tail = _offer(flood, tail, tile + 1, east)
            tail = _offer(flood, tail, tile - band, wide << _SEVEN_ROWS)
            tail = _offer(flood, tail, tile + band, wide >> _SEVEN_ROWS)
    _unpack(filled, states, shape, mask)


@inline
def _unpack(filled: Words, states: Bytes, shape: Shape, mask: Bytes) -> None:
    """Write out the bands that were read. What overruns a row is zero, and is written first."""
    depth, height, width = shape
    band, layer, margin, _ = layout(shape)
    tile_of, bit_of = vector.load(_TILE_OF_LANE, 0, 64), vector.load(_BIT_OF_LANE, 0, 64)
    for z in range(depth):
        for y in range(height):
            tile = margin + z * layer + (y >> 3) * band
            if states[unsigned(tile)] == _UNREAD:
                continue
            for left in range(0, width, 64):
                rows = vector.load(filled, tile + (left >> 3), 8) >> 8 * (y & 7)
                bits = vector.shuffle(vector.convert(rows, np.uint8), tile_of) & bit_of
                wet = (bits != 0) & ALL >> unsigned(max(0, left + 64 - width))
                ones = vector.select(wet, vector.splat(1, np.uint8, 64), 0)
                vector.store(mask, (z * height + y) * width + left, ones)
