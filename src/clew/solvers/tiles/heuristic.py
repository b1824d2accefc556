"""The tables that guide a search, turned to fit its board, and kept in memory and on disk."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from clew._core import cache
from clew._run.limits import Budget
from clew._run.threads import thread_count
from clew.solvers.tiles import move_pruning, pattern_database
from clew.solvers.tiles.move_pruning import Automaton
from clew.solvers.tiles.pattern_database import Layout, Table
from clew.solvers.tiles.validate import Board

SMALL, LARGE = 1 << 16, 1 << 24  # the most entries in one table: milliseconds, or a second
_MOST_KEPT_BYTES = 128 << 20
_QUICK_EFFORT, _THOROUGH_EFFORT = 5, 10_000

# Positions to search with small tables before turning to large ones: about what it costs to read
# them from disk, and a tenth of what it costs to build them.
_WORTH_LOADING, _WORTH_BUILDING = 1 << 19, 1 << 22
_SECONDS_TO_BUILD = 3  # with less time left, a build would likely be cut off and wasted

_kept: dict[Layout, Table] = {}


class Fit(NamedTuple):
    """How a board's tiles and cells map to a layout's, under two symmetries called *views*.

    The two differ if a mirror leaves the blank's home in place; then the larger bound counts.
    Each view has a *slot* for each group, which holds an index into the tables.
    """

    layout: Layout
    cells: NDArray[np.int64]  # [view, cell]: the layout's cell
    slots: NDArray[np.int64]  # [view, tile]
    weights: NDArray[np.int64]  # [view, tile]: the tile's place value in its slot's index

    def indices(self, homes: NDArray[np.int64]) -> NDArray[np.int64]:
        """The slots' contents for a position."""
        indices = np.array(self.layout.starts[:-1] * 2, np.int64)
        np.add.at(indices, self.slots[:, homes], self.weights[:, homes] * self.cells)
        return indices


class Guide(NamedTuple):
    """All that a search knows beyond the rules."""

    fit: Fit
    tables: Table
    detours: Automaton


def guide_for(board: Board, tried: int, threads: int | None, budget: Budget) -> Guide:
    """The best guide that is worth its wait, given that `tried` moves have not sufficed."""
    shape = board.rows, board.columns
    fit = fit_for(*shape, board.blank_home, LARGE)
    is_worth_it = (
        fit.layout in _kept
        or (tried >= _WORTH_BUILDING and budget.remaining > _SECONDS_TO_BUILD)
        or (tried >= _WORTH_LOADING and cache.holds(_key(fit.layout)))
    )
    if is_worth_it and (tables := large_tables(fit.layout, threads, budget)) is not None:
        return Guide(fit, tables, detours_for(*shape, thorough=True))
    fit = fit_for(*shape, board.blank_home, SMALL)
    return Guide(fit, _small_tables(fit.layout), detours_for(*shape, thorough=False))


@lru_cache(maxsize=64)
def fit_for(rows: int, columns: int, blank_home: int, most_entries: int) -> Fit:
    """Turn the board so that goals that are mirror images share their tables."""
    short, long = sorted((rows, columns))
    grid = np.arange(rows * columns, dtype=np.int64).reshape(short, long)
    turned = [image for image in (grid, grid.T) if image.shape == (rows, columns)]
    maps = [
        image[::down, ::across].ravel()
        for image in turned
        for down in (1, -1)
        for across in (1, -1)
    ]
    blank = max(int(cells[blank_home]) for cells in maps)
    views = np.array([cells for cells in maps if cells[blank_home] == blank])[[0, -1]]

    layout = pattern_database.layout_for(short, long, blank, most_entries)
    groups, weights = np.zeros((2, layout.cells), np.int64)
    for number, group in enumerate(layout.groups):
        groups[list(group)], weights[list(group)] = number, layout.cells ** np.arange(len(group))
    slots = groups[views] + np.array([[0], [len(layout.groups)]])
    return Fit(layout, views, slots, weights[views])


@lru_cache(maxsize=64)
def _small_tables(layout: Layout) -> Table:
    return pattern_database.build(layout, 1, Budget())


def large_tables(layout: Layout, threads: int | None, budget: Budget) -> Table | None:
    """Find or build a layout's tables. None if they do not fit in the memory limit."""
    tables = _kept.get(layout)
    if tables is None and (tables := _load_or_build(layout, threads, budget)) is not None:
        _keep(layout, tables)
    return tables


@lru_cache(maxsize=64)
def detours_for(rows: int, columns: int, thorough: bool) -> Automaton:
    """The automaton that skips needless moves. A quick one only stops a move being undone."""
    if not thorough:
        return move_pruning.automaton(rows, columns, _QUICK_EFFORT)
    key = f"detours {rows} {columns} {cache.source_stamp(move_pruning.__name__)}"
    if cache.holds(key) and (stored := cache.load(key)):
        return np.frombuffer(stored, np.int32).reshape(-1, 5).copy()
    automaton = move_pruning.automaton(rows, columns, _THOROUGH_EFFORT)
    cache.store(key, automaton.tobytes())
    return automaton


def _keep(layout: Layout, tables: Table) -> None:
    held = tables.nbytes
    for older, kept in reversed(list(_kept.items())):
        held += kept.nbytes
        if held > _MOST_KEPT_BYTES:
            _kept.pop(older, None)
    _kept[layout] = tables


def _load_or_build(layout: Layout, threads: int | None, budget: Budget) -> Table | None:
    if not budget.affords(2 * layout.starts[-1]):
        return None
    if cache.holds(_key(layout)) and (stored := cache.load(_key(layout))):
        return np.frombuffer(stored, np.uint8).copy()  # NumPy's own memory gets huge pages
    for builders in range(thread_count(threads, len(layout.groups)), 0, -1):
        if budget.affords(pattern_database.bytes_to_build(layout, builders)):
            tables = pattern_database.build(layout, builders, budget)
            cache.store(_key(layout), tables.tobytes())
            return tables
    return None


def _key(layout: Layout) -> str:
    return f"{layout} {cache.source_stamp(pattern_database.__name__)}"
