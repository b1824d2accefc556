"""Choosing pattern databases for a board, and keeping them in memory and on disk."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from clew._core import cache
from clew._core.source_stamps import source_stamp
from clew._run.limits import Budget
from clew._run.threads import thread_count
from clew.solvers.tiles import pattern_database
from clew.solvers.tiles.pattern_database import Partition, Table
from clew.solvers.tiles.validate import Board

SMALL, LARGE = 1 << 16, 1 << 24  # the most entries in one table: milliseconds, or a second
_MAX_KEPT_BYTES = 128 << 20

# Positions to search with small tables before turning to large ones: about what it costs to read
# them from disk, and a tenth of what it costs to build them.
_WORTH_LOADING, _WORTH_BUILDING = 1 << 19, 1 << 22
_SECONDS_TO_BUILD = 3  # with less time left, a build would likely be cut off and wasted

_kept: dict[Partition, Table] = {}


class BoardMapping(NamedTuple):
    """How a board's tiles and cells map to a partition's, under two symmetries called *views*.

    The two differ if a mirror leaves the blank's home in place; then the larger bound counts.
    Each view has a *slot* for each group, which holds an index into the tables.
    """

    partition: Partition
    cells: NDArray[np.int64]  # [view, cell]: the partition's cell
    slots: NDArray[np.int64]  # [view, tile]
    weights: NDArray[np.int64]  # [view, tile]: the tile's place value in its slot's index

    def indices(self, homes: NDArray[np.int64]) -> NDArray[np.int64]:
        """The slots' contents for a position."""
        indices = np.array(self.partition.starts[:-1] * 2, np.int64)
        np.add.at(indices, self.slots[:, homes], self.weights[:, homes] * self.cells)
        return indices


class Heuristic(NamedTuple):
    """Pattern databases, and how a board is looked up in them."""

    mapping: BoardMapping
    tables: Table


def heuristic_for(board: Board, tried: int, threads: int | None, budget: Budget) -> Heuristic:
    """The best heuristic that is worth its wait, given that `tried` moves have not sufficed."""
    shape = board.rows, board.columns
    mapping = mapping_for(*shape, board.blank_home, LARGE)
    is_worth_it = (
        mapping.partition in _kept
        or (tried >= _WORTH_BUILDING and budget.remaining > _SECONDS_TO_BUILD)
        or (tried >= _WORTH_LOADING and cache.holds(_key(mapping.partition)))
    )
    if is_worth_it and (tables := large_tables(mapping.partition, threads, budget)) is not None:
        return Heuristic(mapping, tables)
    mapping = mapping_for(*shape, board.blank_home, SMALL)
    return Heuristic(mapping, _small_tables(mapping.partition))


@lru_cache(maxsize=64)
def mapping_for(rows: int, columns: int, blank_home: int, most_entries: int) -> BoardMapping:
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

    partition = pattern_database.partition_for(short, long, blank, most_entries)
    groups, weights = np.zeros((2, partition.cells), np.int64)
    for number, group in enumerate(partition.groups):
        groups[list(group)], weights[list(group)] = number, partition.cells ** np.arange(len(group))
    slots = groups[views] + np.array([[0], [len(partition.groups)]])
    return BoardMapping(partition, views, slots, weights[views])


@lru_cache(maxsize=64)
def _small_tables(partition: Partition) -> Table:
    return pattern_database.build(partition, 1, Budget())


def large_tables(partition: Partition, threads: int | None, budget: Budget) -> Table | None:
    """Find or build a partition's tables. None if they do not fit in the memory limit."""
    tables = _kept.get(partition)
    if tables is None and (tables := _load_or_build(partition, threads, budget)) is not None:
        _keep(partition, tables)
    return tables


def _keep(partition: Partition, tables: Table) -> None:
    held = tables.nbytes
    for older, kept in reversed(list(_kept.items())):
        held += kept.nbytes
        if held > _MAX_KEPT_BYTES:
            _kept.pop(older, None)
    _kept[partition] = tables


def _load_or_build(partition: Partition, threads: int | None, budget: Budget) -> Table | None:
    if not budget.affords(2 * partition.starts[-1]):
        return None
    if cache.holds(_key(partition)) and (stored := cache.load(_key(partition))):
        return np.frombuffer(stored, np.uint8).copy()  # NumPy's own memory gets huge pages
    for builders in range(thread_count(threads, len(partition.groups)), 0, -1):
        if budget.affords(pattern_database.bytes_to_build(partition, builders)):
            tables = pattern_database.build(partition, builders, budget)
            cache.store(_key(partition), tables.tobytes())
            return tables
    return None


def _key(partition: Partition) -> str:
    return f"{partition} {source_stamp(pattern_database.__name__)}"
