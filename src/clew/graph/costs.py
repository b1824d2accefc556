"""The two types that costs are added up in, uint64 and float64, and their bounds."""

import math
import sys
from typing import Any, NamedTuple

import numpy as np

from clew._core.errors import InputError


class CostType(NamedTuple):
    """The cost that marks a node unreached, and the largest that a distance may be."""

    unreached: Any
    ceiling: Any

    def limit(self, limit: float) -> Any:
        """The largest cost of this type that is within a caller's limit."""
        if limit == math.inf or limit >= self.ceiling.item():
            return self.ceiling
        return np.uint64(math.floor(limit)) if self is INTEGERS else np.float64(limit)

    def overflow(self, node: object) -> InputError:
        limit = "2**63 - 1; give the weights as floats" if self is INTEGERS else "any float"
        return InputError(f"the distance to node {node!r} is larger than {limit}")


INTEGERS = CostType(np.uint64(2**64 - 1), np.uint64(2**63 - 1))
FLOATS = CostType(np.float64(np.inf), np.float64(sys.float_info.max))


def cost_type(weights: Any) -> CostType:
    return FLOATS if weights.dtype.kind == "f" else INTEGERS
