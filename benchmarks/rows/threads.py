"""Each call that takes `threads=`, at its default and at fixed numbers of threads.

The fixed numbers are the peers. So every answer is compared with the default's, and a ratio below
1× means that some other number is faster than the default.
"""

import math
from collections.abc import Callable
from functools import partial
from random import Random
from typing import Any

import numpy as np

from benchmarks import grids
from benchmarks.graphs import Subject, generate
from benchmarks.harness import Bench, Race, row
from benchmarks.rows.backtrack import colouring, solve
from benchmarks.rows.backtrack import queens as queens_problem
from benchmarks.rows.permutation import moves_of
from benchmarks.rows.search import manhattan, pancakes, scrambled, slides
from benchmarks.rows.tiles import prepare_tables, shuffled
from clew import backtrack, formats, graph, grid, search
from clew._run.threads import thread_count
from clew.solvers import queens, sudoku, tiles, tours
from clew.solvers.permutation import Puzzle

#: Does the job, given `threads=`.
Call = Callable[..., Any]
Prepare = Callable[[Bench, Any], Call]

COUNTS = (1, 2, 4, 8, 16)
SIZES = ("small", "medium", "large")
SIDES = (512, 1500, 4096)
NODES = (15_000, 100_000, 1_000_000)
HARD_SUDOKU = "8..........36......7..9.2...5...7.......457.....1...3...1....68..85...1..9....4.."


def same(one: Any, other: Any) -> bool:
    if isinstance(one, np.ndarray):
        return one.dtype == other.dtype and np.array_equal(one, other)
    if isinstance(one, list | tuple):
        return len(one) == len(other) and all(map(same, one, other))
    return bool(one == other)


def scaling(
    name: str, amounts: tuple[Any, ...], shown: Callable[[Any], Any] = lambda answer: answer
) -> Callable[[Prepare], Prepare]:
    """Add a row for each size, with its amount of input. Answers are compared as `shown`."""

    def register(prepare: Prepare) -> Prepare:
        @row(f"threads/{name}", goal=0.9, cases=SIZES)
        def race(bench: Bench, size: str) -> Race:
            call = prepare(bench, amounts[SIZES.index(size)])
            return Race(
                partial(call, threads=None),
                {str(count): partial(call, threads=count) for count in COUNTS},
                lambda ours, theirs: same(shown(ours), shown(theirs)),
                threads=(thread_count(None), max(COUNTS)),
            )

        return prepare

    return register


def _regions(found: grid.Regions) -> Any:
    return found.labels, found.count


@scaling("grid/label", SIDES, _regions)
def label(_bench: Bench, side: int) -> Call:
    return partial(grid.label, grids.noise((side, side)), 8)


@scaling("grid/label-volume", (64, 128, 256), _regions)
def label_volume(_bench: Bench, side: int) -> Call:
    return partial(grid.label, grids.patches((side,) * 3))


@scaling("grid/label-rooms", SIDES, _regions)
def label_rooms(_bench: Bench, side: int) -> Call:
    return partial(grid.label_rooms, grids.speckles((side, side), 16))


@scaling("grid/region-sizes", SIDES)
def region_sizes(_bench: Bench, side: int) -> Call:
    labels, count = _regions(grid.label(grids.noise((side, side))))

    def call(threads: int | None) -> Any:
        regions = grid.Regions(labels, count, threads)
        return regions.sizes, regions.boxes

    return call


@scaling("grid/contacts", SIDES)
def contacts(_bench: Bench, side: int) -> Call:
    return partial(grid.contacts, grid.label(grids.patches((side, side))).labels)


@scaling("grid/extrema", SIDES, lambda both: [*map(_regions, both)])
def extrema(_bench: Bench, side: int) -> Call:
    return partial(grid.extrema, grids.patches((side, side), 200))


@scaling("grid/euclidean", SIDES)
def euclidean(_bench: Bench, side: int) -> Call:
    return partial(grid.euclidean_distances, grids.blobs((side, side)))


@scaling("grid/distances", SIDES)
def grid_distances(_bench: Bench, side: int) -> Call:
    """Only open ground is shared among threads."""
    return partial(grid.distances, grids.open_ground((side, side)), grids.noise((side, side), 0.01))


@scaling("grid/paths", (50, 500, 5000))
def map_paths(_bench: Bench, queries: int) -> Call:
    passable = grids.terrain((512, 512)) > 0.3
    level, ends = grid.Map(passable), np.argwhere(passable)
    level.prepare()
    return partial(level.paths, *np.random.default_rng(0).choice(ends, (2, queries)))


