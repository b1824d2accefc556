"""Shortest-path trees: the distance to every state, and all the best ways there."""

from collections.abc import Callable, ItemsView, Iterator, Mapping, Sequence, ValuesView
from functools import cached_property, partial
from math import inf
from typing import TYPE_CHECKING, Any

from clew._core.errors import InputError
from clew._core.garbage import collection_paused
from clew._core.path_tree import PathTree, checked_limit
from clew._core.problem import AnyOf, Moves, State
from clew._core.stats import Stats
from clew._run.limits import Budget
from clew.search.driver import Driver
from clew.search.engine.base import NO_NODE, AStarEngine
from clew.search.interpreted import InterpretedAStar
from clew.search.problem import Problem, checked_cost, checked_problem
from clew.search.results import Path

if TYPE_CHECKING:
    from clew._compile import Program

#: Looking one state up in a compiled search takes as long as putting this many in a dict.
_STATES_PER_LOOK_UP = 100


def shortest_path_tree(
    start: State | Mapping[State, Any],
    moves: Moves,
    weighted: bool = False,
    limit: Any = None,
    *,
    labelled: bool = False,
    key: Callable[[State], Any] | None = None,
    time_limit: float | None = None,
    memory_limit: float | None = None,
    threads: int | None = None,
    compile: bool | None = None,
    progress: bool = False,
    stats: Stats | None = None,
) -> "ShortestPathTree":
    """Find the distance to every state that can be reached, and all shortest paths to each.

    >>> def moves(x):
    ...     yield x + 1, 1
    ...     yield 2 * x, 2
    >>> tree = shortest_path_tree(1, moves, weighted=True, limit=6)
    >>> tree.distance(8), tree.count_paths(8), tree.path(8).states
    (5, 2, [1, 2, 4, 8])
    >>> tree.distance(100) is None
    True

    The other options mean what they do for `shortest_path`.

    Args:
        start: a state, an `AnyOf` of several, or a dict that gives each a starting cost. Of equally
            near starts, the first listed wins.
        limit: the greatest distance wanted. Nothing beyond it is searched.

    Raises:
        LimitReached: its `partial` is the tree of the states whose distances are final.
    """
    states = AnyOf(*start) if isinstance(start, Mapping) else start
    problem = checked_problem(states, moves, labelled=labelled, weighted=weighted, key=key)
    number = checked_limit(limit)
    problem.has_costs, problem.limit = True, number if limit in (None, number) else limit
    _set_starts(problem, start if isinstance(start, Mapping) else None)
    budget = Budget(time_limit, memory_limit, progress)
    driver: Driver[AStarEngine] = Driver(problem, budget, threads, compile, stats)

    def compiled(program: "Program") -> AStarEngine:
        from clew.search.astar import CompiledAStar
        from clew.search.engine.kernel_program import Context

        return CompiledAStar(Context(problem, program, budget, threads))

    def tree_so_far(engine: AStarEngine | None) -> ShortestPathTree:
        engine = engine or InterpretedAStar(problem)
        return ShortestPathTree(problem, engine, engine.lower_bound())

    with driver.reporting(tree_so_far):
        if not problem.starts:
            return tree_so_far(None)
        engine, _ = driver.run(partial(InterpretedAStar, problem), compiled)
        return ShortestPathTree(problem, engine, inf)


def _set_starts(problem: Problem, costs: Mapping[State, Any] | None) -> None:
    """Keep the cheapest start with each key, if it lies within the limit."""
    if costs is None:
        problem.start_costs = (0,) * len(problem.starts)
        return
    cheapest: dict[Any, tuple[State, Any]] = {}
    for key, (state, given) in zip(problem.keys(costs), costs.items(), strict=True):
        if (cost := checked_cost(given, "the start", state)) == inf:
            raise InputError(f"the start {state!r} costs inf; a starting cost must be finite")
        if cost <= problem.limit and (key not in cheapest or cost < cheapest[key][1]):
            cheapest.pop(key, None)
            cheapest[key] = state, cost
    problem.starts = tuple(state for state, _ in cheapest.values())
    problem.start_costs = tuple(cost for _, cost in cheapest.values())


