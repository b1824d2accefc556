"""Whole jobs of games, robots and image analysts: flow fields, ranges, updates and spacing."""

from functools import partial
from typing import Any

import numpy as np

from benchmarks import grids
from benchmarks.harness import Bench, Race, row
from benchmarks.rows.paths import moving_ai
from clew import formats, grid

UNITS = 200


def battlefield(side: int, kind: str) -> tuple[grids.Mask, Any, list[tuple[int, int]]]:
    """Open cells, costs with 0 at the walls as tcod wants them, and units that can meet."""
    shape, rng = (side, side), np.random.default_rng(0)
    if kind == "hills":
        passable, cost = grids.terrain(shape, 16, 1) > 0.3, 1 + 4 * grids.terrain(shape, 8)
    else:
        passable, cost = grids.noise(shape, 0.85), rng.integers(1, 4, shape)
    regions = grid.label(passable)
    cells = rng.choice(np.argwhere(regions.labels == regions.sizes.argmax() + 1), UNITS + 1)
    return passable, (cost * passable).astype(np.uint8), list(map(tuple, cells.tolist()))


@row("trees/flow", goal=5, cases=[(kind, n) for kind in ("hills", "noise") for n in (4, 8)])
def flow_field(bench: Bench, case: tuple[str, int]) -> Race:
    """tcod walks down the field, not always by a shortest way, so its field is compared."""
    tcod, (kind, neighbours) = bench.module("tcod.path"), case
    passable, cost, (goal, *units) = battlefield(256, kind)
    moves, has_diagonals = "sides" if neighbours == 4 else "king", neighbours == 8

    def ours() -> tuple[Any, list[Any]]:
        tree = grid.shortest_path_tree(passable, goal, moves, cost, reverse=True, cut_corners=True)
        return tree, [tree.path(unit) for unit in units]

    def theirs() -> tuple[Any, list[Any]]:
        field = tcod.maxarray(cost.shape, np.int32)
        field[goal] = 0
        tcod.dijkstra2d(field, cost, 1, int(has_diagonals), out=field)
        return field, [tcod.hillclimb2d(field, unit, True, has_diagonals) for unit in units]

    def agree(ours: tuple[Any, list[Any]], theirs: tuple[Any, list[Any]]) -> bool:
        # Its field is that of the way from the goal, which pays for the other end.
        expected = [theirs[0][unit] - int(cost[unit]) + int(cost[goal]) for unit in units]
        paid = [cost[tuple(path.cells[1:].T)].sum() for path in ours[1]]
        return [path.cost for path in ours[1]] == paid == expected

    return Race(ours, {"tcod": theirs}, agree, (1, 1))


@row("trees/range", goal=3, cases=["hills", "noise"])
def movement_range(bench: Bench, kind: str) -> Race:
    """Each side lists the cells within 12 points. tcod is told that no cell costs less than 1."""
    tcod, (passable, cost, (_, *units)) = bench.module("tcod.path"), battlefield(1024, kind)

    def ours(unit: tuple[int, int]) -> Any:
        return grid.shortest_path_tree(passable, unit, cost=cost, limit=12).cells

    def theirs(unit: tuple[int, int]) -> Any:
        top, left = max(unit[0] - 12, 0), max(unit[1] - 12, 0)
        window = cost[top : unit[0] + 13, left : unit[1] + 13]
        field = tcod.maxarray(window.shape, np.int32)
        field[unit[0] - top, unit[1] - left] = 0
        tcod.dijkstra2d(field, window, 1, 0, out=field)
        return np.argwhere(field <= 12) + np.array((top, left))

    return Race(
        lambda: list(map(ours, units)),
        {"tcod": lambda: list(map(theirs, units))},
        lambda ours, theirs: all(map(np.array_equal, ours, theirs)),
        (1, 1),
    )


@row("trees/geodesic", goal=3, cases=["blobs", "noise", "open"])
def geodesic(bench: Bench, kind: str) -> Race:
    dijkstra3d, shape, spacing = bench.module("dijkstra3d"), (128, 128, 128), (3.0, 1.0, 1.0)
    inside = {
        "blobs": lambda: grids.terrain(shape, 16) > 0.45,
        "noise": lambda: grids.noise(shape, 0.75),
        "open": lambda: grids.open_ground(shape),
    }[kind]()
    regions = grid.label(inside)
    source = tuple(np.argwhere(regions.labels == regions.sizes.argmax() + 1)[0].tolist())
    theirs = partial(
        dijkstra3d.euclidean_distance_field, inside.T, source[::-1], anisotropy=spacing[::-1]
    )
    return Race(
        lambda: grid.distances(inside, source, "octile", cut_corners=True, spacing=spacing),
        {"dijkstra3d": theirs},
        lambda ours, theirs: np.allclose(ours[inside], theirs.T[inside], rtol=1e-4),
        (1, 1),
    )


@row("trees/update", goal=10, cases=["Aftershock", "AR0011SR", "16room_000", "random512-25-0"])
def update(bench: Bench, name: str) -> Race:
    """Twenty times over, ten cells change and then one of the map's queries is asked."""
    passable, queries = moving_ai(bench, name)
    doors = np.random.default_rng(0).choice(np.argwhere(passable), (20, 10))
    step = len(queries) // 20
    turns = list(zip(doors, queries.starts[::step], queries.goals[::step], strict=False))
    level = grid.Map(passable)

    def ours() -> list[Any]:
        level.update(doors.reshape(-1, 2), True)
        return [level.update(cells, False) or level.path(*ends) for cells, *ends in turns]

    def anew() -> list[Any]:
        changed, paths = passable.copy(), []
        for cells, *ends in turns:
            changed[tuple(cells.T)] = False
            paths.append(grid.Map(changed).path(*ends))
        return paths

    def costs(paths: list[Any]) -> list[float]:
        return [path.cost if path else -1 for path in paths]

    return Race(ours, {"a new Map": anew}, lambda a, b: np.allclose(costs(a), costs(b)), (1, 1))


@row("trees/robot", cases=["depot", "warehouse"])
def robot(bench: Bench, name: str) -> Race:
    """A path 0.3 m clear of the walls, and for clew its waypoints too, across a ROS map."""
    cv2, graph = bench.module("cv2"), bench.module("skimage.graph")
    level = formats.read_grid(bench.data(f"images/{name}.yaml"))
    free, options = level.passable, {"spacing": level.resolution, "radius": 0.3}
    regions = grid.label(grid.euclidean_distances(free, level.resolution) > 0.5)
    start, goal = np.argwhere(regions.labels == regions.sizes.argmax() + 1)[[0, -1]].tolist()

    def ours() -> float:
        path = grid.shortest_path(free, start, goal, "octile", **options)
        assert len(grid.smooth(free, path, **options).cells) < 30
        return float(path.cost)

    def theirs() -> float:
        clearance = cv2.distanceTransform(free.view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
        cost = np.where(clearance > 0.3 / level.resolution + 1e-4, 1.0, -1.0)
        return float(graph.route_through_array(cost, start, goal)[1] * level.resolution)

    # The peer cuts corners, so its path is slightly the shorter.
    return Race(ours, {"OpenCV and scikit-image": theirs}, lambda a, b: b <= a < 1.01 * b, (2, 2))
