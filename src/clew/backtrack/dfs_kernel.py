"""The compiled depth-first loop."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clew._compile import DEOPT, call_recursive_step, passed_on
from clew._core.bits import unsigned
from clew._core.clock import nanoseconds
from clew._core.float_bits import as_float, as_word
from clew._core.hash_table import Words
from clew._core.jit import inline, kernel
from clew._core.state_table import Table
from clew.backtrack.memo import LINKS, look_up, look_up_by_link, prefetch_links
from clew.backtrack.stack import (
    CUT_BOUND,
    CUT_CANONICAL,
    CUT_DEPTH,
    CUT_PRUNE,
    CUT_TABLE,
    EXPANDED,
    UNDER_WAY,
    VISITED,
)
from clew.backtrack.step import (
    BEST,
    BOUNDED,
    DUPLICATES,
    FUEL,
    GOAL,
    GOALS,
    HAS_BEST,
    INNER,
    PRUNES,
    RESERVE,
    UNSPENT,
)

# Why the kernel returned, if not for a negative status of the step function.
PAUSED, DONE, NEEDS_LEVELS, NEEDS_MEMO = range(4)
# What it does with a goal state.
COUNTS, COLLECTS, OPTIMISES = range(3)
# The columns of a level. ENTERED is the count when it began, or for dominance its parent's entry.
CURSOR, END, ENTERED = range(3)
LEVEL_WIDTH = 3

#: The one record that holds a search's settings, and its numbers between calls.
SETTINGS = np.dtype(
    [
        (name, np.int64)
        for name in (
            "address",  # of the step function
            "width",  # words in a state
            "stride",  # words in a record
            "key",  # where in a record the table's key begins
            "max_depth",
            "route",
            "has_bound",
            "scores_all",
            "dominance",
            "table_by_depth",
            "deepening",
            "recurses",
            "deadline",  # in nanoseconds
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
_STEPS_PER_CLOCK = 32


@inline
def _copy_state(
    records: Words, record: int, found: Words, row: int, level: int, search: Any
) -> None:
    """A row of `found` is a state and its level, so a route begins wherever the level is 0."""
    for offset in range(search.width):
        found[row * (search.width + 1) + offset] = records[record * search.stride + offset]
    found[row * (search.width + 1) + search.width] = level


@inline
def _keep(
    records: Words, levels: Words, record: int, depth: int, same: int, found: Words, search: Any
) -> None:
    """Add a solution to `found`, where the first `same` states of its route already stand."""
    if search.route:
        for level in range(same, depth):
            parent = levels[level * LEVEL_WIDTH + CURSOR] - 1
            _copy_state(records, parent, found, search.found + level, level, search)
        search.found += depth
    _copy_state(records, record, found, search.found, depth, search)
    search.found += 1


@inline
def _set_registers(registers: Words, fuel: int, search: Any) -> None:
    registers[FUEL], registers[HAS_BEST] = fuel, search.has_best
    registers[BEST] = as_word(search.best)
    for counter in (UNSPENT, GOALS, DUPLICATES, PRUNES, BOUNDED):
        registers[counter] = 0


@inline
def _count_recursion(registers: Words, expanded: int, counters: Words) -> None:
    counters[VISITED] += expanded + registers[GOALS] + registers[BOUNDED]
    counters[CUT_CANONICAL] += registers[DUPLICATES]
    counters[CUT_PRUNE] += registers[PRUNES]
    counters[CUT_BOUND] += registers[BOUNDED]


@inline
def _link_to(levels: Words, depth: int, record: int) -> int:
    """Where the entry of a record's parent has a link for it, or 0."""
    parent: int = levels[unsigned(depth * LEVEL_WIDTH + ENTERED)]
    if parent == 0:
        return 0
    sibling: int = record - levels[unsigned((depth - 1) * LEVEL_WIDTH + END)]
    return parent + 1 + sibling if sibling < LINKS else 0


