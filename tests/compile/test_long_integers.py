"""Integers of up to 128 bits stay compiled, and mean what they do in Python."""

import itertools

import numpy as np
import pytest

import clew
from clew import backtrack, search
from clew._compile.status import DEOPT
from tests.compile.stepping import check, successors

SIZES = [1, 3, 63, 64, 127, 10**9 + 7, 2**62 + 1, 2**63 - 1, 2**63, 2**64 - 1, 3**60, 2**127 - 1]
EDGES = [0, -(2**127), *SIZES, *(-size for size in SIZES)]


def fits(number):
    return -(2**127) <= number < 2**127


@pytest.mark.parametrize(
    ("body", "may_hand_over"),
    [
        *((f"a {symbol} b", "False") for symbol in ("+", "-", "&", "|", "^", ">>")),
        ("a * b", "a * b == -(2**127)"),
        ("a << b % 130", "b % 130 > 127"),
        ("-a + ~b", "not fits(-a)"),
        ("a // b", "not 0 < b < 2**63"),
        ("a % b", "not 0 < b < 2**63"),
        ("a % 2**64 + (b // 2**70 & 255)", "False"),
        ("abs(a).bit_length() * 200 + b.bit_count()", "not fits(abs(a))"),
        (
            "(a < b) + 2 * (a == 2**63) + 4 * (b >= -(2**200)) + 8 * (not a)",
            "not -(2**63) <= b < 2**63",
        ),
    ],
)
def test_each_operator_at_the_edges(body, may_hand_over):
    operation, is_excused = (eval(f"lambda a, b: {each}") for each in (body, may_hand_over))
    pairs = list(itertools.product(EDGES, EDGES))
    for pair, found in zip(pairs, successors(lambda s: [(operation(*s), 0)], pairs), strict=True):
        try:
            expected = operation(*pair)
        except (ArithmeticError, ValueError):
            expected = None
        if expected is None or not fits(expected):
            assert found == DEOPT, pair
        elif found != DEOPT or not is_excused(*pair):
            assert found == [(expected, 0)], pair


def test_tables_lists_and_keys_hold_them():
    bits, mixed = [1 << i for i in range(100)], [None, 5, 2**64, 2**200]
    places, array = {bit: i for i, bit in enumerate([*bits, 1e35])}, np.arange(4)

    def moves(state):
        i, row = state
        masks = sorted([bits[i], 7, *row, -bits[99], mixed[i % 3] or 0])
        yield places[bits[i]] + places.get(int(1e9) * bits[i], 0), tuple(masks)
        yield len({*masks, 1 << i, 2**i}), clew.replace(row, -1, bits[i])
        yield (
            int(array[bits[i] >> i]) + ((int(1e18) << 0) in places),
            (bin(bits[i] - 1).count("1"),),
        )

    check(moves, [(i, (3, -4)) for i in (0, 1, 62, 63, 65, 95)])


def test_a_hash_of_64_bits():
    def moves(x):
        yield (x * 6364136223846793005 + 1442695040888963407) & (1 << 64) - 1
        yield x * 3141592653589793 % (10**18 + 9)

    check(moves, [0, 1, 2**40])


def knight(size):
    cells = list(itertools.product(range(size), repeat=2))
    jumps = [[size * y + x for y, x in cells if abs((y - r) * (x - c)) == 2] for r, c in cells]

    def moves(state):
        square, seen = state
        return [(near, seen | 1 << near) for near in jumps[square] if not seen >> near & 1]

    return moves


@pytest.mark.parametrize("size", [8, 11])
def test_searches_of_a_large_board_stay_compiled(size):
    moves, stats, last = knight(size), clew.Stats(), size * size - 1
    calls = [
        lambda **how: list(
            backtrack.solutions((0, 1), moves, lambda s: s[0] == last, max_depth=size - 2, **how)
        ),
        lambda **how: search.explore((0, 1), moves, 6, **how).total,
        lambda **how: search.shortest_path((0, 1), moves, lambda s: s[1] >> last, **how).states,
    ]
    for call in calls:
        assert call(compile=True, stats=stats) == call(compile=False)
        assert stats.compiled
