"""Bidirectional BFS that finds the first shortest solution in the order of the moves.

`clew.search` has one too, which stops at any meeting of the two sides. The promise about ties needs
whole layers, and each state's number within them.
"""

import numpy as np

from clew._core.errors import LimitReached
from clew._core.hash_table import Words
from clew._run.limits import Budget
from clew.search import Unfinished
from clew.solvers.permutation.bfs import ABSENT, BFSTree
from clew.solvers.permutation.encoding import Encoding

_STATES_PER_LOOKUP = 1 << 18


def shortest_moves(start: Words, goal: Words, moves: Words, budget: Budget) -> list[int] | None:
    """The numbers of the moves. Of equally short solutions, it is the first in their order."""
    if np.array_equal(start, goal):
        return []
    if _breaks_invariant(start, goal, moves):
        return None
    encoding = Encoding(len(start), int(start.max()) + 1)
    forward = BFSTree(start, moves, encoding, budget)
    backward = BFSTree(goal, np.argsort(moves), encoding, budget)
    try:
        while True:
            grown, other = forward, backward
            if len(backward.numbers(-1)) < len(forward.numbers(-1)):
                grown, other = backward, forward
            if not grown.grow(other.bytes):
                return None
            if (meeting := _first_shared(grown, other, grown is forward, budget)) is not None:
                return _moves_through(meeting, forward, backward)
    except LimitReached as limit:
        known = Unfinished(
            len(forward.ends) + len(backward.ends) - 2, forward.ends[-1] + backward.ends[-1]
        )
        raise LimitReached(str(limit), known) from None


def _first_shared(grown: BFSTree, other: BFSTree, forward: bool, budget: Budget) -> int | None:
    """Of the newest states that the other tree has too, the least number in the forward tree."""
    newest, shared = grown.numbers(-1), []
    for first in range(0, len(newest), _STATES_PER_LOOKUP):
        budget.check_time()
        numbers = other.find(grown.states(newest[first : first + _STATES_PER_LOOKUP]))
        if len(places := np.flatnonzero(numbers != ABSENT)):
            shared.append(newest[first + places[0]] if forward else int(numbers[places].min()))
    return min(shared, default=None)


def _moves_through(meeting: int, forward: BFSTree, backward: BFSTree) -> list[int]:
    middle = forward.states(range(meeting, meeting + 1))
    path, state = [], middle
    for _ in range(len(forward.ends) - 1):
        # A state was first found from its predecessor with the least number.
        numbers = forward.find(backward.neighbours(state))
        path.append(int(numbers.view(np.uint64).argmin()))  # unsigned, ABSENT is the greatest
        state = forward.states(range(numbers[path[-1]], numbers[path[-1]] + 1))
    path.reverse()
    state = middle
    for nearer in reversed(backward.ends[:-1]):
        onward = forward.neighbours(state)
        path.append(int((backward.find(onward).view(np.uint64) < nearer).argmax()))
        state = onward[path[-1]][None]
    return path


def _breaks_invariant(start: Words, goal: Words, moves: Words) -> bool:
    """Whether a symbol would have to leave its orbit, or even moves make an odd permutation."""
    orbits = _orbits(moves)
    if sorted(zip(orbits, start.tolist(), strict=True)) != sorted(
        zip(orbits, goal.tolist(), strict=True)
    ):
        return True
    distinct = start.max() == len(start) - 1
    return distinct and _is_odd(start) != _is_odd(goal) and not any(map(_is_odd, moves))


def _orbits(moves: Words) -> list[int]:
    """For each place, the first place that moves can take its symbol to."""
    sources = moves.T.tolist()
    orbit_of = [-1] * len(sources)
    for first in range(len(sources)):
        stack = [first]
        while stack:
            place = stack.pop()
            if orbit_of[place] < 0:
                orbit_of[place] = first
                stack += sources[place]
    return orbit_of


def _is_odd(permutation: Words) -> bool:
    cycles = len(set(_orbits(permutation[None])))
    return (len(permutation) - cycles) % 2 == 1
