"""Graphs written a node to a line: adjacency lists and adjacency matrices."""

import re
from collections import defaultdict
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew._core.errors import InputError
from clew.formats.document import Document, is_decoded
from clew.formats.edge_columns import Choices
from clew.formats.edges import Edges, named_edges
from clew.formats.fields import normalize_name, parse_number, split_fields
from clew.formats.source import NOT_TEXT
from clew.formats.table import Strings, Table
from clew.graph import Nodes

# A node and what parts it from its neighbours: a colon or an arrow, else a tab, comma or blank.
_HEADS = [
    re.compile(rf'("[^"]*"|[^"]+?)(?:{it})(.*)')
    for it in (r"\s*+(?::(?!\S)|-+>|→)", r"(?<![,;])\t", r"\s*+[,;]|\s++(?![,;])|$")
]
_WEIGHTED = re.compile(r"([^,:]+)[,:]([-+]?\.?\d[^,:]*)")


def read_adjacency_list(document: Document, choices: Choices) -> Edges:
    """Read lines of a node and its neighbours, each of which may be followed by `,weight`."""
    lines = [
        (at, re.sub(r"(^\s*[#%]|\s#(?!\S)).*", "", line).strip()) for at, line in document.lines()
    ]
    rows = []
    for at, line in [it for it in lines if it[1].strip(",;")][bool(choices.header) :]:
        head = next(filter(None, (pattern.fullmatch(line) for pattern in _HEADS)), None)
        if head is None or not is_decoded(line):
            raise document.error(at, NOT_TEXT if head else "expected a node and its neighbours")
        rows.append((at, head[1].strip('"'), head[2].strip(), line[head.end(1) :].lstrip()[:1]))
    words = [rest.split() for _, _, rest, _ in rows]
    is_weighted = all(mark not in (",", ";") or not rest for _, _, rest, mark in rows) and all(
        _WEIGHTED.fullmatch(word) for row in words for word in row
    )
    positions: dict[str, int] = defaultdict(count().__next__)
    pairs: list[tuple[int, int]] = []
    weights = []
    for (at, node, rest, mark), row in zip(rows, words, strict=True):
        source = positions[normalize_name(node)]
        if is_weighted:
            row, numbers = [it[1] for it in map(_WEIGHTED.fullmatch, row) if it], row
            weights += [parse_number(re.split("[,:]", it)[1]) for it in numbers]
            if None in weights[len(pairs) :]:
                raise document.error(at, "expected a number after each neighbour's comma")
        else:
            separator = next((it for it in ";," if it in rest or it == mark), "\t" * ("\t" in rest))
            row = list(filter(None, split_fields(rest, separator)))
            if separator == "," and any(re.search(r"\d\s+\d", it) for it in row):
                raise document.error(at, "either every neighbour has a weight, or none has")
        pairs += [(source, positions[normalize_name(target)]) for target in row]
    if is_weighted and max(map(len, words), default=0) == 1:
        # With one word to each line, `1: 2,3` shows nothing that tells the two readings apart.
        at, _, rest, _ = next(row for row in rows if row[2])
        if (
            "," in rest
            and all(isinstance(it, int) for it in weights)
            and all(map(str.isdigit, positions))
        ):
            raise document.error(
                at, "may give two neighbours, or one and a weight; write 2, 3 or 2:3"
            )
    ends, names = named_edges(list(positions), pairs, choices.names)
    return Edges(
        ends, np.array(weights) if weights and choices.weighted is not False else None, names
    )


def read_matrix(document: Document, choices: Choices) -> Edges:
    """Read a square table, perhaps with the nodes' names above it and to its left."""
    table = Table(document, signs="#%")
    if choices.header is not False:
        table.find_header()
    if choices.header and not table.titles and table.sample:
        table.set_aside(1, has_header=True)
    if not table.sample:
        raise InputError(f"{document.name} holds no matrix")
    has_labels = (
        table.titles[:1] == [""] or table.titles[1:2] == table.sample[0][1][:1] != table.titles[:1]
    )
    has_labels = has_labels or not table.is_numeric(0)
    labels, cells = (
        table.read([([0], "text"), (list(range(1, table.width)), "numbers")])
        if has_labels
        else (None, *table.read([(list(range(table.width)), "numbers")]))
    )
    if isinstance(cells, Strings):
        cells = cells._replace(
            texts=[text if text not in ("", "-") else "0" for text in cells.texts]
        )
    matrix = table.numbers(cells, "entry {text}")
    if len(matrix) != matrix.shape[1]:
        raise table.error(
            0, f"a graph needs a square matrix, not {len(matrix)} × {matrix.shape[1]}"
        )
    titles = table.titles[-len(matrix) :]
    rows = titles if labels is None else [labels.texts[code] for code in labels.codes.ravel()]
    if len(set(rows)) < len(rows) or (titles and set(titles) == set(rows) and titles != rows):
        raise table.error(
            0, "the rows must name the same nodes as the columns, in order and once each"
        )
    is_folded = choices.directed is False and np.array_equal(matrix, matrix.T)
    ends, weights = entries(np.triu(matrix) if is_folded else matrix)
    ends, names = (
        named_edges(rows, ends, choices.names) if rows else (ends, Nodes.of(range(len(matrix))))
    )
    is_weighted = choices.weighted is not False and (weights != 1).any()
    return Edges(ends, weights if is_weighted else None, names, not is_folded)


def entries(matrix: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """The edges of a dense matrix, and their weights. 0 and `inf` stand for no edge."""
    is_edge = (matrix != 0) & (matrix != np.inf)
    return np.argwhere(is_edge), matrix[is_edge]
