"""Connected and strongly connected components."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew._core.display import Pictured, Subject
from clew._core.slabs import slabs
from clew.graph import tarjan, union_find
from clew.graph.arguments import checked
from clew.graph.csr import grouped
from clew.graph.model import Graph
from clew.graph.nodes import Nodes


class Components(Pictured):
    """A graph's components, numbered from 0 in order of their first node.

    >>> parts = components(Graph.from_pairs([("a", "b"), ("c", "d"), ("e", "a")]))
    >>> parts.count, parts.labels.tolist(), parts.sizes.tolist(), parts.groups()
    (2, [0, 0, 1, 1, 0], [3, 2], [['a', 'b', 'e'], ['c', 'd']])
    """

    def __init__(self, labels: NDArray[np.int32], count: int, names: Nodes) -> None:
        #: Each node's component, in line with `Graph.names`.
        self.labels = labels
        self.count = count
        self._names = names

    @cached_property
    def sizes(self) -> NDArray[np.intp]:
        """The number of nodes in each component."""
        sizes = np.zeros(self.count, np.intp)
        for slab in slabs(self.labels.shape):
            np.add.at(sizes, self.labels[slab], 1)
        return sizes

    def groups(self) -> list[list[Any]]:
        """The nodes of each component."""
        starts, members = grouped(self.labels, self.count)
        return self._names._split(members, starts)

    def __repr__(self) -> str:
        return f"Components(count={self.count}, largest={self.sizes.max(initial=0)})"

    def _subject(self) -> Subject:
        return "components", self


def components(graph: Graph, *, threads: int | None = None) -> Components:
    """The pieces that the graph falls into, with the direction of edges ignored. About O(n + m).

    It is quicker once `Graph.reversed` exists. `threads` share a large graph, and never change the
    answer.

    >>> components(Graph.from_edges([[0, 1], [2, 1]], n=4))
    Components(count=2, largest=3)
    """
    found = union_find.label(checked(graph)._arcs, graph._back_if_built, threads)
    return Components(*found, graph.names)


def strong_components(graph: Graph, *, sort: bool = True) -> Components:
    """The largest sets of nodes that can all reach each other. O(n + m).

    With `sort=False` they are numbered as Tarjan's algorithm finishes them, so that no edge leads
    to a component with a higher number.

    >>> g = Graph.from_edges([[0, 1], [1, 0], [1, 2]])
    >>> strong_components(g).labels.tolist(), strong_components(g, sort=False).labels.tolist()
    ([0, 0, 1], [1, 1, 0])
    """
    if not checked(graph).directed:
        return components(graph, threads=1)
    label = tarjan.label if sort else tarjan.label_as_finished
    return Components(*label(graph._arcs), graph.names)
