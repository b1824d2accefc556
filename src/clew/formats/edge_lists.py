"""Edge lists: tables with a row for each edge, as Gephi, R, pandas and SNAP write them."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew._core.messages import shown
from clew.formats import edge_columns as columns
from clew.formats.document import Document
from clew.formats.edge_columns import Choices, key_of, titled_ends
from clew.formats.edges import Edges, both_ways, declared_nodes, nodes_of, weights_of
from clew.formats.fields import MISSING, is_number, split_fields, without_point
from clew.formats.table import Group, Table

_ARROW = re.compile(r"<?[-=]{1,2}>?|[→↔]")
_OPENED = re.compile(r"[\[({][^\])}]*")
_UNDIRECTED = re.compile(r"# *undirected graph|% *sym\b", re.IGNORECASE)
_DIRECTIONS = {"directed": False, "": False, "undirected": True, "mutual": True}
# Titles are words, with at most a digit after them; names are often addresses or codes.
_WORDS = re.compile(r"[^\d@:/]{0,60}\d?")
_SAY_HEADER = "say which with --header or --no-header (header=True or False)"


def read_edge_list(document: Document, choices: Choices) -> Edges:
    """Read rows of two nodes and perhaps a weight."""
    table = _table(document, choices)
    sizes = _take_sizes(table, choices.header)
    if choices.header and not table.titles and not sizes and table.sample:
        full = [k for k, (_, row) in enumerate(table.sample) if len(row) >= table.width]
        table.set_aside(0 if table.above else full[0] + 1, has_header=not table.above)
    preamble = {at: text for at, text in table.comments.items() if at < table.start}
    for at, comment in preamble.items():
        if re.match(r"% *bip\b", comment):
            cause = "KONECT numbers both sides of a bipartite graph from 1; renumber one side"
            raise document.error(at, f"{cause}, and delete this line")
    directed = not any(map(_UNDIRECTED.match, preamble.values()))
    if table.sample:
        if not table.above and choices.header is None and preamble:
            _take_commented_header(table, max(preamble), choices)
        edges = read_rows(table, choices, directed)
    else:
        edges = Edges(np.empty((0, 2), np.int64), None, None, directed)
    if edges.names is not None or not table.sample:
        _check_comments(table, edges)
    return _with_sizes(table, edges, sizes, choices.header)


def _table(document: Document, choices: Choices) -> Table:
    wanted = {it.casefold() for it in choices.columns if isinstance(it, str) and not it.isdigit()}

    def is_header(fields: list[str]) -> bool:
        if wanted:
            return wanted <= set(map(str.casefold, fields))
        return all(titled_ends(fields)) and not _has_weight(fields)

    def is_no_edge(fields: list[str]) -> bool:
        """Titles such as host1 and host2 are an edge among others like them."""
        shapes = {_shape(row[0]) for _, row in table.sample if row != fields}
        return is_header(fields) and not (fields[0][-1:] == "1" and _shape(fields[0]) in shapes)

    table = Table(document, signs="#%", least=2, is_header=is_header)
    if choices.header is not False:
        table.find_header(is_no_edge)
    return table


def read_rows(table: Table, choices: Choices, directed: bool = True) -> Edges:
    """Read the rows below the header, giving each column its role."""
    if table.width < 2:
        raise table.error(0, "expected two nodes; a title or a comment must begin with #")
    if choices.format is None and not (choices.names or choices.columns):
        _refuse_other_formats(table)
    ends = columns.node_columns(table, choices)
    kind, weight = _type_column(table, ends), columns.weight_column(table, ends, choices)
    groups: list[Group] = [(ends, "text" if choices.names else "ids")]
    groups += [] if weight is None else [([weight], "numbers")]
    groups += [] if kind in (None, weight) else [([kind or 0], "text")]
    cells = table.read(groups, choices.threads)
    pairs, names = nodes_of(table, cells[0], choices.names)
    if names is not None:
        _check_header(table, ends, pairs, names.tolist(), choices.header)
    weights = None if weight is None else weights_of(table, cells[1])
    if kind not in (None, weight):
        codes, types = cells[-1]
        for code, text in enumerate(types):
            if text.lower() not in _DIRECTIONS:
                raise table.blame(cells[-1], code, "type {text} is neither Directed nor Undirected")
        undirected = np.array([_DIRECTIONS[text.lower()] for text in types])[codes.ravel()]
        if directed := not undirected.all():
            pairs, weights = both_ways(pairs, weights, undirected)
    return Edges(pairs, weights, names, directed, None if weight is None else table.label(weight))


def _type_column(table: Table, ends: list[int]) -> int | None:
    """Gephi's column that says which edges are directed."""
    for k, title in enumerate(table.titles):
        fields = (row[k].lower() for _, row in table.sample if k < len(row) and row[k])
        if key_of(title) == "type" and k not in ends and not _DIRECTIONS.keys().isdisjoint(fields):
            return k
    return None


