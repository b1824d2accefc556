r"""26 classic online-judge problems. Each is read, handed to the library, and printed.

>>> solve("catch-cow", "5 17")
'4\n'
"""

from importlib import import_module
from typing import Any

from clew._core.checks import one_of
from clew.judge.problem import Problem
from clew.judge.random_source import RandomSource

__all__ = ["FAMILIES", "NAMES", "Problem", "RandomSource", "find", "solve"]

FAMILIES = {
    "flood": ("ponds", "castle", "peaks-valleys", "maze-reach", "red-black"),
    "paths": (
        "maze-distance",
        "maze-path",
        "maze-directions",
        "knight-jumps",
        "matrix-distance",
        "circuit",
    ),
    "states": ("catch-cow", "eight-puzzle", "magic-board"),
    "enumeration": ("permutations", "queens", "knight-tours", "coprime-groups"),
    "chains": ("word-chain",),
    "pruning": ("cable-cars", "sudoku", "sticks", "cake"),
    "graphs": ("tree-centroid", "graph-levels", "toposort"),
}
"""The problems in each module of this package."""

_FAMILY_OF = {name: family for family, names in FAMILIES.items() for name in names}
NAMES = tuple(_FAMILY_OF)
"""The name of every problem."""


def find(name: str) -> Problem[Any]:
    """The problem called `name`. Only its own family is imported."""
    family = import_module(f"clew.judge.{_FAMILY_OF[one_of('the problem', name, NAMES)]}")
    found: Problem[Any] = getattr(family, name.replace("-", "_"))
    return found


def solve(name: str, text: str, *, time_limit: float | None = None) -> str:
    """Answer one input of a problem, in the judge's own formats.

    Raises:
        InputError: the input is malformed, or breaks a promise that its answer depends on.
        LimitReached: a search ran out of time or memory.
    """
    return find(name).solve(text, time_limit=time_limit)
