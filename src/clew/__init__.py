"""Flood fill, shortest paths, state-space search and backtracking at compiled speed.

Each package is imported when it is first used, so `import clew` costs almost nothing.
"""

from typing import TYPE_CHECKING

from clew._core.errors import CompileWarning, InputError, LimitReached
from clew._core.lazy import lazy_exports

if TYPE_CHECKING:
    from clew import backtrack, draw, formats, graph, grid, judge, search, solvers, stress
    from clew._compile import explain
    from clew._compile.decorator.wrapper import compiled
    from clew._core.problem import AnyOf
    from clew._core.stats import Stats
    from clew._core.tuples import replace, reverse, swap

__all__ = [
    "AnyOf",
    "CompileWarning",
    "InputError",
    "LimitReached",
    "Stats",
    "backtrack",
    "compiled",
    "draw",
    "explain",
    "formats",
    "graph",
    "grid",
    "judge",
    "replace",
    "reverse",
    "search",
    "solvers",
    "stress",
    "swap",
]

__getattr__, __dir__ = lazy_exports(
    __name__,
    {
        "clew._compile": ["explain"],
        "clew._compile.decorator.wrapper": ["compiled"],
        "clew._core.problem": ["AnyOf"],
        "clew._core.stats": ["Stats"],
        "clew._core.tuples": ["replace", "reverse", "swap"],
    },
)
