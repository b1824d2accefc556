"""One placement of any number of queens, built without search."""

from itertools import chain, islice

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
    runs = [odd, even]
    # For two remainders the runs would share a diagonal, which moving a few queens mends.
    if n % 6 == 2:
        runs = [odd, range(2, -1, -2), even[3:], even[2:3]]
    if n % 6 == 3:
        runs = [odd[1:], odd[:1], even[2:], even[:2]]
    columns = chain(*runs)
    placement: list[int] = []
    while len(placement) < n:  # in pieces, between which Ctrl-C is heard
        placement += islice(columns, 1 << 18)
    return tuple(placement)
