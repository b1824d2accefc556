import json
import pickle
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings

from clew import InputError, LimitReached
from clew._core.cancellation import checking
from clew.graph import Graph, Router, distances
from clew.graph.routing import query
from tests.graph.many_sources_cases import all_distances, graphs, social, streets

SAMPLES = Path(__file__).parent / "router_version1"


def check_paths(router, twin, expected):
    for start in twin:
        for goal in twin:
            path = router.path(start, goal)
            if expected[start][goal] in (-1, np.inf):
                assert path is None
                continue
            assert (path.nodes[0], path.nodes[-1], path.cost) == (
                start,
                goal,
                expected[start][goal],
            )
            assert len(set(path.nodes)) == len(path.nodes)
            steps = zip(path.nodes, path.nodes[1:], strict=False)
            assert sum(twin.edges[step]["weight"] for step in steps) == path.cost


def check_sample(router, graph, sources=12):
    rng = np.random.default_rng(1)
    starts, goals = rng.integers(0, graph.node_count, (2, sources))
    expected = np.array([distances(graph, start) for start in starts])
    assert np.array_equal(router.matrix(starts), expected)
    for start, row in zip(starts.tolist(), expected, strict=True):
        assert np.array_equal(router.distances(start, goals), row[goals])
        for goal in goals[row[goals] >= 0].tolist():
            path = router.path(start, goal)
            assert path.cost == row[goal]
            assert len(set(path.nodes)) == len(path.nodes)
            assert (np.diff(row[path.nodes]) >= 0).all()


@settings(max_examples=300)
@given(graphs())
def test_every_query_matches_networkx(case):
    graph, twin = case
    router, expected = Router(graph), all_distances(graph, twin)
    matrix = router.matrix()
    assert matrix.tolist() == expected
    assert matrix.dtype == distances(graph, 0).dtype
    starts, goals = np.indices(matrix.shape).reshape(2, -1)
    found = router.distances(starts, goals)
    assert (found.tolist(), found.dtype) == (matrix.ravel().tolist(), matrix.dtype)
    check_paths(router, twin, expected)


@pytest.mark.parametrize("weights", [None, (1, 100), (0, 3)])
def test_streets(weights):
    graph = streets(70, weights)
    router = Router(graph)
    assert router.has_hierarchy
    check_sample(router, graph, 40)


def test_threads_change_nothing(tmp_path):
    graph = streets(60, (1, 4))
    for threads in (1, 3):
        Router(graph, threads=threads).save(tmp_path / str(threads))
    assert (tmp_path / "1").read_bytes() == (tmp_path / "3").read_bytes()


def test_many_threads_may_ask_at_once():
    graph = streets(30)
    router = Router(graph)
    with ThreadPoolExecutor(4) as pool:
        rows = list(pool.map(lambda start: router.distances(start, range(900)), range(40)))
    assert np.array_equal(rows, [distances(graph, start) for start in range(40)])


@pytest.mark.parametrize("weights", [None, [1, 5, 9]])
@pytest.mark.parametrize("directed", [True, False])
def test_a_graph_with_no_hierarchy_stays_exact(weights, directed, tmp_path):
    graph = social(3000, weights, directed)
    Router(graph).save(tmp_path / "social")
    router = Router.load(tmp_path / "social")
    assert not router.has_hierarchy
    check_sample(router, graph)


def test_long_chains_stars_and_nothing():
    n = 100_000
    chain = Router(Graph.from_edges(np.c_[np.arange(n), np.arange(n) + 1]))
    assert chain.path(0, n).nodes == list(range(n + 1))
    star = Router(Graph.from_edges(np.c_[np.zeros(n, int), np.arange(n) + 1], directed=False))
    assert star.has_hierarchy
    assert star.path(5, 7).nodes == [5, 0, 7]
    assert Router(Graph.from_edges([])).matrix().shape == (0, 0)
    assert chain.distances([], []).shape == (0,)


def test_a_path_may_outgrow_its_buffer_before_loops_are_erased():
    router = Router(streets(10))
    expected = router.path(0, 99)
    scratch = query.take_scratch(router._hierarchy)
    router._hierarchy.spare.append(scratch._replace(unpacking=np.empty((3, 2), np.int32)))
    assert router.path(0, 99) == expected


def test_limits():
    graph = streets(60)
    with pytest.raises(LimitReached, match="time"):
        Router(graph, time_limit=0)
    with pytest.raises(LimitReached, match="memory"):
        Router(graph, memory_limit=10**5)
    router = Router(graph)
    with pytest.raises(LimitReached, match="memory"):
        router.matrix(memory_limit=10**6)
    with pytest.raises(LimitReached) as cut:
        router.distances(0, range(3600), time_limit=0)
    assert cut.value.partial.mask.all()


