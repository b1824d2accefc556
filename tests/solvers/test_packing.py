import random
import subprocess
import sys
from decimal import Decimal
from fractions import Fraction
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog

from clew import InputError, LimitReached
from clew.solvers.packing import equal_parts, pack
from clew.solvers.packing.bin_completion import bin_completion
from clew.solvers.packing.bounds import quick_bound
from clew.solvers.packing.branch_and_price import _rounded, _search, _search_residual
from clew.solvers.packing.column_generation import Node
from clew.solvers.packing.exact_cover import exact_cover
from clew.solvers.packing.instance import Bounds, Instance
from clew.solvers.packing.linear_grouping import linear_grouping
from clew.solvers.packing.pricing import Pricer
from clew.solvers.packing.validate import to_integers


def exact(number):
    return Fraction(str(number))


def fewest(weights, capacity):
    """The least (bins, last bin's load) of each subset, over all orders of its items."""

    @cache
    def best(items):
        options = []
        for weight in set(items):
            place = items.index(weight)
            bins, load = best(items[:place] + items[place + 1 :])
            fits = bins and load + weight <= capacity
            options.append((bins, load + weight) if fits else (bins + 1, weight))
        return min(options, default=(0, 0))

    return best(tuple(sorted(weights)))[0]


def loads_of(weights, groups):
    assert sorted(item for group in groups for item in group) == list(range(len(weights)))
    return [sum(exact(weights[item]) for item in group) for group in groups]


def proved(weights, capacity):
    packing = pack(weights, capacity)
    assert all(load <= exact(capacity) for load in loads_of(weights, packing.bins))
    assert packing.optimal
    return packing.lower_bound


