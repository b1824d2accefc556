"""The header of an edge list: whether there is one, and what it says about the columns."""

import re
from string import digits

import numpy as np

from clew.formats.fields import MISSING, is_number
from clew.formats.row_kernels import HEAD, IGNORED, TAIL, WEIGHT
from clew.formats.rows import Edges

Fields = list[str]

_MOST_TITLES = 5
_NODE = r"(?:node|vertex|id|name|station|city|user){0,3}"
_KIND = r"(?:node|vertex|id|name|station|city|user|protein|gene|character){1,3}"
_TITLES = {
    TAIL: re.compile(rf"{_NODE}(?:source|src|from|start|origin|tail|parent){_NODE}|{_KIND}[1a]"),
    HEAD: re.compile(
        rf"{_NODE}(?:target|tgt|dst|dest|destination|to|end|head|child){_NODE}|{_KIND}[2b]"
    ),
    WEIGHT: re.compile(r"(?:edge)?(?:w|weights?|cost|length|dist|distance|value)(?:m|km)?"),
    IGNORED: re.compile(r"|index|unnamed0|(?:edge|link|row)(?:id|no|number)"),
}
# What else people call the ends of an edge. Few nodes have such names, but any node may.
_ROLE_NAMES = """
    actor ancestor article author caller callee category character child cited citing city class
    customer dependency dependent descendant destination document employee entity follower followee
    following follows friend from gene item link manager member module movie name neighbor neighbour
    node object owner package page paper parent person player predecessor prerequisite product
    protein receiver recipient requires sender station subject successor synonym task term to url
    user vertex word
"""
_ROLE = re.compile(rf"(?:{'|'.join(_ROLE_NAMES.split())})(?:s|id|name)?")
# Titles are words, with at most a digit after them; names are often addresses or codes.
_WORDS = re.compile(r"[^\d@:/]{1,60}\d?")


def titled(fields: Fields, role: int) -> int | None:
    """The first column whose title says that it has this role."""
    titles = map(_letters, fields)
    return next((k for k, title in enumerate(titles) if _TITLES[role].fullmatch(title)), None)


def has_usual_titles(fields: Fields) -> bool:
    return None not in (titled(fields, TAIL), titled(fields, HEAD))


def names_a_role(field: str) -> bool:
    return _ROLE.fullmatch(_letters(field)) is not None


def reorders_columns(fields: Fields) -> bool:
    """Whether usual titles say more than that two nodes come first and then the weight."""
    tail, head, weight = (titled(fields, role) for role in (TAIL, HEAD, WEIGHT))
    return has_usual_titles(fields) and ((tail, head) != (0, 1) or weight not in (None, 2))


def only_moves_weight(fields: Fields) -> bool:
    """Whether the nodes come first and in order, or with only the weight before or between them."""
    tail, head, weight = (titled(fields, role) for role in (TAIL, HEAD, WEIGHT))
    return [tail, head] == [column for column in range(3) if column != weight][:2]


def rows_above_edges(table: list[Fields], header: bool | None) -> int:
    """How many rows are a header, or titles above it."""
    if header is False or not table:
        return 0
    above, width = int(bool(header)), len(table[-1])
    for index, row in enumerate(table[:_MOST_TITLES]):
        if _is_header(row, table[index + 1 :]) or (header and len(row) == width):
            above = index + 1
            if has_usual_titles(row) or header:
                break
        # Titles end at the first row that could be an edge.
        elif len(row) == width or any(map(is_number, row[:1])):
            break
    return above


def _is_header(first: Fields, others: list[Fields]) -> bool:
    """Whether a row has the usual titles, or words above columns of numbers."""
    if has_usual_titles(first):
        return not _has_weight(first)
    if not others or any(map(is_number, first[:2])) or _has_weight(first):
        return False
    numeric = [
        2 * sum(is_number(row[column]) for row in others if column < len(row)) > len(others)
        for column in range(min(3, len(first)))
    ]
    return all(numeric[:2]) or numeric[2:] == [True]


def may_be_an_edge(titles: Fields, edges: Edges) -> bool:
    """Whether nodes are called as the titles are, such as start and end, or node1 and node2."""
    names = () if edges.names is None else edges.names.tolist()
    if len(titles) > 2 and edges.weights is not None:
        return titled(titles, WEIGHT) is None and any(title in names for title in titles[:2])
    stems = {title.rstrip(digits) for title in titles[:2]}
    if not len(edges.ends):
        return len(stems) == 1
    return not stems.isdisjoint(name.rstrip(digits) for name in names)


def repeats(titles: Fields, edges: Edges) -> bool:
    """Whether the header stands among the edges too, as in files that were joined."""
    names = [] if edges.names is None else edges.names.tolist()
    places = [names.index(title) for title in titles[:3] if title in names]
    return len(places) > 1 and bool((edges.ends == places[:2]).all(axis=1).any())


def may_be_titles(first: Fields, others: list[Fields], edges: Edges) -> bool:
    """Whether the first row, read as an edge, names a role or two words found nowhere else."""
    nodes, others = first[:2], [row for row in others if row != first]
    if edges.names is None or not others or _has_weight(first) or len(set(nodes)) < 2:
        return False
    if any(is_number(node) or not _WORDS.fullmatch(node) for node in nodes):
        return False
    if nodes == ["u", "v"] or any(map(names_a_role, nodes)):
        return True
    shapes = {_shape(node) for row in others for node in row[:2]}
    if all(_shape(node) in shapes for node in nodes):
        return False
    # Names are numbered as they appear, so these two are 0 and 1.
    rows = edges.ends[np.flatnonzero(edges.ends.ravel() <= 1) // 2]
    return bool((rows == (0, 1)).all())


def may_be_sizes(edges: Edges) -> bool:
    """Whether the first row, read as an edge, also gives the numbers of nodes and edges."""
    if edges.names is not None or len(edges.ends) < 2 or edges.weights is not None:
        return False
    (n, m), others = edges.ends[0].tolist(), edges.ends[1:]
    return bool(m == len(others) and others.min() >= 0 and others.max() + (0 in others) <= n)


def _letters(field: str) -> str:
    return re.sub(r"[\W_]", "", field.lower())


def _has_weight(fields: Fields) -> bool:
    return len(fields) > 2 and bool(is_number(fields[2]) or MISSING.fullmatch(fields[2]))


def _shape(name: str) -> str:
    """What the names of one series have in common: n1 and n27, or a and b."""
    return "" if len(name) == 1 else re.sub(r"\d+", "0", name)
