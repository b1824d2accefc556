"""Graphs and search trees in Graphviz's DOT language."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from clew._core.errors import InputError
from clew.backtrack import Trace
from clew.draw import colours
from clew.draw.documents import Dot
from clew.draw.text import legible, state_text
from clew.graph import Graph, Path, ShortestPathTree

_STYLE = f"""\
  graph [fontname="Helvetica"]
  node [fontname="Helvetica", shape=box, style="rounded,filled", height=0.35, width=0.4, \
color="{colours.FAINT}", fillcolor="{colours.GROUND}"]
  edge [fontname="Helvetica", fontsize=11, arrowsize=0.7, color="{colours.FAINT}"]
"""
_ON_THE_PATH = f'color="{colours.THREAD}", penwidth=2.5'
# In a label a backslash begins an escape, and an ampersand an HTML entity.
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
_PIECE = 2000  # characters; Graphviz reads at most 16 kB between two quotes


def dot(subject: Graph | ShortestPathTree | Trace, path: Path | None = None) -> Dot:
    """Write a graph, with any `path` marked, or the tree that `backtrack.trace` recorded.

    Nodes are numbered, and their names or states are labels. A tree's cut branches are coloured
    and labelled by the option that cut them. A graph's shortest-path tree is shown on that graph:
    each node has the colour of its nearest source, and so has the edge to its parent.

    >>> text = dot(Graph.from_pairs([("a", "b")], weights=[7])).text
    >>> [line.strip() for line in text.splitlines()[-4:-1]]
    ['0 [label="a"]', '1 [label="b"]', '0 -> 1 [label="7"]']
    """
    if path is not None and not (isinstance(path, Path) and isinstance(subject, Graph)):
        raise InputError("path must be a graph.Path, and goes with a Graph")
    if isinstance(subject, Graph):
        kind, lines = "digraph" if subject.directed else "graph", _graph_lines(subject, path)
    elif isinstance(subject, ShortestPathTree):
        kind, lines = "digraph" if subject.graph.directed else "graph", _territory_lines(subject)
    elif isinstance(subject, Trace):
        kind, lines = "digraph", _tree_lines(subject)
    else:
        raise InputError(
            "expected a Graph, its ShortestPathTree or a backtrack.Trace, "
            f"not {type(subject).__name__}"
        )
    return Dot("".join([f"{kind} {{\n", _STYLE, *lines, "}\n"]))


def _quoted(text: str) -> str:
    pieces = (text[at : at + _PIECE] for at in range(0, len(text) or 1, _PIECE))
    return " + ".join(f'"{piece.translate(_ESCAPES)}"' for piece in pieces)


def _graph_lines(graph: Graph, path: Path | None) -> Iterator[str]:
    route = [_position(graph, node) for node in path.nodes] if path else []
    steps = dict.fromkeys(pairwise(route), _ON_THE_PATH)
    return _styled_lines(graph, dict.fromkeys(route, _ON_THE_PATH), steps)


def _territory_lines(tree: ShortestPathTree) -> Iterator[str]:
    palette, nodes, steps = colours.distinct(), {}, {}
    for node in np.flatnonzero(tree.reached).tolist():
        colour = colours.named(palette[tree.nearest[node] % len(palette)])
        parent = tree.parents.item(node)
        nodes[node] = f'color="{colour}", fillcolor="{colour}50"' + ", peripheries=2" * (parent < 0)
        if parent >= 0:
            step = (node, parent) if tree.reverse else (parent, node)
            steps[step] = f'color="{colour}", penwidth=2.5'
    return _styled_lines(tree.graph, nodes, steps)


def _styled_lines(
    graph: Graph, node_styles: dict[int, str], step_styles: dict[tuple[int, int], str]
) -> Iterator[str]:
    for node, name in enumerate(graph.names):
        mark = f", {node_styles[node]}" if node in node_styles else ""
        yield f"  {node} [label={_quoted(legible(str(name)))}{mark}]\n"
    ends, weights = graph.edges()
    marks = {
        _cheapest_edge(graph, ends, weights, *step): mark for step, mark in step_styles.items()
    }
    labels = [None] * len(ends) if weights is None else weights.tolist()
    joint = "->" if graph.directed else "--"
    for edge, (tail, head, weight) in enumerate(zip(*ends.T.tolist(), labels, strict=True)):
        style = "" if weight is None else f'label="{weight}"'
        if edge in marks:
            style = f"{style}, {marks[edge]}".removeprefix(", ")
        yield f"  {tail} {joint} {head} [{style}]\n" if style else f"  {tail} {joint} {head}\n"


def _position(graph: Graph, node: Any) -> int:
    if node not in graph.names:
        raise InputError(f"path node {node!r} is not a node of the graph")
    return graph.names.index(node)


def _cheapest_edge(graph: Graph, ends: Any, weights: Any, tail: int, head: int) -> int:
    """Of the edges for this step, the one that a shortest path takes."""
    if not graph.directed:
        tail, head = sorted((tail, head))
    first, stop = bisect_left(ends[:, 0], tail), bisect_right(ends[:, 0], tail)
    edges = first + np.flatnonzero(ends[first:stop, 1] == head)
    if not len(edges):
        raise InputError(
            f"the graph has no edge from {graph.names[tail]!r} to {graph.names[head]!r}"
        )
    return int(edges[0 if weights is None else weights[edges].argmin()])


def _tree_lines(trace: Trace) -> Iterator[str]:
    yield "  ordering=out\n"
    if not trace.complete:
        yield f'  label="The first {len(trace.visits):,} states of a longer search"\n'
    for node, visit in enumerate(trace.visits):
        colour, _ = colours.OUTCOMES[visit.outcome]
        style = edge_style = ""
        if visit.outcome != "expanded":
            style = f', color="{colour}", fillcolor="{colour}30"'
        if visit.outcome not in ("expanded", "goal"):
            edge_style = f' [label="{visit.outcome}", color="{colour}", fontcolor="{colour}"]'
        style += ", peripheries=2" * visit.is_best
        yield f"  {node} [label={_quoted(state_text(visit.state))}{style}]\n"
        if visit.parent >= 0:
            yield f"  {visit.parent} -> {node}{edge_style}\n"
