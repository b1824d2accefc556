"""Maps and scenarios of the Moving AI benchmarks: https://movingai.com/benchmarks/formats.html."""

import math
import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from clew._core.array_checks import size_text
from clew._core.errors import InputError
from clew._core.messages import shown
from clew.formats.characters import OPEN, WALL, WATER, Characters, Line
from clew.formats.document import Document
from clew.formats.fields import MARGIN, is_number
from clew.formats.grid_file import GridFile
from clew.formats.legend import Legend
from clew.formats.source import Source, name_of, read_content

MAX_SCENARIO_BYTES = 256 * 2**20

# B is ground in HOG2, the makers' own code.
_TERRAIN = [(".GSBgsb", OPEN), ("@OTot", WALL), ("Ww", WATER)]
_HEADER_LINES = 32
_FIELD = re.compile(r"(type|height|width)[\s:]+(\S+)", re.IGNORECASE)
_VERSION = re.compile(r"version(?![a-z])[\s:,;\"]*(\S*)", re.IGNORECASE)
_COLUMNS = ("map width", "map height", "start x", "start y", "goal x", "goal y")


def is_map(document: Document) -> bool:
    """Tell whether the lines begin like a Moving AI map."""
    head = [
        line.split()[:2]
        for line in document.content[document.start : 4096].lower().splitlines()
        if line.strip()
    ]
    return [b"type", b"octile"] in head[:_HEADER_LINES] or [b"map"] in head[2:_HEADER_LINES]


def read_map(document: Document, legend: Legend) -> GridFile:
    """Water is crossed only from water, so it is kept apart from the open ground."""
    lines = [(at, text) for at, line in document.lines() if (text := line.strip())[:1] not in "#"]
    head = [text.lower() for _, text in lines[:_HEADER_LINES]]
    if "map" not in head:
        raise InputError(f"{document.name}: the header does not end with a line that says 'map'")
    end, size = head.index("map"), {}
    for (at, _), text in zip(lines, head[:end], strict=False):
        if field := _FIELD.fullmatch(text):
            key, value = field.groups()
            if key != "type":
                size[key] = _whole(document, at, key, value)
            elif value != "octile":
                raise document.error(at, f"the type must be octile, not {shown(value)}")
    at, rows = lines[end][0], lines[end + 1 :]
    if len(size) < 2:
        raise document.error(at, "the header above must give a height and a width")
    if len(rows) != size["height"]:
        cause = f"the header promises {size['height']:,} rows, but {len(rows):,} follow"
        raise document.error(at, cause)
    grid = Characters(document, rows, size["width"])
    if legend.marks != (None, None):
        raise InputError(f"{document.name} is a Moving AI map, which has no marks")
    if legend.listed is None:
        meanings = grid.meanings(_TERRAIN)
    else:
        listed, other = (OPEN, WALL) if legend.wall is None else (WALL, OPEN)
        meanings = grid.meanings([(legend.characters, listed)], other)
    if error := grid.stray(meanings, "terrain is one of . G S B @ O T W"):
        raise error
    ground, water = meanings == OPEN, meanings == WATER
    return GridFile("movingai", ground, ground, water=water if water.any() else None)


@dataclass(frozen=True, eq=False, repr=False)
class Scenario:
    """Queries on one map, in the file's order.

    Attributes:
        starts: `(k, 2)` cells as (row, column), although the file gives x before y.
        goals: likewise.
        lengths: the shortest lengths that the file states.
    """

    starts: NDArray[np.int64]
    goals: NDArray[np.int64]
    lengths: NDArray[np.float64]

    def __len__(self) -> int:
        return len(self.lengths)

    def __repr__(self) -> str:
        return f"<Scenario: {len(self):,} queries>"


def read_scenario(source: Source, shape: tuple[int, ...] | None = None) -> Scenario:
    """Read a Moving AI scenario of version 0 or 1.

    Given the map's `shape`, refuse one that is for another size, or for several maps.
    """
    document = Document(read_content(source, MAX_SCENARIO_BYTES), name_of(source))
    lines, count = _queries(document)
    ends, lengths = np.empty((2, len(lines), 2), np.int64), np.empty(len(lines))
    maps = set()
    for index, (at, text) in enumerate(lines):
        fields = _fields(text)
        if len(fields) < count:
            raise document.error(at, f"a query has {count} fields, not {len(fields)}")
        # Counted from the right, since the map's name may hold spaces.
        ends[:, index], lengths[index] = _query(document, at, fields[2 - count :], shape)
        maps.add(tuple(fields[1 : 2 - count]))
        if shape is not None and len(maps) > 1:
            raise document.error(at, "this query names another map than those above it")
    return Scenario(ends[0], ends[1], lengths)


def _queries(document: Document) -> tuple[list[Line], int]:
    """The lines below the version and any titles, and the number of fields in a query."""
    bare = (
        (at, re.sub(r"(^|\s)#(?!\d).*|^```.*", "", line).strip(MARGIN))
        for at, line in document.lines()
    )
    lines, count = [line for line in bare if line[1]], 0
    for index, (at, text) in enumerate(lines[:_HEADER_LINES]):
        if version := _VERSION.match(text):
            if not re.fullmatch(r"[01]([.,]0*)?", version[1]):
                raise document.error(at, f"the version must be 0 or 1, not {shown(version[1])}")
            lines, count = lines[index + 1 :], 9 if version[1][0] == "1" else 7
            break
    for index, fields in enumerate(_fields(text) for _, text in lines):
        if fields[0][0].isdigit() or sum(map(is_number, fields)) > 4:
            # Version 0 need not name itself. It lacks the map's size.
            has_size = len(fields) > 7 and fields[-6].rstrip(",").isdecimal()
            return lines[index:], count or (9 if has_size else 7)
    if lines or not count:
        raise InputError(f"{document.name} holds no queries")
    return lines, count


def _fields(text: str) -> list[str]:
    """A comma parts the fields only if nothing else does, since it may be a decimal one."""
    fields = text.replace(";", " ").split()
    return fields if len(fields) >= 7 else text.replace(",", " ").split() or [text]


def _query(
    document: Document, at: int, fields: list[str], shape: tuple[int, ...] | None
) -> tuple[list[tuple[int, int]], float]:
    *size, start_x, start_y, goal_x, goal_y = (
        _whole(document, at, column, field.rstrip(","))
        for column, field in zip(_COLUMNS[1 - len(fields) :], fields, strict=False)
    )
    if size and shape is not None and size[::-1] != list(shape):
        sizes = size_text(tuple(size[::-1])), size_text(shape)
        raise document.error(at, "the query is for a {} map, not a {} one".format(*sizes))
    if bounds := size or list(shape or ())[::-1]:
        width, height = bounds[:2]
        if max(start_x, goal_x) >= width or max(start_y, goal_y) >= height:
            raise document.error(at, f"the query leaves a map {width} wide and {height} high")
    try:
        length = float(fields[-1].replace(",", "."))
    except ValueError:
        length = math.nan
    if math.isnan(length):
        raise document.error(at, f"the length must be a number, not {shown(fields[-1])}")
    return [(start_y, start_x), (goal_y, goal_x)], length


def _whole(document: Document, at: int, what: str, text: str) -> int:
    if not text.isdecimal() or len(text) > 18:
        raise document.error(at, f"the {what} must be a whole number, not {shown(text)}")
    return int(text)
