"""Edge lists: tables with a row for each edge, as Gephi, R, pandas and SNAP write them."""

import re
from dataclasses import replace

import numpy as np

from clew.formats import edge_headers
from clew.formats.document import Document
from clew.formats.edge_columns import Choices, key_of, node_columns, weight_column
from clew.formats.edges import Edges, both_ways, nodes_of, weights_of
from clew.formats.fields import is_number, without_point
from clew.formats.table import Group, Strings, Table

_ARROW = re.compile(r"<?[-=]{1,2}>?|[→↔]")
_OPENED = re.compile(r"[\[({][^\])}]*")
_UNDIRECTED = re.compile(r"# *undirected graph|% *sym\b", re.IGNORECASE)
# What Gephi's column `Type` may hold, and whether that edge goes both ways.
_TYPES = {"directed": False, "undirected": True, "mutual": True}


def read_edge_list(document: Document, choices: Choices) -> Edges:
    """Read rows of two nodes and perhaps a weight."""
    table, sizes = edge_headers.table_of(document, choices)
    preamble = {at: text for at, text in table.comments.items() if at < table.start}
    for at, comment in preamble.items():
        if re.match(r"% *bip\b", comment):
            cause = "KONECT numbers both sides of a bipartite graph from 1; renumber one side"
            raise document.error(at, f"{cause}, and delete this line")
    edges = Edges(np.empty((0, 2), np.int64), None, None)
    if table.sample:
        edges = read_rows(table, choices)
    if edges.names is not None or not table.sample:
        edge_headers.check_comments(table, edges)
    if any(map(_UNDIRECTED.match, preamble.values())):
        edges = replace(edges, directed=False)
    return edge_headers.with_sizes(table, edges, sizes, choices.header) if sizes else edges


def read_rows(table: Table, choices: Choices) -> Edges:
    """Read the rows below the header, giving each column its role."""
    if table.width < 2:
        raise table.error(0, "expected two nodes; a title or a comment must begin with #")
    if choices.format is None and not (choices.names or choices.columns):
        _refuse_other_formats(table)
    ends = node_columns(table, choices)
    weight = weight_column(table, ends, choices)
    types = [
        k for k, it in enumerate(table.titles) if key_of(it) == "type" and k not in (*ends, weight)
    ]
    groups: list[Group] = [(ends, "text" if choices.names else choices.ids)]
    groups += [] if weight is None else [([weight], "numbers")]
    groups += [(types[:1], "text")] if types else []
    cells = table.read(groups, choices.threads)
    pairs, names = nodes_of(table, cells[0], choices.names)
    edges = Edges(pairs, None, names)
    if names is not None:
        edge_headers.check_first_row(table, ends, edges, choices.header)
    if weight is not None:
        edges = replace(
            edges, weights=weights_of(table, cells[1]), weight_column=table.label(weight)
        )
    return _with_types(table, edges, cells[-1]) if types else edges


def _with_types(table: Table, edges: Edges, types: Strings) -> Edges:
    """Heed Gephi's column. If only some edges are undirected, each of those becomes two."""
    texts = [text.lower() for text in types.texts]
    if _TYPES.keys().isdisjoint(texts):
        return edges
    for code, text in enumerate(texts):
        if text and text not in _TYPES:
            raise table.blame(types, code, "type {text} is neither Directed nor Undirected")
    undirected = np.array([_TYPES.get(text, False) for text in texts])[types.codes.ravel()]
    return replace(edges, directed=False) if undirected.all() else both_ways(edges, undirected)


def _refuse_other_formats(table: Table) -> None:
    """Other ways to write a graph have rows that would pass for the edges of a different one."""
    rows, titles, width = [row for _, row in table.sample], table.titles, table.width
    firsts, widths = [row[0] for row in rows], set(map(len, rows))
    is_ragged = len(widths) > 1 and max(widths) > 2 and len(set(firsts)) == len(rows)
    is_square = not titles and widths == {len(rows)} and all(map(is_number, firsts))
    is_hollow = all(without_point(row[k]) == "0" for k, row in enumerate(rows) if k < len(row))
    is_labelled = len(rows) > 1 and titles[1 : len(rows) + 1] == firsts
    if all(first.endswith(":") for first in firsts) or (is_ragged and not titles):
        other = "an adjacency list; give --format adjacency"
    elif all(row[1:] and _ARROW.fullmatch(row[1]) for row in rows):
        other = "a list of arrows; give --format adjacency"
    elif all(map(_OPENED.fullmatch, firsts)):
        other = "a list in brackets; remove them"
    elif (
        is_labelled
        or (is_square and width > 3 - is_hollow)
        or (is_hollow and width > 4 and not titles)
    ):
        other = "an adjacency matrix; give --format matrix"
    else:
        return
    raise table.error(0, f"this looks like {other}, or --format edges if not (format=)")