def _take_commented_header(table: Table, at: int, choices: Choices) -> None:
    """Take usual titles from a comment just above the rows, as NumPy and SNAP write them."""
    titles = split_fields(table.comments[at][:2000].lstrip("#% "), table.separator)
    sources, targets = titled_ends(titles)
    if len(titles) != table.width or titles[0].endswith(":") or not (sources and targets):
        return
    in_order = [k for k in range(3) if k not in columns.titled_weights(titles)][:2]
    if sources + targets != in_order and None in (choices.source_column, choices.target_column):
        advice = "remove its comment sign if so, or else give --no-header (header=False)"
        raise table.document.error(at, f"may give the columns' order; {advice}")
    table.titles = titles


def _refuse_other_formats(table: Table) -> None:
    """Other ways to write a graph have rows that would pass for the edges of a different one."""
    rows, titles = [row for _, row in table.sample], table.titles
    firsts, widths = [row[0] for row in rows], set(map(len, rows))
    is_square = not titles and len(rows) == table.width > 2 and widths == {table.width}
    diagonal = {without_point(row[k]) for k, row in enumerate(rows) if k < len(row)}
    is_ragged = len(widths) > 1 and max(widths) > 2 and len(set(firsts)) == len(rows)
    if all(first.endswith(":") for first in firsts) or (is_ragged and not titles):
        other = "an adjacency list; give --format adjacency"
    elif all(row[1:] and _ARROW.fullmatch(row[1]) for row in rows):
        other = "a list of arrows; give --format adjacency"
    elif all(map(_OPENED.fullmatch, firsts)):
        other = "a list in brackets; remove them"
    elif (
        (len(rows) > 1 and titles[1 : len(rows) + 1] == firsts)
        or (diagonal == {"0"} and (is_square or table.width > 4))
        or (is_square and table.width > 3 and all(map(is_number, firsts)))
    ):
        other = "an adjacency matrix; give --format matrix"
    else:
        return
    raise table.error(0, f"this looks like {other}, or --format edges if not (format=)")


