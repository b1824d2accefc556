"""Graphs from files: telling the format, and building the graph."""

import re
from dataclasses import replace
from functools import partial

import numpy as np

from clew._core.checks import one_of
from clew._core.errors import InputError
from clew._core.garbage import collection_paused
from clew._core.messages import counted, shown
from clew.formats import adjacency, edge_lists, graphml, numbered_edges
from clew.formats.document import Document
from clew.formats.edge_columns import Choices, UnclearWeights
from clew.formats.edges import Edges, both_ways
from clew.formats.fields import normalize_name
from clew.formats.source import Source, name_of, read_content, suffix_of
from clew.graph import Graph, Nodes

MAX_BYTES = 2**31 - 1

_READERS = {
    "edges": edge_lists.read_edge_list,
    "adjacency": adjacency.read_adjacency_list,
    "matrix": adjacency.read_matrix,
    "graphml": graphml.read_graphml,
    "dimacs": numbered_edges.read_dimacs,
    "mtx": numbered_edges.read_matrix_market,
}
_SUFFIXES = {".mtx": "mtx", ".gr": "dimacs", ".graphml": "graphml", ".adjlist": "adjacency"}
# How the formats begin that are not read.
_OTHERS = {
    "TNTP": rb"\s*+(~.*+\s*+)*+<(NUMBER OF|END OF METADATA)",
    "Pajek": rb"\s*+(%.*+\s*+)*+\*(?i:network|vertices)\b",
    "GML": rb"\s*+((#|Creator|Version).*+\s*+)*+graph\s*\[",
    "DOT": rb"\s*+((//|#|/\*).*+\s*+)*+(strict\s+)?(di)?graph\b[^{\r\n]*\s*\{",
    "GEXF or other XML": rb"\s*<(\?xml|gexf)",
    "JSON": rb'\s*(\{\s*"|\[\s*[\[{])',
    "GDF": rb"nodedef>",
    "LEDA": rb"\s*+(#.*+\s*+)*+LEDA\.GRAPH",
    "UCINET DL": rb"(?i:dl[\s,]+n\s*=)",
    "TSPLIB": rb"NAME\s*:.*\s+(TYPE|COMMENT)\s*:",
    "SteinLib": rb"33D32945",
    "Parquet": rb"PAR1",
}


class GraphFile(Graph):
    """A `Graph` that also says how its file was read.

    Attributes:
        description: such as "187 nodes, 684 undirected edges, weights from column Weight".
        weight_column: the title or the number of the column that gave the weights, if one did.
        weight_doubt: why there are no weights, if `weighted=None` found them unclear.
    """

    description: str
    weight_column: str | None = None
    weight_doubt: str | None = None


def read_graph(
    source: Source,
    *,
    format: str | None = None,
    source_column: str | int | None = None,
    target_column: str | int | None = None,
    weight_column: str | int | None = None,
    directed: bool | None = None,
    weighted: bool | None = True,
    header: bool | None = None,
    names: bool = False,
    threads: int | None = None,
) -> GraphFile:
    r"""Read a graph from a file of up to 2 GiB once unpacked.

    The graph's names are the file's own: integers, in ascending order, if all are whole numbers,
    and otherwise strings, in order of appearance.

    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = (file := pathlib.Path(folder, "file.csv")).write_text("from,to,time\ninn,mill,2")
    ...     read_graph(file, weight_column="time").description
    '2 nodes, 1 directed edge, weights from column time'

    Args:
        format: "edges", "adjacency", "matrix", "graphml", "dimacs" or "mtx". By default the
            content tells, except for adjacency lists and matrices.
        source_column: a title, or a number from 1. By default, usual titles or the order tell.
        target_column: likewise.
        weight_column: likewise, or the name of an attribute of the edges.
        directed: by default true, unless the file says otherwise.
        weighted: false ignores weights, whatever they are; None, only if they are unclear.
        header: whether the first row is one, where that cannot be seen.
        names: take nodes as strings, even if most look like numbers.

    Raises:
        InputError: the file is damaged or ambiguous; the message names the line and the option.
    """
    columns = (source_column, target_column, weight_column)
    choices = Choices(format, *columns, weighted, header, names, threads, directed, "short ids")
    edges = _read(source, choices)
    if directed is not None and directed != edges.directed:
        edges = both_ways(edges) if directed else replace(edges, directed=False)
    ends, weights, nodes, directed = edges
    if nodes is None:
        graph = GraphFile.from_pairs(ends, weights, directed, threads=threads)
    else:
        graph = GraphFile.from_edges(ends, weights, None, directed, names=nodes, threads=threads)
    graph.description = f"{counted(graph.node_count, 'node')}, {edges.description}"
    graph.weight_column, graph.weight_doubt = edges.weight_column, edges.weight_doubt
    return graph


