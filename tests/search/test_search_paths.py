"""Every method, compiled and interpreted, against NetworkX on random graphs."""

import functools
import math
from collections import deque, namedtuple

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import clew
from clew import search
from clew.search import AnyOf

both_ways = pytest.mark.parametrize("compile", [False, True])


@st.composite
def graphs(draw, most=12, costs=(0, 1, 1, 2, 5)):
    """A matrix of costs with -1 for no edge, some starts and some goals."""
    dice = np.random.default_rng(draw(st.integers(0, 2**32)))
    n = draw(st.integers(1, most))
    matrix = np.where(dice.random((n, n)) < 2.2 / n, dice.choice(costs, (n, n)), -1)
    nodes = st.lists(st.integers(0, n - 1), min_size=1, max_size=2)
    return matrix, draw(nodes), draw(nodes)


def edges_of(matrix):
    def moves(node):
        for other in range(len(matrix)):
            if matrix[node, other] >= 0:
                yield other

    return moves


def priced_edges_of(matrix):
    def moves(node):
        for other in range(len(matrix)):
            if matrix[node, other] >= 0:
                yield 100 * node + other, other, matrix[node, other]

    return moves


def distances_to(matrix, goals, weight):
    graph = nx.DiGraph()
    graph.add_nodes_from(range(len(matrix)))
    graph.add_edges_from(
        (b, a, {"cost": matrix[a, b]}) for a, b in np.argwhere(matrix >= 0).tolist()
    )
    found = nx.multi_source_dijkstra_path_length(graph, set(goals), weight=weight)
    return np.array([found.get(node, math.inf) for node in range(len(matrix))], float)


def check(path, matrix, starts, goals, least):
    if least == math.inf:
        assert path is None
        return
    assert path.cost == pytest.approx(least)
    assert path.states[0] in starts
    assert path.states[-1] in goals
    assert (matrix[path.states[:-1], path.states[1:]] >= 0).all()


def first_path(starts, moves, goals):
    waiting, seen = deque([start] for start in starts), set(starts)
    while waiting:
        path = waiting.popleft()
        if path[-1] in goals:
            return path
        for following in moves(path[-1]):
            if following not in seen:
                seen.add(following)
                waiting.append([*path, following])
    return None


@both_ways
@settings(max_examples=60)
@given(graphs(most=40), st.booleans())
def test_bfs_finds_the_first_shortest_path(compile, problem, by_predicate):
    matrix, starts, goals = problem
    goal = (lambda node: node in goals) if by_predicate else AnyOf(*goals)
    path = search.shortest_path(AnyOf(*starts), edges_of(matrix), goal, compile=compile)
    assert (path and path.states) == first_path(starts, edges_of(matrix), goals)


@settings(max_examples=60)
@given(graphs(most=40))
def test_bidirectional_search_on_one_way_edges(problem):
    matrix, starts, goals = problem
    plain, compiled = (
        search.shortest_path(
            AnyOf(*starts),
            edges_of(matrix),
            AnyOf(*goals),
            back=edges_of(matrix.T.copy()),
            compile=compile,
        )
        for compile in (False, True)
    )
    assert plain == compiled
    check(plain, matrix, starts, goals, distances_to(matrix, goals, None)[starts].min())


@pytest.mark.parametrize("costs", [(0, 1), (0.0, 0.1, 0.7, 2.5)])
@pytest.mark.parametrize("method", ["dijkstra", "astar", "ida"])
@settings(max_examples=40)
@given(data=st.data())
def test_cheapest_paths_with_an_inconsistent_heuristic(method, costs, data):
    matrix, starts, goals = data.draw(graphs(10 if method == "ida" else 40, costs))
    truth = distances_to(matrix, goals, "cost")
    guesses = truth * np.random.default_rng(0).uniform(0.01, 0.99, len(truth))
    plain, compiled = (
        search.shortest_path(
            AnyOf(*starts),
            priced_edges_of(matrix),
            AnyOf(*goals),
            heuristic=lambda node: guesses[node],
            weighted=True,
            labelled=True,
            method=method,
            compile=compile,
        )
        for compile in (False, True)
    )
    assert plain == compiled
    check(plain, matrix, starts, goals, truth[starts].min())
    if plain:
        assert plain.moves == [
            100 * a + b for a, b in zip(plain.states, plain.states[1:], strict=False)
        ]


