"""clew.search against the C++ of a contestant and the loop of a textbook."""

import random
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from typing import Any

import clew
from benchmarks import textbook
from benchmarks.figures import duration
from benchmarks.harness import Bench, Race, Timed, output_of, row, self_timed
from benchmarks.peak import peak_bytes
from clew import search

Board = tuple[int, ...]

HARDEST_EIGHT = (8, 0, 6, 5, 4, 7, 2, 3, 1)


def packed_pancakes(n: int) -> tuple[int, Callable[[int], Iterator[int]]]:
    def flips(stack: int) -> Iterator[int]:
        top = stack & 15
        for k in range(2, n + 1):
            top = top << 4 | (stack >> 4 * (k - 1) & 15)
            yield stack >> 4 * k << 4 * k | top

    return sum(i << 4 * i for i in range(n)), flips


def flips(stack: Board) -> Iterator[Board]:
    for k in range(2, len(stack) + 1):
        yield stack[:k][::-1] + stack[k:]


def pancakes(form: str, n: int) -> tuple[Any, Callable[[Any], Iterator[Any]]]:
    return packed_pancakes(n) if form == "integers" else (tuple(range(n)), flips)


def slides(side: int) -> Callable[[Board], Iterator[Board]]:
    def moves(board: Board) -> Iterator[Board]:
        hole = board.index(0)
        row, column = divmod(hole, side)
        for down, right in ((-1, 0), (1, 0), (0, -1), (0, 1)):
            if 0 <= row + down < side and 0 <= column + right < side:
                yield clew.swap(board, hole, hole + down * side + right)

    return moves


