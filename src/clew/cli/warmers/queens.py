"""The kernels of `clew.solvers.queens`."""

from clew.solvers import queens


def warm() -> None:
    queens.count(6)
    list(queens.solutions(6))
