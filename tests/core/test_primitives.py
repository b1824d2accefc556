import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from clew._core import atomics, bits
from clew._core.hash_table import EMPTY, find_slot
from clew._core.heap import heap_pop, heap_push
from clew._core.jit import kernel
from clew._run.threads import in_parallel

words = st.integers(0, 2**64 - 1)


@kernel
def bit_facts(pair):
    bits.prefetch(pair, 10**12)
    return (
        bits.popcount(pair[0]),
        bits.trailing_zeros(pair[0]),
        bits.leading_zeros(pair[0]),
        bits.unsigned(bits.multiply_high(pair[0], pair[1])),
        bits.select(pair[0] < pair[1], pair[0], pair[1]),
    )


@given(words, words)
def test_bit_primitives_match_python(a, b):
    lowest = (a & -a).bit_length() - 1 if a else 64
    expected = (a.bit_count(), lowest, 64 - a.bit_length(), a * b >> 64, min(a, b))
    assert bit_facts(np.array([a, b], np.uint64)) == expected


@kernel
def heap_sort(values, keys, items, order):
    size = 0
    for index, value in enumerate(values):
        size = heap_push(keys, items, size, value, index)
    for place in range(len(values)):
        order[place] = items[0]
        size = heap_pop(keys, items, size)


@given(st.lists(st.integers(-9, 9)))
def test_heap_gives_each_item_once_in_key_order(values):
    values = np.array(values, np.int64)
    keys, items, order = np.empty((3, len(values)), np.int64)
    heap_sort(values, keys, items, order)
    assert values[order].tolist() == sorted(values)
    assert sorted(order) == list(range(len(values)))


@kernel
def insert_all(table, keys):
    for key in keys:
        table[find_slot(table, key)] = key


@given(st.lists(st.integers(0, 20) | st.integers(0, 2**63 - 1)))
def test_table_keeps_each_key_once(keys):
    table = np.full(len(set(keys)) + 1, EMPTY)
    insert_all(table, np.array(keys, np.int64))
    assert sorted(table[table != EMPTY]) == sorted(set(keys))


@kernel
def take_turns(turn, part, threads):
    for mine in range(part, 60, threads):
        while atomics.load(turn, 0) != mine:
            atomics.yield_core()
        atomics.compare_exchange(turn, 1, mine, mine + 1)
        atomics.compare_exchange(turn, 1, mine, -1)  # fails, as the item has just changed
        atomics.publish(turn, 0, mine + 1)


def test_the_parts_of_a_call_run_at_once_and_see_each_others_writes():
    turn = np.zeros(2, np.int64)
    in_parallel(lambda part: take_turns(turn, part, 3), 3)
    assert turn.tolist() == [60, 60]