def planted(bins, each, capacity, seed=0):
    """Bins cut into pieces of similar size, so that the optimum is known and has no waste."""
    draw = random.Random(seed).randint
    share = capacity // each
    weights = []
    for _ in range(bins):
        pieces = [draw(share * 4 // 5, share * 6 // 5) for _ in range(each - 1)]
        weights += [*pieces, capacity - sum(pieces)]
    assert min(weights) > 0
    return weights


@st.composite
def problems(draw):
    capacity = draw(st.sampled_from([10, 31, 100, 10**4, 10**8, 10**18, 10**30]))
    low, high = draw(st.sampled_from([(0, capacity), (capacity // 5, capacity // 2)]))
    return draw(st.lists(st.integers(low, high), max_size=10)), capacity


@settings(max_examples=200)
@given(problems())
def test_pack_matches_brute_force(problem):
    assert proved(*problem) == fewest(*problem)


@given(st.lists(st.integers(0, 12), max_size=10), st.integers(1, 4))
def test_equal_parts_matches_brute_force(weights, count):
    share, odd = divmod(sum(weights), count)
    possible = not odd and max(weights, default=0) <= share and fewest(weights, share) <= count
    parts = equal_parts(weights, count)
    assert (parts is not None) == possible
    if possible:
        assert loads_of(weights, parts) == [share] * count


def random_instance(seed, items):
    draw = random.Random(seed)
    capacity = draw.choice([12, 30, 60, 200, 1000, 10**6])
    low, high = capacity // draw.choice([4, 6, 12]), capacity * draw.choice([2, 3]) // 5
    return Instance.of(np.array([draw.randint(low, high) for _ in range(items)]), capacity)


def check_assignment(instance, loads):
    assert sorted(loads.sizes.tolist(), reverse=True) == instance.items().tolist()
    assert np.bincount(loads.bins, loads.sizes).max() <= instance.capacity
    assert loads.bins.max() < loads.used


@pytest.mark.parametrize("helped", [True, False])
def test_branching_alone_agrees_with_bin_completion(helped, monkeypatch):
    """Without the linear programme's bound, the branching rules must prove everything."""
    if not helped:
        offer = Pricer.price
        monkeypatch.setattr(Pricer, "price", lambda *given: offer(*given)._replace(bound=0))
        monkeypatch.setattr("clew.solvers.packing.branch_and_price._FINISHING_STEPS", 0)
        monkeypatch.setattr("clew.solvers.packing.branch_and_price._FINISHING_TRIES", 1)
    for seed in range(150 if helped else 60):
        instance = random_instance(seed, 22 if helped else 8)
        truth = Bounds(-(-instance.total // instance.capacity), 99)
        list(bin_completion(instance, truth))
        assert quick_bound(instance) <= truth.upper
        for bins in (truth.upper - 1, truth.upper):
            if instance.waste(bins) >= 0:
                bounds = Bounds(bins, bins + 1)
                list(_search(Node.root(instance), bins, bounds))
                assert (bounds.best is not None) == (bins == truth.upper)
        check_assignment(instance, bounds.best)


def test_the_search_of_what_rounding_leaves_packs_everything():
    instance = Instance.of(np.array(planted(400, 3, 150)), 150)
    bounds = Bounds(400, 401)

    def search():
        root = Node.root(instance)
        _, solution = yield from root.relax(400, exactly=False)
        yield from _search_residual(_rounded(root, solution), 400, bounds)

    list(search())
    assert bounds.best.used == 400
    check_assignment(instance, bounds.best)


def test_covering_alone_matches_brute_force():
    for seed in range(100):
        instance = random_instance(seed, 9)
        bounds = Bounds(-(-instance.total // instance.capacity), 99)
        list(exact_cover(instance, bounds))
        assert bounds.lower == bounds.upper == fewest(instance.items().tolist(), instance.capacity)
        check_assignment(instance, bounds.best)


def test_the_relaxation_matches_a_full_linear_programme():
    for seed in range(30):
        sizes, counts, capacity = random_instance(seed, 8)
        instance = Instance(sizes, counts * 1000, capacity)
        patterns = [()]
        for size in sizes.tolist():
            patterns = [
                (*pattern, copies)
                for pattern in patterns
                for copies in range((capacity - int(sizes[: len(pattern)] @ pattern)) // size + 1)
            ]
        best = linprog(np.ones(len(patterns)), -np.transpose(patterns), -instance.counts).fun

        def relax(instance=instance, best=best):
            bound, _ = yield from Node.root(instance).relax(0, exactly=False)
            assert best - 1e-3 <= bound < best + 1

        list(relax())


def test_grouping_brackets_the_optimum():
    instance = Instance.of(np.array(planted(100, 3, 10**6)), 10**6)
    bounds = Bounds(1, 300)
    list(linear_grouping(instance, 60, bounds))
    assert 97 <= bounds.lower <= 100 <= bounds.upper <= 103
    check_assignment(instance, bounds.best)


@pytest.mark.parametrize(
    ("bins", "each", "capacity"),
    [(60, 3, 1000), (3000, 3, 150), (25, 4, 10**4), (2, 15, 10**12), (4, 9, 10**12)],
)
def test_planted_packings_are_found(bins, each, capacity):
    assert proved(planted(bins, each, capacity), capacity) == bins


def test_long_numbers_split_evenly_or_provably_not():
    draw = random.Random(1).randrange
    many = [draw(10**9) for _ in range(300)]
    many[0] += -sum(many) % 5
    assert loads_of(many, equal_parts(many, 5)) == [sum(many) // 5] * 5
    # Every sum is a multiple of 3 or one short of it, and half the total is one more.
    few = [3 * draw(10**12) for _ in range(30)] + [2]
    few[0] += 3 * (sum(few) % 2)
    assert equal_parts(few, 2) is None


def test_sticks_that_defeat_backtracking():
    """Each part needs an odd piece, and there are too few to go round."""
    draw = random.Random(3).randint
    pieces = [2 * draw(5, 25) for _ in range(60)] + [11, 13, 15, 17]
    pieces[0] += (6 - sum(pieces)) % 12
    assert sum(pieces) // 6 % 2 == 1
    assert equal_parts(pieces, 6) is None


def test_numbers_are_exact():
    assert proved([0.1, 0.2], 0.3) == 1
    assert proved([0.1, 0.1 + 0.2], 0.4) == 2
    assert proved([Decimal("0.1"), Fraction(1, 3), Fraction(17, 30)], 1) == 1
    assert proved(np.array([0.1, 0.2], np.float32), 0.3) == 1
    assert proved([1e-300, 1e300], 1e300) == 2
    assert proved(np.array([2**63, 2**63, 1], np.uint64), 2**64) == 2
    assert loads_of([5, 5, 3, 3], equal_parts([5, 5, 3, 3], 2)) == [8, 8]
    assert equal_parts([0.1, 0.2, 0.3], 2) == [[0, 1], [2]]


SHORT_FLOATS = st.builds(
    lambda n, k: float(f"{n}e-{k}"), st.integers(0, 10**16), st.integers(0, 17)
)


@given(st.lists(SHORT_FLOATS | st.integers(0, 2**64), min_size=1, max_size=3), SHORT_FLOATS)
def test_a_float_is_the_decimal_that_it_prints_as(weights, capacity):
    sizes, room = to_integers(weights, capacity + 1)
    assert [Fraction(size, room) for size in sizes.tolist()] == [
        exact(weight) / exact(capacity + 1) for weight in weights
    ]


def test_floats_with_all_their_digits():
    draw = random.Random(2)
    tenths = [draw.randint(1, 7) * 0.1 for _ in range(200)]
    assert proved(tenths, 1) >= sum(tenths) - 1e-9
    for _ in range(30):
        weights = [draw.choice([1 / 3, 2 / 3, 1 / 6, 1 - 1 / 3, 1e-25, 0.5]) for _ in range(9)]
        assert proved(weights, 1) == fewest(map(exact, weights), 1)


def test_long_decimals_do_not_overflow():
    weights = [Decimal(1) / 6 * 3, Decimal(1) / 6 * 3, Decimal(5) / 7, Decimal(9) / 11]
    assert proved(weights, 1) == 4


@settings(max_examples=150)
@given(st.lists(st.tuples(st.integers(1, 6), st.sampled_from([3, 6, 7, 11])), max_size=8))
def test_long_decimals_match_brute_force(pairs):
    weights = [Decimal(1) / below * min(above, below - 1) for above, below in pairs]
    exacts = list(map(exact, weights))
    assert proved(weights, 1) == fewest(exacts, 1)
    for count in (2, 3):
        share = sum(exacts) / count
        parts = equal_parts(weights, count)
        possible = max(exacts, default=0) <= share and fewest(exacts, share) <= count
        assert (parts is not None) == possible
        assert parts is None or loads_of(weights, parts) == [share] * count


@pytest.mark.parametrize("time_limit", [None, 0])
def test_many_long_floats_are_packed_without_exact_arithmetic(time_limit, monkeypatch):
    monkeypatch.setattr("clew.solvers.packing.validate._MANY_FLOATS", 2)
    draw = random.Random(4)
    for _ in range(60):
        pool = [1 / 3, 2 / 3, 1 - 1 / 3, 0.5, 1e-25, draw.random(), draw.random() / 4]
        weights = draw.choices(pool, k=draw.randint(2, 8))
        packing = pack(weights, 1, time_limit)
        assert max(loads_of(weights, packing.bins)) <= 1
        assert packing.lower_bound <= fewest(map(exact, weights), 1)
        assert packing.optimal or time_limit == 0


def test_any_sequence_is_taken_and_left_unchanged():
    weights = np.array([5, 0, 4, 0, 3, 0, 3, 0, 3, 0, 2], ">i2")[::2]
    weights.flags.writeable = False
    assert pack(weights, np.int8(10)) == pack(iter([5, 4, 3, 3, 3, 2]), 10.0)
    assert pack([], 5).bins == []
    assert pack([0, 0], 0).bins == [[0, 1]]


@pytest.mark.parametrize(
    ("weights", "capacity", "message"),
    [
        ([3, 11], 10, r"weights\[1\] is more than the capacity, 10"),
        ([3, -1], 10, r"weights\[1\]"),
        ([float("nan")], 10, r"weights\[0\]"),
        (["3"], 10, r"weights\[0\]"),
        ([[1, 2]], 10, r"weights\[0\]"),
        ([Decimal("1e999999999")], 10, "must be 0 or lie between"),
        (np.ones((2, 2)), 10, "1 dimension"),
        ({1, 2}, 10, "sequence"),
        (np.ma.array([1, 2], mask=[0, 1]), 10, "masked"),
        (5, 10, "sequence"),
        ([1], -1, "capacity"),
        ([1], float("inf"), "capacity"),
        ([1], None, "capacity"),
    ],
)
def test_bad_input(weights, capacity, message):
    with pytest.raises(InputError, match=message):
        pack(weights, capacity)


def test_bad_parts():
    with pytest.raises(InputError, match="parts"):
        equal_parts([1], 0)


def test_time_limits():
    weights = planted(200, 3, 10**4)
    packing = pack(weights, 10**4, time_limit=0)
    assert not packing.optimal
    assert packing.lower_bound == 200
    assert max(loads_of(weights, packing.bins)) <= 10**4
    with pytest.raises(LimitReached):
        equal_parts(weights, 200, time_limit=0)


def test_small_problems_load_no_linear_programming():
    code = (
        "import sys; from clew.solvers.packing import pack; pack([5, 4, 3, 3, 3, 2], 10);"
        "sys.exit('clew.solvers.packing.simplex' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
