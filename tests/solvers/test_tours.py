from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clew import InputError, LimitReached
from clew._run.limits import Budget
from clew._run.runner import run_job
from clew.solvers import tours
from clew.solvers.tours.board import Board
from clew.solvers.tours.counting import FrontierCount


def squares(rows, columns):
    return [(row, column) for row in range(rows) for column in range(columns)]


def naive_counter(rows, columns):
    cells = squares(rows, columns)
    near = [
        [place for place, (r, c) in enumerate(cells) if abs((r - row) * (c - column)) == 2]
        for row, column in cells
    ]

    @cache
    def count(here, seen):
        if seen.bit_count() == len(cells):
            return 1
        return sum(count(to, seen | 1 << to) for to in near[here] if not seen >> to & 1)

    return lambda start: count(cells.index(start), 1 << cells.index(start))


def check_tour(tour, rows, columns, start):
    assert tuple(tour[0]) == start
    assert ((tour >= 0) & (tour < (rows, columns))).all()
    assert len(tour) == len(np.unique(tour[:, 0] * columns + tour[:, 1])) == rows * columns
    assert (abs(np.diff(tour, axis=0).prod(axis=1)) == 2).all()


@pytest.mark.parametrize(
    "shape",
    [(1, 1), (1, 4), (2, 2), (5, 2), (3, 3), (3, 4), (5, 3), (3, 6), (7, 3), (4, 4), (4, 5)],
)
def test_small_boards_match_plain_search(shape):
    naive = naive_counter(*shape)
    for start in squares(*shape):
        assert tours.count(*shape, start) == naive(start)
        assert (tours.first(*shape, start) is None) == (naive(start) == 0)


@pytest.mark.parametrize(
    ("rows", "columns", "total"),
    [(3, 8, 792), (3, 9, 1120), (3, 10, 6096), (4, 6, 1488), (5, 5, 1728), (5, 6, 37568)],
)
def test_published_totals(rows, columns, total):
    counts = {start: tours.count(rows, columns, start) for start in squares(rows, columns)}
    assert sum(counts.values()) == total
    for start, count in counts.items():
        assert (tours.first(rows, columns, start) is None) == (count == 0)


@pytest.mark.parametrize("threads", [1, 3])
def test_six_by_six(threads):
    assert tours.count(6, 6, (0, 0), threads=threads) == 524486


def test_counts_beyond_a_word_add_up_over_ends():
    count = tours.count(3, 80, (1, 2))
    job = FrontierCount(Board.checked(3, 80, (1, 2)), 1, None)
    assert count == run_job(job, job.split(job.sweeps()[0]), Budget()) > 2**80


def test_small_limbs_carry(monkeypatch):
    count = tours.count(4, 40, (0, 0))
    monkeypatch.setattr("clew.solvers.tours.state_counts._FULLEST_TOP_LIMB", 0)
    monkeypatch.setattr("clew.solvers.tours.counting._BYTES_PER_BUCKET", 12_000)
    assert tours.count(4, 40, (0, 0)) == count > 2**64


def test_limits_and_checkpoint(tmp_path):
    with pytest.raises(LimitReached, match="memory"):
        tours.count(8, 8, (0, 0), memory_limit=10**6)
    saved = tmp_path / "tours"
    with pytest.raises(LimitReached, match="time"):
        tours.count(6, 6, (1, 2), time_limit=0.01, checkpoint=saved)
    with pytest.raises(InputError):
        tours.count(6, 6, (0, 0), checkpoint=saved)
    assert tours.count(6, 6, (1, 2), checkpoint=saved) == 49578


def test_a_memory_limit_that_suits_one_thread_suits_many():
    assert tours.count(5, 6, (0, 0), threads=64, memory_limit=2 * 10**7) == 4542


def test_on_a_cluster():
    distributed = pytest.importorskip("distributed")
    with distributed.Client(
        n_workers=2, threads_per_worker=1, dashboard_address=None, host="127.0.0.1"
    ) as client:
        assert tours.count(5, 7, (0, 0), client=client) == 187432


@pytest.mark.parametrize("shape", [(3, 17), (3, 18), (4, 11), (17, 5), (6, 13)])
def test_every_start_of_narrow_boards(shape):
    for row, column in squares(*shape):
        tour = tours.first(*shape, (row, column))
        odd_colour = shape[0] * shape[1] % 2 and (row + column) % 2
        if odd_colour or (shape[0] == 4 and row in (1, 2)):
            assert tour is None
        else:
            check_tour(tour, *shape, (row, column))


@given(st.integers(5, 40), st.integers(5, 40), st.integers(0, 1600))
def test_wide_boards(rows, columns, square):
    start = divmod(2 * square % (rows * columns + rows * columns % 2), columns)
    check_tour(tours.first(rows, columns, start), rows, columns, start)


@pytest.mark.parametrize("shape", [(100, 100), (3, 20001), (20000, 4), (301, 303)])
def test_large_boards(shape):
    check_tour(tours.first(*shape, (2, 0)), *shape, (2, 0))


@pytest.mark.parametrize("call", [tours.count, tours.first])
@pytest.mark.parametrize(
    "given",
    [
        (0, 5, (0, 0)),
        (5, 5.0, (0, 0)),
        (5, 5, (5, 0)),
        (5, 5, (0, -1)),
        (5, 5, 3),
        (10**6, 10**6, (0, 0)),
    ],
)
def test_bad_input(call, given):
    with pytest.raises(InputError):
        call(*given)
