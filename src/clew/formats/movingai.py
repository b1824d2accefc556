"""Maps of the Moving AI benchmarks: https://movingai.com/benchmarks/formats.html."""

import re

from clew._core.errors import InputError
from clew._core.messages import shown
from clew.formats.characters import OPEN, WALL, WATER, Characters
from clew.formats.document import Document
from clew.formats.grid_file import GridFile
from clew.formats.legend import Legend

# B is ground in HOG2, the makers' own code.
_TERRAIN = [(".GSBgsb", OPEN), ("@OTot", WALL), ("Ww", WATER)]
_HEADER_LINES = 32
_FIELD = re.compile(r"(type|height|width)[\s:]+(\S+)", re.IGNORECASE)


def is_map(document: Document) -> bool:
    """Tell whether the lines begin like a Moving AI map."""
    lines = document.content[document.start : 4096].lower().splitlines()
    head = [line.split()[:2] for line in lines if line.strip()]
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
            if key != "type" and re.fullmatch("[0-9]{1,18}", value):
                size[key] = int(value)
            elif (key, value) != ("type", "octile"):
                wanted = "octile" if key == "type" else "a whole number"
                raise document.error(at, f"the {key} must be {wanted}, not {shown(value)}")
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
