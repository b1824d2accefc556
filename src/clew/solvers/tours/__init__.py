"""Knight's tours: count those from a square, or find one.

A tour visits every square once. It is open: its last square need not attack its first.
"""

from clew.solvers.tours.calls import count, first

__all__ = ["count", "first"]