def test_an_interrupted_query_leaves_the_router_sound():
    graph = streets(60)
    router, calls = Router(graph), []
    check_sample(router, graph)

    def interrupt():
        calls.append(None)
        if len(calls) > 1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), checking(interrupt):
        query.distances(router._hierarchy, *np.random.default_rng(0).integers(0, 3600, (2, 10**5)))
    check_sample(router, graph)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda router: router.distances([0, 1], [0, 1, 2]), "use matrix"),
        (lambda router: router.distances([0], [0, 1, 2]), "use matrix"),
        (lambda router: router.distances({0, 1}, [0, 1]), "definite order"),
        (lambda router: router.distances(None, [0]), "start None"),
        (lambda router: router.matrix([0, 9]), "source 9 is not a node"),
        (lambda router: router.path(0, "x"), "goal 'x' is not a node"),
        (lambda router: Router(router), "expected a clew Graph"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(InputError, match=message):
        call(Router(Graph.from_edges([[0, 1], [1, 2]])))


@pytest.mark.parametrize(
    "names",
    [
        ["a", "é\n", "\udcff"],
        [(0.1, 2), (0.1, (3, None)), frozenset({b"x"})],
        [10**30, np.int64(4), np.str_("x")],
        np.array([7, 10**12, -3]),
    ],
)
def test_a_saved_router_keeps_its_names(names, tmp_path):
    pairs = [names[:2], names[1:]]
    graph = Graph.from_pairs(np.array(pairs) if isinstance(names, np.ndarray) else pairs, [1.5, 2])
    Router(graph).save(tmp_path / "router")
    for router in (Router.load(tmp_path / "router"), pickle.loads(pickle.dumps(Router(graph)))):
        assert router.names == graph.names
        path = router.path(names[0], names[2])
        assert (path.nodes, path.cost) == (list(names), 3.5)


def test_a_name_that_is_not_data_is_refused_and_nothing_is_lost(tmp_path):
    (tmp_path / "router").write_text("earlier")
    with pytest.raises(InputError, match="cannot be saved"):
        Router(Graph.from_pairs([(object(), 1)])).save(tmp_path / "router")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


def test_version_1_still_opens():
    """These files never change."""
    towns = Router.load(SAMPLES / "towns.router")
    assert towns.has_hierarchy
    assert towns.path("inn", ("mill", 2)).nodes == ["inn", "ford", ("mill", 2)]
    assert towns.matrix().tolist() == [[0, 1.5, 3.5], [11, 0, 2], [9, 10.5, 0]]
    heavy = Router.load(SAMPLES / "heavy.router")
    assert not heavy.has_hierarchy
    assert heavy.distances(30, [10, 20]).tolist() == [2**60 + 1, 1]


def test_any_changed_byte_is_refused_or_harmless(tmp_path):
    whole, file = (SAMPLES / "towns.router").read_bytes(), tmp_path / "router"
    expected = Router.load(SAMPLES / "towns.router")
    changed = [whole[:at] + bytes([whole[at] ^ 0x41]) + whole[at + 1 :] for at in range(len(whole))]
    for content in [*changed, *(whole[:size] for size in range(0, len(whole), 37))]:
        file.write_bytes(content)
        try:
            router = Router.load(file)
        except InputError:
            continue
        assert len(content) == len(whole)
        assert (router.names, router.matrix().tolist()) == (
            expected.names,
            expected.matrix().tolist(),
        )


def rewritten(source, target, name, change):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        for member in old.namelist():
            new.writestr(member, (change if member == name else bytes)(old.read(member)))
    return target


@pytest.mark.parametrize("name", ["nodes", "middles", "offsets", "ends", "weights"])
def test_arrays_that_break_the_rules_are_refused_despite_their_checksum(name, tmp_path):
    Router(streets(6)).save(tmp_path / "good")
    for change in (lambda data: data[:-8], lambda data: data[:8] + b"\xf0\xff" * 4 + data[16:]):
        with pytest.raises(InputError, match="damaged"):
            Router.load(rewritten(tmp_path / "good", tmp_path / "bad", name, change))


def test_other_files_are_named_for_what_they_are(tmp_path):
    def later(header):
        return json.dumps(json.loads(header) | {"version": 2})

    with pytest.raises(InputError, match="later release"):
        Router.load(rewritten(SAMPLES / "towns.router", tmp_path / "later", "router.json", later))
    with pytest.raises(InputError, match="not a saved clew router"):
        Router.load(__file__)
    with pytest.raises(InputError, match="cannot be read"):
        Router.load(tmp_path / "missing")
