"""Which cells touch, and which of those contacts the others imply."""

from functools import cache
from itertools import product
from typing import NamedTuple

from clew._core.checks import one_of

Step = tuple[int, ...]

TWO_UP = (0, -2, 0)

_REACH = {2: {4: 1, 8: 2}, 3: {6: 1, 18: 2, 26: 3}}


def reach_of(connectivity: int | None, ndim: int) -> int:
    """Check a connectivity, and return along how many axes a neighbour may differ."""
    if connectivity is None:
        return 1
    choices = _REACH[ndim]
    if type(connectivity) is not int or connectivity not in choices:
        connectivity = one_of(f"connectivity in {ndim}-D", connectivity, choices)
    return choices[connectivity]


def solid_shape(shape: tuple[int, ...]) -> tuple[int, int, int]:
    """The same cells in three dimensions, with axes of length 1 first, where they cost least."""
    *_, depth, height, width = 1, 1, 1, *(length for length in shape if length != 1)
    return depth, height, width


def earlier_steps(ndim: int, reach: int) -> list[Step]:
    """The steps to the neighbours that come before a cell, row by row; the left one first."""
    steps = product((-1, 0, 1), repeat=ndim)
    earlier = [step for step in steps if step < (0,) * ndim and ndim - step.count(0) <= reach]
    return sorted(earlier, key=lambda step: (-step.count(0), [abs(axis) for axis in step]))


class Linking(NamedTuple):
    """How to join equal neighbours with few unions.

    Attributes:
        steps: the directions to compare in. The first is left; the first `links` join cells.
        rules: a triple (k, a, b) says that a cell which equals its neighbours in directions
            a and b is joined through them to the one in direction k, and needs no union there.
    """

    steps: list[Step]
    links: int
    rules: list[tuple[int, int, int]]


@cache
def linking(ndim: int, reach: int) -> Linking:
    """Work out the `Linking` of a grid whose last `ndim` axes, of three, are longer than 1."""
    links = [(0,) * (3 - ndim) + step for step in earlier_steps(ndim, reach)]
    detours: list[tuple[Step, Step, Step]] = []
    for step in links:
        if step.count(0) == 2:
            # Three sides of a square make the fourth needless.
            for side in links[: links.index(step)]:
                detours.append((step, side, tuple(map(sum, zip(step, side, strict=True)))))
        else:
            # A diagonal is needless if a cell on the way is equal too.
            parts = set(product(*({0, axis} for axis in step))) - {step, (0, 0, 0)}
            detours += [(step, part, part) for part in sorted(parts)]
    if ndim == reach == 2:
        # Three sides of a diamond make the fourth needless too.
        detours.append(((0, -1, 1), (0, -1, -1), TWO_UP))
    steps = list(dict.fromkeys([*links, *(step for detour in detours for step in detour)]))
    rules = [(steps.index(k), steps.index(a), steps.index(b)) for k, a, b in detours]
    return Linking(steps, len(links), rules)
