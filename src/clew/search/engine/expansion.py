"""The loop that BFS and best-first search share: threads expand blocks, and one commits them.

The leader posts blocks of waiting nodes on a ring. Any thread claims a block, generates its
moves, and drops those that the table already rules out. The leader commits the survivors strictly
in the order posted. All that a thread can see in the table comes earlier in that order, so the
outcome is that of one thread, and nobody waits for a thread that has no block.

An engine supplies five steps:

- `visit(plan, table, machine, goals, desk, item)`: unpack the node that waits at `item` into
  `desk.state`, and return a status and the node.
- `outdoes(table, machine, desk, node, row)`: whether a node with a row's state makes it useless.
- `sift(table, machine, goals, desk, row, out, at)`: judge a generated row, and return a status
  and whether it survives. The survivor's place is `out[at:]`.
- `commit(plan, table, tally, out, first, count)`: add survivors, and return a status.
- `refill(plan, table, tally)`: find more waiting nodes, and return a status.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from clew._compile import call_step
from clew._core.atomics import compare_exchange, load, publish, yield_core
from clew._core.bits import prefetch, unsigned
from clew._core.clock import nanoseconds
from clew._core.hash_table import Words, hash_words, mix
from clew._core.jit import inline, kernel
from clew._core.simd import vector
from clew._core.state_table import (
    Table,
    bucket_of,
    has_key,
    likely_node,
    of_one_word,
    surely_known,
)
from clew.search.engine.base import OVERDUE_NANOSECONDS, RUNNING, STATES_BETWEEN_CLOCKS
from clew.search.engine.kernel_program import KernelProgram
from clew.search.engine.state_packing import LANES, pack

# Statuses beside those of `_engine` and the compiler's negative ones.
GROW, MISFIT, RESTED = 4, 5, 6
# The tally: nodes stored; the items that wait; the node behind a status; room that is wanted.
SIZE, CURSOR, END, CULPRIT, WANTED, EXPANDED, REFILLS, TALLY = range(8)
#: A survivor is a key, this column, and any more that its engine needs.
PARENT = 0
# The ring's signals, a cache line apart, and then a record for each block.
_CLAIMED, _POSTED, STOP, SIGNALS = 0, 16, 32, 48
_FIRST, _LAST, _STATUS, _CULPRIT, _COUNT, _DONE, POST = 0, 1, 2, 3, 4, 5, 16

_ROWS_PER_PACKING = 24  # few enough that buckets load while the next moves are generated
_LEAST_BLOCK = 16
_SPINS_BEFORE_YIELDING = 500


class Ring(NamedTuple):
    signals: Words
    survivors: Words
    stride: int  # words in a survivor
    blocks: int  # a power of two
    block: int  # the most nodes in a block
    room: int  # rows that a block may generate


class ThreadScratch(NamedTuple):
    """One thread's working memory. The last four have an entry for each row."""

    groups: Words  # of the layout
    state: Words
    answer: Words  # the record that a goal test or a heuristic gives
    rows: Words
    keys: Words
    codes: Words
    parents: Words
    unsettled: Words


Step = Callable[..., Any]


@inline
def _pack_rows(
    table: Table, machine: KernelProgram, desk: ThreadScratch, first: int, last: int
) -> int:
    """Pack and hash rows, and start to load their buckets. Nonzero if any does not fit."""
    rows, keys, slots, misfits = desk.rows, desk.keys, table.slots, 0
    for row in range(first, last):
        if machine.width == 1:
            keys[unsigned(row)] = key = rows[unsigned(row * machine.record)]
            code = mix(key)
        else:
            misfits |= pack(desk.groups, rows, row * machine.record, keys, row * table.words)
            code = hash_words(keys, row * table.words, table.words)
        desk.codes[unsigned(row)] = code
        prefetch(slots, bucket_of(slots, code))
    return misfits


def _settler(outdoes: Step) -> Step:
    @inline
    def unsettled(table: Table, machine: KernelProgram, desk: ThreadScratch, count: int) -> int:
        """List the rows that need a closer look, and count them. No branch depends on a row."""
        kept = 0
        if not table.direct:
            for row in range(count):
                desk.unsettled[unsigned(row)] = likely_node(table, desk.codes[unsigned(row)])
        for row in range(count):
            if table.direct:
                settled = surely_known(table.slots, desk.codes[unsigned(row)])
            else:
                node = desk.unsettled[unsigned(row)]
                settled = has_key(table, node, desk.keys, row * table.words)
                settled &= outdoes(table, machine, desk, node, row)
            desk.unsettled[unsigned(kept)] = row
            kept += not settled
        return kept

    return unsettled


@inline
def prefetch_buckets(table: Table, out: Words, first: int, count: int, stride: int) -> None:
    """Start to load the buckets of some survivors, which another core may hold."""
    for survivor in range(count):
        code = hash_words(out, first + survivor * stride, table.words)
        prefetch(table.slots, bucket_of(table.slots, code))


