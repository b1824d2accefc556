"""A board and a start, turned so that rows run across the narrow way."""

from typing import Any, NamedTuple

import numpy as np

from clew._core import array_checks
from clew._core.checks import whole_number

KNIGHT_MOVES = ((1, -2), (1, 2), (2, -1), (2, 1), (-1, 2), (-1, -2), (-2, 1), (-2, -1))


class Board(NamedTuple):
    """`width` is at most `length`. Square (row, column) has the number `row * width + column`."""

    length: int
    width: int
    row: int
    column: int

    @classmethod
    def checked(cls, rows: Any, columns: Any, start: Any) -> "Board":
        rows, columns = whole_number("rows", rows, 1), whole_number("columns", columns, 1)
        row, column = array_checks.cell(start, (rows, columns), "start")
        if rows < columns:
            return cls(columns, rows, column, row)
        return cls(rows, columns, row, column)

    @property
    def squares(self) -> int:
        return self.length * self.width

    @property
    def start(self) -> int:
        return self.row * self.width + self.column

    def is_ruled_out(self) -> bool:
        """Whether the board's shape or its colouring rules out every tour."""
        if self.width <= 2:  # it falls into separate pieces
            return self.squares > 1
        if self.width == 4:
            # No two squares of the long edges are a move apart, and they are half the board and
            # of both colours. A tour can only take them all if it begins and ends on one.
            return self.column in (1, 2)
        # Colours alternate, so with an odd number of squares the corners' colour comes first.
        return self.squares % 2 == 1 and (self.row + self.column) % 2 == 1

    def ends(self) -> list[tuple[int, int]]:
        """The squares on which a tour may end, ascending, each with the number that it stands for.

        Of squares that are alike under a symmetry which keeps the start, only the last is listed.
        """
        starts = self._images(self.row, self.column)
        kept = [symmetry for symmetry, image in enumerate(starts) if image == self.start]
        squares = np.arange(self.squares)
        rows, columns = np.divmod(squares, self.width)
        images = np.sort(np.array(self._images(rows, columns))[kept], axis=0)
        alike = 1 + np.count_nonzero(np.diff(images, axis=0), axis=0)
        listed = (rows + columns + self.row + self.column + self.squares) % 2 == 1
        listed &= (squares != self.start) & (squares == images[-1])
        if self.width == 4:  # see `is_ruled_out`
            listed &= columns % 3 == 0
        return list(zip(squares[listed].tolist(), alike[listed].tolist(), strict=True))

    def with_late_start(self) -> "Board":
        """The same problem, reflected so that the start's number is the largest that it can be."""
        row, column = divmod(max(self._images(self.row, self.column)), self.width)
        return self._replace(row=row, column=column)

    def _images(self, row: Any, column: Any) -> list[Any]:
        cells = [
            (down, across)
            for down in (row, self.length - 1 - row)
            for across in (column, self.width - 1 - column)
        ]
        if self.length == self.width:
            cells += [(across, down) for down, across in cells]
        return [down * self.width + across for down, across in cells]
