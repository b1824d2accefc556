"""Breadth-first search of a whole space with three bits a state, and no ranking in its loop.

A few of the rarest symbols are *inner*. A state is a *block*, which says where the other symbols
lie, and a bit within it, which says in what order the inner ones fill the gaps. A move sends a
whole block to another block, reordering the gaps alike for all its states. So each block is
ranked once for each move, and a state's successor takes one look-up in a small table.
"""

import math
from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from clew._core.bits import popcount, signed, trailing_zeros, unsigned
from clew._core.hash_table import Words
from clew._core.jit import kernel
from clew._core.ranking import arrangements, rank, unrank
from clew._core.simd import vector
from clew._run.blocks import for_each_block
from clew._run.limits import Budget
from clew._run.threads import thread_count

Bytes = NDArray[np.uint8]
Shorts = NDArray[np.uint16]
Blocks = NDArray[np.uint32]

_MAX_GAPS = 6
_MIN_BLOCK = 6
_MAX_BLOCKS = 1 << 32
_PAIRS_PER_SLICE = 1 << 16  # of a block and a move
_STATES_PER_THREAD = 1 << 18
_GAP = 0


class CosetBFS:
    """The arrangements of the symbols of `start`, which are numbered from 0 without gaps."""

    def __init__(self, start: Words, moves: Words) -> None:
        counts = np.bincount(start).astype(np.int64)
        rarest = np.argsort(counts, kind="stable")
        inner = int(np.count_nonzero(np.cumsum(counts[rarest]) <= _MAX_GAPS))
        renamed = np.argsort(rarest)[start]
        self._start = np.maximum(renamed - inner + 1, _GAP), renamed[renamed < inner]
        self._inner_counts = counts[rarest[:inner]]
        self._gaps = int(self._inner_counts.sum())
        self._outer_counts = np.concatenate(([self._gaps], counts[rarest[inner:]]))
        self._moves = moves
        self._bits = arrangements(self._inner_counts.tolist())
        self._words = -(-self._bits // 64)
        self.blocks = arrangements(self._outer_counts.tolist())
        self.states = self.blocks * self._bits
        self.bytes = self.blocks * (3 * 8 * self._words + 2 + 6 * len(moves))
        self.usable = self._bits >= _MIN_BLOCK and self.blocks < _MAX_BLOCKS

    def layer_sizes(self, threads: int | None, budget: Budget) -> Iterator[int]:
        """The size of each layer after the start's own."""
        threads = thread_count(threads, self.states // _STATES_PER_THREAD)
        sources, orders, reordered = self._tables(threads, budget)
        seen, layer, coming = (np.zeros((self.blocks, self._words), np.int64) for _ in range(3))
        active, reached = np.zeros((2, self.blocks), np.uint8)
        block, bit = (_rank(part, np.empty(len(part) + 1, np.int64)) for part in self._start)
        seen[block, bit >> 6] = layer[block, bit >> 6] = np.int64(1) << (bit & 63)
        active[block] = 1

        def expand(first: int, last: int) -> int:
            marks = np.zeros(64 * self._words, np.uint8)
            bitmaps = seen, layer, active, coming, reached
            return _expand(first, last, sources, orders, reordered, *bitmaps, marks)

        total, size = 1, 1
        while total < self.states and (size := self._in_slices(expand, threads, budget, total)):
            total += size
            yield size
            layer, coming, active, reached = coming, layer, reached, active

    def _tables(self, threads: int, budget: Budget) -> tuple[Blocks, Shorts, Shorts]:
        """By block and move, the source and how its gaps are reordered; by that and bit, a bit."""
        sources = np.empty((self.blocks, len(self._moves)), np.uint32)
        orders = np.empty(sources.shape, np.uint16)
        used = np.zeros(math.factorial(self._gaps), np.uint8)

        def tabulate(first: int, last: int) -> int:
            scratch = np.empty((4, self._moves.shape[1] + 1), np.int64)
            _tabulate_moves(
                first, last, self._outer_counts, self._moves, scratch, sources, orders, used
            )
            return 0

        self._in_slices(tabulate, threads, budget, 0)
        reordered = np.empty((len(used), self._bits), np.uint16)
        _reorder(self._inner_counts, used, np.ones((5, self._gaps), np.int64), reordered)
        return sources, orders, reordered

    def _in_slices(
        self, work: Callable[[int, int], int], threads: int, budget: Budget, known: int
    ) -> int:
        """Share the blocks among threads, and add up what `work` returns."""
        step = 1 + min(_PAIRS_PER_SLICE // len(self._moves), self.blocks // (4 * threads))

        def serve(number: int, thread: int) -> int:
            if thread == 0:
                budget.show(lambda: f"{known:,} states", known / self.states)
            return work(number * step, min((number + 1) * step, self.blocks))

        return sum(for_each_block(serve, -(-self.blocks // step), threads, budget))


@kernel
def _rank(symbols: Words, tally: Words) -> int:
    return rank(symbols, tally)


@kernel
def _tabulate_moves(
    first: int,
    last: int,
    counts: Words,
    moves: Words,
    scratch: Words,
    sources: Blocks,
    orders: Shorts,
    used: Bytes,
) -> None:
    length, gaps = moves.shape[1], counts[_GAP]
    target, source, tally = scratch[0][:length], scratch[1][:length], scratch[2][: len(counts)]
    origins = scratch[3]
    for block in range(first, last):
        unrank(block, len(sources), counts, tally, target)
        for move in range(len(moves)):
            gap = 0
            for place in range(length):
                source[unsigned(moves[move, place])] = target[place]
                origins[unsigned(gap)] = moves[move, place]
                gap += target[place] == _GAP
            sources[block, move] = rank(source, tally)
            order = 0  # the rank that the origins would have as a permutation
            for gap in range(gaps):
                order *= gaps - gap
                for later in range(gap + 1, gaps):
                    order += origins[unsigned(later)] < origins[unsigned(gap)]
            orders[block, move] = order
            if not used[order]:
                used[order] = 1


@kernel
def _reorder(counts: Words, used: Bytes, scratch: Words, reordered: Shorts) -> None:
    once, order, before, after, tally = scratch[0], scratch[1], scratch[2], scratch[3], scratch[4]
    bits = reordered.shape[1]
    for number in range(len(used)):
        if used[number]:
            unrank(number, len(used), once, tally, order)
            for bit in range(bits):
                unrank(bit, bits, counts, tally[: len(counts)], before)
                for gap in range(len(order)):
                    after[gap] = before[order[gap]]
                reordered[number, bit] = rank(after, tally)


@kernel
def _expand(
    first: int,
    last: int,
    sources: Blocks,
    orders: Shorts,
    reordered: Shorts,
    seen: Words,
    layer: Words,
    active: Bytes,
    coming: Words,
    reached: Bytes,
    marks: Bytes,
) -> int:
    """Find the next layer's states in some blocks. Only blocks flagged `active` hold a layer.

    Each block gathers from its sources, so threads never write to the same one.
    """
    words, moves = seen.shape[1], sources.shape[1]
    found = 0
    for block in range(first, last):
        touched = False
        for move in range(moves):
            source = sources[block, move]
            if active[source]:
                touched = True
                images = reordered[orders[block, move]]
                for word in range(words):
                    bits = layer[source, unsigned(word)]
                    while bits:
                        marks[images[unsigned(64 * word + trailing_zeros(bits))]] = 1
                        bits &= bits - 1
        before = found
        for word in range(words if touched else 0):
            new = signed(vector.load(marks, 64 * word, 64) != 0) & ~seen[block, word]
            vector.store(marks, 64 * word, vector.splat(0, np.uint8, 64))
            seen[block, word] |= new
            coming[block, word] = new
            found += popcount(new)
        reached[block] = found > before
    return found
