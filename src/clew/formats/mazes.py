"""Grids with a character for each cell: mazes, letters, and rows of digits."""

import re
from collections import Counter
from dataclasses import replace
from string import digits
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from clew._core.errors import InputError
from clew.formats.document import Document, is_decoded
from clew.formats.grid_file import GridFile
from clew.formats.legend import SAY_WALLS, Legend, cells_of, characters
from clew.formats.source import NOT_TEXT

#: Where a line begins in its document, and its text.
Line: TypeAlias = tuple[int, str]

WALL, OPEN, _START, _GOAL, _UNKNOWN = range(5)
_MAZE = {"#@Xx+-|█": WALL, ". \N{NO-BREAK SPACE}": OPEN, "SsAa": _START, "GgEeBb": _GOAL}
_HINT = f"a maze has # for a wall, . for ground, and S and G for its ends; or {SAY_WALLS}"
_DIGITS_HINT = "a row has one digit for each cell, but for --start-mark and --goal-mark"
_SEPARATORS = " \t,;"
_WORD = re.compile("[A-Za-z][a-z]{2}|[A-Z]{3}")
_STRETCH_OF_MAZE = re.compile(r"\.[.#]|#\.|##$|^[#.]\S*[#.]$")
_SIZE = re.compile(r"\s*(\d{1,9})(?:[\s,;x]+(\d{1,9}))?[\s,;]*")


def read_characters(document: Document, legend: Legend) -> GridFile:
    """Read the grid, without any titles, margins or line of sizes."""
    lines = _without_notes(list(document.lines()), legend)
    size = _SIZE.fullmatch(lines[0][1]) if len(lines) > 1 else None
    if size and not size[2] and len(lines[0][1].strip()) == len(lines[1][1].strip()):
        size = size if not any(map(str.isdigit, lines[1][1])) else None  # else a row of digits
    rows = _rows(lines[bool(size) :], legend)
    codes = code_points(document, rows)
    # Files give rows and columns in either order, or rows alone.
    if size and sorted(codes.shape) != sorted((int(size[1]), int(size[2] or codes.shape[1]))):
        raise document.error(
            lines[0][0], f"the grid below has {len(codes)} rows of {codes.shape[1]} cells"
        )
    marks = "".join(filter(None, legend.marks))
    has_digits = 2 * sum(text.isdigit() for _, text in rows) >= len(rows) and legend.listed is None
    if has_digits and (
        error := stray(document, rows, meanings_of(codes, {digits + marks: OPEN}), _DIGITS_HINT)
    ):
        raise error
    if all(re.fullmatch(f"[0-9{re.escape(marks)}]+", text) for _, text in rows):
        marked = {mark: codes == ord(mark) for mark in marks if not mark.isdigit()}
        values = np.where(codes - 48 > 9, 1, codes - 48).astype(np.uint8)
        return legend.applied(
            GridFile("numbers", values, values != 0, _notes=("0 is a wall",)), marked
        )
    return marked_grid(document, rows, codes, legend, _MAZE)


def marked_grid(
    document: Document, rows: list[Line], codes: NDArray[Any], legend: Legend, usual: dict[str, int]
) -> GridFile:
    """Give each character the meaning that the legend does, or else its usual one."""
    is_letters = usual is _MAZE and all(text.isalpha() for _, text in rows)
    marks = {it: meaning for listed, meaning in usual.items() if meaning > OPEN for it in listed}
    for mark, meaning in zip(legend.marks, (_START, _GOAL), strict=True):
        if mark is not None and len(mark) != 1:
            raise InputError(f"a mark in {document.name} must be one character, not {mark!r}")
        if mark is not None:
            usual = usual | {it: OPEN for it in marks if marks[it] == meaning}
            marks = {it: marks[it] for it in marks if marks[it] != meaning} | {mark: meaning}
    listed, other = characters(legend.listed), _UNKNOWN
    if legend.wall is not None:
        usual, other = marks | {listed: WALL}, OPEN
    elif legend.open is not None:
        # A letter that is not listed may yet mark an end, if it is the only one.
        single = {it: marks[it] for it in marks if not is_letters and (codes == ord(it)).sum() == 1}
        usual, other = {listed: OPEN} | single, WALL
    given = {mark: marks[mark] for mark in legend.marks if mark}
    meanings = meanings_of(codes, {**usual, **{f"{it}{it}": given[it] for it in given}}, other)
    error = stray(document, rows, meanings, _HINT)
    if error and not is_letters:
        raise error
    drawn = {it for it in "#-+|." if any(it in text for _, text in rows)}
    if drawn == {"#", "-"} and legend.listed is None:
        raise InputError(f"{document.name}: - may be a wall or ground; {SAY_WALLS}")
    ground = meanings != WALL
    starts, goals = (() if error else cells_of(meanings == it) for it in (_START, _GOAL))
    grid = GridFile("maze", ground, ground, starts, goals, _notes=legend.notes)
    return (
        replace(grid, kind="letters", values=codes, _ground=str(error or "") or ground)
        if is_letters
        else grid
    )


