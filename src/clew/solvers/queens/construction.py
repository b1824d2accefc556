"""One placement of any number of queens, built without search."""

from clew._core.checks import whole_number

_LARGEST = 10_000_000


def first(n: int) -> tuple[int, ...] | None:
    """Return one placement of `n` queens, or None if there is none. O(n), up to ten million.

    The queens stand a knight's move apart, first on the odd columns and then on the even. It
    need not be the placement that `solutions` gives first.

    >>> first(6), first(3)
    ((1, 3, 5, 0, 2, 4), None)
    """
    n = whole_number("n", n, 0, _LARGEST)
    if n in (2, 3):
        return None
    odd, even = range(1, n, 2), range(0, n, 2)
    # For two remainders the runs would share a diagonal, which moving a few queens mends.
    if n % 6 == 2:
        return (*odd, 2, 0, *even[3:], 4)
    if n % 6 == 3:
        return (*odd[1:], 1, *even[2:], 0, 2)
    return (*odd, *even)
