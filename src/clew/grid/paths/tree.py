"""The shortest-path tree: each cell's distance, nearest source and way there."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from clew._core import array_checks
from clew._core.display import Pictured, Subject
from clew._core.jit import kernel
from clew._core.path_tree import PathTree, checked_limit
from clew._core.polling import poll_after
from clew._core.slabs import copied, filled
from clew.grid.moves import checked
from clew.grid.paths import tight_steps
from clew.grid.paths.distance_field import DistanceField, search_within
from clew.grid.paths.padded_grid import Corner, Field, Geometry, Integers, index_at, wrap_shift
from clew.grid.paths.path import MapReference, Path, map_at, reference_to
from clew.grid.paths.sources import SourcesLike, checked_sources


def shortest_path_tree(
    passable: ArrayLike,
    sources: SourcesLike,
    moves: array_checks.MoveKind = "sides",
    cost: ArrayLike | None = None,
    limit: float | None = None,
    reverse: bool = False,
    *,
    cut_corners: bool = False,
    spacing: array_checks.Spacing = None,
    wrap: array_checks.Wrap = False,
) -> ShortestPathTree:
    """Search once from the sources, and then ask for any cell's distance, source or path.

    The arguments are those of `distances`. With `reverse=True` the tree is a flow field: distances
    are costs to the sources, and each path leads from its cell to the nearest source. With a
    `limit`, only a window round the sources is read, however large the grid.

    >>> tree = shortest_path_tree([[1, 1, 1, 1, 1], [1, 1, 0, 1, 1]], [(0, 0), (1, 4)])
    >>> tree.nearest.tolist()
    [[0, 0, 0, 1, 1], [0, 0, -1, 1, 1]]
    >>> tree.distance((0, 3)), tree.source((0, 3)), tree.count_paths((0, 3))
    (2, (1, 4), 2)
    >>> shortest_path_tree([[1, 1, 1]], (0, 0), reverse=True).path((0, 2)).directions
    'LL'
    """
    grid = array_checks.unchecked_grid(passable, "passable")
    kind = checked(moves, grid.ndim, cut_corners, spacing)
    seeds, wraps = checked_sources(sources, grid.shape), array_checks.wrap(wrap, grid.ndim)
    # With one source there are no ties between sources to settle, so the search's own parents do.
    field = search_within(
        grid, seeds, kind.reversed if reverse else kind, cost, wraps, checked_limit(limit),
        keeps_parents=len(seeds.cells) == 1 and not seeds.is_mask,
    )  # fmt: skip
    # The costs are read again later, when the caller's may have changed. A window's are a copy.
    if field.terrain.cost is not None and not field.box:
        field.terrain.cost = copied(field.terrain.cost)
    return ShortestPathTree(field, wraps, reference_to(grid))


class ShortestPathTree(Pictured, PathTree[int, Path]):
    """What `shortest_path_tree` found. Each array is made when it is first asked for.

    Of equally near sources, the first listed wins; those of a mask are listed in C order.

    >>> tree = shortest_path_tree([[1, 1, 1, 1]], (0, 1), limit=1)
    >>> tree.distances.tolist(), tree.cells.tolist(), tree.parents[0, 2].tolist()
    ([[1, 0, 1, -1]], [[0, 0], [0, 1], [0, 2]], [0, 1])

    Attributes:
        shape: The grid's shape.
        reverse: Whether paths lead to the sources.
        wrap: For each axis, whether its ends are joined.
    """

    def __init__(
        self, _field: DistanceField, wrap: tuple[bool, ...], _map: MapReference = None
    ) -> None:
        self._field, self._layout, self._map = _field, _field.terrain.layout, _map
        self.shape: tuple[int, ...] = _field.shape
        self.reverse: bool = self._layout.moves.is_reversed
        self.wrap = wrap

    def __reduce__(self) -> tuple[Any, ...]:
        return ShortestPathTree, (self._field, self.wrap)

    def __repr__(self) -> str:
        size, reached = array_checks.size_text(self.shape), self._field.reached_in_window().sum()
        return f"ShortestPathTree({size}, sources={len(self._field.sources)}, reached={reached})"

    def distance(self, cell: array_checks.Cell) -> float | None:
        """The cost of a cell's path, with its source's starting cost, or None if not reached."""
        index = self._reached_node(cell)
        return None if index is None else self._distance_at(index)

    def path(self, cell: array_checks.Cell) -> Path | None:
        """A shortest path between the nearest source and a cell, or None if it is not reached."""
        index = self._reached_node(cell)
        if index is None:
            return None
        cells = self._layout.path_to(self._parent_moves, index, self._field.corner)
        return Path(cells, self._distance_at(index), self._map, self._layout.periods)

    def source(self, cell: array_checks.Cell) -> tuple[int, ...] | None:
        """The source nearest to a cell, or None if it is not reached."""
        index = self._reached_node(cell)
        return None if index is None else self._name_of(self._field.sources[self._claims[1][index]])

    @functools.cached_property
    def distances(self) -> NDArray[Any]:
        """The array that `grid.distances` gives."""
        return self._field.distances()

    @functools.cached_property
    def reached(self) -> NDArray[np.bool_]:
        """A boolean array of the grid's shape."""
        return self._field.placed(self._field.reached_in_window(), False)

    @functools.cached_property
    def cells(self) -> NDArray[np.int32]:
        """The cells reached, as a `(k, ndim)` int32 array in C order.

        With a limit, this takes no time for the rest of the grid, as an array of its shape must.
        """
        field = self._field
        return self._layout.reached_cells(field.values, float(field.beyond), field.corner)

    @functools.cached_property
    def nearest(self) -> NDArray[np.int32]:
        """For each cell, the position in `sources` of the nearest one, or -1, as int32."""
        out = np.empty(self._field.terrain.passable.size, np.int32)
        return self._field.placed(self._layout.cropped(self._claims[1], 2.0**31 - 1, -1.0, out), -1)

    @functools.cached_property
    def parents(self) -> NDArray[np.int32]:
        """For each cell, the next cell towards its source, along a last axis of length `ndim`.

        It is all -1 at a source, and at a cell that is not reached.
        """
        field, layout = self._field, self._layout
        parents = np.empty((field.terrain.passable.size, len(self.shape)), np.int32)
        _write_parents(
            field.reached_in_window().ravel(), self._parent_moves, layout.offsets, layout.geometry,
            field.corner, parents,
        )  # fmt: skip
        return field.placed(parents.reshape(*layout.shape, len(self.shape)), -1)

    @functools.cached_property
    def _solved(self) -> tight_steps.Solved:
        return tight_steps.solved(self._field.terrain, self._field.values, self._field.beyond)

    @functools.cached_property
    def _are_roots(self) -> NDArray[np.bool_]:
        """For each source, whether it is reached at no less than its own starting cost."""
        field, slack = self._field, self._solved[-1]
        found = field.values[field.sources]
        given = 0 if field.starting_costs is None else field.starting_costs
        return np.asarray((given <= found * slack) & (found < field.beyond))

    @functools.cached_property
    def _roots(self) -> set[int]:
        return set(self._field.sources[self._are_roots].tolist())

    @functools.cached_property
    def _claims(self) -> tuple[Field, Field]:
        """For each index, a parent move towards the source that wins it, and that one's number."""
        layout = self._layout
        parent_moves = filled((layout.size,), tight_steps.UNCLAIMED, layout.move_type)
        nearest = filled((layout.size,), -1, np.int32)
        tight_steps.claim_for_sources(
            self._solved, layout.wrapping, self._field.sources, self._are_roots, parent_moves,
            nearest, np.empty(layout.size + 1, np.uint32),
        )  # fmt: skip
        return parent_moves, nearest

    @property
    def _parent_moves(self) -> Field:
        return self._claims[0] if self._field.parent_moves is None else self._field.parent_moves

    def _distance_at(self, index: int) -> float:
        distance = self._field.values.item(index)
        return int(distance) if self._field.is_whole else float(distance)

    def _reached_node(self, end: array_checks.Cell) -> int | None:
        field, cell = self._field, array_checks.cell(end, self.shape, "cell")
        if field.box:
            if not all(it.start <= at < it.stop for at, it in zip(cell, field.box, strict=True)):
                return None
            cell = tuple(at - it.start for at, it in zip(cell, field.box, strict=True))
        index = self._layout.index(cell)
        return index if 0 <= field.values.item(index) < field.beyond else None

    def _predecessors(self, node: int) -> list[int]:
        found = np.empty(len(self._layout.steps), np.int64)
        count = tight_steps.list_predecessors(self._solved, self._layout.wrapping, node, found)
        return list(found[:count].tolist())

    def _is_root(self, node: int) -> bool:
        return node in self._roots

    def _path_along(self, nodes: list[int]) -> Path:
        cells = self._cells_at(nodes[::-1] if self.reverse else nodes)
        return Path(cells, self._distance_at(nodes[-1]), self._map, self._layout.periods)

    def _name_of(self, node: int) -> tuple[int, ...]:
        return tuple(self._cells_at([node])[0].tolist())

    def _cells_at(self, indices: list[int]) -> NDArray[np.int32]:
        corner = np.array(self._field.corner[-len(self.shape) :], np.int32)
        return self._layout.cells(np.array(indices, np.int64)) + corner

    def _subject(self) -> Subject:
        return "grid tree", self, map_at(self._map)


@kernel
def _write_parents(
    reached: NDArray[np.bool_], parent_moves: Field, offsets: Integers, geometry: Geometry,
    corner: Corner, parents: NDArray[np.int32],
) -> None:  # fmt: skip
    layers, rows, columns, _, _, _ = geometry
    flat = work = 0
    for layer in range(layers):
        for row in range(rows):
            for column in range(columns):
                move = parent_moves[index_at(layer, row, column, geometry)]
                z = y = x = -1
                if reached[flat] and move < len(offsets):
                    z = layer - offsets[move, 0]
                    y, x = row - offsets[move, 1], column - offsets[move, 2]
                    z += wrap_shift(z, layers) + corner[0]
                    y += wrap_shift(y, rows) + corner[1]
                    x += wrap_shift(x, columns) + corner[2]
                # In 2-D, the row overwrites the layer.
                parents[flat, 0], parents[flat, -2], parents[flat, -1] = z, y, x
                flat, work = flat + 1, poll_after(work + 1)
