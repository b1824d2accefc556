"""A board and a start, turned so that rows run across the narrow way."""

from typing import Any, NamedTuple

from clew._core.checks import whole_number
from clew._core.errors import InputError

Cell = tuple[int, int]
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
        try:
            row, column = start
        except (TypeError, ValueError):
            raise InputError(f"start must be a (row, column) pair, not {start!r}") from None
        row = whole_number("the row of start", row, 0, rows - 1)
        column = whole_number("the column of start", column, 0, columns - 1)
        if rows < columns:
            return cls(columns, rows, column, row)
        return cls(rows, columns, row, column)

    @property
    def squares(self) -> int:
        return self.length * self.width

    @property
    def start(self) -> int:
        return self.row * self.width + self.column

    def plainly_has_no_tour(self) -> bool:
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
        ends = []
        for square in range(self.squares):
            row, column = divmod(square, self.width)
            if (row + column + self.row + self.column + self.squares) % 2 == 0:
                continue
            if square == self.start or self._replace(row=row, column=column).plainly_has_no_tour():
                continue
            images = self._images(row, column)
            alike = {images[symmetry] for symmetry in kept}
            if square == max(alike):
                ends.append((square, len(alike)))
        return ends

    def with_late_start(self) -> "Board":
        """The same problem, reflected so that the start's number is the largest that it can be."""
        row, column = divmod(max(self._images(self.row, self.column)), self.width)
        return self._replace(row=row, column=column)

    def _images(self, row: int, column: int) -> list[int]:
        cells = [
            (down, across)
            for down in (row, self.length - 1 - row)
            for across in (column, self.width - 1 - column)
        ]
        if self.length == self.width:
            cells += [(across, down) for down, across in cells]
        return [down * self.width + across for down, across in cells]
