"""The ways to place the queens on a board's four edges, one from each class of symmetry.

Every placement has one queen on each edge, its *ring*. Rings that a rotation or reflection maps
to each other have equally many completions, so one stands for all: about an eighth of the work.
The idea is that of the Q27 project.
"""

from functools import lru_cache
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray


@lru_cache(maxsize=4)
def rings(n: int) -> NDArray[np.int64]:
    """A row for each class: the top and bottom columns, the left and right rows, and its size."""
    last = n - 1
    top, bottom, left, right = places = np.indices((n,) * 4, np.int8).reshape(4, -1)
    queens: list[tuple[Any, Any]] = [(0, top), (last, bottom), (left, 0), (right, last)]
    peaceful = np.ones(n**4, bool)
    for (row, column), (other_row, other_column) in combinations(queens, 2):
        down, across = np.abs(row - other_row), np.abs(column - other_column)
        same_corner = (down == 0) & (across == 0)
        peaceful &= same_corner | (down != 0) & (across != 0) & (down != across)

    ring = tuple(np.compress(peaceful, places, axis=1).astype(np.int32))
    images = []
    for _ in range(4):
        top, bottom, left, right = ring
        ring = (last - left, last - right, bottom, top)  # a quarter turn
        for image in (ring, (left, right, top, bottom)):
            images.append(((image[0] * n + image[1]) * n + image[2]) * n + image[3])
    codes, sizes = np.unique(np.min(images, axis=0), return_counts=True)
    return np.column_stack([*np.unravel_index(codes, (n,) * 4), sizes]).astype(np.int64)
