"""What the interpreted and the compiled engines have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from itertools import pairwise, starmap
from typing import TYPE_CHECKING, Any, NamedTuple

from clew._core.problem import State
from clew.search.results import Path

if TYPE_CHECKING:
    from clew._compile import Program

# How a slice of work ended.
RUNNING, PAUSED, FOUND, EXHAUSTED = range(4)
NEVER = 1 << 62
#: The parent of a start, and the end of any other chain of nodes.
NO_NODE = -1

# These fix the order in which A* expands nodes, which is the same in both kinds of engine.
#: The most nodes that it takes from its queue at once.
BATCH = 4096
#: With a heuristic, a batch gains a node for this many expansions per move of a path. A large batch
#: is quick, but it multiplies the work of a search that heads straight for the goal.
EXPANSIONS_PER_BATCH_NODE = 16
#: Of nodes whose cost plus estimate is one whole number below this, the least estimate goes first.
TIE_BREAK_BELOW = 1 << 30

#: Some states: a list of them or, in a compiled search, an array with a row of integers for each.
Block = Any


def progress_of(expanded: int, visited: int) -> int:
    """One measure of work. States that are found count a little, since one may have very many."""
    return 16 * expanded + visited


class Engine(ABC):
    """A search that can be done a slice at a time."""

    visited = 0
    expanded = 0
    #: None if the engine is interpreted.
    program: "Program | None" = None

    @property
    def progress(self) -> int:
        """How far it has come, even amid a slice."""
        return progress_of(self.expanded, self.visited)

    @abstractmethod
    def advance(self, effort: int) -> int:
        """Expand about `effort` states at most, and say how that ended."""

    @abstractmethod
    def lower_bound(self) -> Any:
        """A cost that no path can beat, as far as is known."""

    def sample(self) -> list[State]:
        """A few states, from all parts of the search so far."""
        return []

    def interpreted(self) -> "Engine | None":
        """An interpreted engine that goes on from where this compiled one gave up, if one can."""
        return None

    def bytes_to_grow(self) -> int:
        """What an interpreted engine may take at one stroke, as a dict does when it doubles."""
        return 0

    def close(self) -> None:  # noqa: B027
        """Let go of working memory. A BFS that has paused can still go on afterwards."""

    def describe(self, seconds: float) -> str:
        """Say how far the search is, for the progress line."""
        rate = self.visited / seconds
        return f"{self.visited:,} states, {rate:,.0f} a second, at distance {self.lower_bound()}"


class PathEngine(Engine):
    """A search for a path."""

    @abstractmethod
    def path(self) -> Path:
        """The answer, after `advance` has returned FOUND."""


class Portion(NamedTuple):
    """Some of an exploration's states, by how far it has got with them."""

    expanded: Block
    waiting: Block  # in the last layer that is known in full
    beyond: Block  # in the layer after that


def in_order(portions: Sequence[Portion]) -> tuple[list[Block], int]:
    """Line up the blocks of some portions as BFS numbers states, and count the expanded ones."""
    blocks = [block for kind in zip(*portions, strict=True) for block in kind]
    return blocks, sum(len(portion.expanded) for portion in portions)


class Explorer(Engine):
    """A search that goes layer by layer."""

    #: For each layer found in full, how many states lie in it or before it.
    ends: list[int]

    def lower_bound(self) -> int:
        return len(self.ends)

    @abstractmethod
    def portions(self) -> list[Portion]:
        """All the states found."""


class BFSEngine(Explorer, PathEngine):
    """BFS within one process, which numbers states in the order in which it finds them."""

    #: Pause as soon as this many layers beyond the starts are known.
    max_depth = NEVER
    #: Pause at the end of the first layer by which this many states are expanded.
    pause_at = NEVER
    #: The goal that was reached.
    found: State

    @abstractmethod
    def aim_at(self, other: Any) -> None:
        """Make a goal of every state that another search of the same kind finds."""

    @abstractmethod
    def path_to(self, state: State) -> Path:
        """The path by which a state was found."""

    @abstractmethod
    def block(self, first: int, last: int) -> Block:
        """The states with these numbers."""

    @abstractmethod
    def lister(self) -> Callable[[slice], list[State]]:
        """A function that lists the states in a slice of numbers, and keeps little else alive."""

    def path(self) -> Path:
        return self.path_to(self.found)

    def portions(self) -> list[Portion]:
        cuts = 0, self.expanded, self.ends[-1], self.visited
        return [Portion(*starmap(self.block, pairwise(cuts)))]


class AStarEngine(PathEngine):
    """A* or Dijkstra's algorithm, whose nodes also make a shortest-path tree.

    Nodes are numbered as they are made. A better way to a state makes a new node, and the old one
    becomes stale. In a tree, a way is also better if it costs the same and has an earlier start.
    """

    @abstractmethod
    def settled(self, below: Any) -> Sequence[int]:
        """The nodes that are not stale, and cost less than `below`."""

    @abstractmethod
    def find(self, state: State) -> int | None:
        """The newest node of a state. It raises OverflowError if it cannot tell."""

    @abstractmethod
    def states(self, nodes: Sequence[int]) -> list[State]:
        """The state of each node."""

    @abstractmethod
    def costs(self, nodes: Sequence[int]) -> list[Any]:
        """The cost of reaching each node."""

    @abstractmethod
    def parents(self, nodes: Sequence[int]) -> list[int]:
        """The node before each, or NO_NODE."""

    @abstractmethod
    def source(self, node: int) -> int:
        """The number of the start from which a node was reached."""

    @abstractmethod
    def predecessors(self, node: int) -> list[int]:
        """A node's parent, then all others that reach it as cheaply. None of them is stale."""

    def ancestors(self, node: int) -> Sequence[int]:
        """A node, its predecessors, theirs, and so on."""
        found, seen = [node], {node, NO_NODE}
        for each in found:
            for parent in self.predecessors(each):
                if parent not in seen:
                    seen.add(parent)
                    found.append(parent)
        return found

    @abstractmethod
    def path_to(self, node: int) -> Path:
        """The path by which a node was reached."""