def _check_header(
    table: Table, ends: list[int], pairs: NDArray[Any], names: list[str], header: bool | None
) -> None:
    """Among named nodes, refuse a first row that could as well be an edge as a header."""
    at, first = table.above[-1] if table.above else table.sample[0]
    first = table.titles if table.above and table.titles else first
    words = [first[k] for k in ends if k < len(first)]
    others = [row for _, row in table.sample if row != first]
    shapes = {_shape(row[k]) for row in others for k in ends if k < len(row)}
    is_familiar = any(_shape(word) in shapes for word in words)
    known = [names.index(word) for word in words if word in names]
    if table.above and len(known) == 2 and (pairs == known).all(axis=1).any():
        advice = "delete its copies, or give --no-header (header=False) if they are edges"
        raise table.document.error(at, f"the header stands below too; {advice}")
    if header is not None:
        return
    if table.above and not table.titles:
        is_doubtful = len(words) == 2 and not all(map(str.isdigit, words))
    elif table.above and any(map(table.is_numeric, range(table.width))):
        is_doubtful = bool(known) and not columns.titled_weights(first)
    elif table.above:
        is_doubtful = is_familiar or bool(known)
    elif is_familiar or _has_weight(first) or not others or words[0] == words[1]:
        is_doubtful = False
    else:  # names are numbered as they appear, so these two are 0 and 1
        is_alone = (pairs[np.flatnonzero(pairs.ravel() <= 1) // 2] == (0, 1)).all()
        is_doubtful = is_alone and all(map(_WORDS.fullmatch, words)) and not table.titles
    if is_doubtful:
        raise table.document.error(at, f"may be a header or an edge; {_SAY_HEADER}")


def _check_comments(table: Table, edges: Edges) -> None:
    """Refuse a comment that looks like a row, since a name may be a hashtag."""
    for at, comment in table.comments.items():
        fields = split_fields(comment[:2000], table.separator or "," * (not table.sample))
        is_like_row = len(fields) == (table.width or 2) and re.fullmatch(r"[#%][^\s#%]+", fields[0])
        is_usual = at < (table.above[0][0] if table.above else table.start) and (
            all(titled_ends(fields)) or table.above or (not table.separator and table.sample)
        )
        if is_like_row and (not is_usual or fields[0] in (edges.names or ())):
            advice = "put such names in quotes, and a space after the sign of a comment"
            raise table.document.error(
                at, f"{shown(fields[0])} may be a name or a comment; {advice}"
            )


def _take_sizes(table: Table, header: bool | None) -> tuple[int, int, int] | None:
    """The place of a first row that may count the nodes and the edges, and those numbers.

    It is set aside if it cannot be an edge.
    """
    rows = [row for _, row in table.sample[:2]]
    if header is False or table.titles or not rows:
        return None
    lines = 2 if list(map(len, rows)) == [1, 1] else 1
    numbers = rows[0] + rows[1] if lines == 2 else rows[0]
    numbers = numbers[len(numbers) == 3 and numbers[0] == numbers[1] :]  # as for a square matrix
    if len(numbers) != 2 or not all(re.fullmatch("[0-9]{1,18}", it) for it in numbers):
        return None
    at = table.sample[0][0]
    if lines == 2 and len(table.sample) > 2:
        table.width = len(table.sample[-1][1])
    if header or len(rows[0]) != table.width:
        table.set_aside(lines)
    return at, int(numbers[0]), int(numbers[1])


def _with_sizes(
    table: Table, edges: Edges, sizes: tuple[int, int, int] | None, header: bool | None
) -> Edges:
    """Check the promised numbers of nodes and edges, and add the nodes that have no edge."""
    if sizes is None:
        return edges
    at, n, m = sizes
    is_read = at >= table.start  # as an edge
    if edges.names is not None and (is_read or m == len(edges.ends)):
        return edges
    ends, weights = edges.ends[is_read:], None if edges.weights is None else edges.weights[is_read:]
    first = int(m != len(ends) or ends.min(initial=1) > 0)
    if m != len(ends) or ends.min(initial=0) < 0 or ends.max(initial=-1) >= first + n:
        if is_read or header:
            return edges
        cause = (
            f"promises {n:,} nodes and {m:,} edges, which the {len(ends):,} rows below do not fit"
        )
        raise table.document.error(at, f"{cause}; give --header (header=True) to skip it")
    if is_read and m == 0:
        return edges
    if is_read and m <= n + 1:  # else it names a node far beyond the others
        cause = "may be an edge, or a header with the numbers of nodes and edges"
        raise table.document.error(at, f"{cause}; {_SAY_HEADER}")
    names = declared_nodes(table, at, first, n)
    return replace(edges, ends=ends - first, weights=weights, names=names)


def _has_weight(fields: list[str]) -> bool:
    return len(fields) > 2 and bool(is_number(fields[2]) or MISSING.fullmatch(fields[2]))


def _shape(name: str) -> str:
    """What the names of one series have in common: n1 and n27, or a and b."""
    return re.sub(r"\d+", "0", re.sub("^[a-z]$", "a", re.sub("^[A-Z]$", "A", name)))
