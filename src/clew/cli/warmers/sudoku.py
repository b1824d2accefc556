"""The kernels of `clew.solvers.sudoku`."""

from clew.formats.sudoku_scan import scan
from clew.solvers import sudoku


def warm() -> None:
    list(scan(b"\n"))
    sudoku.solve("." * 81)
    sudoku.solve_many(["." * 81])
    sudoku.solve("." * 16)
    sudoku.count("." * 81, limit=10_000)
