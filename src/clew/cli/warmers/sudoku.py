"""The kernels of `clew.solvers.sudoku`."""

import tempfile
from pathlib import Path

from clew import formats
from clew.solvers import sudoku


def warm() -> None:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "puzzle.txt")
        file.write_bytes(b"." * 81)
        list(formats.read_sudokus(file))
    sudoku.solve("." * 81)
    sudoku.solve_many(["." * 81])
    sudoku.solve("." * 16)
    sudoku.count("." * 81, limit=10_000)