def _expander(visit: Step, unsettled: Step, sift: Step) -> Step:
    @inline
    def expand(
        plan: Any,
        table: Table,
        machine: KernelProgram,
        goals: Table,
        desk: ThreadScratch,
        ring: Ring,
        block: int,
    ) -> None:
        signals, post = ring.signals, SIGNALS + block * POST
        item, last = signals[post + _FIRST], signals[post + _LAST]
        status = RUNNING
        culprit = count = packed = misfits = 0
        while item < last:
            status, culprit = visit(plan, table, machine, goals, desk, item)
            if status == RUNNING:
                at, room = count * machine.record, ring.room - count
                made = call_step(machine.moves, machine.data, desk.state, 0, desk.rows, at, room)
                for row in range(count, count + made, LANES):
                    vector.store(desk.parents, row, vector.splat(culprit, np.int64, LANES))
                count += max(made, 0)
                status = min(made, RUNNING)
            item = item + 1 if status == RUNNING else last
            if item == last or count - packed >= _ROWS_PER_PACKING:
                misfits |= _pack_rows(table, machine, desk, packed, count)
                packed = count
        if misfits:
            status, count = MISFIT, 0
        out, stride, kept = ring.survivors, ring.stride, 0
        for index in range(unsettled(table, machine, desk, count)):
            row, at = desk.unsettled[unsigned(index)], (block * ring.room + kept) * stride
            for word in range(table.words):
                out[unsigned(at + word)] = desk.keys[unsigned(row * table.words + word)]
            out[unsigned(at + table.words + PARENT)] = desk.parents[unsigned(row)]
            verdict, survives = sift(table, machine, goals, desk, row, out, at)
            kept += survives
            if verdict != RUNNING:
                status, culprit = verdict, desk.parents[unsigned(row)]
                break
        signals[post + _STATUS], signals[post + _CULPRIT] = status, culprit
        signals[post + _COUNT] = kept

    return expand


def sweeper(steps: tuple[Step, ...], one_word: bool, direct: bool) -> Step:
    """Make an engine's kernel. The leader gives its effort, and the other threads give 0."""
    visit, outdoes, sift, commit, refill = steps
    expand = _expander(visit, _settler(outdoes), sift)

    @kernel
    def sweep(
        effort: int,
        tally: Words,
        plan: Any,
        seen: Table,
        machine: KernelProgram,
        sought: Table,
        desk: ThreadScratch,
        ring: Ring,
    ) -> int:
        table = of_one_word(seen, direct) if one_word else seen
        goals = of_one_word(sought, True) if one_word else sought
        signals, wrap, leads = ring.signals, ring.blocks - 1, effort > 0
        posted = committed = idle = 0
        item, clocked = tally[CURSOR], tally[EXPANDED]
        deadline = nanoseconds() + OVERDUE_NANOSECONDS
        while leads or not load(signals, STOP):
            status, post = RUNNING, SIGNALS + (committed & wrap) * POST
            ready = committed < posted and load(signals, post + _DONE) > committed
            if ready:
                first = (committed & wrap) * ring.room * ring.stride
                status = commit(plan, table, tally, ring.survivors, first, signals[post + _COUNT])
                if status == RUNNING:
                    status, tally[CULPRIT] = signals[post + _STATUS], signals[post + _CULPRIT]
                if status == RUNNING:
                    tally[EXPANDED] += signals[post + _LAST] - tally[CURSOR]
                    tally[CURSOR] = signals[post + _LAST]
                    committed += 1
                if tally[EXPANDED] >= clocked + STATES_BETWEEN_CLOCKS:
                    clocked = tally[EXPANDED]
                    if nanoseconds() > deadline:
                        effort, posted = 0, committed  # the next slice does those blocks again
            if leads:
                if status == RUNNING and tally[CURSOR] == tally[END]:
                    status = refill(plan, table, tally)
                    item = tally[CURSOR]
                    tally[REFILLS] += 1
                if status != RUNNING or (effort <= 0 and committed == posted):
                    publish(signals, STOP, 1)
                    return status
                while effort > 0 and item < tally[END] and posted - committed < ring.blocks:
                    # Blocks shrink towards the end, so that all threads finish together.
                    size = min(ring.block, effort, _LEAST_BLOCK + (tally[END] - item) // 8)
                    post = SIGNALS + (posted & wrap) * POST
                    last = min(item + size, tally[END])
                    signals[post + _FIRST], signals[post + _LAST] = item, last
                    effort, item, posted = effort - (last - item), last, posted + 1
                    publish(signals, _POSTED, posted)
            if ready:
                continue
            ticket = load(signals, _CLAIMED)
            if ticket >= load(signals, _POSTED):
                idle += 1
                if idle > _SPINS_BEFORE_YIELDING:
                    yield_core()
            elif compare_exchange(signals, _CLAIMED, ticket, ticket + 1) == ticket:
                expand(plan, table, machine, goals, desk, ring, ticket & wrap)
                publish(signals, SIGNALS + (ticket & wrap) * POST + _DONE, ticket + 1)
                idle = 0
        return RUNNING

    return sweep
