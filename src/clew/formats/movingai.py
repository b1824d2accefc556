"""Maps and scenarios of the Moving AI benchmarks: https://movingai.com/benchmarks/formats.html."""

import math
import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from clew._core.errors import InputError
from clew.formats._fields import MARGIN, shown
from clew.formats._lines import Lines
from clew.formats.source import Source

# Water cannot be entered from land, so it is a wall.
_TERRAIN = dict.fromkeys(".GSgs", 1) | dict.fromkeys("@OTWotw", 0)
_HEADER_LINES = 32
_FIELD = re.compile(r"(type|height|width)[\s:]+(\S+)", re.IGNORECASE)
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
    return rows.characters(_TERRAIN, "terrain is one of . G S @ O T W").view(np.bool_)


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
    """Read a Moving AI scenario. Given the map's `shape`, refuse one that is for another size."""
    lines = Lines.read(source).uncommented().stripped(MARGIN)
    head = [text[:7].lower() for text in lines.texts[:_HEADER_LINES]]
    if "version" in head:
        lines = lines.between(head.index("version") + 1)
    elif not head:
        raise InputError(f"{lines.name} is empty")
    ends, lengths = np.empty((2, len(lines.texts), 2), np.int64), np.empty(len(lines.texts))
    for index in range(len(lines.texts)):
        ends[:, index], lengths[index] = _query(lines, index, shape)
    return Scenario(ends[0], ends[1], lengths)


def _query(
    lines: Lines, index: int, shape: tuple[int, ...] | None
) -> tuple[list[tuple[int, int]], float]:
    text = lines.texts[index].replace(";", " ")
    # Counted from the right, since the map's name may hold spaces.
    fields = text.rsplit(None, 8)
    if len(fields) < 9:
        fields = text.replace(",", " ").rsplit(None, 8)
    if len(fields) < 9:
        raise lines.error(index, f"a query has 9 fields, not {len(fields)}")
    width, height, start_x, start_y, goal_x, goal_y = (
        _whole(lines, index, column, field.rstrip(","))
        for column, field in zip(_COLUMNS, fields[2:], strict=False)
    )
    if shape is not None and (height, width) != tuple(shape):
        found = " × ".join(map(str, shape))
        raise lines.error(index, f"the query is for a {height} × {width} map, not a {found} one")
    if max(start_x, goal_x) >= width or max(start_y, goal_y) >= height:
        raise lines.error(index, f"the query leaves a map {width} wide and {height} high")
    try:
        length = float(fields[8].replace(",", "."))
    except ValueError:
        length = math.nan
    if math.isnan(length):
        raise lines.error(index, f"the length must be a number, not {shown(fields[8])}")
    return [(start_y, start_x), (goal_y, goal_x)], length


def _whole(lines: Lines, index: int, what: str, text: str) -> int:
    if not text.isdecimal() or len(text) > 18:
        raise lines.error(index, f"the {what} must be a whole number from 0 up, not {shown(text)}")
    return int(text)
