"""A text whose rows are edges: reading them on all cores, and saying what is wrong with one."""

import mmap
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from clew._core.errors import InputError
from clew._core.table import Words
from clew._run.threads import in_parallel, thread_count
from clew.formats import _row_kernels as kernels
from clew.formats._tokens import bounds, number_tokens
from clew.formats.source import Source, name_of, read_bytes
from clew.graph.nodes import Nodes, named

MAX_BYTES = 2**31 - 1
_MAPPED_FROM = 1 << 22
_BYTES_A_THREAD = 1 << 18
_PLAIN_FROM = 1 << 18  # a smaller file is not worth loading a second kernel for
_PLAIN_ROLES = ((kernels.TAIL, kernels.HEAD), (kernels.TAIL, kernels.HEAD, kernels.WEIGHT))
_LONGEST_LINE = 1 << 16
_BOM = b"\xef\xbb\xbf"
_LINE_END = re.compile(rb"[\r\n]|\Z")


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
    #: The number of nodes, if they count from 1; otherwise they are ids or names.
    n: int | None = None
    float_weights: bool = False


class Edges(NamedTuple):
    """The edges of a file, in its order."""

    #: An (m, 2) array of positions in `names`, or of the file's ids if `names` is None.
    ends: NDArray[Any]
    weights: NDArray[Any] | None
    names: Nodes | None
    directed: bool = True


