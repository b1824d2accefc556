"""Jobs on a real cluster of worker processes, and checkpoints across real kills."""

import importlib
import os
import signal
import subprocess
import sys
import threading
import time
from collections import namedtuple

import pytest
from distributed import Client, LocalCluster

import clew
from clew import backtrack
from clew._run.cluster import wait_for, worker_addresses
from clew.solvers import queens, sudoku, tours
from tests.run.test_kinds_of_state import WALKS, best_walk
from tests.run.test_side_effects import MARKING, program

Hand = namedtuple("Hand", "spelt left")
LEAVES = 1 << 4


class Tripped(Exception):
    pass


def binary(node):
    return [2 * node, 2 * node + 1]


def is_leaf(node):
    return node >= LEAVES


def spell(hand):
    for letter in hand.left:  # a set of strings, whose order differs from process to process
        yield Hand(hand.spelt + letter, hand.left - {letter})


@pytest.fixture(scope="module")
def client():
    settings = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **settings) as cluster, Client(cluster) as client:
        yield client


def wait_until(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.05)
    raise TimeoutError


def test_solvers_give_the_local_answers(client):
    assert queens.count(14, client=client) == 365596
    assert tours.count(5, 6, (0, 0), client=client) == 4542
    puzzles = ["." * place + "123456789" + "." * (72 - place) for place in range(0, 81, 9)] * 300
    assert list(sudoku.solve_many(puzzles, client=client)) == list(sudoku.solve_many(puzzles))


def test_workers_see_globals_as_the_caller_has_set_them(client, monkeypatch):
    monkeypatch.setitem(globals(), "LEAVES", 1 << 26)
    assert backtrack.count(1, binary, is_leaf, client=client) == 1 << 26
    for optimise in (backtrack.minimize, backtrack.maximize):
        options = {"cost": lambda node: node % 5000011, "route": True}
        best = optimise(1, binary, is_leaf, client=client, **options)
        assert best == optimise(1, binary, is_leaf, **options)


def test_a_state_may_have_very_many_children(client):
    problem = (-1, lambda x: range(300_000 if x < 0 else 0), lambda x: x % 3 == 0)
    assert backtrack.count(*problem, client=client, time_limit=60) == 100_000


def test_interpreted_states_travel(client):
    start, options = Hand("", frozenset("abcdefghi")), {"client": client, "compile": False}
    assert backtrack.count(start, spell, lambda hand: not hand.left, **options) == 362880


def test_the_first_exception_reaches_the_caller_as_itself(client):
    def goal(node):
        if node > 6000000:
            raise Tripped(node)
        return False

    with pytest.raises(Tripped, match="6000001"):
        backtrack.count(1, binary, goal, max_depth=22, client=client)


def test_a_limit_cancels_the_tasks_and_a_checkpoint_moves_between_cluster_and_threads(
    client, tmp_path
):
    with pytest.raises(clew.LimitReached):
        queens.count(22, client=client, time_limit=0.3)
    wait_until(lambda: not client.cluster.scheduler.tasks)
    problem = (1, binary, lambda node: node >= 1 << 29)
    for where in ({"client": client}, {"threads": 3}):
        with pytest.raises(clew.LimitReached):
            backtrack.count(*problem, checkpoint=tmp_path / "saved", time_limit=0.03, **where)
    assert backtrack.count(*problem, checkpoint=tmp_path / "saved", client=client) == 1 << 29


def test_workers_may_be_killed_and_added_midway(client):
    scheduler, victim = client.cluster.scheduler, next(iter(client.run(os.getpid).values()))
    tasks_at_first, answers = scheduler.n_tasks, []
    problem = (1, binary, lambda node: node >= 1 << 30)
    caller = threading.Thread(
        target=lambda: answers.append(backtrack.count(*problem, client=client))
    )
    caller.start()
    wait_until(lambda: scheduler.n_tasks > tasks_at_first + 8)
    os.kill(victim, signal.SIGTERM if sys.platform == "win32" else signal.SIGKILL)
    client.cluster.scale(3)
    assert caller.is_alive()
    caller.join()
    assert answers == [1 << 30]


@pytest.mark.filterwarnings("ignore::clew.CompileWarning")
@pytest.mark.parametrize("way", ["a global set", "an attribute"])
def test_a_generator_that_leaves_marks_is_searched_without_the_cluster(client, way):
    moves = program(MARKING[way].replace("range(4)", "range(8)"))["moves"]
    with pytest.warns(RuntimeWarning, match="without the cluster"):
        assert backtrack.count(0, moves, 8, client=client) == 40320


