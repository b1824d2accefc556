"""Counting a puzzle's layers: by listing states at first, and by bitmaps if they prove many."""

from collections.abc import Iterator
from itertools import accumulate, islice

from clew._core.hash_table import Words
from clew._run.limits import Budget
from clew.solvers.permutation.bfs import CountingBFSTree
from clew.solvers.permutation.encoding import Encoding

_FEW_STATES = 1 << 13
_SYMBOLS_PER_BATCH = 1 << 18


def count_layers(
    start: Words, moves: Words, deepest: float, threads: int | None, budget: Budget, ends: list[int]
) -> bool:
    """Extend `ends`, the running total of the layers' sizes. Return whether there are no more."""
    tree = CountingBFSTree(start, moves, Encoding(len(start), int(start.max()) + 1), budget)
    cosets = None
    while len(ends) <= deepest:
        # The reachable states may be very few of all the arrangements, so bitmaps have to wait
        # until listing would cost as much as their tables.
        estimate = ends[-1] + len(tree.numbers(-1)) * len(moves)
        if estimate > _FEW_STATES:
            from clew.solvers.permutation.coset_bfs import CosetBFS

            cosets = cosets or CosetBFS(start, moves)
            if cosets.usable and estimate > cosets.blocks and budget.affords(cosets.bytes):
                break
        if not tree.grow():
            return True
        ends.append(tree.ends[-1])
    else:
        return False
    del tree
    totals = accumulate(cosets.layer_sizes(threads, budget), initial=1)
    for total in islice(totals, len(ends), None):
        ends.append(total)
        if len(ends) > deepest:
            return False
    return True


def list_layer(start: Words, moves: Words, depth: int, budget: Budget) -> Iterator[Words]:
    """The states at a distance that some state has, in the order found, a batch at a time."""
    encoding = Encoding(len(start), int(start.max()) + 1)
    tree = CountingBFSTree(start, moves, encoding, budget)
    for _ in range(depth):
        tree.grow()
    numbers, step = tree.numbers(depth), 1 + _SYMBOLS_PER_BATCH // len(start)
    for first in range(0, len(numbers), step):
        yield encoding.unpack(tree.states(numbers[first : first + step]))
