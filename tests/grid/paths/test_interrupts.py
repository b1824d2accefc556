"""Each call polls often enough for Ctrl-C, and leaves nothing behind when it is stopped."""

import numpy as np
import pytest

from benchmarks import grids
from clew import grid
from clew._core.cancellation import checking

SIDE = 1500
END = SIDE - 1, SIDE - 1


@pytest.fixture(scope="module")
def maps():
    walls = grids.noise((SIDE, SIDE), 0.8)
    walls[:9, :9] = walls[-9:, -9:] = True
    return walls, grids.speckles((SIDE, SIDE), 9)


# Each has the least number of polls, one for about a million steps, that its work calls for.
CALLS = {
    "bfs": (6, lambda walls, cost: grid.distances(walls, (0, 0))),
    "dijkstra": (6, lambda walls, cost: grid.distances(walls, (0, 0), cost=cost)),
    "sweeps": (1, lambda walls, cost: grid.distances(cost < 9, walls, "king", threads=1)),
    "both ends": (4, lambda walls, cost: grid.shortest_path(walls, (0, 0), END, cost=cost)),
    "jumps": (
        2,
        lambda walls, cost: grid.shortest_path(walls, (0, 0), END, "octile", method="jump_points"),
    ),
    "tree": (12, lambda walls, cost: grid.shortest_path_tree(walls, [(0, 0), END]).parents),
    "trace": (12, lambda walls, cost: grid.trace(walls, (0, 0), END, method="bfs")),
    "map": (16, lambda walls, cost: grid.Map(walls[:700, :700])),
}


@pytest.mark.parametrize("name", CALLS)
def test_a_call_stops_at_the_poll_that_hears_ctrl_c(maps, name):
    least, call = CALLS[name]
    call(*maps)  # compiling polls too
    polls = []

    def press():
        polls.append(name)
        if len(polls) == least:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), checking(press):
        call(*maps)
    assert len(polls) == least


def test_a_map_answers_rightly_after_an_interrupted_query(maps):
    level = grid.Map(maps[0][:500, :500])
    cells = np.argwhere(maps[0][:500, :500])
    starts, goals = cells[:64], cells[-64:]
    expected = level.paths(starts, goals)

    def press():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), checking(press):
        level.paths(starts, goals)
    assert level.paths(starts, goals) == expected
