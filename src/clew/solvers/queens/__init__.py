"""The n-queens puzzle. A placement is a tuple that gives the column of each row's queen."""

from typing import TYPE_CHECKING

from clew._core.lazy import lazy_exports

if TYPE_CHECKING:
    from clew.solvers.queens._count import count
    from clew.solvers.queens._first import first
    from clew.solvers.queens._solutions import solutions

__all__ = ["count", "first", "solutions"]

__getattr__, __dir__ = lazy_exports(__name__, {f"{__name__}._{name}": [name] for name in __all__})
