"""Working out how an edge list is written: its separator, its header and its columns."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from clew._core.errors import InputError
from clew.formats import edge_titles as titling
from clew.formats import row_kernels as kernels
from clew.formats.document import Document
from clew.formats.edge_titles import Fields, titled
from clew.formats.fields import (
    MARGIN,
    is_number,
    is_surely_decimal,
    normalize_name,
    separators,
    split_fields,
    uncommented,
    without_point,
)
from clew.formats.row_kernels import HEAD, IGNORED, TAIL, WEIGHT
from clew.formats.rows import Choices, Edges, Layout, read_rows

_SAMPLED_ROWS = 50
_LONGEST_HEADER = 1000  # bytes
_MARKS = "\t;,|"
# A weight with a decimal comma, or nodes named by their coordinates.
_COMMAS_WITHIN_FIELDS = re.compile(r"\S++\s++\S++\s++\d++,\d++|\(\S+\)\s++\(\S+\)(?:\s.*)?")
_SEVERAL_IDS = re.compile(r"\d++\s++\d++(?:\s++\d++)?")
_ARROW = re.compile(r"<?[-=]{1,2}>?|[→↔]")
_OPENED = re.compile(r"[\[({][^\])}]*")
_BIPARTITE = re.compile(rb"% *bip\b")
_UNDIRECTED = re.compile(rb"(?:^|[\r\n])(?:# *undirected graph|% *sym\b)", re.IGNORECASE)
_NETWORKX_WEIGHT = re.compile(rb" \{[^\r\n]*?'weight': (?:np\.\w{1,20}\()?([^,)}\r\n]+)[^\r\n]*")
_NETWORKX_ATTRIBUTES = re.compile(rb" \{[^\r\n]*")
_SAY_WHICH = "say which with --header or --no-header (header=True or False)"


def read_edge_list(document: Document, choices: Choices) -> Edges:
    """Read rows of two nodes and perhaps a weight."""
    _, first_row = next(document.lines("#%"), (0, ""))
    if re.fullmatch(r"\S++ \S++ \{.*\}", first_row):
        content, weighted = _NETWORKX_WEIGHT.subn(rb" \1", document.content)
        document.content = _NETWORKX_ATTRIBUTES.sub(b" 1" if weighted else b"", content)
    try:
        return _read_somehow(document, choices)
    except InputError:
        if not document.fold_quoted_lines():
            raise
    return _read_somehow(document, choices)


def _read_somehow(document: Document, choices: Choices) -> Edges:
    rows = _sample(document)
    preamble = document.content[document.start : rows[0][0] if rows else None]
    if _BIPARTITE.match(preamble):
        cause = "KONECT numbers both sides of a bipartite graph from 1; renumber one side"
        raise document.error(0, f"{cause}, and delete this line")
    failures = []
    for separator in _separators([line for _, line in rows]):
        try:
            edges = _read(document, rows, separator, choices)
        except InputError as error:
            failures.append(error)
        else:
            return edges._replace(directed=not _UNDIRECTED.search(preamble))
    raise failures[0]


def _sample(document: Document) -> list[tuple[int, str]]:
    """The first rows, each with where it begins."""
    lines = islice(document.lines("#%"), 100 * _SAMPLED_ROWS)
    filled = ((at, uncommented(line) or line) for at, line in lines if line.strip(MARGIN + "|"))
    return list(islice(filled, _SAMPLED_ROWS))


def _separators(lines: list[str]) -> Iterator[str]:
    """The separators to try, the likelier first. The empty one stands for blanks."""
    headed = [mark for mark in _MARKS if lines and _header_shows(mark, lines)]
    for separator in headed or separators(lines, _MARKS):
        rows = [split_fields(line, separator) for line in lines]
        nodes = [node for row in rows if len(row) > 1 for node in row[:2]]
        if separator and any(map(_SEVERAL_IDS.fullmatch, nodes)):
            continue  # something else separates the nodes
        if separator == "," and all(map(_COMMAS_WITHIN_FIELDS.fullmatch, lines)):
            continue
        if separator == "\t" and not any(" " in node for node in nodes):
            yield ""
        yield separator
        return
    yield ""


def _header_shows(separator: str, lines: list[str]) -> bool:
    """Whether usual titles settle the separator, whatever other marks the names hold."""
    titles = split_fields(lines[0], separator)
    is_used = titling.has_usual_titles(titles) and separator in lines[-1]
    return is_used and not titles[0].endswith((",", ";"))


def _read(
    document: Document, rows: list[tuple[int, str]], separator: str, choices: Choices
) -> Edges:
    table = [list(map(normalize_name, split_fields(line, separator))) for _, line in rows]
    above = titling.rows_above_edges(table, choices.header)
    titles, sample = table[above - 1] if above else [], table[above:]
    if sample and not choices.names and (other := _other_format(titles, sample)):
        advice = "write two nodes a line, or give --names (names=True) if these are edges"
        raise document.error(rows[above][0], f"this looks like {other}; {advice}")
    layout = Layout(len(document.content), (TAIL, HEAD), "")
    if sample:
        start = rows[above][0]
        columns = titles
        if not titles and choices.header is None:
            columns = _commented_header(document, start, separator, len(sample[0]))
        layout = _layout(document, start, columns, sample, separator, choices)
    edges = read_rows(document, layout, choices)
    if (edges.names is not None or not sample) and (separator or not rows):
        _check_skipped_names(document, rows[above - 1][0] if above else 0, separator or ",")
    if titles and titling.repeats(titles, edges):
        advice = "delete its copies, or give --no-header (header=False) if they are edges"
        raise document.error(rows[above - 1][0], f"the header stands below too; {advice}")
    if choices.header is None and table:
        if titles:
            doubtful = titling.may_be_an_edge(titles, edges)
        elif titling.may_be_sizes(edges):
            cause = "may be an edge, or a header with the numbers of nodes and edges"
            raise document.error(rows[0][0], f"{cause}; {_SAY_WHICH}")
        else:
            doubtful = titling.may_be_titles(table[0], table[1:], edges)
        if doubtful:
            at = rows[max(above - 1, 0)][0]
            raise document.error(at, f"may be a header or an edge; {_SAY_WHICH}")
    return edges


def _commented_header(document: Document, start: int, separator: str, width: int) -> Fields:
    """The titles in a comment just above the rows, as NumPy and SNAP write them, if they matter."""
    first = max(document.start, start - _LONGEST_HEADER)
    above = document.content[first:start].rstrip()
    line = b"".join(above.splitlines()[-1:]).decode(errors="replace").lstrip().lstrip("#% ")
    titles = split_fields(line, separator)
    if len(titles) != width or titles[0].endswith(":") or not titling.reorders_columns(titles):
        return []
    if not titling.only_moves_weight(titles):
        advice = "remove its comment sign if so, or else give --no-header (header=False)"
        raise document.error(first + len(above) - 1, f"may give the columns' order; {advice}")
    return titles


def _check_skipped_names(document: Document, start: int, separator: str) -> None:
    """Refuse a comment that looks like a row. CSV has none, and a name may be a hashtag."""
    mark = re.escape(separator).encode()
    row = re.compile(rb"[#%%]([^\s#%%%s]++)%s([^\r\n%s]*+)" % (mark, mark, mark))
    signs = [at for sign in (b"#", b"%") if (at := document.content.find(sign, start)) >= 0]
    for found in document.at_line_starts(row, min(signs)) if signs else ():
        fields = [field.decode(errors="replace") for field in found.groups()]
        if not (titling.has_usual_titles(fields) or any(map(titling.names_a_role, fields))):
            cause = f"{document.quote(found.start(), found.end(1))} may be a name or a comment"
            advice = "put such names in quotes, and a space after the sign of a comment"
            raise document.error(found.start(), f"{cause}; {advice}")


def _other_format(titles: Fields, sample: list[Fields]) -> str | None:
    """Another way to write a graph, whose rows would pass for edges of a different one."""
    if any(len(row) < 2 for row in sample):
        return None
    if all(_ARROW.fullmatch(row[1]) for row in sample):
        return "a list of arrows"
    is_ragged = len(set(map(len, sample))) > 1 and min(map(len, sample)) > 2
    lists_ids = len({row[0] for row in sample}) == len(sample) and all(
        map(str.isdigit, chain(*sample))
    )
    if all(row[0].endswith(":") for row in sample) or (is_ragged and lists_ids and not titles):
        return "an adjacency list"
    if all(_OPENED.fullmatch(row[0]) for row in sample):
        return "a list in brackets"
    side = min(len(sample[0]), _SAMPLED_ROWS)
    diagonal = [without_point(row[k]) for k, row in enumerate(sample) if k < len(row)]
    is_bare = not titles and len(sample) == side > 2 and diagonal == ["0"] * side
    is_labelled = len(sample) > 1 and titles[1 : len(sample) + 1] == [row[0] for row in sample]
    return "an adjacency matrix" if is_bare or is_labelled else None


def _layout(
    document: Document,
    start: int,
    titles: Fields,
    sample: list[Fields],
    separator: str,
    choices: Choices,
) -> Layout:
    """Give each column its role, from the titles and the first rows, which begin at `start`."""
    first = sample[0]
    if len(first) < 2:
        raise document.error(start, "expected two nodes; a title or a comment must begin with #")
    tail, head, weight = (titled(titles, role) for role in (TAIL, HEAD, WEIGHT))
    if tail is None or head is None:
        if len(titles) > 2 and titles[0].lower() == "id" and weight != 2:
            cause = "'id' may number the rows or a node; title the nodes 'source' and 'target'"
            raise document.error(start, cause)
        spare = (weight, titled(titles, IGNORED)) if len(titles) > 2 else ()
        tail, head, *_ = (column for column in range(4) if column not in spare)
    roles = [IGNORED] * max(len(first), len(titles), tail + 1, head + 1)
    roles[tail], roles[head] = TAIL, HEAD
    if weight is None and choices.weighted:
        numeric = [k for k in range(max(tail, head) + 1, len(first)) if _is_numeric(sample, k)]
        if titles and len(numeric) > 1:
            advice = "title one of them 'weight', or give --unweighted (weighted=False)"
            raise document.error(start, f"several columns could be the weight; {advice}")
        weight = next(iter(numeric), None) if titles else 2 if len(first) > 2 else None
    weights: list[str] = []
    if choices.weighted and weight is not None and roles[weight] == IGNORED:
        roles[weight] = WEIGHT
        weights = [row[weight] for row in sample if weight < len(row)]
    expected = f"{len(roles)} fields, as on line {document.line_number(start)}"
    if not titles:
        expected += " (if that is a header, give --header)"
    nodes = kernels.NAMES if choices.names else kernels.IDS
    return Layout(start, tuple(roles), expected, separator, nodes=nodes, weights=_form(weights))


def _is_numeric(sample: list[Fields], column: int) -> bool:
    fields = [row[column] for row in sample if column < len(row) and row[column]]
    return 2 * sum(map(is_number, fields)) >= len(fields) > 0


def _form(weights: list[str]) -> int:
    """How to try the weights, judging by the first few."""
    if any("," in weight for weight in weights):
        return kernels.SPELLED
    return kernels.FLOAT if is_surely_decimal(".", weights) else kernels.WHOLE
