"""DOT, as Graphviz itself reads it where that is installed."""

import re
import shutil
from xml.etree import ElementTree

import pytest

from clew import InputError, backtrack, draw, graph

needs_graphviz = pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz's dot on PATH")
NAMES = ['a"]; b -> c [x="', "back\\", "\\N\\n", "<b>&amp;</b>", "node", "é 中", "a:b", "{x|y}"]


def edges_of(dot):
    return re.findall(r'^  (\d+) -[->] (\d+)(?: \[label="(.*?)")?(.*penwidth)?', dot.text, re.M)


def texts_of(dot):
    return [it.text for it in ElementTree.fromstring(dot._repr_svg_()).findall(".//{*}text")]


@needs_graphviz
def test_names_and_states_stay_text():
    network = graph.Graph.from_pairs([], nodes=[*NAMES, "\0\n\udcff", "é" * 9000])
    assert texts_of(draw.dot(network)) == [*NAMES, "\\x00\\n\\udcff", "é" * 9000]
    walk = backtrack.trace("root", lambda state: NAMES * (state == "root"), "none")
    assert texts_of(draw.dot(walk)) == ["root", *NAMES]


def test_an_undirected_edge_is_written_once_and_repeats_are_kept():
    edges, weights = [[1, 0], [0, 1], [1, 1], [1, 1], [2, 1]], [5, 3, 7, 8, 2**60]
    network = graph.Graph.from_edges(edges, weights, directed=False)
    dot = draw.dot(network, graph.shortest_path(network, 2, 0))
    assert dot.text.startswith("graph {")
    assert sorted((*it[:3], bool(it[3])) for it in edges_of(dot)) == [
        ("0", "1", "3", True),
        ("0", "1", "5", False),
        ("1", "1", "7", False),
        ("1", "1", "8", False),
        ("1", "2", str(2**60), True),
    ]


def test_a_shortest_path_tree_colours_territories_and_their_edges():
    network = graph.Graph.from_edges([[1, 0], [1, 2], [3, 2], [0, 4]], [1, 5, 1, 1])
    text = draw.dot(graph.shortest_path_tree(network, [0, 2], reverse=True)).text
    colour = dict(re.findall(r'^  (\d|\d -> \d) \[label="\d", color="(#\w+)"', text, re.MULTILINE))
    assert colour.keys() == {"0", "1", "2", "3", "1 -> 0", "3 -> 2"}
    assert colour["0"] == colour["1"] == colour["1 -> 0"] != colour["2"] == colour["3 -> 2"]


def test_cut_branches_name_their_pruning():
    walk = backtrack.trace(2, lambda x: [x - 2, x - 3], 0, prune=lambda x: x < 0)
    assert [it[:3] for it in edges_of(draw.dot(walk))] == [("0", "1", ""), ("0", "2", "prune")]


def test_bad_input():
    with pytest.raises(InputError, match="expected a Graph"):
        draw.dot([(0, 1)])
    with pytest.raises(InputError, match="no edge from 1 to 0"):
        draw.dot(graph.Graph.from_edges([[0, 1]]), graph.Path([1, 0], 1))
