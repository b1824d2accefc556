"""Graphs from files: edge lists, DIMACS, Matrix Market, and the pairs that `tsort` reads."""

import re
from dataclasses import replace

import numpy as np

from clew._core.messages import shown
from clew.formats.document import Document
from clew.formats.edge_lists import read_edge_list
from clew.formats.fields import normalize_name
from clew.formats.row_kernels import COUNTED, FLOAT, HEAD, IGNORED, TAG, TAIL, WEIGHT, WHOLE
from clew.formats.rows import Choices, Edges, Layout, read_rows
from clew.formats.source import Source, suffix_of
from clew.formats.tokens import bounds, number_tokens, words_of
from clew.graph import Graph
from clew.graph.nodes import Numbers, named

MAX_DECLARED_NODES = 100_000_000

_PROBLEM_LINE = re.compile(r"p\s+(sp|edges?|col)\s+(\d{1,30})\s+(\d{1,30})", re.ASCII | re.I)
_SIZE_LINE = re.compile(r"(\d{1,30})\s+(\d{1,30})\s+(\d{1,30})", re.ASCII)
_DIMACS_COMMENTS = "cC#%"
# Lines of the clique and colouring format that describe nodes, the generator or a solution.
_DIMACS_EXTRAS = "ndvxsbl"
# SciPy adds unsigned integers to the standard's fields.
_VALUES_AN_ENTRY = {"pattern": 0, "complex": 2} | dict.fromkeys(
    ("integer", "unsigned-integer", "real", "double"), 1
)


def read_graph(
    source: Source,
    *,
    directed: bool | None = None,
    weighted: bool = True,
    header: bool | None = None,
    names: bool = False,
    threads: int | None = None,
) -> Graph:
    """Read an edge list, a DIMACS file or a Matrix Market file, of up to 2 GiB once unpacked.

    The content tells the format. The graph's names are the file's own: integers, in ascending
    order, if all are whole numbers, and otherwise strings, in order of appearance.

    The graph is directed unless the file or `directed` says otherwise. `weighted=False` ignores
    weights, whatever they are. `header` says whether an edge list's first row is one, where that
    cannot be seen. `names=True` takes its nodes as strings, even if most look like numbers.

    Raises:
        InputError: the file is damaged or ambiguous; the message names the line.
    """
    edges = _read(source, Choices(weighted, header, names, threads, narrow=True))
    ends, weights = edges.ends, edges.weights
    if directed is None:
        directed = edges.directed
    elif directed and not edges.directed:
        apart = ends[:, 0] != ends[:, 1]
        ends = np.concatenate((ends, ends[apart, ::-1]))
        weights = None if weights is None else np.concatenate((weights, weights[apart]))
    if edges.names is None:
        return Graph.from_pairs(ends, weights, directed, threads=threads)
    return Graph.from_edges(ends, weights, directed=directed, names=edges.names, threads=threads)


def read_edges(
    source: Source,
    *,
    weighted: bool = True,
    header: bool | None = None,
    names: bool = False,
    threads: int | None = None,
) -> Edges:
    """Read what `read_graph` does, but as arrays in the file's order, and build no graph."""
    return _read(source, Choices(weighted, header, names, threads))


def _read(source: Source, choices: Choices) -> Edges:
    document, suffix = Document(source), suffix_of(source)
    _, first_line = next(document.lines(), (0, ""))
    if re.match(r"%%?matrixmarket", first_line.lower()) or suffix == ".mtx":
        return _matrix_market(document, choices)
    _, after_comments = next(document.lines(_DIMACS_COMMENTS), (0, ""))
    if re.fullmatch(r"[pP]\s+[a-zA-Z]+\s+\d+\s+\d+", after_comments) or suffix == ".gr":
        return _dimacs(document, choices)
    return read_edge_list(document, choices)


