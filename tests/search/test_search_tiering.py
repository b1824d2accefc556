"""Which engine finishes a search, what it says about that, and functions with side effects."""

import pytest

import clew
from clew import search
from clew.search.engine.store import StoreGroup


def branches(x):
    return [2 * x, 2 * x + 1]


def test_stats_say_why_a_search_ended_interpreted():
    def reason(*problem, **options):
        search.explore(*problem, stats=(stats := clew.Stats()), **options)
        assert stats.compiled == (stats.reason is None)
        return stats.reason

    assert reason(1, branches, 14) is None
    assert "too short" in reason(1, branches, 2)
    assert "compile=False" in reason(1, branches, 14, compile=False)
    assert "gave up" in reason(2**115, branches, 14)
    with pytest.warns(clew.CompileWarning):
        assert "print" in reason(1, lambda x: branches(x) if x else print(), 14)


def test_compile_true_warns_if_it_ends_interpreted():
    with pytest.warns(clew.CompileWarning, match="runs interpreted") as caught:
        assert search.explore(2**125, branches, 5, compile=True).total == 63
    assert [warning.filename for warning in caught] == [__file__]


def test_one_long_state_does_not_widen_all_the_others():
    def moves(state):
        if state == (3000,):
            yield (0,) * 2000
        if len(state) == 1 and state[0] < 8192:
            yield from ((x,) for x in branches(state[0]))

    stats = clew.Stats()
    assert search.explore((1,), moves, stats=stats).total == 16_384
    assert "long states" in stats.reason


def test_states_that_are_all_long_stay_compiled():
    def moves(state):
        return [(*state, 0)] * (len(state) < 600) + [(*state, 1)] * (len(state) < 4)

    stats = clew.Stats()
    assert search.explore((), moves, stats=stats).total == 15 + 16 * 597
    assert stats.compiled


def test_fields_that_fill_one_by_one_are_packed_again_only_a_few_times(monkeypatch):
    def moves(state):
        if (place := state[0] + 1) < len(state):
            yield clew.replace(clew.replace(state, 0, place), place, 1000 + place)

    packings, widen = [], StoreGroup.widen
    monkeypatch.setattr(StoreGroup, "widen", lambda *given: packings.append(widen(*given)))
    found = search.explore((0,) * 300, moves, compile=True)
    assert found.layer(299) == [(299, *range(1001, 1300))]
    assert len(packings) < 15


def keeping_notes():
    seen = set()

    def moves(x):
        for following in (x - 1, x + 1):
            if following not in seen:
                seen.add(following)
                yield following

    return moves


@pytest.mark.filterwarnings("ignore::clew.CompileWarning")
def test_moves_that_keep_notes_are_not_run_from_both_ends():
    moves = keeping_notes()
    with pytest.warns(RuntimeWarning, match="from the start alone"):
        assert search.shortest_path(0, moves, 9, back=moves).cost == 9


@pytest.mark.filterwarnings("ignore::clew.CompileWarning")
def test_moves_that_keep_notes_are_not_run_twice(tmp_path):
    with pytest.raises(clew.InputError, match="seen"):
        search.shortest_path(0, keeping_notes(), 9, method="ida")
    with pytest.raises(clew.InputError, match="seen"):
        search.anytime_path(0, keeping_notes(), 9)
    with pytest.raises(clew.InputError, match="seen"):
        search.explore(0, keeping_notes(), 9, checkpoint=tmp_path / "line")


@pytest.mark.filterwarnings("ignore::clew.CompileWarning")
def test_ida_star_lets_a_generator_mark_and_unmark():
    used = set()

    def placements(count):
        for column in range(5):
            if column not in used:
                used.add(column)
                yield column, count + 1
                used.remove(column)

    path = search.shortest_path(0, placements, 5, labelled=True, method="ida", threads=4)
    assert path.moves == [0, 1, 2, 3, 4]


def test_the_users_stop_iteration_arrives_as_itself():
    with pytest.raises(StopIteration):
        search.explore(0, lambda x: [next(iter(()))])
