"""The replay of three searches on one grid."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from clew._core import array_checks
from clew._core.messages import counted
from clew.draw import colours
from clew.draw.documents import Replay
from clew.draw.replay.page import packed, page
from clew.draw.sheet import Sheet, ground_colours, ground_shades
from clew.draw.text import figure
from clew.grid import Trace, trace

_NAMES = {"bfs": "Breadth-first", "dijkstra": "Dijkstra", "astar": "A*"}
_MOST_SQUARES = 600  # along a side
_MOST_STEPS = 1000
_MOST_BYTES = 1_900_000
_NEVER = 2**15 - 1

Shades = NDArray[np.uint8]


def replay_path(
    passable: ArrayLike,
    start: array_checks.Cell,
    goal: array_checks.Cell,
    moves: array_checks.MoveKind = "sides",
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
    shades = ground_shades(passable, cost)
    shape = shades.shape
    ends = array_checks.cell(start, shape, "start"), array_checks.cell(goal, shape, "goal")
    traces = [
        trace(shades, *ends, moves, cost, method=method, cut_corners=cut_corners)
        for method in _NAMES
    ]
    longest = max(len(search.settled) for search in traces)
    stride, most_squares = max(1, -(-longest // _MOST_STEPS)), _MOST_SQUARES
    summary = f"{array_checks.size_text(shape)} cells, from {ends[0]} to {ends[1]}"
    verdict = "" if traces[0].path else _why_no_path(shades, *ends)
    is_unit = cost is None and not isinstance(moves, Mapping)
    is_unit &= not (isinstance(moves, str) and moves == "octile")
    while True:
        sheet = Sheet(shape, most_squares)
        record = _ground(shades, sheet) | {
            "hasCosts": cost is not None,
            "ends": sheet.points(np.array(ends)).tolist(),
            "stride": stride,
            "searches": [_search(search, sheet, stride) for search in traces],
        }
        notes = _notes(is_unit, len(shape), sheet, stride)
        replay = page("grid", title, summary, notes, record, verdict)
        if len(bytes(replay)) < _MOST_BYTES or most_squares < _MOST_SQUARES // 8:
            return replay
        stride, most_squares = 2 * stride, most_squares * 7 // 8


def _why_no_path(shades: Shades, start: tuple[int, ...], goal: tuple[int, ...]) -> str:
    for role, cell in (("start", start), ("goal", goal)):
        if not shades[cell]:
            return f"There is no path: the {role} {cell} is a wall."
    return f"There is no path from {start} to {goal}."


def _notes(is_unit: bool, ndim: int, sheet: Sheet, stride: int) -> list[str]:
    notes = []
    if not is_unit:
        notes.append("Breadth-first search takes the fewest steps, whatever they cost.")
    if ndim == 3:
        notes.append("The layers lie side by side.")
    if stride > 1:
        notes.append(f"Thinned: each step expands {stride:,} cells. The counts are exact.")
    if sheet.block != (1, 1):
        notes.append(f"Each point stands for {array_checks.size_text(sheet.block)} cells.")
    return notes


def _ground(shades: Shades, sheet: Sheet) -> dict[str, Any]:
    """The map: how much of each square is open, and the shade of its dearest ground."""
    shades = sheet.flat(shades)
    axes = zip(sheet.shape, sheet.block, strict=True)
    cells = np.outer(*(np.diff(np.arange(0, side, step), append=side) for side, step in axes))
    eighths = -(-8 * sheet.merged(shades != 0, np.add, np.int32) // cells)
    return {
        "rows": sheet.squares[0],
        "columns": sheet.squares[1],
        "open": packed(eighths),
        "shades": packed(sheet.merged(shades, np.maximum)),
        "colours": {
            "ground": ground_colours().tolist(),
            "expanded": colours.wash(64).tolist(),
            "frontier": colours.rgb(colours.FRONTIER)[0].tolist(),
            "path": colours.THREAD,
            "ends": [colours.START, colours.GOAL],
        },
    }


def _search(search: Trace, sheet: Sheet, stride: int) -> dict[str, Any]:
    """For each square, the step at which it joined the frontier, and at which it was expanded."""
    expanded = np.full(search.discovered.shape, _NEVER, np.int16)
    count = len(search.settled)
    steps = np.arange(1, count // stride + 2, dtype=np.int16).repeat(stride)[:count]
    expanded[tuple(search.settled.T)] = steps
    found = np.where(search.discovered < 0, _NEVER, -(-search.discovered // stride))
    found = found.astype(np.int16)
    found, expanded = (sheet.merged(sheet.flat(it, _NEVER), np.minimum) for it in (found, expanded))
    found[found == _NEVER], expanded[expanded == _NEVER] = -1, -1
    result, strokes = "no path", []
    if (path := search.path) is not None:
        result = f"{counted(len(path.cells) - 1, 'step')}, cost {figure(path.cost)}"
        strokes = sheet.strokes(path)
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