def slides(board):
    hole = board.index(0)
    for step in (-3, 3, -1, 1):
        if 0 <= hole + step < 9 and (abs(step) == 3 or (hole + step) // 3 == hole // 3):
            yield clew.swap(board, hole, hole + step)


def manhattan(board):
    return sum(abs(t // 3 - i // 3) + abs(t % 3 - i % 3) for i, t in enumerate(board) if t)


def misplaced(board):
    return sum(1 for cell, tile in enumerate(board) if tile and tile != cell)


@pytest.mark.parametrize(
    "options",
    [{}, {"back": slides}, {"heuristic": misplaced}, {"heuristic": manhattan, "method": "ida"}],
    ids=["bfs", "bidirectional", "astar", "ida"],
)
def test_the_hardest_eight_puzzle_has_one_answer_on_any_engine(options):
    problem = (8, 0, 6, 5, 4, 7, 2, 3, 1), slides, tuple(range(9))
    plain = search.shortest_path(*problem, compile=False, **options)
    assert plain.cost == 31
    for threads in (1, 2, 5):
        assert search.shortest_path(*problem, compile=True, threads=threads, **options) == plain


@pytest.mark.parametrize("options", [{}, {"back": slides}, {"heuristic": manhattan}])
def test_an_unsolvable_puzzle(options):
    stats = clew.Stats()
    start = (0, 2, 1, 3, 4, 5, 6, 7, 8)
    assert search.shortest_path(start, slides, tuple(range(9)), stats=stats, **options) is None
    assert stats.visited >= 181_440
    assert stats.compiled


def test_many_distinct_costs_and_threads():
    ground = np.random.default_rng(1).random((120, 120))

    def moves(cell):
        row, column = cell
        for r, c in ((row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)):
            if 0 <= r < 120 and 0 <= c < 120:
                yield (r, c), ground[r, c]

    paths = [
        search.shortest_path((0, 0), moves, lambda c: c == (119, 119), weighted=True, compile=how)
        for how in (False, True)
    ]
    assert paths[0] == paths[1]


@both_ways
def test_astar_dives_across_open_ground(compile):
    far, stats = 20_000, clew.Stats()
    path = search.shortest_path(
        (0, 0),
        lambda p: [(p[0] + 1, p[1]), (p[0], p[1] + 1), (p[0] - 1, p[1]), (p[0], p[1] - 1)],
        (far, far),
        heuristic=lambda p: abs(far - p[0]) + abs(far - p[1]),
        compile=compile,
        stats=stats,
    )
    assert path.cost == 2 * far
    assert stats.expanded < 3 * far


@pytest.mark.parametrize("method", ["bfs", "bidirectional", "astar", "ida"])
def test_a_depth_of_a_million(method):
    path = search.shortest_path(
        0,
        lambda x: [x + 1],
        10**6,
        back=lambda x: [x - 1],
        heuristic=lambda x: 10**6 - x,
        method=method,
    )
    assert path.states == list(range(10**6 + 1))


@both_ways
@pytest.mark.parametrize("back_has_labels", [False, True])
def test_labels_come_from_the_forward_moves(compile, back_has_labels):
    def moves(pair):
        yield "left", (pair[0] + pair[1], pair[1])
        yield "right", (pair[0], pair[0] + pair[1])

    def back(pair):
        a, b = pair
        if a != b:
            yield (a - b, b) if a > b else (a, b - a)

    def labelled_back(pair):
        for earlier in back(pair):
            yield "undo", earlier

    path = search.shortest_path(
        (1, 1),
        moves,
        (5, 13),
        back=labelled_back if back_has_labels else back,
        labelled=True,
        compile=compile,
    )
    assert path.moves == ["left", "right", "left", "right", "right"]


Walk = namedtuple("Walk", "place steps")


@both_ways
def test_named_and_growing_tuples_come_back_as_they_were(compile):
    def moves(walk):
        for step in (-1, 3):
            if len(walk.steps) < 40 and (step == 3 or len(walk.steps) < 3):
                yield Walk(walk.place + step, (*walk.steps, step))

    path = search.shortest_path(Walk(0, ()), moves, lambda w: w.place == 103, compile=compile)
    assert path.states[-1].steps == (-1, -1) + (3,) * 35


@both_ways
@pytest.mark.parametrize("method", ["dijkstra", "ida"])
def test_costs_keep_their_type_and_never_wrap(compile, method):
    def cost_of(price):
        moves = lambda x: [(x + 1, price[0])]  # noqa: E731
        path = search.shortest_path(0, moves, 3, weighted=True, method=method, compile=compile)
        return path and repr(path.cost)

    assert cost_of([2]) == "6"
    assert cost_of([0.5]) == "1.5"
    assert cost_of([2**62 + 1]) == repr(3 * 2**62 + 3)
    assert cost_of([math.inf]) is None


def test_narrow_numpy_costs_do_not_wrap():
    prices = np.array([200], np.uint8)
    assert search.shortest_path(0, lambda x: [(x + 1, prices[0])], 3, weighted=True).cost == 600


def test_weights_are_honoured_whatever_the_method():
    moves = {0: [(2, 9), (1, 1)], 1: [(2, 1)], 2: []}.get
    for method in (None, "bfs", "bidirectional"):
        assert search.shortest_path(0, moves, 2, weighted=True, back=moves, method=method).cost == 2


def test_trivial_problems():
    assert search.shortest_path(3, lambda x: [], 3) == search.Path([3], 0)
    assert search.shortest_path(3, lambda x: [], 3, labelled=True, weighted=True).moves == []
    assert search.shortest_path(AnyOf(), lambda x: [x + 1], 3) is None
    assert search.shortest_path(0, lambda x: [x + 1], AnyOf()) is None
    assert search.shortest_path(None, lambda x: [(x,)], ((None,),)).cost == 2


@pytest.mark.parametrize("weighted", [False, True])
def test_threads_agree_on_states_that_widen_to_several_words(weighted):
    def moves(state):
        x = state[0]
        for step in (1, 2, 3, 5):
            y = (step * x + 1) % 200_003
            yield y, y * y * (y % 1000), -y << 40

    def priced(state):
        for following in moves(state):
            yield following, (state[0] + following[0]) % 4

    problem = (0, 0, 0), priced if weighted else moves, lambda state: state[0] == 123_456
    plain = search.shortest_path(*problem, weighted=weighted, compile=False)
    assert plain.states[-1][0] == 123_456
    for threads in (1, 2, 3, 8):
        assert (
            search.shortest_path(*problem, weighted=weighted, threads=threads, compile=True)
            == plain
        )


def test_a_compiled_path_with_whole_costs_does_not_call_moves_again():
    @functools.cache
    def steps(x):
        return (x + 1, 2), (2 * x, 3)

    path = search.shortest_path(1, steps, 20, weighted=True, compile=True)
    assert steps.cache_info().misses == 0
    assert path == search.shortest_path(1, steps, 20, weighted=True, compile=False)
    assert type(path.cost) is int
