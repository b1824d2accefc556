"""One call's problem, checked, in the forms that the interpreter and the compiler take."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from math import inf
from typing import TYPE_CHECKING, Any

from clew._core.errors import Deoptimize, InputError
from clew._core.problem import Moves, State, Test, check_goal, checked_function, states_of
from clew.search.results import Path

if TYPE_CHECKING:
    from clew._compile import Program, Step
    from clew._run.side_effects import SideEffects

Key = Callable[[State], Any]
Records = Iterator[tuple[Any, ...]]


@dataclass
class Problem:
    """What to search. The goal is either `predicate`, or else any of `goals`."""

    starts: tuple[State, ...]
    moves: Moves
    labelled: bool = False
    weighted: bool = False
    key: Key | None = None
    goals: tuple[State, ...] = ()
    predicate: Test | None = None
    heuristic: Key | None = None
    #: Whether the engine adds up costs, which BFS does not.
    has_costs: bool = False
    #: The search from the goals, if it is bidirectional.
    backward: "Problem | None" = None
    #: For a shortest-path tree, the cost of each start, and the greatest distance wanted.
    start_costs: tuple[Any, ...] | None = None
    limit: Any = inf
    #: States from further on in the search, which compiled code must be able to hold.
    samples: tuple[State, ...] = ()
    #: Some states that the interpreter had reached when the search was first compiled.
    met: tuple[State, ...] = ()

    def __getstate__(self) -> dict[str, Any]:
        """Leave out what is cached, which a worker makes for itself."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @property
    def functions(self) -> tuple[Any, ...]:
        """The user's functions, but for `back`."""
        return self.moves, self.key, self.predicate, self.heuristic

    @property
    def is_trivial(self) -> bool:
        """Whether there is no start or no goal, and so no path."""
        return not self.starts or (not self.goals and self.predicate is None)

    @property
    def form(self) -> str:
        """What `moves` should yield, in words."""
        parts = ["label"] * self.labelled + ["state"] + ["cost"] * self.weighted
        hashable = "hashable state" if self.key is None else "hashable key"
        return f"({', '.join(parts)}) with a {hashable}" if parts[1:] else f"{hashable}s"

    @cached_property
    def key_of(self) -> Key | None:
        """`key`, made to give a tuple where it gives a list, as `sorted` does."""
        return None if self.key is None else _without_lists(self.key)

    def side_effects(self, option: str, *others: Any) -> "SideEffects":
        """A watch on all that the functions read, for an `option` that calls them out of order."""
        from clew._run.side_effects import SideEffects

        return SideEffects(*self.functions, *others, option=option, quick=True)

    def keys(self, states: Iterable[State]) -> Iterable[Any]:
        """What tells each of these states from the others."""
        return states if self.key_of is None else map(self.key_of, states)

    def goal_test(self) -> Test:
        """The quickest goal test for plain Python."""
        if self.predicate is not None:
            return self.predicate
        return self.test_for(frozenset(self.keys(self.goals)))

    def test_for(self, keys: frozenset[Any] | dict[Any, Any]) -> Test:
        """A test of whether a state's key is among `keys`."""
        key = self.key_of
        return keys.__contains__ if key is None else lambda state: key(state) in keys

    def estimate(self, state: State) -> Any:
        """What the heuristic, if there is one, says is left to pay: a Python number, at least 0."""
        if self.heuristic is None:
            return 0
        estimate = self.heuristic(state)
        try:
            if estimate >= 0:
                return estimate if type(estimate) is int else _plain(estimate)
            if estimate < 0:
                return 0
        except TypeError:
            pass
        raise InputError(f"heuristic gives {estimate!r} for {state!r}, which is not a number")

    def steps(self, state: State) -> Iterator[tuple[Any, State, Any]]:
        """Yield each move as a label, a state and a cost, whichever of them the user gives."""
        labelled, weighted, label, cost = self.labelled, self.weighted, None, 1
        for following in self.moves(state):
            if weighted:
                if labelled:
                    label, following, cost = following
                else:
                    following, cost = following
                if not (cost >= 0.0 if type(cost) is float else type(cost) is int and cost >= 0):
                    cost = checked_cost(cost, "a move from", state)
            elif labelled:
                label, following = following
            yield label, following, cost

    def path(self, states: list[State], cost: Any = 0) -> Path:
        """Complete a path of which only the states were kept, and whose start costs `cost`."""
        if self.labelled or self.weighted:
            return self.replayed(states, cost)
        return Path(states, cost + len(states) - 1)

    def replayed(self, states: list[State], cost: Any = 0, *, by_key: bool = False) -> Path:
        """Find the cost and the labels of a path by asking for its moves again.

        With `by_key`, the states may be any that have the right keys, and the true ones are found.
        """
        key = self.key_of if by_key else None
        found, labels = states[:1], []
        if key is not None:
            states = list(map(key, states))
            found = [next(start for start in self.starts if key(start) == states[0])]
        for wanted in states[1:]:
            cheapest = None
            for label, reached, step in self.steps(found[-1]):
                is_wanted = (reached if key is None else key(reached)) == wanted
                if is_wanted and (cheapest is None or cost + step < cheapest[0]):
                    cheapest = cost + step, label, wanted if key is None else reached
                    if not self.weighted:
                        break
            if cheapest is None:
                raise InputError(self._missing_move(found[-1], wanted, key is not None))
            cost = cheapest[0]
            labels.append(cheapest[1])
            found.append(cheapest[2])
        return Path(found, cost, labels if self.labelled else None)

    def _missing_move(self, state: State, wanted: Any, is_key: bool) -> str:
        if is_key:
            return (
                f"no move leads from {state!r} to the key {wanted!r}; states with equal keys must "
                "have moves with equal keys, and back must undo moves"
            )
        if self.backward is not None:
            return f"back leads from {wanted!r} to {state!r}, but moves does not lead back"
        return f"moves led from {state!r} to {wanted!r} in the search, but no longer does"

    def compiled_form(self, states: Sequence[State]) -> Sequence[Any]:
        """States as compiled code holds them: with a key, each is the pair `(key, state)`."""
        return states if self.key is None else list(zip(self.keys(states), states, strict=True))

    def rows(self, program: "Program", states: Sequence[State]) -> Any:
        """An array with a row of words for each state."""
        try:
            return program.encode(self.compiled_form(states))
        except OverflowError:
            raise Deoptimize(reason="a start or a goal does not fit in a compiled state") from None

    def plain_form(self, held: list[Any]) -> list[State]:
        """Undo `compiled_form`."""
        return held if self.key is None else [state for _, state in held]

    @cached_property
    def step_functions(self) -> dict[str, "Step"]:
        """The generators to compile, by name. The first is "moves"."""
        steps = {"moves": _moves_step(self)}
        if self.backward is not None:
            steps["back"] = _moves_step(self.backward)
        if self.predicate is not None:
            steps["goal"] = _goal_step(self.predicate, self.key is not None, self.has_costs)
        if self.heuristic is not None:
            steps["heuristic"] = _heuristic_step(self.heuristic, self.key is not None)
        return steps

    def table_cost(self) -> int:
        """What converting the tables, the starts and the goals would cost, for `Tiering`."""
        from clew._compile import table_cost

        back = self.backward and self.backward.moves
        states = table_cost((self.starts, self.goals))  # each is converted more than once
        return table_cost((*self.functions, back)) + 3 * states

    def prepare(self, most_lines: float | None = None) -> "Program":
        """Translate the step functions, or raise `Uncompilable` or `TooLong`."""
        from clew._compile import keyed, prepare

        first, *others = self.step_functions.values()
        first = first if self.key is None else keyed(first)
        states = self.compiled_form(self.starts + self.goals + self.samples)
        starts = states[: len(self.starts)]
        program = prepare(first, starts, also=others, met=self.met, most_lines=most_lines)
        # The other states may have longer tuples or larger integers than the starts suggest.
        if len(states) > len(self.starts) and not program.holds(states):
            return prepare(first, states, also=others)
        return program


