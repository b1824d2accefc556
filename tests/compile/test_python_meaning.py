"""At the edges of 64 bits, and wherever Python raises, compiled code agrees or hands over."""

import itertools
import math
import warnings

import numpy as np
import pytest

from clew._compile.status import DEOPT
from tests.compile.stepping import check, plain, run, successors

LOWEST, HIGHEST = -(2**63), 2**63 - 1
EDGES = [LOWEST, LOWEST + 1, -(2**32), -7, -2, -1, 0, 1, 2, 3, 62, 63, 64, 3037000500, HIGHEST]


def function(body, **names):
    return eval(f"lambda a, b: {body}", {"math": math, **names})


def fits(result):
    return isinstance(result, int) and LOWEST <= result <= HIGHEST


def attempt(operation, *operands):
    try:
        with warnings.catch_warnings(action="error"):  # NumPy only warns as it wraps round
            return plain(operation(*operands))
    except (ArithmeticError, ValueError, RuntimeWarning):
        return DEOPT, "raised"


@pytest.mark.parametrize(
    "body",
    ["a + b", "a - b", "a * b", "a // b", "a % b", "a >> b", "a & b", "-a", "abs(a)", "a % -4"],
)
def test_integers_are_exact_or_left_to_python(body):
    operation, pairs = function(body), list(itertools.product(EDGES, EDGES))
    for (a, b), found in zip(pairs, successors(lambda s: [(operation(*s), 0)], pairs), strict=True):
        expected = attempt(operation, a, b)
        if found != DEOPT or (fits(expected) and a != LOWEST):
            assert found == [(expected, 0)], (a, b)


@pytest.mark.parametrize("body", ["a ** b", "a << b", "1 << b", "2 ** b", "-3 << b"])
def test_powers_and_shifts_are_exact_or_left_to_python(body):
    operation, pairs = (
        function(body),
        list(itertools.product(EDGES, [-1, 0, 1, 2, 39, 61, 62, 63, 65])),
    )
    for (a, b), found in zip(pairs, successors(lambda s: [(operation(*s), 0)], pairs), strict=True):
        expected = attempt(operation, a, b)
        if found != DEOPT or (fits(expected) and b < 63):
            assert found == [(expected, 0)], (a, b)


REALS = [-math.inf, -1e300, -(2.0**63), -2.5, -0.1, -0.0, 0.0, 0.1, 1.0, 3.5, 2.0**53, math.inf]
MIXED = [*REALS, 0, -3, 2**53 + 1, HIGHEST]


@pytest.mark.parametrize(
    "body",
    ["a + b", "a * b", "a / b", "a // b", "a % b", "a ** 0.5", "a < b", "a == b", "round(a)"],
)
def test_floats_are_bit_for_bit_pythons(body):
    operation, pairs = function(body), list(itertools.product(range(len(MIXED)), repeat=2))

    def step(state):
        yield state, float(operation(MIXED[state[0]], MIXED[state[1]]))

    results = run(step, pairs)
    for (i, j), found in zip(pairs, results, strict=True):
        if found != DEOPT:
            assert repr(found[0][1]) == repr(float(operation(MIXED[i], MIXED[j]))), (i, j)
    assert results.count(DEOPT) < 0.6 * len(results)


@pytest.mark.parametrize("dtypes", ["i1 i1", "u1 i1", "u1 u2", "i4 i8", "u8 u4", "? u1", ">i2 u1"])
def test_numpy_scalars_never_wrap_unlike_numpys(dtypes):
    def limits(dtype):
        if dtype == "?":
            return np.array([False, True, True, True, False])
        return np.array([np.iinfo(dtype).min, 0, 1, 100, np.iinfo(dtype).max], dtype)

    left, right = map(limits, dtypes.split())
    operations = tuple(
        map(function, ["a + b", "a - b", "a * b + 100", "b // a", "b << 4", "~b", "b + 300 - 300"])
    )

    def moves(state):
        i, j, which = state
        return [(int(operations[which](left[i], right[j])), 0, 0)]

    states = list(itertools.product(range(5), range(5), range(len(operations))))
    results = successors(moves, states)
    for state, found in zip(states, results, strict=True):
        assert found in (DEOPT, attempt(moves, state)), state
    assert results.count(DEOPT) < 0.7 * len(results)


