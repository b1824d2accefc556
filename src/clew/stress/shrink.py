"""Greedy shrinking, in the manner of Zeller's delta debugging.

Hypothesis shrinks only inputs that it drew itself, of some thousands of choices at most. A
failure here may have a million cells, and each try costs a process, so the steps come from the
input's own format, which can drop a whole column or contract an edge.
"""

import time
from collections.abc import Callable, Iterator
from itertools import islice
from typing import TypeVar

T = TypeVar("T")


def shrink(
    case: T, simpler: Callable[[T], Iterator[T]], fails: Callable[[T], bool], seconds: float
) -> bool:
    """Keep replacing `case` with a simpler one that `fails`. False if time ran out first.

    >>> def shorter(items):
    ...     return (items[:at] + items[at + 1 :] for at in range(len(items)))
    >>> failed = []
    >>> def fails(items):
    ...     failed.extend([items] if {3, 8} <= set(items) else [])
    ...     return items in failed
    >>> shrink(list(range(20)), shorter, fails, 10), failed[-1]
    (True, [3, 8])
    """
    deadline = time.perf_counter() + seconds
    skipped = 0  # after a success, carry on from that step: the bolder ones have just failed
    while True:
        for step, candidate in islice(enumerate(simpler(case)), skipped, None):
            if time.perf_counter() > deadline:
                return False
            if fails(candidate):
                case, skipped = candidate, step
                break
        else:
            if not skipped:
                return True
            skipped = 0
