"""Every placement of n queens, in order."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from clew._core import cancellation
from clew._core.bits import trailing_zeros, unsigned
from clew._core.checks import whole_number
from clew._core.jit import kernel

_LARGEST = 32
_BATCH = 1024  # placements found at a time
_STEPS = 1 << 20  # queens tried at a time
_UNTRIED, _COLUMNS, _FALLING, _RISING, _QUEEN = range(5)


def solutions(n: int) -> Iterator[tuple[int, ...]]:
    """Yield every placement of `n` queens, up to 32, lazily and in ascending order.

    >>> list(solutions(4))
    [(1, 3, 0, 2), (2, 0, 3, 1)]
    """
    n = whole_number("n", n, 0, _LARGEST)
    return _placements(n) if n else iter([()])


def _placements(n: int) -> Iterator[tuple[int, ...]]:
    stack = np.zeros((n + 1, 5), np.int64)
    stack[0, _UNTRIED] = (1 << n) - 1
    out = np.empty((n, _BATCH), np.uint8)
    row = 0
    while row >= 0:
        cancellation.check()
        row, found = _find(stack, row, out)
        yield from zip(*out[:, :found].tolist(), strict=True)


@kernel
def _find(stack: NDArray[np.int64], row: int, out: NDArray[np.uint8]) -> tuple[int, int]:
    """Go on from `row`, writing placements as columns of `out`. Return the row and their number."""
    n, found = len(out), 0
    for _ in range(_STEPS):
        if row < 0 or found == _BATCH:
            break
        here, below = stack[unsigned(row)], stack[unsigned(row + 1)]
        queen = here[_UNTRIED] & -here[_UNTRIED]
        if not queen:
            row -= 1
            continue
        here[_UNTRIED] ^= queen
        here[_QUEEN] = trailing_zeros(queen)
        if row == n - 1:
            for each in range(n):
                out[each, found] = stack[each, _QUEEN]
            found += 1
            continue
        below[_COLUMNS] = here[_COLUMNS] | queen
        below[_FALLING] = (here[_FALLING] | queen) << 1
        below[_RISING] = (here[_RISING] | queen) >> 1
        below[_UNTRIED] = ((1 << n) - 1) & ~(below[_COLUMNS] | below[_FALLING] | below[_RISING])
        row += below[_UNTRIED] != 0
    return row, found
