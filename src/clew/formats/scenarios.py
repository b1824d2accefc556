"""Scenarios of the Moving AI benchmarks: https://movingai.com/benchmarks/formats.html."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from clew._core.array_checks import size_text
from clew._core.errors import InputError
from clew._core.messages import counted, shown
from clew.formats.document import Document
from clew.formats.fields import is_number
from clew.formats.source import Source, name_of, read_content
from clew.formats.table import Table

MAX_BYTES = 256 * 2**20

_VERSION = re.compile(r"version(?![a-z])[\s:]*(\S*)", re.IGNORECASE)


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

    @property
    def description(self) -> str:
        """What was read, such as "scenario of 930 paths"."""
        return f"scenario of {counted(len(self), 'path')}"

    def __len__(self) -> int:
        return len(self.lengths)

    def __repr__(self) -> str:
        return f"<Scenario: {len(self):,} queries>"


def read_scenario(source: Source, shape: tuple[int, ...] | None = None) -> Scenario:
    """Read a Moving AI scenario of version 0 or 1.

    Given the map's `shape`, refuse one that is for another size, or for several maps.
    """
    document = Document(read_content(source, MAX_BYTES), name_of(source))
    table, has_size = _queries(document)
    if not table.sample:
        return Scenario(np.empty((0, 2), np.int64), np.empty((0, 2), np.int64), np.empty(0))
    # Counted from the right, since the map's name may hold the separator.
    columns, first = list(range(table.width)), -7 if has_size else -5
    maps, cells, lengths = table.read(
        [(columns[1:first], "text"), (columns[first:-1], "numbers"), (columns[-1:], "numbers")]
    )
    lengths = table.numbers(lengths, "the length {text}").ravel().astype(float)
    numbers = table.numbers(cells, "the size or coordinate {text}")

    def refuse(is_wrong: NDArray[np.bool_], cause: str) -> None:
        for row in np.flatnonzero(is_wrong.any(axis=1))[:1]:
            raise table.error(int(row), cause.format(size_text(tuple(sizes[row].tolist()))))

    ends = numbers[:, -4:].reshape(-1, 2, 2)[..., ::-1]
    sizes = numbers[:, 1::-1] if has_size else np.tile((shape or (2**62,) * 2)[:2], (len(ends), 1))
    refuse((numbers < 0) | (numbers != np.floor(numbers)), "a coordinate is negative or not whole")
    if shape is not None:
        is_other = (sizes != shape[:2]) | (len(shape) != 2)
        refuse(is_other, f"the query is for a {{}} map, not a {size_text(shape)} one")
        refuse(maps.codes != maps.codes[0], "this query names another map than those above it")
    refuse(ends.max(axis=1) >= sizes, "the query leaves a {} map")
    return Scenario(ends[:, 0].astype(np.int64), ends[:, 1].astype(np.int64), lengths)


def _queries(document: Document) -> tuple[Table, bool]:
    """The rows below the version and any titles, and whether they give the map's size."""
    version, start = None, len(document.content)
    for at, line in Table(document, separator="").lines():
        words = re.findall(r'[^\s,;"]+', line)
        if found := _VERSION.match(" ".join(words)):
            if not re.fullmatch(r"[01](\.0*)?", version := found[1]):
                raise document.error(at, f"the version must be 0 or 1, not {shown(version)}")
        elif words and (words[0].isdigit() or sum(map(is_number, words)) > 4):
            start = at
            break
        elif version is not None and words:
            start = -1  # words, which only queries may follow
    if start < 0 or (version is None and start == len(document.content)):
        raise InputError(f"{document.name} holds no queries")
    table = Table(document, start)
    # Version 0 need not name itself.
    has_size = (
        version[0] == "1" if version else table.width > 7 and table.is_numeric(table.width - 6)
    )
    if table.sample and table.width < (least := 9 if has_size else 7):
        raise table.error(0, f"a query has {least} fields, not {table.width}")
    return table, has_size
