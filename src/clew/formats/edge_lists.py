"""Edge lists: tables with a row for each edge, as Gephi, R, pandas and NetworkX write them."""

import re
from dataclasses import replace

import numpy as np

from clew.formats import edge_headers
from clew.formats.document import Document
from clew.formats.edge_columns import Choices, key_of, node_columns, weight_attribute, weight_column
from clew.formats.edges import Edges, nodes_of, weights_of, with_undirected
from clew.formats.fields import is_number, without_point
from clew.formats.table import Group, Strings, Table

_ARROW = re.compile(r"<?[-=]{1,2}>?|[→↔]")
_OPENED = re.compile(r"[\[({][^\])}]*")
_UNDIRECTED = re.compile(r"# *undirected graph|% *sym\b", re.IGNORECASE)
#: A row that ends in a dictionary.
NETWORKX_ROW = re.compile(r".*?([ \t,;|])\{('.*)?\}\s*")
_KEY = re.compile(rb"'([^'\r\n]+)': (?:np\.\w{1,20}\()?'?(-?[\d.])?")
# After a separator, a dictionary in which a key has a value. Those within it are passed over.
_VALUE = rb"(?<=%s)\{(?:[^{\r\n]|\{[^}\r\n]*+\})*?'%s': (?:np\.\w{1,20}\()?'?([^,')}\r\n]+)[^\r\n]*"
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
        edges = _read_rows(table, choices)
    if edges.names is not None or not table.sample:
        edge_headers.check_comments(table, edges)
    if any(map(_UNDIRECTED.match, preamble.values())):
        edges = replace(edges, directed=False)
    return edge_headers.with_sizes(table, edges, sizes, choices.header) if sizes else edges


def read_networkx(document: Document, choices: Choices, separator: str) -> Edges:
    """Write each row's weight in place of its attributes, and read that as an edge list."""
    blocks = [document.content[first:stop] for first, stop in document.blocks(1 << 20)]
    found = sorted({it for block in blocks for it in set(_KEY.findall(block))})
    keys = {key.decode(errors="replace"): bool(digit) for key, digit in found}
    key = weight_attribute(list(keys), list(filter(keys.get, keys)), document.name, choices)
    mark = re.escape(separator).encode()
    if key is not None:
        pattern = re.compile(_VALUE % (mark, re.escape(key.encode())))
        blocks = [pattern.sub(rb"\1", block) for block in blocks]
    default = b"" if key is None else b"1" if key_of(key) == "weight" else b'""'
    content = b"".join(re.sub(rb"(?<=%s)\{[^\r\n]*" % mark, default, block) for block in blocks)
    plain = replace(choices, source_column=1, target_column=2, header=False)
    plain = replace(plain, weight_column=None if key is None else 3, weighted=key is not None)
    rows = Document(content, document.name, limits_lines=False)
    table = Table(rows, separator=separator.strip(" "), least=2)
    table.width = 2 + (key is not None)
    return replace(_read_rows(table, plain), weight_column=key)


def _read_rows(table: Table, choices: Choices) -> Edges:
    """Read the rows below the header, giving each column its role."""
    if table.width < 2:
        raise table.error(0, "expected two nodes; a title or a comment must begin with #")
    if choices.format is None and not (choices.names or choices.columns):
        _refuse_other_formats(table)
    ends = node_columns(table, choices)
    weight = weight_column(table, ends, choices)
    spare = [k for k in range(len(table.titles)) if k not in (*ends, weight)]
    types = [k for k in spare if {"directed", "undirected"} & {*map(str.lower, table.sampled(k))}]
    types += [k for k in spare if key_of(table.titles[k]) == "type"]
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
    return with_undirected(edges, undirected)


def _refuse_other_formats(table: Table) -> None:
    """Other ways to write a graph have rows that would pass for the edges of a different one."""
    rows, titles, width = [row for _, row in table.sample], table.titles, table.width
    rows = rows[1:] if width > 2 and rows[0] == [str(width)] and rows[1:] else rows  # a side
    firsts, widths = [row[0] for row in rows], set(map(len, rows))
    is_ragged = len(widths) > 1 and max(widths) > 2 and len(set(firsts)) == len(rows)
    is_square = not titles and widths == {len(rows)} and all(map(is_number, firsts))
    is_hollow = all(without_point(row[k]) == "0" for k, row in enumerate(rows) if k < len(row))
    is_labelled = len(rows) > 1 and titles[1 : len(rows) + 1] == firsts
    is_wide = width > 4 and not titles
    if all(first.endswith(":") for first in firsts) or (is_ragged and not titles):
        other = "an adjacency list; give --format adjacency"
    elif all(row[1:] and _ARROW.fullmatch(row[1]) for row in rows):
        other = "a list of arrows; give --source-column 1 --target-column 3"
    elif all(map(_OPENED.fullmatch, firsts)):
        other = "a list in brackets; remove them"
    elif is_labelled or (is_square and width > 3 - is_hollow) or (is_hollow and is_wide):
        other = "an adjacency matrix; give --format matrix"
    else:
        return
    raise table.error(0, f"this looks like {other}, or --format edges if not (format=)")
