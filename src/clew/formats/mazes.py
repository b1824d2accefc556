"""Grids drawn with characters: mazes, letters, and rows of digits."""

import re
from string import digits

from clew._core.errors import InputError
from clew.formats.characters import GOAL, OPEN, START, UNKNOWN, WALL, Characters, Line
from clew.formats.document import Document
from clew.formats.grid_file import GridFile, of_numbers
from clew.formats.legend import SAY_WALLS, Legend, cells_of

_WALLS, _GROUND, _STARTS, _GOALS = "#@Xx+-|█", ". \N{NO-BREAK SPACE}", "SsAa", "GgEeBb"
_HINT = f"a maze has # for a wall, . for ground, and S and G for its ends; or {SAY_WALLS}"
_SEPARATORS = " \t,;"
_WORD = re.compile("[A-Za-z][a-z]{2}|[A-Z]{3}")
_STRETCH_OF_MAZE = re.compile(r"\.[.#]|#\.|##$|^[#.]\S*[#.]$")
_SIZE = re.compile(r"\s*(\d{1,9})(?:[\s,;x]+(\d{1,9}))?[\s,;]*")


def read_characters(document: Document, legend: Legend) -> GridFile:
    """Read the grid, without any titles, margins or line of sizes."""
    lines = _without_notes(list(document.lines()), legend)
    size = _SIZE.fullmatch(lines[0][1]) if len(lines) > 1 else None
    second = lines[1][1].strip() if size else ""
    if size and not size[2] and len(size[1]) == len(second) and re.search(r"\d", second):
        size = None  # it is a row of digits
    grid = Characters(document, _rows(lines[bool(size) :], legend))
    height, width = grid.shape
    # Files give rows and columns in either order, or rows alone.
    if size and sorted((height, width)) != sorted((int(size[1]), int(size[2] or width))):
        raise document.error(lines[0][0], f"the grid below has {height} rows of {width} cells")
    marks = "".join(filter(None, legend.marks))
    if any(len(mark) != 1 for mark in legend.marks if mark is not None):
        raise InputError(f"a mark in {document.name} must be one character")
    if (head := grid.pieces[0][:1000]).strip(marks).isalnum() and re.search(r"\d", head):
        hint = "a row has a digit for each cell, apart from --start-mark and --goal-mark"
        if not (error := grid.stray(grid.meanings([(digits + marks, OPEN)]), hint)):
            values = grid.meanings([(digit, int(digit)) for digit in digits], other=1)
            marked = {mark: grid.codes() == ord(mark) for mark in marks if mark not in digits}
            return legend.applied(of_numbers("numbers", values), marked)
        if legend.listed is None:
            raise error
    return _maze(grid, legend)


def _maze(grid: Characters, legend: Legend) -> GridFile:
    """Letters alone are values too, and need not make a maze."""
    is_letters = all(map(str.isalpha, grid.pieces))
    starts, goals = _STARTS * (legend.start_mark is None), _GOALS * (legend.goal_mark is None)
    usual = [(_WALLS, WALL), (_GROUND + _STARTS + _GOALS, OPEN), (starts, START), (goals, GOAL)]
    other = UNKNOWN
    if legend.wall is not None:
        usual, other = [*usual[2:], (legend.characters, WALL)], OPEN
    elif legend.open is not None:
        # A usual mark that is not listed still counts, if it is the only one.
        marks = [(it, end) for listed, end in usual[2:] for it in listed if not is_letters]
        marks = [it for it in marks if sum(piece.count(it[0]) for piece in grid.pieces) == 1]
        usual, other = [(legend.characters, OPEN), *marks], WALL
    elif [it for it in "#-+|." if it in grid] == ["#", "-"]:
        raise InputError(f"{grid.document.name}: - may be a wall or ground; {SAY_WALLS}")
    given = [(legend.start_mark or "", START), (legend.goal_mark or "", GOAL)]
    meanings = grid.meanings(usual + given, other)
    if error := grid.stray(meanings, _HINT):
        if not is_letters:
            raise error
        return GridFile("letters", grid.codes(), str(error))
    ground, ends = meanings != WALL, (cells_of(meanings == START), cells_of(meanings == GOAL))
    kind, values = ("letters", grid.codes()) if is_letters else ("maze", ground)
    return GridFile(kind, values, ground, *ends, _notes=legend.notes)


def _without_notes(lines: list[Line], legend: Legend) -> list[Line]:
    """Drop titles and comments above and below the grid."""
    middle = lines[len(lines) // 2][1].strip() if lines else ""
    known = {*_WALLS, *_STARTS, *_GOALS, *legend.characters, *filter(None, legend.marks)}

    def is_note(text: str) -> bool:
        """Prose has a word that the cells' characters cannot spell, and no stretch of maze."""
        if text.isalpha() and middle.isalpha():
            return text.istitle() and len(text) != len(middle) and not middle.istitle()
        if legend.listed and len(text) == len(middle) and " " not in text.strip(middle):
            return False
        is_prose = any(not known >= set(word) for word in _WORD.findall(text[:1000]))
        return not text.strip(_SEPARATORS) or (is_prose and not _STRETCH_OF_MAZE.search(text))

    first, stop = 0, len(lines)
    while first < stop and is_note(lines[first][1].strip()):
        first += 1
    while first < stop and is_note(lines[stop - 1][1].strip()):
        stop -= 1
    return lines[first:stop]


def _rows(lines: list[Line], legend: Legend) -> list[Line]:
    """Remove what is layout and not grid: margins, and separators between the cells."""
    separators = "".join(it for it in _SEPARATORS if it not in legend.characters)
    bare = [(at, text) for at, line in lines if (text := line.strip(separators))]
    # A space is open ground, unless some other character is.
    no_ground = (legend.characters if legend.wall else _WALLS) + _SEPARATORS + _STARTS + _GOALS
    has_ground = legend.open or any(text.strip(no_ground) or text.isalpha() for _, text in bare)
    between = separators if has_ground else separators.replace(" ", "")
    if not any(text[1::2].strip(between) or " " in text[::2] for _, text in bare):
        return [(at, text[::2]) for at, text in bare]
    if has_ground and " " in separators and not any(" " in text for _, text in bare):
        return bare
    width = max(len(text.rstrip()) for _, text in lines)
    lines = [(at, text) for at, text in lines if len(text) >= width or text.strip()]
    indent = min(len(text) - len(text.lstrip()) for _, text in lines)
    return [(at, text[indent:width]) for at, text in lines]
