"""The best path that can be found in the time given: beam searches of doubling width.

A beam search goes layer by layer, and keeps only the `width` most promising children of each. Every
round drops what cannot beat the best path so far. Any better path must pass through a child that
the round dropped for want of room, so the least total among those is a lower bound.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf
from time import monotonic
from typing import TYPE_CHECKING, Any

from clew._core.errors import LimitReached
from clew._core.problem import Moves, State, Test
from clew._core.stats import Stats
from clew._run.limits import Budget
from clew._run.padding import spread
from clew.search.driver import Driver
from clew.search.engine.base import EXHAUSTED, NO_NODE, RUNNING, Engine
from clew.search.interpreted import COST, STATE, Interpreted, Node, Statuses, path_through
from clew.search.problem import Problem, checked_problem
from clew.search.results import AnytimePath, Path, Unfinished

if TYPE_CHECKING:
    from clew._compile import Program

#: A narrow beam can wander for ever, so a round ends this many layers after it first drops a child.
_FIRST_PATIENCE = 256
#: Where moves differ in cost, rounds take turns to give the cost so far little weight, and full.
_COST_WEIGHTS = (2.0**-10, 1.0)


def anytime_path(
    start: State,
    moves: Moves,
    goal: State | Test,
    *,
    heuristic: Callable[[State], Any] | None = None,
    time_limit: float | None = None,
    weighted: bool = False,
    labelled: bool = False,
    key: Callable[[State], Any] | None = None,
    memory_limit: float | None = None,
    threads: int | None = None,
    compile: bool | None = None,
    progress: bool = False,
    stats: Stats | None = None,
) -> AnytimePath | None:
    """Find as short a path as the limits allow, or return None if there is proved to be none.

    It ends early if the path is proved shortest. The arguments are those of `shortest_path`. If
    `heuristic` ever overestimates, the path is still true, but `lower_bound` and `optimal` may
    not be.

    >>> def moves(x):
    ...     return [x - 1, x + 1, x + 10]
    >>> found = anytime_path(0, moves, 38, heuristic=lambda x: abs(38 - x) // 10, time_limit=5)
    >>> found.cost, found.lower_bound, found.optimal
    (6, 6, True)

    Raises:
        LimitReached: a limit came before any path. Its `partial` is an `Unfinished`.
    """
    problem = checked_problem(
        start, moves, goal, labelled=labelled, weighted=weighted, key=key, heuristic=heuristic
    )
    problem.has_costs = True
    budget, best = Budget(time_limit, memory_limit, progress), BestKnown()
    driver: Driver[Beam] = Driver(problem, budget, threads, compile, stats)

    def compiled(program: "Program") -> Beam:
        from clew.search.beam import CompiledBeam
        from clew.search.engine.kernel_program import Context

        return CompiledBeam(Context(problem, program, budget, threads), best)

    def unfinished(engine: Beam | None) -> Unfinished:
        return Unfinished(best.lower_bound, engine.visited if engine else len(problem.starts))

    try:
        with driver.reporting(unfinished):
            if not problem.is_trivial:
                driver.run(lambda: InterpretedBeam(problem, best), compiled)
    except LimitReached:
        if best.path is None:
            raise
    if (path := best.path) is None:
        return None
    optimal = bool(best.lower_bound >= path.cost)
    lower_bound = path.cost if optimal else best.lower_bound
    return AnytimePath(path.states, path.cost, path.moves, lower_bound, optimal)


@dataclass
class BestKnown:
    """What a call has learned. It outlasts the change from one engine to another."""

    path: Path | None = None
    lower_bound: Any = 0


class Beam(Engine):
    """The course of the rounds, which is the same in both kinds of engine."""

    def plan_rounds(self, problem: Problem, best: BestKnown) -> None:
        self._best, self._is_weighted = best, problem.weighted
        self._round, self._lower_bound = 0, 0
        #: The cost to beat.
        self.bound: Any = inf

    @property
    def width(self) -> int:
        return 1 << min(self._round, 40)

    @property
    def patience(self) -> int:
        """For how many layers this round may go on, once it has dropped a child."""
        return _FIRST_PATIENCE * self.width

    @property
    def cost_weight(self) -> float:
        """A child's rank is its estimate, plus its cost times this."""
        return _COST_WEIGHTS[self._round % 2] if self._is_weighted else 0.0

    @property
    def is_finished(self) -> bool:
        return bool(self._lower_bound >= self.bound)

    def note_path(self, path: Path) -> None:
        """Learn of a path that beats the bound."""
        self.bound = path.cost
        if self._best.path is None or path.cost <= self._best.path.cost:
            self._best.path = path

    def note_lower_bound(self, cost: Any) -> None:
        """Learn that a path which beats the bound must cost this much."""
        if isinstance(cost, float) and cost.is_integer():
            cost = int(cost)
        self._lower_bound = max(self._lower_bound, min(cost, self.bound))
        self._best.lower_bound = max(self._best.lower_bound, self._lower_bound)

    def end_round(self, least_dropped: Any) -> None:
        self.note_lower_bound(least_dropped)
        self._round += 1

    def lower_bound(self) -> Any:
        return self._best.lower_bound

    def describe(self, seconds: float) -> str:
        return f"width {self.width:,}: best cost {self.bound}, at least {self.lower_bound()}"


class InterpretedBeam(Interpreted, Beam):
    def __init__(self, problem: Problem, best: BestKnown) -> None:
        super().__init__(problem)
        self.plan_rounds(problem, best)
        self._nodes: list[Node] = []
        self._is_goal, self._kept = problem.goal_test(), 0

    def _search(self) -> Statuses:
        problem, nodes, newest, key_of = self.problem, self._nodes, self._seen, self.problem.key_of
        starts: list[_Child] = []
        for key, state in zip(problem.keys(problem.starts), problem.starts, strict=True):
            self._offer(starts, key, (state, 0, NO_NODE, None, 0))
        self.note_lower_bound(min((child[2] or 0 for child in starts), default=inf))
        effects = problem.side_effects("anytime_path")
        while not self.is_finished:
            if self.expanded:
                effects.check_values()  # each round must meet the moves that the last did
            nodes.clear()
            newest.clear()
            self._too_far.clear()
            self._least_dropped, self._narrow_layers, children = inf, 0, starts
            while (layer := self._select(children)) and not self.is_finished:
                children = []
                for node in layer:
                    state, so_far = nodes[node][STATE], nodes[node][COST]
                    self.expanded += 1
                    for label, following, step in problem.steps(state):
                        key = following if key_of is None else key_of(following)
                        cost = so_far + step
                        if cost < nodes[newest[key]][COST] if key in newest else step < inf:
                            self._offer(children, key, (following, cost, node, label, 0))
                        if monotonic() > self._deadline:
                            yield RUNNING
                    if self.expanded >= self._stop or monotonic() > self._deadline:
                        yield RUNNING
            self.end_round(self._least_dropped)
        if self.bound == inf:
            self._check_no_overflow()
        yield EXHAUSTED

    def _offer(self, children: "list[_Child]", key: Any, node: Node) -> None:
        if (estimate := self.problem.estimate(node[STATE])) == inf:
            return
        if node[COST] + estimate == inf:
            self._too_far[key] = node[STATE]
        else:
            children.append((key, node, None if self._is_goal(node[STATE]) else estimate))

    def _select(self, children: "list[_Child]") -> range:
        """Make the best children into nodes, and return their numbers."""
        nodes, newest, weight = self._nodes, self._seen, self.cost_weight
        for _, node, estimate in children:
            if estimate is None and node[COST] < self.bound:
                self.note_path(path_through(nodes, node, self.problem.labelled))
        useful = [each for each in children if each[2] is not None and _total(each) < self.bound]
        self._narrow_layers += self._narrow_layers > 0 or len(useful) > self.width
        room = self.width if self._narrow_layers <= self.patience else 0
        if len(useful) > room:
            try:
                ranks = [float(left) + weight * float(node[COST]) for _, node, left in useful]
            except OverflowError:  # integers or fractions beyond any float
                ranks = list(map(_total, useful))
            order = sorted(range(len(useful)), key=ranks.__getitem__)
            self._least_dropped = min(
                self._least_dropped, *(_total(useful[i]) for i in order[room:])
            )
            useful = [useful[i] for i in sorted(order[:room])]
        first = len(nodes)
        for key, node, _ in useful:
            if newest.get(key, NO_NODE) < first:
                newest[key] = len(nodes)
                nodes.append(node)
            elif node[COST] < nodes[newest[key]][COST]:
                nodes[newest[key]] = node
        self._kept += len(nodes) - first
        return range(first, len(nodes))

    def _count(self) -> int:
        return self._kept

    def sample(self) -> list[State]:
        return [node[STATE] for node in self._nodes[spread(len(self._nodes))]]


#: A child's key, its node, and its estimate, which is None for a goal.
_Child = tuple[Any, Node, Any]


def _total(child: _Child) -> Any:
    return child[1][COST] + child[2]