def _arcs(built: graph.Graph) -> Any:
    return built._arcs, list(built.names)


@scaling("graph/from-edges", NODES, _arcs)
def from_edges(bench: Bench, n: int) -> Call:
    given = Subject(bench, generate("random", n))
    return partial(graph.Graph.from_edges, given.edges, given.weights)


@scaling("graph/from-pairs", NODES, _arcs)
def from_pairs(_bench: Bench, n: int) -> Call:
    return partial(graph.Graph.from_pairs, 3 * generate("random", n))


@scaling("graph/distances", NODES)
def graph_distances(bench: Bench, n: int) -> Call:
    given = Subject(bench, generate("random", n))
    return partial(graph.distances, given.plain, given.source)


@scaling("graph/tree", NODES, lambda tree: (tree.distances, tree.parents))
def graph_tree(bench: Bench, n: int) -> Call:
    given = Subject(bench, generate("random", n))
    return partial(graph.shortest_path_tree, given.plain, given.source)


def _built(kind: str, n: int, weighted: bool = False) -> graph.Graph:
    edges = generate(kind, n)
    weights = np.random.default_rng(2).integers(1, 256, len(edges)) if weighted else None
    return graph.Graph.from_edges(edges, weights)


@scaling("graph/components", NODES, lambda found: found.labels)
def components(_bench: Bench, n: int) -> Call:
    return partial(graph.components, _built("power-law", n))


@scaling("graph/road-components", (100_000, 500_000, 4_000_000), lambda found: found.labels)
def road_components(_bench: Bench, n: int) -> Call:
    return partial(graph.components, _built("road", n))


@scaling("graph/distance-matrix", (100, 400, 2500))
def distance_matrix(_bench: Bench, n: int) -> Call:
    return partial(graph.distance_matrix, _built("random", n, weighted=True))


@scaling("graph/betweenness", (200, 1000, 4000))
def betweenness(_bench: Bench, n: int) -> Call:
    return partial(graph.betweenness, _built("power-law", n))


@scaling("graph/closeness", (500, 3000, 12_000))
def closeness(_bench: Bench, n: int) -> Call:
    return partial(graph.closeness, _built("power-law", n))


@scaling("routing/prepare", (1000, 10_000, 100_000), lambda router: router.matrix([0, 99]))
def prepare_router(_bench: Bench, n: int) -> Call:
    return partial(graph.Router, _built("road", n, weighted=True))


def _pairs(router: graph.Router, count: int) -> np.ndarray:
    return np.random.default_rng(0).integers(0, len(router.names), (2, count))


@scaling("routing/distances", (300, 5000, 100_000))
def router_distances(_bench: Bench, count: int) -> Call:
    router = graph.Router(_built("road", 40_000, weighted=True))
    return partial(router.distances, *_pairs(router, count))


@scaling("routing/no-hierarchy", (10, 100, 2000))
def without_hierarchy(_bench: Bench, count: int) -> Call:
    router = graph.Router(_built("random", 10_000))
    assert not router.has_hierarchy
    return partial(router.distances, *_pairs(router, count))


@scaling("routing/matrix", (50, 400, 3000))
def router_matrix(_bench: Bench, count: int) -> Call:
    router = graph.Router(_built("road", 40_000, weighted=True))
    return partial(router.matrix, *_pairs(router, count))


@scaling("search/explore", (8, 9, 10), lambda found: found.sizes)
def explore(_bench: Bench, n: int) -> Call:
    return partial(search.explore, *pancakes("tuples", n), compile=True)


@scaling("search/tree", (7, 8, 9), lambda tree: list(tree.distances.items()))
def search_tree(_bench: Bench, n: int) -> Call:
    return partial(search.shortest_path_tree, *pancakes("integers", n), compile=True)


def _fifteen(call: Call, steps: int, **options: Any) -> Call:
    return partial(call, scrambled(steps, 0), slides(4), tuple(range(16)), compile=True, **options)


def _states(path: Any) -> Any:
    return path.states


@scaling("search/astar", (40, 50, 66), _states)
def astar(_bench: Bench, steps: int) -> Call:
    return _fifteen(search.shortest_path, steps, heuristic=manhattan)


@scaling("search/ida", (40, 50, 66), _states)
def ida(_bench: Bench, steps: int) -> Call:
    return _fifteen(search.shortest_path, steps, heuristic=manhattan, method="ida")


