"""Random move functions give the same answers compiled, interpreted and by a naive search."""

import os

import pytest

from clew import search
from clew._compile.runtime import native
from clew._compile.status import DEOPT
from tests.compile.programs import random_dict_moves, random_moves
from tests.compile.stepping import plain, successors

pytestmark = pytest.mark.filterwarnings("ignore:overflow encountered")

PROGRAMS = int(os.environ.get("CLEW_RANDOM_PROGRAMS", 20))
GROWING = [(0, ()), (1, (2, 0)), (-3, (1, 5, -2)), (7, (3, 3, 0, 1, 9, 4, 2, 8, -6, 0)), (2, (1,))]
EXTREME = [(2**62, (1, 2**40)), (-(2**63), (-1, 2**63 - 1))]
FIXED = [(0, (0, 1, 2, 3, 4, 5)), (3, (5, -1, 2, 2, 0, 7)), (-2, (1, 1, 0, 9, 2**35, 4))]


def outcome(function, *arguments, **options):
    """What a call gives, or the type of what it raises."""
    try:
        return function(*arguments, **options)
    except (ArithmeticError, LookupError, ValueError, TypeError, AssertionError) as error:
        return type(error)


@pytest.mark.parametrize("is_quick", [True, False])
def test_each_step_is_pythons_or_is_left_to_python(monkeypatch, is_quick):
    if not is_quick:
        monkeypatch.setattr(native.Module, "note_use", lambda module, _: module.optimise())
    answered = asked = 0
    for seed in range(is_quick, PROGRAMS, 2):
        moves, source = random_moves(seed)
        states = GROWING + EXTREME if seed % 3 else FIXED
        for state, found in zip(states, successors(moves, states), strict=True):
            asked += 1
            if found != DEOPT:
                answered += 1
                assert repr(found) == repr(plain(list(moves(state)))), (state, source)
    assert answered > 0.75 * asked


@pytest.mark.parametrize("seed", range(PROGRAMS // 4))
def test_dicts_in_states_keep_pythons_order(seed):
    moves, source = random_dict_moves(seed)
    states = [(3, (1, 2), {}), (1, (4, 0), {2: 1, 0: 5}), (6, (2, 2), dict.fromkeys(range(20), 1))]
    for state, found in zip(states, successors(moves, states), strict=True):
        if found != DEOPT:
            assert repr(found) == repr(plain(list(moves(state)))), (state, source)


def naive_layers(start, moves, depth):
    layers = [{start}]
    for _ in range(depth):
        layers.append({child for state in layers[-1] for child in moves(state)}.difference(*layers))
    return [len(layer) for layer in layers if layer]


def explored_layers(start, moves, depth, compile):
    return list(search.explore(start, moves, depth, compile=compile).sizes)


@pytest.mark.parametrize("seed", range(1000, 1000 + PROGRAMS // 5))
def test_searches_agree(seed):
    moves, source = random_moves(seed)
    problem = GROWING[1], moves, 3
    compiled, interpreted = (outcome(explored_layers, *problem, each) for each in (True, False))
    naive = outcome(naive_layers, *problem)
    assert compiled == interpreted, source
    assert compiled == naive or (isinstance(compiled, type) and isinstance(naive, type)), source
