"""Puzzles whose moves rearrange a row of symbols: pancakes, rings, cubes and the like."""

from clew.solvers.permutation.puzzle import Puzzle

__all__ = ["Puzzle"]