def manhattan(board: Board) -> int:
    return sum(
        abs(tile // 4 - cell // 4) + abs(tile % 4 - cell % 4)
        for cell, tile in enumerate(board)
        if tile
    )


def scrambled(steps: int, seed: int) -> Board:
    """A 15-puzzle after a random walk that never repeats a board."""
    dice, moves, boards = random.Random(seed), slides(4), [tuple(range(16))]
    while len(boards) <= steps:
        boards.append(dice.choice([board for board in moves(boards[-1]) if board not in boards]))
    return boards[-1]


def locked_maze(side: int, keys: int) -> list[str]:
    """Rough ground with scattered walls and keys. The way out leads through every door."""
    dice = random.Random(side)
    maze = [[dice.choice("123456789##") for _ in range(side)] for _ in range(side)]
    for key in range(keys):
        maze[dice.randrange(2, side - 4)][dice.randrange(2, side - 4)] = chr(ord("a") + key)
        maze[-3][-2 - key], maze[-2][-3 - key] = "#", chr(ord("A") + key)
    maze[-3][-2 - keys] = "#"
    maze[1][1] = maze[1][2] = maze[-2][-2] = maze[-2][-3 - keys] = maze[-3][-3 - keys] = "1"
    return ["#" * side, *("#" + "".join(line[1:-1]) + "#" for line in maze[1:-1]), "#" * side]


def _cpp(bench: Bench, job: str, *given: Any) -> dict[str, Callable[[], Timed]]:
    program = bench.cpp("state_search")
    return {"C++": lambda: self_timed(program, job, stdin=" ".join(map(str, given)))}


def _cost(*problem: Any, **options: Any) -> list[int]:
    path = search.shortest_path(*problem, **options)
    return [-1 if path is None else path.cost]


def _explore_race(bench: Bench, form: str) -> Race:
    return Race(lambda: search.explore(*pancakes(form, 10)).sizes, _cpp(bench, "pancakes", 10))


row("search/pancakes/integers", goal=6)(lambda bench: _explore_race(bench, "integers"))
row("search/pancakes/tuples", goal=5)(lambda bench: _explore_race(bench, "tuples"))


@row("search/python/pancakes", goal=25)
def against_python(bench: Bench) -> Race:
    start, moves = pancakes("tuples", 10)
    return Race(
        lambda: search.explore(start, moves).sizes,
        {"Python": lambda: textbook.layer_sizes([start], moves)},
    )


_FIRST_CALL = """
import os, sys, time
os.environ["CLEW_CACHE_DIR"] = sys.argv[1]
def flips(stack):
    for k in range(2, len(stack) + 1):
        yield stack[:k][::-1] + stack[k:]
for _ in range(2):
    began = time.perf_counter()
    from clew import search
    assert search.explore(tuple(range(8)), flips, compile=True).total == 40320
    print(time.perf_counter() - began)
"""


@row("search/first-call")
def first_call(_bench: Bench) -> Race:
    """The time is for a fresh process with an empty cache, which compiles the engine too."""

    def measure() -> Timed:
        with tempfile.TemporaryDirectory() as folder:
            command = sys.executable, "-c", _FIRST_CALL, folder
            cold, warm = ([*map(float, output_of(*command).split())] for _ in range(2))
        return Timed(warm, cold[0])

    return Race(
        measure,
        {},
        figures=lambda warm: {"next process": duration(warm[0]), "next call": duration(warm[1])},
        warm_up=False,
    )


@row("search/paths/8-puzzle", goal=3)
def eight_puzzle(bench: Bench) -> Race:
    return Race(
        lambda: _cost(HARDEST_EIGHT, slides(3), tuple(range(9))),
        _cpp(bench, "tiles-bfs", 3, *HARDEST_EIGHT),
    )


def slides_of_text(board: str) -> Iterator[str]:
    """The 8-puzzle as it is usually first written."""
    hole = board.index("0")
    for cell in (hole - 3, hole + 3, hole - 1, hole + 1):
        if 0 <= cell < 9 and (cell // 3 == hole // 3 or cell % 3 == hole % 3):
            tiles = list(board)
            tiles[hole], tiles[cell] = tiles[cell], "0"
            yield "".join(tiles)


@row("search/paths/8-puzzle-string", goal=3)
def eight_puzzle_as_text(bench: Bench) -> Race:
    return Race(
        lambda: _cost("".join(map(str, HARDEST_EIGHT)), slides_of_text, "012345678"),
        _cpp(bench, "tiles-bfs", 3, *HARDEST_EIGHT),
    )


@row("search/paths/15-puzzle", goal=3, cases=[56, 66])
def fifteen_puzzle(bench: Bench, steps: int) -> Race:
    """Eight boards, each scrambled by so many steps."""
    boards, goal = [scrambled(steps, seed) for seed in range(8)], tuple(range(16))
    solvers = [_cpp(bench, "tiles-astar", 4, *board)["C++"] for board in boards]

    def theirs() -> Timed:
        costs, seconds = zip(*(solve() for solve in solvers), strict=True)
        return Timed(list(costs), sum(seconds))

    return Race(
        lambda: [_cost(board, slides(4), goal, heuristic=manhattan) for board in boards],
        {"C++": theirs},
    )


@row("search/paths/keys", goal=3, cases=[(60, 8), (200, 6)])
def keys_and_doors(bench: Bench, size: tuple[int, int]) -> Race:
    maze, stats = locked_maze(*size), clew.Stats()
    corner = len(maze) - 2

    def moves(state: Board) -> Iterator[tuple[Board, int]]:
        row, column, held = state
        for r, c in ((row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)):
            cell = ord(maze[r][c])
            if cell >= ord("a"):
                yield (r, c, held | 1 << cell - ord("a")), 1
            elif cell >= ord("A"):
                if held >> cell - ord("A") & 1:
                    yield (r, c, held), 1
            elif cell != ord("#"):
                yield (r, c, held), cell - ord("0")

    def is_out(state: Board) -> bool:
        return state[0] == corner and state[1] == corner

    return Race(
        lambda: _cost((1, 1, 0), moves, is_out, weighted=True, stats=stats),
        _cpp(bench, "keys", *maze),
        figures=lambda _: {"states": f"{stats.visited:,}"},
    )


@row("search/growth", cases=[5, 6, 7, 8])
def growth(bench: Bench, power: int) -> Race:
    """Time and peak memory for each of 10**power states, with four scattered moves from each."""
    size = 10**power

    def moves(x: int) -> list[int]:
        return [(x + 1) % size, 2 * x % size, (3 * x + 1) % size, (7 * x + 5) % size]

    search.explore(0, moves, 9, compile=True)
    return Race(
        lambda: search.explore(0, moves).total,
        {},
        agree=lambda total, _: total == size,
        figures=lambda _: {
            "bytes a state": f"{peak_bytes(lambda: search.explore(0, moves)) / size:.1f}"
        },
        warm_up=False,
    )


def _cluster(bench: Bench, workers: int) -> Any:
    distributed = bench.module("distributed")
    with bench.setup("starting the cluster"):
        cluster = distributed.LocalCluster(
            n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        )
        return bench.cleanup.enter_context(distributed.Client(bench.cleanup.enter_context(cluster)))


@row("search/cluster/speed", goal=0.5, cases=["integers", "tuples"])
def cluster_speed(bench: Bench, form: str) -> Race:
    """Eleven pancakes on two worker processes, against two local threads."""
    client, problem = _cluster(bench, 2), pancakes(form, 11)
    search.explore(*problem, max_depth=6, client=client)
    search.explore(*problem, max_depth=6)
    return Race(
        lambda: search.explore(*problem, client=client).sizes,
        {"two threads": lambda: search.explore(*problem, threads=2).sizes},
        threads=(2, 2),
        warm_up=False,
    )


@row("search/cluster/shares")
def cluster_shares(bench: Bench) -> Race:
    """Ten pancakes on four workers: what each holds, and what moves between them."""
    client, shares = _cluster(bench, 4), []

    def held(dask_worker: Any) -> int:
        shards = (item for item in dask_worker.data.values() if type(item).__name__ == "Shard")
        return max((shard.size for shard in shards), default=0)

    def watch(done: threading.Event) -> None:
        while not done.wait(0.05):
            shares.append(max(client.run(held).values()))

    def measure() -> tuple[int, int]:
        def sent() -> int:
            counts = client.run(lambda dask_worker: dask_worker.transfer_outgoing_bytes_total)
            return sum(counts.values())

        before, done = sent(), threading.Event()
        watcher = threading.Thread(target=watch, args=[done])
        watcher.start()
        total = search.explore(*pancakes("tuples", 10), client=client).total
        done.set()
        watcher.join()
        return total, sent() - before

    return Race(
        measure,
        {},
        agree=lambda ours, _: ours[0] == 3_628_800,
        threads=(4, 0),
        figures=lambda ours: {
            "largest share": f"{max(shares) / ours[0]:.1%}",
            "bytes moved a state": f"{ours[1] / ours[0]:.0f}",
        },
    )
