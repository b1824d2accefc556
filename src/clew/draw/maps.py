"""Pictures of grids: paths, a tree's territories, regions, distances."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from clew._core import array_checks
from clew._core.errors import InputError
from clew._core.messages import counted
from clew.draw import colours
from clew.draw.canvas import Scale, captioned
from clew.draw.documents import Picture
from clew.draw.sheet import ground_colours, ground_shades
from clew.draw.text import figure
from clew.draw.view import View
from clew.grid import Path, Regions, ShortestPathTree

_MOST_PINS = 500
_LEVELS = 254  # of the scale of distances, which leaves two colours of a byte's 256
_UNREACHED = "#d8d5ce"
_UNKNOWN = "#a9b0bd"
_PATH_COLOURS = (colours.THREAD, colours.BLUE, "#e58a00", "#0a9396", "#b83fb0", "#6b7d1d")


def path(
    passable: ArrayLike,
    path: Path | Sequence[Path | None] | None = None,
    *,
    cost: ArrayLike | None = None,
    start: array_checks.Cell | None = None,
    goal: array_checks.Cell | None = None,
    unknown: ArrayLike | None = None,
) -> Picture:
    """Draw a path, or a list of them, over its map, with dearer ground darker if there is a `cost`.

    A path that leaps, as the result of `grid.smooth` does, has a dot at each waypoint. The cells
    of the mask `unknown` are grey. If there is no path, `start` and `goal` are marked.

    >>> from clew import grid
    >>> maze = [[1, 0, 1], [1, 1, 1]]
    >>> picture = path(maze, grid.shortest_path(maze, (0, 0), (0, 2)))
    >>> bytes(picture)[1:4]
    b'PNG'
    """
    shades, palette = ground_shades(passable, cost), ground_colours()
    shape, paths = shades.shape, _checked_paths(path, shades.shape)
    keys = [] if cost is None else [(colours.DEAREST_GROUND, "dear ground")]
    if unknown is not None:
        unknown = array_checks.mask(unknown, "unknown")
        array_checks.same_shape(unknown, "unknown", shades, "passable")
        shades[unknown], palette = len(palette), np.concatenate([palette, colours.rgb(_UNKNOWN)])
        keys += [(_UNKNOWN, "unknown")] * bool(unknown.any())
    view = View(shape)
    image = view.painted(palette, view.sheet.flat(shades).__getitem__)
    for number, colour in enumerate(_PATH_COLOURS[: len(paths)]):
        view.draw_paths(image, paths[number :: len(_PATH_COLOURS)], colour)
    pins = []
    for role, given, at, colour in (
        ("start", start, 0, colours.START),
        ("goal", goal, -1, colours.GOAL),
    ):
        ends = [it.cells[at] for it in paths] or ([] if given is None else [given])
        cells = dict.fromkeys(array_checks.cell(end, shape, role) for end in ends)
        pins += view.pins(np.array(list(cells), np.int64).reshape(-1, len(shape)), colour)
        keys += [(colour, role)] * bool(cells)
    caption = _size(shape) if start is None or goal is None else "no path"
    return captioned(image, _summary(paths) if paths else caption, keys, pins=pins)


def _checked_paths(given: object, shape: array_checks.Shape) -> list[Path]:
    listed: Sequence[Any] = given if isinstance(given, list | tuple) else [given]
    paths = [it for it in listed if it is not None]
    for path in paths:
        if not isinstance(path, Path):
            kind = type(given).__name__
            raise InputError(f"path must be a grid.Path or None, or a list of them, not {kind}")
        array_checks.cells(path.cells, shape, "path.cells")
    return paths


def _summary(paths: list[Path]) -> str:
    if len(paths) == 1:
        return f"{counted(len(paths[0].cells) - 1, 'step')}, cost {figure(paths[0].cost)}"
    costs = [path.cost for path in paths]
    return f"{len(paths):,} paths, cost {figure(min(costs))} to {figure(max(costs))}"


def territories(tree: ShortestPathTree, passable: ArrayLike | None = None) -> Picture:
    """Draw a shortest-path tree: the cells nearest each source in one colour, and its flow.

    Arrows point the way that the paths lead. With `passable`, walls are told from the open cells
    that were not reached.

    >>> from clew import grid
    >>> maze = [[1, 0, 1], [1, 1, 1]]
    >>> bytes(territories(grid.shortest_path_tree(maze, [(0, 0), (0, 2)]), maze))[1:4]
    b'PNG'
    """
    if not isinstance(tree, ShortestPathTree):
        raise InputError(f"tree must be a grid.ShortestPathTree, not {type(tree).__name__}")
    ground = _open_cells(passable, tree.reached, "the tree")
    view = View(tree.shape)
    nearest, flat_ground = view.sheet.flat(tree.nearest, -1), view.sheet.flat(ground)
    pale = (colours.distinct() * 0.6 + 102).astype(np.uint8)  # so that arrows stand out

    def colour_numbers(rows: slice) -> NDArray[Any]:
        return np.where(nearest[rows] < 0, flat_ground[rows], nearest[rows] % len(pale) + 2)

    palette = np.concatenate([colours.rgb(colours.WALL, _UNREACHED), pale])
    image = view.painted(palette, colour_numbers)
    cells = view.spread_cells()
    cells = cells[tree.parents[tuple(cells.T)][:, 0] >= 0]
    view.draw_arrows(image, cells, _flow(tree, cells, view.cells_per_arrow))
    roots = np.argwhere(tree.reached & (tree.parents[..., 0] < 0))
    colour, way = (colours.GOAL, "to") if tree.reverse else (colours.START, "from")
    pins = view.pins(roots, colour) if len(roots) <= _MOST_PINS else []
    keys = [(colour, "source")] * bool(pins) + _keys(ground, tree.reached, passable is not None)
    return captioned(image, f"paths {way} {counted(len(roots), 'source')}", keys, pins=pins)


def _flow(tree: ShortestPathTree, cells: NDArray[Any], steps: int) -> NDArray[Any]:
    """Add up the nearest few steps of each cell's path, in the direction that it takes them."""
    total, sides = np.zeros(cells.shape, np.int64), np.array(tree.shape)
    for _ in range(steps):
        parents = tree.parents[tuple(cells.T)]
        parents = np.where(parents < 0, cells, parents)
        step = parents - cells
        total += step - (abs(step) > sides // 2) * np.sign(step) * sides * tree.wrap
        cells = parents
    return total if tree.reverse else -total


def regions(regions: Regions | ArrayLike) -> Picture:
    """Draw each region in a colour of its own. It takes `Regions`, or an array of labels.

    The colours repeat after 4,093 regions.
    """
    if isinstance(regions, Regions):
        labels = array_checks.values(regions.labels, "regions")
        caption = counted(regions.count, "region")
    else:
        labels = array_checks.values(regions, "regions")
        if labels.size and (labels.dtype.kind not in "biu" or labels.min() < 0):
            raise InputError("regions must be a Regions, or labels: whole numbers from 0 up")
        caption = f"labels up to {int(labels.max(initial=0)):,}"
    view, distinct = View(labels.shape), colours.distinct()
    flat = view.sheet.flat(labels)

    def colour_numbers(rows: slice) -> NDArray[Any]:
        earlier = flat[rows].astype(np.int64) - 1
        return np.where(flat[rows], earlier - earlier // len(distinct) * len(distinct), -1)

    image = view.painted(np.concatenate([distinct, colours.rgb(colours.GROUND)]), colour_numbers)
    return captioned(image, f"{caption} in {_size(labels.shape)}")


def distances(field: ArrayLike, passable: ArrayLike | None = None) -> Picture:
    """Draw what `grid.distances` gives, on a perceptually even scale with a legend.

    With `passable`, walls are told from the open cells that were not reached.
    """
    values = array_checks.values(field, "field")
    if not array_checks.is_compiled(values):
        raise InputError(f"field must hold distances, not values of type {values.dtype}")
    reached = values >= 0
    if values.dtype.kind == "f":
        reached &= values < np.inf
    ground = _open_cells(passable, reached, "field")
    keys = _keys(ground, reached, passable is not None)
    view = View(values.shape)
    values, reached, ground = map(view.sheet.flat, (values, reached, ground))
    # Only an infinity can be above the farthest, and a plain maximum is much quicker.
    farthest = values.max(initial=0).item()
    if farthest == np.inf:
        farthest = np.where(reached, values, 0).max().item()

    def colour_numbers(rows: slice) -> NDArray[Any]:
        share = values[rows].clip(0, farthest) / (farthest or 1)
        level = (share * (_LEVELS - 1) + 2.5).astype(np.uint8)
        return np.asarray(np.maximum(level * reached[rows], ground[rows]))

    scale = colours.scale(_LEVELS)
    palette = np.concatenate([colours.rgb(colours.WALL, _UNREACHED), scale])
    caption = f"distance, up to {figure(farthest)}" if reached.any() else "nothing was reached"
    return captioned(view.painted(palette, colour_numbers), caption, keys, Scale(scale, farthest))


def _open_cells(
    passable: ArrayLike | None, reached: NDArray[np.bool_], name: str
) -> NDArray[np.bool_]:
    ground = reached if passable is None else array_checks.mask(passable, "passable")
    array_checks.same_shape(ground, "passable", reached, name)
    return ground


def _keys(
    ground: NDArray[np.bool_], reached: NDArray[np.bool_], knows_walls: bool
) -> list[tuple[str, str]]:
    keys = [] if ground.all() else [(colours.WALL, "wall" if knows_walls else "not reached")]
    return keys + [(_UNREACHED, "not reached")] * bool(np.greater(ground, reached).any())


def _size(shape: array_checks.Shape) -> str:
    flat = f"{shape[-2]:,} by {shape[-1]:,} cells"
    return flat if len(shape) == 2 else f"{counted(shape[0], 'layer')} of {flat}"
