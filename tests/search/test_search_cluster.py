"""`explore(client=)` on worker processes."""

import itertools
import os
import signal
import time
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

import dask
import numpy as np
import pytest
from distributed import Client, LocalCluster

import clew
from clew import search
from clew.search.cluster import coordinator
from tests.search import rich_states

EIGHT_PANCAKES = [1, 7, 42, 251, 1191, 4281, 10561, 15011, 8520, 455]
START = tuple(range(8))


@pytest.fixture(scope="module")
def client():
    search.explore(START, flips, 1, compile=True)  # so that the workers find the kernels cached
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with (
        # Or a worker may spend half a minute trying to reach one that was killed.
        dask.config.set({"distributed.comm.timeouts.connect": "5s"}),
        LocalCluster(n_workers=2, **options) as cluster,
        Client(cluster) as client,
    ):
        yield client


def flips(stack):
    return [stack[:k][::-1] + stack[k:] for k in range(2, len(stack) + 1)]


def branches(x):
    return [2 * x, 2 * x + 1]


@pytest.fixture
def after_reports(monkeypatch):
    """Have a function called with each round's reports, in the caller."""
    original = coordinator.ClusterExplorer._reports

    def install(action):
        def reports(*arguments):
            found = yield from original(*arguments)
            action(found)
            return found

        monkeypatch.setattr(coordinator.ClusterExplorer, "_reports", reports)

    return install


def test_counts_and_layers_equal_the_local_ones(client, after_reports):
    rounds = []
    after_reports(rounds.append)
    found = search.explore(START, flips, client=client)
    assert (found.sizes, found.complete) == (EIGHT_PANCAKES, True)
    assert found.layer(2) == search.explore(START, flips).layer(2)
    assert [report.size for report in rounds[-1]] == pytest.approx([20_160] * 2, rel=0.05)
    assert search.explore(START, flips, 6, client=client).sizes == EIGHT_PANCAKES[:7]
    assert search.explore(0, lambda x: [(x + 1) % 50_000], client=client).sizes == [1] * 50_000


@pytest.mark.parametrize("shift", [25, 50])  # with 25, two fields take turns to outgrow it
def test_states_that_outgrow_their_packing_and_then_128_bits(client, shift):
    def moves(state):
        depth, x, y = state
        if depth < 11:
            yield depth + 1, 2 * x, y
        if depth < 15:
            yield depth + 1, 2 * x + 1, y + 1 if depth < 12 else y << shift

    for depth in (14, 20):
        found = search.explore((0, 0, 0), moves, depth, client=client, time_limit=120)
        assert found.sizes == search.explore((0, 0, 0), moves, depth, compile=False).sizes


def test_states_of_other_kinds(client):
    @dataclass(frozen=True)
    class Bag:
        letters: frozenset

    def moves(bag):
        return [Bag(bag.letters | {letter}) for letter in set("abcdefghijklm")]

    assert search.explore(Bag(frozenset()), moves, client=client, compile=False).total == 2**13


def test_the_exception_is_the_one_that_one_thread_meets(client):
    def moves(x):
        if x >= 20_000:
            raise LookupError(x)
        return branches(x)[::-1]

    with pytest.raises(LookupError, match="32767"):
        search.explore(1, moves, client=client)


def test_an_exception_that_only_workers_meet_arrives_as_itself(client):
    caller = os.getpid()

    def moves(x):
        if x == 2_000 and os.getpid() != caller:
            raise LookupError("here")
        return branches(x) if x < 4096 else []

    with pytest.raises(LookupError, match="here"):
        search.explore(1, moves, client=client, compile=False)


@pytest.mark.parametrize("limit", [{"time_limit": 1}, {"memory_limit": 5e6}])
def test_a_limit_cancels_the_work(client, limit):
    with pytest.raises(clew.LimitReached) as caught:
        search.explore(1, branches, client=client, **limit)
    sizes = caught.value.partial.sizes
    assert sizes == [2**depth for depth in range(len(sizes))]
    deadline = time.monotonic() + 10
    while client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks)):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_checkpoints_pass_between_a_cluster_and_one_process(client, tmp_path, after_reports):
    def stop(reports):
        if sum(report.size for report in reports) > 10_000:
            raise clew.LimitReached("enough")

    after_reports(stop)
    with pytest.raises(clew.LimitReached):
        search.explore(START, flips, client=client, checkpoint=tmp_path / "a")
    (tmp_path / "b").write_bytes((tmp_path / "a").read_bytes())
    after_reports(lambda reports: None)
    assert search.explore(START, flips, checkpoint=tmp_path / "a").sizes == EIGHT_PANCAKES
    resumed = search.explore(START, flips, client=client, checkpoint=tmp_path / "b")
    assert resumed.sizes == EIGHT_PANCAKES


@pytest.mark.parametrize("start", [START, "abcdefgh"])
def test_a_worker_killed_midway(client, after_reports, start):
    client.wait_for_workers(2)
    victims = [max(client.run(os.getpid).values())]

    def kill(reports):
        if victims and sum(report.size for report in reports) > 10_000:
            os.kill(victims.pop(), getattr(signal, "SIGKILL", signal.SIGTERM))

    after_reports(kill)
    found = search.explore(start, flips, client=client, compile=start == START)
    assert not victims
    assert found.sizes == EIGHT_PANCAKES


