"""Union-find on an array of parents, in which a parent comes before its children."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import select, signed, unsigned
from clew._core.jit import inline, kernel
from clew._core.polling import STEPS_PER_POLL, poll_after

Labels: TypeAlias = NDArray[np.int32]


@inline
def unite(parents: Labels, one: Any, other: Any) -> None:
    """Join two trees under the earlier root. The usual case, shallow trees, takes no branch."""
    a = unsigned(parents[unsigned(parents[one])])
    b = unsigned(parents[unsigned(parents[other])])
    while (unsigned(parents[a]) ^ a) | (unsigned(parents[b]) ^ b):
        parents[a] = above_a = parents[unsigned(parents[a])]
        parents[b] = above_b = parents[unsigned(parents[b])]
        a, b = unsigned(above_a), unsigned(above_b)
    root = select(a < b, a, b)
    parents[a ^ b ^ root] = root
    parents[one] = root


@kernel
def number_trees(parents: Labels, first: int, stop: int, count: int) -> int:
    """Replace each parent by its tree's number, going on from `count` trees; return the last."""
    for block in range(first, stop, STEPS_PER_POLL):
        poll_after(block - first)
        for node in range(block, min(block + STEPS_PER_POLL, stop)):
            parent = parents[unsigned(node)]
            count += parent == node
            inherited = signed(parents[unsigned(parent)])
            parents[unsigned(node)] = select(parent == node, count, inherited)
    return count