def test_objects_come_back_as_the_callers_own(client):
    names = program("""
        import dataclasses
        TOP = 18
        @dataclasses.dataclass(frozen=True)
        class Stair:
            height: int
            def moves(self): return [Stair(self.height + k) for k in (1, 2) if self.height < TOP]
        """)
    stair = names["Stair"]
    for names["TOP"] in (18, 19):
        options = {"cost": lambda state: state.height, "client": client, "compile": False}
        best = backtrack.maximize(stair(0), lambda state: state.moves(), **options)
        assert best.state == stair(names["TOP"] + 1)


@pytest.mark.parametrize("call", [backtrack.count, best_walk])
def test_states_of_every_kind_are_compiled_on_workers(client, call):
    stats = clew.Stats()
    assert call(*WALKS, client=client, stats=stats) == call(*WALKS, compile=False)
    assert stats.compiled


@pytest.fixture
def install(client, tmp_path, monkeypatch):
    """Install a package for the caller and the workers, in a folder such as PYTHONPATH names."""

    def installed(name, source, files):
        (tmp_path / f"{name}-1.dist-info").mkdir()
        (folder := tmp_path / name).mkdir()
        for number in range(files):
            (folder / f"part{number}.py").touch()
        (folder / "__init__.py").write_text(source)
        monkeypatch.syspath_prepend(tmp_path)
        client.run(lambda: sys.path.append(str(tmp_path)))
        return importlib.import_module(name)

    return installed


STAIRS = "TOP = 5\ndef moves(x): return [x + k for k in (1, 2) if x + k <= TOP]\n"


def test_workers_see_a_global_that_was_set_in_an_installed_package(client, install):
    package = install("small_stairs", STAIRS, files=1)
    package.TOP = 20
    for moves in (package.moves, lambda x: package.moves(x)):
        assert backtrack.count(0, moves, 20, client=client) == 10946


@pytest.mark.parametrize("files", [1, 99])
def test_a_library_is_imported_by_workers_and_must_be_the_same_there(client, install, files):
    source = "import threading\nLOCK = threading.Lock()\n" + STAIRS
    package = install(f"stairs_of_{files}", source, files)
    assert backtrack.count(0, lambda x: package.moves(x), 5, client=client) == 8
    package.TOP = 20
    with pytest.raises(clew.InputError, match="TOP has another value on the workers"):
        backtrack.count(0, lambda x: package.moves(x), 20, client=client)


def test_an_adaptive_cluster_with_no_workers_and_a_client_that_is_not_the_default():
    settings = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=0, threads_per_worker=1, **settings) as cluster:
        cluster.adapt(minimum=0, maximum=1, interval="20ms", wait_count=1000)
        with Client(cluster, set_as_default=False) as client:
            assert len(worker_addresses(client, check=lambda: None)) == 1
            assert wait_for(client, [client.submit(abs, 1)])
            stats = clew.Stats()
            problem = 1, binary, lambda node: node >= 1 << 20
            assert backtrack.count(*problem, client=client, stats=stats) == 1 << 20
            assert (stats.compiled, stats.reason) == (True, None)


def test_only_a_dask_client_will_do():
    with pytest.raises(clew.InputError, match="client"):
        queens.count(8, client="tcp://127.0.0.1:8786")


COUNT = """
import sys
from clew import backtrack
from clew._run import checkpoint
checkpoint._SHORTEST_INTERVAL = 0.15
problem = 1, lambda x: [2 * x, 2 * x + 1], lambda x: x >= 1 << 31
print(backtrack.count(*problem, threads=int(sys.argv[2]), checkpoint=sys.argv[1]))
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_a_killed_or_interrupted_caller_resumes(tmp_path):
    path = tmp_path / "saved"
    command = [sys.executable, "-c", COUNT, path]
    for stop in (signal.SIGKILL, signal.SIGINT):
        with subprocess.Popen([*command, "1"], stderr=subprocess.DEVNULL) as caller:
            wait_until(path.exists)
            before = path.read_bytes()
            wait_until(lambda before=before: path.read_bytes() != before)
            last_periodic = path.read_bytes()
            time.sleep(0.05)
            caller.send_signal(stop)
        assert caller.returncode == -stop
    assert path.read_bytes() != last_periodic
    assert int(subprocess.check_output([*command, "3"])) == 1 << 31