def code_points(document: Document, rows: list[Line], width: int | None = None) -> NDArray[Any]:
    """Rows as an array. A row that differs from `width`, or from most, is refused."""
    if not rows:
        raise InputError(f"{document.name} holds no grid")
    usual = Counter(len(text) for _, text in rows).most_common(1)[0][0] if width is None else width
    for at, text in rows:
        if len(text) != usual:
            raise document.error(at, f"the width of this row is {len(text)}, not {usual}")
    text = "".join([text for _, text in rows])
    if not is_decoded(text):
        raise document.error(next(at for at, text in rows if not is_decoded(text)), NOT_TEXT)
    encoding, dtype = ("ascii", "u1") if text.isascii() else ("utf-32-le", "<u4")
    return np.frombuffer(bytearray(text, encoding), dtype).reshape(len(rows), -1)


def meanings_of(
    codes: NDArray[Any], meanings: dict[str, int], other: int = _UNKNOWN
) -> NDArray[Any]:
    """Look each cell up. A character has the meaning of the last key that holds it."""
    table = np.full(256 if codes.itemsize == 1 else int(codes.max()) + 1, other, np.uint8)
    for listed, meaning in meanings.items():
        table[[ord(it) for it in listed if ord(it) < len(table)]] = meaning
    if codes.itemsize == 1:  # several times quicker than indexing
        return np.frombuffer(codes.tobytes().translate(table.data), np.uint8).reshape(codes.shape)
    return np.asarray(table[codes])


def stray(
    document: Document, rows: list[Line], meanings: NDArray[Any], hint: str
) -> InputError | None:
    """The error for the first character that has no meaning."""
    row, column = divmod(int((meanings == _UNKNOWN).argmax()), meanings.shape[1])
    if meanings[row, column] != _UNKNOWN:
        return None
    return document.error(rows[row][0], f"cell {column + 1} is {rows[row][1][column]!r}; {hint}")


def _without_notes(lines: list[Line], legend: Legend) -> list[Line]:
    """Drop titles and comments above and below the grid."""
    lines = [line for line in lines if not line[1].lstrip().startswith("```")]
    middle = lines[len(lines) // 2][1].strip() if lines else ""
    known = {*"".join(_MAZE), *characters(legend.listed), *filter(None, legend.marks)}

    def is_note(line: str) -> bool:
        """Prose has a word that the cells' characters cannot spell, and no stretch of maze."""
        text = line.strip()[:1000]
        if text.isalpha() and middle.isalpha():
            return text.istitle() and len(text) != len(middle) and not middle.istitle()
        if legend.listed and len(line.strip()) == len(middle) and " " not in text.strip(middle):
            return False
        is_prose = any(not known >= set(word) for word in _WORD.findall(text))
        return not text.strip(_SEPARATORS) or (is_prose and not _STRETCH_OF_MAZE.search(text))

    first, stop = 0, len(lines)
    while first < stop and is_note(lines[first][1]):
        first += 1
    while first < stop and is_note(lines[stop - 1][1]):
        stop -= 1
    return lines[first:stop]


def _rows(lines: list[Line], legend: Legend) -> list[Line]:
    """Remove what is layout and not grid: margins, and separators between the cells."""
    given = characters(legend.listed)
    separators = "".join(it for it in _SEPARATORS if it not in given)
    bare = [(at, text) for at, line in lines if (text := line.strip(separators))]
    # A space is open ground, unless some other character is.
    walls = (
        given if legend.wall else "".join(it for it, meaning in _MAZE.items() if meaning == WALL)
    )
    others = re.compile(f"[^{re.escape(walls + _SEPARATORS)}SsAaGgEeBb]")
    has_ground = bool(legend.open) or any(others.search(text) or text.isalpha() for _, text in bare)
    between = separators if has_ground else separators.replace(" ", "")
    if all(not text[1::2].strip(between) for _, text in bare) and not any(
        " " in text[::2] for _, text in bare
    ):
        return [(at, text[::2]) for at, text in bare]
    if not bare or (has_ground and " " not in given and not any(" " in text for _, text in bare)):
        return bare
    width = max(len(text.rstrip()) for _, text in lines)
    lines = [(at, text) for at, text in lines if len(text) >= width or text.strip()]
    indent = min(len(text) - len(text.lstrip()) for _, text in lines)
    return [(at, text[indent:width]) for at, text in lines]
