"""Tuned, exact solvers for well-known puzzles."""

from typing import TYPE_CHECKING

from clew._core.lazy import lazy_exports

if TYPE_CHECKING:
    from clew.solvers import packing, permutation, queens, sudoku, tiles, tours

__all__ = ["packing", "permutation", "queens", "sudoku", "tiles", "tours"]

__getattr__, __dir__ = lazy_exports(__name__, {})
