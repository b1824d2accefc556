"""The compiled depth-first loop."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew._compile import DEOPT, call_recursive_step
from clew._core.bits import unsigned
from clew._core.hash_table import Words
from clew._core.jit import inline, kernel
from clew._core.state_table import Table
from clew.backtrack.memo import recall
from clew.backtrack.records import (
    BEST,
    BOUNDED,
    DUPLICATES,
    FUEL,
    GOAL,
    GOALS,
    HAS_BEST,
    INNER,
    PRUNES,
    UNSPENT,
)
from clew.backtrack.stack import (
    CUT_BOUND,
    CUT_CANONICAL,
    CUT_DEPTH,
    CUT_MEMO,
    CUT_PRUNE,
    EXPANDED,
    UNDER_WAY,
    VISITED,
)

# Why the kernel returned, if not for a negative status of the step function.
PAUSED, DONE, NEEDS_LEVELS, NEEDS_MEMO = range(4)
# What it does with a goal state.
COUNTS, COLLECTS, OPTIMISES = range(3)
# The columns of a level.
CURSOR, END, ENTERED = range(3)
LEVEL_WIDTH = 3

#: The one record that holds a walk's settings, and its numbers between calls.
WALK = np.dtype(
    [
        (name, np.int64)
        for name in (
            "address",  # of the step function
            "width",  # words in a state
            "stride",  # words in a record
            "max_depth",
            "route",
            "has_bound",
            "scores_all",
            "memo_by_depth",
            "deepening",
            "dives",
            "depth",
            "total",  # solutions so far, earlier slices included
            "quota",  # solutions still to collect
            "found",  # rows in use in the array of solutions
            "memo_size",
            "has_best",
        )
    ]
    + [("best", np.float64)]
)
_LARGEST_TOTAL = 1 << 62


@inline
def _copy_state(records: Words, record: int, found: Words, row: int, level: int, walk: Any) -> None:
    """A row of `found` is a state and its level, so a route begins wherever the level is 0."""
    for offset in range(walk.width):
        found[row * (walk.width + 1) + offset] = records[record * walk.stride + offset]
    found[row * (walk.width + 1) + walk.width] = level


@inline
def _keep(
    records: Words, levels: Words, record: int, depth: int, same: int, found: Words, walk: Any
) -> None:
    """Add a solution to `found`, where the first `same` states of its route already stand."""
    if walk.route:
        for level in range(same, depth):
            parent = levels[level * LEVEL_WIDTH + CURSOR] - 1
            _copy_state(records, parent, found, walk.found + level, level, walk)
        walk.found += depth
    _copy_state(records, record, found, walk.found, depth, walk)
    walk.found += 1


@inline
def _fill_up(registers: Words, fuel: int, walk: Any) -> None:
    registers[FUEL], registers[HAS_BEST] = fuel, walk.has_best
    registers[BEST] = np.float64(walk.best).view(np.int64)
    for counter in (UNSPENT, GOALS, DUPLICATES, PRUNES, BOUNDED):
        registers[counter] = 0


@inline
def _count_dive(registers: Words, expanded: int, counters: Words) -> None:
    counters[VISITED] += expanded + registers[GOALS] + registers[BOUNDED]
    counters[CUT_CANONICAL] += registers[DUPLICATES]
    counters[CUT_PRUNE] += registers[PRUNES]
    counters[CUT_BOUND] += registers[BOUNDED]


@cache
def walker(goals: int, memoises: bool, tallies: bool) -> Callable[..., int]:
    """Make the kernel for one kind of search, with the branches of the others left out."""

    @kernel
    def walk_on(
        settings: NDArray[Any],
        data: Words,
        records: Words,
        numbers: NDArray[np.float64],
        levels: Words,
        found: Words,
        memo: Table,
        counters: Words,
        registers: Words,
        effort: int,
    ) -> int:
        """Expand up to `effort` states. `numbers` is `records` read as floats."""
        walk = settings[0]
        address, width, stride, max_depth = walk.address, walk.width, walk.stride, walk.max_depth
        depth, total = walk.depth, walk.total
        room, most_levels = len(records) // stride, len(levels) // LEVEL_WIDTH
        cursor, end = levels[depth * LEVEL_WIDTH + CURSOR], levels[depth * LEVEL_WIDTH + END]
        visited = expanded = same_route = 0
        status = PAUSED
        while expanded < effort:
            if memoises and (walk.memo_size + 1) * (width + 2) > len(memo.nodes):
                status = NEEDS_MEMO
                break
            if cursor == end:
                if depth == 0:
                    status = DONE
                    break
                depth -= 1
                level = depth * LEVEL_WIDTH
                cursor, end = levels[unsigned(level + CURSOR)], levels[unsigned(level + END)]
                same_route = min(same_route, depth)
                if tallies:
                    at, key = (cursor - 1) * stride, depth * walk.memo_by_depth
                    entry, walk.memo_size = recall(memo, walk.memo_size, records, at, key)
                    memo.nodes[entry] = total - levels[level + LEVEL_WIDTH + ENTERED]
                continue

            record, at = cursor, cursor * stride
            cursor += 1
            verdict = records[unsigned(at + width)]
            if verdict > GOAL:
                counters[unsigned(verdict)] += 1
                continue
            visited += 1
            if goals == OPTIMISES and (verdict == GOAL or walk.scores_all):
                score = numbers[unsigned(at + width + 1)]
                if score < walk.best or not walk.has_best:
                    walk.best, walk.has_best, walk.found = score, True, 0
                    _keep(records, levels, record, depth, same_route, found, walk)
                    same_route = depth
            if verdict != INNER:
                total += 1
                if goals == COLLECTS:
                    _keep(records, levels, record, depth, 0, found, walk)
                    walk.quota -= 1
                    longest = most_levels if walk.route else 1
                    if walk.quota == 0 or (walk.found + longest) * (width + 1) > len(found):
                        break
                continue
            if depth == max_depth:
                counters[CUT_DEPTH] += 1
                continue
            is_bounded = goals == OPTIMISES and walk.has_bound & walk.has_best
            if is_bounded and numbers[unsigned(at + width + 2)] >= walk.best:
                counters[CUT_BOUND] += 1
                continue
            if memoises:
                key = depth * walk.memo_by_depth
                entry, walk.memo_size = recall(memo, walk.memo_size, records, at, key)
                known = memo.nodes[entry]
                mark = UNDER_WAY if tallies else depth * walk.deepening
                if tallies and (known == UNDER_WAY or total >= _LARGEST_TOTAL - known - 2):
                    status, cursor = DEOPT, record
                    break
                if 0 <= known <= (_LARGEST_TOTAL if goals == COUNTS else max(mark, 0)):
                    total += known if tallies else 0
                    counters[CUT_MEMO] += 1
                    continue

            if depth + 1 == most_levels:
                status, cursor = NEEDS_LEVELS, record
                break
            if walk.dives:
                _fill_up(registers, effort - expanded, walk)
            top = end * stride
            children = call_recursive_step(
                address, data, records, at, records, top, room - end, registers
            )
            if children < 0:
                status, cursor = children, record
                break
            if walk.dives:
                dived = effort - expanded - registers[FUEL] - registers[UNSPENT]
                _count_dive(registers, dived, counters)
                expanded, total = expanded + dived, total + registers[GOALS]
            expanded += 1
            if memoises:
                memo.nodes[entry] = mark
            if children or tallies:
                level = depth * LEVEL_WIDTH
                levels[unsigned(level + CURSOR)] = cursor
                depth, cursor, end = depth + 1, end, end + children
                levels[unsigned(level + LEVEL_WIDTH + END)] = end
                if tallies:
                    levels[unsigned(level + LEVEL_WIDTH + ENTERED)] = total

        levels[depth * LEVEL_WIDTH + CURSOR] = cursor
        walk.depth, walk.total = depth, total
        counters[VISITED] += visited - (status < 0 or status == NEEDS_LEVELS)
        counters[EXPANDED] += expanded
        return status

    return walk_on
