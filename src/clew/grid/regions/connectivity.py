"""Which cells are neighbours."""

from functools import cache
from itertools import product

from clew._core.checks import one_of
from clew._core.errors import InputError

Step = tuple[int, ...]

_HOPS = {2: {4: 1, 8: 2}, 3: {6: 1, 18: 2, 26: 3}}


def hops_of(connectivity: int | None, ndim: int) -> int:
    """Check a connectivity, and return its hops: along how many axes a neighbour may differ."""
    if connectivity is None:
        return 1
    choices = _HOPS[ndim]
    for neighbours, hops in choices.items():
        if type(connectivity) is int and connectivity == hops:
            raise InputError(
                f"connectivity counts a cell's neighbours: for the {hops} of SciPy and"
                f" scikit-image, write {neighbours}"
            )
    return choices[one_of(f"connectivity in {ndim}-D", connectivity, choices)]


def squeezed_3d(shape: tuple[int, ...]) -> tuple[int, int, int]:
    """The same cells in three dimensions, with axes of length 1 first, where they cost least."""
    *_, depth, height, width = 1, 1, 1, *(length for length in shape if length != 1)
    return depth, height, width


@cache
def earlier_steps(ndim: int, hops: int) -> tuple[Step, ...]:
    """The steps to the neighbours that come before a cell, row by row; the left one first."""
    steps = product((-1, 0, 1), repeat=ndim)
    earlier = [step for step in steps if step < (0,) * ndim and ndim - step.count(0) <= hops]
    return tuple(sorted(earlier, key=lambda step: (-step.count(0), [abs(axis) for axis in step])))
