"""A text whose rows are edges: reading them on all cores, and saying what is wrong with one."""

import re
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clew._core.hash_table import Words
from clew._run.threads import in_parallel, thread_count
from clew.formats import row_kernels as kernels
from clew.formats.document import Document
from clew.formats.fields import FAILED_CELL
from clew.formats.row_values import finish_floats, number_nodes
from clew.graph import Nodes

_BYTES_A_THREAD = 1 << 18
_PLAIN_FROM = 1 << 18  # a smaller file is not worth loading a second kernel for
_PLAIN_ROLES = ((kernels.TAIL, kernels.HEAD), (kernels.TAIL, kernels.HEAD, kernels.WEIGHT))
_FAILED_CELL = re.compile(rb"%s(?=[\t,;|])" % FAILED_CELL.encode())


@dataclass(frozen=True)
class Choices:
    """What the caller has said about a file, as `read_graph` documents it."""

    weighted: bool
    header: bool | None
    names: bool
    threads: int | None
    #: Whether ids may come as int32, which saves much of the time and memory.
    narrow: bool = False


@dataclass(frozen=True)
class Layout:
    """Where a file's rows begin, and how they are written."""

    start: int
    roles: tuple[int, ...]
    #: The rows as messages describe them.
    expected: str
    #: Empty for any run of blanks.
    separator: str = ""
    comments: str = "#%"
    #: The letter that begins each row, if any does.
    tag: str = ""
    #: How nodes and weights are tried first, as one of the kernels' constants.
    nodes: int = kernels.IDS
    weights: int = kernels.WHOLE
    #: The number of nodes, if they are `COUNTED`.
    n: int = 0


class Edges(NamedTuple):
    """The edges of a file, in its order."""

    #: An (m, 2) array of positions in `names`, or of the file's ids if `names` is None.
    ends: NDArray[Any]
    weights: NDArray[Any] | None
    names: Nodes | None
    directed: bool = True


class _Scanned(NamedTuple):
    ends: NDArray[Any]
    #: Whole numbers, or the bits of floats.
    weights: Words
    #: Why reading stopped, and the bounds of the field at fault.
    fault: tuple[int, int, int] = (kernels.DONE, 0, 0)
    skipped_lines: bool = False


class _Share(NamedTuple):
    """One thread's lines, and the rows of the result that they can fill."""

    first: int
    stop: int
    top: int
    bottom: int


def read_rows(document: Document, layout: Layout, choices: Choices) -> Edges:
    """Read the rows as the layout says, and again as names or floats if a field calls for it."""
    nodes, weighing = layout.nodes, layout.weights
    shares = _shares(document, layout.start, choices.threads)
    while True:
        trial = replace(layout, nodes=nodes, weights=weighing)
        plain = _scan_plain(document, trial, shares, choices.narrow)
        ends, weights, (fault, first, stop), skipped = plain or _scan(document, trial, shares)
        if fault == kernels.DONE:
            break
        if fault == kernels.BAD_NODE and nodes == kernels.IDS:
            nodes = kernels.NAMES
        elif fault == kernels.NOT_INTEGER and not document.content[first:stop].isdigit():
            weighing = kernels.SPELLED if layout.separator == ";" else kernels.FLOAT
        else:
            raise document.error(first, _cause(layout, fault, document.quote(first, stop)))
    _check_comments(document, len(document.content) if skipped else layout.start)
    costs: NDArray[Any] | None = weights if kernels.WEIGHT in layout.roles else None
    if costs is not None and weighing != kernels.WHOLE:
        costs = finish_floats(document, weights, layout.separator, weighing == kernels.SPELLED)
    if nodes != kernels.NAMES:
        return Edges(ends.reshape(-1, 2), costs, None)
    numbers, names = number_nodes(document, ends, may_be_ids=layout.nodes == kernels.IDS)
    return Edges(numbers.reshape(-1, 2), costs, names)


