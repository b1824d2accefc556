"""The loop that BFS, A* and beam search share: threads expand blocks, and one commits them.

The leader posts blocks of waiting nodes on a ring. Any thread claims a block, generates its
children, and drops those that the table already rules out. The leader commits the other children,
the *candidates*, strictly in the order posted. All that a thread can see in the table comes earlier
in that order, so the outcome is that of one thread, and nobody waits for a thread with no block.

An algorithm supplies its `frontier`, which is any tuple, and the six functions of `Algorithm`.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from clew._compile import FULL, call_step
from clew._core.atomics import compare_exchange, load, publish, yield_core
from clew._core.bits import prefetch, unsigned
from clew._core.hash_table import Words
from clew._core.jit import inline, kernel
from clew._core.simd import vector
from clew._core.state_table import (
    Probes,
    Table,
    copy_words,
    has_key,
    locate,
    node_in,
    probe_all,
    start_probes,
)
from clew.search.engine.base import RUNNING
from clew.search.engine.kernel_program import OVERDUE, KernelProgram, start_timer, tick
from clew.search.engine.state_packing import LANES, pack_many, unpack

Function = Callable[..., Any]

# Statuses beside those of `base` and the compiler's negative ones: the store needs room, a state
# does not fit the layout, and the slice ended early for a reason of the algorithm's own.
GROW, WIDEN, ENDED_EARLY = 4, 5, 6
# The counters: nodes stored; the positions in the frontier of the next and past the last waiting
# node; the node behind a status; how many more nodes need room; nodes expanded; calls of `refill`.
SIZE, CURSOR, END, CULPRIT, WANTED, EXPANDED, REFILLS, COUNTERS = range(8)
#: Nodes and candidates are a packed state and then columns, which are counted from the end.
PARENT = -1
# The ring's signals, a cache line apart, and then a record for each block.
_CLAIMED, _POSTED, STOP, SIGNALS = 0, 16, 32, 48
_FIRST, _LAST, _STATUS, _CULPRIT, _KEPT, _DONE, BLOCK_RECORD = 0, 1, 2, 3, 4, 5, 16

_ROWS_PER_PACKING = 32  # few enough that buckets load while the next moves are generated
_LEAST_BLOCK = 16
_SPINS_BEFORE_YIELDING = 500


class Algorithm(NamedTuple):
    """The parts of a search that differ. Any thread calls the first four."""

    #: `(frontier, position)`: the node that waits there.
    node_at: Function
    #: `(table, code, goals, scratch, node, at)`: the status on reaching a node, whose row is at
    #: `scratch.states[at]`.
    visit: Function
    #: `(frontier, table, code, scratch, node, row)`: whether a node makes a child with the same
    #: state useless.
    dominates: Function
    #: `(frontier, table, code, goals, scratch, row, out, at, end)`: judge a child, whose packed
    #: state and parent are in `out[at:end]`. Return a status and whether it is a candidate.
    evaluate: Function
    #: `(frontier, table, counters, ring, first, last)`: add some candidates; return a status.
    commit: Function
    #: `(frontier, table, counters)`: find more waiting nodes, and return a status.
    refill: Function
    #: How many columns a candidate has.
    columns: int


class Ring(NamedTuple):
    signals: Words
    candidates: Words
    buckets: Words  # for each candidate, how far the search for it in the table has come
    words: int  # in a packed state
    blocks: int  # a power of two
    block: int  # the most nodes in a block
    room: int  # children that a block may have
    #: Whether those that fit are committed if there are more. They will all be generated again.
    is_lazy: bool


class ThreadScratch(NamedTuple):
    """One thread's working memory. The last three have an entry for each child."""

    groups: Words  # of the layout
    timer: Words
    probes: Probes
    answer: Words  # the record that a goal test or a heuristic gives
    states: Words  # the rows of a block's nodes
    rows: Words
    packed: Words
    parents: Words


@inline
def column_of(table: Table, node: int, column: int) -> int:
    """Where one of a node's columns lies in `table.nodes`."""
    at: int = unsigned((node + 1) * table.stride + column)
    return at


@inline
def prefetch_buckets(table: Table, ring: Ring, first: int, last: int) -> None:
    """Start to load the buckets of some candidates, which another core may hold."""
    for candidate in range(first, last):
        prefetch(table.slots, ring.buckets[unsigned(candidate)])


@inline
def _pack_rows(
    table: Table, code: KernelProgram, scratch: ThreadScratch, words: int, first: int, last: int
) -> int:
    """Pack and hash rows, and start to load their buckets. Nonzero if any does not fit."""
    rows, packed, overflow = scratch.rows, scratch.packed, 0
    if code.width == 1:
        for row in range(first, last):
            packed[unsigned(row)] = rows[unsigned(row * code.record)]
    else:
        overflow = pack_many(scratch.groups, rows, code.record, first, last, packed, words)
    start_probes(table, packed, words, first, last, scratch.probes)
    return overflow