def read_pairs(source: Source) -> Graph:
    """Read pairs of tokens as POSIX `tsort` does, into a directed graph named by strings.

    Any blanks and line ends separate tokens, and a pair of equal tokens only declares a node.
    Bytes that are not UTF-8 are kept, in the manner of `os.fsdecode`. Two tokens that
    differ only invisibly, as by a non-breaking space, are refused.
    """
    document = Document(source)
    spans = words_of(document.text, document.start)
    if len(spans) % 2:
        raise document.blame(spans[-1], "the number of tokens is odd: {} has no partner")
    numbers, distinct, lines = number_tokens(document.text, spans)
    tokens = lines.decode(errors="surrogateescape").split("\n")[:-1]
    if not lines.isascii():
        firsts: dict[str, str] = {}
        for token, piece in zip(tokens, distinct, strict=True):
            if (first := firsts.setdefault(normalize_name(token), token)) != token:
                cause = f"{shown(token, ascii)} looks like {shown(first, ascii)}; spell them alike"
                raise document.error(bounds(int(piece))[0], cause)
    pairs, names = numbers.reshape(-1, 2), named(tokens)
    return Graph.from_edges(pairs.compress(pairs[:, 0] != pairs[:, 1], axis=0), names=names)


def _dimacs(document: Document, choices: Choices) -> Edges:
    at, line = next(document.lines(_DIMACS_COMMENTS), (len(document.content), ""))
    problem = _PROBLEM_LINE.fullmatch(line)
    if problem is None:
        raise document.error(at, "expected DIMACS's problem line, 'p sp N M' or 'p edge N M'")
    start, n, m = document.line_end(at), int(problem[2]), int(problem[3])
    if problem[1].lower() == "sp":
        roles = (TAG, TAIL, HEAD, WEIGHT if choices.weighted else IGNORED)
        layout = Layout(start, roles, "'a FROM TO WEIGHT'", comments=_DIMACS_COMMENTS, tag="a")
    else:
        skipped = _DIMACS_COMMENTS + _DIMACS_EXTRAS
        layout = Layout(start, (TAG, TAIL, HEAD), "'e NODE NODE'", comments=skipped, tag="e")
    return _declared(document, layout, at, (n, m), choices)._replace(directed=layout.tag == "a")


def _matrix_market(document: Document, choices: Choices) -> Edges:
    at, banner = next(document.lines(), (0, ""))
    words = banner.lower().lstrip("%").split()
    if len(words) != 5 or words[:2] != ["matrixmarket", "matrix"]:
        raise document.error(at, "expected '%%MatrixMarket matrix coordinate FIELD SYMMETRY'")
    form, field, symmetry = words[2:]
    values = _VALUES_AN_ENTRY.get(field)
    if form != "coordinate":
        raise document.error(at, f"a graph needs the coordinate format, not {shown(form)}")
    if values is None or symmetry not in ("general", "symmetric", "skew-symmetric", "hermitian"):
        raise document.error(at, f"Matrix Market has no {shown(f'{field} {symmetry}')} matrices")
    if choices.weighted and values and (field == "complex" or symmetry == "skew-symmetric"):
        cause = f"{field} {symmetry} entries cannot be weights; give --unweighted (weighted=False)"
        raise document.error(at, cause)
    at, line = next(document.lines("%"), (len(document.content), ""))
    size = _SIZE_LINE.fullmatch(line)
    if size is None:
        raise document.error(at, "expected the size line, 'ROWS COLUMNS ENTRIES'")
    n, columns, m = map(int, size.groups())
    if n != columns:
        raise document.error(at, f"a graph needs a square matrix, not {n} × {columns}")
    roles = (TAIL, HEAD, *[WEIGHT if choices.weighted else IGNORED] * values)
    expected = f"'ROW COLUMN{' VALUE' * values}'"
    weights = FLOAT if field in ("real", "double") else WHOLE
    layout = Layout(document.line_end(at), roles, expected, weights=weights)
    return _declared(document, layout, at, (n, m), choices)._replace(directed=symmetry == "general")


def _declared(
    document: Document, layout: Layout, at: int, size: tuple[int, int], choices: Choices
) -> Edges:
    """Read rows whose numbers of nodes and edges were promised by the line at `at`."""
    n, m = size
    if n > MAX_DECLARED_NODES:
        raise document.error(at, f"{n:,} nodes are over the limit of {MAX_DECLARED_NODES:,}")
    edges = read_rows(document, replace(layout, nodes=COUNTED, n=n), choices)
    if len(edges.ends) != m:
        raise document.error(at, f"promises {m:,} edges, but the file has {len(edges.ends):,}")
    return edges._replace(names=Numbers(np.arange(1, n + 1)))
