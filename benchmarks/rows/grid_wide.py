"""Grids of kinds that the other rows leave out."""

import json
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from benchmarks import grids
from benchmarks.harness import Bench, Race, output_of, row
from benchmarks.rows.graph import same_distances
from benchmarks.rows.regions import opencv
from clew import grid

SQUARE = (2048, 2048)


@row("wide/grid/nearest", cases=["king", "octile"])
def nearest(bench: Bench, moves: str) -> Race:
    """OpenCV has no octile metric, but the same sweep with steps of 0.955 and 1.3693."""
    cv2, sources, passable = opencv(bench), grids.noise(SQUARE, 0.001), grids.open_ground(SQUARE)
    metric, slack = (cv2.DIST_C, 0) if moves == "king" else (cv2.DIST_L2, 0.05)
    return Race(
        lambda: grid.distances(passable, sources, moves),
        {"OpenCV": partial(cv2.distanceTransform, (~sources).view(np.uint8), metric, 3)},
        partial(np.allclose, rtol=slack),
        threads=(2, 2),
    )


FIELDS = {
    "thin": ((2**18, 4), "sides"),
    "king": ((1024, 1024), "king"),
    "king-3d": ((96,) * 3, "king"),
}


@row("wide/grid/field", cases=[*FIELDS, "many-sources"])
def field(bench: Bench, kind: str) -> Race:
    dijkstra3d = bench.module("dijkstra3d")
    shape, moves = FIELDS.get(kind, ((1024, 1024), "sides"))
    passable = grids.noise(shape, 0.99)
    sources = np.argwhere(passable)[:: 1000 if kind == "many-sources" else passable.size]
    weights = np.where(passable, np.float32(1), np.float32(np.inf)).T
    sides = 2 * len(shape) if moves == "sides" else 3 ** len(shape) - 1
    theirs = partial(dijkstra3d.distance_field, weights, sources[:, ::-1], connectivity=sides)
    return Race(
        lambda: grid.distances(passable, sources, moves, cut_corners=True),
        {"dijkstra3d": theirs},
        lambda ours, theirs: np.array_equal(ours, np.where(np.isinf(theirs), -1, theirs).T),
        threads=(1, 1),
    )


@row("wide/grid/knight")
def knight(bench: Bench) -> Race:
    """SciPy is given the graph of moves ready made."""
    sparse, csgraph = bench.module("scipy.sparse"), bench.module("scipy.sparse.csgraph")
    one, two = (sparse.diags_array([1.0, 1.0], offsets=[-k, k], shape=(724, 724)) for k in (1, 2))
    jumps, board = (
        (sparse.kron(one, two) + sparse.kron(two, one)).tocsr(),
        np.ones((724, 724), bool),
    )
    return Race(
        lambda: grid.distances(board, (0, 0), "knight").ravel(),
        {"SciPy": lambda: csgraph.dijkstra(jumps, indices=0, unweighted=True)},
        same_distances,
        threads=(1, 1),
    )


COSTS: dict[str, Callable[[np.random.Generator, grids.Shape], Any]] = {
    "zero-one": lambda rng, shape: rng.integers(0, 2, shape, np.uint8),
    "two-levels": lambda rng, shape: (
        np.where(grids.terrain(shape) > 0.35, 1e4, 1) + rng.random(shape)
    ),
    "6-decades": lambda rng, shape: 10 ** rng.uniform(-3, 3, shape),
    "24-decades": lambda rng, shape: 10 ** rng.uniform(-12, 12, shape),
}


def no_dearer(cost: Any, ours: list[float], theirs: list[Any]) -> bool:
    """The peer adds up in float32, so its paths may be the dearer."""
    prices = [cost.T[tuple(cells[1:].T)].sum(dtype=float) for cells in theirs]
    return all(0.9 * b <= a <= b * (1 + 1e-9) for a, b in zip(ours, prices, strict=True))


