"""Graphs written a node to a line: adjacency lists and adjacency matrices."""

import re
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew._core.array_checks import size_text
from clew._core.errors import InputError
from clew._core.messages import shown
from clew.formats.document import Document, is_decoded
from clew.formats.edge_columns import Choices
from clew.formats.edges import NO_NODE, Edges, named_edges
from clew.formats.fields import is_number, normalize_name, parse_number, split_fields
from clew.formats.headers import find_header, take_header, take_size
from clew.formats.source import NOT_TEXT
from clew.formats.table import Strings, Table
from clew.graph import Nodes

# A node, what follows it, and its neighbours. A colon or an arrow goes first, and then a tab.
_LINES = [
    re.compile(rf'("[^"]*"|[^"]+?)({mark})\s*(.*)')
    for mark in (r":(?!\S)| ?(?:-+>|→)", r"(?<![,;])\t", r" ?[,;]| |$")
]
_LEFT_OVER = re.compile(r"<?(--|-+>|→)|[\[{][^\]}]*|[^\[{]*[\]}]|\[.*\]")
_WEIGHTED = re.compile(r"([^,:]+)[,:]([-+]?\.?\d[^,:]*)")


def read_adjacency_list(document: Document, choices: Choices) -> Edges:
    """Read lines of a node and its neighbours, which may all have the form `node,weight`."""
    lines = [(at, line.strip()) for at, line in Table(document, separator="", signs="#%").lines()]
    rows = []
    for at, line in [it for it in lines if it[1].strip(",;")][bool(choices.header) :]:
        found = next(filter(None, (pattern.fullmatch(line) for pattern in _LINES)), None)
        if found is None or not is_decoded(line):
            raise document.error(at, NOT_TEXT if found else "expected a node and its neighbours")
        if " " not in line and not found[2] and " " in normalize_name(line):
            raise document.error(at, "this may be one name or several; use ordinary spaces")
        rows.append((at, found[1].strip('"'), found[2].strip(), found[3]))
    words = [list(map(_WEIGHTED.fullmatch, rest.split())) for *_, rest in rows]
    is_weighted = all(map(all, words)) and not any(mark in (",", ";") for _, _, mark, _ in rows)
    lists, weights = [], []
    for (at, node, mark, rest), pairs in zip(rows, words, strict=True):
        if is_weighted:
            neighbours = [pair[1] for pair in pairs if pair]
            weights += (numbers := [parse_number(pair[2]) for pair in pairs if pair])
            is_sound = all(it is not None and abs(it) < 2**63 for it in numbers)
        else:
            separator = next((it for it in ";,\t" if it in mark + rest), "")
            neighbours = list(filter(None, split_fields(rest, separator)))
            is_sound = separator != "," or not any(re.search(r"\d\s+\d", it) for it in neighbours)
        if not is_sound:
            raise document.error(at, "either every neighbour has a number as its weight, or none")
        if any(map(_LEFT_OVER.fullmatch, neighbours)):
            raise document.error(at, "write the neighbours with no arrows or brackets among them")
        lists.append(list(map(normalize_name, [node, *neighbours])))
    if is_weighted and all(re.fullmatch(r"(\d+,\d+)?", rest) for *_, rest in rows) and weights:
        at = next(at for at, *_, rest in rows if rest)
        raise document.error(at, "may give two neighbours, or one and a weight; write 2, 3 or 2:3")
    heads = {node for node, *_ in lists}
    odd = rf".*[,(){{}}].*|{NO_NODE}" + ("" if any(map(is_number, heads)) else r"|[-\d.]+")
    for (at, *_), (_, *others) in zip(rows, () if choices.names else lists, strict=False):
        for name in (it for it in others if it not in heads and re.fullmatch(odd, it)):
            cause = "may be a weight, a list or a gap; give --names (names=True) if it is a node"
            raise document.error(at, f"{shown(name)} {cause}")
    ends = (end for node, *others in lists for other in others for end in (node, other))
    edges = named_edges(chain(*lists), ends, choices)
    is_weighted = bool(weights) and choices.weighted is not False
    return replace(edges, weights=np.array(weights) if is_weighted else None)


def read_matrix(document: Document, choices: Choices) -> Edges:
    """Read a square table, perhaps with the nodes' names above it, to its left, or both."""
    table = Table(document, signs="#%")
    if choices.header is not False:
        find_header(table)
    if not table.titles and take_size(table) and choices.header is not False:
        find_header(table)
    if choices.header and not table.titles and table.sample:
        take_header(table, 0)
    if not table.sample:
        raise InputError(f"{document.name} holds no matrix")
    names, corner = table.titles, table.sample[0][1][0]
    is_labelled = names[:1] == [""] or names[1:2] == [corner] or not table.is_numeric(0)
    if is_labelled and table.width > 1:
        labels, cells = table.read([([0], "text"), (list(range(1, table.width)), "numbers")])
        names, titles = [labels.texts[code] for code in labels.codes.ravel()], names[1:]
    else:
        (cells,), titles = table.read([(list(range(table.width)), "numbers")]), names
    if isinstance(cells, Strings):
        cells = Strings(cells.codes, ["0" if text in ("", "-") else text for text in cells.texts])
    matrix = table.numbers(cells, "entry {text}")
    if len(matrix) != matrix.shape[1]:
        advice = "; if this row names the nodes, give --header (header=True)" * (not titles)
        raise table.error(
            0, f"a graph needs a square matrix, not {size_text(matrix.shape)}{advice}"
        )
    # R and pandas may title the columns V1 or 0, whatever the rows are called.
    if len(set(names)) < len(names) or (titles != names and set(titles) == set(names)):
        raise table.error(0, "the rows must name the nodes once each, in the order of the columns")
    if matrix.dtype.kind == "i" and matrix.min() == -1:
        cause = "-1 may be a weight or no edge; write -1.0 for a weight, and 0 for no edge"
        raise table.error(int(matrix.argmin()) // len(matrix), cause)
    is_folded = choices.directed is False and np.array_equal(matrix, matrix.T)
    ends, weights = entries(np.triu(matrix) if is_folded else matrix)
    edges = Edges(ends, None, Nodes.of(range(len(matrix))))
    if names:
        edges = named_edges(names, (name for name in names for _ in range(2)), choices)
        edges = replace(edges, ends=edges.ends[ends, 0])
    is_weighted = choices.weighted is not False and (weights != 1).any()
    return replace(edges, weights=weights if is_weighted else None, directed=not is_folded)


def entries(matrix: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """The edges of a dense matrix, and their weights. 0 and `inf` stand for no edge."""
    is_edge = (matrix != 0) & (matrix != np.inf)
    return np.argwhere(is_edge), matrix[is_edge]
