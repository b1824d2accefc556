"""What the shortest-path trees of grids, graphs and move functions have in common.

A step is *tight* if the distance at its start plus its cost equals the distance at its end. The
shortest paths are the chains of tight steps, so they can be counted and listed from the distances.
"""

import math
import operator
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Iterator
from typing import Any, Generic, TypeVar

from clew._core.checks import not_negative
from clew._core.errors import InputError

Node = TypeVar("Node", bound=Hashable)
Path = TypeVar("Path")


def checked_limit(limit: Any) -> float:
    """Check a `limit=` argument. A whole number stays exact, and None becomes infinity.

    >>> checked_limit(None), checked_limit(2**60 + 1), checked_limit(2.5)
    (inf, 1152921504606846977, 2.5)
    """
    if limit is None:
        return math.inf
    number = not_negative("limit", limit)
    try:
        return operator.index(limit)
    except TypeError:
        return number


class PathTree(ABC, Generic[Node, Path]):
    """Counts and lists shortest paths. A node is whatever a subclass uses to stand for a place."""

    __slots__ = ()

    @abstractmethod
    def _reached_node(self, end: Any) -> Node | None:
        """Check a caller's cell, node or state, and give its node, or None if it is not reached."""

    @abstractmethod
    def _predecessors(self, node: Node) -> Iterable[Node]:
        """Give the nodes from which a tight step leads here, in a fixed order. Some may repeat."""

    @abstractmethod
    def _is_root(self, node: Node) -> bool:
        """Tell whether a node is a source whose distance is its starting cost."""

    @abstractmethod
    def _path_along(self, nodes: list[Node]) -> Path:
        """Make the path through these nodes, which are listed from the source outwards."""

    @abstractmethod
    def _name_of(self, node: Node) -> object:
        """Give the cell, node or state as the caller knows it, for a message."""

    def count_paths(self, end: Any, /) -> int:
        """Count the shortest paths between `end` and its nearest sources, exactly.

        Paths differ if they pass through different places. The count is 0 if `end` is not reached.

        Raises:
            InputError: a cycle that costs nothing lies on the way, so the paths are endless.
        """
        node = self._reached_node(end)
        if node is None:
            return 0
        before = self._paths_to(node)
        uses = dict.fromkeys(before, 0)
        for parents in before.values():
            for parent in parents:
                uses[parent] += 1
        counts: dict[Node, int] = {}
        for here, parents in before.items():
            count = int(self._is_root(here))
            for parent in parents:
                uses[parent] -= 1
                # A count may have thousands of digits, so each is dropped after its last use.
                count += counts[parent] if uses[parent] else counts.pop(parent)
            counts[here] = count
        return counts[node]

    def all_paths(self, end: Any, /) -> Iterator[Path]:
        """Give the paths that `count_paths` counts, one at a time.

        Raises:
            InputError: a cycle that costs nothing lies on the way. This is raised by the call.
        """
        node = self._reached_node(end)
        return iter(()) if node is None else self._each_path(node, self._paths_to(node))

    def _paths_to(self, end: Node) -> dict[Node, tuple[Node, ...]]:
        """Map each node on a shortest path to `end` to its predecessors, in topological order."""
        finished: dict[Node, tuple[Node, ...]] = {}
        unfinished: dict[Node, tuple[Node, ...]] = {}  # the depth-first search's current path
        stack = [end]
        while stack:
            node = stack[-1]
            if node in unfinished:
                finished[stack.pop()] = unfinished.pop(node)
            elif node in finished:
                stack.pop()
            else:
                unfinished[node] = parents = tuple(dict.fromkeys(self._predecessors(node)))
                for parent in parents:
                    if parent in unfinished:
                        raise InputError(
                            f"a cycle through {self._name_of(parent)!r} costs nothing,"
                            " so the shortest paths are endless"
                        )
                    if parent not in finished:
                        stack.append(parent)
        return finished

    def _each_path(self, end: Node, before: dict[Node, tuple[Node, ...]]) -> Iterator[Path]:
        nodes: list[Node] = []
        stack = [(end, 0)]
        while stack:
            node, depth = stack.pop()
            nodes[depth:] = [node]
            if self._is_root(node):
                yield self._path_along(nodes[::-1])
            stack.extend((parent, depth + 1) for parent in reversed(before[node]))