@row("wide/grid/costs", cases=COSTS)
def costs(bench: Bench, kind: str) -> Race:
    """Eight paths."""
    dijkstra3d, rng, shape = bench.module("dijkstra3d"), np.random.default_rng(0), (512, 512)
    cost, passable = COSTS[kind](rng, shape), grids.open_ground(shape)
    pairs = rng.integers(0, shape, (8, 2, 2)).tolist()
    search = partial(dijkstra3d.dijkstra, cost.T, connectivity=4, bidirectional=True)
    return Race(
        lambda: [grid.shortest_path(passable, *ends, cost=cost).cost for ends in pairs],
        {"dijkstra3d": lambda: [search(start[::-1], goal[::-1]) for start, goal in pairs]},
        partial(no_dearer, cost),
        threads=(1, 1),
    )


@row("wide/grid/unit", cases=["sides", "king"])
def unit(bench: Bench, moves: str) -> Race:
    """Eight paths in 3-D, against the peer's A* and its search from both ends."""
    dijkstra3d, passable = bench.module("dijkstra3d"), grids.noise((128,) * 3, 0.9)
    pairs = np.random.default_rng(0).choice(np.argwhere(passable), (8, 2)).tolist()
    weights = np.where(passable, np.float32(1), np.float32(np.inf)).T
    search = partial(dijkstra3d.dijkstra, weights, connectivity=6 if moves == "sides" else 26)

    def theirs(**options: bool) -> list[int]:
        return [len(search(start[::-1], goal[::-1], **options)) - 1 for start, goal in pairs]

    ours = partial(grid.shortest_path, passable, moves=moves, cut_corners=True)
    peers = {"A*": partial(theirs, compass=True), "both ends": partial(theirs, bidirectional=True)}
    return Race(lambda: [ours(*ends).cost for ends in pairs], peers, threads=(1, 1))


@row("wide/grid/near", cases=["unprepared", "prepared"])
def near(bench: Bench, mode: str) -> Race:
    """Eight paths between cells at most 20 rows and columns apart."""
    dijkstra3d, rng = bench.module("dijkstra3d"), np.random.default_rng(0)
    cost, passable = 1 + 20 * grids.terrain(SQUARE), grids.open_ground(SQUARE)
    pairs = (rng.integers(0, 2000, (8, 1, 2)) + rng.integers(0, 21, (8, 2, 2))).tolist()
    ours = partial(grid.shortest_path, passable, cost=cost)
    with bench.setup("preparing"):
        find = grid.Map(passable, "sides", cost).path if mode == "prepared" else ours

    def theirs(**options: bool) -> list[Any]:
        search = partial(dijkstra3d.dijkstra, cost.T, connectivity=4, **options)
        return [search(start[::-1], goal[::-1]) for start, goal in pairs]

    return Race(
        lambda: [find(*ends).cost for ends in pairs],
        {"one end": theirs, "both ends": partial(theirs, bidirectional=True)},
        partial(no_dearer, cost),
        threads=(1, 1),
    )


@row("wide/grid/growth")
def growth(bench: Bench) -> Race:
    """A path over costs, against ten on a tenth of the cells: 1× is linear growth."""

    def crossing(side: int) -> Callable[[], bool]:
        cost = 1 + 20 * grids.terrain((side, side))
        return lambda: grid.shortest_path(cost, (0, 0), (side - 1,) * 2, cost=cost).cost > 2 * side

    small, large = crossing(1000), crossing(3162)
    peers = {"ten small ones": lambda: all(small() for _ in range(10))}
    return Race(large, peers, lambda *right: all(right), (1, 1))


@row("wide/grid/command/path")
def command(bench: Bench) -> Race:
    """A whole command that prints a million cells, against plain Python's printing alone."""
    np.save(file := bench.scratch / "map.npy", image := grids.spiral((1448, 1448)))
    cells = grid.shortest_path(image, (0, 0), (722, 722)).cells
    options = ["--from", "0,0", "--to", "722,722", "--json"]
    return Race(
        partial(output_of, sys.executable, "-m", "clew", "path", file, *options),
        {"Python": lambda: json.dumps(cells.tolist())},
        lambda ours, theirs: json.loads(ours)["cells"] == json.loads(theirs),
    )
