"""The sudoku solver against a naive search and the rules themselves."""

import math
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clew import InputError, LimitReached
from clew.solvers import sudoku
from clew.solvers.sudoku import jobs, select

SYMBOLS = "123456789ABCDEFGHIJKLMNOP"
# Arto Inkala's puzzle of 2012.
INKALA = "8..........36......7..9.2...5...7.......457.....1...3...1....68..85...1..9....4.."
# From Norvig's essay: no solution, and slow to refute.
IMPOSSIBLE = ".....5.8....6.1.43..........1.5........1.6...3.......553.....61........4........."


def houses_of(cell, box):
    row, column = divmod(cell, box * box)
    return {("row", row), ("column", column), ("box", row // box, column // box)}


def solves(solution, puzzle):
    box = math.isqrt(math.isqrt(len(puzzle)))
    taken = {(house, s) for cell, s in enumerate(solution) for house in houses_of(cell, box)}
    kept = all(given in ".0" or given == s for given, s in zip(puzzle, solution, strict=True))
    return kept and len(taken) == 3 * len(puzzle) and len(set(solution) - {"."}) == box * box


def naive_count(puzzle):
    box = math.isqrt(math.isqrt(len(puzzle)))
    if (cell := puzzle.find(".")) < 0:
        return 1
    near = {s for other, s in enumerate(puzzle) if houses_of(cell, box) & houses_of(other, box)}
    choices = set(SYMBOLS[: box * box]) - near
    return sum(naive_count(puzzle[:cell] + s + puzzle[cell + 1 :]) for s in choices)


def shuffled(grid, rng):
    """An equivalent grid: bands, lines and symbols in another order."""
    side = math.isqrt(len(grid))
    box = math.isqrt(side)
    rows, columns = (
        [
            box * band + line
            for band in rng.sample(range(box), box)
            for line in rng.sample(range(box), box)
        ]
        for _ in range(2)
    )
    names = str.maketrans(SYMBOLS[:side], "".join(rng.sample(SYMBOLS[:side], side)))
    return "".join(grid[side * row + column] for row in rows for column in columns).translate(names)


def random_puzzle(box, blanks, rng):
    side = box * box
    full = "".join(
        SYMBOLS[(r * box + r // box + c) % side] for r in range(side) for c in range(side)
    )
    holes = set(rng.sample(range(side * side), blanks))
    return "".join("." if cell in holes else s for cell, s in enumerate(shuffled(full, rng)))


@settings(max_examples=60)
@given(st.sampled_from([(2, 12), (3, 36), (3, 42)]), st.integers(), st.booleans())
def test_counts_match_a_naive_search(size, seed, spoil):
    rng = random.Random(seed)
    puzzle = random_puzzle(*size, rng)
    if spoil:  # a given that clashes with nothing, yet may be wrong
        cell = puzzle.index(".")
        near = {s for o, s in enumerate(puzzle) if houses_of(cell, size[0]) & houses_of(o, size[0])}
        puzzle = puzzle.replace(".", max(set(SYMBOLS[: size[0] ** 2]) - near), 1)
    expected = naive_count(puzzle)
    assert sudoku.count(puzzle, limit=None) == expected
    assert sudoku.count(puzzle) == min(expected, 2)
    solution = sudoku.solve(puzzle)
    assert solves(solution, puzzle) if expected else solution is None


def test_hard_puzzles_are_solved_and_unique():
    rng = random.Random(1)
    puzzles = [shuffled(INKALA, rng) for _ in range(400)]
    solved = sudoku.solve_lines("".join(p + "\n" for p in puzzles).encode(), limit=2)
    assert solved.counts.tolist() == [1] * 400
    assert all(map(solves, solved.lines.decode().split(), puzzles))
    assert repr(solved) == "<Solved: 400 of 400 puzzles>"


def test_the_solution_depends_on_the_puzzle_alone():
    rng = random.Random(2)
    puzzles = [random_puzzle(3, rng.randrange(82), rng) for _ in range(300)] * 60
    alone = [sudoku.solve(puzzle) for puzzle in puzzles[:300]]
    assert all(map(solves, alone, puzzles))
    with ThreadPoolExecutor(3) as pool:
        for batch in pool.map(lambda n: sudoku.solve_many(puzzles, threads=n), [1, 2, 5]):
            assert batch == alone * 60


def test_a_large_count_is_the_sum_of_its_cases():
    puzzle = ".." + INKALA[2:11] + "." + INKALA[12:]
    total = sudoku.count(puzzle, limit=None, threads=3)
    cases = [puzzle[:1] + digit + puzzle[2:] for digit in "123468"]
    assert total > 1000
    assert total == sum(sudoku.count(case, limit=None, threads=1) for case in cases)
    assert sudoku.count(puzzle, limit=100) == 100


def test_published_count_of_small_grids():
    assert sudoku.count("." * 16, limit=None) == 288


def test_an_empty_grid_has_many_solutions():
    assert [sudoku.count("." * 81, limit=n) for n in (0, 1, 2, 253, 254, 5000)] == [
        0,
        1,
        2,
        253,
        254,
        5000,
    ]


def test_puzzles_too_slow_for_a_lane_are_still_answered():
    assert sudoku.solve_many([INKALA, IMPOSSIBLE]) == [sudoku.solve(INKALA), None]
    assert (sudoku.solve(IMPOSSIBLE), sudoku.count(IMPOSSIBLE)) == (None, 0)


def test_a_search_that_is_resumed_finds_the_same_solution(monkeypatch):
    rng = random.Random(5)
    puzzles = [random_puzzle(3, rng.randrange(50, 82), rng) for _ in range(30)]
    monkeypatch.setattr(select, "_QUICK_STEPS", 1)
    monkeypatch.setattr(jobs.OrderedSearch, "first_effort", 1)
    assert [sudoku.solve(puzzle, threads=3) for puzzle in puzzles] == sudoku.solve_many(puzzles)


@pytest.mark.parametrize(("box", "blanks"), [(4, 160), (4, 256), (5, 250)])
def test_large_grids(box, blanks):
    puzzle = random_puzzle(box, blanks, random.Random(3))
    assert solves(sudoku.solve(puzzle, threads=1), puzzle)
    assert sudoku.solve(puzzle, threads=3) == sudoku.solve(puzzle, threads=1)


@pytest.mark.parametrize("symbols", ["0123456789ABCDEF", "ABCDEFGHIJKLMNOP"])
def test_a_large_grid_is_answered_in_its_own_symbols(symbols):
    puzzle = random_puzzle(4, 60, random.Random(4))
    names = str.maketrans(SYMBOLS[:16], symbols)
    assert sudoku.solve(puzzle.translate(names)) == sudoku.solve(puzzle).translate(names)


def test_other_forms_of_puzzle():
    solution = sudoku.solve(INKALA)
    array = np.array([int(cell) for cell in INKALA.replace(".", "0")]).reshape(9, 9)
    spaced = "\n".join(" ".join(map(str, row)) for row in array)
    assert sudoku.solve(spaced) == sudoku.solve(INKALA.encode()) == solution
    for form in (array.tolist(), array.astype(">f4"), np.asfortranarray(array)):
        assert "".join(map(str, sudoku.solve(form).ravel())) == solution
    assert sudoku.solve_many(iter([spaced, "." * 16, INKALA]))[::2] == [solution] * 2
    assert sudoku.solve_many([]) == []


def as_array(puzzle):
    return np.array([int(cell) for cell in puzzle.replace(".", "0")]).reshape(9, 9)


def test_batches_of_one_form():
    puzzles = [INKALA, "12345678." + "........9" + "." * 63, "." * 81]
    solutions = sudoku.solve_many(puzzles)
    assert solutions[1] is None
    assert sudoku.solve_many(puzzle + "\r\n" for puzzle in puzzles) == solutions
    stack = np.array([as_array(puzzle) for puzzle in puzzles])
    for form in (stack, stack.tolist(), stack.reshape(3, 81).astype(">f4")):
        first, none, last = sudoku.solve_many(form)
        assert (none, first.dtype) == (None, np.int64)
        assert np.array_equal([first, last], [as_array(each) for each in solutions[::2]])
    for stray, message in ((8, "share a row"), (256, "holds 256"), (0.5, "holds 0.5")):
        spoilt = stack.astype(float)
        spoilt[2, 0, :2] = stray
        with pytest.raises(InputError, match=rf"puzzles\[2\].*{message}"):
            sudoku.solve_many(spoilt)


@pytest.mark.parametrize("options", [{"threads": 0}, {"time_limit": -1}])
def test_bad_options_are_refused_even_for_a_quick_puzzle(options):
    for call in (sudoku.solve, sudoku.count):
        with pytest.raises(InputError):
            call(INKALA, **options)


@pytest.mark.parametrize(
    ("puzzle", "message"),
    [
        ("55" + "." * 79, r"cells \(0, 0\) and \(0, 1\) share a row and both hold 5"),
        ("5" + "." * 9 + "5" + "." * 70, r"\(0, 0\) and \(1, 1\) share a box"),
        ("." * 80, "has 80 cells"),
        ("." * 80 + "x", r"cell \(8, 8\) holds 'X'"),
        ("." * 80 + "é", "holds 'é'"),
        ("." * 40 + "\n" + "." * 40, r"cell \(4, 4\)"),
        ("5" + "." * 15, "expected one of 1234"),
        (np.full((9, 9), np.nan), "holds nan"),
        ([[1, 2], [3]], "differ in length"),
        (None, "must be a string"),
    ],
)
def test_bad_puzzles_are_named(puzzle, message):
    for call in (sudoku.solve, sudoku.count):
        with pytest.raises(InputError, match=message):
            call(puzzle)
    with pytest.raises(InputError, match=rf"puzzles\[1\].*{message}"):
        sudoku.solve_many([INKALA, puzzle])


def test_lengths_that_cancel_out_are_refused():
    with pytest.raises(InputError, match=r"puzzles\[0\] has 80"):
        sudoku.solve_many(["." * 80, "." * 82])
    with pytest.raises(InputError, match="line 1"):
        sudoku.solve_lines(b"." * 80 + b"\n" + b"." * 82 + b"\n")


def test_limits_give_what_is_known():
    with pytest.raises(LimitReached) as counting:
        sudoku.count("." * 81, limit=None, time_limit=0.02)
    assert isinstance(counting.value.partial, int)
    with pytest.raises(LimitReached) as solving:
        sudoku.solve_many([INKALA] * 200_000, time_limit=0.05)
    assert set(solving.value.partial.values()) <= {sudoku.solve(INKALA)}
    with pytest.raises(LimitReached) as arrays:
        sudoku.solve_many([as_array(INKALA)] * 50_000, time_limit=0.05, threads=1)
    assert all(each.shape == (9, 9) and each.all() for each in arrays.value.partial.values())
