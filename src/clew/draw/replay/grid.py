"""The replay of three searches on one grid."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from clew._core import array_checks
from clew.draw import colours
from clew.draw.documents import Replay
from clew.draw.replay.page import packed, page
from clew.draw.sheet import Sheet, ground_colours, ground_shades
from clew.draw.text import counted, figure
from clew.grid import Trace, trace
from clew.grid.moves import MoveKind, Offset, is_beside
from clew.grid.paths.terrain import Terrain

_NAMES = {"bfs": "Breadth-first", "dijkstra": "Dijkstra", "astar": "A*"}
_MOST_SQUARES = 600  # along a side
_MOST_STEPS = 1000
_MOST_BYTES = 1_900_000
_NEVER = 2**15 - 1

Steps = NDArray[np.int16]


def replay_path(
    passable: ArrayLike,
    start: array_checks.Cell,
    goal: array_checks.Cell,
    moves: MoveKind = "sides",
    cost: ArrayLike | None = None,
    *,
    cut_corners: bool = False,
    title: str = "Three searches",
) -> Replay:
    """Record breadth-first search, Dijkstra's and A* with `grid.trace`, to play side by side.

    The arguments are those of `grid.shortest_path`. All three play at the same number of cells to
    a step. The page stays under 2 MB: a long record is thinned, and the page says so.

    >>> replay_path([[1, 1], [0, 1]], (0, 0), (1, 1)).html[:15]
    '<!doctype html>'
    """
    terrain = Terrain(passable, moves, cost, cut_corners)
    shape = terrain.passable.shape
    ends = array_checks.cell(start, shape, "start"), array_checks.cell(goal, shape, "goal")
    traces = [
        trace(terrain.passable, *ends, moves, terrain.cost, method=method, cut_corners=cut_corners)
        for method in _NAMES
    ]
    longest = max(len(search.settled) for search in traces)
    stride, most_squares = max(1, -(-longest // _MOST_STEPS)), _MOST_SQUARES
    summary = f"{array_checks.size_text(shape)} cells, from {ends[0]} to {ends[1]}"
    while True:
        sheet = Sheet(shape, most_squares)
        record = _ground(terrain, sheet) | {
            "ends": sheet.points(np.array(ends)).tolist(),
            "stride": stride,
            "searches": [_search(search, terrain, sheet, stride) for search in traces],
        }
        replay = page("grid", title, summary, _notes(terrain, sheet, stride), record)
        if len(bytes(replay)) < _MOST_BYTES or most_squares < _MOST_SQUARES // 8:
            return replay
        stride, most_squares = 2 * stride, most_squares * 7 // 8


def _notes(terrain: Terrain, sheet: Sheet, stride: int) -> list[str]:
    notes = []
    if not terrain.is_unit:
        notes.append("Breadth-first search takes the fewest steps, whatever they cost.")
    if terrain.passable.ndim == 3:
        notes.append("The layers lie side by side.")
    if stride > 1:
        notes.append(f"Thinned: each step expands {stride:,} cells. The counts are exact.")
    if sheet.block != (1, 1):
        notes.append(f"Each point stands for {array_checks.size_text(sheet.block)} cells.")
    return notes


def _ground(terrain: Terrain, sheet: Sheet) -> dict[str, Any]:
    """The map: how much of each square is open, and the shade of its dearest ground."""
    shades = sheet.flat(ground_shades(terrain.passable, terrain.cost))
    cells = np.outer(
        *(
            np.diff(np.arange(0, side, step), append=side)
            for side, step in zip(sheet.shape, sheet.block, strict=True)
        )
    )
    eighths = -(-8 * sheet.merged(shades != 0, np.add, np.int32) // cells)
    return {
        "rows": sheet.squares[0],
        "columns": sheet.squares[1],
        "open": packed(eighths),
        "shades": packed(sheet.merged(shades, np.maximum)),
        "hasCosts": terrain.cost is not None,
        "colours": {
            "ground": ground_colours().tolist(),
            "expanded": colours.wash(64).tolist(),
            "frontier": colours.rgb(colours.FRONTIER)[0].tolist(),
            "path": colours.THREAD,
            "ends": [colours.START, colours.GOAL],
        },
    }


def _search(search: Trace, terrain: Terrain, sheet: Sheet, stride: int) -> dict[str, Any]:
    """For each square, the step at which it joined the frontier, and at which it was expanded."""
    expanded = np.full(terrain.passable.shape, _NEVER, np.int16)
    count = len(search.settled)
    steps = np.arange(1, count // stride + 2, dtype=np.int16).repeat(stride)[:count]
    expanded[tuple(search.settled.T)] = steps
    found = _found(expanded, terrain, search)
    found, expanded = (sheet.merged(sheet.flat(it, _NEVER), np.minimum) for it in (found, expanded))
    found[found == _NEVER], expanded[expanded == _NEVER] = -1, -1
    result, strokes = "no path", []
    if (path := search.path) is not None:
        result = f"{counted(len(path.cells) - 1, 'step')}, cost {figure(path.cost)}"
        strokes = sheet.strokes(path.cells)
    bends = np.concatenate([np.empty((0, 2), np.int64), *strokes])
    return {
        "name": _NAMES[search.method],
        "count": count,
        "result": result,
        "found": packed(found),
        "wait": packed(np.where(expanded < 0, -1, expanded - found)),
        "bends": packed(bends.T),
        "strokes": packed([len(stroke) for stroke in strokes]),
    }


def _found(expanded: Steps, terrain: Terrain, search: Trace) -> Steps:
    """When each cell was first one move from an expanded one. The goal's moves are never tried."""
    found, sources = expanded.copy(), expanded.copy()
    found[tuple(search.settled[:1].T)] = 0
    if search.path is not None:
        sources[tuple(search.settled[-1])] = _NEVER
    moves, shape = terrain.moves, (1, *expanded.shape)[-3:]  # offsets always have a layer
    walls = np.logical_not(terrain.passable).reshape(shape) * np.int16(_NEVER)
    found, sources = found.reshape(shape), sources.reshape(shape)
    for move in moves.offsets:
        if any(abs(step) >= side for step, side in zip(move, shape, strict=True)):
            continue
        arriving = sources[_window(move, (0, 0, 0), shape)]
        for near in moves.offsets if moves.guards_corners else ():
            if is_beside(near, move):
                arriving = np.maximum(arriving, walls[_window(move, near, shape)])
        there = found[_window(move, move, shape)]
        np.minimum(there, arriving, out=there)
    return np.maximum(found, walls, out=found).reshape(expanded.shape)


def _window(move: Offset, shift: Offset, shape: array_checks.Shape) -> tuple[slice, ...]:
    """The cells from which `move` stays on the grid, shifted."""
    return tuple(
        slice(max(-step, 0) + by, side - max(step, 0) + by)
        for step, by, side in zip(move, shift, shape, strict=True)
    )
