"""Every adapter against a naive solver, on generated inputs and on known answers."""

import math

import pytest

from clew import LimitReached, judge, stress
from tests.judge import naive

# The sizes and numbers of inputs that the naive solvers manage quickly.
EFFORT = {
    "eight-puzzle": (5, 8),
    "magic-board": (8, 10),
    "queens": (7, 20),
    "knight-tours": (4, 30),
    "word-chain": (4, 60),
    "sudoku": (7, 6),
    "sticks": (7, 40),
    "cake": (6, 60),
}


@pytest.mark.parametrize("name", judge.NAMES)
def test_agrees_with_a_naive_solver(name):
    problem = judge.find(name)
    size, runs = EFFORT.get(name, (8, 60))
    trials = list(stress.inputs(name, seed=1, runs=runs, max_size=size))
    assert len(trials) >= 6
    for text, answer in trials:
        assert problem.fault(problem.read(text), answer, naive.solve(name, text)) is None, text


@pytest.mark.parametrize(
    ("name", "text", "answer"),
    [
        ("castle", "1 2\n11 14", "1\n2\n"),
        ("peaks-valleys", "1 7", "1 1\n"),
        ("maze-reach", "2  1 # 0 0 0 0  1 . 0 0 0 0", "NO\nYES\n"),
        ("red-black", "0 0", ""),
        ("maze-path", "2  0 1 0 0", "0 0\n1 0\n1 1\n"),
        ("maze-directions", "1 1 0", "\n0\n"),
        ("matrix-distance", "2 3 001 000", "2 1 0\n3 2 1\n"),
        ("circuit", "2  1 2 //  1 1 /", "NO SOLUTION\n1\n"),
        ("catch-cow", "50001 100000", "2\n"),
        ("catch-cow", "0 65536", "17\n"),
        ("eight-puzzle", "8 6 7 2 5 4 3 X 1", "31\n"),
        ("magic-board", "1 2 3 4 5 6 7 8", "0\n"),
        ("queens", "1", "Q\n\n"),
        ("queens", "3", ""),
        ("knight-tours", "2  5 5 0 0  1 1 0 0", "304\n1\n"),
        ("word-chain", "1 envelope e", "15\n"),
        (
            "word-chain",
            "20 " + " ".join(f"z{c}{c}z" for c in "abcdefghijklmnopqrst") + " z",
            "121\n",
        ),
        ("coprime-groups", "4 2 5 6 15", "2\n"),
        ("cable-cars", "6 10 5 4 3 3 3 2", "2\n"),
        ("sudoku", "END", ""),
        ("cake", "10000 14", "0\n"),
        ("cake", "5 1000000000", "0\n"),
        ("tree-centroid", "1", "0\n"),
        ("toposort", "3 2  3 1  1 2", "3 1 2\n"),
    ],
    ids=lambda value: value[:16],
)
def test_corner_cases_and_layout(name, text, answer):
    assert judge.solve(name, text) == answer


def test_inputs_beyond_the_original_limits():
    assert judge.solve("ponds", f"1 3000 {'W.' * 1500}") == "1500\n"
    assert judge.solve("coprime-groups", f"70 {'1 ' * 67} 2 4 6") == "3\n"
    assert judge.solve("word-chain", f"40 ab bc {'x ' * 38} a") == "3\n"
    assert judge.solve("permutations", "8").count("\n") == math.factorial(8)


def test_a_search_that_is_cut_off_gives_no_answer():
    with pytest.raises(LimitReached):
        judge.solve("cake", "100000000 12", time_limit=0.05)


@pytest.mark.parametrize(
    ("name", "text", "output", "cause"),
    [
        ("maze-path", "2 0 0 0 0", "0 0 0 1 1 1", None),
        ("maze-path", "2 0 0 0 0", "0 0 1 0 1 1", None),
        ("maze-path", "2 0 1 0 0", "0 0 0 1 1 1", "wall"),
        ("maze-path", "2 0 0 0 0", "0 0 0 0 1 1", "side neighbour"),
        ("maze-path", "2 0 0 0 0", "1 1 0 1 0 0", "corner"),
        ("maze-path", "2 0 0 0 0", "0 0 -1 0 1 1", "'-1' is not"),
        ("maze-path", "2 0 0 0 0", "0 0 1 1", "6 numbers"),
        ("queens", "4", "..Q. Q... ...Q .Q..  .Q.. ...Q Q... ..Q.", None),
        ("queens", "4", "..Q. Q... ...Q .Q.. " * 2, "repeated"),
        ("queens", "4", "..Q. Q... ...Q .Q..", "missing"),
        ("toposort", "3 1 1 2", "3 1 2", None),
        ("toposort", "3 1 1 2", "2 3 1", "backward"),
        ("toposort", "3 1 1 2", "1 2 2", "once"),
        ("toposort", "3 1 1 2", "-1", "token 1"),
        ("toposort", "1 1 1 1", "1", "token 1"),
        ("ponds", "1 1 W", "1 1", "number of tokens"),
    ],
)
def test_any_valid_output_passes_and_no_other(name, text, output, cause):
    problem = judge.find(name)
    fault = problem.fault(problem.read(text), problem.solve(text), output)
    assert fault is None if cause is None else cause in fault
