"""What may stand above the edges of a list: a header, a comment with titles, or the sizes."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from clew._core.messages import shown
from clew.formats.document import Document
from clew.formats.edge_columns import Choices, lists_nodes, titled_ends, titled_weights
from clew.formats.edges import Edges, declared_nodes
from clew.formats.fields import MISSING, is_number, split_fields
from clew.formats.headers import counts_from, find_header, is_full, take_header
from clew.formats.table import Table

# Titles are words, with at most a digit after them; names are often addresses or codes.
_WORDS = re.compile(r"[^\d@:/]{0,60}\d?")
_SAY_HEADER = "say which with --header or --no-header (header=True or False)"


class Sizes(NamedTuple):
    """A first row that may count the nodes and the edges."""

    at: int
    nodes: int
    edges: int


def table_of(document: Document, choices: Choices) -> tuple[Table, Sizes | None]:
    """The table of the edges, with all that surely is none set aside."""
    wanted = {it.casefold() for it in choices.columns if isinstance(it, str) and not it.isdigit()}

    def is_header(row: list[str]) -> bool:
        if wanted:
            return wanted <= set(map(str.casefold, row))
        return (all(titled_ends(row)) or lists_nodes(row)) and not _has_weight(row)

    def is_no_edge(row: list[str]) -> bool:
        """host1 and host2 would be titles, but not above host3."""
        shapes = (_shape(other[0]) for _, other in table.sample if other != row)
        return is_header(row) and not (row[0].endswith("1") and _shape(row[0]) in shapes)

    table = Table(document, signs="#%", least=2, is_header=is_header)
    if choices.header is False:
        return table, None
    find_header(table, is_no_edge)
    sizes = None if table.titles else _take_sizes(table, choices.header)
    if table.sample and not table.above:
        if choices.header:
            take_header(table, [is_full(table, row) for _, row in table.sample].index(True))
        elif preamble := [at for at in table.comments if at < table.start]:
            _take_commented_titles(table, max(preamble), choices)
    return table, sizes


def _take_commented_titles(table: Table, at: int, choices: Choices) -> None:
    """Take usual titles from a comment just above the rows, as NumPy and SNAP write them."""
    titles = split_fields(table.comments[at][:2000].lstrip("#% "), table.separator)
    sources, targets = titled_ends(titles)
    if len(titles) != table.width or titles[0].endswith(":") or not (sources and targets):
        return
    in_order = [k for k in range(3) if k not in titled_weights(titles)][:2]
    if sources + targets != in_order and None in (choices.source_column, choices.target_column):
        advice = "remove its comment sign if so, or else give --no-header (header=False)"
        raise table.document.error(at, f"may give the columns' order; {advice}")
    table.titles = titles


def _take_sizes(table: Table, header: bool | None) -> Sizes | None:
    """Find `n m`, on one line or two, or `n n m`. Set it aside if it cannot be an edge."""
    rows = [row for _, row in table.sample[:2]] or [[]]
    lines = 2 if list(map(len, rows)) == [1, 1] else 1
    found = re.fullmatch(
        r"([0-9]{1,18})(?: \1)? ([0-9]{1,18})", " ".join(map(" ".join, rows[:lines]))
    )
    if not found:
        return None
    sizes = Sizes(table.start, int(found[1]), int(found[2]))
    if lines == 2:
        table.width = len(table.sample[-1][1])
    if header or len(rows[0]) != table.width:
        table.set_aside(lines)
    return sizes


def with_sizes(table: Table, edges: Edges, sizes: Sizes, header: bool | None) -> Edges:
    """Check the promised numbers of nodes and edges, and add the nodes that have no edge."""
    at, n, m = sizes
    was_read = at == table.start  # as an edge
    ends, error = edges.ends[was_read:], table.document.error
    first = int(len(ends) != m or ends.min(initial=1) > 0)
    if len(ends) != m or ends.min(initial=0) < 0 or ends.max(initial=0) >= first + n:
        if was_read or header:
            return edges
        cause = f"promises {n:,} nodes and {m:,} edges, which the rows below do not fit"
        raise error(at, f"{cause}; give --header (header=True) to skip it")
    if edges.names is not None or (was_read and m == 0):
        return edges
    if was_read and m <= n + 1:  # else, as an edge, it would name a node far beyond the others
        raise error(at, f"may be an edge, or the numbers of nodes and edges; {_SAY_HEADER}")
    weights = None if edges.weights is None else edges.weights[was_read:]
    return replace(
        edges, ends=ends - first, weights=weights, names=declared_nodes(table, at, first, n)
    )


def check_first_row(table: Table, columns: list[int], edges: Edges, header: bool | None) -> None:
    """Among named nodes, refuse a first row that could as well be an edge as a header."""
    at, row = table.above[-1] if table.above else table.sample[0]
    row = table.titles if table.above and table.titles else row
    words, names = [row[k] for k in columns if k < len(row)], list(edges.names or ())
    nodes = [names.index(word) for word in words if word in names]
    if table.above and len(nodes) == 2 and (edges.ends == nodes).all(axis=1).any():
        advice = "delete its copies, or give --no-header (header=False) if they are edges"
        raise table.document.error(at, f"the header stands below too; {advice}")
    shapes = {_shape(it[k]) for _, it in table.sample if it != row for k in columns if k < len(it)}
    is_familiar = not shapes.isdisjoint(map(_shape, words))
    if not table.above:
        is_wordy = counts_from(0, row) or (
            all(map(_WORDS.fullmatch, words)) and not _has_weight(row)
        )
        is_doubtful = (
            is_wordy and bool(shapes) and not (is_familiar or table.titles) and _is_alone(edges)
        )
    elif not table.titles:  # it was taken for a title
        is_doubtful = len(words) == 2 and not all(map(str.isdigit, words))
    elif any(map(table.is_numeric, range(table.width))):
        is_doubtful = bool(nodes) and not titled_weights(row)
    else:
        is_doubtful = bool(nodes) or is_familiar
    if is_doubtful and header is None:
        raise table.document.error(at, f"may be a header or an edge; {_SAY_HEADER}")


def check_comments(table: Table, edges: Edges) -> None:
    """Refuse a comment that looks like a row, since a name may be a hashtag."""
    top = table.above[0][0] if table.above else table.start
    separator = table.separator if table.sample else ","
    for at, comment in table.comments.items():
        row = split_fields(comment[:2000], separator)
        if len(row) != (table.width or 2) or not re.fullmatch(r"[#%][^\s#%]+", row[0]):
            continue
        is_preamble = at < top and (table.above or not separator or all(titled_ends(row)))
        if not is_preamble or row[0] in (edges.names or ()):
            advice = "put such names in quotes, and a space after the sign of a comment"
            raise table.document.error(at, f"{shown(row[0])} may be a name or a comment; {advice}")


def _is_alone(edges: Edges) -> bool:
    """Whether the first two names, which are numbered 0 and 1, stand in no other edge."""
    return bool((edges.ends[np.flatnonzero(edges.ends.ravel() <= 1) // 2] == (0, 1)).all())


def _has_weight(row: list[str]) -> bool:
    return len(row) > 2 and bool(is_number(row[2]) or MISSING.fullmatch(row[2]))


def _shape(name: str) -> str:
    """What the names of one series have in common: n1 and n27, or a and b."""
    return re.sub(r"\d+", "0", re.sub("^[a-z]$", "a", re.sub("^[A-Z]$", "A", name)))
