"""Every package, called from many threads, from other processes, and very often."""

import gc
import multiprocessing
import os
import re
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import clew
from clew import graph, grid
from clew._core.garbage import collection_paused
from clew._core.jit import kernel
from tests.whole import workload

START_METHODS = sorted({"fork", "spawn"} & {*multiprocessing.get_all_start_methods()})


@pytest.mark.parametrize("callers", ["threads", *START_METHODS])
def test_every_package_answers_many_callers_in_a_new_process(callers):
    command = [sys.executable, "-W", "ignore::DeprecationWarning", workload.__file__, callers]
    run = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert (run.returncode, run.stderr) == (0, "")


@pytest.mark.parametrize("library", ["numba", "numpy"])
def test_a_library_is_imported_before_its_parts(library):
    """Importing a part does not wait for a thread that is half-way through the whole, and fails."""
    imports = re.compile(rf"^(?:from|import) ({library}\b\S*)", re.MULTILINE)
    for file in Path(clew.__file__).parent.rglob("*.py"):
        first = imports.search(file.read_text(encoding="utf-8"))
        assert first is None or first[1] == library, file


def test_eight_threads_share_one_map_and_one_graph():
    rng = np.random.default_rng(1)
    passable, ends = rng.random((60, 60)) < 0.8, rng.integers(0, 60, (200, 2, 2))
    edges, weights = rng.integers(0, 60, (200, 2)), rng.integers(0, 9, 200)

    def answers(mapper):
        level, network = grid.Map(passable), graph.Graph.from_edges(edges, weights, n=60)

        def ask(pair):
            on_map, on_graph = level.path(*pair), graph.shortest_path(network, *pair[0])
            return on_map and on_map.cells.tolist(), on_graph and on_graph.nodes

        return list(mapper(ask, ends))

    with ThreadPoolExecutor(workload.THREADS) as pool:
        assert answers(pool.map) == answers(map)


def compile_a_kernel():
    assert gc.isenabled()
    assert kernel(lambda number: number + 1)(1) == 2


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_child_forked_while_another_thread_compiles_can_compile():
    from numba.core.compiler_lock import global_compiler_lock

    def compile_slowly():
        with collection_paused():
            with global_compiler_lock:
                begun.set()
                time.sleep(0.2)
            forked.wait()

    compile_a_kernel()
    begun, forked = threading.Event(), threading.Event()
    threading.Thread(target=compile_slowly).start()
    begun.wait()
    child = multiprocessing.get_context("fork").Process(target=compile_a_kernel, daemon=True)
    child.start()
    forked.set()
    child.join(20)
    assert child.exitcode == 0


@pytest.mark.parametrize("name", workload.CALLS)
def test_tiny_calls_leave_nothing_behind(name):
    calls = 1000
    resident, blocks = workload.growth(workload.CALLS[name], calls)
    assert blocks < calls / 2
    assert resident < 4 << 20


@pytest.mark.parametrize(
    "call", ["search.explore(0, moves).total", "backtrack.count(0, moves, lambda x: x == 5)"]
)
def test_a_tiny_search_does_not_import_numpy(call):
    program = (
        "import sys\nfrom clew import backtrack, search\n"
        "def moves(x): return [x + 1, x + 2] if x < 5 else []\n"
        f"assert {call} in (7, 8)\nassert 'numpy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
