"""Bin packing with a proof, and splitting weights into parts of equal sum.

Weights may be integers, floats, decimals or fractions. All are taken exactly, and a float
means the decimal that it prints as, so 0.1 and 0.2 fill a bin of 0.3.
"""

from clew.solvers.packing.calls import Packing, equal_parts, pack
from clew.solvers.packing.validate import to_integers

__all__ = ["Packing", "equal_parts", "pack", "to_integers"]