class Document:
    """The bytes of a file."""

    def __init__(self, source: Source) -> None:
        self.content: Any = _mapped(source) or read_bytes(source, MAX_BYTES)
        self.name = name_of(source)
        self.start = len(_BOM) if self.content[: len(_BOM)] == _BOM else 0
        if b"\0" in self.content[:4096]:
            raise InputError(f"{self.name}: not UTF-8 text; unpack it, or save it as UTF-8")

    @property
    def text(self) -> NDArray[np.uint8]:
        return np.frombuffer(self.content, np.uint8)

    def lines(self, comments: str = "") -> Iterator[tuple[int, str]]:
        """Where each line begins that is neither blank nor a comment, and its text, stripped."""
        remark = rb"|[%s][^\r\n]*+" % comments.encode() if comments else b""
        next_line = re.compile(rb"(?:\s++%s)*+([^\r\n]+)" % remark)
        at = self.start
        while line := next_line.match(self.content, at):
            first, at = line.span(1)
            if at - first > _LONGEST_LINE:
                raise self.error(
                    first, f"is over {_LONGEST_LINE:,} bytes long; put one edge a line"
                )
            yield first, self.content[first:at].decode(errors="replace").strip()

    def line_end(self, at: int) -> int:
        return _LINE_END.search(self.content, at).start()  # type: ignore[union-attr]

    def line_number(self, at: int) -> int:
        before: bytes = self.content[:at]
        return 1 + before.count(b"\n") + before.count(b"\r") - before.count(b"\r\n")

    def error(self, at: int, cause: str) -> InputError:
        return InputError(f"{self.name}, line {self.line_number(at)}: {cause}")

    def quote(self, first: int, stop: int) -> str:
        shown = self.content[first : min(stop, first + 40)].decode(errors="replace")
        return repr(shown + "..." * (stop - first > 40))

    def edges(self, layout: Layout, threads: int | None) -> Edges:
        """Read the rows as integers, and again as names or floats if a field calls for it."""
        nodes = kernels.IDS if layout.n is None else kernels.COUNTED
        whole = not layout.float_weights
        while True:
            ends, weights, (fault, first, stop) = self._scan(layout, nodes, whole, threads)
            if fault == kernels.DONE:
                break
            if fault == kernels.BAD_NODE and nodes == kernels.IDS:
                nodes = kernels.NAMES
            elif fault == kernels.NOT_INTEGER and not self.content[first:stop].isdigit():
                whole = False
            else:
                raise self.error(first, self._cause(layout, fault, first, stop))
        costs = None
        if kernels.WEIGHT in layout.roles:
            costs = weights if whole else self._floats(weights)
        if nodes != kernels.NAMES:
            return Edges(ends, costs, None)
        numbers, names = self._names(ends.reshape(-1))
        return Edges(numbers.reshape(-1, 2), costs, names)

    def _scan(
        self, layout: Layout, nodes: int, whole: bool, threads: int | None
    ) -> tuple[Words, Words, tuple[int, int, int]]:
        """Return the ends, the weights' bits, and the first fault."""
        text, size = self.text, len(self.content) - layout.start
        parts = thread_count(threads, size // _BYTES_A_THREAD)
        inner = [self.line_end(layout.start + size * part // parts) for part in range(1, parts)]
        cuts = list(pairwise([layout.start, *inner, len(text)]))
        room = in_parallel(lambda part: kernels.count_lines(text, *cuts[part]), parts)
        tops = [0, *accumulate(room)]
        ends = np.empty(2 * tops[-1], np.int64)
        weights = np.empty(tops[-1] if kernels.WEIGHT in layout.roles else 0, np.int64)
        form: tuple[Any, ...] = (*_form(layout), ord(layout.tag), nodes, layout.n or 0, whole)

        plain = size > _PLAIN_FROM and nodes == kernels.IDS and layout.roles in _PLAIN_ROLES
        tabbed = b"\t" in self.content[layout.start : self.line_end(layout.start)]
        gap = ord(layout.separator or ("\t" if tabbed else " "))

        def output(row: int) -> tuple[Any, ...]:
            return ends[2 * row :], weights[row:], weights[row:].view(np.float64)

        def read(part: int) -> tuple[int, int, int, int]:
            done, (at, limit) = 0, cuts[part]
            if plain:
                done, at = kernels.read_plain_rows(text, at, limit, gap, whole, *output(tops[part]))
            rows, *fault = kernels.read_rows(text, at, limit, *form, *output(tops[part] + done))
            return done + rows, fault[0], fault[1], fault[2]

        m = 0
        for top, (rows, fault, first, stop) in zip(tops, in_parallel(read, parts), strict=False):
            if fault != kernels.DONE:
                return ends, weights, (fault, first, stop)
            if m < top:  # comments and blank rows left a gap
                ends[2 * m : 2 * (m + rows)] = ends[2 * top : 2 * (top + rows)]
                weights[m : m + rows] = weights[top : top + rows]
            m += rows
        return ends[: 2 * m].reshape(-1, 2), weights[:m], (kernels.DONE, 0, 0)

    def _cause(self, layout: Layout, fault: int, first: int, stop: int) -> str:
        field = self.quote(first, stop)
        return {
            kernels.TOO_FEW: f"a field is missing; expected {layout.expected}",
            kernels.TOO_MANY: f"{field} is one field too many; expected {layout.expected}",
            kernels.BAD_QUOTE: "a quoted name must close on its line, and be the whole field",
            kernels.MAYBE_COMMENT: f"{field} may be a name or a comment; put such names in quotes",
            kernels.BAD_TAG: f"begins with {field}; expected {layout.expected}",
            kernels.BAD_NODE: f"node {field} is not a number from 1 to {layout.n}",
            kernels.NOT_INTEGER: f"weight {field} is over the limit of 2**63 - 1",
        }[fault]

    def _floats(self, weights: Words) -> NDArray[np.float64]:
        """Read the weights that the kernel left."""
        floats = weights.view(np.float64)
        for row in np.flatnonzero(weights < 0):
            first, stop = bounds(~int(weights[row]))
            field, value = self.content[first:stop], np.nan
            with suppress(ValueError):
                value = np.nan if b"_" in field else float(field)
            if not value >= 0 or (value == np.inf and b"inf" not in field.lower()):
                cause = "is negative" if value < 0 else "is not a number such as 12 or 0.5"
                advice = "to ignore weights, read the file as unweighted"
                raise self.error(first, f"weight {self.quote(first, stop)} {cause}; {advice}")
            floats[row] = value
        return floats

    def _names(self, spans: Words) -> tuple[NDArray[np.int32], Nodes]:
        numbers, distinct, lines = number_tokens(self.text, spans)
        try:
            names = lines.decode().split("\n")[:-1]
        except UnicodeDecodeError as error:
            first, _ = bounds(int(distinct[lines.count(b"\n", 0, error.start)]))
            raise self.error(first, "not UTF-8 text; save it as UTF-8") from None
        if b'""' not in lines:
            return numbers, named(names)
        positions: dict[str, int] = {}
        merged = np.empty(len(names), np.int32)
        for number, piece in enumerate(distinct.tolist()):
            first, _ = bounds(piece)
            quoted = self.content[first - 1 : first] == b'"'
            name = names[number].replace('""', '"') if quoted else names[number]
            merged[number] = positions.setdefault(name, len(positions))
        return merged[numbers], named(positions)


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


def _mapped(source: Source) -> mmap.mmap | None:
    """Map a large plain file, which takes a fraction of the time of reading it."""
    with suppress(OSError, TypeError, ValueError):  # reading it will say what is wrong
        plain = source != "-" and not os.fspath(source).lower().endswith(".gz")
        if plain and _MAPPED_FROM <= os.path.getsize(source) <= MAX_BYTES:
            with open(source, "rb") as file:
                return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    return None
