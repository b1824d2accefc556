"""Tiny calls of every package, each of which checks its own answer.

As a script, it makes them from eight threads (`threads`) or from child processes (`fork`, `spawn`),
or repeats each a million times and prints how memory grew (`memory [CALLS [NAME...]]`).
"""

import gc
import multiprocessing
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil

import clew

THREADS = 8
MAZE = [[1, 0, 1], [1, 1, 1]]
SOLVED = "534678912672195348198342567859761423426853791713924856961537284287419635345286179"


def regions(_):
    found = clew.grid.label([[1, 0, 1], [1, 0, 0]])
    assert found.sizes.tolist() == [2, 1]
    assert clew.grid.fill(MAZE, (0, 0)).sum() == 5


def paths(_):
    assert clew.grid.shortest_path(MAZE, (0, 0), (0, 2)).cost == 4
    assert clew.grid.distances(MAZE, [(0, 0)]).max() == 4


def graph(turn):
    chain = clew.graph.Graph.from_edges([[0, 1], [1, 2]], [turn, 2])
    assert clew.graph.shortest_path(chain, 0, 2).cost == turn + 2
    assert clew.graph.toposort(chain) == [0, 1, 2]


def search(turn):
    # Every caller shares the machine code, and must see its own `step`.
    step = turn + 1
    path = clew.search.shortest_path(0, lambda x: [x + step], 3 * step, compile=True)
    assert path.states == [0, step, 2 * step, 3 * step]


def backtrack(turn):
    def descend(left):
        return [left - step * stairs for stairs in (1, 2) if left >= step * stairs]

    step = turn + 1
    assert clew.backtrack.count(4 * step, descend, 0, compile=True) == 5


def sudoku(turn):
    hole = turn % 70
    assert clew.solvers.sudoku.solve(SOLVED[:hole] + "." * 11 + SOLVED[hole + 11 :]) == SOLVED


def tiles(_):
    assert clew.solvers.tiles.solve([[1, 2, 3], [0, 4, 6], [7, 5, 8]]).moves == "RDR"


def queens(_):
    assert clew.solvers.queens.count(6) == 4


def tours(_):
    assert clew.solvers.tours.count(3, 4, (0, 0)) == 2


def permutation(_):
    ring = clew.solvers.permutation.Puzzle({"turn": [1, 2, 0]})
    assert ring.solve("abc", "cab") == ["turn", "turn"]


def packing(_):
    assert len(clew.solvers.packing.pack([5, 4, 3, 3, 3, 2], 10).bins) == 2


def formats(_):
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "maze.txt")
        file.write_bytes(b"S#\n.G\n")
        assert clew.formats.read_grid(file).passable.tolist() == [[True, False], [True, True]]


def judge(_):
    assert clew.judge.solve("catch-cow", "5 7") == "2\n"


def nx_backend(turn):
    import networkx as nx

    chain = nx.DiGraph([(0, 1, {"weight": turn}), (1, 2, {"weight": 2})])
    assert nx.dijkstra_path_length(chain, 0, 2, backend="clew") == turn + 2


CALLS = {
    call.__name__: call
    for call in (
        *(regions, paths, graph, search, backtrack, sudoku, tiles, queens),
        *(tours, permutation, packing, formats, judge, nx_backend),
    )
}


def call_all(turn):
    for call in CALLS.values():
        call(turn)
    return turn


def call_from_threads():
    """Half of the threads race for each first call, while the others begin at other packages."""
    together, calls = threading.Barrier(THREADS), list(CALLS.values())

    def work(thread):
        skip = thread % 2 * thread * len(calls) // THREADS
        together.wait()
        for turn in range(thread, 200, THREADS):
            for call in calls[skip:] + calls[:skip]:
                call(turn)

    sys.setswitchinterval(1e-4)
    with ThreadPoolExecutor(THREADS) as pool:
        list(pool.map(work, range(THREADS)))


def call_from_children(method):
    """The parent goes first, so that a forked child inherits its code and its caches."""
    call_all(0)
    with multiprocessing.get_context(method).Pool(2) as pool:
        assert pool.map(call_all, range(6)) == [*range(6)]


def growth(call, calls):
    """The resident bytes and Python's blocks that `calls` calls add, once caches are full."""

    def use_after(turns):
        for turn in turns:
            call(turn)
        gc.collect()
        return psutil.Process().memory_info().rss, sys.getallocatedblocks()

    before, after = use_after(range(0, calls, calls // 300 + 1)), use_after(range(calls))
    return after[0] - before[0], after[1] - before[1]


if __name__ == "__main__":
    if sys.argv[1] == "threads":
        call_from_threads()
    elif sys.argv[1] in ("fork", "spawn"):
        call_from_children(sys.argv[1])
    else:
        for name in sys.argv[3:] or CALLS:
            resident, blocks = growth(CALLS[name], int(sys.argv[2]) if sys.argv[2:] else 10**6)
            print(f"{name}: {resident:+,} bytes, {blocks:+,} blocks", flush=True)
