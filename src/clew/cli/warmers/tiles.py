"""The kernels of `clew.solvers.tiles`."""

from clew.solvers import tiles


def warm() -> None:
    tiles.solve([[1, 2, 3], [0, 4, 6], [7, 5, 8]])