def test_a_state_remembers_that_it_may_hold_a_small_numpy_integer():
    weights = np.array([200], np.uint8)

    def moves(x):
        yield weights[0] if x == 0 else x + 100

    assert successors(moves, [0, 100, 200]) == [[200], [200], DEOPT]


def test_indices_count_from_the_end_and_are_checked():
    table, array = [5, 6, 7], np.arange(3)

    def moves(i):
        yield from (table[i], array[i], (1, 2, 3)[i], (i, i, 0)[i], [4, i, 4][i], range(3)[i])

    check(moves, [LOWEST, -4, -3, -1, 0, 2, 3, HIGHEST])


def test_errors_of_every_sort_are_left_to_python():
    def moves(x):
        if x == 0:
            yield undefined  # noqa: F821
        if x > 1:
            late = x
        yield late
        yield {2: 1, 3: 1, 4: 1, 5: 1, 6: 1}[x] + (3, 4, 5, 6, 7).index(x) + min(range(x - 3))
        first, second = range(x - 3)
        yield first + second + (None if x == 5 else 1)

    check(moves, list(range(8)))


def test_wide_constants_compare_and_mask():
    check(lambda x: [x & (1 << 64) - 1, x % 10**20, int(x < 10**30), min(x, 2**70)], [0, HIGHEST])
    assert successors(lambda x: [x + 10**50 - 10**50], [1]) == [DEOPT]


def test_scratch_memory_grows_up_to_its_limit():
    def moves(n):
        rows = [[i] * 1000 for i in range(n)]
        return [sum(row[-1] for row in rows)]

    assert successors(moves, [1000, 10**6]) == [[499500], DEOPT]


def test_closures_and_generators_see_later_assignments():
    def moves(x):
        shifted, counted = (x + i for i in range(3)), (y for y in range(x))
        x += 10
        yield from (*shifted, sum(counted))
        latest = None
        for i in range(3):
            product = i * x
            latest = latest or (lambda: product)  # noqa: B023
            yield latest()

    check(moves, [0, 3])


def test_lists_are_shared_and_tuples_are_not():
    def moves(x):
        rows = [[0] * 2] * 2
        rows[0][0] = x
        items = [1, rows[1][0], 3]
        before, lazily = tuple(items), (item for item in items)
        for item in items:
            if len(items) < 6:
                items.append(item)
        items[1:1] = items
        items[0] = 9
        yield from (*before, *lazily)
        items.append(1)
        yield next(lazily, -1)

    check(moves, [2])


def test_an_iterator_zipped_with_itself_and_empty_tables():
    nothing, no_keys, no_rows = [], {}, np.zeros((0, 3), int)

    def moves(x):
        numbers = iter(range(x))
        yield from (a * b for a, b in zip(numbers, numbers, strict=False))
        yield sum(a * b for a, b in nothing) + no_keys.get(x, 4) + sum(row[0] for row in no_rows)

    check(moves, [0, 7])


def test_a_list_is_empty_while_it_is_sorted():
    def moves(x):
        items = [x, 1, 2, 2, 1, 1]
        items.sort(key=items.count)
        return items

    check(moves, [2, 3])


@pytest.mark.parametrize("reverse", [False, True])
def test_long_sorts_are_stable(reverse):
    def moves(size):
        items = [n * n % 1009 for n in range(size)]
        yield from sorted(items, reverse=reverse)
        items.sort(key=lambda n: (n % 3, n % 5), reverse=reverse)
        yield from items

    check(moves, [0, 1, 32, 33, 64, 65, 97, 1000])


def test_an_intersection_takes_equal_keys_from_the_side_that_python_does():
    def moves(x):
        ones, truths = set(range(1, x)), {True, 2}
        both = (ones & truths, truths & ones, ones.intersection([True, 2, 3, 4]))
        return [int(isinstance(min(each), bool)) for each in both]

    check(moves, [2, 3, 4])
