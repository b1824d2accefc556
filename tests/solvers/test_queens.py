"""Queens against brute force and the published counts."""

import json
from itertools import islice, permutations

import pytest
from click.testing import CliRunner

from clew import InputError, LimitReached
from clew.cli import main
from clew.solvers import queens

# OEIS A000170
COUNTS = [1, 1, 0, 0, 2, 10, 4, 40, 92, 352, 724, 2680, 14200, 73712, 365596, 2279184, 14772512]


def is_peaceful(placement):
    n = len(placement)
    falling = {column - row for row, column in enumerate(placement)}
    rising = {column + row for row, column in enumerate(placement)}
    return sorted(placement) == list(range(n)) and len(falling) == len(rising) == n


@pytest.mark.parametrize("threads", [1, 3])
def test_published_counts(threads):
    assert [queens.count(n, threads=threads) for n in range(17)] == COUNTS


@pytest.mark.parametrize("n", range(9))
def test_solutions_match_brute_force(n):
    assert list(queens.solutions(n)) == list(filter(is_peaceful, permutations(range(n))))


def test_solutions_resume_between_batches():
    found = list(queens.solutions(11))
    assert found == sorted(set(filter(is_peaceful, found)))
    assert len(found) == COUNTS[11]
    assert all(map(is_peaceful, islice(queens.solutions(22), 3)))


def test_first_at_every_size():
    for n in [*range(200), 1000, 100_003]:
        placement = queens.first(n)
        assert placement is None if n in (2, 3) else len(placement) == n and is_peaceful(placement)


@pytest.mark.parametrize("call", [queens.count, queens.solutions, queens.first])
@pytest.mark.parametrize("n", [-1, 2.0, "8", 10**9])
def test_bad_sizes_are_refused_at_once(call, n):
    with pytest.raises(InputError, match="n must be"):
        call(n)


def test_a_count_that_is_cut_off_resumes_from_its_checkpoint(tmp_path):
    queens.count(4)
    with pytest.raises(LimitReached) as cut:
        queens.count(16, threads=1, time_limit=0.01, checkpoint=tmp_path / "saved")
    assert 0 <= cut.value.partial < COUNTS[16]
    assert queens.count(16, checkpoint=tmp_path / "saved") == COUNTS[16]


def test_the_command():
    def run(*words):
        result = CliRunner().invoke(main, ["queens", *words])
        return result.exit_code, result.stdout

    assert run("8") == (0, "92\n")
    assert run("3") == (0, "0\n")
    assert run("4", "--all") == (0, "1 3 0 2\n2 0 3 1\n")
    assert run("4", "--first") == (0, "1 3 0 2\n")
    assert run("3", "--first") == run("2", "--all") == (1, "")
    assert json.loads(run("8", "--json")[1]) == {"n": 8, "count": 92}
    assert json.loads(run("4", "--all", "--json")[1])["placements"] == [[1, 3, 0, 2], [2, 0, 3, 1]]
    assert run("22", "--time-limit", "0.05") == (3, "")
    assert run("33") == run("4", "--all", "--first") == (2, "")
