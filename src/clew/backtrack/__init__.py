"""A move function searched as a tree, depth first, with pruning.

Every call takes a start state (or a `clew.AnyOf` of several), a function that yields or returns
the next states, and a goal: a state, an `AnyOf` or a predicate. A goal state is not expanded.
`Pruning` and `Running` describe the options that the calls share.
"""

from clew.backtrack.answers import Best, count, first, maximize, minimize
from clew.backtrack.lazy import solutions
from clew.backtrack.problem import Pruning, Running
from clew.backtrack.tracing import Trace, Visit, trace

__all__ = [
    "Best",
    "Pruning",
    "Running",
    "Trace",
    "Visit",
    "count",
    "first",
    "maximize",
    "minimize",
    "solutions",
    "trace",
]