def _block_expander(
    node_at: Function, visit: Function, dominates: Function, evaluate: Function
) -> Function:
    @inline
    def expand_block(
        frontier: Any,
        table: Table,
        code: KernelProgram,
        goals: Table,
        scratch: ThreadScratch,
        ring: Ring,
        words: int,
        stride: int,
        block: int,
    ) -> None:
        signals, record = ring.signals, SIGNALS + block * BLOCK_RECORD
        first, last = signals[record + _FIRST], signals[record + _LAST]
        # A row that was unpacked just before its use would keep the step waiting.
        for position in range(first, last):
            node, at = node_at(frontier, position), (position - first) * code.width
            if code.width == 1:
                scratch.states[unsigned(at)] = table.nodes[unsigned(node * table.stride)]
            else:
                unpack(scratch.groups, table.nodes, node * table.stride, scratch.states, at)

        position, status = first, RUNNING
        culprit = count = packed = overflow = 0
        while position < last:
            tick(scratch.timer)
            culprit, at = node_at(frontier, position), (position - first) * code.width
            status = visit(table, code, goals, scratch, culprit, at)
            if status == RUNNING:
                to, room = count * code.record, ring.room - count
                made = call_step(code.moves, code.data, scratch.states, at, scratch.rows, to, room)
                parents, row = vector.splat(culprit, np.int64, LANES), count
                count += room if made == FULL and ring.is_lazy else max(made, 0)
                while row <= count:
                    vector.store(scratch.parents, row, parents)
                    row += LANES
                status = min(made, RUNNING)
            position = position + 1 if status == RUNNING else last
            if position == last or count - packed >= _ROWS_PER_PACKING:
                end = count if position == last else count & -LANES
                overflow |= _pack_rows(table, code, scratch, words, packed, end)
                packed = end
        if overflow:
            status, count = WIDEN, 0
        elif status == FULL and not ring.is_lazy:
            count = 0

        probes, doubts = scratch.probes, 0
        for place in range(probe_all(table, count, probes)):
            row = probes.listed[unsigned(place)]
            node = probes.found[unsigned(row)]
            is_useless = node >= 0
            if not table.direct:
                node = max(node, 0)
                if is_useless & (not has_key(table, node, scratch.packed, row * words)):
                    slot = locate(table, scratch.packed, row * words, probes.hashes[row])
                    is_useless, node = slot >= 0, node_in(table.slots, slot) if slot >= 0 else 0
                is_useless &= dominates(frontier, table, code, scratch, node, row)
            probes.listed[unsigned(doubts)] = row
            doubts += not is_useless

        out, kept = ring.candidates, block * ring.room
        for doubt in range(doubts):
            row, at = probes.listed[unsigned(doubt)], kept * stride
            copy_words(scratch.packed, row * words, out, at, words)
            out[unsigned(at + stride + PARENT)] = scratch.parents[unsigned(row)]
            ring.buckets[unsigned(kept)] = probes.buckets[unsigned(row)]
            verdict, is_candidate = evaluate(
                frontier, table, code, goals, scratch, row, out, at, at + stride
            )
            kept += is_candidate
            if verdict != RUNNING:
                status, culprit = verdict, scratch.parents[unsigned(row)]
                break
        signals[record + _STATUS], signals[record + _CULPRIT] = status, culprit
        signals[record + _KEPT] = kept

    return expand_block


def expansion_kernel(algorithm: Algorithm) -> Function:
    """Make an algorithm's kernel. The leader gives its effort, and the other threads give 0."""
    *judges, commit, refill, columns = algorithm
    expand_block = _block_expander(*judges)

    def expand(
        effort: int,
        counters: Words,
        frontier: Any,
        table: Table,
        code: KernelProgram,
        goals: Table,
        scratch: ThreadScratch,
        ring: Ring,
    ) -> int:
        words = ring.words
        signals, wrap, stride, leads = ring.signals, ring.blocks - 1, words + columns, effort > 0
        posted = committed = idle = 0
        position = counters[CURSOR]
        start_timer(scratch.timer)
        while leads or not load(signals, STOP):
            status, record = RUNNING, SIGNALS + (committed & wrap) * BLOCK_RECORD
            is_ready = committed < posted and load(signals, record + _DONE) > committed
            if is_ready:
                first, last = (committed & wrap) * ring.room, signals[record + _KEPT]
                status = commit(frontier, table, counters, ring, first, last)
                if status == RUNNING:
                    status = signals[record + _STATUS]
                    counters[CULPRIT] = signals[record + _CULPRIT]
                if status == RUNNING:
                    counters[EXPANDED] += signals[record + _LAST] - counters[CURSOR]
                    counters[CURSOR] = signals[record + _LAST]
                    committed += 1
                if scratch.timer[OVERDUE]:
                    effort, posted = 0, committed  # the next slice does those blocks again
            if leads:
                if status == RUNNING and counters[CURSOR] == counters[END]:
                    status = refill(frontier, table, counters)
                    position = counters[CURSOR]
                    counters[REFILLS] += 1
                if status != RUNNING or (effort <= 0 and committed == posted):
                    publish(signals, STOP, 1)
                    return status
                while effort > 0 and position < counters[END] and posted - committed < ring.blocks:
                    # Blocks shrink towards the end, so that all threads finish together.
                    size = min(ring.block, effort, _LEAST_BLOCK + (counters[END] - position) // 8)
                    record = SIGNALS + (posted & wrap) * BLOCK_RECORD
                    last = min(position + size, counters[END])
                    signals[record + _FIRST], signals[record + _LAST] = position, last
                    effort, position, posted = effort - (last - position), last, posted + 1
                    publish(signals, _POSTED, posted)
            if is_ready:
                continue
            ticket = load(signals, _CLAIMED)
            if ticket >= load(signals, _POSTED):
                idle += 1
                if idle > _SPINS_BEFORE_YIELDING:
                    tick(scratch.timer)
                    yield_core()
            elif compare_exchange(signals, _CLAIMED, ticket, ticket + 1) == ticket:
                block = ticket & wrap
                expand_block(frontier, table, code, goals, scratch, ring, words, stride, block)
                publish(signals, SIGNALS + block * BLOCK_RECORD + _DONE, ticket + 1)
                idle = 0
        return RUNNING

    # The catalogue finds a kernel by importing its module, which is the algorithm's.
    expand.__module__ = commit.__module__
    return kernel(expand)