class ShortestPathTree(PathTree[int, Path]):
    """The shortest paths from some starts to all the states that they reach.

    Attributes:
        distances: a read-only mapping from each state reached to its distance.
        parents: a read-only mapping from each to the state before it on its `path`, or to None.
    """

    def __init__(self, problem: Problem, engine: AStarEngine, below: Any) -> None:
        self._problem, self._engine = problem, engine
        settled = _Settled(problem, engine, below)
        self._nodes = _StateMapping(settled, lambda nodes: list(map(int, nodes)))
        self.distances: Mapping[State, Any] = _StateMapping(settled, engine.costs)
        self.parents: Mapping[State, State | None] = _StateMapping(
            settled, partial(_parent_states, engine)
        )

    def distance(self, end: State, /) -> Any:
        """The cost of a shortest path to `end`, or None if it is not reached."""
        return self.distances.get(end)

    def path(self, end: State, /) -> Path | None:
        """A shortest path from the nearest start to `end`, or None if it is not reached."""
        node = self._reached_node(end)
        return None if node is None else self._engine.path_to(node)

    def source(self, end: State, /) -> State | None:
        """The start nearest to `end`, or None if it is not reached."""
        node = self._reached_node(end)
        return None if node is None else self._problem.starts[self._engine.source(node)]

    def states_on_paths(self, end: State, /) -> set[State]:
        """The states that lie on any shortest path to `end`, however many such paths there are.

        >>> tree = shortest_path_tree(0, lambda x: [x + 2, x + 3], limit=2)
        >>> sorted(tree.states_on_paths(5))
        [0, 2, 3, 5]
        """
        node = self._reached_node(end)
        if node is None:
            return set()
        with collection_paused():
            return set(self._engine.states(self._engine.ancestors(node)))

    def __repr__(self) -> str:
        return f"ShortestPathTree(states={len(self.distances)})"

    def _reached_node(self, end: State) -> int | None:
        return self._nodes.get(end)

    def _predecessors(self, node: int) -> list[int]:
        return [parent for parent in self._engine.predecessors(node) if parent != NO_NODE]

    def _is_root(self, node: int) -> bool:
        return NO_NODE in self._engine.predecessors(node)

    def _path_along(self, nodes: list[int]) -> Path:
        states, (first, last) = (
            self._engine.states(nodes),
            self._engine.costs([nodes[0], nodes[-1]]),
        )
        if self._problem.labelled or self._problem.key is not None:
            return self._problem.replayed(states, first, by_key=True)
        return Path(states, last)

    def _name_of(self, node: int) -> object:
        return self._engine.states([node])[0]


def _parent_states(engine: AStarEngine, nodes: Sequence[int]) -> list[State | None]:
    parents = engine.parents(nodes)
    states = engine.states(parents)
    return [None if node == NO_NODE else state for node, state in zip(parents, states, strict=True)]


class _Settled:
    """The nodes of an engine that cost less than `below`. Their states are made only on demand."""

    def __init__(self, problem: Problem, engine: AStarEngine, below: Any) -> None:
        self.problem, self.engine, self._below = problem, engine, below

    @cached_property
    def nodes(self) -> Sequence[int]:
        return self.engine.settled(self._below)

    @cached_property
    def states(self) -> list[State]:
        return self.engine.states(self.nodes)

    def find(self, state: State) -> int | None:
        node = self.engine.find(state)
        if node is None or (self._below < inf and self.engine.costs([node])[0] >= self._below):
            return None
        return node


class _StateMapping(Mapping[State, Any]):
    """Maps each settled state to something of its node. After many look-ups it makes a dict."""

    def __init__(self, settled: _Settled, values_of: Callable[[Sequence[int]], list[Any]]) -> None:
        self._settled, self._values_of = settled, values_of
        self._look_ups_left = 1 + settled.engine.visited // _STATES_PER_LOOK_UP
        self._by_key: dict[Any, Any] = {}

    def __getitem__(self, state: State) -> Any:
        if isinstance(state, AnyOf):
            raise InputError("a tree answers for one state at a time, not for an AnyOf")
        key_of = self._settled.problem.key_of
        key = state if key_of is None else key_of(state)
        try:
            return self._by_key[key]
        except KeyError:
            if self._by_key:
                raise KeyError(state) from None
        except TypeError as error:
            raise InputError(f"a state must be hashable, as tuples are: {error}") from None
        self._look_ups_left -= 1
        if self._look_ups_left > 0:
            try:
                if (node := self._settled.find(state)) is None:
                    raise KeyError(state)
                return self._values_of([node])[0]
            except OverflowError:  # it has no compiled form, yet may equal a state that has
                pass
        keys = self._settled.problem.keys(self._settled.states)
        self._by_key = dict(zip(keys, self._all_values(), strict=True))
        return self._by_key[key]

    def _all_values(self) -> list[Any]:
        return self._values_of(self._settled.nodes)

    def __iter__(self) -> Iterator[State]:
        return iter(self._settled.states)

    def __len__(self) -> int:
        return len(self._settled.nodes)

    def values(self) -> ValuesView[Any]:
        return _Values(self)

    def items(self) -> ItemsView[State, Any]:
        return _Items(self)

    def __repr__(self) -> str:
        return (
            repr(dict(self.items())) if len(self) <= 8 else f"<a mapping of {len(self):,} states>"
        )


class _Values(ValuesView[Any]):
    _mapping: _StateMapping

    def __iter__(self) -> Iterator[Any]:
        return iter(self._mapping._all_values())


class _Items(ItemsView[State, Any]):
    _mapping: _StateMapping

    def __iter__(self) -> Iterator[tuple[State, Any]]:
        return zip(self._mapping, self._mapping._all_values(), strict=True)
