"""Maps and scenarios of the Moving AI benchmarks: https://movingai.com/benchmarks/formats.html."""

import math
import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from clew._core.array_checks import size_text
from clew._core.errors import InputError
from clew._core.messages import shown
from clew.formats.fields import MARGIN, is_number
from clew.formats.lines import Lines
from clew.formats.source import Source

# Water cannot be entered from land, so it is a wall. B is ground in HOG2, the makers' own code.
_TERRAIN = dict.fromkeys(".GSBgsb", 1) | dict.fromkeys("@OTWotw", 0)
_HEADER_LINES = 32
_FIELD = re.compile(r"(type|height|width)[\s:]+(\S+)", re.IGNORECASE)
_VERSION = re.compile(r"version(?![a-z])[\s:,;\"]*(\S*)", re.IGNORECASE)
_COLUMNS = ("map width", "map height", "start x", "start y", "goal x", "goal y")


def is_map(lines: Lines) -> bool:
    """Tell whether the lines begin like a Moving AI map."""
    head = [text.lower().split(None, 2)[:2] for text in lines.texts[:_HEADER_LINES]]
    return ["type", "octile"] in head or ["map"] in head[2:]


def parse_map(lines: Lines) -> NDArray[np.bool_]:
    """Return the open ground."""
    lines = lines.stripped()
    head = [text.lower() for text in lines.texts[:_HEADER_LINES]]
    if "map" not in head:
        raise InputError(f"{lines.name}: the header does not end with a line that says 'map'")
    end = head.index("map")
    size = {}
    for index, text in enumerate(head[:end]):
        if field := _FIELD.fullmatch(text):
            key, value = field.groups()
            if key != "type":
                size[key] = _whole(lines, index, key, value)
            elif value != "octile":
                raise lines.error(index, f"the type must be octile, not {shown(value)}")
    if len(size) < 2:
        raise lines.error(end, "the header above must give a height and a width")
    rows = lines.between(end + 1)
    rows = rows.where([not text.startswith("#") for text in rows.texts])
    if len(rows.texts) != size["height"]:
        cause = f"the header promises {size['height']:,} rows, but {len(rows.texts):,} follow"
        raise lines.error(end, cause)
    rows.check_widths([len(text) for text in rows.texts], size["width"])
    return rows.characters(_TERRAIN, "terrain is one of . G S B @ O T W").view(np.bool_)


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
    lines, count = _queries(Lines.read(source).uncommented().stripped(MARGIN))
    ends, lengths = np.empty((2, len(lines.texts), 2), np.int64), np.empty(len(lines.texts))
    maps = set()
    for index, text in enumerate(lines.texts):
        fields = _fields(text)
        if len(fields) < count:
            raise lines.error(index, f"a query has {count} fields, not {len(fields)}")
        # Counted from the right, since the map's name may hold spaces.
        ends[:, index], lengths[index] = _query(lines, index, fields[2 - count :], shape)
        maps.add(tuple(fields[1 : 2 - count]))
        if shape is not None and len(maps) > 1:
            raise lines.error(index, "this query names another map than those above it")
    return Scenario(ends[0], ends[1], lengths)


def _queries(lines: Lines) -> tuple[Lines, int]:
    """The lines below the version and any titles, and the number of fields in a query."""
    count = 0
    for index, text in enumerate(lines.texts[:_HEADER_LINES]):
        if version := _VERSION.match(text):
            if not re.fullmatch(r"[01]([.,]0*)?", version[1]):
                raise lines.error(index, f"the version must be 0 or 1, not {shown(version[1])}")
            lines, count = lines.between(index + 1), 9 if version[1][0] == "1" else 7
            break
    for index, fields in enumerate(map(_fields, lines.texts)):
        if fields[0][0].isdigit() or sum(map(is_number, fields)) > 4:
            # Version 0 need not name itself. It lacks the map's size.
            has_size = len(fields) > 7 and fields[-6].rstrip(",").isdecimal()
            return lines.between(index), count or (9 if has_size else 7)
    if lines.texts or not count:
        raise InputError(f"{lines.name} holds no queries")
    return lines, count


def _fields(text: str) -> list[str]:
    """A comma parts the fields only if nothing else does, since it may be a decimal one."""
    fields = text.replace(";", " ").split()
    return fields if len(fields) >= 7 else text.replace(",", " ").split() or [text]


def _query(
    lines: Lines, index: int, fields: list[str], shape: tuple[int, ...] | None
) -> tuple[list[tuple[int, int]], float]:
    *size, start_x, start_y, goal_x, goal_y = (
        _whole(lines, index, column, field.rstrip(","))
        for column, field in zip(_COLUMNS[1 - len(fields) :], fields, strict=False)
    )
    if size and shape is not None and size[::-1] != list(shape):
        sizes = size_text(tuple(size[::-1])), size_text(shape)
        raise lines.error(index, "the query is for a {} map, not a {} one".format(*sizes))
    if bounds := size or list(shape or ())[::-1]:
        width, height = bounds[:2]
        if max(start_x, goal_x) >= width or max(start_y, goal_y) >= height:
            raise lines.error(index, f"the query leaves a map {width} wide and {height} high")
    try:
        length = float(fields[-1].replace(",", "."))
    except ValueError:
        length = math.nan
    if math.isnan(length):
        raise lines.error(index, f"the length must be a number, not {shown(fields[-1])}")
    return [(start_y, start_x), (goal_y, goal_x)], length


def _whole(lines: Lines, index: int, what: str, text: str) -> int:
    if not text.isdecimal() or len(text) > 18:
        raise lines.error(index, f"the {what} must be a whole number from 0 up, not {shown(text)}")
    return int(text)
