"""Working out how an edge list is written: its separator, its header and its columns."""

import csv
import re
from collections.abc import Iterator
from itertools import islice
from string import digits

from clew._core.errors import InputError
from clew.formats._row_kernels import HEAD, IGNORED, TAIL, WEIGHT
from clew.formats._rows import Document, Edges, Layout

_SAMPLED_ROWS = 50
_NODE = r"(?:node|vertex|id|name|station|city|user)*"
_TITLES = {
    TAIL: re.compile(
        rf"{_NODE}(?:source|src|from|start|origin|tail|parent){_NODE}"
        r"|(?:node|vertex|id|name|station|city|user|protein|gene|character)+[1a]"
    ),
    HEAD: re.compile(
        rf"{_NODE}(?:target|tgt|dst|dest|destination|to|end|head|child){_NODE}"
        r"|(?:node|vertex|id|name|station|city|user|protein|gene|character)+[2b]"
    ),
    WEIGHT: re.compile(r"(?:edge)?(?:w|weights?|cost|length|dist|distance|value)(?:m|km)?"),
}
_NUMBER = re.compile(r"[-+]?(?:\d+[.,]?\d*|\.\d+)(?:e[-+]?\d+)?|inf|nan", re.IGNORECASE)
# A weight with a decimal comma, or nodes named by their coordinates.
_COMMAS_WITHIN_FIELDS = re.compile(r"\S+\s+\S+\s+\d+,\d+|\(\S+\)\s+\(\S+\)(?:\s.*)?")
_UNDIRECTED = re.compile(rb"(?:^|[\r\n])(?:# *undirected graph|% *sym\b)", re.IGNORECASE)
_NETWORKX_ATTRIBUTES = re.compile(rb" \{(?:[^\r\n]*?'weight': (?:np\.\w+\()?([^,)}]+))?[^\r\n]*\}")


def read_edge_list(
    document: Document, weighted: bool, header: bool | None, threads: int | None
) -> Edges:
    """Read rows of two nodes and perhaps a weight."""
    rows = _sample(document)
    if rows and re.fullmatch(r"\S+ \S+ \{.*\}", rows[0][1]):
        document.content = _NETWORKX_ATTRIBUTES.sub(rb" \1", document.content)
        rows = _sample(document)
    preamble = document.content[document.start : rows[0][0] if rows else None]
    failures = []
    for separator in _separators([line for _, line in rows]):
        try:
            edges = _read(document, rows, separator, weighted, header, threads)
        except InputError as error:
            failures.append(error)
        else:
            return edges._replace(directed=not _UNDIRECTED.search(preamble))
    raise failures[0]


def _read(
    document: Document,
    rows: list[tuple[int, str]],
    separator: str,
    weighted: bool,
    header: bool | None,
    threads: int | None,
) -> Edges:
    table = [_fields(line, separator) for _, line in rows]
    guessed = header is None and bool(table) and _is_header(table[0], table[1:])
    titles = table[0] if table and (header or guessed) else []
    skipped = bool(titles)
    first = table[skipped] if len(table) > skipped else None
    start = len(document.content) if first is None else rows[skipped][0]
    edges = document.edges(_layout(document, start, titles, first, separator, weighted), threads)
    if guessed and _may_be_an_edge(titles, edges):
        raise document.error(
            rows[0][0], "may be a header or an edge; say which, with the header option"
        )
    return edges


def _sample(document: Document) -> list[tuple[int, str]]:
    lines = islice(document.lines("#%"), 100 * _SAMPLED_ROWS)
    return list(islice(((at, line) for at, line in lines if line.strip(',;| \t"')), _SAMPLED_ROWS))


def _fields(line: str, separator: str) -> list[str]:
    if separator:
        fields = [
            field.strip()
            for field in next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        ]
    else:
        found = re.findall(r'"(?:[^"]|"")*"|#.*|[^ \t\v\f]+', line)
        fields = [field.strip('"') for field in found if field[0] != "#"]
    while fields and not fields[-1]:
        fields.pop()
    return fields


def _separators(lines: list[str]) -> Iterator[str]:
    """The separators to try, the likeliest first. The empty one stands for blanks."""
    for separator in "\t;,|":
        rows = [fields for line in lines if len(fields := _fields(line, separator)) > 1]
        if 2 * len(rows) < len(lines) or not rows:
            continue
        nodes = [field for fields in rows for field in fields[:2]]
        if any(re.fullmatch(r"\d+\s+\d+(?:\s+\d+)?|.*[,;]", field) for field in nodes):
            continue  # something else separates the nodes
        if separator == "," and all(map(_COMMAS_WITHIN_FIELDS.fullmatch, lines)):
            continue
        if separator == "\t" and not any(" " in field for field in nodes):
            yield ""
        yield separator
        return
    yield ""


def _titled(fields: list[str], role: int) -> int | None:
    """The first column whose title says that it has this role."""
    titles = (re.sub(r"[\W_]", "", field.lower()) for field in fields)
    return next((k for k, title in enumerate(titles) if _TITLES[role].fullmatch(title)), None)


def _is_header(first: list[str], others: list[list[str]]) -> bool:
    """Whether a row has the usual titles, or words above columns of numbers."""
    if None not in (_titled(first, TAIL), _titled(first, HEAD)):
        return len(first) < 3 or not _NUMBER.fullmatch(first[2])
    if not others or any(map(_NUMBER.fullmatch, first[:3])):
        return False
    numeric = [
        all(_NUMBER.fullmatch(field) for fields in others for field in fields[column : column + 1])
        for column in range(min(3, len(first), len(others[0])))
    ]
    return all(numeric[:2]) or numeric[2:] == [True]


def _may_be_an_edge(titles: list[str], edges: Edges) -> bool:
    """Whether nodes are called as the titles are, such as start and end, or node1 and node2."""
    if len(titles) > 2 and edges.weights is not None:
        return False
    stems = {title.rstrip(digits) for title in titles[:2]}
    if not len(edges.ends):
        return len(stems) == 1
    return not stems.isdisjoint(name.rstrip(digits) for name in edges.names or ())


def _layout(
    document: Document,
    start: int,
    titles: list[str],
    first: list[str] | None,
    separator: str,
    weighted: bool,
) -> Layout:
    """Give each column its role, from the titles and the first row, which begins at `start`."""
    if first is None:
        return Layout(start, (TAIL, HEAD), "")
    if len(first) < 2:
        raise document.error(start, "expected two nodes; a title or a comment must begin with #")
    tail, head, weight = (_titled(titles, role) for role in (TAIL, HEAD, WEIGHT))
    if tail is None or head is None:
        tail, head = (1, 2) if titles[:1] == [""] and len(titles) > 2 else (0, 1)
    roles = [IGNORED] * max(len(first), len(titles), tail + 1, head + 1)
    roles[tail], roles[head] = TAIL, HEAD
    after = max(tail, head) + 1
    if weight is None and after < len(first) and (not titles or _NUMBER.fullmatch(first[after])):
        others = [k for k in range(after + 1, len(first)) if _NUMBER.fullmatch(first[k])]
        if weighted and titles and others:
            raise document.error(
                start,
                "several columns could be the weight; "
                "title one of them 'weight', or read the file as unweighted",
            )
        weight = after
    if weighted and weight is not None and roles[weight] == IGNORED:
        roles[weight] = WEIGHT
    expected = f"{len(roles)} fields, as on line {document.line_number(start)}"
    if not titles:
        expected += " (if that is a title, begin it with #)"
    return Layout(start, tuple(roles), expected, separator)
