"""GraphML, through the standard library's XML parser.

NetworkX's reader is not used: it needs an extra, takes four times as long, refuses a mix of
directed and undirected edges, and reads just the first of several graphs without a word.
"""

from collections import defaultdict
from dataclasses import replace
from typing import Any
from xml.etree import ElementTree

import numpy as np

from clew._core.errors import InputError
from clew._core.messages import shown
from clew.formats.document import Document
from clew.formats.edge_columns import UNWEIGHTED, Choices, UnclearWeights, key_of, weight_attribute
from clew.formats.edges import Edges, named_edges, with_undirected
from clew.formats.fields import is_number, parse_number

_XML_BLOCK = 1 << 16


def read_graphml(document: Document, choices: Choices) -> Edges:
    """Read GraphML an element at a time, so that a large file never becomes a tree of objects."""
    file = _GraphML()
    try:
        file.parse(document)
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        cause = shown(str(error), str, 200)
        raise InputError(f"{document.name} cannot be read as GraphML: {cause}") from None
    # igraph makes up the ids n0, n1 and so on, and keeps the names in an attribute.
    if list(file.nodes) == [f"n{k}" for k in range(len(set(file.names.values()) - {""}))]:
        file.nodes, file.ends = file.names, [file.names[it] for it in file.ends]
    edges = named_edges(file.nodes.values(), file.ends, choices)
    lasts = file.defaults | {key: next(reversed(it.values())) for key, it in file.values.items()}
    numeric = [key for key, text in lasts.items() if is_number(text)]
    if (key := weight_attribute(list(lasts), numeric, document.name, choices)) is not None:
        default, weights = file.defaults.get(key, "1" if key_of(key) == "weight" else ""), []
        for row in range(len(edges.ends)):
            value = parse_number(file.values[key].get(row, default))
            if value is None or (isinstance(value, int) and abs(value) >= 2**63):
                source, target = map(shown, file.ends[2 * row : 2 * row + 2])
                cause = f"{document.name}: the edge from {source} to {target} has no number for"
                raise UnclearWeights(f"{cause} {key}; to ignore weights, give {UNWEIGHTED}")
            weights.append(value)
        edges = replace(edges, weights=np.array(weights), weight_column=key)
    return with_undirected(edges, np.array(file.undirected or [not file.directed]))


class _GraphML:
    """The nodes, the edges and their attributes, as graphml.graphdrawing.org defines them."""

    def __init__(self) -> None:
        self.nodes: dict[str, str] = {}
        self.names: dict[str, str] = {}
        self.ends: list[str] = []
        self.directed = False
        self.undirected: list[bool] = []
        #: By an attribute's name: its default, and its text for each edge that has it.
        self.defaults: dict[str, str] = {}
        self.values: dict[str, dict[int, str]] = defaultdict(dict)
        self._titles: dict[str, str] = {}

    def parse(self, document: Document) -> None:
        graph, content = None, document.content
        parser: Any = ElementTree.XMLPullParser(("start", "end"))
        for at in range(max(content.find(b"<"), 0), len(content), _XML_BLOCK):
            parser.feed(content[at : at + _XML_BLOCK])
            for event, element in parser.read_events():
                tag = element.tag.rpartition("}")[2]
                if event == "end":
                    self._take(tag, element)
                elif tag == "hyperedge" or (tag == "graph" and graph is not None):
                    raise ValueError("it has hyperedges, or several graphs, or nested ones")
                elif tag == "graph":
                    graph, self.directed = element, element.get("edgedefault") == "directed"
            if graph is not None:
                graph.clear()
        parser.close()
        if graph is None:
            raise ValueError("it holds no graph")

    def _take(self, tag: str, element: ElementTree.Element) -> None:
        if tag == "key" and element.get("for", "all") in ("edge", "all"):
            key = element.get("id", "")
            self._titles[key] = title = element.get("attr.name", key)
            if default := element.findtext("{*}default", "").strip():
                self.defaults[title] = default
        elif tag == "node":
            self.names[self._node(element, "id")] = element.findtext("*[@key='v_name']", "")
        elif tag == "edge":
            for data in element:
                if (key := data.get("key", "")) and (text := (data.text or "").strip()):
                    self.values[self._titles.get(key, key)][len(self.undirected)] = text
            self.ends += self._node(element, "source"), self._node(element, "target")
            self.undirected.append(element.get("directed", self.directed) in (False, "false", "0"))

    def _node(self, element: ElementTree.Element, role: str) -> str:
        if (name := element.get(role)) is None:
            raise ValueError(f"a node or an edge has no {role}")
        return self.nodes.setdefault(name, name)
