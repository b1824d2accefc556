"""Branch and bound on a relaxation: the longest chain of words.

Adding one word at a time drowns in the orders of twenty words that overlap freely. Instead, let
every use of a word choose the use before it. That is an assignment problem, and its answer is the
chain, perhaps with some subtours beside it. Only a subtour makes the search branch.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from clew import InputError, backtrack
from clew.judge.hungarian import Numbers, best_assignment
from clew.judge.inputs.lists import Words
from clew.judge.problem import Lines, TimeLeft, problem, proved

Mask = NDArray[np.bool_]

_NEVER = -(2**32)


@dataclass(frozen=True, eq=False)
class Subproblem:
    """The chains whose links are all `allowed`. None of them is longer than `length`."""

    allowed: Mask
    length: int
    in_subtours: Mask | None
    """The uses of the words that the best assignment's chain lacks; None with no subtour."""


@problem(Words(limit=20, longest=20), open_ended=True)
def word_chain(case: tuple[list[str], str], time_left: TimeLeft) -> Lines:
    """Find the longest string of overlapping words."""
    words, letter = case
    if not any(word[0] == letter for word in words):
        raise InputError(f"no word begins with the starting letter {letter}, but one is promised")
    n, gains = len(words), _gains(words, letter)

    def moves(node: Subproblem) -> Iterator[Subproblem]:
        """Either all words in subtours are left out, or one first follows a word outside them."""
        assert node.in_subtours is not None
        in_subtours, rest = node.in_subtours, node.allowed.copy()
        yield _relaxed(gains, rest & (~in_subtours | np.eye(len(gains), dtype=np.bool_)))
        for word in np.flatnonzero((in_subtours & rest[~in_subtours].any(axis=0))[:n]):
            entered = rest.copy()
            entered[in_subtours, word] = rest[~in_subtours, word] = False
            yield _relaxed(gains, entered)

    allowed = gains > _NEVER
    allowed[np.arange(n) + n, np.arange(n)] = False  # a second use cannot lead to the first
    best = backtrack.maximize(
        _relaxed(gains, allowed),
        moves,
        lambda node: node.in_subtours is None,
        cost=lambda node: node.length,
        bound=lambda node: node.length,
        order=lambda node: -node.length,
        compile=False,
        time_limit=time_left(),
    )
    yield proved(best).cost


def _gains(words: list[str], letter: str) -> Numbers:
    """The letters that each column adds after each row.

    First come the words' first uses, then their second uses, and last a place that both begins and
    ends the chain. A use that follows itself is left out.
    """
    gains = np.zeros((2 * len(words) + 1,) * 2, np.int64)
    pairs = [[_gain(before, after) for after in words] for before in words]
    gains[:-1, :-1] = np.tile(pairs, (2, 2))
    np.fill_diagonal(gains, 0)
    gains[-1] = [len(word) if word[0] == letter else _NEVER for word in words] * 2 + [_NEVER]
    return gains


def _gain(before: str, after: str) -> int:
    overlaps = range(1, min(len(before), len(after)))
    return next((len(after) - size for size in overlaps if before.endswith(after[:size])), _NEVER)


def _relaxed(gains: Numbers, allowed: Mask) -> Subproblem:
    uses = np.arange(len(gains))
    limited = np.where(allowed, gains, _NEVER)
    before = best_assignment(limited)
    length = int(limited[before, uses].sum())
    if length < 0:  # no assignment keeps to the allowed links
        return Subproblem(allowed, length, None)
    cycles = _cycles(gains, before)
    in_chain = cycles == cycles[-1]
    if (in_chain | (before == uses)).all():
        return Subproblem(allowed, length, None)
    lacking = ~in_chain[:-1].reshape(2, -1).any(axis=0)
    return Subproblem(allowed, length, np.concatenate([lacking, lacking, [False]]))


def _cycles(gains: Numbers, before: Numbers) -> Numbers:
    """Number the chain and the subtours, once all that can be joined at no loss have been."""
    cycles = np.full(len(gains), -1)
    used = np.flatnonzero(before != np.arange(len(gains)))
    for first in used.tolist():
        use = first
        while cycles[use] < 0:
            cycles[use], use = first, before[use]
    while True:
        # Two cycles become one if a use in each takes the other's predecessor.
        links = gains[before[used]][:, used]
        change = links - links.diagonal()
        joins = np.argwhere((change + change.T >= 0) & (cycles[used] != cycles[used, None]))
        if not len(joins):
            return cycles
        one, other = used[joins[0]]
        before[one], before[other] = before[other], before[one]
        cycles[cycles == cycles[other]] = cycles[one]
