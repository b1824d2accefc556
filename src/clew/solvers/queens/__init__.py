"""The n-queens puzzle. A placement is a tuple that gives the column of each row's queen."""

from typing import TYPE_CHECKING

from clew._core.lazy import lazy_exports

if TYPE_CHECKING:
    from clew.solvers.queens.construction import first
    from clew.solvers.queens.counting import count
    from clew.solvers.queens.enumeration import solutions

__all__ = ["count", "first", "solutions"]

__getattr__, __dir__ = lazy_exports(
    __name__,
    {
        "clew.solvers.queens.counting": ["count"],
        "clew.solvers.queens.construction": ["first"],
        "clew.solvers.queens.enumeration": ["solutions"],
    },
)