def _shares(document: Document, start: int, threads: int | None) -> list[_Share]:
    text, size = document.text, len(document.content) - start
    parts = thread_count(threads, size // _BYTES_A_THREAD)
    inner = [document.line_end(start + size * part // parts) for part in range(1, parts)]
    cuts = list(pairwise([start, *inner, len(text)]))
    lines = in_parallel(lambda part: kernels.count_lines(text, *cuts[part]), parts)
    rows = pairwise(accumulate(lines, initial=0))
    return [_Share(*cut, *own) for cut, own in zip(cuts, rows, strict=True)]


def _room(layout: Layout, shares: list[_Share], id_type: Any) -> tuple[NDArray[Any], Words]:
    rows = shares[-1].bottom
    return np.empty(2 * rows, id_type), np.empty(rows * (kernels.WEIGHT in layout.roles), np.int64)


def _from_row(row: int, ends: NDArray[Any], weights: Words) -> tuple[Any, Any, Any]:
    return ends[2 * row :], weights[row:], weights[row:].view(np.float64)


def _scan_plain(
    document: Document, layout: Layout, shares: list[_Share], narrow: bool
) -> _Scanned | None:
    """Read the rows the quick way, if all of them allow it."""
    text, roles = document.text, layout.roles[bool(layout.tag) :]
    if len(text) - layout.start <= _PLAIN_FROM or roles not in _PLAIN_ROLES:
        return None
    if layout.nodes == kernels.NAMES or layout.weights == kernels.SPELLED:
        return None
    from clew.formats.plain_rows import read_plain_rows, workspace

    ends, weights = _room(layout, shares, np.int32 if narrow else np.int64)
    tabbed = b"\t" in document.content[layout.start : layout.start + 256]
    gap = ord(layout.separator or ("\t" if tabbed else " "))
    limits = (1, layout.n) if layout.nodes == kernels.COUNTED else (0, np.iinfo(ends.dtype).max)
    form = (gap, ord(layout.tag or "\0"), *limits, layout.weights == kernels.WHOLE)

    def read(part: int) -> bool:
        first, stop, top, _ = shares[part]
        return read_plain_rows(
            text, first, stop, *form, *workspace(), *_from_row(top, ends, weights)
        )

    return _Scanned(ends, weights) if all(in_parallel(read, len(shares))) else None


def _scan(document: Document, layout: Layout, shares: list[_Share]) -> _Scanned:
    text, (ends, weights) = document.text, _room(layout, shares, np.int64)
    form = (*_form(layout), ord(layout.tag or "\0"), layout.nodes, layout.n, layout.weights)

    def read(part: int) -> tuple[int, int, int, int]:
        first, stop, top, _ = shares[part]
        return kernels.read_any_rows(text, first, stop, *form, *_from_row(top, ends, weights))

    m = 0
    for share, (rows, fault, first, stop) in zip(
        shares, in_parallel(read, len(shares)), strict=True
    ):
        if fault != kernels.DONE:
            return _Scanned(ends[:0].copy(), weights[:0].copy(), (fault, first, stop))
        if m < share.top:  # comments and blank rows left a gap
            ends[2 * m : 2 * (m + rows)] = ends[2 * share.top : 2 * (share.top + rows)]
            weights[m : m + rows] = weights[share.top : share.top + rows]
        m += rows
    return _Scanned(ends[: 2 * m], weights[:m], skipped_lines=m < shares[-1].bottom)


def _form(layout: Layout) -> tuple[NDArray[np.uint8], int, NDArray[np.uint8], int]:
    """The kind of each byte, the least kind that ends a field, the roles, and how many are used."""
    kinds = np.full(256, kernels.ORDINARY, np.uint8)
    kinds[list(layout.comments.encode())] = kernels.COMMENT
    kinds[list(b" \t\v\f")] = kernels.BLANK
    kinds[list(layout.separator.encode())] = kernels.SEPARATOR
    kinds[list(b"\r\n")] = kernels.LINE_END
    ending = kernels.SEPARATOR if layout.separator else kernels.BLANK
    needed = len(layout.roles) - layout.roles.count(kernels.IGNORED)
    return kinds, ending, np.array(layout.roles, np.uint8), needed


def _check_comments(document: Document, stop: int) -> None:
    """Refuse a row that was skipped because a spreadsheet's error begins it."""
    for cell in document.at_line_starts(_FAILED_CELL, stop=stop):
        cause = f"{cell[0].decode()} is a spreadsheet's error, not a node"
        raise document.error(cell.start(), cause)


def _cause(layout: Layout, fault: int, field: str) -> str:
    return {
        kernels.TOO_FEW: f"a field is missing; expected {layout.expected}",
        kernels.TOO_MANY: f"{field} is one field too many; expected {layout.expected}",
        kernels.BAD_QUOTE: "a quoted name must close on its line, and be the whole field",
        kernels.MAYBE_COMMENT: f"{field} may be a name or a comment; put such names in quotes",
        kernels.BAD_TAG: f"begins with {field}; expected {layout.expected}",
        kernels.BAD_NODE: f"node {field} is not a number from 1 to {layout.n}",
        kernels.NOT_INTEGER: f"weight {field} is over the limit of 2**63 - 1",
    }[fault]
