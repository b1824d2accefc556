"""Search spaces given by a move function, visiting each state once.

Importing this package, or running a tiny search, does not load Numba.
"""

from clew._core.problem import AnyOf
from clew.search.exploring import explore
from clew.search.paths import shortest_path
from clew.search.results import Exploration, Path, Unfinished

__all__ = ["AnyOf", "Exploration", "Path", "Unfinished", "explore", "shortest_path"]