def checked_problem(
    start: State,
    moves: Moves,
    *goal: State | Test,
    labelled: bool,
    weighted: bool,
    key: Key | None,
    heuristic: Key | None = None,
) -> Problem:
    """Check the arguments that all calls share, and the goal if there is one."""
    checked_function(moves, "moves")
    for name, function in (("key", key), ("heuristic", heuristic)):
        if function is not None:
            checked_function(function, name)
    problem = Problem((), moves, bool(labelled), bool(weighted), key, heuristic=heuristic)
    problem.starts = _distinct_states(start, "start", problem)
    for given in goal:
        check_goal(given, problem.starts)
        if callable(given):
            problem.predicate = given
        else:
            problem.goals = _distinct_states(given, "goal", problem)
    return problem


def _distinct_states(given: State, name: str, problem: Problem) -> tuple[State, ...]:
    if problem.key is None:
        return states_of(given, name)
    states, firsts = states_of(given, name, distinct=False), dict[Any, State]()
    for key, state in zip(problem.keys(states), states, strict=True):
        try:
            firsts.setdefault(key, state)
        except TypeError:
            raise InputError(f"key must give a hashable value, not {key!r}") from None
    return tuple(firsts.values())


def checked_cost(cost: Any, subject: str, state: State) -> Any:
    """Return a cost as a Python number, which cannot wrap round."""
    try:
        if cost >= 0:
            return _plain(cost)
    except TypeError:
        pass
    raise InputError(
        f"{subject} {state!r} costs {cost!r}; a cost must be a number, and not negative"
    )


def _plain(number: Any) -> Any:
    return number.item() if hasattr(number, "dtype") else number


def _without_lists(key: Key) -> Key:
    def hashable_key(state: State) -> Any:
        value = key(state)
        return tuple(value) if isinstance(value, list) else value

    return hashable_key


# All of a search's step functions yield records of one shape: a state, then a number if the engine
# adds up costs, and in a tree whether that number is a float. To the compiler the options are
# constants, so it drops the branches that do not apply.


def _moves_step(problem: Problem) -> "Step":
    from clew._compile import as_cost

    moves, key = problem.moves, problem.key_of
    labelled, weighted = problem.labelled, problem.weighted
    has_costs, is_tree = problem.has_costs, problem.start_costs is not None

    def step(held: Any) -> Records:
        for move in moves(held if key is None else held[1]):
            if labelled and weighted:
                _, following, cost = move
            elif weighted:
                following, cost = move
            elif labelled:
                (_, following), cost = move, 1
            else:
                following, cost = move, 1
            child = following if key is None else (key(following), following)
            if is_tree:
                yield child, 1.0 * cost, isinstance(cost, float)
            elif has_costs:
                yield child, as_cost(cost)
            elif not weighted:
                yield (child,)
            elif not cost >= 0:
                raise ValueError
            elif cost < inf:
                yield (child,)

    return step


def _goal_step(predicate: Test, is_keyed: bool, has_costs: bool) -> "Step":
    def goal(held: Any) -> Records:
        if predicate(held[1] if is_keyed else held):
            if has_costs:
                yield held, 0.0
            else:
                yield (held,)

    return goal


def _heuristic_step(heuristic: Key, is_keyed: bool) -> "Step":
    def estimate(held: Any) -> Records:
        yield held, 1.0 * heuristic(held[1] if is_keyed else held)

    return estimate
