"""Files of sliding-tile boards."""

import math
import re
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from clew._core.array_checks import size_text
from clew._core.errors import InputError
from clew._core.messages import counted, shown
from clew.formats.boards import Labels, is_title, split_cells
from clew.formats.document import Document, read_text
from clew.formats.fields import without_point
from clew.formats.headers import find_header
from clew.formats.source import Source, name_of
from clew.formats.table import Row, Table

_LIMIT = 4 << 20
_BLANKS = frozenset(["0", "00", "x", "X", "_", "__", ".", "*", "-"])
_COLUMN_NAMES = ("tiles", "board", "puzzle")
_RUN = re.compile(r"\b[0-9xX]{6,9}\b")
_ROW_BREAK = re.compile(r"(?<![A-Za-z])/|\]\s*+,?\s*+\[")


class TileBoards(list[NDArray[np.int64]]):
    """A list of boards that also says what was read."""

    @property
    def description(self) -> str:
        """Such as "100 boards, 4 × 4"."""
        shapes = dict.fromkeys(size_text(board.shape) for board in self)
        return f"{counted(len(self), 'board')}, {' or '.join(shapes)}"


def read_tile_boards(source: Source, shape: tuple[int, int] | None = None) -> TileBoards:
    """Read boards written as grids, or one a line, with 0 for the blank. At most 4 MiB.

    A board on one line has `/` between its rows, or is square, or has the `shape` given.
    """
    return parse_tile_boards(read_text(source, _LIMIT), shape, name_of(source))


def parse_tile_boards(
    text: str, shape: tuple[int, int] | None = None, name: str = "board"
) -> TileBoards:
    """Like `read_tile_boards`, from text.

    >>> parse_tile_boards("1 2 3 / 4 x 5")[0].tolist()
    [[1, 2, 3], [4, 0, 5]]
    """
    document = Document(text.encode(errors="replace"), name)
    boards = []
    rows: list[list[int]] = []
    tiles: set[int] = set()
    first = highest = 0
    written = _without_sizes(list(_rows(document)))
    if shape in (None, (4, 4), (5, 5)) and all(_is_numbered(words) for _, words in written):
        written = [(place, words[1:]) for place, words in written]
    # A spreadsheet's empty field is the blank, unless the file has another way to write that.
    has_blanks = any(word in _BLANKS for _, words in written for word in words)
    for place, words in written:
        row = [_tile(word, document, place) for word in words if word or not has_blanks]
        # A board ends where it is whole and the next row does not carry on from it.
        if highest + 1 == len(tiles) and min(row) < len(tiles):
            boards.append(_board(rows, shape, document, first))
            rows, tiles, highest = [], set(), 0
        if not rows:
            first = place
        elif len(row) != len(rows[0]):
            raise document.error(place, f"a row of {len(row)} tiles follows one of {len(rows[0])}")
        for tile in row:
            if tile in tiles:
                raise document.error(place, f"the board has {tile or 'a blank'} twice")
            tiles.add(tile)
        rows.append(row)
        highest = max(highest, *row)
    if not rows:
        raise InputError(f"{name} holds no board")
    return TileBoards([*boards, _board(rows, shape, document, first)])


def _rows(document: Document) -> Iterator[Row]:
    """The words of each row, with its place. In a table, only the column of boards counts."""
    table = Table(document)
    names = (title.lower() for _, row in table.sample[:5] if table.separator for title in row)
    if title := next((it for it in names if it in _COLUMN_NAMES), None):
        find_header(table, lambda fields: title in map(str.lower, fields))
        column = table.column(title, "column") if table.titles else 0
        if "goal" in map(str.lower, table.titles):
            raise table.error(0, "the column of goals is not read; delete it, and give --goal")
        lines = [(at, "".join(row[column : column + 1]) or "?") for at, row in table.rows()]
    else:
        lines = list(Table(document, separator="").lines())
    labels = Labels()
    for place, line in lines:
        if is_title(cells := split_cells(line)) and not cells[0].isdigit():
            if any(map(_is_whole, _RUN.findall(line))):
                cause = "this may be a title or a board; give each its own line"
                raise document.error(place, cause)
            continue
        for part in _ROW_BREAK.split(line):
            if any(words := list(map(without_point, labels.without(split_cells(part))))):
                yield place, list(words[0]) if len(words) == 1 else words  # digits may run together


def _without_sizes(rows: list[Row]) -> list[Row]:
    """Drop a line that gives the side of the board below it, or its rows and columns."""
    kept = []
    for index, (place, words) in enumerate(rows):
        height, width = (
            int(it) if re.fullmatch("[0-9]{1,2}", it) else 0 for it in (words[0], words[-1])
        )
        below = [row for _, row in rows[index + 1 : index + 1 + height]]
        is_size = len(words) <= 2 and len(words) < width and len(below) == height > 0
        is_size = is_size and {len(row) for row in below} == {width}
        if not (is_size and _is_whole([it or "0" for row in below for it in row])):
            kept.append((place, words))
    return kept


def _is_numbered(words: list[str]) -> bool:
    """Whether a row is a serial number and then a whole board, as in Korf's tables."""
    return len(words) in (17, 26) and _is_whole(words[1:])


def _is_whole(words: Sequence[str]) -> bool:
    return {"0" if word in _BLANKS else word for word in words} == set(map(str, range(len(words))))


def _tile(word: str, document: Document, place: int) -> int:
    if not word or word in _BLANKS:
        return 0
    if not (word.isascii() and word.isdigit() and len(word) <= 6):
        raise document.error(place, f"expected a tile's number, not {shown(word)}")
    return int(word)


def _board(
    rows: list[list[int]], shape: tuple[int, int] | None, document: Document, place: int
) -> NDArray[np.int64]:
    board = np.array(rows, np.int64)
    if board.max() >= board.size:
        missing = np.setdiff1d(np.arange(board.size), board)[0]
        raise document.error(
            place, f"the board of {board.size} cells has {board.max()} but no {missing or 'blank'}"
        )
    if shape is not None:
        if board.shape not in (tuple(shape), (1, math.prod(shape))):
            raise document.error(place, f"the board does not have {shape[0]} rows of {shape[1]}")
        return board.reshape(shape)
    side = math.isqrt(board.size)
    if len(board) == 1 and side * side != board.size:
        raise document.error(
            place, f"{board.size} cells make no square; put / between rows, or give the shape"
        )
    return board if len(board) > 1 else board.reshape(side, side)