def test_workers_added_midway_take_their_share(client, after_reports):
    rounds = []

    def add(reports):
        rounds.append(reports)
        if len(reports) == 2 and len(client.nthreads()) < 4:
            client.cluster.scale(4)
            client.wait_for_workers(4)

    client.wait_for_workers(2)
    after_reports(add)
    assert search.explore(START, flips, client=client).sizes == EIGHT_PANCAKES
    assert max(report.size for report in rounds[-1]) < 0.3 * sum(EIGHT_PANCAKES)


class Pair(NamedTuple):
    a: int
    b: int

    def __eq__(self, other):
        return sorted(self) == sorted(other)

    def __hash__(self):
        return hash(frozenset(self))


class Colour(Enum):
    RED, BLUE = 1, 2


def scattered(x):
    return (3 * x + 1) % 5003, (5 * x + 2) % 5003, (x + 1) % 5003


def equal_values_of_many_types(state):
    a, b, c = scattered(state[0])
    return [(a, np.True_, "x", Colour.RED), (b, 1.0, np.str_("x"), Colour.RED), (c, *state[1:])]


def unordered_pairs(pair):
    return [Pair(x % 97, pair.b) for x in scattered(pair.a)] + [Pair(pair.b, pair.a + 1 & 63)]


def pairs_that_come_late(state):
    if len(state) == 2:
        return []
    [x] = state
    return [(2 * x,), (2 * x + 1,)] if x < 4096 else [Pair(x % 53, x % 59)]


@pytest.mark.parametrize(
    ("start", "moves"),
    [
        ((0, True, "x", Colour.RED), equal_values_of_many_types),
        (Pair(0, 0), unordered_pairs),
        ((1,), pairs_that_come_late),
    ],
)
def test_equal_states_count_once(client, start, moves):
    local = search.explore(start, moves, compile=False)
    assert search.explore(start, moves, client=client, compile=False).sizes == local.sizes


@pytest.mark.parametrize("compile", [False, True])
def test_strings_sets_enums_and_objects(client, compile, monkeypatch):
    monkeypatch.setattr(coordinator, "_WIDE_LAYER", 10)
    problem, stats = (rich_states.START, rich_states.juggle), clew.Stats()
    found = search.explore(*problem, client=client, compile=compile, stats=stats)
    assert (found.total, stats.compiled) == (rich_states.TOTAL, compile)


def test_a_start_that_no_copy_equals_is_refused(client):
    with pytest.raises(clew.InputError, match="equals no copy"):
        search.explore((0, object()), lambda state: [state], client=client, compile=False)


@pytest.mark.parametrize("compile", [False, True])
def test_keys(client, compile):
    def moves(pair):
        return [(x, pair[0]) for x in scattered(pair[0])]

    options = {"key": lambda pair: pair[0], "compile": compile}
    local = search.explore((0, 0), moves, **options)
    assert search.explore((0, 0), moves, client=client, **options).sizes == local.sizes


@pytest.mark.parametrize("through_an_alias", [False, True])
def test_moves_that_keep_notes_run_in_the_caller(client, through_an_alias):
    seen = {0}

    def moves(x):
        new = [y for y in scattered(x) if y % 2500 not in seen]
        seen.update(y % 2500 for y in new)
        return new

    def hidden(x, notes=[seen]):  # noqa: B006
        [known] = notes
        new = [y for y in scattered(x) if y % 2500 not in known]
        known.update(y % 2500 for y in new)
        return new

    options = {"moves": hidden if through_an_alias else moves, "compile": False}
    with pytest.warns(RuntimeWarning, match="without the cluster"):
        found = search.explore(0, client=client, **options)
    seen.intersection_update({0})
    assert found.sizes == search.explore(0, **options).sizes


def test_endless_moves_do_not_keep_a_worker(client):
    with pytest.raises(clew.LimitReached):
        search.explore(0, itertools.repeat, client=client, time_limit=1, compile=False)
    for worker in client.nthreads():
        assert client.submit(abs, -1, workers=[worker], pure=False).result(timeout=30) == 1


def test_an_adaptive_cluster_and_a_client_that_is_not_the_default():
    options = {"host": "127.0.0.1", "dashboard_address": None}
    with (
        LocalCluster(n_workers=0, threads_per_worker=1, **options) as cluster,
        Client(cluster, set_as_default=False) as own,
    ):
        cluster.adapt(maximum=1, interval="50ms", wait_count=100)
        found = search.explore(START, flips, 5, client=own, compile=False, time_limit=60)
    assert found.sizes == EIGHT_PANCAKES[:6]


@pytest.mark.parametrize("letters", [2, 6])
def test_widening_the_layout_logs_no_error(client, letters):
    """With six letters the states are partitioned by the time that one of them is too long."""

    def spells(word):
        return [word + letter * 4 for letter in "abcdef"[:letters]] if len(word) < 24 else []

    def errors():
        logs = client.get_worker_logs().values()
        return [line for log in logs for _, line in log if "Deoptimize" in line]

    found = search.explore("", spells, compile=True, client=client)
    assert list(found.sizes) == [letters**n for n in range(7)]
    assert errors() == []
