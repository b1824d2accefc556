"""`copy.deepcopy` of a state. It keeps aliases, which a compiled state cannot show."""

import copy
import dataclasses

import pytest

from clew import CompileWarning, InputError, Stats, backtrack, search
from clew._compile.status import DEOPT
from tests.compile.stepping import check, successors

ROWS = [[7, 8], [9, 9]]


def slides(board):
    r, c = next((r, row.index(0)) for r, row in enumerate(board) if 0 in row)
    for other_r, other_c in ((r - 1, c), (r + 1, c), (r, c - 1), (r, c + 1)):
        if 0 <= other_r < 2 and 0 <= other_c < 3:
            new = copy.deepcopy(board)
            new[r][c], new[other_r][other_c] = new[other_r][other_c], 0
            yield new


def narrows(domains):
    for name, values in domains.items():
        if len(values) > 1:
            new = copy.deepcopy(domains)
            new[name].pop()
            yield new


@dataclasses.dataclass
class Pegs:
    left: list
    right: list


def shifts(pegs):
    if pegs.left:
        new = copy.deepcopy(pegs)
        new.right.append(new.left.pop())
        yield new


def bumps(board):
    new = copy.deepcopy(board)
    new[0][0] += 1
    yield new


def test_nested_containers_are_copied():
    check(slides, [[[1, 2, 3], [4, 0, 5]], [[0, 2, 3], [4, 1, 5]]])
    check(narrows, [{"a": [1, 2], "bc": [3], "d": [4, 5, 6]}, {"a": []}])
    check(shifts, [Pegs([1, 2], []), Pegs([], [2])])
    check(lambda state: [[copy.deepcopy(state)[1], state[0]]], [[[1], [2]]])


def test_a_board_of_lists_is_searched():
    stats, start = Stats(), [[1, 2, 3], [4, 5, 0]]
    found = search.explore(
        start, slides, key=lambda board: (*board[0], *board[1]), compile=True, stats=stats
    )
    assert (found.total, stats.compiled) == (360, True)


@pytest.mark.parametrize(
    "shares",
    [
        lambda board: [[board[0], board[0]]],
        lambda board: [[copy.deepcopy(board)[0]] * 2],
        lambda board: [[ROWS[0], board[1]]],
    ],
)
def test_a_child_that_may_hold_a_list_twice_is_left_to_python(shares):
    def moves(board):
        yield from bumps(board)
        yield from shares(board)

    assert successors(moves, [[[1, 2], [3, 4]]]) == [DEOPT]

    def leaves(compile):
        found = backtrack.solutions(
            ([[1, 2], [3, 4]], 0),
            lambda state: ((child, state[1] + 1) for child in moves(state[0])),
            lambda state: state[1] == 4,
            compile=compile,
        )
        return list(found)

    with pytest.warns(CompileWarning, match="deepcopy"):
        assert leaves(True) == leaves(False)


@pytest.mark.filterwarnings("ignore::clew.CompileWarning")
def test_a_start_that_holds_a_list_twice_is_left_to_python():
    for compile in (True, False):
        found = backtrack.first([[0, 0]] * 2, bumps, lambda b: b[0][0] == 3, compile=compile)
        assert found == [[3, 0], [3, 0]]
        same = [1, 2]
        found = backtrack.first(
            Pegs(same, same), shifts, lambda p: p.right != [1, 2], max_depth=3, compile=compile
        )
        assert found is None


@dataclasses.dataclass
class Counter:
    count: int


@pytest.mark.parametrize("container", [list, tuple])
def test_an_object_that_is_there_twice_is_left_to_python(container):
    def moves(x):
        one = Counter(x)
        new = copy.deepcopy(container((one, one if x else Counter(5))))
        new[0].count += 1
        yield new[1].count + one.count

    assert successors(moves, [0, 1]) == [[5], DEOPT]


def test_nested_lists_from_outside_are_refused():
    with pytest.raises(InputError, match="deep-copies nested lists from outside"):
        search.explore(0, lambda x: [copy.deepcopy(ROWS)[0][0]], compile=True)
