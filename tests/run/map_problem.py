"""The problem of `version1_with_map/count.clew`. Never edit it."""

import numpy as np

from clew import backtrack, grid

LEVEL = grid.Map(np.ones((3, 4), bool))


def steps(left):
    return [left - size for size in (1, LEVEL.shape[0]) if size <= left]


def count(**options):
    return backtrack.count(32, steps, 0, compile=False, **options)
