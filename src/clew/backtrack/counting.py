"""The compiled loop for a count with no memo, which needs no routes and so can work in batches.

A level here holds the children of a whole run of states. Expanding those one after another spares
a hard-to-predict push or pop for each, and the levels still list the tree in depth-first order.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew._compile.call import call_step
from clew._core.bits import unsigned
from clew._core.jit import kernel
from clew._core.table import Words
from clew.backtrack.kernel import CURSOR, DONE, END, LEVEL_WIDTH, NEEDS_LEVELS, PAUSED
from clew.backtrack.records import GOAL, INNER
from clew.backtrack.stack import CUT_DEPTH, EXPANDED, VISITED

_BATCH = 64


@kernel
def count_on(
    settings: NDArray[Any],
    data: Words,
    records: Words,
    _numbers: NDArray[np.float64],
    levels: Words,
    _found: Words,
    _memo: tuple[Words, Words],
    counters: Words,
    effort: int,
) -> int:
    """Expand about `effort` states. It takes the arguments of the general kernel."""
    walk = settings[0]
    address, stride, width, depth = walk.address, walk.stride, walk.width, walk.depth
    room = len(records) // stride
    goals = expanded = too_deep = 0
    status = PAUSED
    while expanded < effort and status == PAUSED:
        level = depth * LEVEL_WIDTH
        cursor, end = levels[level + CURSOR], levels[level + END]
        if cursor == end:
            if depth == 0:
                status = DONE
            depth = max(depth - 1, 0)
            continue
        if level + LEVEL_WIDTH == len(levels):
            status = NEEDS_LEVELS
            break
        top, last = end, min(end, cursor + _BATCH)
        is_deepest = depth == walk.max_depth
        while cursor < last:
            at = cursor * stride
            verdict = records[unsigned(at + width)]
            if verdict == INNER and not is_deepest:
                children = call_step(address, data, records, at, records, top * stride, room - top)
                if children < 0:
                    # A failure is not due until the children before it have been searched.
                    status = children if top == end else PAUSED
                    break
                top += children
                expanded += 1
            elif verdict == INNER:
                too_deep += 1
            elif verdict == GOAL:
                goals += 1
            else:
                counters[unsigned(verdict)] += 1
            cursor += 1
        levels[level + CURSOR] = cursor
        if top > end:
            depth += 1
            levels[level + LEVEL_WIDTH + CURSOR], levels[level + LEVEL_WIDTH + END] = end, top
    walk.depth = depth
    walk.total += goals
    counters[VISITED] += goals + expanded + too_deep
    counters[EXPANDED] += expanded
    counters[CUT_DEPTH] += too_deep
    return status
