"""Exploring, against published counts and a naive loop."""

import gc
import weakref
from itertools import accumulate

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import clew
from clew import search
from clew._run.limits import Budget
from clew.search import AnyOf
from clew.search.bfs import CompiledBFS
from clew.search.engine.base import EXHAUSTED, PAUSED
from clew.search.engine.kernel_program import Context
from clew.search.engine.store import Store
from clew.search.problem import Problem

both_ways = pytest.mark.parametrize("compile", [False, True])

# OEIS A092113: stacks of nine pancakes, by the flips that they need.
NINE_PANCAKES = [1, 8, 56, 391, 2278, 10666, 38015, 93585, 132697, 79379, 5804]


def flips(stack):
    return [stack[:k][::-1] + stack[k:] for k in range(2, len(stack) + 1)]


def naive_layers(starts, moves, depth):
    layers, seen = [list(dict.fromkeys(starts))], set(starts)
    while len(layers) <= depth:
        found = dict.fromkeys(new for old in layers[-1] for new in moves(old) if new not in seen)
        if not found:
            break
        layers.append(list(found))
        seen.update(found)
    return layers


def layers_of(exploration):
    return [exploration.layer(depth) for depth in range(len(exploration.sizes))]


def test_nine_pancakes_in_one_order_on_any_threads():
    one, *others = (search.explore(tuple(range(9)), flips, threads=n) for n in (1, 2, 7))
    assert (one.sizes, one.total, one.complete) == (NINE_PANCAKES, 362_880, True)
    assert all(other.layer(10) == one.layer(10) for other in others)
    assert one.layer(11) == []


words = st.one_of(
    st.integers(-3, 3), st.integers(-(2**63), 2**63 - 1), st.sampled_from([-(2**63), 2**63 - 1])
)


@settings(max_examples=60)
@given(st.lists(words, min_size=1, max_size=4), st.tuples(*[words] * 11), st.integers(0, 5))
def test_packing_widens_to_any_values(masks, start, depth):
    def moves(state):
        for place, mask in enumerate(masks):
            yield clew.replace(state, 3 * place, state[3 * place] ^ mask)
        yield (*state[1:], state[0] >> 7)

    found = search.explore(start, moves, depth, compile=True)
    assert layers_of(found) == naive_layers([start], moves, depth)


@both_ways
def test_several_starts_and_a_depth(compile):
    def moves(x):
        return [x - 1, x + 1]

    found = search.explore(AnyOf(0, 3, 0), moves, max_depth=2, compile=compile)
    assert layers_of(found) == [[0, 3], [-1, 1, 2, 4], [-2, 5]]
    assert repr(found) == "Exploration(total=8, sizes=[2, 4, 2], complete=False)"
    with pytest.raises(clew.InputError, match="stopped at depth 2"):
        found.layer(3)
    assert search.explore(0, moves, 0, compile=compile).sizes == [1]
    assert search.explore(AnyOf(), moves, compile=compile).sizes == []


@both_ways
def test_labels_and_costs_are_ignored_but_for_walls(compile):
    def moves(x):
        yield "up", (x + 1) % 4, 7.0
        yield "wall", 9, float("inf")

    assert search.explore(0, moves, labelled=True, weighted=True, compile=compile).sizes == [1] * 4


def test_a_star_and_a_chain():
    star = search.explore(0, lambda x: range(1 if x else 300_000), compile=True)
    assert star.sizes == [1, 299_999]
    chain = search.explore(0, lambda x: [(x + 1) % 10**6])
    assert chain.sizes == [1] * 10**6


def test_states_wider_than_many_words():
    def toggles(lamps):
        for lamp in range(0, 150, 11):
            yield clew.replace(lamps, lamp, 1000 - lamps[lamp])

    assert search.explore((0,) * 150, toggles, compile=True).total == 2**14


def test_a_one_word_state_takes_under_24_bytes_whenever_the_store_has_grown(monkeypatch):
    grow, sizes = Store.grow, []

    def watched(store, least):
        grow(store, least)
        if store.size > 500_000:
            sizes.append((store.nodes[: store.size].nbytes + store.slots.nbytes) / store.size)

    monkeypatch.setattr(Store, "grow", watched)
    search.explore(1, lambda x: [2 * x, 2 * x + 1], 20)
    assert 8 < max(sizes) < 24


def test_memory_is_freed_without_a_garbage_collection(monkeypatch):
    grow, stores = Store.grow, weakref.WeakSet()
    monkeypatch.setattr(Store, "grow", lambda store, n: stores.add(store) or grow(store, n))
    gc.disable()
    try:
        search.explore(tuple(range(6)), flips, compile=True)
        search.shortest_path((1, 0, 2), flips, (0, 1, 2), back=flips, compile=True)
        assert not stores
    finally:
        gc.enable()


def test_an_engine_goes_on_after_it_is_closed_as_a_shard_is_between_tasks():
    problem = Problem((tuple(range(9)),), flips)
    engine = CompiledBFS(Context(problem, problem.prepare(), Budget(), threads=1))
    engine.pause_at = 0
    while (status := engine.advance(1000)) != EXHAUSTED:
        if status == PAUSED:
            engine.close()
    assert engine.ends == list(accumulate(NINE_PANCAKES))
