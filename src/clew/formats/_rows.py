"""A text whose rows are edges: reading them on all cores, and saying what is wrong with one."""

import re
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clew._core.table import Words
from clew._run.threads import in_parallel, thread_count
from clew.formats import _row_kernels as kernels
from clew.formats._document import Document
from clew.formats._fields import FAILED_CELL
from clew.formats._row_values import finish_floats, number_nodes
from clew.graph.nodes import Nodes

_BYTES_A_THREAD = 1 << 18
_PLAIN_FROM = 1 << 18  # a smaller file is not worth loading a second kernel for
_PLAIN_ROLES = ((kernels.TAIL, kernels.HEAD), (kernels.TAIL, kernels.HEAD, kernels.WEIGHT))
_FAILED_CELL = re.compile(rb"%s(?=[\t,;|])" % FAILED_CELL.encode())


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
    tag: str = " "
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
    ends: Words
    #: Whole numbers, or the bits of floats.
    weights: Words
    #: Why reading stopped, and the bounds of the field at fault.
    fault: tuple[int, int, int]
    skipped_lines: bool = False


def read_rows(document: Document, layout: Layout, threads: int | None) -> Edges:
    """Read the rows as the layout says, and again as names or floats if a field calls for it."""
    nodes, weighing = layout.nodes, layout.weights
    while True:
        ends, weights, (fault, first, stop), skipped = _scan(
            document, layout, nodes, weighing, threads
        )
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


def _scan(
    document: Document, layout: Layout, nodes: int, weighing: int, threads: int | None
) -> _Scanned:
    text, size = document.text, len(document.content) - layout.start
    parts = thread_count(threads, size // _BYTES_A_THREAD)
    inner = [document.line_end(layout.start + size * part // parts) for part in range(1, parts)]
    cuts = list(pairwise([layout.start, *inner, len(text)]))
    room = in_parallel(lambda part: kernels.count_lines(text, *cuts[part]), parts)
    tops = [0, *accumulate(room)]
    ends = np.empty(2 * tops[-1], np.int64)
    weights = np.empty(tops[-1] if kernels.WEIGHT in layout.roles else 0, np.int64)
    form: tuple[Any, ...] = (*_form(layout), ord(layout.tag), nodes, layout.n, weighing)

    plain = size > _PLAIN_FROM and nodes == kernels.IDS and layout.roles in _PLAIN_ROLES
    plain &= weighing != kernels.SPELLED
    tabbed = b"\t" in document.content[layout.start : document.line_end(layout.start)]
    gap, whole = ord(layout.separator or ("\t" if tabbed else " ")), weighing == kernels.WHOLE

    def output(row: int) -> tuple[Any, ...]:
        return ends[2 * row :], weights[row:], weights[row:].view(np.float64)

    def read(part: int) -> tuple[int, int, int, int]:
        done, (at, limit) = 0, cuts[part]
        if plain:
            done, at = kernels.read_plain_rows(text, at, limit, gap, whole, *output(tops[part]))
        rows, *fault = kernels.read_any_rows(text, at, limit, *form, *output(tops[part] + done))
        return done + rows, fault[0], fault[1], fault[2]

    m = 0
    for top, (rows, fault, first, stop) in zip(tops, in_parallel(read, parts), strict=False):
        if fault != kernels.DONE:
            return _Scanned(ends[:0].copy(), weights[:0].copy(), (fault, first, stop))
        if m < top:  # comments and blank rows left a gap
            ends[2 * m : 2 * (m + rows)] = ends[2 * top : 2 * (top + rows)]
            weights[m : m + rows] = weights[top : top + rows]
        m += rows
    return _Scanned(ends[: 2 * m], weights[:m], (kernels.DONE, 0, 0), m < tops[-1])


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
    for cell in _FAILED_CELL.finditer(document.content, document.start, stop):
        at = cell.start()
        if at == document.start or document.content[at - 1] in b"\r\n":
            raise document.error(at, f"{cell[0].decode()} is a spreadsheet's error, not a node")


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