@scaling("search/bidirectional", (24, 40, 52), _states)
def bidirectional(_bench: Bench, steps: int) -> Call:
    return _fifteen(search.shortest_path, steps, back=slides(4))


@scaling("search/anytime", (30, 40, 50), lambda path: (path.cost, path.optimal))
def anytime(_bench: Bench, steps: int) -> Call:
    return _fifteen(search.anytime_path, steps, heuristic=manhattan, time_limit=60)


@scaling("backtrack/count", (9, 12, 14))
def count(_bench: Bench, n: int) -> Call:
    return partial(solve, queens_problem(n), compile=True)


@scaling("backtrack/first", (16, 22, 28))
def first(_bench: Bench, n: int) -> Call:
    return partial(backtrack.first, *queens_problem(n)[:3], route=True, compile=True)


@scaling("backtrack/solutions", (8, 10, 12))
def solutions(_bench: Bench, n: int) -> Call:
    problem = queens_problem(n)[:3]
    return lambda threads: list(backtrack.solutions(*problem, compile=True, threads=threads))


@scaling("backtrack/minimize", (25, 32, 37), lambda best: (best.cost, best.state))
def minimize(_bench: Bench, n: int) -> Call:
    start, moves, goal, options, _ = colouring(n)
    return partial(backtrack.minimize, start, moves, goal, **options, compile=True)


def _sudokus(number: int) -> list[str]:
    """One hard puzzle, with its digits renamed at random."""
    dice, digits = Random(0), "123456789"
    names = ("".join(dice.sample(digits, 9)) for _ in range(number))
    return [HARD_SUDOKU.translate(str.maketrans(digits, each)) for each in names]


@scaling("sudoku/solve-many", (50, 1000, 20_000))
def solve_many(_bench: Bench, number: int) -> Call:
    return partial(sudoku.solve_many, _sudokus(number))


@scaling("sudoku/solve-lines", (50, 1000, 10_000), lambda solved: (solved.lines, solved.counts))
def solve_lines(_bench: Bench, number: int) -> Call:
    return partial(sudoku.solve_lines, "\n".join([*_sudokus(number), ""]).encode(), limit=2)


@scaling("sudoku/solve", (9, 16, 25))
def solve_sudoku(_bench: Bench, side: int) -> Call:
    """A full grid with half of its cells left blank."""
    (rows, columns), box = np.indices((side, side)), math.isqrt(side)
    full = (box * rows + rows // box + columns) % side + 1
    return partial(sudoku.solve, full * (np.random.default_rng(0).random(full.shape) > 0.5))


@scaling("sudoku/count", (10_000, 200_000, 3_000_000))
def count_sudokus(_bench: Bench, limit: int) -> Call:
    return partial(sudoku.count, "." * 81, limit)


@scaling("tiles", (30, 60, 1000), lambda paths: [path.moves for path in paths])
def solve_tiles(_bench: Bench, moves: int) -> Call:
    dice = Random(0)
    boards = [shuffled(4, 4, moves, dice) for _ in range(20)]
    prepare_tables()
    return lambda threads: [tiles.solve(board, threads=threads) for board in boards]


@scaling("permutation", (9, 10, 11), lambda found: found.sizes)
def permutation(_bench: Bench, n: int) -> Call:
    return partial(Puzzle(dict(enumerate(moves_of("pancakes", n)))).explore, range(n))


@scaling("queens", (12, 14, 16))
def count_queens(_bench: Bench, n: int) -> Call:
    return partial(queens.count, n)


@scaling("tours", ((5, 6), (5, 8), (6, 7)))
def count_tours(_bench: Bench, shape: tuple[int, int]) -> Call:
    return partial(tours.count, *shape, (0, 0))


@scaling("formats/read-edges", NODES, lambda found: found.ends)
def read_edges(bench: Bench, n: int) -> Call:
    file = Subject(bench, generate("random", n)).saved(bench.scratch / "edges.txt")
    return partial(formats.read_edges, file)


@scaling("formats/read-graph", NODES, _arcs)
def read_graph(bench: Bench, n: int) -> Call:
    file = Subject(bench, generate("random", n)).saved(bench.scratch / "edges.txt", weighted=True)
    return partial(formats.read_graph, file)


@scaling("formats/read-grid", (512, 1024, 2048), lambda found: found.values)
def read_grid(bench: Bench, side: int) -> Call:
    file = bench.scratch / "grid.csv"
    formats.save_array(file, np.random.default_rng(0).integers(0, 1000, (side, side)))
    return partial(formats.read_grid, file)