def _make_kernel(goals: int, has_table: bool, memo_counts: bool) -> Callable[..., int]:
    """Make the kernel for one kind of search, with the branches of the others left out."""

    @kernel
    def depth_first(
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
        search = settings[0]
        address, width, stride, max_depth = (
            search.address,
            search.width,
            search.stride,
            search.max_depth,
        )
        depth, total = search.depth, search.total
        room, most_levels = len(records) // stride, len(levels) // LEVEL_WIDTH
        cursor, end = levels[depth * LEVEL_WIDTH + CURSOR], levels[depth * LEVEL_WIDTH + END]
        visited = expanded = steps = same_route = entry = mark = 0
        has_dominance = goals == OPTIMISES and has_table and search.dominance != 0
        status = PAUSED
        while expanded < effort:
            if has_table and (search.memo_size + 1) * memo.stride > len(memo.nodes):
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
                if memo_counts:
                    at, key = (cursor - 1) * stride, depth * search.table_by_depth
                    entry, search.memo_size = look_up(memo, search.memo_size, records, at, key)
                    memo.nodes[entry] = total - levels[level + LEVEL_WIDTH + ENTERED]
                continue

            record, at = cursor, cursor * stride
            cursor += 1
            verdict = records[unsigned(at + width)]
            if verdict > GOAL:
                counters[unsigned(verdict)] += 1
                continue
            visited += 1
            if goals == OPTIMISES and (verdict == GOAL or search.scores_all):
                score = numbers[unsigned(at + width + 1)]
                if score < search.best or not search.has_best:
                    search.best, search.has_best, search.found = score, True, 0
                    _keep(records, levels, record, depth, same_route, found, search)
                    same_route = depth
            if verdict != INNER:
                total += 1
                if goals == COLLECTS:
                    _keep(records, levels, record, depth, 0, found, search)
                    search.quota -= 1
                    longest = most_levels if search.route else 1
                    if search.quota == 0 or (search.found + longest) * (width + 1) > len(found):
                        break
                continue
            if depth == max_depth:
                counters[CUT_DEPTH] += 1
                continue
            is_bounded = goals == OPTIMISES and search.has_bound & search.has_best
            if is_bounded and numbers[unsigned(at + width + 2)] >= search.best:
                counters[CUT_BOUND] += 1
                continue
            key, key_at = depth * search.table_by_depth, at + search.key
            if has_dominance:
                link = _link_to(levels, depth, record)
                entry, search.memo_size = look_up_by_link(
                    memo, search.memo_size, records, key_at, key, link
                )
                mark = records[unsigned(at + width + 1)]
                if as_float(memo.nodes[entry]) <= as_float(mark):
                    counters[CUT_TABLE] += 1
                    continue
                prefetch_links(memo, entry)
            elif has_table:
                entry, search.memo_size = look_up(memo, search.memo_size, records, key_at, key)
                known = memo.nodes[entry]
                mark = UNDER_WAY if memo_counts else depth * search.deepening
                if memo_counts and (known == UNDER_WAY or total >= _LARGEST_TOTAL - known - 2):
                    status, cursor = DEOPT, record
                    break
                if 0 <= known <= (_LARGEST_TOTAL if goals == COUNTS else max(mark, 0)):
                    total += known if memo_counts else 0
                    counters[CUT_TABLE] += 1
                    continue

            if depth + 1 == most_levels:
                status, cursor = NEEDS_LEVELS, record
                break
            if search.recurses:
                _set_registers(registers, effort - expanded, search)
            top = end * stride
            children = call_recursive_step(
                address, data, records, at, records, top, room - end, registers
            )
            if children < 0:
                status, cursor = children, record
                break
            if search.recurses:
                below = effort - expanded - registers[FUEL] - registers[UNSPENT]
                _count_recursion(registers, below, counters)
                expanded, total = expanded + below, total + registers[GOALS]
            expanded += 1
            if has_table:
                memo.nodes[entry] = mark
            if has_dominance:
                for offset in range(width):
                    word = records[unsigned(at + offset)]
                    memo.nodes[unsigned(entry + 1 + LINKS + offset)] = word
            if children or memo_counts:
                level = depth * LEVEL_WIDTH
                levels[unsigned(level + CURSOR)] = cursor
                depth, cursor, end = depth + 1, end, end + children
                levels[unsigned(level + LEVEL_WIDTH + END)] = end
                if memo_counts:
                    levels[unsigned(level + LEVEL_WIDTH + ENTERED)] = total
                elif has_dominance:
                    levels[unsigned(level + LEVEL_WIDTH + ENTERED)] = entry
            steps += 1
            if registers[RESERVE] or (
                steps % _STEPS_PER_CLOCK == 0 and nanoseconds() > search.deadline
            ):
                break

        levels[depth * LEVEL_WIDTH + CURSOR] = cursor
        search.depth, search.total = depth, total
        counters[VISITED] += visited - (status < 0 or status == NEEDS_LEVELS)
        counters[EXPANDED] += expanded
        return int(passed_on(status))

    return depth_first


#: By what is done with goals, whether there is a table, and whether that holds counts.
KERNELS = {
    kind: _make_kernel(*kind)
    for kind in [
        *((goals, False, False) for goals in (COUNTS, COLLECTS, OPTIMISES)),
        *((goals, True, False) for goals in (COLLECTS, OPTIMISES)),
        *((goals, True, True) for goals in (COUNTS, COLLECTS)),
    ]
}


@kernel
def step_each(
    settings: NDArray[Any], data: Words, count: int, states: Words, records: Words, registers: Words
) -> int:
    """Call the step on some states, which share `records` equally. Return any negative status."""
    search = settings[0]
    room = len(records) // (count * search.stride)
    for row in range(count):
        at, to = row * search.width, row * room * search.stride
        made = call_recursive_step(search.address, data, states, at, records, to, room, registers)
        if made < 0:
            return int(passed_on(made))
    return 0
