"""Search spaces given by a move function, visiting each state once.

Importing this package, or running a tiny search, loads neither NumPy nor any machine code.
"""

from clew._core.problem import AnyOf
from clew.search.anytime import anytime_path
from clew.search.exploring import explore
from clew.search.paths import shortest_path
from clew.search.results import AnytimePath, Exploration, Path, Unfinished
from clew.search.tree import ShortestPathTree, shortest_path_tree

__all__ = [
    "AnyOf",
    "AnytimePath",
    "Exploration",
    "Path",
    "ShortestPathTree",
    "Unfinished",
    "anytime_path",
    "explore",
    "shortest_path",
    "shortest_path_tree",
]