def read_edges(
    source: Source,
    *,
    format: str | None = None,
    source_column: str | int | None = None,
    target_column: str | int | None = None,
    weight_column: str | int | None = None,
    weighted: bool | None = True,
    header: bool | None = None,
    names: bool = False,
    threads: int | None = None,
) -> Edges:
    """Read what `read_graph` does, but as arrays in the file's order, and build no graph."""
    columns = (source_column, target_column, weight_column)
    return _read(source, Choices(format, *columns, weighted, header, names, threads))


def _read(source: Source, choices: Choices) -> Edges:
    one_of("format", choices.format, (None, *_READERS))
    if choices.weighted is False and choices.weight_column is not None:
        raise InputError("--weight-column (weight_column=) cannot go with --unweighted")
    document = Document(read_content(source, MAX_BYTES), name_of(source), limits_lines=False)
    format = choices.format or _format_of(document, suffix_of(source))
    read = _READERS[format]
    _, line, _ = numbered_edges.first_line(document, "#%")
    if format == "edges" and (row := edge_lists.NETWORKX_ROW.fullmatch(line[:10_000])):
        format, read = "NetworkX", partial(edge_lists.read_networkx, separator=row[1])
    has_attributes = format in ("graphml", "NetworkX")
    if format != "edges" and choices.columns not in ([], [choices.weight_column] * has_attributes):
        raise InputError(f"{document.name} is in {format} format, which has no columns to choose")
    with collection_paused():
        try:
            return read(document, choices)
        except UnclearWeights as doubt:
            if choices.weighted is not None or choices.weight_column is not None:
                raise InputError(str(doubt)) from None
            return replace(
                read(document, replace(choices, weighted=False)), weight_doubt=str(doubt)
            )


def _format_of(document: Document, suffix: str) -> str:
    head = document.content[document.start : 4096]
    if b"<graphml" in head:
        return "graphml"
    for name, pattern in _OTHERS.items():
        if re.match(pattern, head):
            raise InputError(
                f"{document.name} looks like {name}, which is not read; the formats are edge lists,"
                " adjacency lists and matrices, GraphML, DIMACS and Matrix Market"
                f" (--format {'|'.join(_READERS)})"
            )
    if re.match(rb"\s*%%?matrixmarket", head.lower()):
        return "mtx"
    _, line, _ = numbered_edges.first_line(document, numbered_edges.DIMACS_COMMENTS)
    if re.fullmatch(r"[pP]\s+[a-zA-Z]+\s+\d+\s+\d+", line):
        return "dimacs"
    return _SUFFIXES.get(suffix, "edges")


def read_pairs(source: Source) -> GraphFile:
    """Read pairs of tokens as POSIX `tsort` does, into a directed graph named by strings.

    Any blanks and line ends separate tokens, and a pair of equal tokens only declares a node.
    Bytes that are not UTF-8 are kept, in the manner of `os.fsdecode`. Two tokens that
    differ only invisibly, as by a non-breaking space, are refused.
    """
    from clew.formats.tokens import bounds, number_tokens, words_of

    document = Document(read_content(source, MAX_BYTES), name_of(source), limits_lines=False)
    next(document.lines(), None)  # which refuses what is not text
    text = np.frombuffer(document.content, np.uint8)
    spans = words_of(text, document.start)
    numbers, tokens = number_tokens(text, spans)
    if len(spans) % 2:
        cause = f"the number of tokens is odd: {shown(tokens[numbers[-1]])} has no partner"
        raise document.error(bounds(int(spans[-1]))[0], cause)
    firsts: dict[str, str] = {}
    for number, token in enumerate(() if "".join(tokens).isascii() else tokens):
        if (first := firsts.setdefault(normalize_name(token), token)) != token:
            cause = f"{shown(token, ascii)} looks like {shown(first, ascii)}; spell them alike"
            raise document.error(bounds(int(spans[(numbers == number).argmax()]))[0], cause)
    pairs = numbers.reshape(-1, 2)
    edges = pairs.compress(pairs[:, 0] != pairs[:, 1], axis=0)
    graph = GraphFile.from_edges(edges, names=Nodes.of(tokens))
    graph.description = f"{counted(len(tokens), 'token')}, {counted(len(edges), 'pair')}"
    return graph
