"""`clew.explain` lists every obstacle at once, in the user's terms and at the user's lines."""

import dataclasses
import functools
import math
import re

import numpy as np
import pytest

import clew

SOURCE = """
import random, re
LOG, CALLS = [], 0

def noisy(cell):
    print(cell)
    return cell

def moves(state):
    global CALLS
    (x, y), name = state
    CALLS += 1
    LOG.append(state)
    digits = re.findall("[0-9]", name)
    for digit in digits:
        if random.random() < int(digit):
            yield noisy((x, y)), name
    yield (x, y / 2), name
"""


def test_every_obstacle_is_listed_with_its_line_and_a_fix():
    names = {}
    exec(compile(SOURCE, "puzzle.py", "exec"), names)
    found = clew.explain(names["moves"], ((0, 0), "a1"))
    assert [(each.file, each.line) for each in found] == [
        ("puzzle.py", line) for line in (6, 12, 13, 14, 16, 18)
    ]
    causes = [
        "`print`",
        "`CALLS`",
        "side effect",
        "`re.findall`",
        "random`",
        r"`state\[0\]\[1\]` is a float",
    ]
    assert all(map(re.search, causes, (each.cause for each in found)))
    assert all(each.fix and str(each).startswith("puzzle.py, line") for each in found)
    assert (names["LOG"], names["CALLS"]) == ([], 0)


@dataclasses.dataclass(frozen=True)
class Board:
    cells: object
    owner: object


def test_every_bad_place_in_a_state_is_named():
    found = clew.explain(lambda state: [state], (1, Board(math.nan, object()), (np.zeros(2),)))
    assert [each.cause.partition(" ")[0] for each in found] == [
        "`state[1].cells`",
        "`state[1].owner`",
        "`state[2][0]`",
    ]
    assert {each.file for each in found} == {__file__}


class Step:
    def __init__(self, board, depth):
        self.board, self.depth = board, depth

    def __eq__(self, other):
        return self.board == other.board

    def __hash__(self):
        return hash(self.board)


class Unordered(Step):
    def __eq__(self, other):
        return {self.board, self.depth} == {other.board, other.depth}

    __hash__ = Step.__hash__


@pytest.mark.parametrize(
    ("state", "cause"),
    [(Step(1, 2), "ignores its attribute `depth`"), (Unordered(1, 2), "does more")],
)
def test_equality_that_is_not_of_all_fields_is_an_obstacle(state, cause):
    [obstacle] = clew.explain(lambda state: [state], state)
    assert cause in obstacle.cause
    with pytest.raises(clew.InputError, match=cause):
        clew.search.explore(state, lambda state: [state], compile=True)


@pytest.mark.parametrize(
    "moves",
    [
        lambda cell: [(cell[0] + 1, cell[1])],
        lambda cell: [((cell[0] + 1, cell[1]), 1.5)],
        lambda cell: [(f"to {cell}", (cell[0] + 1, cell[1]))],
        lambda cell: [("down", (cell[0] + 1, cell[1]), 2)],
        lambda cell: abs(cell[0]) + 0.5,
        functools.partial(max, (1, 1)),
    ],
)
def test_costs_labels_and_heuristics_are_no_obstacle(moves):
    assert clew.explain(moves, (0, 0)) == []


def test_a_state_is_found_beside_its_cost():
    [obstacle] = clew.explain(lambda cell: [((cell[0] > 0, cell[1]), 1)], (0, 0))
    assert obstacle.cause.startswith("`state[0]` is a boolean")


def test_any_number_of_arguments_may_be_given():
    assert clew.explain(lambda: 1) == []
    assert clew.explain(lambda table, key: table[key], {"a": [1]}, "a") == []
    assert len(clew.explain(lambda table, key: table.pop(key), {"a": [1]}, "a")) == 1
    with pytest.raises(clew.InputError, match="takes a function"):
        clew.explain((0, 0), len)


def test_code_that_is_right_for_other_types_is_not_blamed():
    def moves(jugs):
        for action in (("fill", 0), ("pour", 0, 1), ("stop",)):
            if action[0] == "pour":
                yield jugs[action[1]], jugs[action[2]]

    assert clew.explain(moves, (0, 0)) == []
