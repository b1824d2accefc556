"""The one table that picks a search for a path, from properties of the moves and the map."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from clew._core.checks import one_of
from clew._core.errors import InputError
from clew.grid.paths import bidirectional, bitmaps, windows
from clew.grid.paths.astar import astar_path, unit_astar_path
from clew.grid.paths.bfs import bfs_path
from clew.grid.paths.dijkstra import bidirectional_path, dijkstra_path, lower_quartile
from clew.grid.paths.heuristic import HUGE
from clew.grid.paths.jump_points import jump_point_path
from clew.grid.paths.lexicographic import lexicographic_path
from clew.grid.paths.path import Path
from clew.grid.paths.query import GaveUp, Query

METHODS = ("bfs", "dijkstra", "astar", "bidirectional", "jump_points")

_WORTH_A_WINDOW = 2**18  # cells


class Need(NamedTuple):
    """A condition for a search to be right, with the words that ask for it."""

    words: str
    is_met: Callable[[Query], bool]


class Search(NamedTuple):
    method: str
    run: Callable[[Query], Path | None]
    needs: tuple[Need, ...]
    #: The cells from which it saves more than it takes to set up.
    min_cells: int = 0
    #: Whether it is then likely to beat the searches after it.
    pays: Callable[[Query], bool] = lambda query: True


def _is_symmetric(query: Query) -> bool:
    terrain, moves = query.terrain, query.terrain.moves
    return (
        moves.is_symmetric
        and len(moves.offsets) <= bidirectional.MAX_MOVES
        and (terrain.cost is None or len(set(moves.lengths)) <= 1)
    )


def _has_even_costs(query: Query) -> bool:
    """A heuristic priced at the least cost saves less than it takes if most cells cost far more."""
    return 0 < lower_quartile(query.terrain) <= 2 * query.terrain.min_cost


_ANY_ORDER = Need("lexicographic=False", lambda query: not query.lexicographic)
_TWO_ENDS = Need("one start and one goal", lambda query: len(query.starts) * len(query.goals) <= 1)
_NO_WRAP = Need("a grid that does not wrap", lambda query: not query.terrain.layout.periods)
_UNIT_STEPS = Need(
    "unit steps, so no cost, spacing, octile moves or dict of moves",
    lambda query: query.terrain.is_unit,
)
_A_METRIC = Need("side or king moves", lambda query: query.terrain.moves.metric is not None)
_BENDS_AT_CORNERS = Need(
    "a 2-D grid of square cells without cost, and side moves, or king or octile moves that cut no"
    " corners",
    lambda query: bitmaps.bends_only_at_corners(query.terrain),
)
_SYMMETRIC = Need(
    f"at most {bidirectional.MAX_MOVES} moves, each with its opposite and, given cost, all of one"
    " length",
    _is_symmetric,
)
_FINITE = Need(
    f"steps that cost less than {HUGE:g}",
    lambda query: query.terrain.max_cost * max(query.terrain.moves.lengths, default=0) < HUGE,
)
_PLAIN = _ANY_ORDER, _TWO_ENDS, _NO_WRAP

#: The first that is right and that pays is run. If it gives up, so is the next.
SEARCHES = (
    Search("jump_points", jump_point_path, (_BENDS_AT_CORNERS, *_PLAIN), min_cells=2048),
    Search("astar", unit_astar_path, (_UNIT_STEPS, _A_METRIC, *_PLAIN), min_cells=2**14),
    Search("bfs", bfs_path, (_UNIT_STEPS,)),
    Search("astar", astar_path, (_ANY_ORDER,), pays=_has_even_costs),
    Search("bidirectional", bidirectional_path, (_SYMMETRIC, _FINITE, *_PLAIN), min_cells=4096),
    Search("dijkstra", dijkstra_path, (_ANY_ORDER,)),
    Search("dijkstra", lexicographic_path, ()),
)


def check_method(query: Query) -> None:
    """Refuse a `method=` that is unknown, or that cannot answer the query."""
    method = one_of("method", query.method, METHODS)
    most_general = [search for search in SEARCHES if search.method == method][-1]
    if (need := _unmet(most_general.needs, query)) is not None:
        raise InputError(f"method={method!r} needs {need.words}")


def find_path(query: Query) -> Path | None:
    """Find a shortest path, in small windows first if the grid is large and the ends are near."""
    terrain = query.terrain
    if (
        terrain.passable.size >= _WORTH_A_WINDOW
        and query.method is None
        and terrain.moves.slides_along_edges
        and _unmet(_PLAIN, query) is None
    ):
        for window in windows.around(query):
            path = _run_first(window.query)
            if path is None:
                return None
            if window.is_off_rim(path.cells):
                return window.placed(path)
    return _run_first(query)


def _run_first(query: Query) -> Path | None:
    method, cells = query.method, query.terrain.passable.size
    for search in SEARCHES:
        is_candidate = cells >= search.min_cells if method is None else method == search.method
        if is_candidate and not _unmet(search.needs, query) and (method or search.pays(query)):
            try:
                return search.run(query)
            except GaveUp:
                continue
    return dijkstra_path(query)  # the one method that was asked for has given up


def _unmet(needs: tuple[Need, ...], query: Query) -> Need | None:
    for need in needs:
        if not need.is_met(query):
            return need
    return None
